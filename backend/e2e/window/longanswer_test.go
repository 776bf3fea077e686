package window_test

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

//go:embed testdata/place.js
var placeScript string

// holdsStill fails the test if the row with this text moves when the long answer that the work brings is shown.
func (p person) holdsStill(text string, work func()) {
	p.t.Helper()
	window.Eval[any](p.Window, fmt.Sprintf("window.places = null, (%s)(%q).then(seen => places = seen), null", placeScript, text))
	work()
	p.Wait("places")
	if places := window.Eval[[]int](p.Window, "places"); slices.Min(places) < 0 || slices.Max(places)-slices.Min(places) > 1 {
		p.t.Errorf("%q stood at %v", text, places)
	}
}

func TestALongStoredAnswerMovesNothingWhenItIsShown(t *testing.T) {
	desk := window.NewDesktop(t)
	server := desk.UseModel(modelserver.Anthropic)
	for _, text := range []string{
		"A walrus comes first.\n\n" + filled(sentence+"\n\n"), // Taller than the room that is kept for it.
		"A narwhal comes next.\n\n" + strings.Repeat("A short line.\n\n", 60),
		strings.Repeat("[A long link.](https://host.test/"+strings.Repeat("a", 400)+")\n\n", 150), // And not as tall.
	} {
		reply := modelserver.Call("search", object{"pattern": "whale"})
		reply.Text = text
		server.Script(reply)
	}
	server.Script(modelserver.Say("The end."))
	desk.Must("run", "Read the book")
	p := open(t, desk)
	jumpTo := func(word string) func() {
		return func() {
			p.search(word)
			p.awaitIn("[cmdk-item][aria-selected=true]", word)
			p.Press("Return")
			p.awaitIn("[aria-current=true].transcript-row", word)
		}
	}

	p.holdsStill("The end.", func() { p.Click("Read the book") })
	p.awaitInView("The end.")
	p.holdsStill("narwhal", jumpTo("narwhal"))
	testkit.Contains(t, p.Text(), "Step 1200 reads")
	p.holdsStill("walrus", jumpTo("walrus"))
}
