package githubwatch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
)

const (
	lookEvery = time.Minute
	// longestBackOff is the most between the looks of a watch that keeps failing.
	longestBackOff = 16 * time.Minute
	// nap is short, since timers stand still while the computer sleeps, and news waits for a session to come to rest.
	nap = 15 * time.Second
)

// turn is when a watch next reads GitHub, after so many failures in a row.
type turn struct {
	at       time.Time
	failures int
}

// poll serves one watch after another, as GitHub asks. With none, it sets no timer.
func (s *Service) poll(ctx context.Context) {
	for ctx.Err() == nil {
		// The longest silent first, so that one busy repository cannot take all of the hour's messages.
		records, err := s.records(ctx, `WHERE ended = '' ORDER BY active_at, w.id`)
		records = slices.DeleteFunc(records, func(r record) bool { return !r.active() })
		s.mu.Lock()
		maps.DeleteFunc(s.turns, func(id int64, _ turn) bool {
			return !slices.ContainsFunc(records, func(r record) bool { return r.ID == id })
		})
		s.mu.Unlock()
		for _, r := range records {
			s.serve(ctx, r.ID)
		}
		s.rest(ctx, len(records) > 0 || err != nil)
	}
}

// rest returns when the alarm rings, or after a nap if timed.
func (s *Service) rest(ctx context.Context, timed bool) {
	if timed {
		clock.SleepOrWake(ctx, s.Clock, nap, s.alarm)
		return
	}
	event.Wait(ctx, s.alarm)
}

// serve looks at GitHub for a watch if it is its turn, and delivers what waits. The watch may be changed at any time meanwhile.
func (s *Service) serve(ctx context.Context, id int64) {
	s.mu.Lock()
	next := s.turns[id]
	s.mu.Unlock()
	r, err := s.record(ctx, id)
	if err != nil || !r.active() {
		return
	}
	// A turn that is further off than any wait means that the clock was set back.
	wait := next.at.Sub(s.now())
	due := wait <= 0 || wait > 3*time.Hour
	if !due && r.isPull() && r.Waiting > 0 && r.refusal == "" && next.failures == 0 {
		// The work that held the news back may have mended it since the last look.
		if due, _ = s.mayDeliver(ctx, r); !due { // A failure is met again at its turn.
			return
		}
	}
	if due {
		s.takeTurn(ctx, r, next.failures)
	}
	if r, err := s.record(ctx, id); err == nil && r.active() && (r.Waiting > 0 || r.refusal != "") {
		s.report(ctx, r, "refusal", r.refusal, s.deliver(ctx, r))
	}
}

func (s *Service) takeTurn(ctx context.Context, r record, failures int) {
	s.setTurn(r.ID, turn{at: s.now().Add(lookEvery)}, false)
	next, wait := turn{}, lookEvery
	var gap error
	client, err := s.connect(ctx)
	if err == nil {
		gap, err = s.look(ctx, client, r)
		wait = max(wait, client.Interval())
	}
	if fault.KindOf(err) == fault.SignIn {
		s.connection.drop()
	}
	if err != nil {
		gap, next.failures = err, failures+1
		wait = max(wait, min(lookEvery<<min(failures, 8), longestBackOff))
	}
	if limited, ok := errors.AsType[*fault.Error](err); ok && limited.RetryAfter > 0 {
		wait = limited.RetryAfter
	}
	next.at = s.now().Add(wait)
	s.setTurn(r.ID, next, true)
	s.report(ctx, r, "problem", r.problem, gap)
	// A look that may yet succeed could still find news from the time when the app was closed.
	if r.isPull() && ctx.Err() == nil && (err == nil || fault.KindOf(err) == fault.NotFound) {
		s.endIfQuiet(ctx, r.ID)
	}
	s.Events.Publish(Changed{})
}

// setTurn with ifHeld leaves a turn alone that was cleared meanwhile, so that a new token is tried at once.
func (s *Service) setTurn(id int64, next turn, ifHeld bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, held := s.turns[id]; held || !ifHeld {
		s.turns[id] = next
	}
}

// report keeps a watch's latest problem in column, and tells the owner of a new one that will not pass by itself.
func (s *Service) report(ctx context.Context, r record, column, before string, problem error) {
	text := ""
	if problem != nil {
		text = s.DB.Explain(problem).Error()
	}
	if text == before || ctx.Err() != nil {
		return
	}
	if now, err := s.record(ctx, r.ID); err != nil || now.Ended != "" {
		return
	}
	if s.DB.Exec(`UPDATE watches SET `+column+` = ? WHERE id = ?`, text, r.ID) != nil {
		return // The next turn tries again.
	}
	s.Events.Publish(Changed{})
	topic := topicOf(r.ID, column)
	s.Notices.Withdraw(topic)
	if kind := fault.KindOf(problem); problem != nil && kind != fault.Transient && kind != fault.Unreachable {
		s.Notices.Post(notice.Notice{Level: notice.Warning, Session: r.Session, Topic: topic, Message: "The watch on " + r.Name + " has a problem. " + text})
	}
}

func topicOf(watch int64, column string) string { return fmt.Sprintf("watch/%d/%s", watch, column) }
