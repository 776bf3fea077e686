package task

import (
	"context"
	"fmt"
	"image"
	"slices"
	"time"

	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/screen"
)

const (
	defaultSwipe = 400 * time.Millisecond
	defaultDrag  = time.Second
	longestSwipe = 10 * time.Second
)

// flagged is part of the arguments of every gesture that could pay or delete.
type flagged struct {
	Irreversible bool `json:"irreversible,omitempty"`
}

type tapElementArgs struct {
	ElementID int `json:"elementId"`
	flagged
}

func (a tapElementArgs) aim(view *screen.View) (move, error) {
	element, err := numbered(view, a.ElementID)
	if err != nil {
		return move{}, err
	}
	if view.Reachable(element).Empty() {
		return uncover(element), nil
	}
	if cover, covered := view.Cover(element); covered {
		return move{}, fmt.Errorf("a tap on %s would land on %s, element %d. Tap that, or scroll or close it first", element.Name(), cover.Name(), cover.ID)
	}
	at := view.Target(element)
	_, final := under(view, at)
	return move{
		what: "Tap " + element.Name(), done: "Tapped " + element.Name() + ".", path: []image.Point{at}, target: &element,
		final:   a.Irreversible || final || isFinal(view, element),
		perform: func(ctx context.Context, phone *android.Phone) error { return phone.Tap(ctx, at) },
	}, nil
}

func numbered(view *screen.View, id int) (screen.Element, error) {
	if id < 1 || id > len(view.Elements) {
		return screen.Element{}, fmt.Errorf("there was no element %d on the screen, which listed %d", id, len(view.Elements))
	}
	return view.Elements[id-1], nil
}

// uncover closes the keyboard in place of a tap, which would hit a key. The tap is left to the next step,
// since the layout may shift.
func uncover(element screen.Element) move {
	return move{
		done: "The keyboard covered " + element.Name() + " and is now closed. Nothing was tapped yet.", uncovers: true,
		perform: func(ctx context.Context, phone *android.Phone) error {
			state, err := phone.State(ctx)
			if err == nil && !state.Keyboard.Empty() { // Without a keyboard, Back would leave the screen.
				err = phone.Press(ctx, android.Back)
			}
			return err
		},
	}
}

// under finds the smallest element at a point. final is true when that one, or the smallest control around it, is.
func under(view *screen.View, at image.Point) (smallest *screen.Element, final bool) {
	hit := slices.DeleteFunc(slices.Clone(view.Elements), func(e screen.Element) bool { return e.Kind == screen.List || !at.In(view.Reachable(e)) })
	if len(hit) == 0 {
		return nil, false
	}
	slices.SortStableFunc(hit, func(a, b screen.Element) int { return area(a) - area(b) })
	control := max(slices.IndexFunc(hit, func(e screen.Element) bool { return e.Kind != screen.Text && e.Kind != screen.Picture }), 0)
	return &hit[0], isFinal(view, hit[0]) || isFinal(view, hit[control])
}

func area(e screen.Element) int { return e.Bounds.Dx() * e.Bounds.Dy() }

type tapArgs struct {
	X int `json:"x"`
	Y int `json:"y"`
	flagged
}

func (a tapArgs) aim(view *screen.View) (move, error) {
	return a.press(view, "Tap ", "Tapped ", (*android.Phone).Tap)
}

type longPressArgs tapArgs

func (a longPressArgs) aim(view *screen.View) (move, error) {
	return tapArgs(a).press(view, "Long-press ", "Long-pressed ", (*android.Phone).LongPress)
}

func (a tapArgs) press(view *screen.View, verb, past string, press func(*android.Phone, context.Context, image.Point) error) (move, error) {
	at, err := locate(view, a.X, a.Y)
	target, final := under(view, at)
	place := fmt.Sprintf("at (%d, %d)", a.X, a.Y)
	if target != nil && target.Label != "" {
		place = target.Name() + " " + place
	}
	return move{
		what: verb + place, done: past + place + ".", path: []image.Point{at}, target: target, final: a.Irreversible || final,
		perform: func(ctx context.Context, phone *android.Phone) error { return press(phone, ctx, at) },
	}, err
}

type swipeArgs struct {
	X1         int `json:"x1"`
	Y1         int `json:"y1"`
	X2         int `json:"x2"`
	Y2         int `json:"y2"`
	DurationMs int `json:"durationMs,omitempty"`
	flagged
}

func (a swipeArgs) aim(view *screen.View) (move, error) {
	return a.stroke(view, "Swipe ", "Swiped ", defaultSwipe, (*android.Phone).Swipe)
}

type dragArgs swipeArgs

func (a dragArgs) aim(view *screen.View) (move, error) {
	return swipeArgs(a).stroke(view, "Drag ", "Dragged ", defaultDrag, (*android.Phone).Drag)
}

type stroker func(phone *android.Phone, ctx context.Context, from, to image.Point, duration time.Duration) error

func (a swipeArgs) stroke(view *screen.View, verb, past string, usual time.Duration, stroke stroker) (move, error) {
	from, err := locate(view, a.X1, a.Y1)
	if err != nil {
		return move{}, err
	}
	to, err := locate(view, a.X2, a.Y2)
	way := fmt.Sprintf("from (%d, %d) to (%d, %d)", a.X1, a.Y1, a.X2, a.Y2)
	// A stroke that stays on a button presses it, and a level one may be "slide to pay". Any other scrolls.
	start, final := under(view, from)
	final = final && to.Y >= start.Bounds.Min.Y && to.Y <= start.Bounds.Max.Y
	return move{
		what: verb + way, done: past + way + ".", path: []image.Point{from, to}, final: a.Irreversible || final,
		perform: func(ctx context.Context, phone *android.Phone) error {
			return stroke(phone, ctx, from, to, milliseconds(a.DurationMs, usual, longestSwipe))
		},
	}, err
}

func locate(view *screen.View, x, y int) (image.Point, error) {
	at, ok := view.ToDisplay(image.Pt(x, y))
	if !ok {
		return at, fmt.Errorf("(%d, %d) is outside the screen, which is %dx%d", x, y, view.Space().X, view.Space().Y)
	}
	return at, nil
}
