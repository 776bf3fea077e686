//go:build unix

package shell

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// tether ends the command's own session (0 names it) when descriptor 3 closes, which also happens when the app is killed.
// The double subshell keeps the watcher from being a child that the command could wait for.
const tether = `( (trap '' TERM; read -r _ <&3; command -p pkill -KILL -s 0; kill -KILL 0) </dev/null >/dev/null 2>&1 & ); exec "$@" 3<&-`

func bash(command string) (*exec.Cmd, error) {
	path, err := exec.LookPath("bash")
	if err != nil {
		return nil, errors.New("bash is not installed; install it with the system's package manager")
	}
	return tethered(path, "-c", command), nil
}

func tethered(program ...string) *exec.Cmd {
	return exec.Command("/bin/sh", append([]string{"-c", tether, "sh"}, program...)...)
}

// tree is a session in the Unix sense. It has no terminal, and it holds what left the process group, as timeout does.
type tree struct {
	id     int
	tether *os.File
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirs}, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return &tree{id: cmd.Process.Pid, tether: ours}, nil
}

func (t *tree) terminate() { t.signal(unix.SIGTERM) }

func (t *tree) destroy() {
	// Twice, for a child that was forked during the first pass.
	t.signal(unix.SIGKILL)
	t.signal(unix.SIGKILL)
	_ = t.tether.Close()
}

func (t *tree) signal(signal unix.Signal) {
	// A process that has just ended cannot be signalled, which is as good.
	_ = unix.Kill(-t.id, signal)
	pids, _ := process.Pids()
	for _, pid := range pids {
		session, _ := unix.Getsid(int(pid))
		if group, err := unix.Getpgid(int(pid)); session == t.id && err == nil && group != t.id {
			_ = unix.Kill(-group, signal)
		}
	}
}

// askLoginShell asks the person's shell, or returns "". It is interactive too, because version managers live in .bashrc and .zshrc.
func askLoginShell(ctx context.Context, environment []string) string {
	const marker = "sidepocket-path"
	login := os.Getenv("SHELL")
	if login == "" {
		return ""
	}
	cmd := tethered(login, "-l", "-i", "-c", "echo "+marker+"; printenv PATH")
	cmd.Env = environment
	p, err := start(cmd, Command{Keep: 64 << 10})
	if err != nil {
		return ""
	}
	select {
	case <-p.Done():
	case <-ctx.Done():
		p.Kill()
	}
	_, after, _ := strings.Cut(p.TakeOutput(), marker+"\n")
	path, _, _ := strings.Cut(after, "\n")
	return path
}
