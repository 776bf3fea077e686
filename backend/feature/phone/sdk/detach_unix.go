//go:build unix

package sdk

import (
	"os/exec"
	"syscall"
)

// detached keeps the terminal's Ctrl+C and hang-up from reaching an emulator.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// outliving makes a command that goes on when nobody reads its output any more. Only a shell can have a child ignore that signal.
func outliving(program string, args ...string) *exec.Cmd {
	return exec.Command("/bin/sh", append([]string{"-c", `trap '' PIPE; exec "$0" "$@"`, program}, args...)...)
}
