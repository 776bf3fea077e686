package android

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"sidepocket/backend/fault"
	"sidepocket/backend/phone/screen"
)

const (
	// maxRounds caps the looks at one screen, since a video never comes to rest.
	maxRounds = 3
	// framePace keeps a fast phone from taking screenshots flat out during a slow dump.
	framePace = 200 * time.Millisecond

	// stateCommand filters on the phone, where the full dumps run to hundreds of kilobytes.
	stateCommand = `dumpsys activity activities | grep -E 'ResumedActivity|KeyguardShowing'; ` +
		`dumpsys window displays | grep -E 'type=(ime|ITYPE_IME) '; dumpsys power | grep mWakefulness=; wm size`
)

// look is one round of observing.
type look struct {
	state  screen.State
	dump   dump
	frames frames
}

// Observe reads the screen, after waking it if it sleeps. It fails only when the phone is lost,
// or gives neither a picture nor a tree.
func (p *Phone) Observe(ctx context.Context) (*screen.View, error) {
	for round := 1; ; round++ {
		look, err := p.look(ctx)
		if err != nil {
			return nil, err
		}
		if look.state.Asleep && round < maxRounds {
			if err := p.Press(ctx, wakeUp); err != nil {
				return nil, err
			}
			continue
		}
		frame, frameErr := screen.DecodeFrame(look.frames.last)
		moving := frame != nil && look.frames.moving(frame)
		if moving && look.dump.tree != nil && round < maxRounds {
			continue
		}
		if frame == nil && look.dump.tree == nil {
			return nil, fault.New(fault.Device, "The phone's screen cannot be read: %v, and %s.", frameErr, look.dump.problem).
				Fix("Unlock the phone and go to its home screen, or restart it.")
		}
		view := screen.NewView(frame, look.dump.tree, look.state)
		view.NoTree, view.Moving = look.dump.problem, moving
		if frameErr != nil {
			view.NoFrame = frameErr.Error()
		}
		p.rest.record(look.dump, look.state.App)
		return view, nil
	}
}

// look reads the tree, the state and the picture side by side.
func (p *Phone) look(ctx context.Context) (look, error) {
	var l look
	var dumpErr, stateErr, framesErr error
	state := sync.OnceValues(func() (screen.State, error) { return p.State(ctx) })
	dumped := make(chan struct{})
	var group sync.WaitGroup
	group.Go(func() { l.state, stateErr = state() })
	group.Go(func() {
		defer close(dumped)
		l.dump, dumpErr = p.dumpUnlessResting(ctx, state)
	})
	l.frames, framesErr = p.film(ctx, dumped)
	group.Wait()
	err := cmp.Or(stateErr, dumpErr, framesErr)
	if err == nil && l.frames.changed {
		l.state, err = p.State(ctx) // The first reading may be of the screen that was just leaving.
	}
	return l, err
}

// State reads the foreground app and the state of the display and the keyboard.
func (p *Phone) State(ctx context.Context) (screen.State, error) {
	output, err := p.run(ctx, stateCommand)
	return screen.ParseState(string(output.Stdout)), err
}

// frames is the end of a run of screenshots, still encoded.
type frames struct {
	previous, last []byte
	// changed is true when any two differed.
	changed bool
}

// moving reports whether the screen was still changing when the dump ended.
func (f frames) moving(last *screen.Frame) bool {
	if bytes.Equal(f.previous, f.last) {
		return false
	}
	previous, err := screen.DecodeFrame(f.previous)
	return err == nil && !previous.Print.Alike(last.Print)
}

// film takes screenshots until the dump has ended, and at least two.
func (p *Phone) film(ctx context.Context, dumped <-chan struct{}) (frames, error) {
	var f frames
	for count := 1; ; count++ {
		began := p.clock.Now()
		shot, err := p.capture(ctx)
		if errors.Is(err, ErrSilent) {
			return frames{}, nil // The tree may still serve.
		}
		if err != nil {
			return frames{}, err
		}
		f = frames{previous: f.last, last: shot, changed: f.changed || (count > 1 && !bytes.Equal(f.last, shot))}
		select {
		case <-dumped:
			if count > 1 {
				return f, nil
			}
		default:
			if err := p.pause(ctx, framePace-p.clock.Now().Sub(began), dumped); err != nil {
				return frames{}, err
			}
		}
	}
}

// pause sleeps for d, or until done is closed.
func (p *Phone) pause(ctx context.Context, d time.Duration, done <-chan struct{}) error {
	if d <= 0 {
		return nil
	}
	sleeping, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-done:
			cancel()
		case <-sleeping.Done():
		}
	}()
	_ = p.clock.Sleep(sleeping, d) // Only the end of ctx is a failure.
	return context.Cause(ctx)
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
