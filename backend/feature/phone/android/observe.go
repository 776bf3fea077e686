package android

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/phone/screen"
)

// maxRounds caps the looks at one screen, since a video never comes to rest.
const maxRounds = 3

// look is one round of observing.
type look struct {
	state screen.State
	dump  dump
	// earlier is the screenshots that must agree with last for the tree to be that picture's.
	earlier []shot
	last    shot
	preview bool
}

// Observe reads the screen, after waking it if it sleeps. It fails only when the phone is lost,
// or gives neither a picture nor a tree.
func (p *Phone) Observe(ctx context.Context) (*screen.View, error) {
	release, err := p.adb.Exclusive(ctx, p.serial) // Android ends a dump that begins during another.
	if err != nil {
		return nil, err
	}
	defer release()
	for round := 1; ; round++ {
		look, err := p.lookPastPreview(ctx)
		if err != nil {
			return nil, err
		}
		if look.state.Asleep && round < maxRounds {
			if err := p.Press(ctx, wakeUp); err != nil {
				return nil, err
			}
			continue
		}
		if look.last.frame == nil && look.dump.tree == nil {
			return nil, fault.New(fault.Device, "The phone's screen cannot be read: %v, and %s.", look.last.problem, look.dump.problem).
				Fix("Unlock the phone and go to its home screen, or restart it.")
		}
		view := screen.NewView(look.last.frame, look.dump.tree, look.state)
		view.NoTree = look.dump.problem
		view.Moving = slices.ContainsFunc(look.earlier, func(s shot) bool { return !s.alike(look.last) })
		// A changed digit is too small to count as movement. It earns one more look, not the two that a spinner would then cost.
		reworded := round == 1 && slices.ContainsFunc(look.earlier, func(s shot) bool { return view.Reworded(s.frame) })
		if (view.Moving || reworded) && look.dump.tree != nil && round < maxRounds {
			continue
		}
		if look.last.problem != nil {
			view.NoFrame = look.last.problem.Error()
		}
		p.rest.record(look.dump, look.state.App)
		p.remember(view, look.earlier)
		return view, nil
	}
}

// look reads the tree, the state and the picture side by side.
func (p *Phone) look(ctx context.Context) (look, error) {
	burst := burst{phone: p}
	// Only a dump that waits for a still screen is sure to read it after the first screenshot beside it.
	if p.pace.dump < idleTime || (p.recall != nil && p.recall.Likely) {
		if err := burst.shoot(ctx); err != nil {
			return look{}, err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var l look
	var dumpErr error
	dumping := &span{began: p.clock.Now(), done: make(chan struct{})}
	go func() {
		defer close(dumping.done)
		l.dump, dumpErr = p.dumpUnlessResting(ctx)
		dumping.ended = p.clock.Now()
	}()
	err := burst.during(ctx, dumping)
	if err != nil {
		cancel()
	}
	<-dumping.done
	if err = cmp.Or(err, dumpErr); err != nil {
		return look{}, err
	}
	if l.dump.tree != nil {
		p.pace.dump = dumping.ended.Sub(dumping.began)
	}
	shots := burst.ending(dumping)
	l.earlier, l.last, l.state, l.preview = shots[:len(shots)-1], burst.last(), burst.state, burst.preview
	if !burst.known {
		l.state, err = p.State(ctx)
	}
	return l, err
}

// State reads the foreground app and the state of the display and the keyboard.
func (p *Phone) State(ctx context.Context) (screen.State, error) {
	return p.readState(ctx, "wm size; dumpsys window InputMethod | grep -E 'Window #|touchable region=|mHasSurface='")
}

const (
	readActivities  = "dumpsys activity activities | grep -E 'ResumedActivity|KeyguardShowing'"
	readWakefulness = "dumpsys power | grep -E '(mWakefulness|getWakefulnessLocked..)='"
)

// readState asks its questions side by side, and filters on the phone, where the full answers run to hundreds of kilobytes.
func (p *Phone) readState(ctx context.Context, more ...string) (screen.State, error) {
	commands := append([]string{
		readActivities,
		"dumpsys window displays | grep -E 'type=(ime|ITYPE_IME|statusBars|ITYPE_STATUS_BAR|navigationBars|ITYPE_NAVIGATION_BAR) '",
		readWakefulness,
	}, more...)
	answers, failures := make([][]byte, len(commands)), make([]error, len(commands))
	var group sync.WaitGroup
	for i, command := range commands {
		group.Go(func() {
			output, err := p.run(ctx, command)
			answers[i], failures[i] = output.Stdout, err
		})
	}
	group.Wait()
	return screen.ParseState(string(bytes.Join(answers, []byte("\n")))), cmp.Or(failures...)
}

// capture returns what screencap printed. On a foldable it names the lit panel, since the default may be the dark one.
func (p *Phone) capture(ctx context.Context) ([]byte, error) {
	const command = "screencap -p"
	if !p.panels {
		output, err := p.run(ctx, command)
		warning := []byte("Multiple displays")
		p.panels = bytes.Contains(output.Stderr, warning) || bytes.Contains(output.Stdout[:min(len(output.Stdout), 256)], warning)
		if !p.panels {
			return output.Stdout, err
		}
	}
	output, err := p.run(ctx, "dumpsys display | grep mViewports=")
	if err != nil {
		return nil, err
	}
	option := ""
	if display := screen.ActiveDisplay(output.Text()); display != "" {
		option = " -d " + display
	}
	output, err = p.run(ctx, command+option)
	return output.Stdout, err
}

// Screenshot takes one unmarked JPEG, and leaves the phone as it is.
func (p *Phone) Screenshot(ctx context.Context) ([]byte, error) {
	shot, err := p.capture(ctx)
	if err != nil {
		return nil, err
	}
	frame, err := screen.DecodeFrame(shot)
	if err != nil {
		return nil, fault.New(fault.Device, "The screenshot failed: %v.", err).Fix("Unlock the phone, go to its home screen and try again.")
	}
	return screen.NewView(frame, nil, screen.State{}).Marked(), nil
}
