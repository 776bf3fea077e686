package android

import (
	"context"
	"errors"
	"slices"
	"sync"

	"sidepocket/backend/feature/phone/screen"
)

// mostKnown is how many screens are remembered. The one unseen for longest makes room.
const mostKnown = 300

// Known remembers what was read of one phone's screens, until the app quits. Its zero value is ready.
type Known struct {
	mu      sync.Mutex
	screens []knownScreen
}

type knownScreen struct {
	pixels, print string
	// elements is as it was read, before any masking.
	elements []screen.Element
	omitted  int
}

func (k *Known) add(view *screen.View) {
	k.mu.Lock()
	defer k.mu.Unlock()
	others := slices.DeleteFunc(k.screens, func(s knownScreen) bool { return s.pixels == view.Pixels })
	k.screens = slices.Insert(others[:min(len(others), mostKnown-1)], 0, knownScreen{view.Pixels, view.Frame.Print.Digest(), slices.Clone(view.Elements), view.Omitted})
}

func (k *Known) find(fits func(knownScreen) bool) (knownScreen, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if i := slices.IndexFunc(k.screens, fits); i >= 0 {
		return k.screens[i], true
	}
	return knownScreen{}, false
}

func (k *Known) hasPrint(digest string) bool {
	_, found := k.find(func(s knownScreen) bool { return s.print == digest })
	return found
}

// Recall says which known screens may stand for a dump.
type Recall struct {
	// Unchanged knows the picture from before the last action, which is dumped since the change may be late. It may be nil.
	Unchanged func(*screen.Frame) bool
	// Fits judges what was read of a screen, for what its pixels may not show.
	Fits func(elements []screen.Element) bool
	// Likely puts the dump off until a screenshot has shown that it is needed. Otherwise it is begun, and ended early.
	Likely bool
	// Print is the digest of the likely screen's. With Pixels the caller knows enough of it, and may get a view with no elements.
	Pixels, Print string
	// Sketch is what the caller knows of the screen that has Pixels.
	Sketch []screen.Element
}

// recalled ends a look early, as an error would.
type recalled struct{ view *screen.View }

func (recalled) Error() string { return "the screen is known" }

// Recognise is Observe, but takes what was read before when two screenshots in a row have just the pixels that it had then.
func (p *Phone) Recognise(ctx context.Context, recall Recall) (*screen.View, error) {
	if recall.Pixels == "" && recall.Print != "" && !p.Known.hasPrint(recall.Print) {
		recall.Likely, recall.Print = false, ""
	}
	p.recall = &recall
	defer func() { p.recall = nil }()
	view, err := p.Observe(ctx)
	if known, ok := errors.AsType[recalled](err); ok {
		return known.view, nil
	}
	return view, err
}

// recognise follows up a screenshot that may be of a known screen, once in an Observe.
func (p *Phone) recognise(ctx context.Context, first *screen.Frame) error {
	recall := p.recall
	if recall == nil {
		return nil
	}
	if recall.Likely = false; first == nil || first.Black || (recall.Unchanged != nil && recall.Unchanged(first)) {
		return nil
	}
	if digest := first.Print.Digest(); digest != recall.Print && !p.Known.hasPrint(digest) {
		return nil
	}
	p.recall = nil
	var state screen.State
	var group sync.WaitGroup
	group.Go(func() { state, _ = p.State(ctx) }) // With no activity nothing is known, and the look reports what fails.
	group.Go(first.Prepare)
	output, _ := p.capture(ctx)
	second, _ := first.Next(output)
	if group.Wait(); second == nil {
		return nil
	}
	view := screen.NewView(second, nil, state)
	if !view.Holds(first) {
		return nil
	}
	view.Pixels, view.Recalled = view.Fingerprint(first), true
	known, found := p.Known.find(func(s knownScreen) bool { return s.pixels == view.Pixels })
	switch {
	case found && recall.Fits(known.elements) && !view.BlinksOutside(first, known.elements):
		view.Elements, view.Omitted = slices.Clone(known.elements), known.omitted
		p.Known.add(view)
	case view.Pixels == "" || view.Pixels != recall.Pixels || view.BlinksOutside(first, recall.Sketch):
		return nil
	}
	return recalled{view}
}

// remember keeps a view whose list is sure to be that of its picture.
func (p *Phone) remember(view *screen.View, earlier []shot) {
	if len(earlier) == 0 || len(view.Elements) == 0 || slices.ContainsFunc(earlier, func(s shot) bool { return !view.Holds(s.frame) }) || view.Withheld() {
		return
	}
	if view.Pixels = view.Fingerprint(view.Frame); view.Pixels != "" {
		p.Known.add(view)
	}
}
