package engine_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
	"sidepocket/backend/core/spend"
	"sidepocket/backend/feature/team"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func decoded[T any](t testing.TB, body string) (value T) {
	testkit.Check(t, json.Unmarshal([]byte(body), &value))
	return value
}

func TestHostConformance(t *testing.T) {
	a, source := newTeam(t)
	testkit.Check(t, os.CopyFS(a.Extensions.Dir(), os.DirFS("testdata/conformance")))
	testkit.Check(t, a.Extensions.Enable(t.Context(), "conformance", true))
	unchecked := decoded[[]string](t, a.route("conformance", "GET", "checks", nil).Body)
	all := slices.Clone(unchecked)
	check := func(beginning string, scene args) string {
		t.Helper()
		name := all[slices.IndexFunc(all, func(name string) bool { return strings.HasPrefix(name, beginning) })]
		unchecked = slices.DeleteFunc(unchecked, func(other string) bool { return other == name })
		got := a.route("conformance", "POST", "checks/"+url.PathEscape(name), scene)
		if got.Status != http.StatusOK {
			t.Fatalf("%s: %s", name, got.Body)
		}
		return got.Body
	}
	usual := args{"session": source, "model": a.server.Model, "dir": a.home, "list": []string{}, "text": agent.Owner}
	for _, name := range []string{"host has", "the folders", "skillPaths", "resolveModel takes", "resolveModel throws", "subagentModels",
		"modelProblem", "thinkingLevels", "requesterOf", "heldBack is", "onLimitsChanged", "notice", "quoted", "defang"} {
		check(name, usual)
	}
	notices := testkit.Must(a.Notices.List(t.Context()))(t)
	testkit.Equal(t, []any{a.noticeLines(), notices[0].Session, notices[1].Session}, []any{"error: to one\nwarning: to all", source, int64(0)})
	testkit.Contains(t, string(testkit.Must(os.ReadFile(filepath.Join(a.DataDir, "logs", "sidepocket.log")))(t)), "to all", "to one")

	testkit.WriteFile(t, a.home, ".pi/agent/settings.json", `{"skills": ["~/more"]}`)
	for dir, name := range map[string]string{"project/.pi/skills": "own", "more": "extra", ".pi/agent/skills": "pi", ".agents/skills": "shared"} {
		testkit.WriteFile(t, a.home, dir+"/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: About "+name+"\n---\nBody")
	}
	check("skillPaths", args{"list": []string{filepath.Join(a.home, "more")}})
	check("skills", args{"dir": a.dir, "list": []string{"own", "extra", "pi", "shared"}})

	a.limit(source, "0")
	check("heldBack names", usual)
	a.limit(source, "none")
	check("the listener", usual)
	testkit.Check(t, a.Spend.SetPersonLimit(agent.Owner, testkit.Must(spend.ParseLimit("0"))(t)))
	check("heldBack names", usual)
	testkit.Eventually(t, "the second listener alone", func() bool { return strings.Contains(a.noticeLines(), "heard after 2") })
	testkit.Check(t, a.Spend.SetPersonLimit(agent.Owner, testkit.Must(spend.ParseLimit("none"))(t)))

	a.send(source, post("/thinking medium"))
	first := decoded[team.Link](t, check("start makes", args{"session": source, "dir": a.dir}))
	a.rest()
	testkit.Equal(t, []any{a.get(first.Session).Settings, len(a.lastRequest().Messages)}, []any{a.get(source).Settings, 1})
	other := args{"session": source, "model": "anthropic/claude-opus-4-6", "list": []string{"anthropic/claude-opus-4-6"}}
	check("start refuses", other)
	testkit.Check(t, a.Models.SetSubagentModels([]string{"anthropic/claude-opus-4-6"}))
	check("subagentModels", other)
	second := a.get(decoded[team.Link](t, check("start takes", other)).Session)
	testkit.Equal(t, []any{second.Title, second.Settings.Model, second.Settings.Thinking}, []any{"Named", other["model"], "low"})
	a.rest()

	hold := make(chan struct{})
	busy := bash("true")
	busy.Text, busy.Hold = "Working.", hold
	a.server.Script(busy)
	a.send(first.Session, post("Work"))
	a.awaitLive(first.Session, "Wor")
	check("send delivers", args{"session": source, "text": first.Address})
	close(hold)
	a.rest()
	told := a.told(first.Session)
	testkit.Contains(t, told, "not a person's order", a.team(first.Session)[0].Address, "<linked-session-message>\nFOLLOW\n</linked-session-message>")
	testkit.Equal(t, []bool{strings.Contains(told, "AGAIN"), strings.Index(told, "STEER") < strings.Index(told, "FOLLOW")}, []bool{false, true})
	check("list reaches", args{"session": source, "other": first.Session})

	testkit.Check(t, a.DB.Exec(`INSERT INTO people VALUES ('g', 'Gil', 'guest', 0); INSERT INTO session_shares VALUES (?, 'g')`, source))
	check("list has only", usual)
	a.send(source, session.Post{Sender: "g", MaxMode: agent.Ask, Text: "Mine"})
	a.rest()
	check("requesterOf", args{"session": source, "text": "g"})
	check("the checks of", args{"session": source, "text": first.Address})

	a.setenv("ANTHROPIC_API_KEY=expired")
	check("only a fresh", usual)
	testkit.Equal(t, []any{len(a.family(source)), unchecked}, []any{2, []string{}})
}

func TestNoTextEscapesHostText(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	// Code units rather than text, so that half a surrogate pair reaches it too.
	a.dropIn("m", `web.route("POST", "safe", ({ body }) => {
		const text = body.pieces.map((piece) => typeof piece === "number" ? String.fromCharCode(piece) : piece).join("");
		return [host.text.quoted(text, body.max), host.text.defang(text), text.split("\n").length + ""];
	});`)
	piece := rapid.OneOf(
		rapid.SampledFrom([]string{"<", "<", "/", "</", ">", "“", "”", " ", "\n", "\r", "\u2028", "\u0085", "\u200b", "\u202e", "\ufeff", "\U000e0041", "\x00", "a",
			"\u3164", "\u115f", "\u034f", "☂\ufe0f", "\U000e0100"}).AsAny(),
		rapid.IntRange(0, 0xffff).AsAny(), rapid.IntRange(0xd800, 0xdfff).AsAny(), rapid.String().AsAny())
	testkit.Property(t, func(r *rapid.T) {
		limit := rapid.IntRange(1, 60).Draw(r, "max")
		got := decoded[[]string](t, a.route("m", "POST", "safe", args{"pieces": rapid.SliceOfN(piece, 1, 60).Draw(r, "pieces"), "max": limit}).Body)
		inner, opened := strings.CutPrefix(got[0], "“")
		inner, closed := strings.CutSuffix(inner, "”")
		unseen := func(c rune) bool { return unicode.In(c, unicode.Cf, unicode.Cc, unicode.Zl, unicode.Zp) }
		ignorable := func(c rune) bool { return strings.ContainsRune("\u3164\u115f\u034f\ufe0f\U000e0100", c) }
		if !opened || !closed || strings.ContainsAny(inner, "“”<") || strings.ContainsFunc(inner, unseen) || strings.ContainsFunc(inner, ignorable) || utf8.RuneCountInString(inner) > limit {
			r.Fatalf("quoted gave %q", got[0])
		}
		seen := strings.Join(strings.FieldsFunc(got[1], func(c rune) bool { return unseen(c) || unicode.IsSpace(c) }), "")
		if strings.Contains(seen, "</") || strings.Count(got[1], "\n")+1 != decoded[int](t, got[2]) {
			r.Fatalf("defang gave %q", got[1])
		}
	})
}

// withExamples has the examples of the manual in its folder, all on.
func withExamples(t *testing.T) *app {
	a := newApp(t, modelserver.Anthropic)
	testkit.Check(t, os.CopyFS(a.Extensions.Dir(), os.DirFS("../../../docs/examples")))
	for _, name := range []string{"checklist", "review-panel", "tool-stats"} {
		testkit.Check(t, a.Extensions.Enable(t.Context(), name, true))
	}
	return a
}

func TestTheExamplesWork(t *testing.T) {
	a := withExamples(t)
	id := a.run("Plan", call("checklist", args{"add": []string{"Read", "Write"}}), call("checklist", args{"add": []string{"Lost"}, "tick": []int{9}}), say("Planned."))
	a.restart()
	a.turn(id, "Go", call("checklist", args{"tick": []int{1}}), say("Ticked."))
	testkit.Equal(t, a.send(id, post("/checklist-show")).Reply, "1. [x] “Read”\n2. [ ] “Write”")
	testkit.Equal(t, a.route("tool-stats", "GET", "rows", nil).Body, `[{"tool":"checklist","calls":3,"failures":1}]`)
	a.route("tool-stats", "DELETE", "rows", nil)
	testkit.Equal(t, []any{a.route("tool-stats", "GET", "rows", nil).Body, a.module("tool-stats").Client}, []any{"[]", true})

	a.server.Answer(func(request modelserver.Request) modelserver.Reply {
		if last := request.Last().Text; strings.Contains(last, "Review this") {
			return call("panel_send", args{"to": address.FindString(last), "message": "FINDING"})
		}
		return say("Noted.")
	})
	a.turn(id, "Review", call("panel_start", args{"subject": "The parser", "angles": []string{"security", "tests"}}))
	testkit.Eventually(t, "both findings", func() bool { return strings.Count(a.told(id), "FINDING") == 2 })
	a.rest()
	a.turn(id, "Status", call("panel_status", nil))
	testkit.Contains(t, a.lastRequest().Last().Text, "“Review: security” idle", "“Review: tests” idle")
}

func TestTheExamplesAndTheManualTypeCheck(t *testing.T) {
	testkit.Need(t, "node")
	a := withExamples(t)
	dir := a.Extensions.Dir()
	testkit.Check(t, os.CopyFS(dir, os.DirFS("testdata/conformance")))
	_, first, _ := strings.Cut(string(testkit.Must(os.ReadFile("../../../docs/extensions.md"))(t)), "```ts\n")
	first, _, _ = strings.Cut(first, "```")
	testkit.WriteFile(t, dir, "word-count.ts", first)
	testkit.Check(t, a.Extensions.Enable(t.Context(), "word-count", true))
	testkit.Equal(t, a.useTool("word_count", args{"text": "one two three"}), "3 words")

	// Types that let anything through would pass the rest too.
	testkit.WriteFile(t, dir, "_mistakes.ts", `import { Type } from "@earendil-works/pi-ai";
		import { defineTool } from "@earendil-works/pi-durable";
		import type { Host } from "./_pocket.d.ts";
		// @ts-expect-error
		export const internal = (host: Host) => host.guard;
		// @ts-expect-error
		defineTool({ name: "", description: "", parameters: Type.Object({ n: Type.Optional(Type.Number()) }), execute: ({ n }) => void n.toFixed() });`)
	testkit.WriteFile(t, dir, "tsconfig.json", `{"compilerOptions": {"strict": true, "noEmit": true, "checkJs": true, "types": [],
		"target": "es2022", "module": "preserve", "allowImportingTsExtensions": true, "skipDefaultLibCheck": true}}`)
	if output, err := exec.CommandContext(t.Context(), "node", "../../../frontend/node_modules/typescript/bin/tsc", "-p", dir).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
