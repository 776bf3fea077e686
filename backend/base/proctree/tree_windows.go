package proctree

import (
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Command makes a command for Start.
func Command(program string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(program, arguments...)
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	return cmd
}

// Untethered makes a command that outlives the app. It is started as any other, and not by Start.
func Untethered(program string, arguments ...string) *exec.Cmd { return Command(program, arguments...) }

// Tree is a job object, which Windows ends when its handle closes, also when the app is killed.
type Tree struct {
	job   windows.Handle
	close sync.Once
}

// Start starts what Command made.
func Start(cmd *exec.Cmd) (*Tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	t := &Tree{job: job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Destroy()
		return nil, err
	}
	// This fails only for a command that has already ended.
	_ = cmd.Process.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return t, nil
}

// Inhabited is true until the tree is destroyed, since its members are not counted here.
func (t *Tree) Inhabited() bool { return true }

var isProcessInJob = windows.NewLazySystemDLL("kernel32.dll").NewProc("IsProcessInJob")

// Holds reports whether a process is in the tree.
func (t *Tree) Holds(pid int) bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return false
	}
	defer windows.CloseHandle(process) //nolint:errcheck // It was only read.
	var within int32
	ok, _, _ := isProcessInJob.Call(uintptr(process), uintptr(t.job), uintptr(unsafe.Pointer(&within)))
	return ok != 0 && within != 0
}

// Signal ends the tree: Windows has no signals.
func (t *Tree) Signal(string) { t.Destroy() }

// Destroy kills the tree.
func (t *Tree) Destroy() { t.close.Do(func() { _ = windows.CloseHandle(t.job) }) }
