package engine_test

import (
	"regexp"
	"slices"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
)

func TestRoutines(t *testing.T) {
	withPhone(t, map[string]func(*testing.T, *phoneApp){
		"twenty steps": twentySteps, "a flipped switch": aFlippedSwitch, "a changed screen": aChangedScreen, "other text": otherText,
		"after a question": afterAQuestion, "a noted value": aNotedValue, "off, saved, deleted": offSavedDeleted, "only successes": onlySuccesses,
		"no list": noListNoReplay, "no jump": noJumpOverUndoneWork, "a condition": aCondition,
	})
}

func reportsTheBalance(prompt string) modelserver.Reply {
	return call("finish", args{"message": regexp.MustCompile(`Balance: [$\d,.]+\d`).FindString(prompt)})
}

func (a *phoneApp) routines() []routine.Routine {
	return testkit.Must(a.Phones.Routines.List(a.t.Context()))(a.t)
}

func (a *phoneApp) signInToBank() {
	a.task("Sign in as a@b.c with 482913", opens(testphone.BankApp), taps("Email"), types("a@b.c"), taps("Code"), types(testphone.SignInCode), taps("Sign in"), finishes("In."))
}

// repeatTwentySteps runs a task twice, with a restart and a new balance between, and returns the step requests of each run.
func (a *phoneApp) repeatTwentySteps() (first, second int) {
	a.signInToBank()
	steps := []line{opens(testphone.SettingsApp)}
	for _, name := range []string{"Wi-Fi", "Bluetooth", "Hotspot", "Location", "Dark theme"} {
		steps = append(steps, taps(name), taps(name))
	}
	steps = append(steps, does("swipe", args{"x1": 320, "y1": 1000, "x2": 320, "y2": 400}), does("swipe", args{"x1": 320, "y1": 400, "x2": 320, "y2": 1000}),
		presses("HOME"), does("tap", args{"x": 250, "y": 300}), taps("Title"), types("milk"), presses("BACK"), taps("Clear"), opens(testphone.BankApp), reportsTheBalance)
	before := len(a.phone.Inputs())
	_, first = a.task("Jot down  milk, then read my balance", steps...)
	inputs := len(a.phone.Inputs()) - before

	a.phone.SetBalance("$77.25")
	a.restart()
	narrated := len(a.requests(progressor))
	id, second := a.task("Jot down milk, then read my balance", reportsTheBalance)
	testkit.Equal(a.t, []any{a.last(id), len(a.phone.Inputs()) - before, len(a.requests(progressor))}, []any{"tool: Balance: $77.25", 2 * inputs, narrated})
	testkit.Lacks(a.t, a.prompt(), "1,240")
	return first, second
}

func twentySteps(t *testing.T, a *phoneApp) {
	first, second := a.repeatTwentySteps()
	testkit.Equal(t, []int{first, second}, []int{21, 1})
}

func BenchmarkRoutine(b *testing.B) {
	for adb := testphone.StartServer(b); b.Loop(); {
		first, second := newPhoneApp(b, adb).repeatTwentySteps()
		b.ReportMetric(float64(first), "first-run-requests")
		b.ReportMetric(float64(second), "repeat-requests")
	}
}

func aFlippedSwitch(t *testing.T, a *phoneApp) {
	a.task("Turn on Wi-Fi", opens(testphone.SettingsApp), taps("Wi-Fi"), presses("HOME"), finishes("On."))
	_, requests := a.task("Turn on Wi-Fi", finishes("It was on already."))
	testkit.Equal(t, []any{requests, a.phone.Switch("Wi-Fi"), a.phone.App()}, []any{1, true, testphone.SettingsApp})
	testkit.Contains(t, a.prompt(), "<routine>\n- Tapped “Wi-Fi”.")
}

func aChangedScreen(t *testing.T, a *phoneApp) {
	steps := []line{taps("Notes"), taps("Title"), types("milk"), presses("BACK"), taps("Clear"), presses("HOME")}
	a.task("Type milk", append(steps, finishes("Done."))...)
	before := len(a.phone.Inputs())

	// The model takes the first step, since the phone is elsewhere. Replay rejoins, and repeats nothing that the model did.
	a.phone.Open(testphone.ShopApp)
	_, requests := a.task("Type milk", opens(testphone.NotesApp), finishes("Done."))
	testkit.Equal(t, []int{requests, len(a.phone.Inputs()) - before}, []int{2, before - 1})
}

func otherText(t *testing.T, a *phoneApp) {
	a.task("Note today's word", opens(testphone.NotesApp), taps("Title"), types("yesterday"), presses("BACK"), taps("Clear"), finishes("Done."))
	a.task("Note today's word", finishes("Stopped at the typing."))
	testkit.Equal(t, a.phone.Field("Title"), "")
	testkit.Contains(t, a.prompt(), "field “Title” focused")
	testkit.Lacks(t, a.prompt(), "yesterday")
}

func afterAQuestion(t *testing.T, a *phoneApp) {
	id := a.begin("Open something", opens(testphone.SettingsApp), does("ask_user", args{"question": "Go on?"}), presses("HOME"), finishes("Done."))
	a.answer(guard.Answer{Allow: true, Text: "Yes"})
	a.wait(id)
	testkit.Equal(t, a.routines()[0].Steps, []string{"Opened “Settings”."})
}

func aNotedValue(t *testing.T, a *phoneApp) {
	a.signInToBank()
	a.task("Read my balance and go home", opens(testphone.BankApp), does("keyevent", args{"keycode": "HOME", "note": "Balance: $1,240.50"}), reportsTheBalance)
	a.phone.SetBalance("$3.10")
	id, requests := a.task("Read my balance and go home", reportsTheBalance)
	testkit.Equal(t, []any{requests, a.last(id)}, []any{1, "tool: Balance: $3.10"})
}

func offSavedDeleted(t *testing.T, a *phoneApp) {
	open := func() (requests int) {
		_, requests = a.task("Open: “Notes”", slices.Concat([]line{opens(testphone.NotesApp)}, []line{finishes("Open.")})...)
		return requests
	}
	open()
	kept := a.routines()[0]
	testkit.Check(t, a.Phones.Routines.Enable(kept.ID, false))
	testkit.Equal(t, []any{open(), a.routines()[0].Enabled, a.routines()[0].Runs}, []any{2, false, 2})

	testkit.Contains(t, testkit.Must(kept.SaveAsSkill(a.Workspace.Space(agent.Owner)))(t), "open-notes")
	testkit.Check(t, a.Phones.Routines.Delete(kept.ID))
	testkit.Equal(t, open(), 2)
	testkit.Contains(t, a.requests(stepper)[4].System, "- open-notes: “How to do this on the phone: Open:")
}

func onlySuccesses(t *testing.T, a *phoneApp) {
	id, _ := a.task("Open Notes", opens(testphone.NotesApp), does("finish", args{"message": "No.", "success": false}))
	testkit.Equal(t, a.get(id).State, session.Failed)
	// What a later message corrected is no routine for the first.
	a.script(stepper, opens(testphone.BankApp), finishes("Open."))
	a.send(id, post("Bank, I meant"))
	a.wait(id)
	testkit.Equal(t, len(a.routines()), 0)
}

func noListNoReplay(t *testing.T, a *phoneApp) {
	a.phone.Fail(testphone.DumpNeverIdle)
	a.task("Tap there", opens(testphone.ShopApp), does("tap", args{"x": 100, "y": 310}), finishes("Done."))
	a.task("Tap there", finishes("Not again."))
	testkit.Equal(t, a.phone.Orders(), 1)
}

func noJumpOverUndoneWork(t *testing.T, a *phoneApp) {
	a.task("Turn on Wi-Fi", opens(testphone.SettingsApp), taps("Wi-Fi"), presses("HOME"), finishes("On."))
	_, requests := a.task("Turn on Wi-Fi", does("wait", nil), finishes("It is on."))
	testkit.Equal(t, []any{requests, a.phone.App()}, []any{2, testphone.SettingsApp})
}

func aCondition(t *testing.T, a *phoneApp) {
	a.task("If it rains, open Notes", opens(testphone.NotesApp), finishes("Open."))
	testkit.Equal(t, len(a.routines()), 0)
	a.task("At 15:00 note my count", opens(testphone.NotesApp), taps("Title"), types("5"), finishes("Noted."))
	testkit.Equal(t, a.routines()[0].Replayed, 2)
}
