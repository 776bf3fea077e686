// Package browser lets an agent drive an installed Chromium, Chrome, Brave or Edge, and a person watch it and take over.
// Each session has a headless browser and a profile of its own, started on first use. web_fetch is here too, since it shares their sites.
package browser

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/core/session"
)

const (
	maxRunning = 4
	idleAfter  = 10 * time.Minute
)

// Why a browser ended, in words for the model and the person.
var (
	errCrashed error = fault.New(fault.Failed, "The browser crashed.")
	errHung    error = fault.New(fault.Failed, "The page stopped responding, so the browser was closed.")
	errIdle    error = fault.New(fault.Failed, "The browser was closed after ten minutes without use.")
	errCrowded error = fault.New(fault.Failed, "The browser was closed to make room for another session's.")
	errClosed  error = fault.New(fault.Failed, "The browser was closed.")
)

// Options is what the service needs.
type Options struct {
	deps.Base
	Sessions *session.Store
	// Dir holds a profile for each session that has browsed.
	Dir string
	// Hidden lists the environment variables that a browser must not inherit.
	Hidden func() []string
	// Secrets gives what must not go into an address, nor come out of a page.
	Secrets   func(context.Context, agent.Session) secret.Set
	PlacesFor func(dir string) rules.Places
	// Serves reports whether a port of this computer is a server's that a session's commands started, or is free while one of them runs.
	Serves func(session agent.Session, port int) (own, awaited bool)
	// Cache is as in document.Options.
	Cache string
}

// Changed says that a session's State is different.
type Changed struct {
	Session int64 `json:"session"`
}

// EventName implements event.Event.
func (Changed) EventName() string { return "browser" }

// Service owns the sessions' browsers.
type Service struct {
	Options
	// starting is a lock that Stop can leave. It is held while a browser starts or a profile is removed.
	starting chan struct{}
	closing  context.Context
	close    context.CancelFunc
	fetched  shelf
	// lookup is nil but in tests.
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)

	mu      sync.Mutex // guards entries and their fields
	entries map[int64]*sessionEntry
}

// sessionEntry is what a session keeps from one browser to the next.
type sessionEntry struct {
	// chrome is the latest browser, which may have ended, or nil.
	chrome *chrome
	// users counts the calls that are at work in it.
	users  int
	usedAt time.Time
	// handedBack is nil unless the person has taken over. It closes when they are done.
	handedBack chan struct{}
	// lastRef only grows, so that an old ref never names a new element.
	lastRef atomic.Int64
}

// New makes the service. It starts no browser.
func New(options Options) *Service {
	s := &Service{Options: options, starting: make(chan struct{}, 1), entries: map[int64]*sessionEntry{}}
	s.closing, s.close = context.WithCancel(context.Background())
	s.tidyProfiles()
	return s
}

// Close ends every browser, and waits for them.
func (s *Service) Close() {
	s.close()
	s.starting <- struct{}{}
	defer func() { <-s.starting }()
	for _, c := range s.retireAll() {
		<-c.gone
	}
}

func (s *Service) retireAll() (all []*chrome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range s.entries {
		if entry.chrome != nil {
			entry.chrome.retire(errClosed)
			all = append(all, entry.chrome)
		}
	}
	return all
}

// forget ends a deleted session's browser and removes its profile.
func (s *Service) forget(id int64) error {
	s.starting <- struct{}{}
	defer func() { <-s.starting }()
	if c := s.latest(id); c != nil {
		c.retire(errClosed)
		<-c.gone
	}
	s.mu.Lock()
	delete(s.entries, id)
	s.mu.Unlock()
	s.removeProfile(id)
	return nil
}

// latest is the session's last browser, which may have ended, or nil.
func (s *Service) latest(id int64) *chrome {
	s.mu.Lock()
	defer s.mu.Unlock()
	if entry := s.entries[id]; entry != nil {
		return entry.chrome
	}
	return nil
}

// use keeps a session's browser from ending for idleness or for room, until done is called.
func (s *Service) use(id int64) (entry *sessionEntry, done func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.entries[id] == nil {
		s.entries[id] = &sessionEntry{}
	}
	entry = s.entries[id]
	entry.users++
	return entry, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		entry.users--
		entry.usedAt = s.Clock.Now()
	}
}

// ensure returns the running browser of an entry in use, and starts one if there is none.
func (s *Service) ensure(ctx context.Context, id int64, entry *sessionEntry) (*chrome, error) {
	if c := s.latest(id); c.running() {
		return c, nil
	}
	ctx, cancel := clock.While(ctx, s.closing)
	defer cancel()
	select {
	case s.starting <- struct{}{}:
		defer func() { <-s.starting }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	old := s.latest(id)
	if old.running() {
		return old, nil
	}
	program, missing := Find(s.Getenv)
	_, deleted := s.Sessions.Get(ctx, id)
	if err := errors.Join(missing, deleted); err != nil {
		return nil, err
	}
	if err := s.makeRoom(); err != nil {
		return nil, err
	}
	c := newChrome(&entry.lastRef, func() { s.Events.Publish(Changed{Session: id}) }, func() bool { return s.handBack(id) != nil })
	c.permit(access{scout: &scout{service: s, session: agent.Session{ID: id}}})
	if old != nil {
		select {
		case <-old.gone: // It has the profile until then.
			c.succeed(old)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if err := c.start(ctx, program, s.profile(id), environment(os.Environ(), s.Hidden())); err != nil {
		return nil, err
	}
	s.mu.Lock()
	entry.chrome = c
	s.mu.Unlock()
	go s.supervise(id, entry, c)
	c.changed()
	return c, nil
}

// makeRoom ends the browser that has rested longest, if as many run as may.
func (s *Service) makeRoom() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	running, resting := 0, []*sessionEntry{}
	for _, entry := range s.entries {
		if entry.chrome.running() {
			if running++; entry.users == 0 && entry.handedBack == nil {
				resting = append(resting, entry)
			}
		}
	}
	switch {
	case running < maxRunning:
	case len(resting) == 0:
		return fault.New(fault.Failed, "%d other sessions are using their browsers, which is the most at once.", maxRunning).Fix("Try again when one is done.")
	default:
		slices.MinFunc(resting, func(a, b *sessionEntry) int { return a.usedAt.Compare(b.usedAt) }).chrome.retire(errCrowded)
	}
	return nil
}

// supervise waits until a browser is retired, dies or is idle, and sees it out.
func (s *Service) supervise(id int64, entry *sessionEntry, c *chrome) {
	// Comparing times, unlike one long timer, also counts the time that the computer slept.
	check := time.NewTicker(time.Second)
	defer check.Stop()
	for c.life.Err() == nil {
		select {
		case <-c.life.Done():
		case <-check.C:
			s.mu.Lock()
			if entry.users == 0 && s.Clock.Now().Round(0).Sub(entry.usedAt) >= idleAfter {
				c.retire(errIdle)
			}
			s.mu.Unlock()
		}
	}
	s.Hold(id, false)
	c.changed()
	c.shutDown()
}
