package js

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dop251/goja"

	"sidepocket/backend/base/clock"
)

const (
	defaultSpinLimit = 10 * time.Second
	// stuckAfter is how long interrupted code may take to stop. Only goja's own functions do not stop at once.
	stuckAfter = 2 * time.Second
	// maxWaitingFaults bounds what a failing timer can pile up behind a slow OnFault.
	maxWaitingFaults = 16
)

// Options are all optional.
type Options struct {
	// Log gets the console's output, at the level debug, info, warn or error.
	// It runs on the loop: it may call Close, but not Do, Await or Load.
	Log func(level, text string)
	// OnFault gets an uncaught throw, an unhandled rejection, an interruption or ErrDead.
	// It runs off the loop, one call at a time, and may call anything.
	OnFault func(error)
	// SpinLimit is how long code may run without yielding; 0 means ten seconds.
	SpinLimit time.Duration
	// Public carries the requests that must not reach a private address.
	Public http.RoundTripper
}

// Runtime is one JavaScript world with its event loop.
type Runtime struct {
	options Options
	// ctx ends with ErrClosed or ErrDead.
	ctx     context.Context
	end     context.CancelCauseFunc
	vm      *goja.Runtime
	wake    chan struct{}
	stopped chan struct{}
	logging atomic.Bool
	workers sync.WaitGroup

	mu        sync.Mutex // guards the next five, and adding to workers
	queue     []func()
	calls     map[*call]struct{}
	faults    []error
	reporting bool
	cleanUps  []func()

	// The rest belongs to the loop.
	enter      goja.Callable
	errorClass goja.Value
	goError    *goja.Symbol
	// turn ends when the running code is interrupted.
	turn      context.Context
	timers    timers
	unhandled map[*goja.Promise]int
	rejected  int
	shims     map[string]*goja.Object
	transport *http.Transport
	children  atomic.Int32
}

// New starts a runtime. Close it.
func New(options Options) *Runtime {
	options.SpinLimit = cmp.Or(options.SpinLimit, defaultSpinLimit)
	r := &Runtime{
		options: options, vm: goja.New(), wake: make(chan struct{}, 1), stopped: make(chan struct{}),
		calls: map[*call]struct{}{}, unhandled: map[*goja.Promise]int{}, shims: map[string]*goja.Object{},
	}
	r.ctx, r.end = context.WithCancelCause(context.Background())
	go r.loop()
	return r
}

// Close interrupts the code, ends timers, requests, watchers and child processes, and waits for them.
// It may be called again, and from callbacks: it never waits for OnFault, nor for the loop while that is inside Log.
func (r *Runtime) Close() {
	r.mu.Lock()
	r.end(ErrClosed)
	r.mu.Unlock()
	r.vm.Interrupt(ErrClosed)
	if !r.logging.Load() && !errors.Is(context.Cause(r.ctx), ErrDead) {
		clock.Await(r.stopped, stuckAfter)
	}
	r.workers.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, cleanUp := range r.cleanUps {
		cleanUp()
	}
	r.cleanUps = nil
}

// Load runs a bundle, top-level await included, and returns its exports. Use them only on the loop.
func (r *Runtime) Load(ctx context.Context, bundle *Bundle) (exports *goja.Object, err error) {
	if bundle == nil || bundle.Code == "" {
		return nil, errors.New("the module did not build")
	}
	program, err := bundle.compile()
	if err != nil {
		return nil, err
	}
	var link *goja.Object
	err = r.Await(ctx, func(vm *goja.Runtime) (goja.Value, error) {
		body, err := vm.RunProgram(program)
		if err != nil {
			return nil, err
		}
		link = vm.CreateObject(r.shim("modules"))
		run, _ := goja.AssertFunction(body)
		return run(goja.Undefined(), link, link.Get("require"))
	}, func(vm *goja.Runtime, _ goja.Value) error {
		exports = link.Get("exports").ToObject(vm)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return exports, nil
}

// Later has the loop call a function. It never blocks.
func (r *Runtime) Later(function goja.Callable, arguments ...any) {
	r.post(func() { r.invoke(function, arguments...) })
}

// Shim gives the exports of one of the runtime's own files. Call it on the loop.
func (r *Runtime) Shim(name string) *goja.Object { return r.shim(name) }

// background runs work off the loop, and has Close wait for it. It reports false once the runtime has ended.
func (r *Runtime) background(work func()) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return false
	}
	r.workers.Go(work)
	return true
}

// atClose has Close run cleanUp once the workers have ended.
func (r *Runtime) atClose(cleanUp func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cleanUps = append(r.cleanUps, cleanUp)
}

func (r *Runtime) log(level, text string) {
	if r.options.Log != nil && r.ctx.Err() == nil {
		r.logging.Store(true)
		defer r.logging.Store(false)
		r.options.Log(level, text)
	}
}

func (r *Runtime) report(fault error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.options.OnFault == nil || len(r.faults) >= maxWaitingFaults && !errors.Is(fault, ErrInterrupted) && !errors.Is(fault, ErrDead) {
		return
	}
	r.faults = append(r.faults, fault)
	if !r.reporting {
		r.reporting = true
		go r.deliverFaults()
	}
}

func (r *Runtime) deliverFaults() {
	for {
		r.mu.Lock()
		if len(r.faults) == 0 || errors.Is(context.Cause(r.ctx), ErrClosed) {
			r.reporting = false
			r.mu.Unlock()
			return
		}
		fault := r.faults[0]
		r.faults = r.faults[1:]
		r.mu.Unlock()
		r.options.OnFault(fault)
	}
}
