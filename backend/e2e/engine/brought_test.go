package engine_test

import (
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

func TestATaskReadsABuiltInSkillAndBringsFilesToTheChat(t *testing.T) {
	withBot(t, map[string]func(*testing.T, *botApp){"from Telegram": func(t *testing.T, a *botApp) {
		const ticket, content = "/sdcard/Download/Ann's ticket.pdf", "%PDF seat 14C"
		a.phone.PutFile(ticket, content)
		brings := func(files ...string) line { return does("finish", args{"message": "Here it is.", "files": files}) }
		a.script(stepper, does("read", args{"path": filepath.Join(a.DataDir, "phone-skills", "phone-camera.md")}),
			brings("/sdcard/../data/local/tmp/a"), brings("/sdcard/missing.pdf"), brings(ticket, "screen"))
		a.kim.Say("/run Send me the last PDF")
		a.kim.Await("[screen.jpg, ")
		a.drain(a.kim)
		expectOnce(t, a.kim.Chat(), "Here it is.", "[Ann_s ticket.pdf, 13 bytes]")

		steps := a.requests(stepper)
		testkit.Contains(t, steps[0].System, "- phone-clock: alarm")
		testkit.Contains(t, steps[0].Last().Text, "ls -t /sdcard/Download", "Today is ")
		testkit.Contains(t, steps[1].Last().Text, "ls -t /sdcard/DCIM/Camera")
		testkit.Contains(t, steps[3].Last().Text, "neither screen nor a path under /sdcard", "No such file or directory")
		for _, request := range a.server.Requests() {
			testkit.Equal(t, strings.Contains(string(request.Raw), content), false)
		}
	}})
}
