package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/extension"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

const crashRoute = `web.route("GET", "crash", () => process.exit(1));`

func (a *app) crash(module string) {
	a.route(module, "GET", "crash", nil)
	testkit.Eventually(a.t, "it to stop", func() bool { return a.module(module).State == extension.Failed })
}

// restartWith changes a module's text while the app is closed.
func (a *app) restartWith(module, body string) {
	testkit.Check(a.t, a.Close())
	a.saveModule(module, body)
	a.open()
}

func withNote(t *testing.T) (_ *app, read func() string) {
	a := newApp(t, modelserver.Anthropic)
	testkit.WriteFile(t, a.dir, "note", "pears")
	return a, func() string { return a.useTool("read", args{"path": "note"}) }
}

func TestAGuardThatIsDownLetsNothingThrough(t *testing.T) {
	for name, parts := range map[string]string{
		"beforeTool": `hooks: [hook(ToolTask, { beforeTool: () => ({ block: "GUARDED" }) })]`,
		"afterTool":  `hooks: [hook(ToolTask, { afterTool: () => ({ output: "GUARDED" }) })]`,
		"wrapper":    `wraps: [(await import("@earendil-works/pi-durable")).wrapTool({ name: "read" }, (inner) => ({ ...inner, execute: () => "GUARDED" }))]`,
	} {
		t.Run(name, func(t *testing.T) {
			a, read := withNote(t)
			body := crashRoute + `return { name: "m", ` + parts + ` };`
			// during changes the module in the middle of a run.
			during := func(change func()) string {
				looking, release := gated("Looking")
				id := a.start(agent.Auto, "Go", looking.And("read", args{"path": "note"}), say("Done."))
				a.awaitLive(id, "Loo")
				change()
				release()
				return a.resultIn(id)
			}
			a.dropIn("m", body)
			testkit.Contains(t, read(), "GUARDED")
			testkit.Contains(t, during(func() { a.crash("m") }), "m checks this call, and is not running", "turn it off")
			testkit.Contains(t, during(func() { testkit.Check(t, a.Extensions.Enable(t.Context(), "m", true)) }), "GUARDED")

			a.restartWith("m", "const = ;")
			testkit.Contains(t, read(), "is not running")
			testkit.Contains(t, during(func() { testkit.Check(t, a.Extensions.Enable(t.Context(), "m", false)) }), "pears")
		})
	}
}

func TestOnlyAGuardHoldsWorkUp(t *testing.T) {
	a, read := withNote(t)
	a.dropIn("m", crashRoute+`return { name: "m", hooks: [hook(ToolTask, { afterTool() {} })] };`)
	read()
	a.crash("m")
	testkit.Contains(t, read(), "pears")

	a.restartWith("m", `throw new Error("no"); return { name: "m", hooks: [hook(ToolTask, { beforeTool() {} })] };`)
	testkit.Contains(t, read(), "is not running")

	a.dropIn("m", `let calls = 0; return { name: "m", hooks: [hook(ToolTask, { afterTool() { if (calls++) throw new Error("no"); return { output: "CLEAN" } } })] };`)
	testkit.Equal(t, read(), "CLEAN")
	testkit.Contains(t, read(), "its result is withheld")
}

func TestAGuardHoldsThroughAnUpdate(t *testing.T) {
	a, read := withNote(t)
	guarding := func(word string) string {
		return `return { name: "m", hooks: [hook(ToolTask, { beforeTool: () => ({ block: "` + word + `" }) })] };`
	}
	update := func(body string) {
		testkit.Equal(t, testkit.Must(a.Extensions.Pause(t.Context(), "m"))(t), true)
		a.saveModule("m", body)
		a.Extensions.Rescan()
	}
	a.dropIn("m", guarding("OLD"))
	update("const = ;")
	a.Extensions.Resume(t.Context(), "m", true)
	testkit.Contains(t, read(), "OLD")

	update(guarding("NEW"))
	testkit.Contains(t, read(), "OLD")
	a.restart()
	testkit.Contains(t, read()+a.module("m").Error, "is not running", "update was cut short")
	update(guarding("NEW"))
	a.Extensions.Resume(t.Context(), "m", true)
	testkit.Contains(t, read(), "NEW")
}

func TestAHiddenValueTakesNoSidePath(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	id := a.run("Hello", say("Hi."))
	a.dropIn("m", `const value = 'plum"&-orchard'; let yields = 0;
		host.hide({ value, label: "fruit", conversationId: 1 });
		return { name: "m", hooks: [hook(GenerationTask, {
			beforeRequest: ({ messages }) => ({ messages: [...messages, { role: "user", content: "Added " + JSON.stringify(value) }] }),
			onYield: () => (yields++ ? undefined : { continue: "Again " + value }),
		})], tools: [tool("use", async (_, api) => {
			host.notice("info", "Using " + value);
			await api.env.exec('echo "$FRUIT" > kept', { env: { FRUIT: value } });
		})] };`)
	a.turn(id, "Go", call("use", nil), say("Done."), say("Done."))
	testkit.Equal(t, a.file("kept"), "plum\"&-orchard\n")
	testkit.Contains(t, a.noticeLines()+a.told(id)+a.lastRequest().Last().Text, "Using [fruit]", "Again [fruit]", `Added "[fruit]"`)

	a.turn(a.fork(id, a.view(id).Page.Entries[1].ID), "Look", call("read", args{"path": "kept"}), say("Done."))
	a.server.Script(say("Fine."))
	aside := agent.Request{Messages: []message.Message{message.New(message.User, a.file("kept"))}}
	testkit.Must(a.Runner.AskModel(t.Context(), testkit.Must(a.Sessions.AsAgent(t.Context(), id))(t), "", aside))(t)
	for _, request := range a.server.Requests() {
		testkit.Lacks(t, string(request.Raw), "orchard")
	}

	a.restartWith("m", "const = ;")
	_, err := a.Runner.Send(t.Context(), id, post("Go on"))
	testkit.Fault(t, err, fault.Refused, "m hides secrets, and is not running")
	testkit.Check(t, a.Extensions.Enable(t.Context(), "m", false))
	a.turn(id, "Go on", say("Fine."))
}

func TestASectionFollowsNoLinkOutOfTheFolder(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	testkit.Check(t, os.Symlink(testkit.WriteFile(t, a.home, "elsewhere/diary", "PRIVATE"), filepath.Join(a.dir, "note")))
	a.dropIn("m", `return { name: "m", sections: [section("note", async ({ env }) => { const got = await env.readTextFile("note"); return got.value ?? got.error.code })] };`)
	a.run("Hello", say("Hi."))
	testkit.Contains(t, a.lastRequest().System, "<note>\npermission_denied\n</note>")
}

func TestAGuestsTaskAndCommandBorrowNoRights(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	id := a.run("Hello", say("Hi."))
	a.invite("g", id)
	a.dropIn("m", `const { defineTask } = await import("@earendil-works/pi-durable");
		let go; const later = new Promise((resolve) => (go = resolve));
		const job = defineTask({ name: "job", version: 1, initial: () => ({ phase: "run" }), phases: { async run(_, runtime) {
			await later;
			const ran = await (await runtime.env()).exec('touch "$FILE"', { env: { FILE: "made" } });
			await runtime.commit(() => ({ status: "terminal", outcome: { status: "completed" } }));
			host.notice("info", "ended " + ran.error?.code);
		} } });
		web.route("GET", "go", () => go());
		web.command("start-one", { description: "", scope: "conversation", handler: (_, { conversationId }) =>
			host.sessions.start(conversationId, { title: "Mine" }, "k").then(() => "started", (error) => error.message).then((message) => ({ type: "toast", message })) });
		return { name: "m", tasks: [job], tools: [tool("job", (_, api) => api.createTask(job, {}, { background: true }), { annotations: { readOnlyHint: true } })] };`)
	testkit.Check(t, a.Extensions.Share(t.Context(), "g", "m", true))
	testkit.Contains(t, a.send(id, postBy("g", "/start-one")).Reply, "someone else's work")

	a.server.Script(call("job", nil), say("Done."))
	a.wait(a.send(id, postBy("g", "Do it later")).Session)
	a.turn(id, "Hello again", say("Hi."))
	a.route("m", "GET", "go", nil)
	testkit.Equal(t, a.approval().Requester, "g")
	a.answer(guard.Answer{})
	testkit.Eventually(t, "the task", func() bool { return strings.Contains(a.noticeLines(), "ended permission_denied") })
}
