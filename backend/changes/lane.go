package changes

import (
	"context"
	"sync/atomic"
)

// lane orders the work on one session's records.
type lane struct {
	// busy is a lock that can be waited for with a context.
	busy chan struct{}
	// stopped ends when a person stops the current run.
	stopped context.Context
	stop    context.CancelFunc
	// doings holds those of the open turns, the subagents' too. busy guards it.
	doings map[int64]*doings
	// calling is true from the start of the session's own action to its result.
	calling atomic.Bool
	// users counts those who hold the lane. The service's mu guards it.
	users int
}

func (s *Service) laneOf(session int64) *lane {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lane(session)
}

// lane is called with mu held.
func (s *Service) lane(session int64) *lane {
	if s.lanes[session] == nil {
		l := &lane{busy: make(chan struct{}, 1), doings: map[int64]*doings{}}
		l.stopped, l.stop = context.WithCancel(context.Background())
		s.lanes[session] = l
	}
	return s.lanes[session]
}

// hold keeps a session's lane until release, which forgets a lane that has nothing to remember:
// the app would otherwise grow with every session. A Stop is remembered until its run is at rest.
func (s *Service) hold(session int64) (l *lane, release func(atRest bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l = s.lane(session)
	l.users++
	return l, func(atRest bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if l.users--; l.users == 0 && len(l.doings) == 0 && !l.calling.Load() && (atRest || l.stopped.Err() == nil) && s.lanes[session] == l {
			delete(s.lanes, session)
		}
	}
}

// exclusively runs work while nothing else touches the session's records. Once ctx has ended, any error is its cause.
func (s *Service) exclusively(ctx context.Context, session int64, work func() error) error {
	l, release := s.hold(session)
	defer release(false)
	busy := l.busy
	select {
	case busy <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	defer func() { <-busy }()
	err := work()
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
