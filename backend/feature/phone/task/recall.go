package task

import (
	"context"
	"slices"
	"time"

	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
)

// justNow is the age up to which a recalled view needs no check before a replayed gesture: it was itself checked by a second look.
const justNow = 300 * time.Millisecond

// recollection is what a policy needs to take a known screen in place of a dump.
type recollection struct {
	// recall is set while a read may do so. expected is the routine's step for whose glimpse it may.
	recall   *android.Recall
	expected *routine.Step
	// read is the last screen that was read, within a step too. sketch is the last that came from a glimpse.
	read, sketch *screen.View
	// missed is true when the last screen that a routine expected was another. The next dump is then not put off.
	missed bool
	// entering is the values of the step in progress, and asBefore is true while it repeats a routine's with the same.
	entering []string
	asBefore bool
}

// isSketch is true for a view that has only what a routine's step keeps of it.
func (p *policy) isSketch() bool { return p.view == p.sketch }

// lookFor reads a step's screen. It gives the routine's call if the step's glimpse was enough for that.
func (p *policy) lookFor(ctx context.Context, r replay) (*message.Call, error) {
	p.entering, p.asBefore, p.expected = nil, false, nil
	if r.chosen && p.view != nil && len(r.steps) > 0 && r.steps[0].Anywhere && r.canTake(r.steps[0]) {
		p.left = p.view // Nothing was touched since, and the first step does not depend on it.
	}
	recall := p.newRecall()
	if last := tail(p.task.steps, 1); r.chosen {
		recall.Unchanged = nil
	} else if p.read == nil && len(last) == 1 { // After a restart.
		recall.Unchanged = func(now *screen.Frame) bool { return now.Print.Alike(last[0].Screen.Print) }
	}
	if next, ok := r.expects(); ok {
		recall.Likely, recall.Print = !p.missed, next.Glimpse.Print
		if next.Glimpse.Enough && !next.Noted && r.canTake(*next) && p.Secrets.Idle(p.setup.Session.Phone) {
			recall.Pixels, recall.Sketch, p.expected = next.Glimpse.Pixels, next.Sketch(), next
		}
	}
	if !p.outrun { // What has just moved may well move on.
		p.recall = &recall
	}
	err := p.observe(ctx)
	p.recall = nil
	if err != nil {
		return nil, err
	}
	// A task begins on whatever screen was left open, which says nothing of the next.
	p.missed = recall.Print != "" && r.next > 0 && !p.view.Recalled && p.view.Pixels != r.steps[r.next].Glimpse.Pixels
	if !p.isSketch() {
		return nil, nil
	}
	var target *screen.Element
	if len(p.view.Elements) > 0 {
		target = &p.view.Elements[0]
	}
	// The elements that the sketch lacks may have moved the touch off the target's middle.
	if call := p.ready(r, r.aimAgain(*p.expected, p.view, target), r.next); call != nil &&
		(call.Name != tapElementTool || slices.Equal(shares(p.move.path, target.Bounds), p.expected.Touch)) {
		return call, nil
	}
	p.chosen, p.repeats, p.expected = meta{}, nil, nil
	return nil, p.observe(ctx)
}

// expects gives the next step if its screen should look just as it once did.
func (r replay) expects() (*routine.Step, bool) {
	if r.halted || r.wary || r.slack > 0 || r.next >= len(r.steps) || r.steps[r.next].Glimpse == nil {
		return nil, false
	}
	upTo := r.next - 1
	if _, named := r.steps[r.next].Row(); named {
		upTo++
	}
	return &r.steps[r.next], !r.isNew(upTo, isSame)
}

func isSame(a, b string) bool { return a == b }

func (p *policy) newRecall() android.Recall {
	before, entered := p.read, append(p.task.entered(), p.entering...)
	if before == nil {
		before = &screen.View{}
	}
	cursor, _ := before.FocusedField()
	// A field shows only a part of a long text, and is empty for a moment while its text is replaced.
	unsure := func(e screen.Element) bool {
		if e.Value == "" {
			return e.Focused && e.Bounds == cursor.Bounds
		}
		return !slices.Contains(entered, e.Value) && !slices.ContainsFunc(before.Elements, func(was screen.Element) bool { return was.Value == e.Value })
	}
	recall := android.Recall{Fits: func(elements []screen.Element) bool {
		return len(entered) == 0 || !slices.ContainsFunc(elements, unsure)
	}}
	if before.Frame != nil { // A cursor that has blinked since is no change.
		recall.Unchanged = func(now *screen.Frame) bool { return slices.Equal(now.Print, before.Frame.Print) || before.Holds(now) }
	}
	return recall
}

// glance reads the screen between the touches of one step.
func (p *policy) glance(ctx context.Context) (*screen.View, error) {
	p.recall = new(p.newRecall())
	p.recall.Likely = p.asBefore && p.read.Recalled
	return p.readScreen(ctx)
}

// see is the phone's part of readScreen. Only the first read after recall was set may go without a dump.
func (p *policy) see(ctx context.Context) (view *screen.View, err error) {
	recall := p.recall
	if p.recall = nil; recall == nil {
		view, err = p.Lease.Phone().Observe(ctx)
	} else if view, err = p.Lease.Phone().Recognise(ctx, *recall); err == nil && view.Recalled && view.Elements == nil {
		view.Elements, p.sketch = recall.Sketch, view
	}
	if err == nil {
		p.read = view
	}
	return view, err
}

// repeatStep describes a step that was taken on a sketch: its screen is the one that the routine has.
func (p *policy) repeatStep() *routine.Step {
	again := *p.repeats
	again.Replay, again.Cut, again.Blanks = true, false, slices.Clone(again.Blanks)
	for i, blank := range again.Blanks {
		again.Blanks[i].Value = p.values[blank.Number]
	}
	return &again
}
