package session

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
)

// Fork starts a session with a copy of the transcript up to an entry; 0 means all of it. Forking at a person's
// message leaves that message in the new composer instead, to be reworded.
func (s *Store) Fork(ctx context.Context, id, at int64) (int64, error) {
	source, err := s.unpinned(ctx, id)
	if err != nil {
		return 0, err
	}
	if source.Settings.Kind == kinds.Assistant {
		return 0, fault.New(fault.Invalid, "A person has only one Assistant chat.").Fix("Export it instead.")
	}
	var fork int64
	err = s.DB.Write(func(tx *sql.Tx) error {
		if fork, err = insertSession(tx, Session{Title: safetext.Line("Fork of "+source.Title, maxTitle), Settings: source.Settings}, s.now()); err != nil {
			return err
		}
		return s.copyTranscript(ctx, tx, id, fork, at)
	})
	if err != nil {
		return 0, err
	}
	for _, hooks := range s.Registry.Hooks() {
		if hooks.AfterFork != nil {
			err = errors.Join(err, hooks.AfterFork(id, fork))
		}
	}
	s.Announce(fork)
	return fork, err
}

func (s *Store) copyTranscript(ctx context.Context, tx *sql.Tx, id, fork, at int64) error {
	entries, err := entriesForFork(ctx, tx, id)
	if err != nil {
		return err
	}
	entries, reworded, found := cutForFork(entries, at)
	if !found {
		return fault.New(fault.NotFound, "Session %d has no message %d.", id, at).Fix("Choose one of its messages.")
	}
	var ids []int64
	var contextFrom int64
	for i, entry := range entries {
		entry.Message.Front = "" // Or that front would be sent every answer again.
		m, err := s.Media.Copy(id, fork, entry.Message)
		if err != nil {
			return err
		}
		copied, err := addEntry(tx, fork, m, entry.CreatedAt)
		if err != nil {
			return err
		}
		if ids = append(ids, copied.ID); m.Role == message.Summary {
			contextFrom = ids[i-m.Keep]
		}
	}
	if _, err := tx.Exec(`UPDATE sessions SET context_from = ? WHERE id = ?`, contextFrom, fork); err != nil {
		return err
	}
	draft, err := s.unsent(id, reworded)
	return errors.Join(err, saveDraft(tx, fork, draft.Text), saveDraftPictures(tx, fork, draft.Pictures))
}

// entriesForFork reads a transcript whose latest summary keeps exactly what the session's model sees.
// One that an earlier version stored left the reports told during its run out of the count.
func entriesForFork(ctx context.Context, tx *sql.Tx, id int64) ([]Entry, error) {
	var contextFrom int64
	if err := tx.QueryRow(`SELECT context_from FROM sessions WHERE id = ?`, id).Scan(&contextFrom); err != nil {
		return nil, notFound(id, err)
	}
	entries, err := store.All(ctx, tx, scanEntry, selectEntry+`WHERE session = ? ORDER BY id`, id)
	for i, entry := range slices.Backward(entries) {
		if entry.Message.Role == message.Summary {
			entries[i].Message.Keep = i - slices.IndexFunc(entries, func(e Entry) bool { return e.ID >= contextFrom })
			break
		}
	}
	return entries, err
}

// cutForFork keeps calls with their results, and leaves out a call that has none yet: the fork would run it too.
func cutForFork(entries []Entry, at int64) (kept []Entry, reworded message.Message, found bool) {
	history := Messages(entries)
	end := len(entries)
	if at != 0 {
		if end = slices.IndexFunc(entries, func(e Entry) bool { return e.ID == at }); end < 0 {
			return nil, reworded, false
		}
		if history[end].Role == message.User {
			return entries[:end], history[end], true
		}
		for end++; end < len(entries) && len(message.Unanswered(history[:end])) > 0; {
			end++
		}
	}
	for len(message.Unanswered(history[:end])) > 0 {
		end--
	}
	return entries[:end], reworded, true
}
