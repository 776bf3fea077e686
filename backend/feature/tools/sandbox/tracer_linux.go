package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"sidepocket/backend/core/guard/rules"
)

// fileCalls spells each traced system call's arguments: d is a folder's descriptor, p a path, P a path whose last link is followed,
// f the flags of an open, and m marks mkdir's mode.
var fileCalls = map[uint32]string{
	unix.SYS_OPENAT: "dPf", unix.SYS_TRUNCATE: "P", unix.SYS_FCHMODAT: "dP", unix.SYS_FCHMODAT2: "dP", unix.SYS_MKDIRAT: "dpm", unix.SYS_MKNODAT: "dp",
	unix.SYS_UNLINKAT: "dp", unix.SYS_SYMLINKAT: "-dp", unix.SYS_LINKAT: "dpdp", unix.SYS_RENAMEAT: "dpdp", unix.SYS_RENAMEAT2: "dpdp",
}

const writingFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// notice and verdict are the kernel's seccomp_notif and seccomp_notif_resp.
type (
	notice struct {
		id              uint64
		pid, _, call, _ uint32
		_               uint64
		arguments       [6]uint64
	}
	verdict struct {
		id, _ uint64
		errno int32
		flags uint32
	}
)

// trace calls start, and has judge decide on each open and write of the processes that it starts. stop must follow their end.
func trace(judge func(attempt) syscall.Errno, start func() error) (stop func(), err error) {
	var program []bpf.Instruction
	notify, allow := bpf.RetConstant{Val: unix.SECCOMP_RET_USER_NOTIF}, bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	for call := range fileCalls {
		program = append(program, bpf.JumpIf{Val: call, SkipFalse: 1}, notify)
	}
	assembled, err := bpf.Assemble(slices.Concat([]bpf.Instruction{bpf.LoadAbsolute{Off: callNumber, Size: 4}}, program, []bpf.Instruction{allow}))
	if err != nil {
		return nil, err
	}
	stopped, stopping, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	started, served := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread() // For good: a filter belongs to a thread and its children.
		filter := unix.SockFprog{Len: uint16(len(assembled)), Filter: (*unix.SockFilter)(unsafe.Pointer(&assembled[0]))}
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) // Or the next call fails.
		install := func(flags uintptr) (uintptr, syscall.Errno) {
			listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|flags, uintptr(unsafe.Pointer(&filter)))
			return listener, errno
		}
		// Few programs expect a signal to interrupt mkdir. Linux 5.19 can prevent that.
		listener, errno := install(unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
		if errno == unix.EINVAL {
			listener, errno = install(0)
		}
		if errno != 0 {
			close(served)
			started <- errno
			return
		}
		go func() {
			defer close(served)
			answer(int(listener), int(stopped.Fd()), judge)
		}()
		started <- start()
	}()
	stop = func() {
		stopping.Close()
		<-served
		stopped.Close()
	}
	if err := <-started; err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

func answer(listener, stopped int, judge func(attempt) syscall.Errno) {
	defer unix.Close(listener)
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP) // Before Linux 6.6 it is slower.
	buffer := make([]byte, unix.PathMax)
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}, {Fd: int32(stopped), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
			continue
		} else if ready[1].Revents != 0 || ready[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0 {
			return
		}
		var n notice
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n))); errno != 0 {
			continue // A signal has ended the call.
		}
		reply := verdict{id: n.id, errno: -int32(n.decide(buffer, judge))}
		if reply.errno == 0 {
			reply.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		}
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&reply)))
		if errno == unix.EINVAL {
			return // Before Linux 5.5 no call can go on.
		}
	}
}

func (n *notice) decide(buffer []byte, judge func(attempt) syscall.Errno) syscall.Errno {
	arguments := fileCalls[n.call]
	a := attempt{writes: true, makesFolder: strings.Contains(arguments, "m")}
	if flags := strings.IndexByte(arguments, 'f'); flags >= 0 {
		a.writes, a.appends = n.arguments[flags]&writingFlags != 0, n.arguments[flags]&(unix.O_APPEND|unix.O_TRUNC) == unix.O_APPEND
	}
	for i, kind := range arguments {
		if kind != 'p' && kind != 'P' {
			continue
		}
		local := []unix.Iovec{{Base: &buffer[0], Len: unix.PathMax}}
		size, _ := unix.ProcessVMReadv(int(n.pid), local, []unix.RemoteIovec{{Base: uintptr(n.arguments[i]), Len: unix.PathMax}}, 0) // It may end sooner.
		name, _, whole := bytes.Cut(buffer[:max(size, 0)], []byte{0})
		if !whole {
			return unix.EFAULT
		}
		path := string(name)
		if !a.writes && inSystem(path) {
			return 0
		}
		process := view(fmt.Sprint("/proc/", n.pid))
		dir := "/"
		if !filepath.IsAbs(path) {
			base := "/cwd"
			if i > 0 && arguments[i-1] == 'd' && int32(n.arguments[i-1]) != unix.AT_FDCWD {
				base = fmt.Sprint("/fd/", int32(n.arguments[i-1]))
			}
			dir, _ = os.Readlink(string(process) + base) // Or the call fails too.
		}
		if a.path = process.resolve(dir, path, kind == 'P'); !a.writes && !slices.ContainsFunc(strings.Split(a.path, "/"), rules.MayBeKey) {
			return 0
		}
		if a.seen = process.of(a.path); !a.tree && strings.Count(arguments, "p") == 2 {
			info, err := os.Lstat(a.path)
			a.tree = err == nil && info.IsDir()
		}
		if errno := judge(a); errno != 0 {
			return errno
		}
	}
	return 0
}

// inSystem spares most of a program's reads the search for links, which no command can put there.
func inSystem(path string) bool {
	return slices.ContainsFunc([]string{"/lib/", "/lib64/", "/usr/lib/", "/usr/include/", "/usr/share/locale/", "/etc/ld.so."}, func(start string) bool {
		return strings.HasPrefix(path, start)
	}) && !strings.Contains(path, "..")
}
