package bindings

import (
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/schedule"
)

// Schedules is Menu → Schedules, and a schedule's card.
type Schedules struct{ Deps }

// Zone is the time zone that schedules follow.
func (s *Schedules) Zone() schedule.Zone { return s.app.Schedules.Zone() }

// List returns every schedule, the soonest first.
func (s *Schedules) List() ([]schedule.Schedule, error) { return s.app.Schedules.List(s.ctx, 0) }

// Preview says what a time phrase would mean.
func (s *Schedules) Preview(phrase string) schedule.Preview { return s.app.Schedules.Preview(phrase) }

// Add schedules a message. Session 0 is the Assistant's chat.
func (s *Schedules) Add(session int64, phrase, message string) (schedule.Schedule, error) {
	return s.app.Schedules.Add(s.ctx, schedule.ByOwner(session, phrase, message))
}

// Edit changes a schedule. An empty phrase keeps its time.
func (s *Schedules) Edit(id int64, phrase, message string) (schedule.Schedule, error) {
	return s.app.Schedules.Edit(s.ctx, id, schedule.Edit{When: phrase, Message: message, MaxMode: agent.Auto})
}

// Pause holds a schedule, or lets it go on.
func (s *Schedules) Pause(id int64, paused bool) error {
	return s.app.Schedules.Pause(s.ctx, id, paused)
}

// SetCutOff says how many minutes late a run may still be sent.
func (s *Schedules) SetCutOff(id int64, minutes int) error {
	return s.app.Schedules.SetCutOff(id, minutes)
}

// TryNow sends a schedule's message at once.
func (s *Schedules) TryNow(id int64) error { return s.app.Schedules.TryNow(s.ctx, id) }

// Delete removes a schedule.
func (s *Schedules) Delete(id int64) error { return s.app.Schedules.Delete(id) }

// StartsAtLogin reports whether the app opens when the person logs in.
func (s *Schedules) StartsAtLogin() bool { return s.app.Schedules.Login().Enabled() }

// StartAtLogin turns that on or off.
func (s *Schedules) StartAtLogin(on bool) error { return s.app.Schedules.Login().Set(on) }

// Checklist lists what the heartbeat checks.
func (s *Schedules) Checklist() ([]string, error) { return s.app.Schedules.Checklist() }
