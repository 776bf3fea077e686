package window_test

import (
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/window"
)

// mostKeys is more than it takes to cross any screen.
const mostKeys = 60

// typist is a person with no pointer, who must always see where the focus is.
type typist struct {
	person
	large bool
	// bothThemes has a stop inspect light and dark at each size.
	bothThemes bool
}

func newTypist(t *testing.T, desk *window.Desktop) *typist {
	desk.ParkPointer()
	p := &typist{person: open(t, desk)}
	window.Eval[any](p.Window, "(() => {"+string(testkit.Must(os.ReadFile("testdata/keyboard.js"))(t))+"})(), null")
	p.Resize(900, 600)
	return p
}

// seeFocus fails the test unless the focus comes to rest where it can be seen.
func (p *typist) seeFocus(after string) {
	p.t.Helper()
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		fault := window.Eval[string](p.Window, "keyboard.fault()")
		if fault == "" {
			return
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("%s: %s", after, fault)
		}
	}
}

// reach goes to a control by Tab and the arrow keys.
func (p *typist) reach(name string) {
	p.t.Helper()
	quoted := strconv.Quote(name)
	p.Wait("keyboard.find(" + quoted + ")")
	for range mostKeys {
		key := window.Eval[string](p.Window, "keyboard.keyTowards("+quoted+")")
		if key == "" {
			return
		}
		p.Press(key)
		p.Wait("document.activeElement !== keyboard.last")
		p.seeFocus("on the way to " + name)
	}
	p.t.Fatalf("the keyboard does not reach %s", name)
}

// use reaches each control in turn, and presses it.
func (p *typist) use(names ...string) {
	p.t.Helper()
	for _, name := range names {
		p.reach(name)
		p.Press("space")
	}
}

// fill types into a field.
func (p *typist) fill(name, text string) {
	p.t.Helper()
	p.reach(name)
	p.Type(text)
	p.Wait("document.activeElement.value === " + strconv.Quote(text))
}

// awaitFocus returns when the focus is on a control whose name begins so.
func (p *typist) awaitFocus(name string) {
	p.t.Helper()
	p.Wait("document.activeElement !== document.body && keyboard.nameOf(document.activeElement).startsWith(" + strconv.Quote(name) + ")")
	p.seeFocus("back on " + name)
}

// escapeTo closes what is on top, which must give the focus to a control.
func (p *typist) escapeTo(name string) {
	p.t.Helper()
	p.Press("Escape")
	p.awaitFocus(name)
}

// crossFrom goes from a side panel's control to one of the conversation, in a small window, where the two compete for room.
func (p *typist) crossFrom(inPanel, inConversation string) {
	p.t.Helper()
	p.reach(inPanel)
	p.large = false
	p.Resize(900, 600)
	p.reach(inConversation)
}

// stop inspects the screen once it shows text: small and light, and large and dark. The other two looks are only pictured.
func (p *typist) stop(name, text string) {
	p.t.Helper()
	p.WaitText(text)
	p.seeFocus(name)
	p.look(name)
	// Starting the next stop at this size saves a resize.
	if p.large = !p.large; p.large {
		p.Resize(1920, 1080)
	} else {
		p.Resize(900, 600)
	}
	p.look(name)
}

// stopInBoth is stop with all four looks inspected.
func (p *typist) stopInBoth(name, text string) {
	p.t.Helper()
	p.bothThemes = true
	p.stop(name, text)
	p.bothThemes = false
}

func (p *typist) look(name string) {
	p.t.Helper()
	size, inspected, pictured := "small", "light", "dark"
	if p.large {
		size, inspected, pictured = "large", "dark", "light"
	}
	if p.bothThemes {
		p.inspectIn(pictured, fmt.Sprintf("tour-%s-%s", size, name))
	} else if os.Getenv("SIDEPOCKET_SHOTS") != "" {
		p.paint(pictured)
		p.Screenshot(fmt.Sprintf("%s-tour-%s-%s", pictured, size, name))
	}
	p.inspectIn(inspected, fmt.Sprintf("tour-%s-%s", size, name))
}
