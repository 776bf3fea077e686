// Package schedule delivers messages to sessions later.
package schedule

import (
	"context"
	"sync"
	"time"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/schedule/login"
	"sidepocket/backend/feature/workspace"
)

// Options is what the service needs.
type Options struct {
	deps.Base
	Sessions  *session.Store
	Runner    *session.Runner
	Workspace *workspace.Service
	// Assistant returns a person's chat. The heartbeat posts to the owner's.
	Assistant func(ctx context.Context, person string) (session.Session, error)
	// HasPIN reports whether a phone can be unlocked with nobody there. "" is the default phone.
	HasPIN func(serial string) bool
}

// Changed is published when a schedule is added, changed, run or removed.
type Changed struct{}

// EventName implements event.Event.
func (Changed) EventName() string { return "schedules" }

// Service keeps the schedules and fires them.
type Service struct {
	options   Options
	heartbeat heartbeat
	// alarm tells the scheduler to look again.
	alarm      chan struct{}
	background event.Background
	// running counts what the scheduler has set going.
	running sync.WaitGroup

	mu sync.Mutex // guards attempts
	// attempts holds the runs that are being sent, or wait to be tried again, by schedule.
	attempts map[int64]*attempt
}

// New defines the setting assistant.heartbeatMinutes. It does no I/O, and fires nothing before Start.
func New(options Options) *Service {
	return &Service{options: options, heartbeat: newHeartbeat(options.Settings), alarm: make(chan struct{}, 1), attempts: map[int64]*attempt{}}
}

// Start fires schedules from now on. Only the open app calls it.
func (s *Service) Start() {
	s.background.Start(s.options.Events, func(e event.Event) {
		if changed, ok := e.(setting.Changed); ok && changed.Key == heartbeatSetting {
			event.Wake(s.alarm)
		}
	}, s.run)
}

// Close stops firing. A run that it cuts short is still due when the app next opens.
func (s *Service) Close() {
	s.background.Close()
	s.running.Wait()
}

// Login is the app's entry among the programs that start at login.
func (s *Service) Login() login.Item {
	return login.Item{DataDir: s.options.DataDir, Getenv: s.options.Getenv}
}

// now is the wall clock in the profile's zone. It has no monotonic reading, which would stand still during sleep.
func (s *Service) now() time.Time {
	return s.options.Clock.Now().Round(0).In(s.options.Workspace.Location(agent.Owner))
}

func (s *Service) profile() workspace.Profile {
	return s.options.Workspace.Space(agent.Owner).Profile()
}

func (s *Service) changed() {
	event.Wake(s.alarm)
	s.options.Events.Publish(Changed{})
}
