package launch

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"sidepocket/backend"
	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/front/cli"
	"sidepocket/backend/front/instance"
)

// firstCallerTimeout ends an owner whose command died before it could call.
const firstCallerTimeout = 10 * time.Second

// displayVariables lead to a person's desktop.
var displayVariables = []string{
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP",
}

// server is the process that owns the data folder.
type server struct {
	owner *instance.Owner
	app   *backend.App
	// openErr is why there is no app. Every caller is told.
	openErr error

	// windowFailed is final, since Wails runs once in a process.
	hasWindow, windowFailed atomic.Bool
	// open asks the main thread for the window, once; raise asks for it again.
	open, raise chan struct{}
	// unpin lets the owner close when its last user leaves.
	unpin func()
}

// serve owns the folder until the window quits or, without a window, until the last command has ended.
func serve(dir string, owner *instance.Owner, desktop Desktop, withWindow bool) error {
	ctx, stopSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stopSignals()
	if !withWindow {
		reportListening()
	}
	s := &server{owner: owner, open: make(chan struct{}, 1), raise: make(chan struct{}, 1), unpin: sync.OnceFunc(owner.Leave)}
	s.app, s.openErr = backend.Open(ctx, backend.Options{DataDir: dir, Clock: clock.System{}, Getenv: os.Getenv})
	if withWindow && s.openErr != nil {
		owner.Close()
		return s.openErr
	}
	owner.Enter()
	if withWindow {
		s.askForWindow(nil)
	}
	owner.Serve(s.handle, s.release)
	time.AfterFunc(firstCallerTimeout, s.unpin)
	defer owner.Wait()

	select {
	case <-s.open:
		defer owner.Leave()
		defer s.unpin()
		// When the window cannot open, commands that are running keep the owner alive.
		if err := desktop.Run(ctx, s.app, s.raise); err != nil {
			s.windowFailed.Store(true)
			s.hasWindow.Store(false)
			return err
		}
	case <-ctx.Done():
		s.unpin()
	case <-owner.Done():
	}
	owner.Close()
	return nil
}

func (s *server) handle(ctx context.Context, caller *instance.Caller) (status int) {
	s.unpin()
	defer func() {
		// One command's bug must not take the window and every session with it.
		if panicked := recover(); panicked != nil {
			status = cli.Report(caller.Stderr, fmt.Errorf("the command crashed, which is a bug in Sidepocket: %v", panicked))
		}
	}()
	switch {
	case s.openErr != nil:
		return cli.Parse(caller.Args, io.Discard, io.Discard).Fail(caller.Stdout, caller.Stderr, s.openErr)
	case caller.Window && s.windowFailed.Load():
		return cli.Report(caller.Stderr, fault.New(fault.Failed, "The window could not open in the process that runs your commands.").
			Fix("Try again when they have ended."))
	case caller.Window:
		if note := cli.Unheeded(s.app, caller.Request); note != "" {
			fmt.Fprintln(caller.Stderr, note)
			if !s.hasWindow.Load() { // A click has no terminal, and its window is about to open with a command's environment.
				s.app.Notices.Warn(0, note)
			}
		}
		s.askForWindow(caller.Env)
		return cli.ExitDone
	}
	return cli.Run(ctx, s.app, caller, s.hasWindow.Load)
}

// askForWindow opens the window on the display that env describes, or raises it.
func (s *server) askForWindow(env []string) {
	if s.hasWindow.Swap(true) {
		event.Wake(s.raise)
		return
	}
	// A command from cron or ssh started this process without a display.
	for _, pair := range env {
		if name, value, _ := strings.Cut(pair, "="); slices.Contains(displayVariables, name) {
			_ = os.Setenv(name, value) // It fails only for a malformed name.
		}
	}
	if s.owner.Enter() {
		s.open <- struct{}{}
	}
}

func (s *server) release() {
	if s.app == nil {
		return
	}
	if err := s.app.Close(); err != nil {
		cli.Report(os.Stderr, err)
	}
}
