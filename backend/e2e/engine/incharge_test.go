package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/session"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
)

func TestThePersonStaysInCharge(t *testing.T) {
	withPhone(t, map[string]func(*testing.T, *phoneApp){
		"a correction": aCorrection, "a pause lasts": aPauseLasts, "a rejected permission": aRejectedPermission, "a phone comes later": aPhoneComesLater,
		"a dialog left over": aDialogLeftOver,
	})
}

// thinking is a step that the model is still choosing until done is closed.
func thinking(done chan struct{}, step line) line {
	return func(prompt string) modelserver.Reply {
		reply := step(prompt)
		reply.Hold = done
		return reply
	}
}

func (a *phoneApp) awaitRequests(r role, count int) {
	testkit.Eventually(a.t, "a request", func() bool { return len(a.requests(r)) >= count })
}

func (a *phoneApp) awaitStandstill(id int64, words string) {
	testkit.Eventually(a.t, words, func() bool { return strings.Contains(a.Phones.Standstill(id), words) })
}

func aCorrection(t *testing.T, a *phoneApp) {
	a.introduce()
	tell := func(text string) string { return a.last(a.wait(a.send(a.chat(), post(text)).Session)) }
	chosen := make(chan struct{})
	a.script(stepper, thinking(chosen, taps("Notes")), finishes("Settings, then."))
	tell("/run Open Notes")
	a.awaitRequests(stepper, 1)
	testkit.Contains(t, tell("no wait, I meant Settings"), "passed that on")
	close(chosen)
	testkit.Contains(t, a.settle(), "Settings, then.")
	testkit.Contains(t, a.prompt(), "I meant Settings")
	testkit.Equal(t, []int{len(a.tasks()), len(a.phone.Inputs()), len(a.requests(classifier))}, []int{1, 0, 0})

	// In other words it takes the classifier, and the task holds still until that has answered.
	chosen, sorted := make(chan struct{}), make(chan struct{})
	a.script(stepper, thinking(chosen, taps("Notes")), opens(testphone.ShopApp), taps("Place order"), does("ask_user", args{"question": "What then?"}))
	a.script(classifier, thinking(sorted, answers(args{"mode": "correct"})), answers(args{"mode": "correct"}), answers(args{"mode": "stop"}))
	tell("/run Open my notes")
	a.awaitRequests(stepper, 3)
	a.send(a.chat(), post("Lieber die Bestellung"))
	a.awaitRequests(classifier, 1)
	close(chosen)
	testkit.Eventually(t, "the chosen tap", func() bool { return len(a.view(a.tasks()[1].ID).Page.Entries) > 1 })
	close(sorted)
	testkit.Contains(t, a.approval().Reason, "Place order")
	tell("Doch die blaue")
	a.awaitRequests(stepper, 6)
	testkit.Contains(t, a.prompt(), "Lieber die Bestellung", "Doch die blaue")
	tell("Lass es")
	testkit.Equal(t, []any{len(a.tasks()), a.tasks()[1].Unfinished(), a.phone.Orders(), len(a.phone.Inputs())}, []any{2, false, 0, 0})
}

func aPauseLasts(t *testing.T, a *phoneApp) {
	a.task("Finish", func(prompt string) modelserver.Reply {
		testkit.Check(t, a.Phones.Pause(a.phone.Serial, true))
		return finishes("Done.")(prompt)
	})
	a.restart()
	a.script(stepper, taps("Notes"), finishes("Open."), finishes("Nothing to do."))
	a.wait(a.send(a.chat(), post("/run Open Notes")).Session)
	a.awaitStandstill(a.tasks()[0].ID, "paused")
	a.wait(a.send(a.chat(), post("/run Look")).Session)
	a.awaitStandstill(a.tasks()[1].ID, "queued")
	testkit.Contains(t, a.send(a.chat(), post("/status")).Reply, "“Open Notes”, is paused while you have the phone", "“Look”, is queued")
	testkit.Equal(t, []int{len(a.requests(stepper)), len(a.phone.Inputs())}, []int{1, 0})
	testkit.Contains(t, fmt.Sprint(testkit.Must(a.Notices.List(t.Context()))(t)), "still taken over")
	a.send(a.chat(), post("/resume"))
	a.settle()
	testkit.Equal(t, []any{a.phone.App(), len(a.Phones.Uses())}, []any{testphone.NotesApp, 0})
	testkit.Lacks(t, fmt.Sprint(testkit.Must(a.Notices.List(t.Context()))(t)), "still taken over")
}

func aRejectedPermission(t *testing.T, a *phoneApp) {
	// No answer is no decision.
	id := a.begin("Open the camera", opens(testphone.CameraApp))
	testkit.Check(t, a.Gate.Refuse(a.approval().ID, "nobody answered."))
	a.wait(id)
	testkit.Equal(t, []any{a.phone.Permission(), a.phone.Inputs()}, []any{"", []string{"keyevent KEYCODE_BACK"}})

	id = a.begin("Take a picture", opens(testphone.CameraApp))
	a.answer(guard.Answer{})
	testkit.Contains(t, a.last(a.wait(id)), "you rejected it", "Don't allow")
	testkit.Equal(t, []any{a.phone.Permission(), a.get(id).State}, []any{"denied", session.Failed})
}

func aDialogLeftOver(t *testing.T, a *phoneApp) {
	a.phone.Open(testphone.CameraApp)
	id := a.begin("Something else", finishes("Done."))
	a.answer(guard.Answer{})
	testkit.Equal(t, []any{a.get(a.wait(id)).State, a.phone.Permission()}, []any{session.Idle, "denied"})
}

func aPhoneComesLater(t *testing.T, a *phoneApp) {
	a.phone.Unplug(t)
	for _, preferred := range []string{"", a.phone.Serial} {
		testkit.Check(t, a.Phones.SetDefault(preferred))
		a.script(stepper, does("finish", args{"message": "There is no phone.", "success": false}))
		a.write("/run Open Notes")
	}
	testkit.Equal(t, a.Phones.Devices(t.Context()).AbsentDefault, a.phone.Serial)
	testkit.Equal(t, slices.ContainsFunc(a.tasks(), func(task session.Session) bool { return task.Settings.Phone != kinds.NoPhone }), false)

	a.phone.Replug(t)
	a.script(stepper, opens(testphone.NotesApp), finishes("Open."), finishes("It is open."))
	testkit.Check(t, a.Runner.Continue(t.Context(), a.tasks()[0].ID))
	testkit.Eventually(t, "the second try", func() bool { return a.last(a.chat()) == "note: Open." })
	a.wait(a.send(a.tasks()[1].ID, post("It is plugged in now")).Session)
	testkit.Contains(t, a.prompt(), "Title")
	testkit.Equal(t, []any{a.phone.App(), a.tasks()[0].Settings.Phone, a.tasks()[1].Settings.Phone}, []any{testphone.NotesApp, a.phone.Serial, a.phone.Serial})
}
