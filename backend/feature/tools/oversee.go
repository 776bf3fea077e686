package tools

import (
	"context"
	"fmt"
	"net"
	"slices"

	sockets "github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"

	"sidepocket/backend/base/fault"
)

// Background is a background command as a person sees it.
type Background struct {
	ID      int    `json:"id"`
	Command string `json:"command"`
	// State is "running", "stopped", "done" or "failed". Ending says how a failed one ended.
	State  string `json:"state"`
	Ending string `json:"ending"`
	// Addresses are where it listens, as host:port.
	Addresses []string `json:"addresses"`
}

// BackgroundChanged is published when a background command begins, ends or is taken off a list.
type BackgroundChanged struct{}

// EventName implements event.Event.
func (BackgroundChanged) EventName() string { return "background" }

// ListBackground gives the commands of a session and its subagents, the newest first, but for those that the agent has killed.
func (s *Service) ListBackground(ctx context.Context, session int64) []Background {
	list := []Background{}
	for _, b := range slices.Backward(s.processes.where(func(b *background) bool { return b.session.ID == session || b.head() == session })) {
		shown := Background{ID: b.id, Command: b.command, Addresses: []string{}}
		switch running, by := b.Running(), b.stoppedBy.Load(); {
		case running:
			shown.State, shown.Addresses = "running", b.addresses(ctx)
		case by == byAgent || b.dismissed.Load():
			continue
		case by == byPerson:
			shown.State = "stopped"
		case b.ExitCode() == 0:
			shown.State = "done"
		default:
			shown.State, shown.Ending = "failed", b.Ending()
		}
		list = append(list, shown)
	}
	return list
}

// addresses asks the system, not the command's output, so that each leads to this very command.
func (b *background) addresses(ctx context.Context) []string {
	found := []string{}
	pids, _ := process.PidsWithContext(ctx) // Then no address is shown.
	for _, pid := range pids {
		if !b.Holds(int(pid)) {
			continue
		}
		held, _ := sockets.ConnectionsPidWithContext(ctx, "tcp", pid) // It may just have ended.
		for _, socket := range held {
			if socket.Status != "LISTEN" || !b.Reaches(int(socket.Laddr.Port)) {
				continue
			}
			host := "localhost"
			if ip := net.ParseIP(socket.Laddr.IP); ip != nil && !ip.IsUnspecified() && !ip.Equal(net.IPv6loopback) && !ip.Equal(net.IPv4(127, 0, 0, 1)) {
				host = ip.String()
			}
			found = append(found, net.JoinHostPort(host, fmt.Sprint(socket.Laddr.Port)))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (s *Service) withID(id int) []*background {
	return s.processes.where(func(b *background) bool { return b.id == id })
}

// BackgroundLog gives the latest output of a command.
func (s *Service) BackgroundLog(id int) (string, error) {
	found := s.withID(id)
	if len(found) == 0 {
		return "", fault.New(fault.NotFound, "That command has ended, and its log is gone.").Fix("Ask the agent to run it again.")
	}
	return found[0].log.read(), nil
}

// StopBackground ends a command, and returns when it is gone.
func (s *Service) StopBackground(id int) {
	for _, b := range s.withID(id) {
		s.processes.stop(b, byPerson)
	}
}

// DismissBackground takes an ended command off the person's list.
func (s *Service) DismissBackground(id int) {
	for _, b := range s.withID(id) {
		b.dismissed.Store(!b.Running())
	}
	s.processes.announce()
}

// EndTerminalsCommands ends the background commands that messages from the command line have led to in some sessions.
func (s *Service) EndTerminalsCommands(sessions []int64) {
	s.processes.end(func(b *background) bool { return b.session.Env != nil && slices.Contains(sessions, b.session.ID) })
}
