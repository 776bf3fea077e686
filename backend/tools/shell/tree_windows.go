package shell

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// bash finds Git's. The bash.exe on PATH is usually the launcher of WSL, which sees other files.
func bash(command string) (*exec.Cmd, error) {
	roots := []string{filepath.Join(os.Getenv("ProgramFiles"), "Git"), filepath.Join(os.Getenv("LOCALAPPDATA"), "Programs", "Git")}
	if git, err := exec.LookPath("git"); err == nil {
		roots = append(roots, filepath.Dir(filepath.Dir(git)))
	}
	for _, root := range roots {
		if path, err := exec.LookPath(filepath.Join(root, "bin", "bash.exe")); err == nil {
			return exec.Command(path, "-c", command), nil
		}
	}
	return nil, errors.New("commands need Git Bash; install Git for Windows from https://git-scm.com")
}

// tree is a job object, which Windows ends when its handle closes, also when the app is killed.
type tree struct {
	job   windows.Handle
	close sync.Once
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	t := &tree{job: job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
		err = cmd.Start()
	}
	if err != nil {
		t.destroy()
		return nil, err
	}
	// This fails only for a command that has already ended.
	_ = cmd.Process.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return t, nil
}

func (t *tree) terminate() { t.destroy() }

func (t *tree) destroy() { t.close.Do(func() { _ = windows.CloseHandle(t.job) }) }

// askLoginShell is empty: every Windows program gets the person's PATH.
func askLoginShell(context.Context, []string) string { return "" }
