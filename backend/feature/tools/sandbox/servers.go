package sandbox

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"sidepocket/backend/base/clock"
)

// The wait between two looks for new servers grows from the first to the last.
const firstLook, lastLook = 20 * time.Millisecond, time.Second

// servers lets the computer reach, on localhost, the ports at which a box's commands listen.
type servers struct {
	mu sync.Mutex // guards the rest
	// own lists the ports at which the app itself listens in the box.
	own       []int
	published map[int]net.Listener
	watchers  int
	serving   sync.WaitGroup
}

// publishServers follows the box's ports for the life of a background command. Linux has no event for a new one.
func (r *Run) publishServers() {
	s := &r.draft.box.servers
	s.mu.Lock()
	s.watchers++
	s.mu.Unlock()
	for wait := firstLook; (clock.System{}).Sleep(r.life, wait) == nil; wait = min(wait+wait/8, lastLook) {
		r.publish()
	}
	s.mu.Lock()
	s.watchers--
	s.mu.Unlock()
	r.publish()
}

// Publishes reports whether a port of the computer leads to a server in the box, which may have started just now.
func (r *Run) Publishes(port int) bool {
	r.publish()
	s := &r.draft.box.servers
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.published[port] != nil
}

// Reaches reports whether the computer reaches a server of the box at a port. A box with no network of its own needs no publishing.
func (r *Run) Reaches(port int) bool { return !canSubstitute || r.Publishes(port) }

// publish looks for servers now.
func (r *Run) publish() {
	s := &r.draft.box.servers
	s.mu.Lock()
	defer s.mu.Unlock()
	var listening []int
	if s.watchers > 0 {
		listening = slices.DeleteFunc(r.system.listening(), func(port int) bool { return slices.Contains(s.own, port) })
	}
	for port, listener := range s.published {
		if !slices.Contains(listening, port) {
			delete(s.published, port)
			listener.Close()
		}
	}
	if s.watchers == 0 {
		s.serving.Wait()
	}
	for _, port := range listening {
		if _, known := s.published[port]; known {
			continue
		}
		// A server in the place of adb, an emulator or a model would be handed the phone's PIN or the transcript.
		if slices.Contains(r.draft.barred, port) || (port >= 5554 && port <= 5585) {
			r.note("Port %d is kept for Sidepocket, so no browser reaches that server. Use another port.", port)
			continue
		}
		listener, err := (&net.ListenConfig{}).Listen(context.Background(), "tcp4", fmt.Sprint("127.0.0.1:", port))
		if err != nil {
			r.note("Port %d is not free on the computer, so a browser does not reach this server there. Use another port.", port)
			continue
		}
		if s.published == nil {
			s.published = map[int]net.Listener{}
		}
		s.published[port] = listener
		s.serving.Go(func() {
			serve(context.Background(), listener, func(ctx context.Context, client net.Conn) {
				dialer := net.Dialer{Control: r.system.moveInside}
				for _, host := range []string{"127.0.0.1", "[::1]"} {
					if server, err := dialer.DialContext(ctx, "tcp", fmt.Sprint(host, ":", port)); err == nil {
						join(ctx, client, server)
						return
					}
				}
			})
		})
	}
}
