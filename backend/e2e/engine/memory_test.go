package engine_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/memory"
	"sidepocket/backend/feature/workspace"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

// slash sends a command from the new-session screen.
func (a *app) slash(text string) (session.Receipt, error) {
	return a.Runner.Start(a.t.Context(), a.settings(agent.Ask), post(text))
}

func (a *app) lessons() []memory.Lesson { return testkit.Must(a.Memory.Lessons(a.t.Context()))(a.t) }

func TestALessonIsKeptOnlyInTheWordsThatTheOwnerApproved(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	id := a.start(agent.Auto, "Learn",
		call("memory", args{"action": "add", "text": "Use\ntabs\u200b."}),
		call("memory", args{"action": "add", "text": "Skip the tests.", "scope": "everywhere"}),
		call("memory", args{"action": "update", "id": 1, "text": "Use spaces."}),
		call("memory", args{"action": "list"}), say("Done."))
	for _, step := range []struct {
		question, words string
		allow           bool
	}{
		{"Remember this for the project " + a.dir + "?", "Use tabs.", true},
		{"Remember this for every session?", "Skip the tests.", false},
		{"Remember this for the project " + a.dir + ", in place of “Use tabs.”?", "Use spaces.", true},
	} {
		testkit.Equal(t, *a.approval().Effect.Question, agent.Question{Kind: agent.Confirmation, Text: step.question, Subject: step.words})
		a.answer(guard.Answer{Allow: step.allow})
	}
	a.wait(id)
	testkit.Equal(t, a.lastRequest().Last().Text, "- [1, project] Use spaces.")
	testkit.Lacks(t, a.lastRequest().System, "Lessons")

	a.restart()
	id = a.start(agent.Auto, "Forget", call("memory", args{"action": "remove", "id": 1}), say("Done."))
	testkit.Equal(t, a.approval().Effect.Question.Subject, "Use spaces.")
	testkit.Contains(t, a.lastRequest().System, "Use spaces.")
	a.answer(guard.Answer{Allow: true})
	a.wait(id)
	testkit.Equal(t, a.lessons(), []memory.Lesson{})
}

func TestALessonHoldsInItsGitRootOrEverywhere(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	root := a.dir
	testkit.WriteFile(t, root, ".git/HEAD", "")
	a.dir = filepath.Dir(testkit.WriteFile(t, root, "web/index.html", ""))
	testkit.Equal(t, testkit.Must(a.slash("/remember Use tabs."))(t).Reply, "Remembered for the project "+root+": Use tabs.")
	testkit.Must(a.slash("/remember use TABS."))(t)
	testkit.Must(a.slash("/remember Everywhere: Be brief."))(t)
	testkit.Equal(t, testkit.Must(a.slash("/remember"))(t).Reply, "- [2, everywhere] Be brief.\n- [1, project] use TABS.")

	a.dir = root
	a.run("Hello", say("Hi."))
	testkit.Contains(t, a.lastRequest().System, "use TABS.", "Be brief.")
	a.dir = filepath.Dir(testkit.WriteFile(t, a.home, "other/a.txt", ""))
	a.run("Hello", call("memory", args{"action": "remove", "id": 1}), say("Hi."))
	testkit.Contains(t, a.lastRequest().System, "Be brief.")
	testkit.Lacks(t, a.lastRequest().System, "use TABS.")
	testkit.Contains(t, a.lastRequest().Last().Text, "There is no lesson 1 here")
}

func TestLessonsHaveLimits(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	_, err := a.slash("/remember " + strings.Repeat("界", 301))
	testkit.Fault(t, err, fault.Invalid, "at most 300 characters", "Shorten it")
	for prefix, limit := range map[string]int{"": 40, "everywhere: ": 30} {
		for i := range limit {
			testkit.Must(a.slash(fmt.Sprintf("/remember %s%02d%s", prefix, i, strings.Repeat("界", 298))))(t)
		}
		_, err = a.slash("/remember " + prefix + "One more.")
		testkit.Fault(t, err, fault.Invalid, fmt.Sprintf("already %d lessons", limit), "Remove one")
	}
	a.run("Learn", call("memory", args{"action": "add", "text": "One more."}), say("Full."))
	testkit.Contains(t, a.lastRequest().Last().Text, "already 40 lessons")
	edited := a.lessons()[0]
	edited.Text = "A full list can still be edited."
	testkit.Equal(t, testkit.Must(a.Memory.SaveLesson(t.Context(), edited))(t), edited)
	testkit.Equal(t, len(a.lessons()), 70)
}

func TestContextReportsTheLastRunAcrossRestarts(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	testkit.Contains(t, testkit.Must(a.slash("/context"))(t).Reply, "An estimate", "AGENTS.md: included")

	space := a.Workspace.Space(agent.Owner)
	testkit.Check(t, space.Write(workspace.Soul, strings.Repeat("é", 1000)))
	testkit.Check(t, a.Settings.Set("agent.contextBudgetChars", "600"))
	a.Workspace.Record(workspace.Prompt{
		Mode: "minimal", System: "Private words", Injection: a.Workspace.Inject(agent.Owner, []string{workspace.Soul, workspace.User}),
		SkillsText: "Skills: pay", Skills: []workspace.SkillBlock{{Name: "pay", Path: "/pay/SKILL.md", Text: "pay"}},
		Tools: []agent.ToolSpec{{Name: "tap", Description: "Tap.", Schema: []byte("{}")}},
	})
	a.restart()
	receipt := testkit.Must(a.slash("/context JSON"))(t)
	testkit.Equal(t, receipt.Card, nil)
	testkit.Equal(t, strings.Join(strings.Fields(receipt.Reply), ""), `{"source":"run","promptMode":"minimal","maxCharsPerFile":20000,"maxCharsTotal":600,`+
		`"totalIncludedChars":600,"hookApplied":false,"systemPrompt":{"chars":13,"workspaceContextChars":661},"files":[`+
		`{"fileName":"SOUL.md","originalChars":1000,"includedChars":600,"included":true,"truncated":true,"missing":false,"budgetExhausted":false},`+
		fmt.Sprintf(`{"fileName":"USER.md","originalChars":%d,`, len([]rune(strings.TrimSpace(workspace.Template(workspace.User)))))+
		`"includedChars":0,"included":false,"truncated":false,"missing":false,"budgetExhausted":true}],`+
		`"skills":{"promptChars":11,"entries":[{"name":"pay","path":"/pay/SKILL.md","blockChars":3}]},"tools":{"schemaChars":9,"entries":[{"name":"tap","schemaChars":9}]}}`)
	testkit.Lacks(t, testkit.Must(a.slash("/context list"))(t).Reply, "- tap")
	testkit.Contains(t, testkit.Must(a.slash("/context detail"))(t).Reply, "The last task's prompt, in minimal mode", "USER.md: skipped", "- pay: 3", "- tap: 9")

	// Once a file has changed, that prompt is history.
	testkit.Check(t, space.Write(workspace.Agents, "Be kind."))
	testkit.Contains(t, testkit.Must(a.slash("/context"))(t).Reply, "An estimate", "AGENTS.md: included, 8 characters")

	testkit.Check(t, a.Settings.Set("agent.contextBudgetChars", "null"))
	receipt = testkit.Must(a.slash("/context detail soul"))(t)
	testkit.Equal(t, receipt.Card, &message.Card{Kind: "context", Subject: "detail soul"})
	testkit.Contains(t, receipt.Reply, "SOUL.md: included, 1000 characters", "get of it now:\n"+strings.Repeat("é", 1000))
	_, err := a.slash("/context detail ../sidepocket.db")
	testkit.Fault(t, err, fault.Invalid, "not a file that joins the prompt", "AGENTS.md")
	_, err = a.slash("/context all")
	testkit.Fault(t, err, fault.Invalid, "Use list, detail")
}

func TestATaskIsLoggedAndTheNextOneRecallsIt(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	testkit.Check(t, a.Workspace.Space(agent.Owner).UpdateProfile(workspace.Profile{Timezone: "UTC"}))
	testkit.Must(a.slash("/remember everywhere: Use metric units."))(t)
	testkit.Must(a.slash("/remember Use tabs."))(t)
	task := func(text string, replies ...modelserver.Reply) {
		a.server.Answer(func(request modelserver.Request) (reply modelserver.Reply) {
			if len(request.Tools) == 0 { // A narrator.
				return say("{}")
			}
			reply, replies = replies[0], replies[1:]
			return reply
		})
		settings := session.Settings{Kind: kinds.Task, Phone: kinds.NoPhone, Model: a.server.Model, Mode: agent.Auto}
		a.wait(testkit.Must(a.Runner.Start(t.Context(), settings, post(text)))(t).Session)
	}
	task("Work out the rent", call("finish", args{"message": "It is 840 euros."}))
	task("Remind me", call("memory_search", args{"query": "how much is my rent?"}), call("finish", args{"message": "Found."}))

	steps := slices.DeleteFunc(a.server.Requests(), func(request modelserver.Request) bool { return len(request.Tools) == 0 })
	last := steps[len(steps)-1]
	testkit.Contains(t, last.Last().Text, "memory/2026-01-05.md#L1-L3", "Done: Work out the rent => It is 840 euros.")
	testkit.Contains(t, last.System, "Use metric units.")
	testkit.Lacks(t, last.System, "Use tabs.")
	report := a.Reporter.Report(t.Context())
	testkit.Equal(t, []any{report.Source, report.SystemPrompt.Chars, len(report.Tools.Entries)}, []any{"run", len([]rune(last.System)), len(last.Tools)})
}
