package session

import (
	"context"
	"database/sql"
	"errors"

	"sidepocket/backend/agent"
	"sidepocket/backend/fault"
	"sidepocket/backend/message"
	"sidepocket/backend/notice"
)

// run works on the session's unfinished run and stores how it ended. An error means that it is still unfinished.
func (s *Service) run(ctx context.Context, id int64, key string, live *liveState) error {
	j, err := s.openJournal(id, live)
	if err != nil {
		return err
	}
	j.key = key
	if env, posted := s.environments.LoadAndDelete(key); posted {
		j.env = env.([]string)
	}
	var outcome agent.Outcome
	model, runErr := s.Models.Resolve(ctx, j.session.Settings.Model)
	if runErr == nil {
		outcome, runErr = s.loop.Run(ctx, model, j, live)
	}
	if runErr != nil && ctx.Err() != nil {
		runErr = context.Cause(ctx)
	}
	s.Registry.Rest(context.WithoutCancel(ctx), j.Session())
	if errors.Is(runErr, errSuspended) {
		return runErr
	}
	// No run ends with an open call: it could otherwise run under a later message.
	if err := agent.AbandonCalls(j); err != nil {
		return err
	}

	ended := Ended{Session: id, Key: key, Title: j.session.Title, OK: outcome.OK, Text: outcome.Text}
	var closing []message.Message
	if partial := live.snapshot().Text; partial != "" && errors.Is(runErr, agent.ErrStopped) {
		closing = append(closing, message.New(message.Assistant, partial))
	}
	switch {
	case errors.Is(runErr, agent.ErrStopped):
		ended.Stopped, ended.Text = true, "Stopped."
		closing = append(closing, message.New(message.Note, ended.Text))
	case runErr != nil:
		ended.Text = runErr.Error()
		closing = append(closing, failureNote(ended.Text, fault.KindOf(runErr)))
	case !outcome.OK:
		closing = append(closing, failureNote(ended.Text, fault.Failed))
	}
	return s.finish(ended, closing, live)
}

func failureNote(reason string, kind fault.Kind) message.Message {
	note := message.New(message.Note, reason)
	note.Fault = string(kind)
	return note
}

func (s *Service) finish(ended Ended, closing []message.Message, live *liveState) error {
	failed := !ended.OK && !ended.Stopped
	var entries []Entry
	err := s.DB.Write(func(tx *sql.Tx) error {
		for _, m := range closing {
			entry, err := addEntry(tx, ended.Session, m, s.now())
			if err != nil {
				return err
			}
			entries = append(entries, entry)
		}
		_, err := tx.Exec(`UPDATE sessions SET running = 0, failed = ?, unread = ?, updated_at = ? WHERE id = ?`,
			failed, !ended.Stopped, s.now(), ended.Session)
		return err
	})
	if err != nil {
		return err
	}
	live.replaceWith(entries...)
	if failed {
		s.Notices.Post(ended.Notice())
	}
	s.Events.Publish(ended)
	return nil
}

// Notice tells of the run's end someone who was not watching.
func (e Ended) Notice() notice.Notice {
	title := notice.Title(e.Title)
	if e.OK {
		return notice.Notice{Level: notice.Info, Session: e.Session, Quiet: true, Message: title + " is done: " + e.Text}
	}
	return notice.Notice{Level: notice.Error, Session: e.Session, Quiet: true, Message: title + " failed: " + e.Text}
}
