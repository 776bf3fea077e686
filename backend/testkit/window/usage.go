package window

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"sidepocket/backend/testkit"
)

// Usage is what processes hold, and what they have used since they started.
type Usage struct {
	// PSS is their memory in KiB, with each shared page divided among its users.
	PSS int
	// Anonymous is the part of PSS that no file holds, which the system cannot simply drop.
	Anonymous int
	CPU       time.Duration
	// wakeups counts the times that each thread was given a processor.
	wakeups map[string]int
}

// WakeupsSince counts the wake-ups after an earlier reading, in the threads that are still there.
func (u Usage) WakeupsSince(earlier Usage) (count int) {
	for thread, wakeups := range u.wakeups {
		count += wakeups - earlier.wakeups[thread]
	}
	return count
}

// Usage reads the app's own process, and that together with WebKit's.
func (w *Window) Usage() (own, all Usage) {
	own.wakeups, all.wakeups = map[string]int{}, map[string]int{}
	for _, pid := range w.processes() {
		all.add(pid)
	}
	own.add(w.cmd.Process.Pid)
	return own, all
}

func (w *Window) processes() (pids []int) {
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		pid, _ := strconv.Atoi(process.Name())
		if group, err := syscall.Getpgid(pid); err == nil && group == w.cmd.Process.Pid {
			pids = append(pids, pid)
		}
	}
	return pids
}

// RecordPageCPU samples the processor time of the page's thread until stop, which returns that time at any moment so far.
func (w *Window) RecordPageCPU() (stop func() func(time.Time) time.Duration) {
	var path string
	for _, pid := range w.processes() {
		if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid)); strings.HasPrefix(string(name), "WebKitWeb") {
			path = fmt.Sprintf("/proc/%d/schedstat", pid)
		}
	}
	testkit.Must(os.Stat(path))(w.t)
	var (
		moments  []time.Time
		used     []time.Duration
		sampling sync.WaitGroup
	)
	ctx, cancel := context.WithCancel(w.t.Context())
	sampling.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
			times, _ := os.ReadFile(path)
			moments, used = append(moments, time.Now()), append(used, time.Duration(number(string(times), 0)))
		}
	})
	return func() func(time.Time) time.Duration {
		cancel()
		sampling.Wait()
		return func(moment time.Time) time.Duration {
			index, _ := slices.BinarySearchFunc(moments, moment, time.Time.Compare)
			return used[min(index, len(used)-1)]
		}
	}
}

// add counts a process. One that has just ended counts for nothing.
func (u *Usage) add(pid int) {
	dir := filepath.Join("/proc", strconv.Itoa(pid))
	memory, _ := os.ReadFile(filepath.Join(dir, "smaps_rollup"))
	_, pss, _ := strings.Cut(string(memory), "\nPss:")
	u.PSS += number(pss, 0)
	_, anonymous, _ := strings.Cut(string(memory), "\nPss_Anon:")
	u.Anonymous += number(anonymous, 0)
	threads, _ := filepath.Glob(filepath.Join(dir, "task", "*", "schedstat"))
	for _, thread := range threads {
		times, _ := os.ReadFile(thread)
		u.wakeups[thread] = number(string(times), 2)
	}
	// The process's own clock, as clock_getcpuclockid names it, also counts the threads that have ended.
	var used unix.Timespec
	if unix.ClockGettime(int32(^pid<<3|2), &used) == nil {
		u.CPU += time.Duration(used.Nano())
	}
}

func number(text string, field int) (value int) {
	if fields := strings.Fields(text); field < len(fields) {
		value, _ = strconv.Atoi(fields[field])
	}
	return value
}

// DropFromCache makes the next start of a program read it from disk, as an installed one is after a reboot.
// Linux keeps a file that the linker has just written in pages of 2 MiB, and counts each whole once a byte of it is used.
func DropFromCache(t testing.TB, program string) {
	file := testkit.Must(os.Open(program))(t)
	defer file.Close()
	testkit.Check(t, file.Sync())
	testkit.Check(t, unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED))
}
