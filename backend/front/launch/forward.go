package launch

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"sidepocket/backend"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/front/cli"
	"sidepocket/backend/front/instance"
	"sidepocket/backend/front/mcpserver"
)

// forward hands a command to the owner. When there is none it starts one, for the next attempt to find.
func forward(dir string, request instance.Request, input io.Reader, output io.Writer) (int, error) {
	status, err := instance.Forward(dir, request, input, output)
	if errors.Is(err, instance.ErrNoOwner) {
		if startErr := startOwner(dir); startErr != nil {
			return 0, startErr
		}
	}
	return status, err
}

// relay forwards `sidepocket mcp` to one owner after another, so that its client outlives a window that quits.
func relay(dir string, request instance.Request) (status int, err error) {
	unread := mcpserver.Relay(os.Stdin, os.Stdout, func(input io.Reader, output io.Writer) (quit bool) {
		status, err = persist(dir, func() (int, error) { return forward(dir, request, input, output) })
		if quit = status == cli.ExitOwnerQuit || errors.Is(err, instance.ErrLost); quit {
			status, err = cli.ExitDone, nil
		}
		return quit
	})
	return status, cmp.Or(err, unread)
}

// startOwner returns when the new process listens, or has found that another one does.
func startOwner(dir string) error {
	cannot := func(cause error) error {
		return fault.New(fault.Storage, "Sidepocket could not start: %v.", cause).Fix("Check that %s is yours, or choose another with --data.", dir)
	}
	self, err := os.Executable()
	if err != nil {
		return cannot(err)
	}
	log, err := backend.OpenLog(dir, "sidepocket.stderr")
	if err != nil {
		return err
	}
	_ = log.Close() // It was opened only to set a full one aside.
	// A file, not our own stream: a script that reads that to its end must not wait for the owner.
	stderr, err := os.OpenFile(log.Filename, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return cannot(err)
	}
	defer stderr.Close()
	earlier, _ := stderr.Seek(0, io.SeekEnd) // Earlier lines may be the trace of a crash.
	owner := exec.Command(self, "--data", dir, "--"+cli.ServeFlag)
	owner.Stderr, owner.SysProcAttr = stderr, detached()
	ready, err := owner.StdoutPipe()
	if err == nil {
		err = owner.Start()
	}
	if err != nil {
		return cannot(err)
	}
	if _, err := ready.Read(make([]byte, 1)); err == nil {
		return ready.Close()
	}
	if err := owner.Wait(); err != nil {
		said, _ := os.ReadFile(stderr.Name()) // The failure itself is still reported.
		cause, _, _ := strings.Cut(strings.TrimPrefix(string(said[min(int(earlier), len(said)):]), "sidepocket: "), "\n")
		return fault.New(fault.Failed, "Sidepocket could not start (%v). %s", err, cause).Fix("See %s.", stderr.Name())
	}
	return nil
}

// reportListening answers startOwner.
func reportListening() {
	// The command closes its end, and a library's later print must not end this process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	_, _ = os.Stdout.WriteString("\n") // The command may have gone.
}
