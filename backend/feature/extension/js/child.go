package js

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/dop251/goja"

	"sidepocket/backend/base/proctree"
)

const (
	maxChildren = 64
	// drain bounds the wait for output that a process outside the tree holds open.
	drain = time.Second
)

type childRequest struct {
	File, Cwd, KillSignal string
	Args, Env             []string
	// Verbatim arguments are for cmd.exe, which has its own rules for quotes.
	Verbatim, Detached bool
	Timeout, MaxBuffer int64
}

func (r *Runtime) command(description goja.Value) (*exec.Cmd, childRequest, error) {
	var asked childRequest
	r.check(FromJS(r.vm, description, &asked))
	if _, err := os.Stat(asked.Cwd); err != nil {
		return nil, asked, err
	}
	cmd, err := treeCommand(asked)
	if err == nil {
		cmd.Dir, cmd.Env = asked.Cwd, append([]string{}, asked.Env...)
	}
	return cmd, asked, err
}

func ending(state *os.ProcessState) (code, signal any) {
	if name := signalOf(state); name != "" {
		return goja.Null(), name
	}
	return state.ExitCode(), goja.Null()
}

// spawn starts a child, and tells emit of "stdout" and "stderr" chunks and then of "exit".
func (r *Runtime) spawn(description goja.Value, emit goja.Callable) natives {
	cmd, asked, err := r.command(description)
	r.check(err)
	if r.children.Load() >= maxChildren {
		r.check(fmt.Errorf("an extension can run %d child processes at once", maxChildren))
	}
	input, err := cmd.StdinPipe()
	r.check(err)
	stdout, err := cmd.StdoutPipe()
	r.check(err)
	stderr, err := cmd.StderrPipe()
	r.check(err)
	tree, err := proctree.Start(cmd)
	r.check(err)
	r.children.Add(1)

	supervise := func() {
		defer tree.Destroy()
		defer context.AfterFunc(r.ctx, tree.Destroy)()
		var readers sync.WaitGroup
		readers.Go(func() { r.pump(stdout, "stdout", emit) })
		readers.Go(func() { r.pump(stderr, "stderr", emit) })
		state, _ := cmd.Process.Wait() // Unlike cmd.Wait, it leaves the pipes open for what is still in them.
		if !asked.Detached {
			tree.Destroy()
		}
		closePipes := func() { _ = errors.Join(input.Close(), stdout.Close(), stderr.Close()) }
		stop := context.AfterFunc(r.ctx, closePipes)
		// What the pipes hold is read as soon as the loop is free; after that only a stray process keeps them open.
		late := time.AfterFunc(r.options.SpinLimit+drain, closePipes)
		readers.Wait()
		late.Stop()
		stop()
		closePipes()
		r.children.Add(-1)
		code, signal := ending(state)
		r.post(func() { r.invoke(emit, "exit", code, signal) })
		if asked.Detached && tree.Inhabited() {
			<-r.ctx.Done()
		}
	}
	if !r.background(supervise) {
		supervise()
	}
	return natives{
		"pid":  cmd.Process.Pid,
		"kill": tree.Signal,
		"end":  func() { _ = input.Close() },
		"write": func(data []byte) goja.Value {
			data = bytes.Clone(data)
			return r.Promise(func(context.Context) (any, error) { return input.Write(data) })
		},
	}
}

func (r *Runtime) pump(from io.Reader, name string, emit goja.Callable) {
	chunk := make([]byte, chunkBytes)
	for {
		n, err := from.Read(chunk)
		if n > 0 {
			data := bytes.Clone(chunk[:n])
			r.send(func() { r.invoke(emit, name, r.vm.NewArrayBuffer(data)) })
		}
		if err != nil {
			return
		}
	}
}

// capped collects output, and calls overflow past its limit.
type capped struct {
	data     []byte
	limit    int
	overflow func()
}

func (c *capped) Write(chunk []byte) (int, error) {
	room := c.limit - len(c.data)
	if c.data = append(c.data, chunk[:min(room, len(chunk))]...); len(chunk) > room {
		c.overflow()
	}
	return len(chunk), nil
}

// spawnSync holds the loop, so the child ends with the turn if that is interrupted.
func (r *Runtime) spawnSync(description goja.Value, input []byte) natives {
	cmd, asked, err := r.command(description)
	r.check(err)
	stopped, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	stdout := &capped{data: []byte{}, limit: int(min(max(asked.MaxBuffer, 0), maxBytes)), overflow: func() { stop(errors.New("ENOBUFS")) }}
	stderr := &capped{data: []byte{}, limit: stdout.limit, overflow: stdout.overflow}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(input), stdout, stderr, drain
	tree, err := proctree.Start(cmd)
	r.check(err)
	defer tree.Destroy()
	defer context.AfterFunc(r.turn, tree.Destroy)()
	defer context.AfterFunc(stopped, func() { tree.Signal(asked.KillSignal) })()
	if asked.Timeout > 0 {
		defer time.AfterFunc(time.Duration(asked.Timeout)*time.Millisecond, func() { stop(errors.New("ETIMEDOUT")) }).Stop()
	}
	_ = cmd.Wait() // The state says it all.
	code, signal := ending(cmd.ProcessState)
	result := natives{"pid": cmd.Process.Pid, "status": code, "signal": signal, "stdout": r.vm.NewArrayBuffer(stdout.data), "stderr": r.vm.NewArrayBuffer(stderr.data)}
	if cause := context.Cause(stopped); cause != nil {
		result["problem"] = cause.Error()
	}
	return result
}
