package window_test

import (
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

func spawnScout(model string) modelserver.Reply {
	return modelserver.Call("subagent", object{"action": "spawn", "name": "scout", "message": "List the dead links", "model": model})
}

// scriptFamily gives a parent and its subagents their own replies, however their requests interleave.
func scriptFamily(server *modelserver.Server, parent, subagent []modelserver.Reply) {
	server.Answer(func(request modelserver.Request) modelserver.Reply {
		replies := subagent
		if slices.Contains(request.Tools, "subagent") {
			replies = parent
		}
		for _, m := range request.Messages {
			if m.Role == "assistant" && len(replies) > 1 {
				replies = replies[1:]
			}
		}
		return replies[0]
	})
}

func TestASubagentGetsAnotherModelOnceItIsTicked(t *testing.T) {
	const small = "claude-haiku-4-5-20251001"
	p, desk, server := openWithModel(t)
	finish := make(chan struct{})
	scriptFamily(server,
		[]modelserver.Reply{spawnScout(small), modelserver.Say("I may not."), spawnScout(small), modelserver.Say("It is looking."), modelserver.Say("Two links are dead.")},
		[]modelserver.Reply{modelserver.Call("write", object{"path": "dead.txt", "content": "/old\n/older\n"}), {Text: "I found two, and listed them.", Hold: finish}})
	p.start("Check the links")
	p.WaitText("I may not.")
	refusal := server.Requests()[1].Last().Text
	testkit.Contains(t, refusal, small, "Menu → Providers → Models for subagents")
	testkit.Lacks(t, strings.ReplaceAll(refusal, small, ""), "claude", "anthropic")
	testkit.Equal(t, p.count(".session-item"), 1)
	p.inspect("subagent-refused")

	p.Click("Models for subagents")
	p.Wait("document.activeElement.ariaLabel === 'Search models for subagents' && document.activeElement.getBoundingClientRect().bottom < innerHeight")
	p.Type("haiku")
	p.Click("anthropic/" + small)
	p.Click("Linked sessions")
	p.Wait("(await go.bindings.Providers.SubagentModels())?.length === 1 && document.querySelector('.sought-section:last-child [role=switch][aria-checked=true]')")
	p.inspect("subagent-models")
	p.closeDialog()

	p.say("Try again")
	p.WaitText("It is looking.")
	p.awaitIn(".subagent", "Working")
	p.awaitIn(".subagent", "anthropic/"+small+" · <$0.01")
	p.Wait("document.querySelector('.session-item[data-child=true] [aria-label=Working]')")
	p.inspect("subagent-working")
	p.Click("Open scout")
	p.WaitText("I found")
	p.inspect("subagent-own")
	p.Click("Back to Check the links")
	close(finish)
	p.awaitIn(".report", "I found two, and listed them.")
	p.WaitText("Two links are dead.")
	requests := server.Requests()
	testkit.Equal(t, slices.ContainsFunc(requests, func(r modelserver.Request) bool { return r.Model == small }), true)
	testkit.Equal(t, slices.Contains(requests[len(requests)-1].Tools, "team"), true)

	p.Click("Changes")
	p.awaitIn(".changes .turn-title", "scout")
	p.awaitIn(".changes .diffs", "/older")
	p.inspect("subagent-changes")
	p.Click("Undo turn")
	p.Click("Undo and delete")
	awaitFile(t, desk, "dead.txt", "")
}

func TestASubagentIsStoppedFromItsCard(t *testing.T) {
	p, _, server := openWithModel(t)
	scriptFamily(server, []modelserver.Reply{spawnScout(""), modelserver.Say("It is looking.")}, []modelserver.Reply{{Text: "Looking.", Hold: make(chan struct{})}})
	p.start("Check the links")
	p.WaitText("It is looking.")
	p.awaitIdle()
	p.Click("Stop scout")
	p.awaitIn(".report", "Stopped")
	p.awaitIn(".subagent", "Idle")
	p.Click("Allow other models")
	p.Wait("document.activeElement.ariaLabel === 'Search models for subagents'")
}

func TestAReportWaitsAtALimitAcrossARestart(t *testing.T) {
	p, desk, server := openWithModel(t)
	finish := make(chan struct{})
	scriptFamily(server, []modelserver.Reply{spawnScout(""), modelserver.Say("It is looking."), modelserver.Say("Two links are dead.")},
		[]modelserver.Reply{{Text: "I found two.", Hold: finish, Usage: modelserver.Usage{Input: 1000, Output: 40_000}}})
	p.start("Check the links")
	p.WaitText("It is looking.")
	p.Click("Cost:")
	p.setLimit("0,50")
	close(finish)
	isHeld := func(p person) {
		p.awaitIn(".dock .callout", "has reached the spend limit of $0.50")
		p.awaitIn(".queue", "Report from scout")
		p.awaitIn(".session-cost", "of $0.50")
		p.Wait(`document.querySelector('.sidebar [aria-label="At a spend limit"]')`)
		testkit.Equal(t, len(server.Requests()), 3)
	}
	isHeld(p)
	p.Kill()

	p = open(t, desk)
	p.Resize(900, 600)
	p.Click("Check the links")
	isHeld(p)
	p.inspect("held")
	p.Click("Raise limit")
	p.inspect("limit-dialog")
	p.setLimit("5")
	p.WaitText("Two links are dead.")
	p.awaitIdle()
	testkit.Equal(t, []int{p.count(".report"), p.count(".queue"), p.count(".dock .callout"), len(server.Requests())}, []int{1, 0, 0, 4})
	testkit.Equal(t, strings.Count(string(server.Requests()[3].Raw), "I found two."), 1)
	testkit.Equal(t, window.Eval[string](p.Window, "document.activeElement.id"), "message")
}

func TestHeldWorkIsStopped(t *testing.T) {
	desk := window.NewDesktop(t)
	server := desk.UseModel(modelserver.Anthropic)
	server.Script(modelserver.Say("Hello."), modelserver.Call("search", object{"glob": "*"}))
	desk.Must("run", "Look around")
	desk.Must("limit", "1", "0.0005")
	testkit.Equal(t, desk.Run("run", "--session", "1", "Go on").Status, 1)
	p := open(t, desk)
	p.Click("Look around")
	p.awaitIn(".dock .callout", "spend limit of $0.0005")
	p.Click("Stop")
	p.WaitText("Stopped.")
	p.Wait(`!document.querySelector('.dock .callout, [aria-label="At a spend limit"]')`)
}
