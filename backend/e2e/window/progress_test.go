package window_test

import (
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func TestProgressShowsWhileItHappens(t *testing.T) {
	p, desk, server := openWithModel(t)
	// The command prints, and then waits until the test writes to this pipe.
	gate := filepath.Join(desk.Folder, "gate")
	testkit.Check(t, syscall.Mkfifo(gate, 0o600))
	notes := testkit.WriteFile(t, desk.Folder, "AGENTS.md", "Use tabs.\n")
	server.Script(
		modelserver.Call("read", object{"path": "AGENTS.md"}).
			And("read", object{"path": "missing.txt"}).
			And("search", object{"pattern": "tabs"}).
			And("edit", object{"path": "AGENTS.md", "oldText": "tabs", "newText": "spaces"}).
			And("bash", object{"command": "printf 'step %s\\n' 1 2 3; cat gate"}),
		modelserver.Fail(http.StatusTooManyRequests, time.Minute),
	)
	p.start("Switch to spaces")
	p.awaitIn(".approval [data-kind=added]", "Use spaces.")
	p.inspect("approval-edit")
	p.Click("Allow")

	p.awaitIn(".live-output", "step 3")
	p.inspect("live-output")
	testkit.Check(t, os.WriteFile(gate, []byte("opened\n"), 0o600))
	p.awaitIn("[role=timer]", "Trying again in")
	p.inspect("retry")
	p.Press("Escape")
	p.WaitText("Stopped.")

	p.Click("Read 1 file, made 1 search, made 1 edit, ran 1 command")
	p.Click("Edit AGENTS.md")
	p.awaitIn(".step-body [data-kind=removed]", "Use tabs.")
	testkit.Equal(t, string(testkit.Must(os.ReadFile(notes))(t)), "Use spaces.\n")
	p.inspect("timeline")
}

func TestChoicesAndCommandsInTheComposer(t *testing.T) {
	p, _, server := openWithModel(t)
	server.Script(modelserver.Say("Hello."), modelserver.Say("Hello again."), modelserver.Say("They said hello twice."))
	p.start("Hi")
	p.WaitText("Hello.")
	p.awaitIdle()

	p.Click("Mode:")
	p.Click("Plan")
	p.Click("Model:")
	p.Wait("document.activeElement.matches('[cmdk-input]')")
	p.Type("haiku 4.5")
	p.awaitIn("[cmdk-item][aria-selected=true]", "Haiku")
	p.Press("Return")
	p.awaitIn(".composer", "Haiku")
	p.say("Hi again")
	p.WaitText("Hello again.")
	testkit.Contains(t, server.Requests()[1].Model, "haiku")
	p.awaitIdle()

	p.write("/")
	p.awaitIn("[role=option]", "/compact")
	p.enter("mode")
	p.awaitIn(".composer-area [role=status]", "mode plan")

	p.say("/compact")
	p.Click("Earlier turns were summarised")
	p.WaitText("They said hello twice.")
	p.inspect("summary")

	p.search("dark theme")
	p.awaitIn("[cmdk-item][aria-selected=true]", "Dark theme")
	p.Press("Return")
	p.Wait("document.documentElement.dataset.theme === 'dark'")
}
