package session

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/spend"
)

// run works on the session's unfinished run and stores how it ended. An error means that it is still unfinished.
func (s *Runner) run(ctx context.Context, id int64, key string, live *liveState) error {
	j, err := s.openJournal(id, live)
	if err != nil {
		return err
	}
	j.key = key
	if env, posted := s.environments.LoadAndDelete(key); posted {
		j.env = env.(environment).variables
	}
	outcome, runErr := s.runWithModel(ctx, j)
	if runErr != nil && ctx.Err() != nil {
		runErr = context.Cause(ctx)
	}
	if errors.Is(runErr, errSuspended) || (fault.KindOf(runErr) == fault.Limit && !s.othersWait(id, j.requester)) {
		return runErr
	}
	runErr = s.endAtLimit(runErr)
	// No run ends with an open call: it could otherwise run under a later message.
	if err := agent.AbandonCalls(j); err != nil {
		return err
	}

	stopped := errors.Is(runErr, agent.ErrStopped)
	switch {
	case stopped:
		outcome = agent.Outcome{Text: "Stopped.", Broken: true}
	case runErr != nil:
		outcome = agent.Outcome{Text: runErr.Error(), Kind: fault.KindOf(runErr), Broken: true}
	}
	ended := Ended{Session: id, Key: key, Title: j.session.Title, OK: outcome.OK, Stopped: stopped, Text: outcome.Text, Quiet: outcome.Quiet}
	if history := j.History(); len(history) > 0 && runErr == nil && history[len(history)-1].Role == message.Tool {
		ended.Files = history[len(history)-1].Brought(id)
	}
	for _, hooks := range s.Registry.Hooks() {
		if hooks.BeforeEnd != nil {
			hooks.BeforeEnd(ctx, j.Session(), j.History(), &outcome)
		}
	}
	ended.Title = j.Session().Title // A hook may have taken a password out of it.
	report := ended.report(outcome.Narration)
	report.Report.Subagent = j.session.Relation == agent.Subagent
	var closing []message.Message
	if partial := live.snapshot().Text; partial != "" && stopped {
		closing = append(closing, message.New(message.Assistant, partial))
	}
	if outcome.Narration != "" {
		closing = append(closing, report)
	}
	switch {
	case stopped || outcome.Unsaid:
		closing = append(closing, message.New(message.Note, ended.Text))
	case !ended.OK:
		closing = append(closing, failureNote(ended.Text, cmp.Or(outcome.Kind, fault.Failed)))
	default:
		ended.Text = report.Text()
	}
	return s.finish(j.Session(), ended, closing, report, live)
}

func (s *Runner) runLoop(ctx context.Context, j *journal, ref string) (agent.Outcome, error) {
	model, err := s.Models.Resolve(ctx, ref)
	if err == nil { // Rights may have been taken back since the message was accepted.
		err = s.admit(ctx, j.session, &Post{Sender: cmp.Or(j.requester, agent.Owner)})
	}
	if err == nil {
		err = spend.Check(ctx, s.DB, j.session.ID, j.meter().payer)
	}
	if err != nil {
		return agent.Outcome{}, err
	}
	return s.loop.Run(ctx, model, j, j.live)
}

func failureNote(reason string, kind fault.Kind) message.Message {
	note := message.New(message.Note, reason)
	note.Fault = string(kind)
	return note
}

// finish stores a run's end. Those who follow the session get the report in the same transaction, so exactly once.
func (s *Runner) finish(session agent.Session, ended Ended, closing []message.Message, report message.Message, live *liveState) error {
	failed := !ended.OK && !ended.Stopped
	var entries, told []Entry
	// Nobody wants a run for the news that they have stopped a subagent, so that is only told.
	posts := session.Relation == agent.Subagent && !ended.Stopped
	err := s.DB.Write(func(tx *sql.Tx) (err error) {
		for _, m := range closing {
			entry, err := addEntry(tx, ended.Session, m, s.sessions.now())
			if err != nil {
				return err
			}
			entries = append(entries, entry)
		}
		if told, err = s.sessions.tellFollowers(tx, report, !posts && !ended.Quiet && session.Relation != agent.Linked); err != nil {
			return err
		}
		if posts {
			if err := s.reportToParent(tx, session, report); err != nil {
				return err
			}
		}
		// What a parent was told is read there.
		_, err = tx.Exec(`UPDATE sessions SET running = 0, failed = ?, unread = iif(?, unread, ? AND (parent IS NULL OR relation = 'linked')), updated_at = ? WHERE id = ?`,
			failed, ended.Quiet, !ended.Stopped, s.sessions.now(), ended.Session)
		return err
	})
	if err != nil {
		return err
	}
	live.replaceWith(entries...)
	s.sessions.announceTold(told)
	if posts {
		if s.wake(session.Parent) {
			s.sessions.announceQueue(session.Parent)
		}
		ended.Quiet = ended.OK
	}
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
