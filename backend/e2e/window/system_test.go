package window_test

import (
	"os"
	"path/filepath"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

func TestALinkGoesToTheSystemBrowserOrSaysWhyNot(t *testing.T) {
	desk := window.NewDesktop(t)
	server := desk.UseModel(modelserver.Anthropic)
	// It opens nothing, and fails as xdg-open does with no browser.
	opener := testkit.WriteFile(t, t.TempDir(), "xdg-open", "#!/bin/sh\nprintf %s \"$1\" > ~/project/opened\nexit 3\n")
	testkit.Check(t, os.Chmod(opener, 0o755))
	desk.Setenv("PATH=" + filepath.Dir(opener))
	address := server.URL + "/a_(b)~c?x=1&y=2"
	server.Script(modelserver.Say("See [the page](" + address + ")."))

	p := open(t, desk)
	p.start("A link, please")
	p.awaitIdle()
	p.Click("the page")
	awaitFile(t, desk, "opened", address)
	p.WaitText("The browser could not be opened")
}
