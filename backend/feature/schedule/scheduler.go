package schedule

import (
	"context"
	"slices"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/store"
	"sidepocket/backend/feature/schedule/when"
)

const (
	// longestNap caps each wait, since timers stand still while the computer sleeps and know nothing of time zones.
	longestNap = 30 * time.Second
	retryEvery = time.Minute
	// sendLimit ends a Send that hangs, on a phone or a keychain.
	sendLimit = 2 * time.Minute
)

// attempt is a run that is due and not settled yet.
type attempt struct {
	slot when.Slot
	// cancel is set while the run is being sent.
	cancel  func()
	retryAt time.Time
	// failures counts the Sends that failed.
	failures int
}

// run is the scheduler. With nothing to wait for, it sets no timer.
func (s *Service) run(ctx context.Context) {
	unreadable := false
	for ctx.Err() == nil {
		waits, err := s.startDue(ctx)
		if err != nil && ctx.Err() == nil {
			if waits = append(waits, longestNap); !unreadable {
				s.options.Notices.Post(notice.Notice{Level: notice.Error, Message: "Schedules cannot run. " + s.options.DB.Explain(err).Error()})
			}
		}
		unreadable = err != nil
		s.nap(ctx, append(waits, s.startHeartbeat(ctx)...))
	}
}

// nap returns after the shortest of the waits, or when the alarm rings.
func (s *Service) nap(ctx context.Context, waits []time.Duration) {
	if len(waits) > 0 {
		clock.SleepOrWake(ctx, s.options.Clock, min(slices.Min(waits), longestNap), s.alarm)
		return
	}
	event.Wait(ctx, s.alarm)
}

// startDue starts each run that is due on a goroutine of its own, and returns how long the others have to wait.
func (s *Service) startDue(ctx context.Context) (waits []time.Duration, err error) {
	// Locked before reading, so that a run which settles meanwhile is seen either as under way or as advanced.
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.rewind(ctx); err != nil {
		return nil, err
	}
	records, err := store.All(ctx, s.options.DB, scanRecord, selectRecord+`WHERE slot != 0 AND NOT paused ORDER BY id`)
	if err != nil {
		return nil, err
	}
	for id, a := range s.attempts {
		switch {
		case slices.ContainsFunc(records, func(r record) bool { return r.id == id }):
		case a.cancel != nil:
			a.cancel()
		default:
			delete(s.attempts, id)
		}
	}
	if len(records) == 0 {
		return nil, nil
	}
	now := s.now()
	for _, r := range records {
		a := s.attempts[r.id]
		if a == nil || (a.cancel == nil && a.slot != r.slot) { // Its time has been changed.
			delete(s.attempts, r.id)
			a = &attempt{}
		}
		switch wait := max(r.due(now).Sub(now), a.retryAt.Sub(now)); {
		case a.cancel != nil:
		case wait > 0:
			waits = append(waits, wait)
		default:
			s.attempts[r.id] = a
			s.begin(ctx, r, a, now)
		}
	}
	return waits, nil
}

func (s *Service) begin(ctx context.Context, r record, a *attempt, now time.Time) {
	ctx, a.cancel = context.WithTimeout(ctx, sendLimit)
	failures := a.failures
	s.running.Go(func() {
		settled := s.fire(ctx, r, now, failures)
		s.mu.Lock()
		defer s.mu.Unlock()
		a.cancel()
		*a = attempt{slot: r.slot, retryAt: now.Add(retryEvery), failures: failures + 1}
		if settled {
			delete(s.attempts, r.id)
		}
		event.Wake(s.alarm)
	})
}
