package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/screen"
)

const commonKeys = "BACK, HOME, ENTER, DEL (backspace), TAB, APP_SWITCH, MOVE_END, VOLUME_UP"

// focusIsFinal reports whether Enter or a space would press a button that cannot be taken back.
func focusIsFinal(view *screen.View) bool {
	return slices.ContainsFunc(view.Elements, func(e screen.Element) bool { return e.Focused && isFinal(view, e) })
}

// presses is true for a key that presses what has the focus.
func presses(key android.Key) bool { return key == "ENTER" || key == "SPACE" || key == "DPAD_CENTER" }

type keyArgs struct {
	Keycode string `json:"keycode"`
	flagged
}

func (a keyArgs) aim(view *screen.View) (move, error) {
	key, ok := android.ParseKey(a.Keycode)
	if !ok {
		return move{}, fmt.Errorf("%s is not a key that can be pressed; some that can are %s", safetext.Quoted(a.Keycode, 30), commonKeys)
	}
	name := string(key[:1]) + strings.ToLower(strings.ReplaceAll(string(key[1:]), "_", " "))
	return move{
		what: "Press " + name, done: "Pressed " + name + ".", final: a.Irreversible || (presses(key) && focusIsFinal(view)), anywhere: key == "HOME",
		perform: func(ctx context.Context, phone *android.Phone) error { return phone.Press(ctx, key) },
	}, nil
}
