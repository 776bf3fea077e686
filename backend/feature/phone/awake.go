package phone

import (
	"context"
	"sync"
	"time"
)

const (
	// nudgePace is well inside 12 seconds, after which a screen with the shortest timeout dims.
	nudgePace = 7 * time.Second
	// awakeLimit is how long a phone stays open for a person who does not come.
	awakeLimit = 5 * time.Minute

	screenReaderNote = "TalkBack, or a service like it, is on. Android suspends it each time that Sidepocket reads the screen, " +
		"so it will fall silent for seconds at a time during a task. Take over or stop the task to use the phone yourself."
)

// keepAwake keeps the lease's phone awake until stop is called. It changes no setting, so a crash leaves nothing behind.
func (l *lease) keepAwake() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var working sync.WaitGroup
	working.Go(func() { l.service.mindScreenReader(ctx, l.setup.Session.Phone, l.setup.Session.ID) })
	working.Go(func() {
		var awaited string
		var since time.Time
		for ticks := l.service.nudges(); ; {
			select {
			case <-ctx.Done():
				return
			case now := <-ticks:
				if what := l.awaited(); what == "" || what != awaited {
					awaited, since = what, now
				}
				// The wait began up to a tick before it was seen.
				if now.Sub(since) < awakeLimit-nudgePace {
					_ = l.phone.Nudge(ctx) // The task's own next command reports a phone that is lost.
				}
			}
		}
	})
	return func() {
		cancel()
		working.Wait()
	}
}

// awaited names what the task wants of a person now, or is "".
func (l *lease) awaited() string {
	for _, approval := range l.service.options.Gate.Approvals() {
		if approval.Session == l.setup.Session.ID {
			return approval.ID
		}
	}
	if l.service.UseOf(l.setup.Session.Phone).Paused {
		return "the end of a pause"
	}
	return ""
}

// mindScreenReader tells a person what reading the screen does to TalkBack, once for each phone while the app runs.
func (s *Service) mindScreenReader(ctx context.Context, serial string, session int64) {
	if on, _ := s.phone(serial).HasScreenReader(ctx); on { // The next task asks again.
		if _, told := s.toldOfReader.LoadOrStore(serial, true); !told {
			s.options.Notices.Warn(session, screenReaderNote)
		}
	}
}
