package tools

import (
	"slices"

	"github.com/shirou/gopsutil/v4/net"
)

// Serves reports whether all that listens at a port of this computer belongs to a session's background commands.
// awaited is true when nothing listens there, and such a command runs.
func (s *Service) Serves(session int64, port int) (own, awaited bool) {
	running := slices.DeleteFunc(s.processes.of(session), func(b *background) bool { return !b.Running() })
	if len(running) == 0 {
		return false, false
	}
	published := slices.ContainsFunc(running, func(b *background) bool { return b.Publishes(port) })
	sockets, err := net.ConnectionsWithoutUids("tcp")
	if err != nil {
		return false, false
	}
	for _, socket := range sockets {
		if socket.Status != "LISTEN" || int(socket.Laddr.Port) != port {
			continue
		}
		own = published && socket.Laddr.IP == "127.0.0.1" || slices.ContainsFunc(running, func(b *background) bool { return b.Holds(int(socket.Pid)) })
		if !own {
			return false, false
		}
	}
	return own, !own
}
