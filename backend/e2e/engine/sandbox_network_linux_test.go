package engine_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/session"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

// behindProxy gives the person a proxy of their own that answers for every host, so that nothing leaves this machine.
func (b *boxed) behindProxy() {
	testkit.Need(b.t, "curl")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "tunnelled") }))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			fmt.Fprint(w, "from "+r.Host)
			return
		}
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		if server, err := net.Dial("tcp", site.Listener.Addr().String()); err == nil {
			fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(client, server) }()
			_, _ = io.Copy(server, client)
			server.Close()
		}
	}))
	b.t.Cleanup(site.Close)
	b.t.Cleanup(proxy.Close)
	b.variables = append(b.variables, "HTTP_PROXY="+proxy.URL, "HTTPS_PROXY="+proxy.URL)
}

func TestEachHostAsksOnce(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	b.behindProxy()
	testkit.Contains(t, b.script("curl -s 203.0.113.1; curl -sp 203.0.113.1"), `[Sandbox: "203.0.113.1" was refused: the person denied it.`)
	testkit.Equal(t, len(b.asked), 1)

	b.asked = nil
	for host, scope := range map[string]string{"203.0.113.1": "", "203.0.113.2": guard.ScopeFolder, "203.0.113.3": guard.ScopeAlways} {
		b.reply = guard.Answer{Allow: true, Scope: scope}
		testkit.Equal(t, b.script("for i in 1 2 3; do curl -s "+host+" >/dev/null & done; wait; curl -s "+host), "from "+host)
		testkit.Equal(t, b.script("curl -sp "+host), "tunnelled")
	}
	testkit.Equal(t, len(b.asked), 3)
	b.reply.Allow = false
	reached := func() string {
		return b.script("for i in 1 2 3; do curl -sf 203.0.113.$i >/dev/null && echo -n $i; done; echo")[:2]
	}
	b.id = 0
	testkit.Equal(t, reached(), "23")
	b.id, b.dir = 0, strings.TrimSuffix(testkit.WriteFile(t, b.home, "other/x", ""), "/x")
	testkit.Equal(t, reached(), "3\n")
}

func TestAutoAllowsPublicHostsAndNoPortOfTheComputer(t *testing.T) {
	b := newBoxed(t, agent.Auto)
	b.behindProxy()
	local := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "local") }))
	defer local.Close()
	port := local.Listener.Addr().(*net.TCPAddr).Port
	testkit.Equal(t, b.script("curl -s 203.0.113.1"), "from 203.0.113.1")
	for _, host := range []string{"127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "0.0.0.0"} {
		testkit.Contains(t, b.script(fmt.Sprintf("curl -s --noproxy '' %s:%d", host, port)), "this computer cannot be reached")
	}
	testkit.Equal(t, b.asked, nil)
	testkit.Contains(t, b.script("curl -s 10.1.2.3"), "was refused")
	testkit.Contains(t, b.asked[0], "on your own network")

	b.reply.Allow = true
	testkit.Equal(t, b.script("curl -s "+local.URL, fmt.Sprint("host localhost:", port)), "local")
}

func TestAServerAnswersLaterCommandsAndThePerson(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	testkit.Need(t, "perl", "curl")
	port := testkit.FreePort(t)
	testkit.WriteFile(t, b.dir, "server.pl", `use IO::Socket::INET; $s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$ARGV[0]", Listen => 5);
while ($c = $s->accept) { while (<$c>) { last if /^\r/ } print $c "HTTP/1.0 200 OK\r\n\r\nserved"; close $c }`)
	b.use("bash", args{"command": "perl server.pl " + port, "background": true})
	fetch := func() string {
		response, err := http.Get("http://localhost:" + port)
		if err != nil {
			return ""
		}
		defer response.Body.Close()
		return string(testkit.Must(io.ReadAll(response.Body))(t))
	}
	testkit.Eventually(t, "the server", func() bool { return fetch() == "served" })
	testkit.Equal(t, b.bash("curl -s localhost:"+port), "served")
	testkit.Equal(t, b.asked, nil)
	testkit.Check(t, b.Runner.Configure(t.Context(), b.id, session.Settings{Mode: agent.Auto}))
	testkit.Contains(t, b.use("web_fetch", args{"url": "localhost:" + port}), "served")
	testkit.Equal(t, b.asked, nil)

	// The person's agent may still write what the server's sandbox keeps a place for.
	b.reply.Allow = true
	b.use("write", args{"path": "AGENTS.md", "content": "Be kind."})
	testkit.Check(t, b.Runner.Stop(b.id))
	server := b.Tools.ListBackground(t.Context(), b.id)[0]
	testkit.Equal(t, []any{fetch(), server.Addresses}, []any{"served", []string{"localhost:" + port}})
	b.Tools.StopBackground(server.ID)
	testkit.Equal(t, []any{fetch(), b.names(".")}, []any{"", []string{"AGENTS.md", "server.pl"}})
}

func TestADBFromAScriptIsUnderThePhonesRules(t *testing.T) {
	adb := testphone.StartServer(t)
	phone := adb.Plug(t)
	b := newBoxed(t, agent.Auto)
	b.setenv(adb.Env()...)
	phone.PutFile("/sdcard/a.txt", "pulled")
	testkit.Contains(t, b.script("adb devices; adb shell wm size; adb pull /sdcard/a.txt >/dev/null 2>&1; cat a.txt"), phone.Serial, "Physical size", "pulled")
	testkit.Equal(t, b.asked, nil)
	for _, command := range []string{"adb shell input tap 1 2", "adb exec-out input tap 1 2", "echo input tap 1 2 | adb shell", "adb push a.txt /sdcard/b.txt", "adb reboot"} {
		testkit.Contains(t, b.script(command), "was refused: the person denied it")
	}
	testkit.Contains(t, b.script("adb kill-server; adb devices"), phone.Serial)
	testkit.Equal(t, phone.Inputs(), nil)

	b.reply.Allow, b.asked = true, nil
	b.bash("adb shell input tap 1 2")
	testkit.Equal(t, []int{len(phone.Inputs()), len(b.asked)}, []int{1, 1})
}
