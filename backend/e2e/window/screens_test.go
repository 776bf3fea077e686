package window_test

import (
	"os"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

const (
	totalsSource = `package invoice

// Total is what the customer pays, in cents.
func Total(lines []Line, taxRate float64) int {
	total := 0
	for _, line := range lines {
		total += round(line.Net() * (1 + taxRate))
	}
	return total
}
`
	totalsBefore = "\ttotal := 0\n\tfor _, line := range lines {\n\t\ttotal += round(line.Net() * (1 + taxRate))\n\t}\n\treturn total"
	totalsAfter  = "\tnet := 0.0\n\tfor _, line := range lines {\n\t\tnet += line.Net()\n\t}\n\treturn round(net * (1 + taxRate))"
	totalsAnswer = "The tax was rounded **on every line**, so the errors added up. `Total` now rounds once, at the end:\n\n" +
		"```go\nreturn round(net * (1 + taxRate))\n```\n\n" +
		"| Invoice | Before | After |\n|---|--:|--:|\n| 3 × €0.35 at 19% | €1.26 | €1.25 |\n| 40 × €1.99 at 7% | €85.20 | €85.17 |\n\n" +
		"I added a test for the first case. Invoices that were already sent keep their totals."
	totalsTest = "package invoice\n\nfunc TestTotalRoundsOnce(t *testing.T) {\n\tlines := repeat(Line{Cents: 35}, 3)\n" +
		"\tif got := Total(lines, 0.19); got != 125 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n"
)

// scriptABugFix scripts a believable piece of work, with one command to approve.
func scriptABugFix(t *testing.T, desk *window.Desktop, server *modelserver.Server) {
	testkit.WriteFile(t, desk.Folder, "invoice/total.go", totalsSource)
	looking := modelserver.Call("search", object{"pattern": "round\\("}).And("read", object{"path": "invoice/total.go"})
	looking.Thinking = "An error of one cent usually means that something is rounded too early."
	fixing := modelserver.Call("edit", object{"path": "invoice/total.go", "oldText": totalsBefore, "newText": totalsAfter}).
		And("write", object{"path": "total_test.go", "content": totalsTest}).
		And("bash", object{"command": "mv total_test.go invoice/", "description": "Move the test beside its code", "allow": []string{"outside"}})
	fixing.Text = "Found it: each line is rounded before the lines are added."
	server.Script(looking, fixing, modelserver.Reply{Text: totalsAnswer, Usage: modelserver.Usage{Input: 21_400, Output: 900}})
}

func (p person) paint(theme string) {
	p.t.Helper()
	window.Eval[any](p.Window, "document.documentElement.dataset.theme = '"+theme+"'")
}

func (p person) inspectIn(theme, name string) {
	p.t.Helper()
	p.paint(theme)
	p.inspect(theme + "-" + name)
}

// inspect fails the test when the screen overflows or axe finds a serious fault, and saves its picture.
func (p person) inspect(name string) {
	p.t.Helper()
	p.Wait("!document.querySelector('.loading')")
	// axe would measure colours that are still changing.
	p.Wait("document.getAnimations().every(a => a.playState !== 'running' || a.effect.getTiming().iterations === Infinity)")
	p.Screenshot(name)
	if !window.Eval[bool](p.Window, "'axe' in window") {
		axe := string(testkit.Must(os.ReadFile("../../../frontend/node_modules/axe-core/axe.min.js"))(p.t))
		window.Eval[any](p.Window, "(() => {"+axe+"\n})(), null")
		// A rule's findings have the rule's impact, so those that could only be filtered out need not run.
		window.Eval[any](p.Window, `axe.configure({rules: axe._audit.rules
			.filter(({impact}) => impact === 'minor' || impact === 'moderate').map(({id}) => ({id, enabled: false}))}), null`)
	}
	faults := window.Eval[[]string](p.Window, `[
		...(await axe.run({resultTypes: ['violations'], selectors: false, preload: false})).violations
			.filter(({impact}) => impact === 'serious' || impact === 'critical')
			.flatMap(({id, nodes}) => nodes.map(node => id + ': ' + node.html + ' ' + node.failureSummary)),
		...[...document.querySelectorAll('#root, main, .bar, .composer-tools, .approval, [role=tabpanel], [role=dialog], .pane-view, .review-tools, .review-footer, .files-bar')]
			.filter(box => box.scrollWidth > box.clientWidth + 1).map(box => 'overflow: ' + box.cloneNode().outerHTML),
		...[...document.querySelectorAll('[role=dialog], [role=menu]')]
			.filter(box => (({top, bottom, right}) => top < 0 || bottom > innerHeight || right > innerWidth)(box.getBoundingClientRect()))
			.map(box => 'outside the window: ' + box.cloneNode().outerHTML),
	]`)
	for _, fault := range faults {
		p.t.Errorf("%s: %s", name, fault)
	}
}
