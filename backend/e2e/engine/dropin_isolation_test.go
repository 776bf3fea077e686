package engine_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/extension"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func stacks() string {
	all := make([]byte, 4<<20)
	return string(all[:runtime.Stack(all, true)])
}

func withHealthyModule(t *testing.T) *app {
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("healthy", greeting("hello"))
	return a
}

func TestAModuleThatBreaksDownIsStoppedAlone(t *testing.T) {
	testkit.Serial(t)
	a := withHealthyModule(t)
	a.Extensions.Timeout = time.Second
	for _, each := range []struct{ code, want string }{
		{`setTimeout(() => { throw new Error("thrown") })`, "bad.ts:2: thrown"},
		{`Promise.reject(new Error("rejected"))`, "bad.ts:2: rejected"},
		{`for (;;) try { for (;;); } catch {}`, "without yielding"},
		{`const again = () => again(); again()`, "Maximum call stack"},
	} {
		a.dropIn("bad", "web.onDispose(() => host.notice('info', 'disposed'));\n"+`return { name: "bad", tools: [tool("bad", () => {`+each.code+`; return new Promise(() => {}) })] };`)
		testkit.Contains(t, a.useTool("bad", nil), each.want)
		info := a.module("bad")
		testkit.Equal(t, []any{info.State, info.Enabled, info.Tools}, []any{extension.Failed, true, []string{}})
		testkit.Contains(t, info.Error, each.want)
		testkit.Contains(t, a.noticeLines(), "error: The extension bad was stopped: "+info.Error)
		testkit.Equal(t, a.useTool("greet", nil), "hello")
	}
	testkit.Eventually(t, "its cleanup", func() bool { return strings.Contains(a.noticeLines(), "disposed") })
	a.saveModule("bad", "")
	testkit.Eventually(t, "a save to start it again", func() bool { return a.module("bad").State == extension.On })
	testkit.Lacks(t, a.noticeLines(), "was stopped")

	a.saveModule("stuck", "await new Promise(() => {})")
	testkit.Fault(t, a.Extensions.Enable(t.Context(), "stuck", true), fault.Failed, "still loading")
}

func TestOtherSessionsGoOnWhileAModuleSpins(t *testing.T) {
	a := withHealthyModule(t)
	a.dropIn("bad", `return { name: "bad", tools: [tool("spin", (_, api) => { api.output("spinning"); for (;;); })] };`)
	spinning := a.start(agent.Auto, "Go", call("spin", nil))
	a.awaitLive(spinning, "spinning")
	testkit.Equal(t, []any{a.useTool("greet", nil), a.get(spinning).State}, []any{"hello", session.Working})
	testkit.Check(t, a.Runner.Stop(spinning))
	testkit.Equal(t, a.last(a.wait(spinning)), "note: Stopped.")
}

func TestSectionsAndHooksThatFailBreakNoRun(t *testing.T) {
	testkit.Serial(t)
	a := withHealthyModule(t)
	a.dropIn("bad", `const fail = () => { throw new Error("oops") };
		return { name: "bad", sections: [section("a", fail), section("b", () => 5), section("c", () => "KEPT")], hooks: [
			hook(ToolTask, { afterTool: fail, beforeTool: (call) => call.name === "bash" ? fail() : undefined }),
			hook(GenerationTask, { beforeRequest: () => ({ messages: [] }), onYield: fail })] };`)
	testkit.Equal(t, a.useTool("greet", nil), "hello")
	testkit.Contains(t, a.lastRequest().System, "KEPT")
	testkit.Contains(t, a.useTool("bash", args{"command": "true"}), "Not run: the extension bad could not check this call")
	testkit.Contains(t, a.noticeLines(), "left out its section a: bad.ts:1: oops", "its section b", "hook beforeRequest")
	testkit.Equal(t, []any{a.module("bad").State, a.last(1)}, []any{extension.On, "assistant: Done."})

	a.Extensions.Timeout = time.Second
	a.dropIn("bad", `let asked = 0; web.route("GET", "asked", () => asked);
		return { name: "bad", sections: [section("a", () => new Promise(() => asked++))] };`)
	testkit.Equal(t, []string{a.useTool("greet", nil), a.useTool("greet", nil), a.route("bad", "GET", "asked", nil).Body}, []string{"hello", "hello", "1"})

	a.dropIn("bad", `return { name: "bad", hooks: [hook(ToolTask, { beforeTool: () => new Promise(() => {}) })] };`)
	id := a.start(agent.Auto, "Go", call("greet", nil))
	testkit.Eventually(t, "the notice", func() bool { return strings.Contains(a.noticeLines(), "bad is holding a call back") })
	testkit.Check(t, a.Runner.Stop(id))
	testkit.Lacks(t, a.told(a.wait(id)), "hello")
	testkit.Equal(t, a.module("bad").State, extension.On)

	a.dropIn("bad", `return { name: "bad", hooks: [hook(GenerationTask, { beforeRequest: () => new Promise(() => {}) })] };`)
	testkit.Equal(t, []any{a.useTool("greet", nil), a.module("bad").State}, []any{"hello", extension.Failed})
	testkit.Contains(t, a.noticeLines(), "was stopped: Its hook beforeRequest gave no answer in 1s.")
}

func TestAModuleThatTakesTooMuchMemoryIsStoppedAlone(t *testing.T) {
	a := withHealthyModule(t)
	a.Extensions.Memory = 64 << 20
	for _, code := range []string{
		`for (const kept = []; ; ) kept.push(new ArrayBuffer(1e6))`,
		`for (let text = "x"; ; ) try { (text += text).indexOf("y") } catch {}`,
		`const kept = []; return new Promise(() => setInterval(() => kept.push("x".repeat(4e6)), 1))`,
		`return new ArrayBuffer(1e9).byteLength`,
	} {
		a.dropIn("bad", `return { name: "bad", tools: [tool("bad", () => {`+code+`})] };`)
		testkit.Contains(t, a.useTool("bad", nil), "more than 64 MB of memory")
		testkit.Equal(t, a.module("bad").State, extension.Failed)
	}
	a.dropIn("bad", `const child = (await import("child_process")).spawn("sleep", ["600"]);
		web.route("GET", "child", () => child.pid);
		web.route("GET", "grow", () => new ArrayBuffer(1e9));`)
	child := a.route("bad", "GET", "child", nil).Body
	a.route("bad", "GET", "grow", nil)
	testkit.AwaitEnded(t, child)

	a.dropIn("tidy", `return { name: "tidy", tools: [tool("tidy", () => { let n = 0; while (n < 3e8) n += new ArrayBuffer(1e6).byteLength; return n })] };`)
	testkit.Equal(t, []string{a.useTool("tidy", nil), a.useTool("greet", nil)}, []string{"300000000", "hello"})

	a.saveModule("deep", "return "+strings.Repeat("[", 200_000)+strings.Repeat("]", 200_000))
	testkit.Fault(t, a.Extensions.Enable(t.Context(), "deep", true), fault.Failed, "did not load")
}

func TestReloadsLeakNothing(t *testing.T) {
	testkit.Serial(t)
	a, id := newTeam(t)
	var processes []string
	reload := func(n int) {
		a.dropIn("m", fmt.Sprintf(`setInterval(() => {}, 5);
			host.on("run.ended", () => {});
			host.onLimitsChanged(() => host.notice("info", "heard by %d"));
			web.route("GET", "pid", () => process.pid);`, n)+greeting("hello"))
		processes = append(processes, a.route("m", "GET", "pid", nil).Body)
	}
	reload(0)
	goroutines := runtime.NumGoroutine()
	for n := range 10 {
		reload(n + 1)
	}
	testkit.AwaitEnded(t, processes[:10]...)
	testkit.Eventually(t, "the goroutines to end", func() bool { return runtime.NumGoroutine() <= goroutines })
	a.limit(id, "5")
	testkit.Eventually(t, "the listener", func() bool { return a.noticeLines() != "" })
	a.restart()
	testkit.Equal(t, a.noticeLines(), "info: heard by 10")
	testkit.AwaitEnded(t, processes[10])
}
