package window_test

import (
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

func TestImportingFromPiAddingAServerAndLocalOnly(t *testing.T) {
	desk := window.NewDesktop(t)
	desk.Bus.StartKeychain()
	hosted, local := modelserver.Start(t, modelserver.Anthropic), modelserver.Start(t, modelserver.Completions)
	local.Key = ""
	desk.Setenv(hosted.Env()...)
	testkit.WriteFile(t, desk.Home, ".pi/agent/auth.json", `{"anthropic": {"type": "api_key", "key": "`+hosted.Key+`"}}`)

	p := open(t, desk)
	p.Resize(900, 600)
	p.WaitText("Pi has API keys for Anthropic.")
	p.inspect("first-run-small")
	p.Click("Import from Pi")
	p.awaitIn(".composer", "Claude")

	p.openMenu("Providers")
	p.Click("Add a server")
	p.Click("Address")
	p.Type(local.URL + "/v1")
	p.Screenshot("add-server")
	p.submit()
	p.awaitIn(".menu-dialog [role=group]", local.URL)

	p.Click("Local only")
	p.awaitIn("[aria-label=Anthropic]", "Local only is on")
	p.Wait("(list => list.querySelector('input') && !list.innerText.includes('anthropic/claude-opus'))(document.querySelector('.checklist'))")
	p.Hover("css=.checklist")
	p.Screenshot("local-only")
	p.Click("Remove")
	p.WaitGone(local.URL)
}
