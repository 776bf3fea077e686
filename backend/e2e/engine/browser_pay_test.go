package engine_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testsite"
)

// confirms checks the question that a step raises, and answers it.
func (b *browsing) confirms(allow bool, action string, more args, words ...string) string {
	b.t.Helper()
	b.begin(action, more)
	testkit.Eventually(b.t, "the step to ask or end", func() bool { return b.get(b.id).State != session.Working })
	if len(b.Gate.Approvals()) == 0 {
		b.t.Fatalf("%s %v did not ask about %q: %s", action, more, words, b.result())
	}
	approval := b.approval()
	question := approval.Effect.Question
	testkit.Equal(b.t, []any{question.Kind, len(approval.Scopes)}, []any{agent.Confirmation, 0})
	testkit.Contains(b.t, question.Text+"\n"+question.Subject, words...)
	return b.decide(allow, "")
}

func posts(site *testsite.Site) int { return strings.Count(strings.Join(site.Visits(), "\n"), "POST") }

func TestEveryWayOfPayingInTheBrowserAsks(t *testing.T) {
	const pay = `<script>pay = () => fetch("/booked", {method: "POST"})</script>`
	wallet := testsite.Start(t, map[string]string{"/": pay + `<button onclick=pay()>Pay</button>`})
	site := testsite.Start(t, map[string]string{
		"/": pay + `<style>#drawn::before { content: "Donate" }</style>
			<p>` + strings.Repeat("All about the lamp. ", 40) + `<div style="height: 2000px"></div>
			<table><tr><td>Total<td><b>$</b>499.00</table>
			<button onclick=pay()>Place order and pay $499.00</button>
			<button onclick=pay() aria-label="Buy now">🛒</button> <button onclick=pay() aria-label=Next>Pay now</button>
			<button onclick=pay() id=drawn></button>
			<div tabindex=0 role=group aria-label=Offer style="width: fit-content"><b onclick=pay()>Order now</b></div>
			<form method=post action=/booked><input aria-label=Amount value=20><input aria-label=Payee><input type=submit value=Transfer></form>
			<div><input aria-label=Card onkeydown="event.key == 'Enter' && pay()"><button>Confirm payment</button></div>
			<select aria-label=Manage onchange=pay()><option>Nothing<option value=x>Close account</select>
			<div role=dialog><h2>Do you want to delete your account?</h2><div><button onclick=pay()>OK</button><button>Cancel</button></div></div>
			<button onclick="confirm('Total: $499\nPlace this order?') && pay()">Onward</button>
			<iframe src=/framed></iframe>
			<div><template shadowrootmode=closed><input aria-label=Note><button onclick=pay()>Withdraw</button></template></div>
			<input aria-label=Last><iframe src="` + strings.Replace(wallet.URL, "127.0.0.1", "localhost", 1) + `"></iframe>`,
		"/framed": pay + `<input aria-label=Gift><button onclick=pay()>Complete purchase</button>`,
	})
	b := newBrowsing(t, agent.Auto)
	b.goTo(strings.Replace(wallet.URL, "127.0.0.1", "localhost", 1)) // It is on this computer, so its frame needs leave.
	b.goTo(site.URL)
	for name, words := range map[string]string{
		"Place order and pay $499.00": "Press “Place order and pay $499.00” on " + site.Host, "Buy now": "Buy now", "Next": "Pay now", "Donate": "Donate",
		"Offer": "Order now", "Transfer": "Amount: 20", "OK": "delete your account?", "Close account": "Close account",
		"Complete purchase": "Complete purchase", "Withdraw": "Withdraw",
	} {
		b.confirms(false, "click", args{"ref": b.ref(name)}, words, "Total · $499.00")
	}
	b.confirms(false, "select", args{"ref": b.ref("Manage"), "text": "x"}, "Close account")
	b.confirms(false, "type", args{"ref": b.ref("Payee"), "text": "Sam", "submit": true}, "“Transfer”", "Typed first: “Sam”")
	b.confirms(false, "type", args{"ref": b.ref("Card"), "text": "1", "submit": true}, "Confirm payment")
	b.click("Payee")
	b.confirms(false, "press", args{"key": "Enter"}, "“Transfer”")
	b.confirms(false, "type", args{"text": "\n"}, "“Transfer”")
	for before, words := range map[string]string{"Gift": "Complete purchase", "Note": "Withdraw", "Last": "cannot be read"} {
		b.click(before)
		b.do("press", args{"key": "Tab"})
		b.confirms(false, "press", args{"key": "Space"}, words)
	}
	b.confirms(false, "evaluate", args{"script": "document.querySelector('button').click()"}, "Run this script")
	b.click("Onward")
	b.confirms(false, "press", args{"key": "Enter"}, "“OK”", "Total: $499\nPlace this order?")
	testkit.Equal(t, posts(site)+posts(wallet), 0)

	b.confirms(true, "press", args{"key": "Enter"})
	b.confirms(true, "click", args{"ref": b.ref("Place order and pay $499.00")})
	b.confirms(true, "type", args{"ref": b.ref("Payee"), "text": "Sam", "submit": true})
	testkit.Eventually(t, "three payments", func() bool { return posts(site) == 3 })
}

func TestAYesHoldsOnlyForWhatWasShown(t *testing.T) {
	rise := make(chan struct{})
	prices := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/price" {
			return
		}
		select {
		case <-rise:
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(prices.Close)
	site := testsite.Start(t, map[string]string{"/": `<p>Total: <b id=total>$5.00</b>
		<form method=post action=/booked><input aria-label=Count oninput="total.textContent = '$50.00'"><button>Place order</button></form>
		<form method=post action=/booked><button onmouseover="this.textContent = 'Pay now'">Details</button></form>
		<form onsubmit="return false"><input aria-label=Coupon><button>Apply</button><button>Buy now</button></form>
		<div role=dialog>We use cookies. <button>OK</button></div> <a href=#>Order history</a>
		<script>fetch("` + prices.URL + `/price", {mode: "no-cors"}).then(() => { total.textContent = "$500.00"; fetch("/risen") })</script>`})
	b := newBrowsing(t, agent.Auto)
	b.goTo(prices.URL) // It is on this computer, so the page's request needs leave.
	b.goTo(site.URL)
	b.click("OK")
	b.do("type", args{"ref": b.ref("Coupon"), "text": "SPRING", "submit": true})
	testkit.Contains(t, b.click("Details"), "Not done")
	testkit.Contains(t, b.confirms(true, "type", args{"ref": b.ref("Count"), "text": "10", "submit": true}, "$5.00"), "Enter was not pressed")

	// The price rises while the person decides.
	b.begin("click", args{"ref": b.ref("Place order")})
	testkit.Contains(t, b.approval().Effect.Question.Subject, "$50.00")
	close(rise)
	testkit.Eventually(t, "the new price", func() bool { return slices.Contains(site.Visits(), "GET /risen") })
	testkit.Contains(t, b.decide(true, "Place order"), "Not done", "the page has changed")
	testkit.Equal(t, posts(site), 0)
	b.click("Order history")
}
