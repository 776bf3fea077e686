//go:build unix

package tools

import (
	"net"
	"strconv"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

func TestAServerIsItsSessionsAndThatOnesSubagents(t *testing.T) {
	b := newBench(t)
	serves := func(session agent.Session, port int) [2]bool {
		own, awaited := b.Serves(session, port)
		return [2]bool{own, awaited}
	}
	b.call("bash", args{"background": true, "command": `perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1);
		open F, ">pids"; print F $s->sockport; close F; sleep'`})
	port := testkit.Must(strconv.Atoi(b.awaitTree()[0]))(t)
	testkit.Equal(t, serves(b.session(), port), [2]bool{true, false})
	testkit.Equal(t, b.ListBackground(t.Context(), 1)[0].Addresses, []string{"localhost:" + strconv.Itoa(port)})
	testkit.Equal(t, serves(agent.Session{ID: 2, Parent: 1, Relation: agent.Subagent}, port), [2]bool{true, false})
	testkit.Equal(t, serves(agent.Session{ID: 2, Parent: 1}, port), [2]bool{false, false})

	other := testkit.Must((&net.ListenConfig{}).Listen(t.Context(), "tcp4", "127.0.0.1:0"))(t)
	defer other.Close()
	port = other.Addr().(*net.TCPAddr).Port
	testkit.Equal(t, serves(b.session(), port), [2]bool{false, false})
	testkit.Equal(t, answers(port), true)
}
