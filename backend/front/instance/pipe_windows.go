package instance

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	// addressName is the file that names the pipe. All users share the names of pipes, so one that could be foreseen could be taken first.
	addressName = "sidepocket.pipe"
	// busyLimit is how long a caller queues behind another, which an owner that is still opening its database keeps waiting.
	busyLimit  = 30 * time.Second
	pipeBuffer = 64 << 10
)

func pipeNamed(id []byte) string { return fmt.Sprintf(`\\.\pipe\sidepocket-%x`, id) }

type connection = *os.File

// pipeListener is a named pipe. Each connection uses up one instance of it.
type pipeListener struct {
	name     string
	security *windows.SECURITY_DESCRIPTOR
	// closed is an event, which ends a wait for a caller.
	closed windows.Handle

	mu sync.Mutex // guards next, and is held during Accept
	// next awaits the next caller. It is 0 after Close.
	next windows.Handle
}

func listen(dir string) (listener, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	id := []byte(rand.Text())
	l := &pipeListener{name: pipeNamed(id)}
	// The user owns it, and nobody else may open it.
	if l.security, err = windows.SecurityDescriptorFromString(fmt.Sprintf("O:%[1]sD:P(A;;GA;;;%[1]s)", user.User.Sid)); err != nil {
		return nil, err
	}
	if l.closed, err = windows.CreateEvent(nil, 1, 0, nil); err != nil {
		return nil, err
	}
	if l.next, err = l.instance(windows.FILE_FLAG_FIRST_PIPE_INSTANCE); err != nil {
		return nil, errors.Join(err, windows.CloseHandle(l.closed))
	}
	if err := os.WriteFile(filepath.Join(dir, addressName), id, 0o600); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *pipeListener) instance(flags uint32) (windows.Handle, error) {
	attributes := &windows.SecurityAttributes{SecurityDescriptor: l.security}
	attributes.Length = uint32(unsafe.Sizeof(*attributes))
	return windows.CreateNamedPipe(windows.StringToUTF16Ptr(l.name), windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_OVERLAPPED|flags,
		windows.PIPE_REJECT_REMOTE_CLIENTS, windows.PIPE_UNLIMITED_INSTANCES, pipeBuffer, pipeBuffer, 0, attributes)
}

func (l *pipeListener) Accept() (connection, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next == 0 {
		return nil, net.ErrClosed
	}
	if err := l.awaitCaller(); err != nil {
		return nil, err
	}
	fresh, err := l.instance(0)
	if err != nil {
		return nil, err
	}
	connected := l.next
	l.next = fresh
	return os.NewFile(uintptr(connected), l.name), nil
}

func (l *pipeListener) awaitCaller() (err error) {
	// Pinned, since the system writes to it after the call has returned.
	waiting := new(windows.Overlapped)
	var pinner runtime.Pinner
	pinner.Pin(waiting)
	defer pinner.Unpin()
	if waiting.HEvent, err = windows.CreateEvent(nil, 1, 0, nil); err != nil {
		return err
	}
	defer windows.CloseHandle(waiting.HEvent) //nolint:errcheck // It holds nothing.
	err = windows.ConnectNamedPipe(l.next, waiting)
	if errors.Is(err, windows.ERROR_IO_PENDING) {
		if first, _ := windows.WaitForMultipleObjects([]windows.Handle{waiting.HEvent, l.closed}, false, windows.INFINITE); first != windows.WAIT_OBJECT_0 {
			_ = windows.CancelIoEx(l.next, waiting) // A caller may just have come.
		}
		err = windows.GetOverlappedResult(l.next, waiting, new(uint32), true)
	}
	switch {
	case errors.Is(err, windows.ERROR_OPERATION_ABORTED):
		return net.ErrClosed
	case errors.Is(err, windows.ERROR_PIPE_CONNECTED), errors.Is(err, windows.ERROR_NO_DATA): // The caller came earlier, and may have left.
		return nil
	}
	return err
}

func (l *pipeListener) Close() error {
	err := windows.SetEvent(l.closed)
	l.mu.Lock()
	defer l.mu.Unlock()
	err = errors.Join(err, windows.CloseHandle(l.next), windows.CloseHandle(l.closed))
	l.next = 0
	return err
}

// Dial connects to dir's owner.
func Dial(dir string) (connection, error) {
	id, err := os.ReadFile(filepath.Join(dir, addressName))
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(busyLimit); ; time.Sleep(5 * time.Millisecond) {
		// Anonymous, so that the other end cannot act as this user.
		pipe, err := windows.CreateFile(windows.StringToUTF16Ptr(pipeNamed(id)), windows.GENERIC_READ|windows.GENERIC_WRITE, 0, nil,
			windows.OPEN_EXISTING, windows.FILE_FLAG_OVERLAPPED|windows.SECURITY_SQOS_PRESENT|windows.SECURITY_ANONYMOUS, 0)
		switch {
		case errors.Is(err, windows.ERROR_PIPE_BUSY) && time.Now().Before(deadline):
		case err != nil:
			return nil, err
		case !isOurs(pipe): // After a crash the name is free for anyone, and a request carries the environment with its keys.
			return nil, errors.Join(errors.New("the pipe is another user's"), windows.CloseHandle(pipe))
		default:
			return os.NewFile(uintptr(pipe), pipeNamed(id)), nil
		}
	}
}

func isOurs(pipe windows.Handle) bool {
	security, err := windows.GetSecurityInfo(pipe, windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	owner, _, err := security.Owner()
	user, unknown := windows.GetCurrentProcessToken().GetTokenUser()
	return err == nil && unknown == nil && owner != nil && owner.Equals(user.User.Sid)
}
