package task

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"

	"sidepocket/backend/agent"
	"sidepocket/backend/phone/android"
	"sidepocket/backend/phone/screen"
	"sidepocket/backend/safetext"
)

const (
	defaultSwipe = 400 * time.Millisecond
	longestSwipe = 10 * time.Second
	commonKeys   = "BACK, HOME, ENTER, DEL (backspace), TAB, APP_SWITCH, MOVE_END, DPAD_DOWN, VOLUME_UP, MEDIA_PLAY_PAUSE"
)

func gestureTools() []agent.Tool {
	return []agent.Tool{
		agent.NewTool(tapElementTool, "Tap an element of this step's list.", prepareGesture[tapElementArgs]),
		agent.NewTool(tapTool, "Tap a point, for something that is not in the element list.", prepareGesture[tapArgs]),
		agent.NewTool("long_press", "Touch and hold a point.", prepareGesture[longPressArgs]),
		agent.NewTool("swipe", "Move a finger from (x1, y1) to (x2, y2). Swiping up shows what is further down.", prepareGesture[swipeArgs]),
		agent.NewTool(typeTool, "Type into the focused field. Only printable ASCII can be typed; a line break presses Enter.", prepareGesture[typeArgs]),
		agent.NewTool("keyevent", "Press a key, such as "+commonKeys+".", prepareGesture[keyArgs]),
		agent.NewTool("launch_app", "Open an app from the list of apps.", prepareGesture[launchArgs]),
	}
}

type tapElementArgs struct {
	ElementID int `json:"elementId" jsonschema:"The number in square brackets"`
	noted
}

func (a tapElementArgs) aim(view *screen.View) (move, error) {
	if a.ElementID < 1 || a.ElementID > len(view.Elements) {
		return nil, fmt.Errorf("there was no element %d on the screen, which listed %d", a.ElementID, len(view.Elements))
	}
	element := view.Elements[a.ElementID-1]
	if view.Reachable(element).Empty() {
		return uncover(element), nil
	}
	return func(ctx context.Context, phone *android.Phone) (string, error) {
		return "Tapped " + element.Name() + ".", phone.Tap(ctx, view.Target(element))
	}, nil
}

// uncover closes the keyboard in place of a tap, which would hit a key. The tap is left to the next step,
// since the layout may shift.
func uncover(element screen.Element) move {
	return func(ctx context.Context, phone *android.Phone) (string, error) {
		state, err := phone.State(ctx)
		if err == nil && !state.Keyboard.Empty() { // Without a keyboard, Back would leave the screen.
			err = phone.Press(ctx, android.Back)
		}
		return "The keyboard covered " + element.Name() + " and is now closed. Nothing was tapped yet.", err
	}
}

type tapArgs struct {
	X int `json:"x"`
	Y int `json:"y"`
	noted
}

func (a tapArgs) aim(view *screen.View) (move, error) {
	at, err := locate(view, a.X, a.Y)
	return func(ctx context.Context, phone *android.Phone) (string, error) {
		return "Tapped " + a.describe(view, at) + ".", phone.Tap(ctx, at)
	}, err
}

// describe names a point by the smallest element under it.
func (a tapArgs) describe(view *screen.View, at image.Point) string {
	name, smallest := "", 0
	for _, element := range view.Elements {
		size := element.Bounds.Dx() * element.Bounds.Dy()
		if element.Label != "" && at.In(view.Reachable(element)) && (name == "" || size < smallest) {
			name, smallest = element.Name()+" ", size
		}
	}
	return fmt.Sprintf("%sat (%d, %d)", name, a.X, a.Y)
}

type longPressArgs tapArgs

func (a longPressArgs) aim(view *screen.View) (move, error) {
	at, err := locate(view, a.X, a.Y)
	return func(ctx context.Context, phone *android.Phone) (string, error) {
		return "Long-pressed " + tapArgs(a).describe(view, at) + ".", phone.LongPress(ctx, at)
	}, err
}

type swipeArgs struct {
	X1         int `json:"x1"`
	Y1         int `json:"y1"`
	X2         int `json:"x2"`
	Y2         int `json:"y2"`
	DurationMs int `json:"durationMs,omitempty" jsonschema:"400 unless given; a slower swipe coasts less"`
	noted
}

func (a swipeArgs) aim(view *screen.View) (move, error) {
	from, err := locate(view, a.X1, a.Y1)
	if err != nil {
		return nil, err
	}
	to, err := locate(view, a.X2, a.Y2)
	return func(ctx context.Context, phone *android.Phone) (string, error) {
		return fmt.Sprintf("Swiped from (%d, %d) to (%d, %d).", a.X1, a.Y1, a.X2, a.Y2),
			phone.Swipe(ctx, from, to, milliseconds(a.DurationMs, defaultSwipe, longestSwipe))
	}, err
}

func locate(view *screen.View, x, y int) (image.Point, error) {
	at, ok := view.ToDisplay(image.Pt(x, y))
	if !ok {
		return at, fmt.Errorf("(%d, %d) is outside the screen, which is %dx%d", x, y, view.Picture.X, view.Picture.Y)
	}
	return at, nil
}

type typeArgs struct {
	Text   string `json:"text"`
	Submit bool   `json:"submit,omitempty" jsonschema:"Press Enter afterwards"`
	noted
}

func (a typeArgs) aim(view *screen.View) (move, error) {
	if a.Text == "" {
		return nil, errors.New("the text is empty")
	}
	done := "Typed " + safetext.Quoted(a.Text, safetext.DefaultMax)
	if field, _ := view.FocusedField(); field.Password {
		done = "Typed a password"
	}
	if a.Submit {
		done += " and pressed Enter"
	}
	return func(ctx context.Context, phone *android.Phone) (string, error) {
		return done + ".", phone.Type(ctx, a.Text, a.Submit)
	}, nil
}

type keyArgs struct {
	Keycode string `json:"keycode"`
	noted
}

func (a keyArgs) aim(*screen.View) (move, error) {
	key, ok := android.ParseKey(a.Keycode)
	if !ok {
		return nil, fmt.Errorf("%s is not a key that can be pressed; some that can are %s", safetext.Quoted(a.Keycode, 30), commonKeys)
	}
	return func(ctx context.Context, phone *android.Phone) (string, error) {
		name := string(key[:1]) + strings.ToLower(strings.ReplaceAll(string(key[1:]), "_", " "))
		return "Pressed " + name + ".", phone.Press(ctx, key)
	}, nil
}

type launchArgs struct {
	PackageName string `json:"packageName"`
	noted
}

func (a launchArgs) aim(*screen.View) (move, error) {
	if !screen.IsPackage(a.PackageName) {
		return nil, fmt.Errorf("%s is not a package name", safetext.Quoted(a.PackageName, 60))
	}
	return func(ctx context.Context, phone *android.Phone) (string, error) {
		return "Opened " + a.PackageName + ".", phone.Launch(ctx, a.PackageName)
	}, nil
}
