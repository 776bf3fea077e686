// Package launch decides what a new process becomes: the window, a command that forwards to the data folder's
// owner, or that owner.
//
// A command never owns the folder itself. It starts an owner in the background when there is none, so it can
// return while other commands go on, and a double-click can open the window in the process that has the work.
package launch

import (
	"context"
	"errors"
	"os"
	"runtime"
	"time"

	"sidepocket/backend"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/front/cli"
	"sidepocket/backend/front/instance"
)

const (
	// timeout is how long a process waits for an owner that is starting or closing.
	timeout = 30 * time.Second
	retry   = 5 * time.Millisecond
)

// Desktop is the window system. Only Check may be called off the main thread.
type Desktop interface {
	// Check fails when there is no display.
	Check() error
	// Run shows the window until the person quits or ctx ends. A value on raise brings it to the front.
	Run(ctx context.Context, app *backend.App, raise <-chan struct{}) error
	// ShowError tells someone who double-clicked why the window cannot open.
	ShowError(err error)
}

// Main runs the program on the main thread, and returns its exit status.
func Main(args []string, desktop Desktop) int {
	if runtime.GOOS == "darwin" {
		completeFinderEnvironment()
	}
	invocation := cli.Parse(args, os.Stdout, os.Stderr)
	if invocation.Action == cli.Exit {
		return invocation.Status
	}
	wantsWindow := invocation.Action == cli.OpenWindow
	if wantsWindow {
		if err := desktop.Check(); err != nil {
			return cli.Report(os.Stderr, err)
		}
	}
	status, err := launch(invocation, args, desktop)
	if err == nil {
		return status
	}
	status = invocation.Fail(os.Stdout, os.Stderr, err)
	if wantsWindow && fault.KindOf(err) == fault.Storage {
		desktop.ShowError(err)
	}
	return status
}

func launch(invocation cli.Invocation, args []string, desktop Desktop) (int, error) {
	dir, err := backend.PrepareDataDir(invocation.DataDir, os.Getenv)
	if err != nil {
		return 0, err
	}
	if invocation.Action != cli.RunCommand {
		return persist(dir, func() (int, error) { return becomeOwner(dir, desktop, invocation.Action == cli.OpenWindow) })
	}
	here, _ := os.Getwd() // Only `run` needs it, and says so when it is gone.
	request := instance.Request{Args: args, Dir: here, Env: os.Environ()}
	if invocation.ServesMCP {
		return relay(dir, request)
	}
	return persist(dir, func() (int, error) { return forward(dir, request, os.Stdin, os.Stdout) })
}

// persist tries until some process has taken the work.
func persist(dir string, attempt func() (int, error)) (int, error) {
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); time.Sleep(retry) {
		if status, err := attempt(); !errors.Is(err, instance.ErrNoOwner) {
			return status, err
		}
	}
	return 0, fault.New(fault.Storage, "Another Sidepocket process holds %s and does not answer.", dir).Fix("Quit that process, then try again.")
}

// becomeOwner takes the folder if it is free. Otherwise it leaves the work to the process that has it.
func becomeOwner(dir string, desktop Desktop, withWindow bool) (int, error) {
	owner, err := instance.Own(dir)
	switch {
	case err == nil:
		return cli.ExitDone, serve(dir, owner, desktop, withWindow)
	case !errors.Is(err, instance.ErrOwned):
		return 0, err
	case withWindow:
		return instance.Forward(dir, instance.Request{Window: true, Env: os.Environ()}, os.Stdin, os.Stdout)
	}
	conn, err := instance.Dial(dir)
	if err != nil {
		return 0, instance.ErrNoOwner
	}
	return cli.ExitDone, conn.Close()
}
