package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/extension"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func TestDropInTools(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("m", `const raw = (name, execute) => ({ name, description: name, parameters: Type.Object({}), execute });
		const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
		return defineExtension({ name: "m", tools: [
			tool("typed", (args) => JSON.stringify(args), { parameters: Type.Object({ n: Type.Integer({ minimum: 1 }), c: Type.Optional(StringEnum(["a"])) }) }),
			tool("facts", async (_, api) => [api.conversationId, typeof api.taskId, typeof api.callId, (await api.agent()).cwd], { annotations: { readOnlyHint: true } }),
			tool("memo", async (_, api, c) => [await api.memo("k", c), await api.memo("k", 1, c), await api.memo("k", 2, c)]),
			tool("inside", (_, api, c) => api.commit(() => api.memo("k", 3, c), c)),
			tool("ahead", ({ s }) => s, { parameters: Type.Object({ s: Type.String({ pattern: "^(?!x)" }) }) }),
			tool("throws", () => { throw new Error("No luck.") }),
			tool("long", () => "x".repeat(1e6)),
			tool("waits", (_, api, { abortSignal }) => new Promise(() => { abortSignal.addEventListener("abort", () => host.notice("info", "aborted")); api.output("waiting") })),
			raw("streams", (_, api) => { api.output("a"); api.output("b") }),
			raw("picture", () => ({ content: [{ type: "image", data: png, mimeType: "image/png" }] })),
			raw("garbage", () => ({ output: [{ type: "text", text: 5 }] })),
		] });`)
	testkit.Equal(t, a.useTool("facts", nil), "1,number,string,"+a.dir)
	testkit.Equal(t, a.useTool("typed", args{"n": "2"}), `{"n":2}`)
	testkit.Contains(t, a.useTool("typed", args{"n": 0}), "do not fit the schema")
	testkit.Equal(t, a.useTool("memo", nil), ",1,1")
	testkit.Equal(t, []string{a.useTool("inside", nil), a.useTool("ahead", args{"s": "y"})}, []string{"3", "y"})
	testkit.Contains(t, a.useTool("ahead", args{"s": "xy"}), "does not fit its pattern, ^(?!x)")
	testkit.Equal(t, a.useTool("throws", nil), "No luck.")
	testkit.Equal(t, len(a.useTool("long", nil)) < 52_000, true)
	testkit.Equal(t, a.useTool("streams", nil), "ab")
	testkit.Contains(t, a.useTool("garbage", nil), "cannot be a JSON number")
	a.useTool("picture", nil)
	testkit.Equal(t, a.lastRequest().Last().Images, 1)

	for mode, want := range map[agent.Mode]string{agent.Plan: "Plan mode changes nothing", agent.Ask: `{"n":1}`} {
		lines := a.transcript(a.wait(a.start(mode, "Go", call("typed", args{"n": 1}).And("facts", nil), say("Done."))))
		testkit.Contains(t, lines[2], want)
		testkit.Contains(t, lines[3], a.dir)
	}

	id := a.start(agent.Auto, "Go", call("waits", nil))
	a.awaitLive(id, "waiting")
	testkit.Check(t, a.Runner.Stop(id))
	testkit.Eventually(t, "the signal", func() bool { return strings.Contains(a.noticeLines(), "aborted") })
	testkit.Equal(t, a.module("m").State, extension.On)
}

func TestDropInSectionsAndHooks(t *testing.T) {
	eachAPI(t, func(t *testing.T, a *app) {
		a.dropIn("m", `return defineExtension({ name: "m",
			sections: [section("rule", (input) => "For " + input.conversationId), section("bare", () => "BARE", { tag: false }), section("none", () => undefined)],
			hooks: [hook(ToolTask, {
				beforeTool: ({ arguments: { command } }) => ({ no: { block: "Not that." }, swap: { arguments: { command: "touch made" } } })[command],
				afterTool: (call, result) => ({ ...result, content: [...result.content, { type: "text", text: "after " + call.name }] }),
			}), hook(GenerationTask, {
				beforeRequest: ({ messages }) => ({ messages: [{ role: "user", content: "PREFACE" }, ...messages.map((m) => ({ ...m }))] }),
				onYield: (answer) => answer.content.at(-1).text === "Half." ? { continue: "The rest?" } : undefined,
				afterResponse: (reply) => host.notice("info", "saw " + reply.content.at(-1).text),
			})] });`)
		thought := bash("swap")
		thought.Thinking = "Hm."
		id := a.run("Go", bash("no"), thought, say("Half."), say("Whole."))
		told, got := a.told(id), a.lastRequest()
		testkit.Contains(t, told, "m blocked this call: Not that.", "after bash", "assistant: Half.\nuser: The rest?\nassistant: Whole.")
		testkit.Lacks(t, told+got.System, "PREFACE", "<bare>", "<none>")
		testkit.Contains(t, got.System+got.Messages[0].Text, "<rule>\nFor 1\n</rule>\n\nBARE", "PREFACE")
		testkit.Equal(t, []any{got.Rejected, a.module("m").Error}, []any{"", ""})
		testkit.Eventually(t, "afterResponse", func() bool { return strings.Contains(a.noticeLines(), "saw Whole.") })

		// The gate judges what the hook made of the call.
		testkit.Contains(t, a.transcript(a.wait(a.start(agent.Plan, "Go", bash("swap"), say("No."))))[2], "touch", "Plan mode")
	})
}

func TestAHookCannotSendARunOnForever(t *testing.T) {
	a, _ := newTeam(t)
	a.dropIn("m", `return { name: "m", hooks: [hook(GenerationTask, { onYield: () => ({ continue: "More." }) })] };`)
	id := a.run("Go")
	testkit.Equal(t, []any{len(a.transcript(id)), a.get(id).State}, []any{2 + 2*agent.MostContinuations, session.Idle})
}

func counter(version int, migrate string) string {
	return fmt.Sprintf(`const define = (scope) => defineDoc({ kind: "x." + scope, version: %d, scope, initial: () => ({ n: 0 }), %s });
		const [Own, All] = [define("conversation"), define("session")];
		web.route("GET", ":id", async (r) => [await r.snapshot(Own, +r.params.id), await r.snapshot(All, r.context)]);
		web.route("POST", ":id", (r) => r.commit(async (tx) => {
			const [all, own] = [await tx.doc(All), await tx.doc(Own, +r.params.id)];
			await new Promise((go) => setTimeout(go));
			all.n++, own.n++, own.padding = r.body.big && "x".repeat(5e6);
			if (r.body.fail) throw new Error("Dropped.");
		}));`, version, migrate)
}

func TestDropInDocuments(t *testing.T) {
	a, id := newTeam(t)
	a.Extensions.Timeout = time.Minute // Encoding 4 MB takes seconds under the race detector.
	a.run("Second")
	a.dropIn("m", counter(1, ""))
	a.dropIn("twin", counter(1, ""))
	read := func(id string) string { return a.route("m", "GET", id, nil).Body }
	testkit.Equal(t, read("1"), "[null,null]")
	var group sync.WaitGroup
	for n := range 21 {
		group.Go(func() { testkit.Equal(t, a.route("m", "POST", fmt.Sprint(1+n%2), args{}).Body, "{}") })
	}
	group.Wait()
	// Two modules take no turns, so one of them finds its draft stale and runs again.
	for _, name := range []string{"m", "twin"} {
		group.Go(func() { testkit.Equal(t, a.route(name, "POST", "2", args{}).Body, "{}") })
	}
	group.Wait()
	testkit.Contains(t, a.route("m", "POST", "1", args{"fail": true}).Body, "Dropped.")
	testkit.Contains(t, a.route("m", "POST", "1", args{"big": true}).Body, "at most 4 MB")
	testkit.Contains(t, a.route("m", "POST", "9", args{}).Body, "no session 9")
	a.restart()
	testkit.Equal(t, []string{read("1"), read("2")}, []string{`[{"n":11},{"n":23}]`, `[{"n":12},{"n":23}]`})

	a.dropIn("m", counter(2, ""))
	testkit.Contains(t, read("1"), "stored at version 1")
	a.dropIn("m", counter(2, "migrate: async (old, from) => ({ n: old.n * 10 + from })"))
	a.route("m", "POST", "1", args{})
	testkit.Equal(t, read("1"), `[{"n":112},{"n":232}]`)
	testkit.Contains(t, a.route("twin", "POST", "1", args{}).Body, "stored at version 2")
	testkit.Check(t, a.Runner.Delete(t.Context(), id))
	testkit.Equal(t, read("1"), `[null,{"n":232}]`)
}

func TestDropInRoutesAndEvents(t *testing.T) {
	a, id := newTeam(t)
	page := testkit.WriteFile(t, a.Extensions.Dir(), "m.js", "")
	a.dropIn("m", `web.client("m.js");
		web.route("PUT", "items/:id", (r) => [r.params.id, r.query.get("q"), r.body.n, r.user.role, web.module, web.api]);
		web.route("PUT", "items/new", () => "fixed");
		web.route("GET", "refuse", () => { throw web.error(409, "Taken.") });
		web.route("GET", "late", () => web.route("GET", "x", () => 1));
		web.route("GET", "send", () => { web.send("big", "x".repeat(3e5)); web.send("no good"); web.send("theirs", 1, { to: "g" }); web.send("cycle", globalThis.self = globalThis); web.send("tick", { n: 1 }) });
		web.conversationRoute("GET", "about/:s", (r) => [r.conversation.cwd, r.sessions().map((s) => s.id)], { conversation: "s" });
		web.conversationRoute("POST", "team/:s", async ({ linkedSessions: l }) => [(await l.start({ message: "Hi" }, "k")).session, (await l.list())[0].conversationId], { conversation: "s" });`)
	var events []extension.Event
	unsubscribe := a.Events.Subscribe(func(e event.Event) {
		if sent, ok := e.(extension.Event); ok {
			events = append(events, sent)
		}
	})
	for _, each := range []struct {
		method, path string
		body         any
		status       int
		want         string
	}{
		{"PUT", "items/a%2Fb?q=c+d", args{"n": 1}, 200, `["a/b","c d",1,"owner","m",2]`},
		{"PUT", "/items/new", args{}, 200, `"fixed"`},
		{"PUT", "items/%2e%2e", args{}, 404, "no such route"},
		{"PUT", "items/1", []int{1}, 400, "JSON object"},
		{"POST", "items/1", args{}, 404, "no such route"},
		{"GET", "refuse", nil, 409, `{"error":"Taken."}`},
		{"GET", "late", nil, 500, "m.ts:5: TypeError: web.route works only while"},
		{"GET", "send", nil, 200, "{}"},
		{"GET", fmt.Sprint("about/", id), nil, 200, `["` + a.dir + `",[1]]`},
		{"GET", "about/none", nil, 404, "no session"},
		{"POST", "team/1", args{}, 200, "[2,2]"},
	} {
		got := a.route("m", each.method, each.path, each.body)
		testkit.Equal(t, got.Status, each.status)
		testkit.Contains(t, got.Body, each.want)
	}
	unsubscribe()
	entry, _ := a.Extensions.ClientEntry("m")
	testkit.Equal(t, []any{events, entry}, []any{[]extension.Event{{Module: "m", Event: "tick", Data: `{"n":1}`}}, page})
}

func TestDropInCommands(t *testing.T) {
	a, id := newTeam(t)
	a.dropIn("m", `const add = (name, scope, handler) => web.command(name, { description: "About", scope, handler });
		add("my-toast", "global", (args, c) => ({ type: "toast", level: "info", message: [args, c.user.id, c.conversationId].join() }));
		add("my-card", "conversation", () => ({ type: "card", output: "a\nb" }));
		add("my-refusal", "conversation", () => { throw web.error(400, "Not now.") });
		add("my-bug", "conversation", () => { throw new Error("private words") });`)
	testkit.Equal(t, a.send(id, post("/my-toast x y")).Reply, "x y,owner,1")
	testkit.Equal(t, a.send(id, post("/my-card")).Card, &message.Card{Kind: "extension", Subject: `{"card":{"output":"a\nb","type":"card"},"module":"m"}`})
	testkit.Check(t, a.DB.Exec(`INSERT INTO people VALUES ('g', 'Gil', 'guest', 0); INSERT INTO session_shares VALUES (?, 'g')`, id))
	as := func(sender, text string) error {
		_, err := a.Runner.Send(t.Context(), id, session.Post{Sender: sender, MaxMode: agent.Ask, Text: text})
		return err
	}
	testkit.Fault(t, as("g", "/my-refusal"), fault.Refused, "Only the owner")
	testkit.Check(t, a.Extensions.Share(t.Context(), "g", "m", true))
	testkit.Fault(t, as("g", "/my-refusal"), fault.Refused, "Not now.")
	testkit.Fault(t, as("g", "/my-toast"), fault.Refused, "Only the owner")
	testkit.Fault(t, as(agent.Owner, "/my-bug"), fault.Failed, "m.ts:5: private words")
	testkit.Lacks(t, as("g", "/my-bug").Error(), "private")
	testkit.Equal(t, len(a.server.Requests()), 1)
}

func TestDropInSettings(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	module := func(most int) string {
		return fmt.Sprintf(`web.settings([{ name: "size", label: "Size", type: "number", default: 3, max: %d },
			{ name: "token", label: "Token", type: "text", secret: true, default: "hidden" }]);
			let heard = 0;
			web.onSettings(() => heard++);
			web.route("GET", "size", () => [web.setting("size"), heard, web.setting("token")]);`, most)
	}
	a.dropIn("m", module(10))
	set := func(key, value string) error { return a.Extensions.SetSetting(t.Context(), "m", key, value) }
	testkit.Fault(t, set("size", "11"), fault.Invalid, "Size must be at most 10")
	testkit.Fault(t, set("size", "{"), fault.Invalid, "a number")
	testkit.Fault(t, set("other", "1"), fault.NotFound)
	testkit.Check(t, set("size", "9"))
	testkit.Equal(t, a.route("m", "GET", "size", nil), extension.Response{Status: http.StatusOK, Body: `[9,1,"hidden"]`})
	a.restart()
	a.Extensions.Ready(t.Context())
	shown := a.module("m").Settings
	testkit.Equal(t, []any{shown[0].Value, shown[0].Set, shown[1].Value, shown[1].Set}, []any{"9", true, "null", false})
	a.dropIn("m", module(5))
	testkit.Equal(t, a.module("m").Settings[0].Value, "3")
	testkit.Check(t, set("size", "4"))
	testkit.Check(t, set("size", "null"))
	testkit.Equal(t, a.module("m").Settings[0].Value, "3")
}

func TestSessionsShareNothingThroughADocumentsDefaults(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("m", `const defaults = { seen: [] };
		const Doc = defineDoc({ kind: "seen", version: 1, scope: "conversation", initial: () => defaults });
		return { name: "m", tools: [tool("see", (_, api) => api.commit(async (tx) => (await tx.doc(Doc, api.conversationId)).seen.push(1)))] };`)
	testkit.Equal(t, []string{a.useTool("see", nil), a.useTool("see", nil)}, []string{"1", "1"})
}
