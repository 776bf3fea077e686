package js_test

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/dop251/goja"

	"sidepocket/backend/feature/extension/js"
	"sidepocket/backend/testkit"
)

const fine = `; export const fine = async () => { await new Promise((done) => setTimeout(done)); return "fine" }`

func TestRunawayCodeIsStoppedAndTheRuntimeGoesOn(t *testing.T) {
	const spun, deep = "without yielding", "call stack"
	for body, want := range map[string]string{
		`for (;;) try { for (;;); } catch {}`:                          spun,
		`for (;;) await 1`:                                             spun,
		`await new Promise(() => setInterval(() => { for (;;); }))`:    spun,
		`const f = () => f(); f()`:                                     deep,
		`const f = async () => { await f() }; await 1; await f()`:      deep,
		`function* g() { yield* g() }; [...g()]`:                       deep,
		`const f = () => [1].map(f); f()`:                              deep,
		`const o = { get a() { return this.a } }; o.a`:                 deep,
		`String({ toString() { return String(this) } })`:               deep,
		`JSON.stringify({ toJSON() { return { a: this } } })`:          deep,
		`JSON.stringify({ toJSON() { return JSON.stringify(this) } })`: deep,
		`JSON.parse("[".repeat(1e7))`:                                  deep,
		`const a = []; a.push(a); a.flat(Infinity)`:                    deep,
		`const e = new Error(); e.message = e; String(e)`:              deep,
		`String({ toString: Object.prototype.toLocaleString })`:        deep,
		`await 1; try { process.exit(3) } catch {}`:                    "process.exit(3)",
		`await 1; bug()`: "a bug",
	} {
		t.Run(body, func(t *testing.T) {
			limit := time.Minute
			if want == spun {
				limit = 400 * time.Millisecond
			}
			m := load(t, "export async function bad(signal, bug) {"+body+"}"+fine, js.Options{SpinLimit: limit})
			if _, err := m.call(t.Context(), "bad"); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
			m.expect(t, "fine", "fine")
		})
	}
}

func TestARuntimeStuckInGoSaysThatItIsDead(t *testing.T) {
	r, release := js.New(js.Options{SpinLimit: 400 * time.Millisecond}), make(chan struct{})
	defer close(release)
	defer r.Close()
	if err := r.Do(t.Context(), func(*goja.Runtime) error { <-release; return nil }); !errors.Is(err, js.ErrDead) {
		t.Errorf("got %v", err)
	}
}

func TestUncaughtFailuresAreReported(t *testing.T) {
	faults := make(chan error, 9)
	load(t, `Promise.reject(new Error("handled")).catch(() => {});
		Promise.reject(new TypeError("lost"));
		setTimeout(() => { throw new Error("late") })`, js.Options{OnFault: func(err error) { faults <- err }})
	for _, want := range []string{"a é%.ts:2: TypeError: lost", "a é%.ts:3: late"} {
		if got := <-faults; got.Error() != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestAWaitEndsWithItsContextOrTheRuntime(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	aborted := make(chan struct{})
	var m module
	m = load(t, `export const hang = (signal) => new Promise(() => { signal.onabort = () => console.warn(); console.info() });
		export const log = () => new Promise(() => console.error())`, js.Options{Log: func(level, _ string) {
		map[string]func(){"info": cancel, "warn": func() { close(aborted) }, "error": m.Close}[level]()
	}})
	if _, err := m.call(ctx, "hang"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-aborted
	if _, err := m.call(t.Context(), "log"); !errors.Is(err, js.ErrClosed) {
		t.Errorf("closed from Log: got %v", err)
	}
	var faulty module
	faulty = load(t, `export const fault = () => new Promise(() => void Promise.reject(1))`, js.Options{OnFault: func(error) { faulty.Close() }})
	if _, err := faulty.call(t.Context(), "fault"); !errors.Is(err, js.ErrClosed) {
		t.Errorf("closed from OnFault: got %v", err)
	}
}

func TestChildrenEndWithTheRuntime(t *testing.T) {
	needsUnix(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	defer listener.Close()
	t.Setenv("LINE", "/dev/tcp/"+strings.Replace(listener.Addr().String(), ":", "/", 1))
	m := load(t, `import { spawn } from "child_process";
		spawn("bash", ["-c", "set -m; sleep 600 >$LINE & wait"]);`, js.Options{})
	grandchild, err := listener.Accept()
	testkit.Check(t, err)
	defer grandchild.Close()
	m.Close()
	testkit.Check(t, grandchild.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.ReadAll(grandchild)
	testkit.Check(t, err)
}
