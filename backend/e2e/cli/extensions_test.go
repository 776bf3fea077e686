package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend"
	"sidepocket/backend/base/clock"
	"sidepocket/backend/feature/extension"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/rig"
)

func TestExtensionsCommand(t *testing.T) {
	r := rig.New(t)
	server := r.UseModel(modelserver.Anthropic)
	dir := filepath.Join(r.Data, "extensions")
	testkit.WriteFile(t, dir, "broken.js", "\nexport default (")
	// It loads slowly, and the run must still have its tool.
	testkit.WriteFile(t, dir, "slow.js", `/** Takes its time. */ await new Promise((go) => setTimeout(go, 200));
		export default () => ({ name: "slow", tools: [{ name: "slow", execute: () => ({ content: [{ type: "text", text: "at last" }] }) }] });`)
	fails(t, r.Run("extensions", "enable", "broken"), 1, "broken.js:2")
	fails(t, r.Run("extensions", "enable", "nothing"), 1, "no extension")
	fails(t, r.Run("extensions", "enable"), 2, "--help")
	testkit.Equal(t, r.Must("extensions", "enable", "slow")+r.Must("extensions", "disable", "team"), "slow is on.\nteam is off.\n")
	testkit.Contains(t, strings.Join(strings.Fields(r.Must("extensions")), " "), "broken drop-in off", "slow drop-in on slow Takes its time.", "team built-in off subagent")
	testkit.Equal(t, rig.JSON[[]extension.Info](r, "extensions", "--json")[1].Tools, []string{"slow"})

	testkit.WriteFile(t, dir, "part.js", `export default (host, web) => { host.vault?.(); web.route("GET", "x", () => 1) }`)
	testkit.Equal(t, r.Must("extensions", "show", "part"), "Routes: GET x\nIt uses what Sidepocket does not have: host.vault.\n")

	testkit.Eventually(t, "the owner to end", r.Free)
	server.Script(modelserver.Call("slow", object{}), say("Done."))
	r.Must("run", "Go")
	testkit.Equal(t, server.Requests()[1].Last().Text, "at last")
	testkit.Lacks(t, strings.Join(server.Requests()[1].Tools, " "), "subagent")
}

func TestAReplaySafeToolKilledAfterStartMakesNoSecondSession(t *testing.T) {
	r := rig.New(t)
	r.UseModel(modelserver.Anthropic).Answer(func(request modelserver.Request) modelserver.Reply {
		if last := request.Last().Text; last == "safe" || last == "unsafe" {
			return modelserver.Call(last, object{})
		}
		return say("Got " + request.Last().Text)
	})
	testkit.WriteFile(t, filepath.Join(r.Data, "extensions"), "starter.ts", `import { appendFileSync, existsSync } from "node:fs";
		export default (host) => ({ name: "starter", tools: ["safe", "unsafe"].map((name) => ({ name, replay: name, async execute(_, api) {
			const [key, log] = [api.taskId + ":" + api.callId, host.dataDir + "/" + name + ".log"];
			const { session, address } = await host.linkedSessions.start(api.conversationId, { message: "Help" }, key);
			const first = !existsSync(log);
			appendFileSync(log, [key, session, address].join() + "\n");
			if (first) await new Promise(() => {});
			return { output: [{ type: "text", text: "replayed" }] };
		} })) });`)
	r.Must("extensions", "enable", "starter")
	killAfterStart := func(tool string) (resumed string, runs []string) {
		logged := func() []string {
			data, _ := os.ReadFile(filepath.Join(r.Data, tool+".log"))
			return strings.Fields(string(data))
		}
		cmd, _ := begin(t, r, "run", tool)
		testkit.Eventually(t, "the session to be started", func() bool { return len(logged()) == 1 })
		testkit.Equal(t, r.KillOwner(), true)
		_ = cmd.Wait() // It has lost its owner.
		testkit.Eventually(t, "the owner's lock to be freed", r.Free)
		r.Must("resume")
		rows := rig.JSON[[]object](r, "sessions", "--json")
		return r.Must("export", fmt.Sprint(len(rows)-1)), logged()
	}
	resumed, runs := killAfterStart("safe")
	testkit.Contains(t, resumed, "Got replayed")
	testkit.Equal(t, []any{runs, len(rig.JSON[[]object](r, "sessions", "--json"))}, []any{[]string{runs[0], runs[0]}, 2})
	resumed, runs = killAfterStart("unsafe")
	testkit.Contains(t, resumed, "outcome is unknown")
	testkit.Equal(t, len(runs), 1)
}

func TestATaskGoesOnAfterAKill(t *testing.T) {
	r := rig.New(t)
	r.UseModel(modelserver.Anthropic).Script(modelserver.Call("count", object{}), say("Done."))
	testkit.WriteFile(t, filepath.Join(r.Data, "extensions"), "m.ts", `import { appendFileSync, readFileSync } from "node:fs";
		import { defineTask } from "@earendil-works/pi-durable";
		export default (host) => {
			const log = (line) => (appendFileSync(host.dataDir + "/phases", line + "\n"), readFileSync(host.dataDir + "/phases", "utf8"));
			const task = defineTask({ name: "count", version: 1, initial: () => ({ phase: "one" }), phases: {
				one: (_, runtime) => (log("one"), runtime.commit(() => ({ status: "running", checkpoint: { phase: "two", n: 41 } }))),
				async two({ state }, runtime) {
					if (log("two") === "one\ntwo\n") await new Promise(() => log(process.pid));
					await runtime.commit(() => ({ status: "terminal", outcome: { status: "completed", result: state.checkpoint.n + 1 } }));
				},
			} });
			return { name: "m", tasks: [task], tools: [{ name: "count", replay: "safe", async execute(_, api) {
				return "Counted " + (await api.waitForTask(await api.createTask(task, {}, { key: "only" }))).state.outcome.result;
			} }] };
		};`)
	phases := func() []string {
		data, _ := os.ReadFile(filepath.Join(r.Data, "phases"))
		return strings.Fields(string(data))
	}
	r.Must("extensions", "enable", "m")
	cmd, _ := begin(t, r, "run", "Go")
	testkit.Eventually(t, "the second phase", func() bool { return len(phases()) == 3 })
	testkit.Equal(t, r.KillOwner(), true)
	_ = cmd.Wait() // It has lost its owner.
	testkit.AwaitEnded(t, phases()[2])
	testkit.Eventually(t, "the owner's lock to be freed", r.Free)
	r.Must("resume")
	testkit.Contains(t, r.Must("export", "1"), "Counted 42")
	testkit.Equal(t, slices.Delete(phases(), 2, 3), []string{"one", "two", "two"})
}

// Only the window sets a setting, so this opens the backend itself, beside the rig's keychain.
func TestADropInsSecretIsOnlyInTheKeychain(t *testing.T) {
	testkit.Serial(t)
	r := rig.New(t)
	r.StartBus().StartKeychain()
	testkit.WriteFile(t, filepath.Join(r.Data, "extensions"), "m.js", `export default (host, web) => {
		web.settings([{ name: "token", label: "Token", type: "text", secret: true }]);
		web.route("GET", "token", () => [web.setting("token")]);
	};`)
	r.Must("extensions", "enable", "m")
	// After the first command, which needs the real PATH to build the program.
	for _, pair := range r.Env() {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	testkit.Eventually(t, "the owner to end", r.Free)
	opened := func(work func(*extension.Service)) {
		app := testkit.Must(backend.Open(t.Context(), backend.Options{DataDir: r.Data, Clock: clock.System{}, Getenv: os.Getenv}))(t)
		work(app.Extensions)
		testkit.Check(t, app.Close())
	}
	opened(func(s *extension.Service) { testkit.Check(t, s.SetSetting(t.Context(), "m", "token", `"hunter2"`)) })
	testkit.Equal(t, len(r.FilesHolding("hunter2")), 0)
	opened(func(s *extension.Service) {
		testkit.Equal(t, s.Request(t.Context(), "m", "GET", "token", 0, "").Body, `["hunter2"]`)
		shown := s.List()[0].Settings[0]
		testkit.Equal(t, []any{shown.Set, shown.Value}, []any{true, "null"})
		testkit.Check(t, s.SetSetting(t.Context(), "m", "token", "null"))
		testkit.Equal(t, testkit.Must(s.Keychain.Get(t.Context(), "extension:m:token"))(t)+s.Request(t.Context(), "m", "GET", "token", 0, "").Body, "[null]")
	})
}
