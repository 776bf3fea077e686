package extension

import (
	"context"
	"slices"
	"sync"
	"time"

	"sidepocket/backend/core/agent"
)

// scope is a call into a module, as what the module asks of the app meanwhile needs it.
type scope struct {
	id int64
	// call has only its Session, outside a tool.
	call agent.Invocation
	// wrapped is the tool that a wrapper stands for.
	wrapped *agent.Tool

	mu sync.Mutex // guards the rest
	// last is what the wrapped tool gave last, and failure how it failed.
	last    agent.Result
	failure error
	// begun is the session that a command has made for itself.
	begun int64
}

// scopes holds a version's calls in flight.
type scopes struct {
	mu   sync.Mutex
	last int64
	open []*scope
	// waits counts what the module has asked for and may rightly take long: a person's answer, a command. waited is when one last ended.
	waits  int
	waited time.Time
}

func (s *scopes) begin(call agent.Invocation, wrapped *agent.Tool) (_ *scope, end func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last++
	this := &scope{id: s.last, call: call, wrapped: wrapped}
	s.open = append(s.open, this)
	return this, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open = slices.DeleteFunc(s.open, func(other *scope) bool { return other == this })
	}
}

func (s *scopes) find(fits func(*scope) bool) *scope {
	s.mu.Lock()
	defer s.mu.Unlock()
	if index := slices.IndexFunc(s.open, fits); index >= 0 {
		return s.open[index]
	}
	return nil
}

func (s *scopes) wait() (over func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waits++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.waits, s.waited = s.waits-1, time.Now()
	}
}

func (s *scopes) isWaiting() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.waits > 0
}

// restartingTimeout is within, with a time that starts again after each wait.
func (s *scopes) restartingTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for left := limit; left > 0; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(left):
			}
			s.mu.Lock()
			if left = time.Until(s.waited.Add(limit)); s.waits > 0 {
				left = limit
			}
			s.mu.Unlock()
		}
		cancel(errLate)
	}()
	return ctx, func() { cancel(nil) }
}
