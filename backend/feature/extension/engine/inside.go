package engine

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/dop251/goja"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/feature/browser/web"
	"sidepocket/backend/feature/extension/js"
)

// mostStarted bounds what a module can have the app do at once. The rest waits here, within the module's own memory.
const mostStarted = 256

// An engine needs nothing that main sets up, and tests start one from their own programs.
func init() {
	if len(os.Args) == 3 && os.Args[1] == flag {
		serve()
		syscall.Exit(0)
	}
}

// serve returns when the app has closed the pipe, or died.
func serve() {
	// Ctrl+C at a terminal reaches this process too, but the app has its cleanups to run first.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	m := &inside{loaded: make(chan struct{}), started: make(chan struct{}, mostStarted)}
	m.peer = newPeer(os.Stdout, m.answer, func(frame) {})
	m.listen(os.Stdin)
	m.end(js.ErrClosed)
	if time.AfterFunc(grace, func() { syscall.Exit(0) }); event.Closed(m.loaded) {
		m.runtime.Close()
	}
}

// inside is the module's end of the pipes.
type inside struct {
	*peer
	started chan struct{}
	// The build sets these two.
	limits Limits
	bundle *js.Bundle
	// loaded is closed once runtime is set.
	loaded  chan struct{}
	runtime *js.Runtime
	// prelude belongs to the runtime's loop.
	prelude *goja.Object
}

func (m *inside) answer(ctx context.Context, entry string, input json.RawMessage, write func(string)) (json.RawMessage, error) {
	switch entry {
	case entryBuild:
		return m.build(input)
	case entryLoad:
		return m.load(ctx, input)
	}
	if !event.Closed(m.loaded) {
		return nil, js.ErrClosed
	}
	var controller goja.Value
	output, err := m.await(ctx, func(vm *goja.Runtime) (_ goja.Value, err error) {
		if controller, err = m.invoke(vm, "controller"); err != nil {
			return nil, err
		}
		return m.invoke(vm, "enter", entry, string(input), controller, write)
	})
	if err != nil && ctx.Err() != nil {
		_, _ = m.await(m.life, func(vm *goja.Runtime) (goja.Value, error) { return m.invoke(vm, "abort", controller) }) // Its caller has gone.
	}
	return output, err
}

func (m *inside) load(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
	var prelude string
	if err := json.Unmarshal(input, &prelude); err != nil {
		return nil, err
	}
	m.runtime = js.New(js.Options{
		SpinLimit: m.limits.Spin, Public: web.Client{Getenv: os.Getenv}.Public(js.ErrNotPublic),
		Log:     func(level, text string) { _ = m.send(frame{Kind: kindNote, Name: level, Text: text}) }, // A line that long is dropped.
		OnFault: func(err error) { _ = m.send(frame{Kind: kindNote, Failure: failureOf(err)}) },
	})
	close(m.loaded)
	// The prelude goes first, so that nothing the module does to the globals as it loads can trip it.
	if err := m.runtime.Do(ctx, func(vm *goja.Runtime) error { return m.startPrelude(vm, prelude) }); err != nil {
		return nil, err
	}
	exports, err := m.runtime.Load(ctx, m.bundle)
	if err != nil {
		return nil, err
	}
	return m.await(ctx, func(vm *goja.Runtime) (goja.Value, error) { return m.invoke(vm, "install", exports) })
}

func (m *inside) startPrelude(vm *goja.Runtime, source string) error {
	body, err := vm.RunScript("internal:prelude", `(function (native) { "use strict";`+source+"\n})")
	if err != nil {
		return err
	}
	begin, _ := goja.AssertFunction(body)
	made, err := begin(goja.Undefined(), vm.ToValue(map[string]any{"ask": m.ask, "start": m.start, "shim": m.runtime.Shim}))
	if err == nil {
		m.prelude = made.ToObject(vm)
	}
	return err
}

// ask holds the loop, so it gives up before that is taken for spinning.
func (m *inside) ask(name, input string) string {
	ctx, cancel := context.WithTimeoutCause(m.life, m.limits.Spin/2, errors.New("the app gave no answer in time"))
	defer cancel()
	output, err := m.call(ctx, name, json.RawMessage(input), nil)
	answer := map[string]any{"value": output}
	if err != nil {
		answer = map[string]any{"error": err.Error()}
	}
	encoded, _ := json.Marshal(answer) // It was JSON before.
	return string(encoded)
}

// start gives a promise of the answer, and the function that gives it up. onChunk may be nil.
func (m *inside) start(name, input string, onChunk goja.Callable) map[string]any {
	ctx, cancel := context.WithCancel(m.life)
	var write func(string)
	if onChunk != nil {
		write = func(text string) { m.runtime.Later(onChunk, text) }
	}
	return map[string]any{"cancel": func() { cancel() }, "answer": m.runtime.Promise(func(life context.Context) (any, error) {
		defer cancel()
		ctx, release := clock.While(ctx, life)
		defer release()
		select {
		case m.started <- struct{}{}:
			defer func() { <-m.started }()
		case <-ctx.Done():
		}
		output, err := m.call(ctx, name, json.RawMessage(input), write)
		return string(output), err
	})}
}

func (m *inside) invoke(vm *goja.Runtime, function string, arguments ...any) (goja.Value, error) {
	if m.prelude == nil {
		return nil, js.ErrClosed
	}
	run, _ := goja.AssertFunction(m.prelude.Get(function))
	return run(goja.Undefined(), lists.Map(arguments, vm.ToValue)...)
}

// await gives the JSON text that start promises.
func (m *inside) await(ctx context.Context, start func(*goja.Runtime) (goja.Value, error)) (output json.RawMessage, err error) {
	err = m.runtime.Await(ctx, start, func(_ *goja.Runtime, settled goja.Value) error {
		output = json.RawMessage(settled.String())
		return nil
	})
	if checkMemory(m.limits.Memory); err != nil {
		return nil, err
	}
	return output, nil
}
