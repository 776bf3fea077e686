package usage_test

import (
	"fmt"
	"testing"

	"sidepocket/backend/feature/extension/usage"
	"sidepocket/backend/testkit"
)

func TestWhatIsMissingIsFoundUnderAnyName(t *testing.T) {
	const durable = `import * as kit from "@earendil-works/pi-durable";`
	for source, want := range map[string]string{
		`export default (h, w) => { if (typeof h.vault !== "function") return; w?.["links"].create(); "peek" in h }`:                          "[host.vault web.links host.peek]",
		`export default function ({ text: { shout }, notice }) { notice(shout) }`:                                                             "[host.text.shout]",
		`import { use } from "./part.ts"; export default (host) => later({ app: host }); const later = (deps) => use(deps.app)`:               "[host.linkedSessions.pause]",
		`class A { #h; constructor(h) { this.#h = h } go() { return this.#h.teleport() } } export default (h) => new A(h)`:                    "[host.teleport]",
		`export default async (host) => { const page = await host.browser(1); page.print(); host.on("moon.rose", () => {}) }`:                 "[page.print the event moon.rose]",
		`import fs, { globSync } from "node:fs"; import { z } from "zod"; export default () => [globSync, z, fs.promises.opendir]`:            "[zod node:fs.globSync node:fs/promises.opendir]",
		`export default async () => [(await import("node:http")).get, new WebSocket(""), new Intl.Segmenter(), process.env.A]`:                "[node:http WebSocket Intl.Segmenter]",
		durable + `export default () => kit.hook(kit.ToolTask, { afterRun() {}, afterTool: (c, r, api) => api.commit((tx) => tx.signal()) })`: "[hooks.afterRun tx.signal]",
		durable + `export default () => kit.defineTask({ phases: { one: async (task, rt) => (await rt.env()).watch(kit.defineSignal) } })`:    "[@earendil-works/pi-durable.defineSignal env.watch]",
		`export default (host, web) => web.client("page.js")`:                                                                                 "[pocket.sessionChips pocket.pip]",
		`export default (host) => { function f([a = f([])]) {} f([]); host.loop }`:                                                            "[host.loop]",
		// None of these is the app's.
		`export default (host) => { for (const host of []) host.port; [].map((host) => host.name); { const host = new URL(""); host.href } /* host.no */ "host.nor" }`:   "[]",
		`import type { Context } from "@earendil-works/chord"; export default (host) => { class Blob {}; new Blob(); host.dataDir.length; host.skills("").map(String) }`: "[]",
	} {
		dir := t.TempDir()
		testkit.WriteFile(t, dir, "part.ts", `export const use = ({ linkedSessions }) => linkedSessions.pause()`)
		testkit.WriteFile(t, dir, "page.js", `export default (p) => { p.sessionChips?.({}); new Blob(); p.page({ component: ({ pocket: app }) => app.pip }) }`)
		report := usage.Read(testkit.WriteFile(t, dir, "m.ts", source))
		if got := fmt.Sprint(report.Missing); got != want || report.Problem != "" {
			t.Errorf("%s\ngave %s %s, want %s", source, got, report.Problem, want)
		}
	}
}

func TestDeclarationsAreListed(t *testing.T) {
	report := usage.Read(testkit.WriteFile(t, t.TempDir(), "m.ts", `import { spawn } from "child_process";
		import { defineTool, hook, section, wrapTool, ToolTask } from "@earendil-works/pi-durable"; import { createBashTool } from "@earendil-works/pi-durable/tools";
		const name = "count";
		export default (host, web) => {
			web.route("GET", "total", () => fetch(spawn)); web.command("count-show", {});
			return [defineTool({ name }), { name: "bare", parameters: {}, execute() {} }, section("tally"), hook(ToolTask, { beforeTool() {} }), wrapTool(createBashTool())];
		}`))
	testkit.Equal(t, fmt.Sprint(report.Declares), "[{Tools [count bare]} {Wraps the tools [bash]} {Prompt sections [tally]} {Hooks [beforeTool]} "+
		"{Commands [/count-show]} {Routes [GET total]} {Reaches [programs the network]}]")
	testkit.Contains(t, usage.Read(testkit.WriteFile(t, t.TempDir(), "m.ts", "\nconst = 1")).Problem, "m.ts:2")
}
