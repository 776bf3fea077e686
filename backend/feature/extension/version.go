package extension

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/proctree"
	"sidepocket/backend/feature/extension/engine"
	"sidepocket/backend/feature/extension/js"
)

// manifest is what a version has registered. It does not change once that is installed.
type manifest struct {
	Extensions, Hooks, Wraps, Tasks []string
	Tools                           []tool
	Sections                        []section
	Routes                          []route
	Commands                        []command
	Settings                        []field
	Client                          string
}

// names lists what no other drop-in may have. The registry checks the tools against the app's own too.
func (m *manifest) names() (names []string) {
	for _, name := range m.Extensions {
		names = append(names, "extension name "+name)
	}
	for _, each := range m.Tools {
		names = append(names, "tool name "+each.Name)
	}
	for _, each := range m.Commands {
		names = append(names, "command /"+each.Name)
	}
	return names
}

// version is one load of a module, in a process of its own.
type version struct {
	manifest
	service *Service
	name    string
	engine  *engine.Engine
	// life ends when the version breaks down or the app closes. Being replaced does not end it.
	life  context.Context
	fail  context.CancelCauseFunc
	calls sync.WaitGroup
	// serving ends a while after the version is replaced or turned off, and its routes with it: nobody can stop one that waits for ever.
	serving    context.Context
	endServing context.CancelCauseFunc
	// handedOver is closed once its tasks are suspended, for the next version to go on with. after is that of the version before, or nil.
	handedOver, after chan struct{}

	// ran is false until its code has been built and begun.
	ran bool
	// missing lists what it uses that is not here. Service.mu guards it.
	missing []string
	// offers holds the topics for which the module has had a listener.
	offers   sync.Map
	follower follower
	scopes   scopes

	sectionsResume         atomic.Int64
	events, notices, lines rate
	logged                 sync.Map
}

func (s *Service) newVersion(name string) (v *version, err error) {
	v = &version{service: s, name: name, handedOver: make(chan struct{})}
	v.life, v.fail = context.WithCancelCause(s.life)
	v.serving, v.endServing = context.WithCancelCause(v.life)
	natives := v.natives()
	v.engine, err = engine.Start(engine.Options{
		Name: name, Limits: engine.Limits{Spin: s.Timeout, Memory: s.Memory}, Env: proctree.Without(os.Environ(), s.Models.SecretVariables()),
		Log: v.log, OnFault: func(err error) { s.stop(v, err) },
		Native: func(ctx context.Context, name string, input json.RawMessage, write func(string)) (_ json.RawMessage, err error) {
			defer func() {
				if panicked := recover(); panicked != nil { // The input is the module's.
					err = fault.New(fault.Failed, "%s failed inside the app: %v.", name, panicked)
				}
			}()
			value, err := natives[name](ctx, input, write)
			if err != nil {
				return nil, err
			}
			return json.Marshal(value)
		},
	})
	if err != nil {
		v.fail(err)
		return nil, err
	}
	return v, nil
}

// load gives the files that it has read, even when it fails.
func (v *version) load(ctx context.Context, path string) (files []string, err error) {
	limit := v.service.Timeout * 3 / 2
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fault.New(fault.Failed, "It was still loading after %v.", limit).Fix("Do slow work after the default export has returned."))
	defer cancel()
	ctx, release := clock.While(ctx, v.life)
	defer release()
	built, err := v.engine.Build(ctx, path, packages())
	if err != nil {
		return built.Files, err
	}
	v.ran = true
	v.service.noteMissing(v, built.Usage.Missing...)
	output, err := v.engine.Load(ctx, prelude())
	if err == nil {
		err = decode(output, &v.manifest)
	}
	v.service.noteMissing(v, v.unwrappable()...)
	return built.Files, err
}

// enter runs one of the prelude's entries, for a caller that holds the version. write and into may be nil.
// The module's signal aborts if the caller gives up, and never after an answer: what a call has started may outlive it.
func (v *version) enter(ctx context.Context, entry string, input any, write func(string), into any) error {
	ctx, release := clock.While(ctx, v.life)
	defer release()
	output, err := v.engine.Enter(ctx, entry, input, write)
	if _, broken := errors.AsType[engine.Broken](err); broken {
		v.service.stop(v, err) // Now, rather than after the run's next call has come.
	}
	if err != nil || into == nil {
		return err
	}
	return decode(output, into)
}

// tell runs an entry for which nobody waits, such as the listeners of a topic.
func (v *version) tell(ctx context.Context, entry string, input any) {
	limited, cancel := within(ctx, v.service.Timeout)
	defer cancel()
	if err := v.enter(limited, entry, input, nil, nil); err != nil && limited.Err() == nil {
		v.service.report(v, "failed in a listener", err)
	}
}

// retire suspends the tasks, waits for the calls in flight, runs the module's cleanups, and ends its process.
func (v *version) retire() {
	s := v.service
	grace := time.AfterFunc(s.Timeout/5, func() { v.endServing(errors.New("the extension was reloaded or turned off")) })
	defer grace.Stop()
	defer v.endServing(nil)
	finish := func(entry string, input any) {
		ctx, cancel := within(context.Background(), s.Timeout*3/10)
		defer cancel()
		if _, err := v.engine.Enter(ctx, entry, input, nil); err != nil {
			v.log("warn", "cleaning up: "+err.Error())
		}
	}
	if len(v.Tasks) > 0 {
		finish("suspendTasks", nil)
	}
	close(v.handedOver)
	v.follower.stop()
	v.calls.Wait()
	if v.ran {
		finish("tell", object{"topic": "dispose"})
	}
	v.engine.Close()
	if v.life.Err() == nil { // What a module that broke down has hidden stays so.
		s.hidden.drop(func(other *version) bool { return other == v })
	}
	v.fail(js.ErrClosed)
}
