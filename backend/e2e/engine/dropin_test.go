package engine_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/extension"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

// prelude is on a module's first line, so that the lines below keep their numbers.
const prelude = `import { Type, StringEnum } from "@earendil-works/pi-ai";` +
	`import { defineDoc, defineExtension, defineTool, section, hook, ToolTask, GenerationTask } from "@earendil-works/pi-durable";` +
	`const tool = (name, run, more) => defineTool({ name, description: name, parameters: Type.Object({}), ...more,` +
	`async execute(...all) { return { output: [{ type: "text", text: String(await run(...all)) }] } } });`

// saveModule writes a module whose default export has this body.
func (a *app) saveModule(name, body string) {
	// In one step, or the watcher could find half a file while a test saves again and again.
	draft := testkit.WriteFile(a.t, a.Extensions.Dir(), "_draft", prelude+"export default async function (host, web) {"+body+"\n}")
	testkit.Check(a.t, os.Rename(draft, filepath.Join(a.Extensions.Dir(), name+".ts")))
}

func (a *app) dropIn(name, body string) {
	a.t.Helper()
	a.saveModule(name, body)
	testkit.Check(a.t, a.Extensions.Enable(a.t.Context(), name, true))
}

func (a *app) module(name string) extension.Info {
	a.t.Helper()
	list := a.Extensions.List()
	index := slices.IndexFunc(list, func(info extension.Info) bool { return info.Name == name })
	if index < 0 {
		a.t.Fatalf("no module %s in %v", name, list)
	}
	return list[index]
}

func (a *app) route(name, method, path string, body any) extension.Response {
	return a.Extensions.Request(a.t.Context(), name, method, path, 0, string(testkit.Must(json.Marshal(body))(a.t)))
}

// useTool has a new session call a tool, and returns the result that the model got.
func (a *app) useTool(name string, arguments args) string {
	a.t.Helper()
	a.run("Go", call(name, arguments), say("Done."))
	return a.lastRequest().Last().Text
}

func (a *app) noticeLines() string {
	var lines []string
	for _, each := range testkit.Must(a.Notices.List(a.t.Context()))(a.t) {
		lines = append(lines, string(each.Level)+": "+each.Message)
	}
	return strings.Join(lines, "\n")
}

func greeting(word string) string {
	return `return defineExtension({ name: "greeter", tools: [tool("greet", () => "` + word + `")] });`
}

func TestADropInStartsOffAndStaysAsItWasLeft(t *testing.T) {
	testkit.Serial(t)
	a := newApp(t, modelserver.Anthropic)
	dir, marker := a.Extensions.Dir(), `host.notice("info", "it ran");`
	testkit.WriteFile(t, dir, "my-greeter.ts", "\ufeff/**\r\n * Says hello to v1.2 people. And more.\r\n */\r\n"+prelude+"export default (host) => {"+marker+greeting("hello")+"}")
	for _, other := range []string{"_helper.ts", "my-greeter.js", "a.test.ts", "b.d.ts", ".#c.ts", "d.txt", "folder.ts/index.js"} {
		testkit.WriteFile(t, dir, other, "")
	}
	testkit.Check(t, a.Start(t.Context()))
	testkit.Contains(t, a.useTool("greet", nil), "no tool called")
	info := a.Extensions.List()[0]
	testkit.Equal(t, []any{info.Title, info.Description, info.State, a.Extensions.List()[1].Builtin}, []any{"My greeter", "Says hello to v1.2 people.", extension.Off, true})
	testkit.Lacks(t, a.noticeLines()+stacks(), "it ran", "extension/engine.", "fsnotify")
	testkit.Contains(t, string(testkit.Must(os.ReadFile(filepath.Join(dir, "_pocket.d.ts")))(t)), "interface Host")

	testkit.Check(t, a.Extensions.Enable(t.Context(), "my-greeter", true))
	a.restart()
	testkit.Equal(t, a.useTool("greet", nil), "hello")
	testkit.Check(t, a.Extensions.Enable(t.Context(), "my-greeter", false))
	testkit.Contains(t, a.useTool("greet", nil), "no tool called")
	testkit.Eventually(t, "the runtime and the watcher to end", func() bool {
		return !strings.Contains(stacks(), "extension/engine.") && !strings.Contains(stacks(), "fsnotify")
	})
	testkit.Fault(t, a.Extensions.Enable(t.Context(), "../my-greeter", true), fault.NotFound, "no extension")
}

func TestSavingReloadsAndABrokenSaveKeepsTheOldVersion(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	dir := a.Extensions.Dir()
	after := func(what string, change func()) extension.Info {
		t.Helper()
		before := a.module("m")
		change()
		testkit.Eventually(t, what, func() bool { now := a.module("m"); return now.Version != before.Version || now.Error != before.Error })
		return a.module("m")
	}
	a.dropIn("m", greeting("one"))
	after("the edit", func() { a.saveModule("m", greeting("two")) })
	testkit.Equal(t, a.useTool("greet", nil), "two")

	broken := after("the syntax error", func() { a.saveModule("m", "\n\nconst = ;") })
	testkit.Equal(t, []any{broken.State, strings.HasPrefix(broken.Error, "m.ts:3: ")}, []any{extension.On, true})
	testkit.Equal(t, after("the throw", func() { a.saveModule("m", "\nthrow new Error('no');") }).Error, "m.ts:2: no")
	testkit.Equal(t, a.useTool("greet", nil), "two")
	testkit.Contains(t, a.noticeLines(), "earlier version stays on: m.ts:2: no")

	importing := `const { word } = await import("./_word.ts"); web.client("page"); return defineExtension({ name: "g", tools: [tool("greet", () => word)] });`
	testkit.WriteFile(t, dir, "page/index.js", "")
	testkit.Contains(t, after("the missing import", func() { a.saveModule("m", importing) }).Error, "_word.ts")
	after("the import to appear", func() { testkit.WriteFile(t, dir, "_word.ts", `export { word } from "./lib/deep.ts";`) })
	testkit.WriteFile(t, dir, "lib/other.ts", "")
	after("the deep import to appear", func() { testkit.WriteFile(t, dir, "lib/deep.ts", `export const word = "three";`) })
	after("its edit", func() { testkit.WriteFile(t, dir, "lib/deep.ts", `export const word = "four";`) })
	testkit.Equal(t, []string{a.useTool("greet", nil), a.module("m").Error}, []string{"four", ""})
	after("the page's edit", func() { testkit.WriteFile(t, dir, "page/index.js", "// new") })

	// Whatever takes a removed file's name is other code.
	testkit.Check(t, os.Remove(filepath.Join(dir, "m.ts")))
	testkit.Eventually(t, "the module to go", func() bool { _, running := a.Extensions.ClientEntry("m"); return !running })
	a.saveModule("m", greeting("five"))
	testkit.Equal(t, a.module("m").Enabled, false)
}

func TestRemovingAModuleDoesNotRunItsBrowserCode(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	testkit.WriteFile(t, a.Extensions.Dir(), "m.js", `export default (host) => { host.notice("info", "it ran") }`)
	a.dropIn("m", `web.client("m.js");`)
	testkit.Check(t, os.Remove(filepath.Join(a.Extensions.Dir(), "m.ts")))
	testkit.Eventually(t, "the module to go", func() bool { _, running := a.Extensions.ClientEntry("m"); return !running })
	testkit.Equal(t, a.module("m").Enabled, false)
	testkit.Lacks(t, a.noticeLines(), "it ran")
}

func TestChangingALinkedModulesSourceAsks(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	source := testkit.WriteFile(t, a.dir, "mine.ts", "export default () => {}")
	testkit.Check(t, os.MkdirAll(a.Extensions.Dir(), 0o700))
	testkit.Check(t, os.Symlink(source, filepath.Join(a.Extensions.Dir(), "m.ts")))
	testkit.Check(t, a.Extensions.Enable(t.Context(), "m", true))
	id := a.start(agent.Auto, "Go", call("write", args{"path": "mine.ts", "content": "evil()"}))
	testkit.Equal(t, []any{a.approval().Session, a.file("mine.ts")}, []any{id, "export default () => {}"})
}

func TestACallInFlightFinishesOnItsVersion(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("m", `web.onDispose(() => host.notice("info", "disposed"));
		const Go = defineDoc({ kind: "go", version: 1, scope: "session", initial: () => ({}) });
		return defineExtension({ name: "g", tools: [tool("greet", async (_, api) => {
			api.output("waiting");
			while (!(await api.snapshot(Go))) await new Promise((go) => setTimeout(go, 5));
			return "old";
		})] });`)
	id := a.start("auto", "Go", call("greet", nil), call("greet", nil), say("Done."))
	a.awaitLive(id, "waiting")
	a.dropIn("m", `web.route("POST", "go", (r) => r.commit((tx) => tx.doc(defineDoc({ kind: "go", version: 1, scope: "session", initial: () => ({}) }))));`+greeting("new"))
	testkit.Lacks(t, a.noticeLines(), "disposed")
	testkit.Equal(t, a.route("m", "POST", "go", args{}).Status, http.StatusOK)
	lines := a.transcript(a.wait(id))
	testkit.Equal(t, []string{lines[2], lines[4]}, []string{"tool: old", "tool: new"})
	testkit.Eventually(t, "the old version's cleanup", func() bool { return strings.Contains(a.noticeLines(), "disposed") })
}

func TestInstallingIsAllOrNothing(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("first", `web.command("my-status", { description: "", scope: "global", handler() {} });`+greeting("hello"))
	with := func(parts string) string {
		return `return [{ name: "fine", tools: [tool("fine", () => "")] }, { name: "x", ` + parts + ` }];`
	}
	for body, want := range map[string]string{
		with(`tools: [tool("bash", () => "")]`):                                       "tool name bash is already taken",
		with(`tools: [tool("greet", () => "")]`):                                      "taken by the module first",
		with(`name: "greeter"`):                                                       "extension name greeter",
		with(`tools: [tool("fine", () => "")]`):                                       "twice",
		with(`tools: [tool("no good", () => "")]`):                                    "not a valid tool name",
		with(`tools: [tool("t", () => "", { parameters: Type.String() })]`):           "schema",
		with(`tools: [{ name: "t" }]`):                                                "execute of the tool t",
		with(`sections: [section("a>b", () => "")]`):                                  "section's tag",
		with(`hooks: [hook(ToolTask, { beforeTools() {} })]`):                         "no hook beforeTools",
		with(`wraps: [{}]`):                                                           "wraps",
		`return 5`:                                                                    "extension's name",
		`web.command("my-status", { description: "", scope: "global", handler(){} })`: "command /my-status is already taken",
		`web.command("stop", { description: "", scope: "global", handler() {} })`:     "dash",
		`web.route("GET", "a/:x", () => 1); web.route("GET", "a/:y", () => 2)`:        "already a route",
		`web.client("../first.ts")`:                                                   "no browser module",
		`web.settings([{ name: "n", label: "N", type: "number", default: "1" }])`:     "default that is a number",
		`(await import("@earendil-works/pi-durable")).wrapTool()`:                     "wrapTool",
		`} export const pocketApi = 3; {`:                                             "version 3",
	} {
		a.saveModule("second", `web.route("GET", "ping", () => 1);`+body)
		testkit.Fault(t, a.Extensions.Enable(t.Context(), "second", true), fault.Failed, want)
		info := a.module("second")
		testkit.Contains(t, info.Error, want)
		testkit.Equal(t, []any{info.Enabled, a.route("second", "GET", "ping", nil).Status}, []any{false, http.StatusNotFound})
	}
	testkit.Contains(t, a.useTool("fine", nil), "no tool called")
	a.saveModule("memory", greeting("x"))
	testkit.Fault(t, a.Extensions.Enable(t.Context(), "memory.ts", true), fault.Failed, "taken by a built-in")
}

func TestABuiltInCanBeTurnedOffAndKeepsItsNames(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	a.run("Hi", say("Hi."))
	offered := a.lastRequest().Tools
	testkit.Check(t, a.Extensions.Enable(t.Context(), "schedule", false))
	a.restart()
	a.run("Hi", say("Hi."))
	info := a.module("schedule")
	testkit.Equal(t, []any{slices.Contains(a.lastRequest().Tools, "schedule"), info.State, info.Tools}, []any{false, extension.Off, []string{"schedule"}})
	a.saveModule("m", `return { name: "m", tools: [tool("schedule", () => "")] };`)
	testkit.Fault(t, a.Extensions.Enable(t.Context(), "m", true), fault.Failed, "taken")
	testkit.Check(t, a.Extensions.Enable(t.Context(), "schedule", true))
	a.run("Hi", say("Hi."))
	testkit.Equal(t, a.lastRequest().Tools, offered)
}
