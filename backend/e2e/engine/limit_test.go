package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/session"
	"sidepocket/backend/core/session/sessiondb"
	"sidepocket/backend/core/spend"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func (a *app) limit(id int64, dollars string) {
	testkit.Check(a.t, a.Spend.SetSessionLimit(id, testkit.Must(spend.ParseLimit(dollars))(a.t)))
}

func (a *app) limitWarnings() int {
	return len(slices.DeleteFunc(testkit.Must(a.Notices.List(a.t.Context()))(a.t), func(n notice.Notice) bool {
		testkit.Equal(a.t, n.Count, 1)
		return !strings.Contains(n.Message, "spend limit")
	}))
}

func TestReportsWaitAtALimitAndArriveOnceTogether(t *testing.T) {
	answer, release := gated("Found it.")
	a := withSubagents(t, call("subagent", spawn("a")).And("subagent", spawn("b")), answering(answer))
	parent := a.wait(a.start(agent.Ask, "Delegate"))
	for _, child := range a.family(parent) {
		a.awaitLive(child.ID, "Fou")
	}
	a.limit(parent, "0.0001")
	release()
	a.rest()
	waits := func() {
		t.Helper()
		view := a.view(parent)
		testkit.Equal(t, []any{view.Session.State, len(view.Queue.Messages), a.count(parent, "Found it.")}, []any{session.Held, 2, 0})
		testkit.Contains(t, view.Session.HeldBack, "“Delegate” has reached the spend limit of $0.0001")
		testkit.Equal(t, testkit.Must(a.Sessions.HeldBack(t.Context(), parent))(t), view.Session.HeldBack)
	}
	waits()
	_, err := a.Runner.Send(t.Context(), parent, post("More"))
	testkit.Fault(t, err, fault.Limit)
	a.restart()
	testkit.Check(t, a.Runner.AutoRecover(t.Context()))
	a.rest()
	waits()

	testkit.Equal(t, a.limitWarnings(), 1)
	requests := len(a.server.Requests())
	a.limit(parent, "5")
	testkit.Eventually(t, "the reports to be read", func() bool { return a.get(parent).State == session.Idle })
	testkit.Equal(t, []int{a.count(parent, "Found it."), len(a.server.Requests()) - requests, a.limitWarnings()}, []int{2, 1, 0})
}

func TestTwentySubagentsOvershootByTheRequestsInFlightAtMost(t *testing.T) {
	var many modelserver.Reply
	for n := range 20 {
		many = many.And("subagent", spawn(fmt.Sprint(n)))
	}
	// Each subagent would go on for ever, at 30 cents a request.
	a := withSubagents(t, many, func(request modelserver.Request) modelserver.Reply {
		reply := call("search", args{"pattern": fmt.Sprint(len(request.Messages))})
		reply.Usage = modelserver.Usage{Input: 100_000}
		return reply
	})
	first := post("Delegate")
	first.Limit = testkit.Must(spend.ParseLimit("$12"))(t)
	parent := testkit.Must(a.Runner.Start(t.Context(), a.settings(agent.Ask), first))(t).Session
	a.rest()

	// A request that began after the limit was reached would be a session's second in that time.
	var late, most, charged int
	testkit.Check(t, a.DB.QueryRowContext(t.Context(), `WITH ledger AS (SELECT session, sum(cost) OVER (ORDER BY id) - cost AS before FROM spend)
		SELECT ifnull(sum(n), 0), ifnull(max(n), 0), (SELECT count(*) FROM spend) FROM (SELECT count(*) AS n FROM ledger WHERE before >= 12e9 GROUP BY session)`).
		Scan(&late, &most, &charged))
	if cost := a.get(parent).FamilyCost; cost < 12 || late > 20 || most > 1 {
		t.Errorf("$%g was spent, with %d late requests, and up to %d in one session", cost, late, most)
	}
	testkit.Equal(t, []int{charged, a.limitWarnings()}, []int{len(a.server.Requests()), 1})

	// Held work can be stopped too.
	testkit.Check(t, a.Runner.Stop(parent))
	a.rest()
	testkit.Equal(t, slices.ContainsFunc(a.family(parent), session.Session.Unfinished), false)
}

func TestAPersonsLimitFollowsTheirWork(t *testing.T) {
	a := withSubagents(t, call("subagent", spawn("scout")), answering(say("Found it.")))
	shared := a.run("Hello")
	testkit.Check(t, a.DB.Exec(`INSERT INTO people VALUES ('g', 'Gil', 'guest', 0); INSERT INTO session_shares VALUES (?, 'g')`, shared))
	a.send(shared, session.Post{Sender: "g", MaxMode: agent.Auto, Text: "Delegate"})
	a.rest()
	var owners int
	testkit.Check(t, a.DB.QueryRowContext(t.Context(), `SELECT count(*) FROM spend WHERE payer != 'g'`).Scan(&owners))
	testkit.Equal(t, []any{owners, testkit.Must(sessiondb.RequesterOf(t.Context(), a.DB, a.family(shared)[0].ID))(t)}, []any{1, "g"})

	testkit.Check(t, a.Spend.SetPersonLimit("g", testkit.Must(spend.ParseLimit("0,00"))(t)))
	_, err := a.Runner.Send(t.Context(), shared, session.Post{Sender: "g", MaxMode: agent.Auto, Text: "More"})
	testkit.Fault(t, err, fault.Limit, "Gil has reached the spend limit of $0.00")
	a.turn(shared, "The owner goes on")
	testkit.Equal(t, a.last(shared), "assistant: Waiting.")
}

func TestEveryModelCallIsInTheLedger(t *testing.T) {
	withPhone(t, map[string]func(*testing.T, *phoneApp){"the Assistant's": func(t *testing.T, a *phoneApp) {
		a.write("Hello")
		a.converse("First")
		a.script(summariser, says("Notes."))
		a.write("/compact")
		a.script(stepper, does("tap", nil), does("wait", nil), func(prompt string) modelserver.Reply {
			testkit.Eventually(t, "the narrator", func() bool { return len(a.reports(a.chat())) > 0 })
			return finishes("Done.")(prompt)
		})
		a.script(progressor, answers(args{"notify": true, "message": "A hitch."}))
		a.write("Do it")
		a.write("/reset")
		for _, r := range []role{conductor, classifier, chatter, summariser, stepper, progressor, concluder, greeter} {
			testkit.Equal(t, len(a.requests(r)) > 0, true)
		}
		var rows int
		var total int64
		testkit.Check(t, a.DB.QueryRowContext(t.Context(), `SELECT count(*), sum(cost) FROM spend`).Scan(&rows, &total))
		testkit.Equal(t, []any{rows, a.get(a.chat()).FamilyCost}, []any{len(a.server.Requests()), spend.Dollars(total)})
	}})
}

func TestAGuestPaysForTheirOwnRunAndShutsNobodyOut(t *testing.T) {
	a, shared := newTeam(t)
	testkit.Check(t, a.DB.Exec(`INSERT INTO people VALUES ('g', 'Gil', 'guest', 0); INSERT INTO session_shares VALUES (?, 'g')`, shared))
	testkit.Check(t, a.Spend.SetPersonLimit("g", testkit.Must(spend.ParseLimit("0.01"))(t)))
	owners, release := gated("Looking")
	costly := bash("echo $HOME")
	costly.Usage = modelserver.Usage{Input: 100_000}
	a.send(shared, post("/remember everywhere: My door code is plum"))
	a.server.Script(owners.And("search", nil), say("Owner done."), costly)
	a.send(shared, post("Owner's"))
	a.awaitLive(shared, "Loo")
	a.send(shared, session.Post{Sender: "g", MaxMode: agent.Auto, Steer: true, Text: "Guest's"})
	release()
	testkit.Equal(t, a.approval().Requester, "g")
	testkit.Lacks(t, string(a.lastRequest().Raw), "plum", `"name":"memory"`)
	a.answer(guard.Answer{})
	testkit.Equal(t, a.get(a.wait(shared)).State, session.Held)

	a.send(shared, post("Owner again"))
	a.rest()
	testkit.Equal(t, []any{a.last(shared), a.count(shared, "Gil has reached")}, []any{"assistant: Fine.", 1})
	testkit.Contains(t, a.told(shared), "This work has ended")
}

func TestAStoppedReplyIsChargedByEstimate(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	id := a.start(agent.Ask, "Go", held("A long answer"))
	a.awaitLive(id, "A lo")
	testkit.Check(t, a.Runner.Stop(id))
	testkit.Equal(t, a.get(id).Cost > 0, true)
}

func TestALimitHoldsOnAnAddedServerThatModelsJSONPrices(t *testing.T) {
	a := newApp(t, modelserver.Completions)
	testkit.Must(a.Models.AddServer(t.Context(), "Work", a.server.URL, a.server.Key, true))(t)
	testkit.WriteFile(t, a.home, ".pi/agent/models.json", `{"providers": {"work": {"models": [{"id": "scripted", "cost": {"input": 50, "output": 0}}]}}}`)
	a.server.Model = "work/scripted"
	id := a.run("Hello", modelserver.Reply{Text: "Hello.", Usage: modelserver.Usage{Input: 10_000, CacheRead: 10_000}})
	testkit.Equal(t, a.get(id).Cost, 1)
	a.limit(id, "0.50")
	_, err := a.Runner.Send(t.Context(), id, post("More"))
	testkit.Fault(t, err, fault.Limit)
}

func TestAModelWithNoPriceIsRefusedUnderALimit(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	testkit.WriteFile(t, a.home, ".pi/agent/models.json", `{"providers": {"anthropic": {"models": [{"id": "unheard-of"}]}}}`)
	a.server.Model = "anthropic/unheard-of"
	id := a.run("Hello", say("No limit."))
	testkit.Equal(t, []any{a.last(id), a.get(id).Unpriced}, []any{"assistant: No limit.", true})

	a.limit(id, "1000000")
	a.turn(id, "More")
	testkit.Contains(t, a.last(id), "anthropic/unheard-of has no known price", "0 if it is free")
	a.limit(id, "none")
	testkit.Check(t, a.Spend.SetPersonLimit(agent.Owner, testkit.Must(spend.ParseLimit("5"))(t)))
	_, err := a.Runner.AskModel(t.Context(), testkit.Must(a.Sessions.AsAgent(t.Context(), id))(t), "", agent.Request{})
	testkit.Fault(t, err, fault.NoModel, "no known price")
	testkit.Equal(t, len(a.server.Requests()), 1)

	testkit.Check(t, a.Settings.Set("modelOverrides", `{"anthropic/unheard-of": {"price": {"input": 0, "output": 0}}}`))
	a.turn(id, "Again", say("Free."))
	testkit.Equal(t, a.last(id), "assistant: Free.")
}
