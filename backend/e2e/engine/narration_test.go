package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
)

func TestNarration(t *testing.T) {
	withPhone(t, map[string]func(*testing.T, *phoneApp){
		"progress and outcome": progressAndOutcome, "a narrator that hangs": aNarratorThatHangs, "one screen": twentyStepsOnOneScreen, "a failure": aFailureStaysOne,
	})
}

func (a *phoneApp) reports(id int64) (lines []string) {
	for _, entry := range a.view(id).Page.Entries {
		if report := entry.Message.Report; report != nil {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s %s", report.Stage, entry.Message.Text(), report.Reason)))
		}
	}
	return lines
}

func progressAndOutcome(t *testing.T, a *phoneApp) {
	a.introduce()
	a.script(progressor, answers(args{"notify": true, "message": "Step 2/10: I am in Settings.", "reason": "new app"}))
	a.script(concluder, answers(args{"message": "Wi-Fi is on, Kim."}))
	afterProgress := func(prompt string) modelserver.Reply {
		testkit.Eventually(t, "the progress", func() bool { return len(a.reports(a.chat())) > 0 })
		return finishes("Wi-Fi: on")(prompt)
	}
	a.script(stepper, opens(testphone.SettingsApp), taps("Wi-Fi"), afterProgress)
	a.write("/run Turn on Wi-Fi")
	want := []string{"progress: I am in Settings.", "succeeded: Wi-Fi is on, Kim."}
	testkit.Equal(t, a.reports(a.chat()), want)
	testkit.Equal(t, a.reports(a.tasks()[0].ID), want)
	testkit.Contains(t, a.requests(progressor)[0].System, "# Progress messages", "Your manner: Dry")
	testkit.Contains(t, a.requests(concluder)[0].System+a.requests(concluder)[0].Last().Text, "# Outcome messages", "<result>\nWi-Fi: on", "Tapped “Wi-Fi”")

	var charged int
	testkit.Check(t, a.DB.QueryRowContext(t.Context(), `SELECT count(*) FROM spend WHERE session = ?`, a.tasks()[0].ID).Scan(&charged))
	testkit.Equal(t, charged, 5)
}

// This narrator never answers, so a step that waited for it would never come.
func aNarratorThatHangs(t *testing.T, a *phoneApp) {
	hanging := held(`{"notify": true, "message": "Too late."}`)
	a.answerAlways(progressor, func(string) modelserver.Reply { return hanging })
	whileItHangs := func(prompt string) modelserver.Reply {
		testkit.Eventually(t, "the narrator's request", func() bool { return len(a.requests(progressor)) > 0 })
		return opens(testphone.BankApp)(prompt)
	}
	id, requests := a.task("Go round", opens(testphone.SettingsApp), opens(testphone.NotesApp), whileItHangs, presses("HOME"), finishes("Done."))
	testkit.Equal(t, []any{requests, a.get(id).State, len(a.requests(progressor)), len(a.reports(id))}, []any{5, session.Idle, 1, 0})

	shown, err := a.Sessions.Progress(id, a.view(id).Page.Entries[0].ID, "After the outcome.")
	testkit.Equal(t, []any{shown, err}, []any{false, nil})
}

func twentyStepsOnOneScreen(t *testing.T, a *phoneApp) {
	var count atomic.Int32
	a.answerAlways(progressor, func(prompt string) modelserver.Reply {
		return answers(args{"notify": true, "message": fmt.Sprintf("News%[1]d unlike%[1]d any%[1]d", count.Add(1))})(prompt)
	})
	var steps []line
	for i := range 10 {
		steps = append(steps, does("tap_element", args{"elementId": 90 + i}), does("tap", args{"x": 100 + i, "y": 1000}))
	}
	id, requests := a.task("Poke about", append(steps, finishes("Done."))...)
	if asked := len(a.requests(progressor)); requests != 21 || asked < 1 || asked > 3 || len(a.reports(id)) > 3 {
		t.Errorf("%d steps asked the narrator %d times: %q", requests, asked, a.reports(id))
	}
}

func aFailureStaysOne(t *testing.T, a *phoneApp) {
	a.answerAlways(stepper, does("finish", args{"message": "The switch is greyed out.", "success": false}))
	a.script(concluder, answers(args{"message": "All done! Wi-Fi is on."}), answers(args{"message": "Wi-Fi is on now."}), answers(args{"message": "I could not. Leave flight mode."}))
	for range 3 {
		a.write("/run Turn on Wi-Fi")
	}
	raw := "failed: The switch is greyed out."
	testkit.Equal(t, a.reports(a.chat()), []string{raw, raw, "failed: I could not. Leave flight mode. The switch is greyed out."})
	testkit.Equal(t, slices.ContainsFunc(a.tasks(), func(task session.Session) bool { return task.State != session.Failed }), false)
	testkit.Equal(t, a.view(a.chat()).Page.Entries[3].Message.Report.Stage, message.Failed)
}
