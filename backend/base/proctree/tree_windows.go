package proctree

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Command makes a command for Start.
func Command(program string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(program, arguments...)
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	if cmd.Err != nil {
		return cmd
	}
	// A full path may lack its ending too.
	found, _ := exec.LookPath(cmd.Path) // Start reports one that is missing.
	if ending := strings.ToLower(filepath.Ext(found)); ending == ".cmd" || ending == ".bat" {
		cmd.SysProcAttr.CmdLine, cmd.Err = batchLine(append([]string{filepath.Clean(found)}, arguments...))
		cmd.Path = filepath.Join(os.Getenv("SystemRoot"), "System32", "cmd.exe")
	}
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
		// A launcher, as Git's bash.exe is, would start its child before it is in the job.
		cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
		err = cmd.Start()
	}
	if err != nil {
		t.Destroy()
		return nil, err
	}
	_ = cmd.Process.WithHandle(func(handle uintptr) { // It has one until it is waited for.
		if err = windows.AssignProcessToJobObject(job, windows.Handle(handle)); err == nil {
			if status, _, _ := resumeProcess.Call(handle); status != 0 {
				err = windows.NTStatus(status)
			}
		}
	})
	if err != nil {
		t.Destroy()
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	return t, nil
}

// Inhabited is true until the tree is destroyed, since its members are not counted here.
func (t *Tree) Inhabited() bool { return true }

var (
	isProcessInJob = windows.NewLazySystemDLL("kernel32.dll").NewProc("IsProcessInJob")
	resumeProcess  = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
)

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
func (t *Tree) Destroy() {
	t.close.Do(func() {
		// Closing alone would end the processes too, but with the status of success.
		_ = windows.TerminateJobObject(t.job, 1)
		_ = windows.CloseHandle(t.job)
	})
}
