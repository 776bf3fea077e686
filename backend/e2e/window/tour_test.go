package window_test

import (
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
	"sidepocket/backend/testkit/window"
)

func TestEveryScreenByKeyboardAlone(t *testing.T) {
	desk, adb := window.NewDesktop(t), testphone.StartServer(t)
	testkit.Browser(t)
	desk.PreferDark()
	desk.UseAdb(adb.Env())
	desk.Bus.StartKeychain()
	server, phone := desk.UseModel(modelserver.Anthropic), adb.Plug(t)
	for _, title := range []string{"Explain the retry logic", "Draft the release notes for 2.4", "Find unused dependencies"} {
		server.Script(modelserver.Reply{Text: "Done.", Usage: modelserver.Usage{Input: 20_000, Output: 2000}})
		desk.Must("run", title)
	}
	pastSpend(t, desk)
	scriptABugFix(t, desk, server)
	inFolder(t, desk, commitAll)
	p := newTypist(t, desk)
	p.Wait("document.documentElement.dataset.theme === 'dark'")

	p.tourNewSession()
	p.tourSession()
	p.tourPane(desk, server)
	server.Script(modelserver.Call("bash", object{"command": "echo Ready; sleep 600", "background": true}), modelserver.Say("It runs."))
	p.tourBackground()
	server.Answer(turnOnWiFi(phone))
	p.tourPhoneTask()
	p.tourPalette()
	p.tourModelsAndDevices()
	p.tourAssistant()
	p.tourSchedulesAndWatches()
	p.tourTheRestOfTheMenu(t.TempDir())
}

func TestFirstRunByKeyboardAlone(t *testing.T) {
	p := newTypist(t, window.NewDesktop(t))
	p.use("Sign in to Anthropic")
	p.stop("first-run", "Save key")
	p.use("Cancel")
	p.awaitFocus("Sign in to Anthropic")
	p.use("Skip for now")
	p.awaitFocus("Message")
}

func (p *typist) tourNewSession() {
	p.stop("new", "Claude")
	for _, picker := range []struct{ name, shows string }{{"Folder:", "Browse…"}, {"Model:", "Add models"}, {"Mode:", "changes nothing"}} {
		p.use(picker.name)
		p.stop("pick-"+picker.name[:len(picker.name)-1], picker.shows)
		p.escapeTo("Message")
	}
	p.use("Mode:")
	p.awaitFocus("Ask")
	p.escapeTo("Message")
	p.fill("Message", "/")
	p.stop("commands", "/schedule")
	p.Press("BackSpace")
}

func (p *typist) tourSession() {
	p.enter("Some invoice totals are a cent off. Find out why and fix it.")
	p.stop("approval", "Run this command?")
	p.use("Allow")
	p.WaitText("keep their totals")
	p.awaitIdle()
	p.stop("session", "keep their totals")
	p.Press("ctrl+f")
	p.awaitFocus("Find in this session")
	p.Type("rounded")
	p.stopInBoth("find", "1 of 3")
	p.escapeTo("Message")
	p.use("Changes")
	p.stop("changes", "Undo turn")
	p.use("Close Changes")
	p.awaitFocus("Changes")
	p.use("Changes")
	p.awaitFocus("Close Changes")
	p.crossFrom("Close Changes", "Message")
	p.WaitGone("Undo turn")
	p.use("Browser panel")
	p.stop("browser", "No page yet")
	p.crossFrom("Close the browser panel", "Message")
	p.use("Browser panel")

	p.use("Session actions")
	p.stop("actions", "Export as JSON")
	p.use("Rename")
	p.stop("rename", "Rename session")
	p.escapeTo("Session actions")
	p.use("Session actions", "Change folder")
	p.stopInBoth("change-folder", "No file is moved")
	p.escapeTo("Session actions")
	p.use("Session actions", "Delete")
	p.stop("delete", "gone for good")
	p.escapeTo("Session actions")

	p.use("Actions for Draft the release notes", "Archive")
	p.WaitGone("Draft the release notes")
	p.seeFocus("after archiving")
}

func (p *typist) tourBackground() {
	p.fill("Message", "Serve it")
	p.Press("Return")
	p.WaitText("It runs.")
	p.reach("Log of")
	p.stopInBoth("background", "Running")
	p.use("Log of")
	p.awaitIn(".background-log", "Ready")
	p.stopInBoth("background-log", "Ready")
	p.escapeTo("Log of")
	p.use("Stop echo", "Dismiss echo")
	p.awaitFocus("Message")
}

func (p *typist) tourPhoneTask() {
	p.Press("ctrl+n")
	p.WaitText("What shall we work on?")
	p.use("Phone")
	p.WaitText("on your phone?")
	p.fill("Message", "Turn on Wi-Fi")
	p.Press("Return")
	p.awaitIn("[aria-label=Answer]", "Wi-Fi is on now.")
	p.stop("task", "Phone panel")
}

func (p *typist) tourPalette() {
	p.search("round")
	p.stop("palette", "Messages")
	p.escapeTo("Message")

	p.use("Menu")
	p.stop("menu", "Quit Sidepocket")
	screens := window.Eval[[]string](p.Window, "[...document.querySelectorAll('[role=menuitem] .grow')].slice(0, -2).map(e => e.innerText)")
	testkit.Equal(p.t, len(screens), 11)
	p.use("Keyboard shortcuts")
	p.stopInBoth("keys", "Larger or smaller text")
	p.escapeTo("Message")
	p.use("Menu", "Settings")
	p.WaitText("Step limit")
	p.escapeTo("Message")
	for _, screen := range screens {
		p.search(screen)
		p.awaitIn("[cmdk-item][aria-selected=true]", screen)
		if screen == "Assistant" {
			p.Press("Down") // Its chat comes first.
		}
		p.Press("Return")
		p.awaitIn(".menu-dialog h2", screen)
		p.escapeTo("Message")
	}
}

func (p *typist) tourModelsAndDevices() {
	p.use("Menu", "Providers")
	p.stop("providers", "Local only")
	p.use("Sign in to OpenAI", "Add a server")
	p.stop("providers-forms", "Key, if it needs one")

	p.use("Devices")
	p.stop("devices", "Live screen")
	p.use("Live screen")
	p.Wait("document.querySelector('.phone-dialog img')?.naturalWidth > 0")
	p.stop("live-screen", "Live screen")
	p.escapeTo("Live screen")
}

func (p *typist) tourAssistant() {
	p.use("Assistant")
	p.stop("profile", "Helper model")
	p.use("Helper model")
	p.stop("helper-model", "Claude Sonnet")
	p.escapeTo("Helper model")
	p.use("Workspace")
	p.stop("workspace", "SOUL.md")
	p.use("Memory")
	p.Wait("keyboard.find('Search the memory')")
	p.stop("memory", "Memory")
	p.use("Lessons")
	p.stop("lessons", "No lessons yet")
	p.use("Routines", "Turn on Wi-Fi")
	p.stop("routines", "Save as skill")
}

func (p *typist) tourSchedulesAndWatches() {
	p.use("Schedules", "New schedule")
	p.fill("When", "every weekday 8:00")
	p.fill("Scheduled message", "Check the mail, and tell me what needs an answer")
	p.stop("new-schedule", "Every weekday at 8:00")
	p.use("Add schedule", "Done")
	p.awaitFocus("New schedule")
	p.use("Delete")
	p.stop("schedules", "Delete this schedule?")
	p.use("Keep")
	p.awaitFocus("Delete")
	p.use("Edit the checklist")
	p.Wait("keyboard.find('Text of HEARTBEAT.md')")
	p.seeFocus("in the checklist")

	p.use("Watches")
	p.stop("watches", "No repository is watched")
	p.use("Watch a pull request", "Session:")
	p.stop("watch-pull", "Leave it empty")
	p.escapeTo("Session:")
	p.escapeTo("Watch a pull request")
	p.use("Watch a repository")
	p.stop("watch-repository", "Standing instructions")
	p.escapeTo("Watch a repository")
}

// The gallery is an empty folder, so that the public one is never asked.
func (p *typist) tourTheRestOfTheMenu(gallery string) {
	p.use("Spend")
	p.stop("spend", "Deleted sessions")
	p.use("Set limit for You")
	p.awaitFocus("Limit in dollars")
	p.stop("limit", "Cancel")
	p.escapeTo("Set limit for You")

	p.use("People")
	p.stop("people", "/newbot")

	window.Eval[any](p.Window, "await go.bindings.Extensions.SetGallerySource('"+gallery+"'), null")
	p.use("Extensions")
	p.stop("extensions", "Write your first extension")
	p.use("Gallery")
	p.stop("gallery", "cannot be read")

	p.use("MCP servers")
	p.stop("mcp", "Offer your phone")
	p.use("Add a server", "URL", "Add a header")
	p.stop("mcp-add", "Add and connect")
	p.escapeTo("Add a server")
	p.use("Import")
	p.stop("mcp-import", "None found")
	p.escapeTo("Import")

	p.use("Notices")
	p.stop("notices", "No notices") // Each request has been answered.
	p.use("Settings")
	p.stop("settings", "Step limit")
	p.reach("Copy the path")
	p.stop("about", "Version")
	p.escapeTo("Message")
}
