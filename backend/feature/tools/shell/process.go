package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/proctree"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/feature/tools/mask"
	"sidepocket/backend/feature/tools/sandbox"
)

const (
	// grace is how long a tree may clean up after being asked to end.
	grace = 300 * time.Millisecond
	// drain bounds the wait for output that a process outside the tree, such as a daemon, holds open.
	drain = 200 * time.Millisecond
	// killTimeout bounds the wait for a tree that was forced to end.
	killTimeout = 5 * time.Second
	// inputTimeout bounds a write to a command that does not read.
	inputTimeout = 5 * time.Second
)

// Command is what to run.
type Command struct {
	sandbox.Request
	// Keep is how many bytes of output are kept: its start and its end.
	Keep int
	// OnOutput, if set, sees all output as it comes.
	OnOutput func(chunk string)
	// WithInput keeps standard input open for Write.
	WithInput bool

	// secrets are masked in the output.
	secrets secret.Set
	// cleanUp, if set, follows the end.
	cleanUp func()
}

func (c Command) confined() bool { return c.Effect.Confined && !c.Admission.Access.Outside }

// EndRecording follows the command's end, or its failure to start.
func (c Command) EndRecording() {
	if c.Recording.End != nil {
		c.Recording.End()
	}
}

// Traces reports whether each write of a background command will be heard before it happens.
func (s *Shell) Traces(command Command) bool { return command.confined() && s.sandbox.Traces() }

// Process is a running or ended command, with everything that it started.
type Process struct {
	tree   *proctree.Tree
	input  io.WriteCloser
	output *capture
	done   chan struct{}
	// confined is nil outside the sandbox.
	confined *sandbox.Run
	// life ends when Kill is called.
	life context.Context
	end  context.CancelFunc
	// exitCode is set before done is closed.
	exitCode int
	kill     sync.Once
}

// Start runs a command under bash. ctx only bounds the start.
func (s *Shell) Start(ctx context.Context, command Command) (*Process, error) {
	environment := s.environment(ctx, command.Session.Env)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if _, err := os.Stat(command.Session.Folder); err != nil {
		return nil, fmt.Errorf("the working folder is gone: %w", err)
	}
	bash, err := findBash()
	if err != nil {
		return nil, err
	}
	call := mask.Command(command.Effect.Command, command.Admission)
	call.Git = call.Git || command.confined() // The sandbox hides committed keys from any command.
	if s.lent != nil {
		command.Lent = append(s.lent(ctx, command.Session, command.Effect.Command), command.Lent...)
	}
	command.secrets = s.masks.For(ctx, command.Session, call)
	for _, pair := range command.Lent {
		name, value, _ := strings.Cut(pair, "=")
		if !slices.ContainsFunc(command.secrets, func(known secret.Secret) bool { return known.Value == value }) {
			command.secrets = append(command.secrets, secret.OfVariable(name, value)...)
		}
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if !command.confined() {
		return startUnconfined(bash, command, append(withoutPinentry(environment, s.masks.DataDir), command.Lent...), runtime.GOOS == "windows")
	}
	command.Committed = s.masks.Committed(command.Session)
	// What was admitted as confined runs so, or not at all.
	confined, err := s.sandbox.Begin(ctx, command.Request, environment)
	if err != nil {
		return nil, err
	}
	var p *Process
	cmd, err := confined.Command(bash, command.Effect.Command)
	if err == nil {
		p, err = start(cmd, command, confined)
	}
	if err != nil {
		confined.End(ctx)
	}
	return p, err
}

func startUnconfined(bash string, command Command, environment []string, byFile bool) (p *Process, err error) {
	script := command.Effect.Command
	if byFile {
		var variable string
		if script, variable, command.cleanUp, err = asFile(script); err != nil {
			return nil, err
		}
		environment = append(environment, variable)
	}
	cmd := proctree.Command(bash, "-c", script)
	cmd.Dir, cmd.Env = command.Session.Folder, environment
	if p, err = start(cmd, command, nil); err != nil && byFile {
		command.cleanUp()
	}
	return p, err
}

func start(cmd *exec.Cmd, command Command, confined *sandbox.Run) (*Process, error) {
	p := &Process{output: newCapture(command.Keep, command.OnOutput, command.secrets), done: make(chan struct{}), confined: confined}
	p.life, p.end = context.WithCancel(context.Background())
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	cmd.Stdout, cmd.Stderr = writer, writer
	if command.WithInput {
		p.input, err = cmd.StdinPipe()
	}
	if err == nil && confined != nil {
		p.tree, err = confined.Start(cmd)
	} else if err == nil {
		p.tree, err = proctree.Start(cmd)
	}
	if err != nil {
		return nil, errors.Join(err, reader.Close())
	}

	copied := make(chan struct{})
	go func() {
		defer close(copied)
		defer p.output.end()
		// The deadline may pass on a busy machine while the command's last words are still in the pipe.
		if _, err := io.Copy(p.output, reader); errors.Is(err, os.ErrDeadlineExceeded) {
			if left := leftIn(reader); len(left) > 0 {
				_, _ = p.output.Write(left) // It cannot fail.
			}
		}
	}()
	go func() {
		defer close(p.done)
		_ = cmd.Wait() // The exit code says it all.
		p.exitCode = cmd.ProcessState.ExitCode()
		if p.life.Err() != nil && confined != nil {
			clock.Await(copied, grace) // The sandbox's own process ends at once, before the command has cleaned up.
		}
		p.tree.Destroy()
		if reader.SetReadDeadline(time.Now().Add(drain)) == nil {
			<-copied
		}
		clock.Await(copied, killTimeout) // Windows' pipes take no deadline, but there no process leaves the tree.
		_ = reader.Close()
		if <-copied; confined != nil {
			confined.End(p.life)
		}
		if command.cleanUp != nil {
			command.cleanUp()
		}
		command.EndRecording()
	}()
	return p, nil
}

// Done is closed when the command and its tree have ended and all output is in.
func (p *Process) Done() <-chan struct{} { return p.done }

// Running reports whether Done is still open.
func (p *Process) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// ExitCode is valid after Done. It is -1 for a command that a signal ended.
func (p *Process) ExitCode() int { return p.exitCode }

// Ending says in words how an ended command ended.
func (p *Process) Ending() string {
	if p.exitCode >= 0 {
		return fmt.Sprintf("Exit status %d", p.exitCode)
	}
	return "Ended by a signal"
}

// Kill asks the tree to end, forces it after a moment, and returns when it is gone.
// A process that cannot be ended, such as one of another user, is left behind rather than waited for.
func (p *Process) Kill() {
	p.kill.Do(func() {
		if !p.Running() {
			return
		}
		p.end()
		if p.tree.Signal("SIGTERM"); !clock.Await(p.done, grace) {
			p.tree.Destroy()
			clock.Await(p.done, killTimeout)
		}
	})
}

// TakeOutput returns the output since the last call, with its middle left out if it is longer than Keep, and what the sandbox refused.
func (p *Process) TakeOutput() string {
	output := p.output.take()
	if p.confined == nil {
		return output
	}
	if note := p.confined.Explain(output, !p.Running() && p.exitCode != 0); note != "" {
		return strings.TrimLeft(strings.TrimRight(output, "\n")+"\n"+note, "\n")
	}
	return output
}

// Confined reports whether the command runs in the sandbox.
func (p *Process) Confined() bool { return p.confined != nil }

// Await reports whether the command ends before ctx does, and within a time that starts again after each wait for a person.
func (p *Process) Await(ctx context.Context, limit time.Duration) bool {
	for left := limit; left > 0; {
		select {
		case <-p.done:
			return true
		case <-ctx.Done():
			return false
		case <-time.After(left):
		}
		if left = 0; p.confined != nil {
			left = time.Until(p.confined.LastWaited().Add(limit))
		}
	}
	return false
}

// AwaitOutput returns when there is output to take, the command has ended, or ctx ends.
func (p *Process) AwaitOutput(ctx context.Context) {
	select {
	case <-p.output.news:
	case <-p.done:
	case <-ctx.Done():
	}
}

// Write sends text to the command's standard input.
func (p *Process) Write(ctx context.Context, text string) error {
	ctx, cancel := context.WithTimeout(ctx, inputTimeout)
	defer cancel()
	// Closing is the one portable way to interrupt a blocked write.
	defer context.AfterFunc(ctx, func() { _ = p.input.Close() })()
	if _, err := io.WriteString(p.input, text); err != nil {
		return errors.New("the process has ended or is not reading its input")
	}
	return nil
}

// Holds reports whether a process of the computer is the command's.
func (p *Process) Holds(pid int) bool { return p.tree.Holds(pid) }

// Publishes reports whether a port of the computer's 127.0.0.1 leads into the command's sandbox.
func (p *Process) Publishes(port int) bool { return p.confined != nil && p.confined.Publishes(port) }

// Reaches reports whether the computer reaches a server of the command's at a port.
func (p *Process) Reaches(port int) bool { return p.confined == nil || p.confined.Reaches(port) }
