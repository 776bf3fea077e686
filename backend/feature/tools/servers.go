package tools

import (
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	sockets "github.com/shirou/gopsutil/v4/net"

	"sidepocket/backend/core/agent"
)

// Serves reports whether all that listens at a port of this computer belongs to a session's background commands, or for a subagent to its parent's.
// awaited is true when nothing listens there, and such a command runs.
func (s *Service) Serves(session agent.Session, port int) (own, awaited bool) {
	running := s.processes.of(session.ID)
	if session.Relation == agent.Subagent {
		running = append(running, s.processes.of(session.Parent)...)
	}
	if running = slices.DeleteFunc(running, func(b *background) bool { return !b.Running() }); len(running) == 0 {
		return false, false
	}
	published := func() bool {
		return slices.ContainsFunc(running, func(b *background) bool { return b.Publishes(port) })
	}
	published() // So that a server that has just started is listed.

	all, err := sockets.Connections("tcp") // The form without user ids works only on Linux.
	if err != nil {
		return false, false
	}
	for _, socket := range all {
		if socket.Status != "LISTEN" || int(socket.Laddr.Port) != port {
			continue
		}
		own = socket.Laddr.IP == "127.0.0.1" && published() || slices.ContainsFunc(running, func(b *background) bool { return b.Holds(int(socket.Pid)) })
		if !own {
			return false, false
		}
	}
	if !own && answers(port) {
		return published(), false
	}
	return own, !own
}

// answers finds what no list shows: another user's server on macOS, and a port that is forwarded to a container.
func answers(port int) bool {
	connection, err := (&net.Dialer{Timeout: time.Second}).DialContext(context.Background(), "tcp", fmt.Sprint("127.0.0.1:", port))
	if err == nil {
		connection.Close()
	}
	return err == nil
}
