package window_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

func TestHostileTextStaysText(t *testing.T) {
	var fetched atomic.Int32
	bait := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
	defer bait.Close()
	const (
		script   = `<script>window.owned = true</script>`
		fileName = `<img src=x onerror=window.owned=true>.txt`
	)
	html := strings.ReplaceAll(script+`

<img src="BAIT/a.png" onerror="window.owned = true"> <iframe src="BAIT"></iframe> <style>@import "BAIT";</style>

![pixel](BAIT/b.png) [run me](javascript:window.owned=true) [a page](BAIT/page) <svg onload="window.owned = true">
`, "BAIT", bait.URL)

	p, _, server := openWithModel(t)
	server.Script(
		modelserver.Call("write", object{"path": fileName, "content": html}).And("read", object{"path": fileName}),
		modelserver.Call("bash", object{"command": "touch 'invoice\u202efdp.sh'"}),
		modelserver.Say(html),
	)
	p.start("<b>Bold</b> of you")
	p.awaitIn(".approval", "invoiceU+202Efdp.sh")
	p.Click("Note to go with a denial")
	p.enter("Not that name")
	p.awaitIn("[aria-label=Answer]", script)
	p.awaitIdle()
	testkit.Contains(t, server.Requests()[2].Last().Text, "Not that name")

	p.Click("Read " + fileName)
	p.awaitIn(".step-body", script)
	p.Click("Changes")
	p.awaitIn(".changes", fileName)
	p.awaitIn(".changes .diffs", script)
	p.awaitIn(".sidebar", "<b>Bold</b> of you")
	p.inspect("hostile")

	testkit.Equal(t, p.count("main :is(img, iframe, script, style, b, [onerror], [onload], [href]), .sidebar b"), 0)
	links := window.Eval[[]string](p.Window, "[...document.querySelectorAll('main a')].map(link => link.title)")
	testkit.Equal(t, links, []string{bait.URL + "/", bait.URL + "/b.png", bait.URL + "/page"})
	testkit.Equal(t, window.Eval[bool](p.Window, "'owned' in window"), false)
	testkit.Equal(t, fetched.Load(), 0)
}
