package session

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/message"
)

// report is a run's end as a Note. Whether it succeeded is taken from the run, whatever a narrator says.
func (e Ended) report(narration string) message.Message {
	note := message.New(message.Note, cmp.Or(narration, e.Text))
	note.Report = &message.Report{Session: e.Session, Title: e.Title, Stage: message.Succeeded, Files: e.Files}
	switch {
	case e.Stopped:
		note.Report.Stage = message.Stopped
	case !e.OK && narration != "":
		note.Report.Stage, note.Report.Reason = message.Failed, e.Text
	case !e.OK:
		note.Report.Stage = message.Failed
	}
	return note
}

// Follow has follower told how the work that a session has now ends.
func (s *Store) Follow(id, follower int64) error {
	return s.DB.Write(func(tx *sql.Tx) error {
		var busy bool
		if err := tx.QueryRow(`SELECT `+unfinished+` FROM sessions WHERE id = ?`, id).Scan(&busy); err != nil {
			return notFound(id, err)
		}
		if !busy {
			return fault.New(fault.Invalid, "Session %d is not at work.", id).Fix("Read how it ended instead.")
		}
		return follow(tx, id, follower)
	})
}

func follow(tx *sql.Tx, id, follower int64) error {
	if follower == 0 {
		return nil
	}
	_, err := tx.Exec(`INSERT OR IGNORE INTO followers (session, follower) VALUES (?, ?)`, id, follower)
	return err
}

// tellFollowers gives an outcome to the session's parent and followers. A follower stays while more work waits.
func (s *Store) tellFollowers(tx *sql.Tx, report message.Message, parentToo bool) ([]Entry, error) {
	id := report.Report.Session
	listeners, err := store.All(context.Background(), tx, store.Column[int64], `SELECT parent FROM sessions WHERE id = ?1 AND parent IS NOT NULL AND ?2
		UNION SELECT follower FROM followers WHERE session = ?1`, id, parentToo)
	if err != nil || len(listeners) == 0 {
		return nil, err
	}
	_, err = tx.Exec(`DELETE FROM followers WHERE session = ?1 AND NOT EXISTS (SELECT 1 FROM inbox WHERE session = ?1 AND state = 'waiting')`, id)
	if err != nil {
		return nil, err
	}
	return s.tell(tx, listeners, report)
}

// Progress adds a word on how a run is going to its transcript and its parent's. One that comes after the run's end is dropped.
func (s *Store) Progress(id, turn int64, text string) (shown bool, err error) {
	var told []Entry
	err = s.DB.Write(func(tx *sql.Tx) error {
		note := message.New(message.Note, text)
		note.Report = &message.Report{Session: id, Stage: message.Progress}
		var parent int64
		err := tx.QueryRow(`SELECT title, ifnull(parent, 0), running AND turn = ? FROM sessions WHERE id = ?`, turn, id).
			Scan(&note.Report.Title, &parent, &shown)
		if err == nil && shown {
			told, err = s.tell(tx, slices.DeleteFunc([]int64{id, parent}, func(id int64) bool { return id == 0 }), note)
		}
		return err
	})
	if err != nil {
		return false, notFound(id, err)
	}
	s.announceTold(told)
	return shown, nil
}

// tell appends a Note to transcripts. It starts no run, and a run under way does not see it.
func (s *Store) tell(tx *sql.Tx, sessions []int64, note message.Message) (entries []Entry, err error) {
	stage := note.Report.Stage
	for _, id := range sessions {
		entry, err := addEntry(tx, id, note, s.now())
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
		_, err = tx.Exec(`UPDATE sessions SET unread = unread OR ?, updated_at = ? WHERE id = ?`, stage == message.Succeeded || stage == message.Failed, s.now(), id)
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (s *Store) announceTold(told []Entry) {
	for _, entry := range told {
		s.Events.Publish(entry)
		s.Announce(entry.Session)
	}
}
