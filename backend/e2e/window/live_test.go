package window_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/ollamalive"
	"sidepocket/backend/testkit/window"
)

// countUpdates records each length that the transcript's text has, which shows an answer growing.
const countUpdates = `window.lengths = new Set(), new MutationObserver(() => lengths.add(document.querySelector('.session').innerText.length))
	.observe(document.querySelector('.session'), {subtree: true, childList: true, characterData: true})`

func TestLiveModelWritesAFileAndTalks(t *testing.T) {
	host, _ := ollamalive.Start(t)
	desk := window.NewDesktop(t)
	desk.Setenv("OLLAMA_HOST="+host, "OLLAMA_CONTEXT_LENGTH=4096")
	p := open(t, desk)
	p.WaitText("granite")

	p.start("Write the text 'hello world' to the file hello.txt")
	var written []byte
	testkit.Eventually(t, "the file", func() bool {
		written, _ = os.ReadFile(filepath.Join(desk.Folder, "hello.txt"))
		return len(written) > 0
	})
	testkit.Equal(t, strings.TrimSpace(string(written)), "hello world")
	p.awaitIdle()

	window.Eval[any](p.Window, countUpdates)
	p.say("Thanks. Now explain in three sentences, without a tool, what a text file is.")
	testkit.Eventually(t, "the answer", func() bool { return strings.Count(desk.Must("export", "1"), "## Sidepocket") == 2 })
	p.awaitIdle()
	p.Screenshot("live")
	updates := window.Eval[int](p.Window, "lengths.size")
	if updates < 10 {
		t.Errorf("the answer came in %d updates, so it was not streamed", updates)
	}
	testkit.Contains(t, desk.Must("sessions"), "idle")
	t.Logf("%d updates of the page\n%s", updates, desk.Must("export", "1"))
}
