package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/extension"
	"sidepocket/backend/feature/extension/usage"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
)

// The page's own tests cover pocket, and the browser's cover page.
func TestTheListOfMembersIsTrue(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	imports := ""
	for name, members := range usage.Members() {
		if path, imported := strings.CutPrefix(name, "import "); imported && members[0] != "*" {
			imports += fmt.Sprintf("seen[%q] = Object.keys(await import(%q)).filter((key) => key !== 'default');\n", name, path)
		}
	}
	a.dropIn("m", `const seen = {}, see = (all) => { for (const name in all) seen[name] = Object.keys(all[name]) };`+imports+`
		const { defineTask } = await import("@earendil-works/pi-durable");
		see({ host, web, "host.text": host.text, "host.linkedSessions": host.linkedSessions, "host.sessions": host.sessions, Intl });
		web.route("GET", "seen", (request) => (see({ request }), seen));
		web.command("see-it", { description: "", scope: "global", handler: (_, command) => see({ command }) });
		const task = defineTask({ name: "t", version: 1, initial: () => ({ phase: "one" }), phases: {
			one: (_, runtime) => runtime.commit((tx) => (see({ runtime, tx }), { status: "terminal", outcome: { status: "completed" } })) } });
		return { name: "m", tasks: [task], sections: [section("s", (input) => see({ input, "input.read": input.read, agent: input.agent }))], tools: [tool("see", async (_, api) => {
			see({ api, env: api.env, models: api.models, conversation: await api.conversation(api.conversationId) });
			await api.waitForTask(await api.createTask(task));
		})] };`)
	a.useTool("see", nil)
	a.send(1, post("/see-it"))
	seen := decoded[map[string][]string](t, a.route("m", "GET", "seen", nil).Body)
	for _, name := range slices.Sorted(maps.Keys(seen)) {
		if got := slices.Sorted(slices.Values(seen[name])); !slices.Equal(got, usage.Members()[name]) {
			t.Errorf("members.txt should say %s: %s", name, strings.Join(got, " "))
		}
	}
	testkit.Equal(t, []any{len(seen) > 35, a.module("m").Missing}, []any{true, []string{}})
}

func TestADropInIsNeverOnAndIdle(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	a.saveModule("idle", `host.notice("info", "it ran"); if (typeof host.vault !== "function") return; return { name: "idle", tools: [tool("lock", () => 1)] };`)
	report := testkit.Must(a.Extensions.Inspect("idle"))(t)
	testkit.Equal(t, []any{report.Missing, a.noticeLines()}, []any{[]string{"host.vault"}, ""})
	testkit.Fault(t, a.Extensions.Enable(t.Context(), "idle", true), fault.Failed, "needs host.vault", "does nothing without")
	testkit.Equal(t, a.module("idle").State, extension.Off)

	a.dropIn("part", `host.vault?.(); return { name: "part", tools: [tool("peek", ({ name }) => typeof host[name])] };`)
	testkit.Equal(t, a.useTool("peek", args{"name": "teleport"}), "undefined")
	a.Extensions.Lacks("part", "pocket.pip")
	testkit.Equal(t, []any{a.module("part").State, a.module("part").Missing}, []any{extension.Partial, []string{"host.vault", "host.teleport", "pocket.pip"}})
	testkit.Contains(t, a.noticeLines(), "part needs host.teleport")
}

func TestADropInReachesNoPhoneTaskAndLeavesNothingWhenOff(t *testing.T) {
	a := newPhoneApp(t, testphone.StartServer(t))
	request := func() []string {
		a.run("Hello")
		last := a.lastRequest()
		return []string{last.System, last.Field("tools")}
	}
	before := request()
	a.dropIn("m", `return { name: "m", tools: [tool("greet", () => 1)], sections: [section("rule", () => "FROM A DROP-IN")] };`)
	testkit.Contains(t, request()[0], "FROM A DROP-IN")
	a.task("Look", finishes("Looked."))
	testkit.Lacks(t, string(a.requests(stepper)[0].Raw), "FROM A DROP-IN")
	testkit.Check(t, a.Extensions.Enable(t.Context(), "m", false))
	testkit.Equal(t, request(), before)
}
