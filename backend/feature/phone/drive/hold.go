package drive

import (
	"context"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/feature/phone/task"
)

// holdFor is how long an agent keeps the phone after a gesture, so that no task comes between two of them.
const holdFor = 30 * time.Second

// Step is what came of a gesture. Screen is nil when the run ended first.
type Step struct {
	Result string
	Failed bool
	Screen *task.Shown
}

// hold is a run that has the phone for an agent. It implements task.Driver.
type hold struct {
	*work
	clock  clock.Clock
	orders chan task.Order
	steps  chan Step
	// release closes at letGo.
	release <-chan struct{}
	letGo   func()
	// current belongs to the run until that has ended.
	current *Step
}

func (h *hold) Done(result string, failed bool) { h.current = &Step{Result: result, Failed: failed} }

func (h *hold) Next(ctx context.Context, now task.Shown) (*task.Order, error) {
	idle, cancel := context.WithCancel(ctx)
	defer cancel()
	if h.current != nil { // Before that, the first order is on its way.
		h.current.Screen = &now
		h.steps <- *h.current
		h.current = nil
		go func() {
			_ = h.clock.Sleep(idle, holdFor) // Either way the wait is over.
			cancel()
		}()
	}
	select {
	case order := <-h.orders:
		return &order, nil
	case <-h.release:
	case <-idle.Done():
	}
	return nil, context.Cause(ctx)
}
