package instance

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/fault"
)

// closeGrace is how long callers get to hear that the owner is closing.
const closeGrace = 2 * time.Second

// ErrOwned reports that another process owns the folder.
var ErrOwned = errors.New("another process owns the data folder")

// listener is the system's own kind. After Close, Accept gives net.ErrClosed.
type listener interface {
	Accept() (connection, error)
	Close() error
}

// Owner holds a data folder. It closes when its last user, a command or the window, has left.
type Owner struct {
	dir      string
	lock     *flock.Flock
	listener listener
	release  func()
	done     chan struct{}
	close    sync.Once
	callers  sync.WaitGroup
	owned    context.Context
	disown   context.CancelFunc

	mu      sync.Mutex // guards users and closing
	users   int
	closing bool
}

// Own takes the folder's lock, which the system frees when the process dies, and listens.
func Own(dir string) (*Owner, error) {
	o := &Owner{dir: dir, lock: flock.New(filepath.Join(dir, lockName)), release: func() {}, done: make(chan struct{})}
	o.owned, o.disown = context.WithCancel(context.Background())
	locked, err := o.lock.TryLock()
	if err == nil && !locked {
		return nil, ErrOwned
	}
	if err == nil {
		o.listener, err = listen(dir)
	}
	if err != nil {
		_ = o.lock.Close()
		return nil, fault.New(fault.Storage, "The data folder %s cannot be used: %v.", dir, err).
			Fix("Check that it is yours and on a local disk, or choose another with --data.")
	}
	return o, nil
}

// Serve answers callers in the background. handle returns the exit status; release runs once, before the lock is freed.
func (o *Owner) Serve(handle func(context.Context, *Caller) int, release func()) {
	o.release = release
	go func() {
		for {
			conn, err := o.listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err != nil {
				time.Sleep(50 * time.Millisecond) // Out of descriptors; callers wait in the backlog.
				continue
			}
			go o.answer(conn, handle)
		}
	}()
}

func (o *Owner) answer(conn connection, handle func(context.Context, *Caller) int) {
	defer conn.Close()
	caller := newCaller(newWire(conn))
	caller.Owned = o.owned
	// A caller that is not accepted tries again, and finds the next owner.
	if caller.wire.decoder.Decode(&caller.Request) != nil || !o.Enter() {
		return
	}
	defer o.callers.Done()
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	status := 1
	if caller.wire.send(frame{Accepted: true}) == nil {
		go caller.listen(cancel)
		status = handle(ctx, caller)
	}
	// Leaving comes first, so that when the last command returns, the folder is free.
	o.leave()
	_ = caller.wire.send(frame{Exit: &status}) // It may have gone.
}

// Enter counts one more user, who must Leave. It fails once the owner is closing.
func (o *Owner) Enter() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closing {
		o.users++
		o.callers.Add(1)
	}
	return !o.closing
}

// Leave undoes Enter.
func (o *Owner) Leave() {
	o.leave()
	o.callers.Done()
}

func (o *Owner) leave() {
	o.mu.Lock()
	o.users--
	last := o.users == 0
	o.closing = o.closing || last
	o.mu.Unlock()
	if last {
		o.Close()
	}
}

// Close gives up the folder, whoever still uses it.
func (o *Owner) Close() {
	o.close.Do(func() {
		o.mu.Lock()
		o.closing = true
		o.mu.Unlock()
		// The lock is freed whatever else fails, and the next owner clears a stale address.
		_ = o.listener.Close()
		_ = os.Remove(filepath.Join(o.dir, addressName))
		o.disown()
		o.release()
		_ = o.lock.Close()
		close(o.done)
	})
}

// Done is closed when the folder is free.
func (o *Owner) Done() <-chan struct{} { return o.done }

// Wait returns when the folder is free and the callers have their exit status.
func (o *Owner) Wait() {
	<-o.done
	answered := make(chan struct{})
	go func() {
		o.callers.Wait()
		close(answered)
	}()
	clock.Await(answered, closeGrace)
}
