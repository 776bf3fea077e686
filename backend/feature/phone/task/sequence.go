package task

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sidepocket/backend/feature/phone/screen"
)

// sequence is a step of several touches. Each is aimed at a screen that was read after the one before.
type sequence struct {
	*policy
	// now is nil from a touch until the screen has been read again.
	now *screen.View
}

// sighting is an element with the screen that it was on.
type sighting struct {
	view *screen.View
	screen.Element
}

// look reads the screen if it was touched, and fails if it is no longer the step's to touch.
func (s *sequence) look(ctx context.Context) error {
	if s.now != nil {
		return nil
	}
	now, err := s.glance(ctx)
	if err != nil {
		return err
	}
	if disturbed, err := s.Lease.AwaitTurn(ctx); err != nil {
		return err
	} else if disturbed {
		return errors.New("the person took over the phone")
	}
	if now.Locked {
		return errors.New("the phone locked itself")
	}
	s.now = now
	switch {
	case now.App != s.view.App:
		return errors.New("another app came to the front")
	case now.NoTree != "":
		return errors.New("the screen's elements could not be read")
	}
	return nil
}

// handOver leaves the next step what was read last, and passes on how the sequence ended.
func (s *sequence) handOver(err error) error {
	if s.now != s.view { // That one is as old as the model's thinking.
		s.left = s.now
	}
	return err
}

// find gives an element as it is now.
func (s *sequence) find(ctx context.Context, seen sighting) (screen.Element, error) {
	if err := s.look(ctx); err != nil {
		return screen.Element{}, err
	}
	if e, found := seen.in(s.now); found {
		return e, nil
	}
	return screen.Element{}, fmt.Errorf("%s is no longer on the screen", seen.Name())
}

// in finds the element on a later screen, where the keyboard may have moved it and the focus may have changed a field's label.
func (seen sighting) in(now *screen.View) (screen.Element, bool) {
	for _, same := range []func(screen.Element) bool{
		func(e screen.Element) bool { return e.Label == seen.Label },
		func(e screen.Element) bool {
			// Its place names it only if the label that it has there was no other field's.
			return e.Kind == screen.Field && e.Bounds == seen.Bounds && (e.Label == "" || e.Label == seen.Label ||
				!slices.ContainsFunc(seen.view.Elements, func(other screen.Element) bool { return other.Kind == screen.Field && other.Label == e.Label }))
		},
	} {
		twins := func(view *screen.View) []screen.Element {
			return slices.DeleteFunc(slices.Clone(view.Elements), func(e screen.Element) bool {
				return e.Kind != seen.Kind || e.Resource != seen.Resource || e.Password != seen.Password || !same(e)
			})
		}
		if before, after := twins(seen.view), twins(now); len(before) == len(after) {
			if i := slices.IndexFunc(before, func(e screen.Element) bool { return e.ID == seen.ID }); i >= 0 {
				return after[i], true
			}
		}
	}
	return screen.Element{}, false
}

// reach is find, after closing a keyboard that hides the element.
func (s *sequence) reach(ctx context.Context, seen sighting) (screen.Element, error) {
	e, err := s.find(ctx, seen)
	if s.now != nil && s.now.App == s.view.App && !s.now.Keyboard.Empty() && (err != nil || s.now.Reachable(e).Empty()) {
		if err := s.make(ctx, uncover(seen.Element)); err != nil {
			return e, err
		}
		return s.find(ctx, seen)
	}
	return e, err
}

// tap taps an element where it is now. It makes no tap that would need a confirmation.
func (s *sequence) tap(ctx context.Context, seen sighting) error {
	e, err := s.reach(ctx, seen)
	if err != nil {
		return err
	}
	m, err := tapElementArgs{ElementID: e.ID}.aim(s.now)
	switch {
	case err != nil:
		return err
	case m.uncovers || e.Disabled:
		return fmt.Errorf("%s cannot be tapped now", e.Name())
	case m.final:
		return fmt.Errorf("a tap on %s may not be possible to take back, so it needs %s", e.Name(), tapElementTool)
	}
	return s.make(ctx, m)
}

func (s *sequence) make(ctx context.Context, m move) error {
	s.now = nil
	return m.perform(ctx, s.Lease.Phone())
}

// focus gives a field the focus, and sees that it has it: keys would otherwise go to another field, or press a button.
func (s *sequence) focus(ctx context.Context, seen sighting) (screen.Element, error) {
	if s.now != nil {
		if field, found := seen.in(s.now); found && field.Focused {
			return field, nil
		}
	}
	if err := s.tap(ctx, seen); err != nil {
		return screen.Element{}, err
	}
	field, err := s.find(ctx, seen)
	if err == nil && !field.Focused {
		err = fmt.Errorf("%s did not take the focus", field.Name())
	}
	return field, err
}
