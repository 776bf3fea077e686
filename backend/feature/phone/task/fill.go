package task

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/feature/phone/screen"
)

const mostFilled = 20

type fillArgs struct {
	Fields []fillEntry `json:"fields"`
	flagged
}

type fillEntry struct {
	ElementID int    `json:"elementId"`
	Value     string `json:"value" jsonschema:"A field's whole text, or on or off"`
}

// state reads the value as a switch's.
func (f fillEntry) state() (on, ok bool) {
	word := strings.ToLower(strings.TrimSpace(f.Value))
	on = slices.Contains([]string{"on", "true", "checked"}, word)
	return on, on || slices.Contains([]string{"off", "false", "unchecked"}, word)
}

// check refuses what needs the care of a step of its own: a password, Enter, and a tap that cannot be taken back.
func (f fillEntry) check(view *screen.View) (screen.Element, error) {
	e, err := numbered(view, f.ElementID)
	_, isState := f.state()
	switch {
	case err != nil:
	case e.Password:
		err = fmt.Errorf("element %d takes a password, which needs %s or %s", e.ID, typeTool, authTool)
	case e.Kind == screen.Field && strings.Contains(f.Value, "\n"):
		err = fmt.Errorf("a line break presses Enter, so the text for element %d needs %s", e.ID, typeTool)
	case e.Kind == screen.Field:
	case !e.Checkable:
		err = fmt.Errorf("element %d is neither a field nor a switch", e.ID)
	case !isState:
		err = fmt.Errorf("element %d is a %s, so its value is on or off", e.ID, e.Kind)
	case isFinal(view, e):
		err = fmt.Errorf("element %d may not be possible to take back, so it needs %s", e.ID, tapElementTool)
	}
	return e, err
}

// holds forgives the spaces, dashes and brackets that a field puts into a number.
func (f fillEntry) holds(e screen.Element) bool {
	if on, _ := f.state(); e.Kind != screen.Field {
		return e.Checked == on
	}
	bare := strings.NewReplacer(" ", "", "\u00a0", "", "-", "", "(", "", ")", "")
	isNumber := !strings.ContainsFunc(f.Value, unicode.IsLetter) && strings.HasPrefix(f.Value, "-") == strings.HasPrefix(e.Value, "-")
	return !e.Hidden && (e.Value == f.Value || (isNumber && bare.Replace(e.Value) == bare.Replace(f.Value)))
}

func (f fillEntry) words(e screen.Element) string {
	name := "the " + string(e.Kind)
	if e.Label != "" {
		name = e.Name()
	}
	if on, _ := f.state(); e.Kind != screen.Field {
		return name + " to " + stateOf(screen.Element{Checked: on})
	}
	return name + " to " + safetext.Quoted(f.Value, safetext.DefaultMax)
}

func (a fillArgs) aim(view *screen.View) (move, error) {
	if len(a.Fields) == 0 || len(a.Fields) > mostFilled {
		return move{}, fmt.Errorf("one call sets from 1 to %d fields", mostFilled)
	}
	m := move{final: a.Irreversible}
	var said []string
	var seen []sighting
	for _, entry := range a.Fields {
		e, err := entry.check(view)
		if err != nil {
			return move{}, err
		}
		if slices.Contains(seen, sighting{view, e}) {
			return move{}, fmt.Errorf("element %d is given twice", e.ID)
		}
		seen, said = append(seen, sighting{view, e}), append(said, entry.words(e))
	}
	m.what, m.done = "Set "+strings.Join(said, ", "), "Set "+strings.Join(said, ", ")+"."
	m.sequence = func(ctx context.Context, p *policy) (string, error) {
		f := filling{sequence: sequence{policy: p, now: view}, entries: a.Fields, seen: seen}
		err := f.handOver(f.run(ctx))
		switch {
		case err == nil:
		case adb.Lost(err):
			err = adb.ErrDropped // Not ErrAbsent, which would say that nothing was set.
		case f.checked > 0:
			err = fmt.Errorf("%w. It stopped there, having set %s", err, strings.Join(said[:f.checked], ", "))
		default:
			err = fmt.Errorf("%w. It stopped there", err)
		}
		return m.done, err
	}
	return m, nil
}

// filling is a fill under way.
type filling struct {
	sequence
	entries []fillEntry
	seen    []sighting
	// checked counts the entries that were seen to hold their value.
	checked int
}

func (f *filling) run(ctx context.Context) error {
	for i, entry := range f.entries {
		if e, found := f.seen[i].in(f.now); !found || e.MayBeHint || !entry.holds(e) {
			if err := f.set(ctx, i); err != nil {
				return err
			}
		}
		e, err := f.find(ctx, f.seen[i])
		switch {
		case err != nil:
			return err
		case e.Hidden || entry.holds(e) || (entry.Value == "" && e.MayBeHint):
			f.checked++
		case e.Kind == screen.Field:
			return fmt.Errorf("%s holds %s, not what was typed", e.Name(), safetext.Quoted(e.Value, safetext.DefaultMax))
		default:
			return fmt.Errorf("%s is still %s", e.Name(), stateOf(e))
		}
	}
	return nil
}

func (f *filling) set(ctx context.Context, i int) error {
	if f.seen[i].Kind != screen.Field {
		return f.flip(ctx, i)
	}
	field, err := f.focus(ctx, f.seen[i])
	if err != nil {
		return err
	}
	tabs, text, phone := f.leadsToNext(i, field), f.entries[i].Value, f.Lease.Phone()
	f.seen[i], f.now = sighting{f.now, field}, nil
	if err := (typeArgs{Text: text, Replace: true}).enter(ctx, phone, field, false); err != nil || !tabs {
		return err
	}
	// Unlike a tap, Tab can press nothing, so it needs no look first. One dump then shows both this text and the next focus.
	if err := phone.Press(ctx, "TAB"); err != nil {
		return err
	}
	if field, err = f.find(ctx, f.seen[i]); err == nil && field.Focused && field.Value == text+"\t" { // Some fields of several lines take it as text.
		f.now = nil
		return phone.Press(ctx, "DEL")
	}
	return err
}

// leadsToNext reports whether the control after a field is the next entry's field.
func (f *filling) leadsToNext(i int, field screen.Element) bool {
	if i+1 == len(f.entries) || field.Hidden {
		return false
	}
	next, found := f.seen[i+1].in(f.now)
	return found && next.Kind == screen.Field && next.ID > field.ID &&
		!slices.ContainsFunc(f.now.Elements[field.ID:next.ID-1], func(e screen.Element) bool { return !isPassive(e) })
}

// flip reads a switch's state only once it is in reach, since one that the keyboard had pushed off the screen may be right already.
func (f *filling) flip(ctx context.Context, i int) error {
	e, err := f.reach(ctx, f.seen[i])
	if err != nil || f.entries[i].holds(e) {
		return err
	}
	return f.tap(ctx, f.seen[i])
}
