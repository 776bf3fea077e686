package window_test

import (
	"os"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

func TestAServerOutlastsAStopAndASessionOutlastsARename(t *testing.T) {
	desk := window.NewDesktop(t)
	desk.Confine()
	testkit.Need(t, "perl")
	server, port := desk.UseModel(modelserver.Anthropic), testkit.FreePort(t)
	testkit.WriteFile(t, desk.Folder, "server.pl", `use IO::Socket::INET; $| = 1;
		$s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:`+port+`", Listen => 1); print "Ready for requests\n"; sleep`)
	background := func(command string) modelserver.Reply {
		return modelserver.Call("bash", object{"command": command, "background": true})
	}
	server.Script(background("perl server.pl").And("bash", object{"command": "echo $((6 * 7)) tests; sleep 600"}))
	p := open(t, desk)
	p.start("Serve it")
	p.awaitIn(".live-output", "42 tests")
	p.Press("Escape")
	p.awaitIn(".step-line .badge", "Stopped")
	p.awaitIdle()
	p.awaitIn(".background a", "localhost:"+port)

	// A command line in the same session takes its own along, and leaves the window's.
	server.Script(background("sleep 601"), modelserver.Say("Sleeping."))
	desk.Must("run", "--session", "1", "Sleep")
	p.Wait("document.querySelectorAll('.background > li').length === 1")
	p.awaitIn(".background", "Running")
	p.inspectLargeAndSmall("background")
	p.Click("Log of perl server.pl")
	p.awaitIn(".background-log", "Ready for requests")
	p.inspectIn("dark", "background-log")
	p.closeDialog()
	p.Click("Stop perl server.pl")
	p.awaitIn(".background", "Stopped")
	p.Click("Dismiss perl server.pl")
	p.Wait("!document.querySelector('.background')")

	testkit.Check(t, os.Rename(desk.Folder, desk.Folder+"-two"))
	p.Click("Session actions")
	p.Click("Change folder")
	p.Wait("document.activeElement.value === '~/project'")
	p.inspectIn("light", "change-folder")
	p.Press("End")
	p.enter("-two")
	p.awaitIn(".session-place", "project-two")
}
