package extension

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
)

var errSuperseded = errors.New("a newer load has begun")

// attempt is one load of a module. The latest wins.
type attempt struct {
	abandon context.CancelCauseFunc
	// asked is true when a person waits for the result, and the module is turned on by its success.
	asked bool
	done  chan struct{}
	// err and next may be read after done. next is the attempt that took this one's place.
	err  error
	next *attempt
}

func (a *attempt) wait(ctx context.Context) error {
	if !event.Wait(ctx, a.done) {
		return context.Cause(ctx)
	}
	if a.next != nil {
		return a.next.wait(ctx)
	}
	return a.err
}

// loadEnabled begins to load the drop-ins that were left on. With none, it does nothing at all.
func (s *Service) loadEnabled() <-chan struct{} {
	var attempts []*attempt
	if names := s.dropInsOn(); len(names) > 0 {
		for _, name := range slices.Sorted(slices.Values(names)) {
			s.standIn(name)
		}
		attempts = s.scan()
	}
	done := make(chan struct{})
	s.workers.start(func() {
		defer close(done)
		for _, each := range attempts {
			_ = each.wait(s.life) // A failure has had its notice.
		}
	})
	return done
}

// load begins an attempt, on a goroutine of its own so that a slow module holds up no other. Its caller holds s.mu.
func (s *Service) load(f file, asked bool) *attempt {
	m := cmp.Or(s.modules[f.name], &module{name: f.name})
	s.modules[f.name] = m
	ctx, abandon := context.WithCancelCause(s.life)
	this := &attempt{abandon: abandon, asked: asked, done: make(chan struct{})}
	if earlier := m.loading; earlier != nil {
		earlier.abandon(errSuperseded)
		earlier.next, this.asked = this, asked || earlier.asked
	}
	// Stamped before the build reads them, so that a save during it is noticed.
	before := stampsOf(append(slices.Collect(maps.Keys(m.sources)), f.path), nil)
	m.loading, m.sources = this, before

	s.workers.start(func() {
		defer close(this.done)
		defer abandon(nil)
		var files []string
		v, err := s.newVersion(f.name)
		if err == nil && s.updating.Get()[f.name] {
			err = fault.New(fault.Failed, "Its update was cut short, so its files may mix two versions.").Fix("Install it again from the gallery.")
		}
		if err == nil {
			files, err = v.load(ctx, f.path)
		}
		read := stampsOf(append(files, f.path), before)
		if this.err = s.finish(ctx, m, this, v, read, err); this.err != nil && v != nil {
			s.workers.start(v.retire)
		}
	})
	return this
}

// finish installs what an attempt has loaded, or records why not. v is nil when no process could start.
func (s *Service) finish(ctx context.Context, m *module, this *attempt, v *version, read stamps, err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	m.loading, m.sources, m.unbuilt = nil, read, v == nil || !v.ran
	defer s.rewatch()
	if err == nil {
		err = context.Cause(v.life)
	}
	if err == nil {
		err = s.install(m, v)
	}
	if err == nil {
		if err = s.choose(m.name, true); err != nil {
			s.unload(m)
		}
	}
	if m.current == nil && s.isOn(m.name) {
		s.presumeDuties(m)
	}
	switch {
	case err == nil:
		s.Events.Publish(Changed{})
		return nil
	case this.asked:
		m.problem = err.Error()
		s.Events.Publish(Changed{})
	case m.current != nil:
		s.complain(m, notice.Warning, "did not load, so its earlier version stays on", err)
	default:
		s.complain(m, notice.Warning, "did not load", err)
	}
	return fault.New(fault.Failed, "The extension %s did not load: %s", m.name, err.Error())
}
