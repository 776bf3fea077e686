package window_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/net"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testsite"
	"sidepocket/backend/testkit/window"
)

// greenPage is true when the panel's picture is of the page below, by its colour.
const greenPage = `(() => {
	const picture = document.querySelector('.browser-panel img'), canvas = document.createElement('canvas').getContext('2d')
	if (!picture?.naturalWidth) return false
	canvas.drawImage(picture, 0, 0)
	const [red, green] = canvas.getImageData(5, 5, 1, 1).data
	return green - red > 20
})()`

func TestTheWindowShowsThePageAndThePersonTakesOver(t *testing.T) {
	// The box in the middle is where a click on the picture lands.
	site := testsite.Start(t, map[string]string{"/": testsite.Form + `<style>body { background: #d0f5d8 }</style>
		<form method=post action=/booked onsubmit="return confirm('Send this note?')">
		<input name=name placeholder="A note" style="position: fixed; left: 45%; top: 45%; height: 10%"></form>`})
	desk := window.NewDesktop(t)
	// Debian's launcher needs more programs than the rig's PATH has.
	launcher := testkit.WriteFile(t, desk.Home, "browser", "#!/bin/sh\nPATH='"+os.Getenv("PATH")+"' exec "+testkit.Browser(t)+" \"$@\"\n")
	testkit.Check(t, os.Chmod(launcher, 0o755))
	desk.Setenv("PI_POCKET_BROWSER=" + launcher)
	server, hold := desk.UseModel(modelserver.Anthropic), make(chan struct{})
	server.Answer(func(request modelserver.Request) modelserver.Reply {
		var results []string
		for _, m := range request.Messages {
			if m.Role == "tool" {
				results = append(results, m.Text)
			}
		}
		switch len(results) {
		case 0:
			return modelserver.Call("browser", object{"action": "navigate", "url": site.URL})
		case 1:
			return modelserver.Call("browser", object{"action": "type", "ref": testsite.Ref(results[0], "Name"), "text": "Ada"})
		case 2:
			return modelserver.Call("browser", object{"action": "console"})
		case 3:
			return modelserver.Call("browser", object{"action": "screenshot"})
		case 4:
			reply := modelserver.Call("browser", object{"action": "snapshot"})
			reply.Text, reply.Hold = "Filled in. Let me look again.", hold
			return reply
		}
		return modelserver.Say("All done.")
	})

	p := open(t, desk)
	p.Resize(1280, 800)
	p.start("Book a table")
	p.WaitText("is on this computer")
	p.Click("Browser panel")
	p.WaitText("No page yet")
	p.inspectIn("light", "browser-empty")
	p.Click("Allow")
	p.WaitText("Filled in.")
	p.Wait(greenPage)
	p.Wait("document.querySelector('[aria-label=Address]').value === " + strconv.Quote(site.URL+"/"))
	p.inspect("browser")

	p.Click("css=.browser-panel .touchpad")
	p.awaitIn(".browser-panel .badge", "Paused")
	close(hold)
	p.enter("Grace")
	p.awaitIn(".browser-dialog", "Send this note?")
	p.Resize(900, 600)
	p.inspectIn("dark", "browser-taken-over")
	p.Click("OK")
	testkit.Eventually(t, "the person's note", func() bool { return slices.Contains(site.Visits(), "POST /booked name=Grace") })
	p.Wait("!" + greenPage)
	testkit.Lacks(t, p.Text(), "All done.")
	p.Click("Resume")
	p.WaitText("All done.")
	requests := server.Requests()
	testkit.Contains(t, string(requests[len(requests)-1].Raw), "value=“Ada”", "log: tables {free: 3}", `"image/png"`, "Booked for Grace")

	p.Click("Address")
	p.Press("ctrl+a")
	p.enter("file:///tmp")
	p.awaitIn(".browser-panel [role=alert]", "is not an http or https address")

	_, processes := testsite.Browsers(t, desk.Data)
	testkit.Equal(t, len(processes) > 1, true)
	for _, pid := range processes {
		sockets, _ := net.ConnectionsPid("tcp", int32(testkit.Must(strconv.Atoi(pid))(t))) // A helper may have ended.
		testkit.Equal(t, slices.ContainsFunc(sockets, func(socket net.ConnectionStat) bool { return strings.EqualFold(socket.Status, "listen") }), false)
	}
	testkit.Equal(t, desk.KillOwner(), true)
	testkit.AwaitEnded(t, processes...)
}
