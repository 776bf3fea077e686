package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/feature/phone/secret"
)

// longestSecret is how much is deleted from a field whose content cannot be read.
const longestSecret = 128

type typeArgs struct {
	Text      string `json:"text"`
	ElementID int    `json:"elementId,omitempty"`
	Replace   bool   `json:"replace,omitempty" jsonschema:"Clear the field first"`
	Submit    bool   `json:"submit,omitempty" jsonschema:"Press Enter afterwards"`
	flagged
}

// field finds where the text is to go. known is false when nothing on the screen says.
func (a typeArgs) field(view *screen.View) (field screen.Element, known bool, err error) {
	if a.ElementID == 0 {
		field, known = view.FocusedField()
		return field, known, nil
	}
	if field, err = numbered(view, a.ElementID); err == nil && (field.Kind != screen.Field || field.Disabled) {
		err = fmt.Errorf("element %d is not a field that takes text", a.ElementID)
	}
	return field, err == nil, err
}

func (a typeArgs) isPassword(view *screen.View) bool {
	if field, known, _ := a.field(view); known {
		return field.Password
	}
	return takesPassword(view, a.Text)
}

func (a typeArgs) aim(view *screen.View) (move, error) {
	field, known, err := a.field(view)
	password := a.isPassword(view)
	switch {
	case err != nil:
		return move{}, err
	case a.Text == "" && !a.Replace:
		return move{}, errors.New("the text is empty")
	case a.Replace && !known:
		return move{}, errors.New("no field is known to have the focus, so give the elementId of the one to replace")
	case password && strings.Contains(a.Text, secret.Hidden):
		return move{}, errors.New("that stands for a password which you do not have. Ask for it with " + authTool)
	}
	typed := safetext.Quoted(a.Text, safetext.DefaultMax)
	if password {
		typed = "a password"
	} else if a.ElementID != 0 && field.Label != "" {
		typed += " into " + field.Name()
	}
	m := move{what: "Type " + typed, done: "Typed " + typed + ".", final: a.Irreversible}
	if a.Submit {
		m.what, m.done = m.what+" and press Enter", "Typed "+typed+" and pressed Enter."
	} else if a.Text == "" {
		m.what, m.done = "Clear the field", "Cleared the field."
	}
	if known {
		m.target = &field
	}
	if !known || field.Focused {
		m.final = m.final || focusIsFinal(view)
		m.perform = func(ctx context.Context, phone *android.Phone) error { return a.enter(ctx, phone, field, password) }
		return m, nil
	}
	m.sequence = func(ctx context.Context, p *policy) (string, error) {
		s := &sequence{policy: p, now: view}
		focused, err := s.focus(ctx, sighting{view, field})
		if err == nil && a.Irreversible && !slices.Equal(amounts(s.now), amounts(view)) {
			err = errors.New("an amount changed after the person's yes")
		}
		if err != nil {
			return "", fmt.Errorf("nothing was typed, because %w", s.handOver(err))
		}
		return m.done, a.enter(ctx, p.Lease.Phone(), focused, password)
	}
	return m, nil
}

// enter types into a field that has the focus.
func (a typeArgs) enter(ctx context.Context, phone *android.Phone, field screen.Element, password bool) error {
	held := field.Value
	if field.Password || field.Hidden {
		held = strings.Repeat("*", longestSecret)
	}
	if !a.Replace {
		if a.ElementID != 0 && held != "" { // A tap leaves the cursor where it fell.
			if err := phone.MoveToEnd(ctx); err != nil {
				return err
			}
		}
		held = ""
	}
	return phone.Replace(ctx, held, a.Text, a.Submit, password)
}

// shows reports whether a field's content is what this call should have left.
func (a typeArgs) shows(content string) bool {
	switch {
	case a.Replace:
		return content == a.Text
	case a.ElementID != 0:
		return strings.HasSuffix(content, a.Text)
	}
	return strings.Contains(content, a.Text)
}
