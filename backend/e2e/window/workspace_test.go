package window_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sidepocket/backend/feature/workspace"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

func (p person) openAssistantPart(part string) {
	p.t.Helper()
	p.openMenu("Settings") // The sidebar has an Assistant too, which the dialog covers.
	p.Click("Assistant")
	p.Wait("document.querySelector('.menu-dialog .segments')")
	p.Click(part)
}

func (p person) awaitEditor(text string) {
	p.t.Helper()
	p.Wait("document.querySelector('.editor textarea')?.value === " + strconv.Quote(text))
}

func awaitWorkspaceFile(t *testing.T, desk *window.Desktop, name, want string) {
	t.Helper()
	awaitFile(t, desk, filepath.Join(testkit.Must(filepath.Rel(desk.Folder, desk.Data))(t), "workspace", name), want)
}

func TestTheWorkspaceEditorLosesNobodysText(t *testing.T) {
	desk := window.NewDesktop(t)
	desk.PreferDark()
	desk.UseModel(modelserver.Anthropic)
	p := open(t, desk)
	p.Resize(900, 600)
	write := func(name, text string) { testkit.WriteFile(t, desk.Data, "workspace/"+name, text) }
	write("AGENTS.md", "Ask first.")
	write("SOUL.md", "Be calm.\r\n")
	write("TOOLS.md", strings.Repeat("A note on an app.\n", 2000))

	p.openAssistantPart("Profile")
	p.Click("Time zone")
	p.enter("Mars")
	p.WaitText("is not a time zone")
	p.Press("ctrl+a")
	p.enter("Asia/Tokyo")
	p.WaitText("Saved")
	testkit.Contains(t, string(testkit.Must(os.ReadFile(filepath.Join(desk.Data, "workspace", "USER.md")))(t)), "- Timezone: Asia/Tokyo\n")
	p.inspect("assistant-profile")
	p.Click("Helper model")
	p.Wait("document.activeElement.matches('[cmdk-input]')")
	p.Click("Claude Sonnet 4.6")
	p.Wait("document.querySelector('[aria-label=\"Helper model: Claude Sonnet 4.6\"]')")
	p.Click("Narrate tasks")
	p.Wait("document.querySelector('.switch[aria-checked=false]')")

	p.Click("Workspace")
	p.awaitIn(".file-list", "truncated")
	p.Click("SOUL.md")
	p.Click("Text of SOUL.md")
	p.Type("Be kind.")
	p.awaitEditor("Be calm.\nBe kind.")
	p.closeDialog()
	testkit.Eventually(t, "the text to be kept", func() bool { return len(desk.FilesHolding("Be kind.")) > 0 })
	p.Reload("")
	p.openAssistantPart("Workspace")
	p.Click("SOUL.md")
	p.awaitEditor("Be calm.\nBe kind.")
	p.inspect("assistant-workspace")

	p.Click("Text of SOUL.md")
	write("SOUL.md", "From another editor.\r\n")
	p.Press("ctrl+s")
	p.WaitText("changed elsewhere")
	p.inspect("assistant-conflict")
	awaitWorkspaceFile(t, desk, "SOUL.md", "From another editor.\r\n")
	p.Click("Save mine over it")
	awaitWorkspaceFile(t, desk, "SOUL.md", "Be calm.\r\nBe kind.")
	p.WaitText("Saved")

	p.Click("TOOLS.md")
	p.awaitIn(".editor", "Notes on your apps")
	p.Click("Restore the default")
	p.Click("Replace it")
	p.awaitEditor(workspace.Template(workspace.Tools))
	p.Click("Save")
	awaitWorkspaceFile(t, desk, "TOOLS.md", workspace.Template(workspace.Tools))
	p.WaitGone("truncated")

	p.Click("Context budget")
	p.Press("ctrl+a")
	p.enter("700")
	p.WaitText("of 700 characters")
	p.awaitIn(".file-list", "skipped")
	p.closeDialog()

	p.start("/context detail")
	p.awaitIn(".context-card", "of 700 characters")
	p.awaitIn(".context-card", "skipped")
	p.Wait("document.querySelector('.context-card [role=meter]').clientWidth > 200")
	p.inspect("context")
	p.say("/context detail agents")
	p.awaitIn(".context-card pre", "Ask first.")
	p.inspect("context-file")
}

func TestLessonsAndMemoryInTheWindow(t *testing.T) {
	p, desk, server := openWithModel(t)
	testkit.WriteFile(t, desk.Data, "workspace/memory/2025-03-09.md", "# 2025-03-09\n\n- Booked the dentist for Tuesday\n\n# Evening\n\n- Dinner at the Café Noël\n")
	server.Script(modelserver.Call("memory", object{"action": "add", "text": "Indent with tabs."}), modelserver.Say("Noted."), modelserver.Say("Hello again."))
	p.start("We use tabs")
	p.WaitText("Remember this for the project")
	p.Click("Allow")
	p.WaitText("Noted.")

	p.openAssistantPart("Lessons")
	p.awaitIn(".lessons", "Indent with tabs.")
	p.Click("Edit the lesson")
	p.Wait("document.activeElement.value === 'Indent with tabs.'")
	p.Press("ctrl+a")
	p.enter("Indent with spaces.")
	p.awaitIn(".lessons", "Indent with spaces.")
	p.Click("New lesson")
	p.enter("Answer in metric units.")
	p.awaitIn(".lessons", "Answer in metric units.")
	p.inspect("assistant-lessons")
	p.Click("Delete the lesson")
	p.Click("Delete it")
	p.WaitGone("Answer in metric units.")

	p.Click("Memory")
	p.WaitText("Sunday, March 9, 2025")
	p.inspect("assistant-days")
	p.Click("Search the memory")
	p.Type("which cafe")
	p.WaitText("#L5-L7")
	p.inspect("assistant-search")
	p.Click("Dinner at")
	p.awaitIn(".passage mark", "Café Noël")
	p.WaitText("Booked the dentist")
	p.inspect("assistant-read")
	p.closeDialog()

	p.say("Hello")
	p.WaitText("Hello again.")
	testkit.Contains(t, server.Requests()[2].System, "Indent with spaces.")
	testkit.Lacks(t, server.Requests()[2].System, "metric")
}
