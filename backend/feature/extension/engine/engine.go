// Package engine runs a module in a process of its own, which is this program started again. Whatever the module does to its
// memory or its stack then ends that process alone.
package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/extension/js"
)

const (
	// flag, with a module's name after it, makes the program an engine.
	flag = "--drop-in-engine"
	// grace is how long an engine may take to end its child processes and itself.
	grace = 3 * time.Second
	// DefaultMemory is the limit that the manual states.
	DefaultMemory = 512 << 20
	// The first two calls. Any other names one of the prelude's entries.
	entryBuild, entryLoad = "#build", "#load"
)

// Limits is what a module may use.
type Limits struct {
	// Spin is how long it may run without yielding.
	Spin   time.Duration
	Memory int64
}

// Options is how an engine reaches the app. Log and OnFault must not wait for the engine.
type Options struct {
	Limits
	Name string
	Env  []string
	// Native answers the prelude's native.ask and native.start.
	Native Handler
	Log    func(level, text string)
	// OnFault gets what nothing in the module caught, and why its process ended unasked.
	OnFault func(error)
}

// Engine is the app's end of a module's process.
type Engine struct {
	*peer
	limits  Limits
	process *os.Process
	input   io.Closer
	exited  chan struct{}
}

// Start starts the process. Close it.
func Start(options Options) (*Engine, error) {
	program, err := os.Executable()
	if runtime.GOOS == "linux" {
		program, err = "/proc/self/exe", nil // It is there even after an upgrade has replaced the file.
	}
	cmd, words := exec.Command(program, flag, options.Name), &lastWords{}
	cmd.Args[0], cmd.Env, cmd.Stderr, cmd.WaitDelay = os.Args[0], options.Env, words, time.Second
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err = errors.Join(err, inputErr, outputErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fault.New(fault.Failed, "Its process cannot start: %v.", err).Fix("Restart Sidepocket.")
	}
	e := &Engine{limits: options.Limits, process: cmd.Process, input: input, exited: make(chan struct{})}
	e.peer = newPeer(input, options.Native, func(note frame) {
		if note.Failure != nil {
			options.OnFault(note.Failure.err())
		} else {
			options.Log(note.Name, note.Text)
		}
	})
	go func() {
		defer close(e.exited)
		e.listen(output)
		_ = input.Close()
		_ = cmd.Wait() // The state says it all.
		cause := Broken{e.explain(cmd.ProcessState, words.String())}
		if e.life.Err() == nil {
			options.OnFault(cause)
		}
		e.end(cause)
		e.handling.Wait()
	}()
	return e, nil
}

func (e *Engine) explain(state *os.ProcessState, words string) error {
	switch {
	case state.ExitCode() == exitMemory, strings.Contains(words, "out of memory"), strings.Contains(words, "failed to allocate"):
		return fault.New(fault.Failed, "It used more than %d MB of memory, the most that an extension can.", e.limits.Memory>>20)
	case strings.Contains(words, "stack overflow"):
		return errors.New("RangeError: Maximum call stack size exceeded")
	}
	first, _, _ := strings.Cut(words, "\n")
	return errors.New(strings.TrimSpace(fmt.Sprintf("Its process ended (%v). %s", state, first)))
}

// Load runs the prelude, which is the body of a function of native, then what Build has made, and gives what the prelude's install makes of that.
func (e *Engine) Load(ctx context.Context, prelude string) (json.RawMessage, error) {
	return e.Enter(ctx, entryLoad, prelude, nil)
}

// Enter runs one of the prelude's entries. The module's signal aborts if ctx ends first, and never after an answer. write may be nil.
func (e *Engine) Enter(ctx context.Context, entry string, input any, write func(string)) (json.RawMessage, error) {
	encoded, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	return e.call(ctx, entry, encoded, write)
}

// Close ends the process with all that it has started, and waits for that.
func (e *Engine) Close() {
	e.end(js.ErrClosed)
	if _ = e.input.Close(); !clock.Await(e.exited, grace) {
		_ = e.process.Kill() // It may have ended just now.
		clock.Await(e.exited, grace)
	}
}

// lastWords keeps the start of what a process says as it crashes.
type lastWords struct{ strings.Builder }

func (w *lastWords) Write(text []byte) (int, error) {
	w.WriteString(string(text[:min(len(text), max(4096-w.Len(), 0))]))
	return len(text), nil
}
