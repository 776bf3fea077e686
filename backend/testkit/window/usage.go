package window

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Usage is what processes hold, and what they have used since they started.
type Usage struct {
	// PSS is their memory in KiB, with each shared page divided among its users.
	PSS int
	CPU time.Duration
	// Wakeups counts the times that a thread was given a processor.
	Wakeups int
}

// Usage reads the app's own process, and that together with WebKit's.
func (w *Window) Usage() (own, all Usage) {
	leader := w.cmd.Process.Pid
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		pid, _ := strconv.Atoi(process.Name())
		if group, err := syscall.Getpgid(pid); err == nil && group == leader {
			all.add(pid)
		}
	}
	own.add(leader)
	return own, all
}

// add counts a process. One that has just ended counts for nothing.
func (u *Usage) add(pid int) {
	dir := filepath.Join("/proc", strconv.Itoa(pid))
	memory, _ := os.ReadFile(filepath.Join(dir, "smaps_rollup"))
	_, pss, _ := strings.Cut(string(memory), "\nPss:")
	u.PSS += number(pss, 0)
	threads, _ := filepath.Glob(filepath.Join(dir, "task", "*", "schedstat"))
	for _, thread := range threads {
		times, _ := os.ReadFile(thread)
		u.CPU += time.Duration(number(string(times), 0))
		u.Wakeups += number(string(times), 2)
	}
}

func number(text string, field int) (value int) {
	if fields := strings.Fields(text); field < len(fields) {
		value, _ = strconv.Atoi(fields[field])
	}
	return value
}
