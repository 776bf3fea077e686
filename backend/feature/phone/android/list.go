package android

import (
	"context"
	"errors"
	"image"
	"time"

	"sidepocket/backend/feature/phone/screen"
)

// listSwipe is slow enough that the list hardly coasts, so that each screen overlaps the last.
const listSwipe = 1200 * time.Millisecond

// ReadList scrolls a list of view onward over at most maxScreens screens, counting this one, and gathers each
// row once. prepare, if not nil, sees each new view before it is read. An error comes with the rows so far.
func (p *Phone) ReadList(ctx context.Context, view *screen.View, list screen.Element, maxScreens int, prepare func(*screen.View)) (scroll *screen.Scroll, ended bool, err error) {
	scroll = screen.NewScroll(view, list)
	if view.Reachable(list).Empty() {
		return scroll, false, errors.New("the keyboard covers the list")
	}
	for range maxScreens - 1 {
		from, to := scroll.Swipe(view)
		if err = p.Scroll(ctx, from, to); err != nil {
			break
		}
		if view, err = p.Observe(ctx); err != nil {
			break
		}
		if prepare != nil {
			prepare(view)
		}
		moved, found := scroll.Add(view)
		if !found {
			err = errors.New("the list left the screen while it was being read")
		}
		if !moved {
			return scroll, found, err
		}
	}
	return scroll, false, err
}

// Scroll moves a list by the length of a swipe, and hardly further.
func (p *Phone) Scroll(ctx context.Context, from, to image.Point) error {
	return p.Swipe(ctx, from, to, listSwipe)
}
