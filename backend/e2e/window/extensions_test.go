package window_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

const (
	loadedLoader = "performance.getEntriesByType('resource').some(r => r.name.includes('loader')) || !!document.querySelector('link[href*=loader]')"
	tallyRow     = "[role=group][aria-label=Tally]"
)

func fixture(t *testing.T, name string) string {
	return string(testkit.Must(os.ReadFile(filepath.Join("testdata/extensions", name)))(t))
}

func (p person) turnOn(title, declared string) {
	p.t.Helper()
	p.Click("css=[role=switch][aria-label='" + title + "']")
	p.WaitText("It runs with your rights")
	p.awaitIn(".module-usage", declared)
	p.Wait("document.querySelector('.module-usage').parentElement.getBoundingClientRect().bottom <= innerHeight")
	p.Click("Turn on")
	p.awaitIn("[aria-label='"+title+"'] .badge", "On")
}

func TestADropInFromSavingToBreaking(t *testing.T) {
	desk := window.NewDesktop(t)
	tray, server := desk.StartTray(), desk.UseModel(modelserver.Anthropic)
	save := func(name string, edits ...string) {
		testkit.WriteFile(t, desk.Data, "extensions/"+name, strings.NewReplacer(edits...).Replace(fixture(t, name)))
	}
	p := open(t, desk)
	p.Resize(900, 600)
	p.openMenu("Extensions")
	p.WaitText("Write your first extension")
	testkit.Equal(t, window.Eval[string](p.Window, "document.querySelector('.menu-dialog h3').innerText"), "Built in")
	testkit.Lacks(t, p.Text(), "export default")
	p.inspectIn("light", "extensions-empty")
	p.Click("Write your first extension")
	p.Hover("Copy the folder’s path")
	p.WaitText("export default")
	p.Screenshot("extensions-write")
	testkit.Equal(t, window.Eval[bool](p.Window, loadedLoader), false)

	for _, name := range []string{"tally/index.js", "tally/look.css", "tally.ts"} {
		save(name)
	}
	p.turnOn("Tally", "tally_add")
	p.Click("Settings of Tally")
	p.Click("Step")
	p.Press("ctrl+a")
	p.enter("2")
	p.Wait("document.querySelector('[aria-label=\"Reset Step\"]')")
	p.inspectIn("dark", "extensions-on")
	p.closeDialog()

	server.Script(modelserver.Call("tally_add", object{"what": "sheep"}), modelserver.Say("Counted."))
	p.start("Count a sheep")
	p.WaitText("Counted.")
	p.awaitIdle()
	p.awaitIn(".step-line", "Count one")
	p.awaitIn(".module-rail .badge", "2")
	testkit.Equal(t, window.Eval[bool](p.Window, loadedLoader), true)
	p.say("/tally-show")
	p.awaitIn(".module-card", "<b>2</b>")

	p.Hover("Quote")
	p.Click("Quote")
	p.awaitDraft("> Counted.")
	p.Click("Insert the step")
	p.awaitDraft("> Counted. by 2")
	p.Press("ctrl+n")
	p.Click("Counting nowhere")
	p.Click("The first session")
	p.awaitIn(".module-status", "Counting in 1")
	p.inspectIn("dark", "extension-panel")
	p.Click("Close Tally notes")

	p.Click("css=.module-rail button")
	p.awaitIn(".pocket strong", "2 so far")
	p.Wait("getComputedStyle(document.querySelector('.tally')).display === 'grid'")
	p.inspectIn("dark", "extension-page")
	p.inspectIn("light", "extension-page")
	p.Click("Tell this session")
	p.awaitIn(".toasts", "For session 1")
	p.Press("ctrl+n")
	p.search("reckon")
	p.Click("Open the tally")
	p.Click("Tell the first session")
	p.awaitIn(".toasts", "For everyone")
	testkit.Lacks(t, p.Text(), "Only in the first")
	testkit.Eventually(t, "both notices in the tray", func() bool {
		labels := strings.Join(tray.Labels(), "\n")
		return strings.Contains(labels, "Only in the first") && strings.Contains(labels, "For everyone")
	})

	p.Click("Menu")
	p.Click("A sheet that throws")
	p.awaitIn(".module-sheet .error-box", "tally failed: Out of ink")
	p.inspect("extension-sheet")
	p.closeDialog()

	save("tally/index.js", "so far", "in all")
	p.awaitIn(".pocket strong", "2 in all")
	save("tally.ts", "let count = 0", "let count = 40")
	p.awaitIn(".pocket strong", "40 in all")
	p.openMenu("Extensions")
	save("tally/index.js", "const { html", "const {{ html")
	p.awaitIn(tallyRow, "tally/index.js:2")
	save("tally.ts", "let count = 0", "let count = = 0")
	p.awaitIn(tallyRow, "tally.ts:5")
	p.inspectIn("light", "extensions-broken")
	p.closeDialog()
	p.Click("Count")
	p.awaitIn(".pocket strong", "42 in all")

	save("tally.ts")
	save("tally/index.js", "  pocket.style(", "  throw new Error('No start');\n  pocket.style(")
	p.awaitIn(".module-page", "No start")
	save("tally/index.js")
	p.awaitIn(".pocket strong", "0 so far")
	p.openMenu("Extensions")
	p.Wait("!document.querySelector('.menu-dialog .callout')")
	p.Click("css=[role=switch][aria-label=Tally]")
	p.Wait("talliesRunning === 0 && !document.querySelector('.module-page, .module-rail, link[href*=look]')")
}

func TestInstallingFromAGalleryInAFolder(t *testing.T) {
	desk, shop := window.NewDesktop(t), t.TempDir()
	desk.UseModel(modelserver.Anthropic)
	publish := func(digit, source string, revoked ...object) {
		commit := strings.Repeat(digit, 40)
		testkit.WriteFile(t, shop, "ada/greeter/"+commit+"/greeter.ts", source)
		testkit.WriteFile(t, shop, "index.json", string(testkit.Must(json.Marshal(object{"format": 1, "extensions": []object{{
			"name": "greeter", "title": "Greeter", "description": "Says hello when you ask.", "author": object{"name": "Ada"}, "version": digit + ".0",
			"source": object{"repo": "ada/greeter", "commit": commit}, "pocketApi": 2, "revoked": revoked,
			"files": []object{{"name": "greeter.ts", "size": len(source), "sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(source)))}},
		}, {"kind": "theme", "name": "paper"}}}))(t)))
	}
	installed := filepath.Join(desk.Data, "extensions/greeter.ts")
	p := open(t, desk)
	p.openMenu("Extensions")
	p.WaitText("Write your first extension")
	source := window.Eval[string](p.Window, "document.querySelector('.first-module pre').textContent")
	publish("1", source)

	// The gallery starts on a folder that has no index, so that the public one is never asked.
	window.Eval[any](p.Window, fmt.Sprintf("await go.bindings.Extensions.SetGallerySource(%q), null", t.TempDir()))
	p.Click("Gallery")
	p.WaitText("cannot be read")
	p.Click("The gallery’s address or folder")
	p.Press("ctrl+a")
	p.enter(shop)
	p.WaitText("1 entry left out")
	p.Click("View source")
	p.awaitIn(".diff", "Hello!")
	p.awaitIn(".module-usage", "/say-hello")
	p.inspectIn("light", "gallery-source")
	p.Click("Install")
	p.Wait("document.querySelector('[role=switch][aria-label=Greeter]')?.ariaChecked === 'false'")
	testkit.Equal(t, string(testkit.Must(os.ReadFile(installed))(t)), source)
	p.turnOn("Greeter", "/say-hello")
	p.WaitText("/say-hello")

	publish("2", strings.Replace(source, "say-hello", "say-hi", 1), object{"commit": strings.Repeat("1", 40), "reason": "It is rude."})
	p.Click("Gallery")
	p.WaitText("Your version was revoked: It is rude.")
	p.inspectIn("dark", "gallery")
	p.Click("Review update")
	p.awaitIn(".diff [data-kind=added]", "say-hi")
	p.Screenshot("gallery-update")
	p.Click("Update")
	p.WaitText("/say-hi")
	p.Click("Remove Greeter")
	p.Click("Remove extension")
	p.WaitText("Write your first extension")
	left := testkit.Must(os.ReadDir(filepath.Dir(installed)))(t)
	testkit.Equal(t, slices.ContainsFunc(left, func(file os.DirEntry) bool { return file.Name() == "greeter.ts" }), false)
}
