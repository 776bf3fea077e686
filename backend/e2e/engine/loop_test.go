package engine_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func TestARunUsesToolsUntilItAnswers(t *testing.T) {
	eachAPI(t, func(t *testing.T, a *app) {
		first := call("write", args{"path": "a.txt", "content": "one"}).And("bash", args{"command": "cat a.txt"})
		first.Thinking = "A plan."
		id := a.run("Make a file", first, call("edit", args{"path": "a.txt", "oldText": "one", "newText": "two"}), say("Made it."))
		testkit.Equal(t, a.transcript(id), []string{
			"user: Make a file", "assistant: (write a.txt)(bash cat a.txt)", "tool: Wrote a.txt.", "tool: one",
			"assistant: (edit a.txt)", "tool: Edited a.txt.", "assistant: Made it.",
		})
		testkit.Equal(t, a.file("a.txt"), "two")
		stored, requests := a.get(id), a.server.Requests()
		testkit.Equal(t, stored.ContextTokens, 110)
		testkit.Equal(t, stored.Cost > 0, !strings.HasPrefix(a.server.Model, "ollama/"))
		testkit.Equal(t, requests[2].System, requests[0].System)
		testkit.Equal(t, requests[0].Tools, []string{"read", "write", "edit", "search", "bash", "process", "memory", "schedule", "subagent", "browser", "web_fetch", "todo", "ask_user", "watch_pr", "repo_watch"})
	})
}

func TestARunSurvivesPassingFailures(t *testing.T) {
	eachAPI(t, func(t *testing.T, a *app) {
		dropped := bash("echo dropped >> ran")
		dropped.Text, dropped.Drop = "Half an ans", true
		began := a.clock.Now()
		id := a.run("Go", slices.Concat(
			slices.Repeat([]modelserver.Reply{modelserver.Fail(http.StatusTooManyRequests, 0)}, 5), []modelserver.Reply{bash("echo once >> ran")},
			slices.Repeat([]modelserver.Reply{modelserver.Fail(http.StatusInternalServerError, 0)}, 5), []modelserver.Reply{dropped, say("Done.")},
		)...)
		testkit.Equal(t, a.last(id), "assistant: Done.")
		testkit.Equal(t, len(a.transcript(id)), 4)
		testkit.Equal(t, a.file("ran"), "once\n")
		if waited := a.clock.Now().Sub(began); waited < time.Minute {
			t.Errorf("eleven retries waited only %v", waited)
		}
	})
}

func TestRetryingHonoursRetryAfterAndLastsTwoMinutes(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	began := a.clock.Now()
	id := a.run("Go", modelserver.Fail(http.StatusTooManyRequests, 5*time.Minute), say("Done."))
	testkit.Equal(t, a.clock.Now().Sub(began).Truncate(time.Second), 5*time.Minute)

	a.server.Answer(func(modelserver.Request) modelserver.Reply { return modelserver.Fail(http.StatusServiceUnavailable, 0) })
	began = a.clock.Now()
	a.turn(id, "Again")
	testkit.Equal(t, a.get(id).State, session.Failed)
	testkit.Equal(t, a.clock.Now().Sub(began).Truncate(time.Minute), 2*time.Minute)

	a.server.Script(say("Back."))
	testkit.Check(t, a.Runner.Continue(t.Context(), id))
	testkit.Equal(t, a.last(a.wait(id)), "assistant: Back.")
	testkit.Equal(t, a.lastRequest().Last().Text, "Again")
}

func TestARefusedKeyOrAnEmptyAccountIsNotRetried(t *testing.T) {
	a := newApp(t, modelserver.Responses)
	for kind, reply := range map[string]modelserver.Reply{"quota": {Quota: true}, "sign-in": modelserver.Fail(http.StatusUnauthorized, 0)} {
		a.restart()
		before := len(a.server.Requests())
		entries := a.view(a.run("Go", reply)).Page.Entries
		testkit.Equal(t, entries[1].Message.Fault, kind)
		testkit.Equal(t, len(a.server.Requests()), before+1)
	}
}

func TestCallsThatAreCutOffOrInvalidNeverRun(t *testing.T) {
	eachAPI(t, func(t *testing.T, a *app) {
		cut := bash("echo first >> ran").And("bash", args{"command": "echo second >> ran"})
		cut.CutOff = true
		id := a.run("Go", cut, call("bash", args{"cmd": "echo third >> ran"}), call("teleport", nil), say("I give up."))
		testkit.Equal(t, a.file("ran"), "")
		testkit.Contains(t, a.told(id),
			"Not run: the reply hit the output limit", "do not fit the schema", `no tool called "teleport"`, "assistant: I give up.")
	})
}

func TestARepeatedCallIsPointedOutAndThenFails(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	id := a.run("Go", slices.Repeat([]modelserver.Reply{bash("ls")}, 8)...)
	testkit.Contains(t, a.last(id), "note: The model made the same bash call 8 times")
	for i, request := range a.server.Requests() {
		testkit.Equal(t, strings.Contains(request.Last().Text, "the same bash call"), i >= 3)
	}

	polls := slices.Repeat([]modelserver.Reply{call("process", args{"action": "list"})}, 9)
	testkit.Equal(t, a.last(a.run("Watch", append(polls, say("Done."))...)), "assistant: Done.")
}

func TestStopEndsAModelCallAndKeepsItsText(t *testing.T) {
	eachAPI(t, func(t *testing.T, a *app) {
		id := a.start(agent.Auto, "Go", held("Once upon a time"))
		a.awaitLive(id, "Once upo")
		testkit.Check(t, a.Runner.Stop(id))
		a.turn(id, "Go on", say("The end."))
		testkit.Equal(t, a.transcript(id), []string{"user: Go", "assistant: Once upo", "note: Stopped.", "user: Go on", "assistant: The end."})
	})
}

func TestStopEndsTheForegroundCommandAndAnswersEveryCall(t *testing.T) {
	eachAPI(t, func(t *testing.T, a *app) {
		id := a.start(agent.Auto, "Go", call("bash", args{"command": "echo $$ > server; sleep 600", "background": true}).
			And("bash", args{"command": "echo $$ > job; until [ -s server ]; do sleep 0.01; done; echo busy; sleep 600"}).
			And("bash", args{"command": "echo later > ran"}))
		a.awaitLive(id, "busy")
		testkit.Check(t, a.Runner.Stop(id))
		testkit.AwaitEnded(t, strings.TrimSpace(a.file("job")))
		testkit.Equal(t, a.transcript(id)[3:], []string{
			"tool: busy\n[Stopped before it finished.]", "tool: Not run: the work ended before this call began.", "note: Stopped.",
		})
		a.turn(id, "Never mind", say("Fine."))
		testkit.Equal(t, a.last(id), "assistant: Fine.")
		testkit.Equal(t, a.file("ran"), "")
		testkit.Equal(t, a.Tools.ListBackground(t.Context(), id)[0].State, "running")
		testkit.Contains(t, string(a.lastRequest().Raw), "1  Running")
		testkit.Check(t, a.Runner.Delete(t.Context(), id))
		testkit.AwaitEnded(t, strings.TrimSpace(a.file("server")))
	})
}

func TestTheModelCanChangeMidSession(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	servers := []*modelserver.Server{}
	for _, api := range modelserver.APIs() {
		servers = append(servers, modelserver.Start(t, api))
		a.signIn(servers[len(servers)-1])
	}
	a.restart()
	var id int64
	for _, a.server = range append(servers, servers[1]) {
		step := bash("echo " + a.server.Model)
		step.Thinking = "Hmm."
		if id == 0 {
			id = a.run("Go", step, say("Done."))
			a.send(id, post("/thinking high"))
			continue
		}
		testkit.Contains(t, a.send(id, post("/model "+a.server.Model)).Reply, a.server.Model, "thinking high")
		a.turn(id, "Again", step, say("Done."))
		testkit.Equal(t, a.last(id), "assistant: Done.")
		testkit.Equal(t, len(a.lastRequest().Messages), len(a.transcript(id))-1)
	}
}

func TestArchivingAndStopAllEndWhatAnIdleSessionLeftRunning(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	serve := func(name string) int64 {
		id := a.run("Go", call("bash", args{"command": "echo $$ > " + name + "; sleep 600", "background": true}), say("Serving."))
		testkit.Eventually(t, "the server", func() bool { return a.file(name) != "" })
		return id
	}
	archived, other := serve("archived"), serve("other")
	testkit.Check(t, a.Sessions.Archive(archived, true))
	testkit.AwaitEnded(t, strings.TrimSpace(a.file("archived")))
	testkit.Equal(t, a.Tools.ListBackground(t.Context(), other)[0].State, "running")
	testkit.Check(t, a.Runner.StopAll())
	testkit.AwaitEnded(t, strings.TrimSpace(a.file("other")))
}

func TestAGuestsBackgroundCommandEndsWithTheirShare(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	serve := func(name string) modelserver.Reply {
		return call("bash", args{"command": "echo $$ > " + name + "; sleep 600", "background": true})
	}
	id := a.run("Go", serve("owners"), say("Serving."))
	a.invite("g", id)
	a.server.Script(serve("guests"), say("Serving."))
	a.send(id, postBy("g", "Mine too"))
	a.allow()
	a.wait(id)
	testkit.Eventually(t, "the server", func() bool { return a.file("guests") != "" })
	testkit.Check(t, a.Sharing.ShareSession(t.Context(), "g", id, false))
	testkit.AwaitEnded(t, strings.TrimSpace(a.file("guests")))
	left := a.Tools.ListBackground(t.Context(), id)
	testkit.Equal(t, []any{len(left), left[0].ID, left[0].State}, []any{1, 1, "running"})
}
