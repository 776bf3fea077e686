package phone

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/setting"
)

const (
	shortestPIN, longestPIN = 4, 16
	lockLimit               = 3 * time.Second
)

func pinAccount(serial string) string { return "phone-pin:" + serial }

// HasPIN reports whether a phone's PIN is kept, without opening the keychain. "" is the default phone, or any when there is none.
func (s *Service) HasPIN(serial string) bool {
	if serial == "" {
		serial = s.defaultPhone.Get()
	}
	kept := s.withPIN.Get()
	return slices.Contains(kept, serial) || (serial == "" && len(kept) > 0)
}

// SetPIN keeps a phone's PIN in the keychain, so that a task can unlock it. "" forgets it.
func (s *Service) SetPIN(ctx context.Context, serial, pin string) error {
	if pin = strings.TrimSpace(pin); pin == "" {
		if err := s.options.Keychain.Delete(ctx, pinAccount(serial)); err != nil {
			return err
		}
		return s.setListed(s.withPIN, serial, false)
	}
	if len(pin) < shortestPIN || len(pin) > longestPIN || strings.Trim(pin, "0123456789") != "" {
		return fault.New(fault.Invalid, "A PIN is %d to %d digits.", shortestPIN, longestPIN).
			Fix("A pattern or a password cannot be kept: a task will ask you to unlock the phone.")
	}
	if err := s.options.Keychain.Set(ctx, pinAccount(serial), pin); err != nil {
		return err
	}
	return s.setListed(s.withPIN, serial, true)
}

// setListed puts a phone on a stored list, or takes it off.
func (s *Service) setListed(phones *setting.Value[[]string], serial string, on bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return phones.Set(listed(phones.Get(), serial, on))
}

func listed(serials []string, serial string, on bool) []string {
	if serials = slices.DeleteFunc(serials, func(other string) bool { return other == serial }); on {
		serials = append(serials, serial)
	}
	return serials
}

// Unlock uses a kept PIN once. It counts as refused until it has worked, so that not even a crash leads to a second try:
// some phones wipe themselves after a few.
func (l *lease) Unlock(ctx context.Context) (bool, error) {
	s, serial := l.service, l.setup.Session.Phone
	if opened, err := l.phone.Unlock(ctx, "", nil); opened || err != nil || !s.HasPIN(serial) {
		return opened, err
	}
	pin, err := s.options.Keychain.Get(ctx, pinAccount(serial))
	if err != nil || pin == "" {
		l.Tell("The phone's PIN could not be read from the keychain.")
		return false, context.Cause(ctx)
	}
	tried := false
	opened, err := l.phone.Unlock(ctx, pin, func() error {
		tried = true
		return errors.Join(s.setListed(s.opened, serial, true), s.setListed(s.withPIN, serial, false))
	})
	if !tried {
		return opened, err
	}
	if err != nil { // Stopped or dropped halfway: the phone itself can say whether the PIN was right.
		asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockLimit)
		defer cancel()
		state, stateErr := l.phone.State(asking)
		opened = stateErr == nil && !state.Locked
	}
	if l.refusedPIN = !opened; l.refusedPIN {
		l.Tell("The kept PIN was not seen to unlock the phone, and will not be tried again. Enter it anew in Menu → Devices.")
	}
	return opened, errors.Join(err, s.setListed(s.withPIN, serial, opened))
}

// lockAgain locks a phone that its PIN opened, unless the person has it. If that fails, the next task on it does so.
func (s *Service) lockAgain(serial string) {
	ctx, cancel := context.WithTimeout(context.Background(), lockLimit)
	defer cancel()
	if slices.Contains(s.opened.Get(), serial) && !s.UseOf(serial).Paused && s.phone(serial).Lock(ctx) == nil {
		_ = s.setListed(s.opened, serial, false) // Locking once too often does no harm.
	}
}
