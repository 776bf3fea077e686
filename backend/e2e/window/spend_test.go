package window_test

import (
	"path/filepath"
	"testing"

	"sidepocket/backend/base/store"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

// setLimit fills in the dialog that has just been opened.
func (p person) setLimit(dollars string) {
	p.t.Helper()
	p.Wait("document.activeElement.ariaLabel === 'Limit in dollars'")
	p.enter(dollars)
	p.Wait("!document.querySelector('.dialog.prompt')")
}

// pastSpend puts earlier days in the ledger: session 1 with a dollar a day for 40 days, a deleted one, and a guest on a model with no price.
func pastSpend(t *testing.T, desk *window.Desktop) {
	db := testkit.Must(store.Open(t.Context(), filepath.Join(desk.Data, "sidepocket.db")))(t)
	testkit.Check(t, db.Exec(`INSERT INTO people (id, name, role, created_at) VALUES ('ann', 'Ann', 'guest', 0);
		WITH RECURSIVE ago (days) AS (SELECT 1 UNION ALL SELECT days + 1 FROM ago WHERE days < 40)
		INSERT INTO spend (session, payer, model, input, output, cache_read, cache_write, cost, created_at)
		SELECT column1, column2, column3, 120000, 9000, 0, 0, column4, (unixepoch() - days * 86400) * 1000
		FROM ago, (VALUES (1, 'owner', 'anthropic/claude-sonnet-4-6', 1000000000, 1), (99, 'owner', 'openai/gpt-5.4', 2500000000, 4), (2, 'ann', 'lab/unlisted', NULL, 9))
		WHERE days % column5 = 0`))
	testkit.Check(t, db.Close())
}

// inspectLargeAndSmall leaves the window small and dark.
func (p person) inspectLargeAndSmall(name string) {
	p.t.Helper()
	p.Resize(1280, 800)
	p.inspectIn("light", name)
	p.Resize(900, 600)
	p.inspectIn("dark", name)
}

func TestSpendIsChartedAndLimited(t *testing.T) {
	desk := window.NewDesktop(t)
	server := desk.UseModel(modelserver.Anthropic)
	for _, title := range []string{"Explain the retry logic", "Draft the release notes for 2.4"} {
		server.Script(modelserver.Reply{Text: "Done.", Usage: modelserver.Usage{Input: 20_000, Output: 2000}})
		desk.Must("run", title)
	}
	pastSpend(t, desk)
	p := open(t, desk)
	p.Resize(900, 600)
	p.openMenu("Spend")
	p.awaitIn("[aria-label='Cost by model']", "no price")
	p.awaitIn("[aria-label='Cost by session']", "Deleted sessions")
	p.awaitIn("[aria-label='Cost by person']", "You")
	testkit.Equal(t, p.count(".day-bars > div"), 30)
	testkit.Lacks(t, window.Eval[string](p.Window, "[...document.querySelectorAll('.shares, .limits')].map(e => e.innerText).join()"), "$0.00")
	p.inspectLargeAndSmall("spend")

	p.Click("90 days")
	p.awaitIn(".spend-total", "$65.18 + unpriced")
	p.Click("Show table")
	p.awaitIn("[aria-label='Cost by day']", "$3.50")

	p.Click("Limit for Explain the retry logic")
	p.setLimit("$2")
	p.awaitIn(".limits", "$0.09 of $2.00")
	p.Click("Set limit for You")
	p.Wait("document.activeElement.ariaLabel === 'Limit in dollars'")
	p.enter("lots")
	p.awaitIn(".prompt [role=alert]", "is not a limit")
	p.Press("ctrl+a")
	p.setLimit("0.10")
	p.awaitIn(".limits", "Reached")
	p.inspectLargeAndSmall("limits")
	p.closeDialog()

	p.write("One more thing")
	p.Press("Return")
	p.awaitIn("[role=alert]", "spend limit of $0.10")
	p.Click("Open Spend")
	p.Wait("document.activeElement.ariaLabel === 'Change limit for You' && document.activeElement.getBoundingClientRect().bottom < innerHeight")
	p.Screenshot("led-to-limits")
	p.Click("Change limit for You")
	p.Click("Remove limit")
	p.WaitGone("Reached")
}

func TestSpendBeforeAnyRequest(t *testing.T) {
	p, _, _ := openWithModel(t)
	p.openMenu("Spend")
	p.WaitText("Nothing spent in the last 30 days")
	p.awaitIn(".limits", "You")
	p.inspect("spend-empty")
}
