package phone

import (
	"context"
	"errors"
	"maps"
	"slices"

	"sidepocket/backend/core/session/sessiondb"
)

const (
	pausedStatus   = "Paused while you have the phone. Press Resume, or run: sidepocket devices resume"
	stillTakenNote = "A task waits, since its phone is still taken over. Press Resume, or send /resume to the Assistant."
)

// Use says who has a phone, and is the event published when that changes.
type Use struct {
	Serial string `json:"serial"`
	// Session is 0 while no task has the phone.
	Session int64 `json:"session"`
	// Paused is true from a person's taking over until Resume, whether or not a task waits for that.
	Paused bool `json:"paused"`
	// Away is true while the task waits for the phone to be connected again.
	Away bool `json:"away"`
	// Queued lists the tasks that wait for their turn.
	Queued []int64 `json:"queued"`
}

// EventName implements event.Event.
func (Use) EventName() string { return "phoneUse" }

// UseOf reports who has a phone now.
func (s *Service) UseOf(serial string) Use {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.useOf(serial)
}

// Uses lists the phones that a task or a person has, or that a task waits for.
func (s *Service) Uses() (uses []Use) {
	s.mu.Lock()
	defer s.mu.Unlock()
	serials := slices.AppendSeq(slices.Clone(s.paused.Get()), maps.Keys(s.turns))
	for _, serial := range slices.Compact(slices.Sorted(slices.Values(serials))) {
		if use := s.useOf(serial); use.Session != 0 || use.Paused || len(use.Queued) > 0 {
			uses = append(uses, use)
		}
	}
	return uses
}

func (s *Service) useOf(serial string) Use {
	use := Use{Serial: serial, Paused: slices.Contains(s.paused.Get(), serial), Queued: append([]int64{}, s.queued[serial]...)}
	if l := s.leases[serial]; l != nil {
		use.Session, use.Away = l.setup.Session.ID, l.away
	}
	return use
}

// Standstill says why a task that runs is not at work, in words that follow "is", or gives "".
func (s *Service) Standstill(session int64) string {
	for _, use := range s.Uses() {
		switch {
		case slices.Contains(use.Queued, session):
			return "queued behind another task"
		case use.Session == session && use.Paused:
			return "paused while you have the phone"
		case use.Session == session && use.Away:
			return "paused until its phone is connected again"
		}
	}
	return ""
}

// change alters the use of a phone under the lock, and tells all who follow it.
func (s *Service) change(serial string, alter func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	alter()
	close(s.changed)
	s.changed = make(chan struct{})
	s.options.Events.Publish(s.useOf(serial))
}

// With a serial, these mark the notices that a task waits for a phone which the person still has, or which has dropped off.
const takenTopic, awayTopic = "phone-taken/", "phone-away/"

// Pause gives a phone to the person, or takes it back. Until then no task acts on it, the next one and a restart included.
func (s *Service) Pause(serial string, paused bool) (err error) {
	if s.UseOf(serial).Paused == paused {
		return nil
	}
	idle := false
	s.change(serial, func() {
		err = s.paused.Set(listed(s.paused.Get(), serial, paused))
		if l := s.leases[serial]; l != nil {
			l.disturbed = true
		} else {
			idle = true
		}
	})
	if !paused && err == nil {
		s.options.Notices.Withdraw(takenTopic + serial)
	}
	if idle { // Its task left it open for the person.
		s.lockAgain(serial)
	}
	return err
}

// Resume ends the pause of a phone, or with "" of every phone.
func (s *Service) Resume(serial string) (err error) {
	for _, use := range s.Uses() {
		if serial == "" || serial == use.Serial {
			err = errors.Join(err, s.Pause(use.Serial, false))
		}
	}
	return err
}

// Hold keeps a task from its next gesture until release is called, while a message that may be about it is sorted.
func (s *Service) Hold(session int64, serial string) (release func()) {
	s.change(serial, func() { s.held[session] = true })
	return func() { s.change(serial, func() { delete(s.held, session) }) }
}

// Touched tells a phone's task that a person has acted on it, so that a gesture chosen before that is dropped.
func (s *Service) Touched(serial string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.leases[serial]; l != nil {
		l.disturbed = true
	}
}

func (l *lease) Resume() error { return l.service.Pause(l.setup.Session.Phone, false) }

func (l *lease) Tell(text string) { l.service.options.Notices.Warn(l.setup.Session.ID, text) }

func (l *lease) AwaitTurn(ctx context.Context) (disturbed bool, err error) {
	for s, session, told := l.service, l.setup.Session, false; ; {
		s.mu.Lock()
		paused, changed := s.useOf(session.Phone).Paused, s.changed
		free := !paused && !s.held[session.ID]
		if free {
			disturbed, l.disturbed = l.disturbed, false
		}
		s.mu.Unlock()
		if paused != told {
			l.setup.Status(map[bool]string{true: pausedStatus}[paused])
			told = paused
		}
		if free {
			steered, err := sessiondb.Steered(ctx, s.options.DB, session.ID)
			return disturbed || steered, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return true, context.Cause(ctx)
		}
	}
}
