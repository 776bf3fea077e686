//go:build unix

package proctree

import (
	"errors"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// tether ends the command's own session (0 names it) when descriptor 3 closes, which also happens when the app is killed.
// The double subshell keeps the watcher from being a child that the command could wait for.
// macOS's pkill knows no sessions, so there it follows the command's children, each stopped first so that it starts no more.
const tether = `( (trap '' TERM INT HUP; read -r _ <&3
	end() { kill -STOP "$1"; for child in $(command -p pgrep -P "$1"); do end "$child"; done; kill -KILL "$1"; }
	command -p pkill -KILL -s 0 || end $$; kill -KILL 0) </dev/null >/dev/null 2>&1 & ); exec "$@" 3<&-`

// Command makes a command for Start.
func Command(program string, arguments ...string) *exec.Cmd {
	return exec.Command("/bin/sh", append([]string{"-c", tether, "sh", program}, arguments...)...)
}

// Untethered makes a command that outlives the app. It is started as any other, and not by Start.
func Untethered(program string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(program, arguments...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// Tree is a session in the Unix sense. It has no terminal, and it holds what left the process group, as timeout does.
type Tree struct {
	id        int
	tether    *os.File
	destroyed atomic.Bool
}

// Start starts what Command made. Its extra files are numbered from 4, and closed here.
func Start(cmd *exec.Cmd) (*Tree, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	for _, file := range cmd.ExtraFiles {
		defer file.Close()
	}
	cmd.ExtraFiles, cmd.SysProcAttr = append([]*os.File{theirs}, cmd.ExtraFiles...), &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return &Tree{id: cmd.Process.Pid, tether: ours}, nil
}

// Inhabited reports whether anything but the tether's watcher is left.
func (t *Tree) Inhabited() bool { return len(t.members()) > 1 }

// Holds reports whether a process is in the tree.
func (t *Tree) Holds(pid int) bool {
	session, err := unix.Getsid(pid)
	return pid > 0 && err == nil && session == t.id && !t.destroyed.Load()
}

// Signal sends a signal, named as "SIGTERM" is. It does nothing to a destroyed tree, whose number may be another's by now.
func (t *Tree) Signal(name string) {
	if !t.destroyed.Load() {
		t.signal(unix.SignalNum(name))
	}
}

// Destroy kills the tree.
func (t *Tree) Destroy() {
	if t.destroyed.Swap(true) {
		return
	}
	// Twice, for a child that was forked during the first pass.
	t.signal(unix.SIGKILL)
	t.signal(unix.SIGKILL)
	_ = t.tether.Close()
}

func (t *Tree) signal(signal unix.Signal) {
	// A process that has just ended cannot be signalled, which is as good.
	_ = unix.Kill(-t.id, signal)
	for _, pid := range t.members() {
		if group, err := unix.Getpgid(pid); err == nil && group != t.id {
			_ = unix.Kill(-group, signal)
		}
	}
}

func (t *Tree) members() (pids []int) {
	all, _ := process.Pids() // The process group is signalled in any case.
	for _, pid := range all {
		if session, _ := unix.Getsid(int(pid)); session == t.id {
			pids = append(pids, int(pid))
		}
	}
	return pids
}
