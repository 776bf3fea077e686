package sdk

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detached gives an emulator a console of its own that is never shown.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// outliving makes a command that goes on when nobody reads its output any more, as every one does here.
func outliving(program string, args ...string) *exec.Cmd { return exec.Command(program, args...) }
