package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
)

type scrollToArgs struct {
	Text      string `json:"text"`
	ElementID int    `json:"elementId,omitempty"`
	Up        bool   `json:"up,omitempty"`
}

func (a scrollToArgs) aim(view *screen.View) (move, error) {
	if strings.TrimSpace(a.Text) == "" {
		return move{}, errors.New("the text is empty")
	}
	list, err := readListArgs{ElementID: a.ElementID}.list(view)
	sought := safetext.Quoted(a.Text, safetext.DefaultMax)
	m := move{what: "Scroll to " + sought, done: "Scrolled to " + sought + ".", target: &list}
	m.sequence = func(ctx context.Context, p *policy) (string, error) {
		s := &sequence{policy: p, now: view}
		return m.done, s.handOver(a.seek(ctx, s, list))
	}
	return m, err
}

func (a scrollToArgs) seek(ctx context.Context, s *sequence, list screen.Element) error {
	if !s.now.Keyboard.Empty() && s.now.Reachable(list) != list.Bounds && !a.showing(s.now, list) { // It would hide the last rows.
		seen := sighting{s.now, list}
		err := s.make(ctx, uncover(list))
		if err == nil {
			list, err = s.find(ctx, seen)
		}
		if err != nil {
			return err
		}
	}
	scroll := screen.NewScroll(s.now, list)
	for screens := 1; !a.showing(s.now, list); screens++ {
		if screens == mostScreens {
			return fmt.Errorf("it is not in %d screens of the list, which goes on. Call again, or search", screens)
		}
		from, to := scroll.Swipe(s.now)
		if a.Up {
			from, to = to, from
		}
		if start, final := under(s.now, from); final && to.Y >= start.Bounds.Min.Y && to.Y <= start.Bounds.Max.Y {
			return fmt.Errorf("a swipe would slide %s", start.Name())
		}
		before := s.now.Signature().List
		err := s.make(ctx, move{perform: func(ctx context.Context, phone *android.Phone) error { return phone.Scroll(ctx, from, to) }})
		if err == nil {
			err = s.look(ctx)
		}
		if err != nil {
			return err
		}
		moved, found := scroll.Add(s.now)
		switch {
		case !found:
			return errors.New("the list left the screen")
		case a.showing(s.now, list):
		case a.Up && s.now.Signature().List == before:
			return errors.New("no row from there up to the start of the list has those words")
		case !a.Up && !moved:
			return errors.New("no row from there down to the end of the list has those words. Set up to look above")
		}
	}
	return nil
}

// showing reports whether a row in reach has the words, whatever their case.
func (a scrollToArgs) showing(view *screen.View, list screen.Element) bool {
	plain := func(text string) string {
		return strings.NewReplacer("\u2011", "-", "’", "'").Replace(strings.ToLower(strings.Join(strings.Fields(text), " ")))
	}
	return slices.ContainsFunc(view.Elements, func(e screen.Element) bool {
		return e.Kind != screen.List && view.Reachable(e).Overlaps(list.Bounds) && routine.Quotes(plain(e.Label), plain(a.Text))
	})
}
