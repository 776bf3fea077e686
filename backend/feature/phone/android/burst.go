package android

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
	"weak"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/event"
	"sidepocket/backend/feature/phone/screen"
)

const (
	// idleTime is how long uiautomator wants the screen's elements unchanged before it reads them. So a dump
	// that took this long shows every change from before its last second, and none from within it.
	idleTime = time.Second
	// shotGap and shotPace keep a phone from taking screenshots flat out.
	shotGap, shotPace = 100 * time.Millisecond, 250 * time.Millisecond
	// longestWait is under idleTime, so that the first screenshot is older than the tree.
	longestWait = 800 * time.Millisecond
	// maxShots spans more than idleTime at the fastest pace.
	maxShots = 12
)

// shot is one screenshot.
type shot struct {
	began time.Time
	took  time.Duration
	// frame is nil when problem says why.
	frame   *screen.Frame
	problem error
}

func (s shot) alike(other shot) bool {
	return s.frame == nil || other.frame == nil || s.frame.Print.Alike(other.frame.Print)
}

// pace is how long the last dump and screenshot took.
type pace struct {
	dump, shot time.Duration
}

// wait spaces screenshots so that one ends just before the dump should: it is then as fresh as can be, and costs no time.
func (p pace) wait(elapsed time.Duration, first bool) time.Duration {
	period := max(p.shot+shotGap, shotPace)
	spare := p.dump - elapsed - p.shot - shotGap/2
	switch {
	case first: // As late as may be, when the last gesture's animation is over.
		return min(spare-period, p.dump-idleTime-shotGap, longestWait)
	case spare < 0: // The end is due, and another screenshot would have to be waited for.
		return shotPace
	case spare < period:
		return min(spare, longestWait)
	}
	return min(spare%period, longestWait)
}

// burst is the screenshots around one dump, and the state that goes with the last of them.
type burst struct {
	phone *Phone
	shots []shot
	state screen.State
	// known is true when the state was read after a screenshot that is like all those since.
	known bool
	// preview is true when the clipboard's preview may be in the last screenshot.
	preview bool
}

// span is when a dump ran. ended may be read once done is closed.
type span struct {
	began, ended time.Time
	done         chan struct{}
}

// during takes screenshots until the last is certain to show all that the dump's tree does.
func (f *burst) during(ctx context.Context, dump *span) error {
	p := f.phone
	for {
		if err := p.pause(ctx, p.pace.wait(p.clock.Now().Sub(dump.began), len(f.shots) == 0 && p.recall == nil), dump.done); err != nil {
			return err
		}
		over := event.Closed(dump.done)
		if over && f.covers(dump) {
			return nil
		}
		if err := f.shoot(ctx); err != nil {
			return err
		}
		if (over && len(f.shots) > 1) || errors.Is(f.last().problem, ErrSilent) {
			return nil
		}
		if frame := f.last().frame; frame != nil && !event.Closed(dump.done) {
			frame.Prepare()
		}
	}
}

func (f *burst) covers(dump *span) bool {
	return len(f.shots) > 1 && dump.ended.Sub(dump.began) >= idleTime && dump.ended.Sub(f.last().began) < idleTime
}

func (f *burst) last() shot { return f.shots[len(f.shots)-1] }

// shoot takes a screenshot, and beside it the state if that may have changed.
func (f *burst) shoot(ctx context.Context) error {
	var stateErr error
	var group sync.WaitGroup
	if len(f.shots) == 0 { // The first is never shown, so the answer costs no time and is older than the picture.
		group.Go(func() { f.preview, stateErr = f.phone.previewing(ctx) })
	} else if !f.known {
		group.Go(func() { f.state, stateErr = f.phone.State(ctx) })
	}
	s := shot{began: f.phone.clock.Now()}
	output, err := f.phone.capture(ctx)
	if errors.Is(err, ErrSilent) { // The tree may still serve.
		s.problem, err = ErrSilent, nil
	} else {
		s.frame, s.problem = f.phone.seen.Value().Next(output)
		f.phone.seen = weak.Make(s.frame)
	}
	s.took = f.phone.clock.Now().Sub(s.began)
	// Too short a guess only delays the last screenshot a little. Too long a one calls for another.
	if f.phone.pace.shot = s.took; len(f.shots) > 0 {
		f.phone.pace.shot = min(s.took, f.last().took)
	}
	group.Wait()
	f.known = len(f.shots) > 0 && s.alike(f.last())
	f.shots = append(f.shots, s)
	if len(f.shots) > maxShots {
		f.shots = slices.Delete(f.shots, 0, 1)
	}
	if err = cmp.Or(err, stateErr); err != nil {
		return err
	}
	return f.phone.recognise(ctx, s.frame)
}

// ending is the screenshots from just before the tree can have been read. If they agree, it is the tree of the last.
func (f *burst) ending(dump *span) []shot {
	start := 0
	for i, s := range f.shots[:len(f.shots)-1] {
		if dump.ended.Sub(s.began) >= idleTime && s.began.After(dump.began) {
			start = i
		}
	}
	return f.shots[start:]
}

// pause sleeps for d, or until done is closed.
func (p *Phone) pause(ctx context.Context, d time.Duration, done <-chan struct{}) error {
	if d <= 0 {
		return nil
	}
	clock.SleepOrWake(ctx, p.clock, d, done)
	return context.Cause(ctx)
}
