package window_test

import (
	"fmt"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

func TestRenameForkArchiveAndDelete(t *testing.T) {
	p, desk, server := openWithModel(t)
	server.Script(modelserver.Say("Lisbon."), modelserver.Say("By train."))
	p.start("Where to?")
	p.WaitText("Lisbon.")
	p.awaitIdle()
	p.say("And how?")
	p.WaitText("By train.")
	choose := func(action string) {
		t.Helper()
		p.Click("Session actions")
		p.Click(action)
	}

	choose("Rename")
	p.Wait("document.activeElement.ariaLabel === 'Title'")
	p.enter("Holiday")
	p.awaitIn(".sidebar", "Holiday")
	p.awaitIn(".sidebar h2", "project")
	choose("Pin")
	p.awaitIn(".sidebar h2", "Pinned")

	p.Hover("css=.transcript :has(> [data-kind=user]):not(:first-child) .bubble")
	p.Click("css=.message:hover [aria-label='Fork from here']")
	p.awaitIn("h1", "Fork of Holiday")
	p.awaitDraft("And how?")
	p.WaitText("Lisbon.")
	testkit.Lacks(t, p.Text(), "By train.")

	choose("Archive")
	p.Wait("!document.querySelector('.sidebar').innerText.includes('Fork of Holiday')")
	p.Click("Archived sessions")
	p.awaitIn(".sidebar", "Fork of Holiday")

	choose("Delete")
	p.WaitText("Delete this session?")
	p.Click("Cancel")
	testkit.Contains(t, p.Text(), "Lisbon.")
	choose("Delete")
	p.Click("Delete session")
	p.WaitGone("Fork of Holiday")
	p.WaitText("What shall we work on?")
	sessions := desk.Must("sessions")
	testkit.Contains(t, sessions, "Holiday")
	testkit.Lacks(t, sessions, "Fork of")
}

// awaitInView returns when the transcript has scrolled a row with this text into sight.
func (p person) awaitInView(text string) {
	p.t.Helper()
	p.Wait(inView(text))
}

func inView(text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll('.transcript-row')].some(row => {
		const box = row.getBoundingClientRect(), frame = row.closest('.transcript').getBoundingClientRect();
		return row.innerText.includes(%q) && box.top >= frame.top && box.bottom <= frame.bottom;
	})`, text)
}

func TestALongSessionIsPagedAndSearched(t *testing.T) {
	const chapters = 160 // Two entries each, and a page holds 100.
	desk := window.NewDesktop(t)
	server := desk.UseModel(modelserver.Anthropic)
	for chapter := 1; chapter <= chapters; chapter++ {
		reply := modelserver.Call("search", object{"pattern": fmt.Sprint("page", chapter)})
		reply.Text = fmt.Sprintf("Chapter %d is read.", chapter)
		if chapter == 20 {
			reply.Text += " It mentions a narwhal."
		}
		server.Script(reply)
	}
	server.Script(modelserver.Say("The end."))
	desk.Must("run", "Read the book")

	p := open(t, desk)
	p.Click("Read the book")
	p.awaitInView("The end.")
	p.Click("css=.transcript-edge:last-child")
	testkit.Eventually(t, "the first message", func() bool {
		p.Press("Home")
		return window.Eval[bool](p.Window, inView("Read the book"))
	})
	if drawn := p.count(".transcript-row"); drawn > chapters/2 {
		t.Errorf("%d rows are drawn at once", drawn)
	}

	p.Press("ctrl+n")
	p.search("narwh")
	p.awaitIn("[cmdk-item][aria-selected=true]", "It mentions a narwhal.")
	p.Press("Return")
	p.awaitInView("It mentions a narwhal.")
	p.awaitIn("[aria-current=true].transcript-row", "narwhal")
	p.Screenshot("jump")
	p.Click("Latest")
	p.awaitInView("The end.")

	// Find reaches what is neither paged in nor unfolded.
	p.Press("ctrl+f")
	p.Wait("document.activeElement.ariaLabel === 'Find in this session'")
	p.Type("pattern: page2")
	p.awaitIn(".find-bar", "1 of 11")
	p.Wait(matchInView("pattern: page29"))
	p.Press("shift+Return")
	p.awaitIn(".find-bar", "11 of 11")
	p.Wait(matchInView("pattern: page2"))
	p.Screenshot("find")
	p.Press("Escape")
	p.Wait("document.activeElement.id === 'message' && CSS.highlights.size === 0")
	p.Press("Up")
	p.awaitDraft("Read the book")

	p.Resize(900, 600)
	p.Press("ctrl+plus", "ctrl+equal", "ctrl+plus", "ctrl+plus", "ctrl+plus", "ctrl+plus")
	p.Wait("getComputedStyle(document.body).fontSize === '19.5px'")
	p.inspect("large-text")
	p.Press("ctrl+0", "ctrl+minus")
	testkit.Eventually(t, "the size to be stored", func() bool {
		return window.Eval[int](p.Window, "(await go.bindings.Window.Settings()).textSize") == 90
	})

	for _, theme := range []string{"dark", "system"} {
		desk.Must("config", "set", "theme", theme)
		testkit.Eventually(t, "the frame to follow the theme "+theme, func() bool { return p.FrameIsDark() == (theme == "dark") })
		p.Wait(fmt.Sprintf("(document.documentElement.dataset.theme === 'dark') === %t", theme == "dark"))
		p.Screenshot("frame-" + theme)
	}
}

// matchInView is true when the match that Find is at can be seen, in an element with just this text.
func matchInView(text string) string {
	return fmt.Sprintf(`[...CSS.highlights.get('current-match') ?? []].some(range => {
		const box = range.getBoundingClientRect(), holder = range.startContainer.parentElement;
		return holder?.textContent === %q && holder === document.elementFromPoint(box.x + 2, box.y + box.height / 2);
	})`, text)
}

func TestTheTranscriptFollowsOnlyAtTheBottom(t *testing.T) {
	p, _, server := openWithModel(t)
	var long strings.Builder
	for line := range 1500 {
		fmt.Fprintf(&long, "Paragraph %d of a **long** answer, with `code` and some more words in it.\n\n", line)
	}
	rest := make(chan struct{})
	server.Script(modelserver.Reply{Text: long.String() + "Finis.", Hold: rest})
	p.start("Go on at length")
	const transcript = "document.querySelector('.transcript')"
	const atBottom = "(t => t.scrollHeight - t.scrollTop - t.clientHeight < 8)(" + transcript + ")"
	p.WaitText("Paragraph 740 ")
	p.Wait(atBottom)

	p.Click("css=.transcript")
	p.Press("Home")
	p.Wait(transcript + ".scrollTop === 0")
	close(rest)
	p.WaitText("Finis.")
	p.awaitIdle()
	testkit.Equal(t, window.Eval[int](p.Window, transcript+".scrollTop"), 0)
	p.Click("Latest")
	p.Wait(atBottom)
}
