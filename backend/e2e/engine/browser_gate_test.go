package engine_test

import (
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/browser"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testsite"
)

// decide answers the step that has begun, whose reason must name something, and gives its result.
func (b *browsing) decide(allow bool, named string) string {
	b.t.Helper()
	approval := b.approval()
	testkit.Contains(b.t, approval.Reason, named)
	testkit.Check(b.t, b.Gate.Answer(b.t.Context(), agent.Owner, approval.ID, guard.Answer{Allow: allow}))
	b.wait(b.id)
	return b.result()
}

func TestANewSiteAsksHoweverItIsReached(t *testing.T) {
	other := testsite.Start(t, map[string]string{"/": `<h1>Elsewhere</h1><script>console.log("private")</script>`})
	site := testsite.Start(t, map[string]string{"/": strings.ReplaceAll(`<title>Home</title>
		<a href=OTHER>Link</a> <a href=/to?OTHER>Redirect</a> <a href=OTHER target=_blank>Tab</a>
		<button onclick="location = 'OTHER'">Script</button> <form method=post action=OTHER><button>Form</button></form>`, "OTHER", other.URL)})
	b := newBrowsing(t, agent.Ask)
	for _, address := range []string{"file://" + b.dir, "chrome://version", "javascript:alert(1)", "data:text/html,hi", "view-source:" + site.URL} {
		testkit.Contains(t, b.goTo(address), "is not an http or https address")
	}
	b.begin("navigate", args{"url": site.URL})
	testkit.Contains(t, b.decide(false, site.Host), "denied")
	testkit.Equal(t, b.Browsers.State(b.id).Running, false)
	b.begin("navigate", args{"url": site.URL})
	b.decide(true, site.Host)

	for _, name := range []string{"Link", "Redirect", "Script", "Form", "Tab"} {
		testkit.Contains(t, b.click(name), "Stopped on the way to "+other.URL, "Address: "+site.URL)
	}
	testkit.Contains(t, b.do("evaluate", args{"script": "document.querySelectorAll('a').length + document.title;"}), "Result: 3Home")
	send := "fetch('" + other.URL + "')"
	for _, script := range []string{
		send, "({get a() { " + send + " }})", "(async () => { await 0; " + send + " })() && 1", "Promise.resolve().then(() => " + send + ") && 1",
		"Promise.resolve({then() { " + send + " }}) && 1", "import('" + other.URL + "') && 1", "1)) + " + send + " + ((1",
	} {
		b.begin("evaluate", args{"script": script})
		testkit.Contains(t, b.decide(false, "can send data to any site"), "denied")
	}
	testkit.Equal(t, len(other.Visits()), 0)

	// The agent waits while the person has the browser. Where they went is still new to it.
	testkit.Check(t, b.Browsers.Control(t.Context(), b.id, browser.Input{Kind: "reload"}))
	testkit.Equal(t, b.Browsers.State(b.id).Held, true)
	hold := make(chan struct{})
	reply := call("browser", args{"action": "snapshot"})
	reply.Text, reply.Hold = "Looking now.", hold
	b.server.Script(reply)
	b.send(b.id, post("look"))
	testkit.Equal(t, b.Browsers.State(b.id).Held, false)
	b.Browsers.Hold(b.id, true)
	close(hold)
	b.awaitLive(b.id, "you have taken over")
	testkit.Check(t, b.Browsers.Control(t.Context(), b.id, browser.Input{Kind: "open", Text: other.Host}))
	testkit.Eventually(t, "the person's page", func() bool { return b.Browsers.State(b.id).Address == other.URL+"/" })
	b.Browsers.Hold(b.id, false)
	testkit.Contains(t, b.result(), "has not been allowed")
	testkit.Lacks(t, b.last, "Elsewhere")
	b.begin("snapshot", nil)
	testkit.Contains(t, b.decide(true, other.Host), "Elsewhere")

	// The leave outlasts the app, but a message with lower rights does not get it.
	running, _ := b.processes()
	b.restart()
	left, _ := b.processes()
	testkit.Equal(t, []int{len(running), len(left)}, []int{1, 0})
	testkit.Contains(t, b.goTo(site.URL), "Title: Home")
	b.beginAs(session.Post{Sender: agent.Owner, MaxMode: agent.Ask, Text: "from a watch"}, "snapshot", nil)
	b.decide(false, site.Host)

	testkit.Check(t, b.Runner.Configure(t.Context(), b.id, session.Settings{Mode: agent.Plan}))
	testkit.Contains(t, b.click("Link"), "Plan mode changes nothing")
	testkit.Contains(t, b.do("evaluate", args{"script": "document.title = 'Changed'"}), "Plan mode changes nothing")
	testkit.Contains(t, b.do("evaluate", args{"script": "document.title"}), "Result: Home")
}

func TestInAutoAPrivateAddressAsksUnlessTheSessionServesIt(t *testing.T) {
	other := testsite.Start(t, map[string]string{"/": `<h1>Router</h1>`})
	site := testsite.Start(t, map[string]string{"/": strings.ReplaceAll(`<title>Home</title><a href=/to?OTHER>Redirect</a>
		<iframe src=OTHER></iframe><img src=OTHER/picture><script>fetch("OTHER", {method: "POST"})</script>`, "OTHER", other.URL)})
	b := newBrowsing(t, agent.Auto)
	b.welcoming = false
	b.begin("navigate", args{"url": site.URL})
	testkit.Contains(t, b.decide(false, site.Host+"` is on this computer"), "denied")
	testkit.Equal(t, len(site.Visits()), 0)
	b.begin("navigate", args{"url": site.URL})
	testkit.Contains(t, b.decide(true, site.Host), "Title: Home", "Stopped a request to "+other.Host)
	testkit.Contains(t, b.click("Redirect"), "Stopped on the way to "+other.URL, "own computer")
	testkit.Equal(t, len(other.Visits()), 0)

	testkit.Check(t, b.Browsers.Control(t.Context(), b.id, browser.Input{Kind: "open", Text: other.Host}))
	testkit.Eventually(t, "the person's page", func() bool { return b.Browsers.State(b.id).Address == other.URL+"/" })
	b.begin("snapshot", nil)
	b.decide(false, other.Host)

	port := testkit.FreePort(t)
	testkit.WriteFile(t, b.dir, "server.pl", `use IO::Socket::INET; select undef, undef, undef, 0.02 until -e "go";
		my $s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:`+port+`", Listen => 9, ReuseAddr => 1); open F, ">up";
		while (my $c = $s->accept) { next if fork; sysread $c, $_, 9999; print $c "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<h1>My app</h1>"; exit }`)
	b.server.Script(call("bash", args{"command": "perl server.pl", "background": true}))
	b.wait(b.send(b.id, post("serve")).Session)
	testkit.Contains(t, b.goTo("localhost:"+port), "Nothing listens")
	testkit.WriteFile(t, b.dir, "go", "")
	testkit.Eventually(t, "the server", func() bool { return folder.Exists(filepath.Join(b.dir, "up")) })
	testkit.Contains(t, b.goTo("localhost:"+port), "My app")
	b.begin("navigate", args{"url": other.URL})
	b.decide(false, other.Host)
}

func TestLookingSendsNoFormAndReadsNoPassword(t *testing.T) {
	site := testsite.Start(t, map[string]string{
		"/":       `<form method=post action=/booked target=_blank><button>Book</button></form>`,
		"/login":  `<label id=both>Password <input type=password value=hunter2></label><button aria-labelledby=both></button>`,
		"/framed": `<iframe src=/login></iframe>`,
		"/empty":  `<title>Sign in</title><input type=password>`,
	})
	b := newBrowsing(t, agent.Auto)
	b.goTo(site.URL)
	testkit.Contains(t, b.click("Book"), "Booked for")
	testkit.Check(t, b.Runner.Configure(t.Context(), b.id, session.Settings{Mode: agent.Plan}))
	b.do("reload", nil)
	testkit.Equal(t, site.Visits(), []string{"GET /", "POST /booked", "GET /booked"})

	for _, path := range []string{"/login", "/framed"} {
		testkit.Contains(t, b.goTo(site.URL+path), "textbox “Password”", "value=“•••••••”")
		testkit.Lacks(t, b.last, "hunter2")
		testkit.Contains(t, b.do("evaluate", args{"script": "(frames[0] ?? window).document.querySelector('input').value"}), "Plan mode changes nothing")
	}
	b.goTo(site.URL + "/empty")
	testkit.Contains(t, b.do("evaluate", args{"script": "document.title"}), "Result: Sign in")
}
