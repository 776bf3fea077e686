package launch

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"sidepocket/backend/cli"
	"sidepocket/backend/fault"
	"sidepocket/backend/instance"
)

// forwarder hands a command to the owner, and starts one when there is none.
type forwarder struct {
	dir     string
	request instance.Request
	// ownerEnded is not nil once an owner was started.
	ownerEnded chan error
}

func (f *forwarder) attempt() (int, error) {
	status, err := instance.Forward(f.dir, f.request)
	if !errors.Is(err, instance.ErrNoOwner) {
		return status, err
	}
	if f.ownerEnded != nil {
		select {
		case failure := <-f.ownerEnded:
			if failure != nil {
				said, _ := os.ReadFile(f.stderrPath()) // The failure itself is still reported.
				cause, _, _ := strings.Cut(strings.TrimPrefix(string(said), "sidepocket: "), "\n")
				return 0, fault.New(fault.Failed, "Sidepocket could not start (%v). %s", failure, cause).Fix("See %s.", f.stderrPath())
			}
		default:
			return 0, err
		}
	}
	if startErr := f.startOwner(); startErr != nil {
		return 0, fault.New(fault.Storage, "Sidepocket could not start: %v.", startErr).Fix("Check that %s is yours, or choose another with --data.", f.dir)
	}
	return 0, err
}

func (f *forwarder) stderrPath() string { return filepath.Join(f.dir, "logs", "sidepocket.stderr") }

func (f *forwarder) startOwner() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// A file, not our own streams: a script that reads those to their end must not wait for the owner.
	stderr, err := os.OpenFile(f.stderrPath(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer stderr.Close()
	owner := exec.Command(self, "--data", f.dir, "--"+cli.ServeFlag)
	owner.Stderr, owner.SysProcAttr = stderr, detached()
	if err := owner.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	f.ownerEnded = ended
	go func() { ended <- owner.Wait() }()
	return nil
}
