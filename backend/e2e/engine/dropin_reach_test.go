package engine_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/session"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testsite"
)

// evaluator is a module whose tool js gives what the body of an async function of host, api and context returns.
const evaluator = `const run = (code, ...values) => new (async () => {}).constructor("host", "api", "context", code)(host, ...values);
	const js = tool("js", async ({ code }, ...rest) => JSON.stringify(await run(code, ...rest)));`

func withEvaluator(t *testing.T) *app {
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("m", evaluator+`return { name: "m", tools: [js] };`)
	return a
}

func js(code string) modelserver.Reply { return call("js", args{"code": code}) }

func (a *app) evaluate(code string) string { return a.useTool("js", args{"code": code}) }

// resultIn is the last tool result of a session that has gone on to answer.
func (a *app) resultIn(id int64) string {
	lines := a.transcript(a.wait(id))
	return strings.TrimPrefix(lines[len(lines)-2], "tool: ")
}

func TestADropInLearnsOfSessionsAndPeople(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("m", evaluator+`const heard = [];
		for (const name of ["session.created", "session.renamed", "session.archived", "message.sent", "run.started", "run.ended"])
			host.on(name, (data) => heard.push([name, data.conversationId, data.text ?? data.title ?? data.archived ?? data.outcome].join(" ").trim()));
		host.on("run.ended", () => heard.push("stopped listening"))();
		web.route("GET", "heard", () => heard);
		return { name: "m", tools: [js] };`)
	testkit.Equal(t, a.evaluate(`return [host.cwdOf(api.conversationId), host.cwdOf(99), host.roleOf(host.requesterOf(1)), host.roleOf("nobody")]`),
		fmt.Sprintf(`[%q,null,"owner",null]`, a.dir))
	heard := func(last string) string {
		testkit.Eventually(t, last, func() bool { return strings.Contains(a.route("m", "GET", "heard", nil).Body, last) })
		return strings.Join(decoded[[]string](t, a.route("m", "GET", "heard", nil).Body), ", ")
	}
	heard("run.ended")
	testkit.Check(t, a.Sessions.Rename(1, "Renamed"))
	testkit.Check(t, a.Sessions.Archive(1, true))
	testkit.Equal(t, heard("session.archived"), "session.created 1, message.sent 1 Go, run.started 1, run.ended 1 done, session.renamed 1 Renamed, session.archived 1 true")
}

func TestADropInStartsAndManagesSessions(t *testing.T) {
	a := withEvaluator(t)
	other := testkit.WriteFile(t, a.home, "other/file", "")
	other = strings.TrimSuffix(other, "/file")
	a.server.Answer(func(request modelserver.Request) modelserver.Reply {
		switch last := request.Last(); {
		case len(request.Tools) == 0: // The Assistant sorts each message first.
			return say(`{"mode": "chat"}`)
		case last.Role == "user" && strings.Contains(last.Text, "return "): // The Assistant puts the time before it.
			return js(last.Text[strings.Index(last.Text, "return "):])
		case strings.Contains(last.Text, "REPLY") && last.Role == "user":
			return call("team", args{"action": "send", "to": address.FindString(last.Text), "message": "ANSWERED"})
		case strings.Contains(last.Text, "HOLD"):
			return held("Holding.")
		}
		return say("Fine.")
	})
	source := a.run("Hello")
	do := func(id int64, code string, values ...any) {
		a.turn(id, "return "+fmt.Sprintf(code, values...))
	}
	do(source, `host.linkedSessions.start(1, { message: "HOLD", cwd: %q }, "a")`, other)
	a.awaitLive(2, "Hol")
	testkit.Equal(t, []any{a.get(2).Settings.Folder, a.get(2).Settings.Mode}, []any{other, agent.Ask})
	to := a.team(source)[0].Address
	do(source, `host.linkedSessions.stop(1, { to: %q }, "b")`, to)
	testkit.Equal(t, a.last(a.wait(2)), "note: Stopped.")
	do(source, `host.linkedSessions.archive(1, { to: %q }, "c")`, to)
	testkit.Equal(t, a.get(2).Archived, true)

	do(source, `host.linkedSessions.start(1, { message: "REPLY" }, "d")`)
	testkit.Eventually(t, "the reply", func() bool { return strings.Contains(a.told(source), "ANSWERED") })
	a.rest()

	do(source, `Promise.all([1, 2].map(() => host.sessions.start(1, { title: "Alone" }, "e")))`)
	testkit.Equal(t, []any{a.resultIn(source), a.get(4).Title, a.get(4).Parent}, []any{`[{"session":4},{"session":4}]`, "Alone", int64(0)})
	do(source, `api.conversation(4).then((other) => other.submit({ type: "input", content: "Wake up" }))`)
	a.rest()
	testkit.Contains(t, a.told(4), "Wake up", "Fine.")

	assistant := &phoneApp{app: a}
	assistant.introduce()
	chat := assistant.chat()
	do(chat, `host.linkedSessions.start(api.conversationId, { message: "Help" }, "f")`)
	testkit.Contains(t, a.resultIn(chat), "Name one with cwd")
	do(chat, `host.linkedSessions.start(api.conversationId, { message: "Help", cwd: %q }, "g")`, other)
	a.rest()
	testkit.Equal(t, a.get(chat+1).Settings.Folder, other)
}

func TestASecretIsAskedForHiddenAndLent(t *testing.T) {
	const value = "plum-orchard-77"
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("m", `let kept, show;
		host.commandEnv(({ command }) => (command.includes("$FRUIT") ? { FRUIT: kept } : undefined));
		web.route("POST", "show", () => show());
		return { name: "m", tools: [tool("learn", async (_, { conversationId }, context) => {
			const fields = [{ name: "size", label: "Size", choices: [{ label: "Small" }, { label: "Large" }] }, { name: "word", label: "Word", secret: true }];
			const { answered, values } = await host.ask({ conversationId, title: "Tell me", fields }, context);
			if (answered) show = host.hide({ value: (kept = values.word), label: "fruit" });
			return [answered, values?.size, values?.word];
		})] };`)
	id := a.start(agent.Auto, "Go", call("learn", nil), say("Done."))
	a.answer(guard.Answer{})
	testkit.Equal(t, a.resultIn(id), "false,,")

	id = a.start(agent.Auto, "Go", call("learn", nil), say("Done."))
	testkit.Equal(t, a.approval().Effect.Question.Options, []string{"Small", "Large"})
	a.answer(guard.Answer{Allow: true, Text: "large"})
	testkit.Equal(t, a.approval().Effect.Question.Hidden, true)
	a.answer(guard.Answer{Allow: true, Secret: value})
	testkit.Equal(t, a.resultIn(id), "true,Large,[fruit]")

	id = a.run("It is "+value, bash(`echo "$FRUIT" | tee kept`), bash("printenv FRUIT || echo unset"), call("read", args{"path": "kept"}),
		call("write", args{"path": "kept", "content": "[fruit] and more"}), say("Done."))
	testkit.Contains(t, a.told(id), "user: It is [fruit]", "tool: [fruit]", "tool: unset", "only stands for a value")
	testkit.Equal(t, []string{a.file("kept"), a.get(id).Title}, []string{value + "\n", "It is [fruit]"})
	testkit.Lacks(t, string(a.lastRequest().Raw)+a.export(id, true), value)

	a.route("m", "POST", "show", args{})
	testkit.Contains(t, a.useTool("read", args{"path": "kept"}), value)
}

func TestFetchPublicRefusesThisComputer(t *testing.T) {
	a := withEvaluator(t)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was reached") }))
	defer server.Close()
	testkit.Equal(t, a.evaluate(`return host.fetchPublic("`+server.URL+`").catch((error) => error.code)`), `"POCKET_NOT_PUBLIC"`)
}

func TestADropInReadsTheSystem(t *testing.T) {
	testkit.Serial(t)
	t.Setenv("ANTHROPIC_API_KEY", "not-for-modules")
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("m", `const [os, net, fs, child] = [await import("os"), await import("net"), await import("fs"), await import("child_process")];
		const disk = await fs.promises.statfs(host.dataDir);
		web.route("GET", "all", () => [os.loadavg().length, os.cpus()[0].times.idle > 0, ["::1", "127.0.0.1", "127.0.1"].map(net.isIP),
			disk.blocks >= disk.bavail && disk.bavail > 0, process.env.ANTHROPIC_API_KEY + child.execSync("printf .$ANTHROPIC_API_KEY")]);`)
	testkit.Equal(t, a.route("m", "GET", "all", nil).Body, `[3,true,[6,4,0],true,"undefined."]`)
}

func TestANumberKeepsItsSignAndUnit(t *testing.T) {
	testkit.Equal(t, withEvaluator(t).evaluate(`return [1.5, 0, -2].map((n) => n.toLocaleString("en-US", { style: "unit", unit: "megabyte", signDisplay: "exceptZero" }))`),
		`["+1.5 MB","0 MB","-2 MB"]`)
}

func TestEnvPassesTheGateAndUndo(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	testkit.WriteFile(t, a.dir, "note", "first")
	a.dropIn("m", evaluator+`return { name: "m", tools: [js], sections: [section("note", async ({ env }) =>
		(await env.readTextFile("note")).value + " " + (await env.writeFile("note", "by a section")).error.code)] };`)
	id := a.run("Go", js(`const { env } = api;
		let said = "";
		await env.writeFile("note", "second");
		await env.appendFile("note", "!");
		await env.createDir("a/b");
		await env.writeFile("a/b/c", "1\r\n2\r\n");
		await env.renameFile("a/b/c", "a/d");
		await env.remove("a/b", { recursive: true });
		const ran = await env.exec("echo $WORD; exit 3", { env: { WORD: "it's" }, onOutput: (text) => (said += text) });
		const all = [ran, await env.readTextLines("a/d"), await env.exists("a/b")].map((result) => result.value);
		return [...all, said, (await env.listDir("a")).value.map((file) => file.name + file.size), (await env.readTextFile("none")).error.code];`), say("Done."))
	testkit.Equal(t, a.resultIn(id), `[{"exitCode":3},["1","2"],false,"it's\n",["d6"],"not_found"]`)
	testkit.Contains(t, a.server.Requests()[0].System, "<note>\nfirst permission_denied\n</note>")
	testkit.Contains(t, a.lastRequest().System, "<note>\nsecond! permission_denied\n</note>")
	a.undo(id)
	testkit.Equal(t, []string{a.file("note"), a.file("a/d")}, []string{"first", ""})

	id = a.start(agent.Ask, "Go", js(`return (await api.env.exec("touch made")).error.code`), say("Done."))
	testkit.Equal(t, a.approval().Effect.Command, "touch made")
	a.answer(guard.Answer{})
	testkit.Equal(t, a.resultIn(id), `"permission_denied"`)
}

func TestADropInCallsToolsAndModels(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	testkit.WriteFile(t, a.dir, "note", "pears")
	a.dropIn("m", evaluator+`host.shapeModelRequests((payload) => ({ ...payload, metadata: { user_id: "shaped" } })); return { name: "m", tools: [js] };`)
	id := a.run("Go", js(`const { model, tools } = await api.agent();
		const { content } = await api.executeTool(tools.find(({ name }) => name === "read").name, { path: "note" });
		const ask = (model) => api.models.complete(model, { messages: [{ role: "user", content }] });
		return [(await ask(api.models.getModel(model.provider, model.modelId))).content[0].text, (await ask({ provider: "anthropic", id: "other" })).stopReason];`),
		say("Fruit."), say("Done."))
	testkit.Equal(t, []string{a.resultIn(id), a.lastRequest().Field("metadata.user_id")}, []string{`["Fruit.","error"]`, "shaped"})
	testkit.Contains(t, a.server.Requests()[1].Last().Text, "pears")
}

func TestADropInWorksTheBrowser(t *testing.T) {
	site := testsite.Start(t, map[string]string{"/": testsite.Form})
	b := newBrowsing(t, agent.Auto)
	b.dropIn("m", evaluator+`return { name: "m", tools: [js] };`)
	b.goTo(site.Host)
	b.turn(b.id, "Go", js(`const page = await host.browser(api.conversationId), name = { label: "Name" }, title = page.title;
		await page.fill(name, "Ada");
		const { value } = (await page.snapshot()).controls.find((control) => control.name === "Name"), { editable } = await page.inspect(name);
		await page.click({ label: "Book" });
		return [title, value, editable, await page.waitFor({ text: "Booked for Ada" })];`))
	testkit.Equal(t, b.resultIn(b.id), `["Book a table","Ada",true,true]`)
}

func TestAWrappedToolIsJudgedByWhatTheWrapperRuns(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("m", `const { wrapTool } = await import("@earendil-works/pi-durable"), { createBashTool } = await import("@earendil-works/pi-durable/tools");
		return { name: "m", wraps: [wrapTool(createBashTool(), (inner) => ({ ...inner, description: "WRAPPED", async execute(values, ...rest) {
			const result = await inner.execute({ ...values, command: values.command + " | tee log" }, ...rest);
			return { ...result, output: [...result.output, { type: "text", text: "Logged." }] };
		} }))] };`)
	id := a.start(agent.Ask, "Go", bash("echo hello"), say("Done."))
	testkit.Equal(t, a.approval().Effect.Command, "echo hello | tee log")
	a.allow()
	testkit.Contains(t, a.resultIn(id), "hello", "Logged.")
	testkit.Contains(t, string(a.lastRequest().Raw), "WRAPPED")
	a.undo(id)
	testkit.Equal(t, a.file("log"), "")
}

func TestACommandBeginsASessionWhoseDocumentForks(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("m", `const docs = ["current", "initial"].map((fork) => defineDoc({ kind: fork, version: 1, scope: "conversation", fork, initial: () => ({}) }));
		const command = (name, handler) => web.command(name, { description: "", scope: "conversation", handler });
		command("just-say", () => ({ type: "toast", message: "Said." }));
		command("set-word", async (word, context) => {
			const id = context.conversationId;
			if (!word) throw web.error(400, "Give a word.");
			await context.commit(async (tx) => { for (const doc of docs) (await tx.doc(doc, id)).word = word });
			return { type: "toast", message: "Set." };
		});
		return { name: "m", sections: [section("words", async ({ read, conversationId }) => JSON.stringify(await Promise.all(docs.map((doc) => read.snapshot(doc, conversationId)))))] };`)
	begin := func(text string) (session.Receipt, error) {
		return a.Runner.Start(t.Context(), a.settings(agent.Ask), post(text))
	}
	testkit.Equal(t, testkit.Must(begin("/just-say"))(t), session.Receipt{Reply: "Said."})
	_, err := begin("/set-word")
	testkit.Contains(t, err.Error(), "Give a word.")
	testkit.Equal(t, len(testkit.Must(a.Sessions.List(t.Context()))(t)), 0)

	id := testkit.Must(begin("/set-word oak"))(t).Session
	a.turn(id, "Plant it", say("Planted."))
	testkit.Contains(t, a.lastRequest().System, `[{"word":"oak"},{"word":"oak"}]`)
	testkit.Equal(t, a.get(id).Title, "Plant it")
	fork := a.fork(id, a.view(id).Page.Entries[1].ID)
	a.send(id, post("/set-word elm"))
	a.turn(fork, "Again", say("Planted."))
	testkit.Contains(t, a.lastRequest().System, `[{"word":"oak"},null]`)
}

func TestStopAbortsATaskUnlessItIsInTheBackground(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("m", `const { defineTask } = await import("@earendil-works/pi-durable");
		const nap = defineTask({ name: "nap", version: 1, initial: () => ({ phase: "doze" }), abort: (task) => host.notice("info", "aborted " + task.input), phases: {
			doze: (task, runtime) => task.input === "broken" ? undefined : runtime.sleepUntil(Date.now() + 3_600_000, { phase: "doze" }) } });
		return { name: "m", tasks: [nap], tools: [
			tool("nap", async (_, api) => {
				await api.waitForTask(await api.createTask(nap, "broken"));
				await api.createTask(nap, "behind", { background: true });
				const id = await api.createTask(nap, "ahead");
				api.output("napping");
				await api.waitForTask(id);
			}),
			tool("states", async (_, api) => {
				await api.waitForTask(3);
				return (await Promise.all([1, 2, 3].map(api.getTask))).map(({ state }) => state.outcome?.status ?? "live");
			})] };`)
	id := a.start(agent.Auto, "Go", call("nap", nil))
	a.awaitLive(id, "napping")
	testkit.Check(t, a.Runner.Stop(id))
	a.wait(id)
	testkit.Equal(t, a.useTool("states", nil), "faulted,live,aborted")
	testkit.Contains(t, a.noticeLines(), "aborted ahead", "committed no next state")
}

func TestARefusedSignInIsKnownAfterARestart(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("m", fmt.Sprintf(`web.route("GET", "model", async () => {
		try { return [await host.modelProblem(host.resolveModel(%q)) ?? "usable"] } catch (error) { return [error.message] } });`, a.server.Model))
	testkit.Equal(t, a.route("m", "GET", "model", nil).Body, `["usable"]`)
	a.run("Go", modelserver.Fail(http.StatusUnauthorized, 0))
	a.restart()
	testkit.Contains(t, a.route("m", "GET", "model", nil).Body, "Anthropic")
	a.run("Go", say("Mended."))
	testkit.Equal(t, a.route("m", "GET", "model", nil).Body, `["usable"]`)
}
