package session

import (
	"context"
	"errors"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
)

// Stop ends a session's run, its subagents' too, and returns when that is stored.
// Queued messages are held, not dropped. Background commands go on, but for a task's, which might work the phone.
func (s *Runner) Stop(id int64) error {
	s.workers.mu.Lock()
	s.workers.stopping[id]++
	s.workers.mu.Unlock()
	defer func() {
		s.workers.mu.Lock()
		defer s.workers.mu.Unlock()
		if s.workers.stopping[id]--; s.workers.stopping[id] == 0 {
			delete(s.workers.stopping, id)
		}
	}()
	// Holding comes first, so that the worker cannot begin the next message.
	err := s.DB.Exec(`UPDATE inbox SET state = 'held' WHERE session = ? AND state = 'waiting'`, id)
	s.workers.mu.Lock()
	var stopped attempt
	// An interrupted run has no worker, and needs one to close its calls.
	w := s.ensureWorker(id)
	if w != nil {
		stopped = w.attempt
		stopped.cancel(agent.ErrStopped)
	}
	s.workers.mu.Unlock()
	if w != nil {
		<-stopped.done
	}
	if session, _ := s.sessions.Get(context.Background(), id); session.Settings.Kind != kinds.Folder { // One that is not known keeps nothing.
		s.Registry.AfterEnd(id)
	}
	err = errors.Join(err, s.stopSubagents(id))
	s.sessions.announceQueue(id)
	return err
}

// End stops a session, and ends what it and its subagents have left running.
func (s *Runner) End(id int64) error {
	stopped := s.Stop(id)
	s.Registry.AfterEnd(id)
	children, err := s.sessions.Children(context.Background(), id)
	for _, child := range children {
		if child.Relation == agent.Subagent {
			s.Registry.AfterEnd(child.ID)
		}
	}
	return errors.Join(stopped, err)
}

// StopAll stops every session that is at work, and what idle ones left running.
func (s *Runner) StopAll() error {
	defer s.Registry.AfterEnd(0)
	return s.stopEach(s.sessions.Busy())
}

// UnqueueFor takes back a person's waiting messages in the sessions that chosen picks.
func (s *Runner) UnqueueFor(ctx context.Context, person string, chosen func(session int64) bool) error {
	items, err := store.All(ctx, s.DB, func(row store.Row) (item struct{ session, id int64 }, err error) {
		err = row.Scan(&item.session, &item.id)
		return item, err
	}, `SELECT session, id FROM inbox WHERE sender = ? AND state != 'delivered'`, person)
	for _, item := range items {
		if !chosen(item.session) {
			continue
		}
		if failure := s.Unqueue(item.session, item.id); fault.KindOf(failure) != fault.NotFound { // It may have begun meanwhile.
			err = errors.Join(err, failure)
		}
	}
	return err
}

// StopFor stops the work that a person has asked for, in the sessions that chosen picks.
func (s *Runner) StopFor(ctx context.Context, person string, chosen func(session int64) bool) error {
	// The newest first: a task that waits for a phone, before the one that has it.
	running, err := store.All(ctx, s.DB, store.Column[int64], `SELECT id FROM sessions WHERE running AND requester = ? ORDER BY id DESC`, person)
	for _, id := range running {
		if chosen(id) {
			err = errors.Join(err, s.Stop(id))
		}
	}
	return err
}

// stopSubagents ends the work that a stopped session had set going. Linked sessions and tasks are sessions of their own.
func (s *Runner) stopSubagents(id int64) error {
	children, err := s.sessions.Children(context.Background(), id)
	var working []int64
	for _, child := range children {
		if child.Relation == agent.Subagent && child.Unfinished() {
			working = append(working, child.ID)
		}
	}
	return errors.Join(err, s.stopEach(working))
}

// stopEach stops sessions side by side.
func (s *Runner) stopEach(ids []int64) (err error) {
	failures := make(chan error, len(ids))
	for _, id := range ids {
		go func() { failures <- s.Stop(id) }()
	}
	for range ids {
		err = errors.Join(err, <-failures)
	}
	return err
}
