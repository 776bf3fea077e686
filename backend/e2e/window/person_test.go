package window_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

type object = map[string]any

// person is the window with the things that a person does in it all the time.
type person struct {
	*window.Window
	t *testing.T
}

func open(t *testing.T, desk *window.Desktop) person { return person{desk.Open(), t} }

// openWithModel opens the window on a desktop that is signed in to a scripted provider.
func openWithModel(t *testing.T) (person, *window.Desktop, *modelserver.Server) {
	desk := window.NewDesktop(t)
	server := desk.UseModel(modelserver.Anthropic)
	return open(t, desk), desk, server
}

func (p person) chooseFolder(path string) {
	p.t.Helper()
	p.Click("Folder:")
	p.typePath(path)
}

func (p person) typePath(path string) {
	p.t.Helper()
	p.Wait("document.activeElement.matches('[cmdk-input]')")
	p.Type(path)
	p.Click("Use " + path)
	p.Wait("document.activeElement.id === 'message'")
}

// enter types into the field that has the focus, and submits it.
func (p person) enter(text string) {
	p.t.Helper()
	p.Type(text)
	p.submit()
}

// submit presses Return once the form would take it: an approval takes no answer at first, nor a form that is busy.
func (p person) submit() {
	p.t.Helper()
	p.Wait("!document.activeElement.form?.querySelector('[type=submit]:is(:disabled, [aria-disabled=true])')")
	p.Press("Return")
}

// write fills the empty composer. It types commands and mentions, to which the page reacts key by key, and the last word of other text.
func (p person) write(text string) {
	p.t.Helper()
	p.awaitDraft("")
	p.Click("Message")
	keys := text
	if last := strings.LastIndex(text, " "); last > 0 && !strings.ContainsAny(text, "/@") {
		p.Dictate(text[:last])
		keys = text[last:]
	}
	p.Type(keys)
	p.awaitDraft(text)
}

// say sends a message, and returns when the app has taken it.
func (p person) say(text string) {
	p.t.Helper()
	p.write(text)
	p.Press("Return")
	p.awaitDraft("")
}

// start begins a session in the rig's project folder.
func (p person) start(text string) {
	p.t.Helper()
	p.chooseFolder("~/project")
	p.say(text)
}

func (p person) awaitDraft(text string) {
	p.t.Helper()
	p.Wait("document.getElementById('message')?.value === " + strconv.Quote(text))
}

func (p person) awaitIdle() {
	p.t.Helper()
	p.Wait("document.querySelector('.session [aria-label=Send]')")
}

func (p person) openMenu(screen string) {
	p.t.Helper()
	p.Click("Menu")
	p.Click(screen)
	p.Wait("document.querySelector('.menu-dialog')")
}

func (p person) closeDialog() {
	p.t.Helper()
	p.Press("Escape")
	p.Wait("!document.querySelector('[role=dialog]')")
}

// search opens the palette and types into it.
func (p person) search(query string) {
	p.t.Helper()
	p.Press("ctrl+k")
	p.Wait("document.activeElement.matches('.palette input')")
	p.Type(query)
	p.Wait("document.activeElement.value === " + strconv.Quote(query))
}

// awaitIn returns when an element that the selector finds shows text.
func (p person) awaitIn(selector, text string) {
	p.t.Helper()
	p.Wait("[...document.querySelectorAll(" + strconv.Quote(selector) + ")].some(e => e.innerText.includes(" + strconv.Quote(text) + "))")
}

func (p person) count(selector string) int {
	p.t.Helper()
	return window.Eval[int](p.Window, "document.querySelectorAll("+strconv.Quote(selector)+").length")
}

// awaitFile returns when a file of the project holds want; "" stands for no file.
func awaitFile(t *testing.T, desk *window.Desktop, name, want string) {
	t.Helper()
	testkit.Eventually(t, name+" to hold "+strconv.Quote(want), func() bool {
		content, _ := os.ReadFile(filepath.Join(desk.Folder, name))
		return string(content) == want
	})
}
