package engine_test

import (
	"fmt"
	"net/http"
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
	testkit.Contains(t, a.useTool("greet", nil), "could not check this call")
	testkit.Equal(t, a.module("bad").State, extension.On)

	a.dropIn("bad", `return { name: "bad", hooks: [hook(GenerationTask, { beforeRequest: () => new Promise(() => {}) })] };`)
	testkit.Equal(t, []any{a.useTool("greet", nil), a.module("bad").State}, []any{"hello", extension.Failed})
	testkit.Contains(t, a.noticeLines(), "was stopped: Its hook beforeRequest gave no answer in 1s.")
}

func TestFiveHundredReloadsLeakNothing(t *testing.T) {
	testkit.Serial(t)
	a, id := newTeam(t)
	reload := func(n int) {
		a.dropIn("m", fmt.Sprintf(`const ballast = new ArrayBuffer(1e6);
			setInterval(() => ballast.length, 5);
			setTimeout(() => {}, 3_600_000);
			host.onLimitsChanged(() => host.notice("info", "heard by %d"));
			web.route("GET", "ping", () => host.linkedSessions.list(1));`, n)+greeting("hello"))
		testkit.Equal(t, a.route("m", "GET", "ping", nil).Status, http.StatusOK)
	}
	measure := func() (goroutines int, heap uint64) {
		testkit.Eventually(t, "one runtime to be left", func() bool { return strings.Count(stacks(), "js.(*Runtime).loop(") == 1 })
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return runtime.NumGoroutine(), memory.HeapAlloc
	}
	reload(0)
	goroutines, heap := measure()
	for n := range 500 {
		reload(n + 1)
	}
	// A timer or a listener that outlived its version would hold that version's megabyte.
	if _, after := measure(); after > heap+30<<20 {
		t.Errorf("the heap grew from %d to %d bytes", heap, after)
	}
	testkit.Eventually(t, "the goroutines to end", func() bool { return runtime.NumGoroutine() <= goroutines })
	a.limit(id, "5")
	testkit.Eventually(t, "the listener", func() bool { return a.noticeLines() != "" })
	a.restart()
	testkit.Equal(t, a.noticeLines(), "info: heard by 500")
}
