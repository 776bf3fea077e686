package engine_test

import (
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/phone"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
)

func TestWhatOnlyAPersonDecides(t *testing.T) {
	withPhone(t, map[string]func(*testing.T, *phoneApp){
		"a code": aCode, "a code in a plain field": aCodeInAPlainField, "a code for another app": aCodeForAnotherApp,
		"a rejection": aRejection, "a timeout": aTimeout, "a file": aFile, "a question": aQuestion,
		"an order": anOrder, "a price that changes": aPriceThatChanges, "always in this app": alwaysInThisApp, "the model's flag": theModelsFlag,
		"a permission on a phone": aPermissionOnAPhone, "a permission on an emulator": aPermissionOnAnEmulator, "a lock": aLock,
		"another screen after a restart": anotherScreenAfterARestart, "a slow yes": aSlowYes, "a code typed by hand": aCodeTypedByHand,
	})
}

func needs(capability string) line {
	return does("request_human_auth", args{"capability": capability, "instruction": "Please help."})
}

func aCode(t *testing.T, a *phoneApp) {
	id := a.begin("Sign in as a@b.c", opens(testphone.BankApp), taps("Email"), types("a@b.c"), taps("Code"), needs("2FA"), taps("Sign in"), finishes("Signed in."))
	question := a.approval().Effect.Question
	testkit.Equal(t, []any{question.Kind, question.Capability, len(question.Picture) > 0}, []any{agent.Authorisation, "2fa", true})

	// The request outlives the app.
	a.restart()
	a.recover()
	a.answer(guard.Answer{Allow: true, Secret: testphone.SignInCode})
	a.wait(id)
	testkit.Equal(t, a.phone.SignedIn(), true)
	testkit.Equal(t, a.leaks(testphone.SignInCode), nil)
}

func aCodeInAPlainField(t *testing.T, a *phoneApp) {
	const code = "Zq7-its-9914"
	id := a.begin("Enter the code", opens(testphone.NotesApp), taps("Title"), needs("sms"),
		does("shell", args{"command": "uiautomator dump /data/local/tmp/x; cat /data/local/tmp/x"}), finishes("Entered."))
	a.answer(guard.Answer{Allow: true, Secret: code})
	testkit.Eventually(t, "the shell's approval", func() bool { return len(a.requests(stepper)) == 4 })
	a.answer(guard.Answer{Allow: true})
	a.wait(id)
	testkit.Equal(t, a.phone.Field("Title"), code)
	testkit.Contains(t, a.prompt(), `text="[hidden]"`)

	// After a restart only the field is known, and the next task is as blind to it.
	a.restart()
	a.task("Read the title", finishes("It is hidden."))
	testkit.Contains(t, a.prompt(), "field “Title”")
	testkit.Lacks(t, testkit.Must(a.Phones.Look(t.Context(), ""))(t).List, "9914")
	testkit.Equal(t, a.leaks("its-9914"), nil)
}

func aCodeForAnotherApp(t *testing.T, a *phoneApp) {
	id := a.begin("Sign in", opens(testphone.BankApp), taps("Code"), needs("2fa"), needs("2fa"), finishes("No."))
	a.approval()
	a.phone.Open(testphone.NotesApp)
	a.answer(guard.Answer{Allow: true, Secret: "111222"})
	testkit.Eventually(t, "the second request", func() bool { return len(a.requests(stepper)) == 4 })
	a.answer(guard.Answer{Allow: true, Secret: "111222"})
	a.wait(id)
	testkit.Contains(t, a.prompt(), "no longer in front", "no field has the focus")
	testkit.Lacks(t, strings.Join(a.phone.Inputs(), " "), "111222")
}

func aRejection(t *testing.T, a *phoneApp) {
	id := a.begin("Scan it", needs("qr"), finishes("Scanned."))
	a.answer(guard.Answer{Note: "not now"})
	entries := a.view(a.wait(id)).Page.Entries
	last := entries[len(entries)-1].Message
	testkit.Contains(t, last.Text(), "you rejected it", "not now", "Please help.")
	testkit.Equal(t, []any{last.Fault, a.get(id).State, len(a.requests(stepper))}, []any{string(fault.Refused), session.Failed, 1})

	testkit.Check(t, a.Runner.Continue(t.Context(), id))
	testkit.Eventually(t, "the retry", func() bool { return a.get(id).State == session.Idle })
}

func aTimeout(t *testing.T, a *phoneApp) {
	id, requests := a.task("Scan it", does("request_human_auth", args{"capability": "qr", "instruction": "Scan.", "timeoutSec": 1}))
	testkit.Contains(t, a.last(id), "nobody answered within")
	testkit.Equal(t, []any{a.get(id).State, requests}, []any{session.Failed, 1})
}

func aFile(t *testing.T, a *phoneApp) {
	id := a.begin("Upload it", needs("files"), finishes("Done."))
	testkit.Fault(t, a.Gate.Answer(t.Context(), agent.Owner, a.approval().ID, guard.Answer{Allow: true, File: a.dir + "/missing"}), fault.NotFound, "no file")
	a.answer(guard.Answer{Allow: true, File: testkit.WriteFile(t, a.dir, "it's.txt", "content")})
	a.wait(id)
	testkit.Equal(t, a.phone.Files()["/sdcard/Download/it's.txt"], "content")
	testkit.Contains(t, a.prompt(), "/Download/it's.txt")
}

func aQuestion(t *testing.T, a *phoneApp) {
	steps := append([]line{does("ask_user", args{"question": "Which size?", "options": []string{"S", "M", "M", " "}})}, slices.Repeat([]line{does("wait", nil)}, 9)...)
	id := a.begin("Choose", append(steps, finishes("Done."))...)
	testkit.Equal(t, a.approval().Effect.Question.Options, []string{"S", "M"})
	testkit.Fault(t, a.Gate.Answer(t.Context(), agent.Owner, a.approval().ID, guard.Answer{Allow: true}), fault.Invalid, "empty")
	a.answer(guard.Answer{Allow: true, Text: "M"})
	a.wait(id)
	testkit.Contains(t, a.prompt(), "You asked “Which size?”, and the person answered:\n<message>\nM\n")
}

func anOrder(t *testing.T, a *phoneApp) {
	// By number, by a point, and by a stroke too short to be one.
	id := a.begin("Order it", opens(testphone.ShopApp), taps("Place order"), does("tap", args{"x": 100, "y": 310}),
		does("swipe", args{"x1": 100, "y1": 310, "x2": 101, "y2": 311}), taps("Place order"), finishes("Ordered."))
	testkit.Contains(t, a.approval().Reason, "Tap “Place order” in Shop?")
	for request := 2; request <= 5; request++ {
		testkit.Eventually(t, "the next try", func() bool { return len(a.requests(stepper)) == request })
		testkit.Equal(t, []any{len(a.approval().Effect.Question.Picture) > 0, a.phone.Orders()}, []any{true, 0})
		a.answer(guard.Answer{Allow: request == 5})
	}
	a.wait(id)
	testkit.Equal(t, a.phone.Orders(), 1)

	// The routine stops short of it.
	a.phone.Open(testphone.LauncherApp)
	_, requests := a.task("Order it", finishes("I did not."))
	testkit.Equal(t, []any{requests, a.phone.App(), a.phone.Orders()}, []any{1, testphone.ShopApp, 1})
}

func aPriceThatChanges(t *testing.T, a *phoneApp) {
	id := a.begin("Order it", opens(testphone.ShopApp), taps("Place order"), taps("Place order"), finishes("No."))
	testkit.Contains(t, a.approval().Reason, "Tap “Place order” in Shop? The screen shows “Total: $5.00”.")
	a.phone.SetPrice("$6.00")
	a.answer(guard.Answer{Allow: true})
	a.awaitRequests(stepper, 3)
	testkit.Contains(t, a.prompt(), "Not done: the screen changed", "it showed “Total: $5.00”, and now shows “Total: $6.00”")
	testkit.Contains(t, a.approval().Reason, "shows “Total: $6.00”. That has changed since you said yes to “Total: $5.00”.")
	a.answer(guard.Answer{})
	a.wait(id)
	testkit.Equal(t, a.phone.Orders(), 0)
}

func alwaysInThisApp(t *testing.T, a *phoneApp) {
	id := a.begin("Order twice", opens(testphone.ShopApp), taps("Place order"), taps("Place order"), finishes("Ordered."))
	testkit.Fault(t, a.Gate.Answer(t.Context(), agent.Owner, a.approval().ID, guard.Answer{Allow: true, Scope: guard.ScopeFolder}), fault.Invalid)
	a.answer(guard.Answer{Allow: true, Scope: guard.ScopeAlways})
	a.wait(id)
	testkit.Equal(t, a.phone.Orders(), 2)
	a.phone.Open(testphone.LauncherApp)
	a.task("Order twice", finishes("Allowed or not, an order is never replayed."))
	testkit.Equal(t, a.phone.Orders(), 2)
}

func theModelsFlag(t *testing.T, a *phoneApp) {
	flagged := func(prompt string) modelserver.Reply {
		id, _ := testphone.ElementID(prompt, "Notes")
		return call("tap_element", args{"elementId": id, "irreversible": true})
	}
	id := a.begin("Do it", flagged, finishes("No."))
	a.answer(guard.Answer{})
	a.wait(id)
	testkit.Equal(t, len(a.phone.Inputs()), 0)
}

func aPermissionOnAPhone(t *testing.T, a *phoneApp) {
	id := a.begin("Open the camera", opens(testphone.CameraApp), finishes("Open."))
	testkit.Contains(t, a.approval().Reason, "Allow Camera to take pictures?")
	testkit.Equal(t, []any{a.phone.Permission(), len(a.requests(stepper))}, []any{"", 1})
	a.answer(guard.Answer{Allow: true})
	a.wait(id)
	testkit.Equal(t, []any{a.phone.Permission(), len(a.requests(stepper))}, []any{"allowed", 2})
}

func aPermissionOnAnEmulator(t *testing.T, a *phoneApp) {
	a.phone.Fail(testphone.Emulator)
	_, requests := a.task("Open the camera", opens(testphone.CameraApp), finishes("Open."))
	testkit.Equal(t, []any{a.phone.Permission(), requests}, []any{"allowed", 2})
	testkit.Contains(t, a.prompt(), "Tapped “While using the app”")
}

func aLock(t *testing.T, a *phoneApp) {
	a.phone.Lock("")
	a.task("With a swipe", finishes("Open."))
	testkit.Equal(t, a.phone.Locked(), false)

	a.phone.Lock("739154")
	id := a.begin("With a PIN", finishes("Open."))
	testkit.Contains(t, a.approval().Reason, "locked")
	testkit.Equal(t, []int{a.phone.PINTries(), len(a.requests(stepper))}, []int{0, 1})
	for pin, said := range map[string]string{"": "The phone is still locked.", "111111": "That PIN was wrong"} {
		a.answer(guard.Answer{Allow: true, Secret: pin})
		testkit.Contains(t, a.approval().Reason, said)
		testkit.Equal(t, a.approval().Effect.Question.Capability, "unlock")
	}
	a.answer(guard.Answer{Allow: true, Secret: "739154"})
	testkit.Equal(t, a.get(a.wait(id)).State, session.Idle)
	testkit.Equal(t, a.leaks("739154"), nil)
}

func anotherScreenAfterARestart(t *testing.T, a *phoneApp) {
	id := a.begin("Sign in", opens(testphone.BankApp), taps("Code"), needs("2fa"))
	a.approval()
	a.restart()
	a.phone.Lock("1234")
	a.recover()
	a.answer(guard.Answer{Allow: true, Secret: testphone.SignInCode})
	testkit.Eventually(t, "the request to unlock", func() bool { return strings.Contains(a.told(id), "no longer in front") })
	testkit.Equal(t, a.phone.PINTries(), 0)
	testkit.Check(t, a.Runner.Stop(id))

	a.phone.Unlock()
	id = a.begin("Pay by phone", needs("nfc"))
	a.approval()
	a.restart()
	a.phone.Open(testphone.CameraApp)
	a.recover()
	a.answer(guard.Answer{Allow: true})
	testkit.Eventually(t, "the dialog's own request", func() bool { return strings.Contains(a.told(id), "Allow Camera") })
	testkit.Equal(t, a.phone.Permission(), "")
}

func aSlowYes(t *testing.T, a *phoneApp) {
	id := a.begin("Order it", opens(testphone.ShopApp), taps("Place order"), finishes("Ordered."))
	a.approval()
	a.phone.Lock("")
	a.answer(guard.Answer{Allow: true})
	a.wait(id)
	testkit.Equal(t, a.phone.Orders(), 1)
}

func aCodeTypedByHand(t *testing.T, a *phoneApp) {
	id := a.begin("Enter the code", opens(testphone.NotesApp), taps("Title"), needs("sms"), finishes("Entered."))
	a.approval()
	testkit.Check(t, a.Phones.Control(t.Context(), a.phone.Serial, phone.Input{Kind: "text", Text: "Kq-775533"}))
	a.answer(guard.Answer{Allow: true})
	a.wait(id)
	testkit.Equal(t, []any{a.phone.Field("Title"), a.leaks("Kq-775533")}, []any{"Kq-775533", []string(nil)})
}
