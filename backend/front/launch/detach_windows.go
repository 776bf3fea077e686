package launch

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps the console's Ctrl+C and closing from reaching the owner.
// It gets a console that is never shown: with none, each program that it starts would open one.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
