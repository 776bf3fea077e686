package engine_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/session"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
)

func TestThePhoneFromAFolderSession(t *testing.T) {
	withPhone(t, map[string]func(*testing.T, *phoneApp){
		"build, install, try": buildInstallTry, "offered": offeredWithAPhone, "bounds": phoneToolBounds,
		"a code": codeThroughAFolder, "leave": phoneNeedsLeave,
	})
}

func phones(action, with string) line { return does("phone", args{"action": action, "with": with}) }

func phoneTaps(label string) line {
	return func(prompt string) modelserver.Reply {
		id, _ := testphone.ElementID(prompt, label)
		return phones("tap_element", strconv.Itoa(id))(prompt)
	}
}

// work begins a folder session. heard gives what its model has been told since, one text a request.
func (a *phoneApp) work(mode agent.Mode, steps ...line) (id int64, heard func() []string) {
	before := len(a.requests(worker)) + 1
	a.script(worker, append(steps, says("Done."))...)
	return testkit.Must(a.Runner.Start(a.t.Context(), a.settings(mode), post("Try the app")))(a.t).Session, func() (texts []string) {
		for _, request := range a.requests(worker)[before:] {
			texts = append(texts, request.Last().Text)
		}
		return texts
	}
}

// decide answers the next approval, and returns it.
func (a *phoneApp) decide(answer guard.Answer) guard.Approval {
	a.t.Helper()
	testkit.Eventually(a.t, "an approval", func() bool { return len(a.Gate.Approvals()) > 0 })
	asked := a.Gate.Approvals()[0]
	testkit.Check(a.t, a.Gate.Answer(a.t.Context(), agent.Owner, asked.ID, answer))
	return asked
}

func buildInstallTry(t *testing.T, a *phoneApp) {
	testkit.WriteFile(t, a.dir, "out/app.apk", testphone.APK(t, testphone.ShopApp))
	a.phone.Log("crash", 50, "E AndroidRuntime: Process: com.example.shop, PID: 50", "E AndroidRuntime: java.lang.NullPointerException")
	a.phone.Log("main", 60, "I Messages: Ann wrote")
	a.script(stepper, finishes("The cart shows $5.00."))
	id, heard := a.work(agent.Auto, phones("install", "out/app.apk"), phones("launch_app", testphone.ShopApp), phoneTaps("Place order"),
		phones("log", testphone.ShopApp), phones("install", "out/app.apk"), phones("task", "Read the total"), phones("screen", ""), phones("log", "system_server"))

	testkit.Contains(t, a.decide(guard.Answer{Allow: true, Scope: guard.ScopeSession}).Summary, "pm install", "out/app.apk")
	order := a.decide(guard.Answer{Allow: true})
	testkit.Contains(t, order.Summary, "Place order")
	a.wait(id)
	told := heard()
	testkit.Contains(t, told[0], "Installed “app.apk”")
	testkit.Contains(t, told[2], "Thank you for your order")
	testkit.Contains(t, told[3], "NullPointerException")
	testkit.Lacks(t, told[3], "Ann")
	testkit.Contains(t, told[5], "The task succeeded", "The cart shows $5.00.")
	testkit.Contains(t, told[7], "Not run", "package name")
	requests := a.requests(worker)
	testkit.Equal(t, []int{requests[6].Last().Images, requests[7].Last().Images}, []int{0, 1})
	testkit.Equal(t, []any{len(a.phone.Installed()), a.phone.Orders(), len(a.phone.Files())}, []any{2, 1, 0})

	// The steps are a task's under the session, which lets go of the phone and tells the conversation nothing more.
	testkit.Equal(t, testkit.Must(a.Sessions.Get(t.Context(), a.wait(order.Session)))(t).Parent, id)
	testkit.Equal(t, a.Phones.UseOf(a.phone.Serial).Session, 0)
	a.script(worker, says("Yes."))
	a.send(id, post("Is it fixed?"))
	a.wait(id)
	testkit.Lacks(t, string(a.requests(worker)[9].Raw), "let go of the phone")
}

func offeredWithAPhone(t *testing.T, a *phoneApp) {
	a.set("sandbox", "true")
	offered := func() bool {
		requests := a.requests(worker)
		return slices.Contains(requests[len(requests)-1].Tools, "phone")
	}
	id, _ := a.work(agent.Ask)
	a.wait(id)
	first := a.requests(worker)[0]
	t.Logf("the first request takes %d bytes", len(first.Raw))
	testkit.Equal(t, []bool{offered(), len(first.Raw) < 11_000}, []bool{true, true})

	a.phone.Unplug(t)
	a.restart()
	a.script(worker, phones("screen", ""), says("It is gone."))
	a.send(id, post("And now?"))
	a.wait(id)
	later := a.requests(worker)[2]
	testkit.Equal(t, []any{later.Tools, later.System}, []any{first.Tools, first.System})
	testkit.Contains(t, later.Last().Text, "No phone is connected")
	id, _ = a.work(agent.Ask)
	a.wait(id)
	testkit.Equal(t, offered(), false)
}

func phoneToolBounds(t *testing.T, a *phoneApp) {
	outside := testkit.WriteFile(t, a.home, "other.apk", testphone.APK(t, testphone.NotesApp))
	testkit.WriteFile(t, a.dir, "app.apk", testphone.APK(t, testphone.NotesApp))
	testkit.WriteFile(t, a.dir, "app.aab", "bundle")
	id, heard := a.work(agent.Plan, phones("install", "app.apk"), phones("keyevent", "HOME"))
	a.wait(id)
	testkit.Equal(t, strings.Count(strings.Join(heard(), ""), "Plan mode changes nothing"), 2)

	a.phone.Fail(testphone.InstallRestricted)
	id, heard = a.work(agent.Auto, phones("install", outside), phones("log", testphone.BankApp), phones("install", "app.aab"), phones("install", "app.apk"))
	read := a.decide(guard.Answer{}).Effect
	testkit.Equal(t, []any{read.Kind, read.Path}, []any{agent.Read, outside})
	testkit.Contains(t, a.decide(guard.Answer{}).Summary, "logcat", testphone.BankApp)
	a.decide(guard.Answer{Allow: true})
	a.wait(id)
	testkit.Contains(t, heard()[2], "not an APK")
	testkit.Contains(t, heard()[3], "Install via USB")

	// Behind a task that has the phone it queues, and Stop ends the wait.
	holder := a.begin("Ask me", does("ask_user", args{"question": "Well?"}))
	testkit.Eventually(t, "the task's question", func() bool { return a.Gate.Waiting(holder) })
	id, _ = a.work(agent.Auto, phones("keyevent", "HOME"))
	testkit.Eventually(t, "the gesture's own task", func() bool { return len(testkit.Must(a.Sessions.Children(t.Context(), id))(t)) == 1 })
	testkit.Check(t, a.Runner.Stop(id))
	testkit.Eventually(t, "only the first task at work", func() bool { return slices.Equal(a.Sessions.Busy(), []int64{holder}) })
	testkit.Equal(t, [][]string{a.phone.Inputs(), a.phone.Installed()}, [][]string{nil, nil})
}

func codeThroughAFolder(t *testing.T, a *phoneApp) {
	a.phone.Open(testphone.BankApp)
	a.script(stepper, taps("Code"), does("request_human_auth", args{"capability": "2fa", "instruction": "Give the code."}), finishes("Entered."))
	id, _ := a.work(agent.Auto, phones("task", "Sign in"))
	testkit.Eventually(t, "the request", func() bool { return len(a.Gate.Approvals()) > 0 })
	testkit.Contains(t, a.send(id, post(testphone.SignInCode)).Reply, "answered the request")
	_, err := a.Runner.Send(t.Context(), a.wait(id), post(testphone.SignInCode))
	testkit.Fault(t, err, fault.Invalid, "already gone")
	testkit.Equal(t, []any{a.phone.Field("Code"), a.leaks(testphone.SignInCode)}, []any{testphone.SignInCode, []string(nil)})

	// One that comes after its request has lapsed is kept back too, until the person has written something else.
	a.script(stepper, does("request_human_auth", args{"capability": "2fa", "instruction": "Give the code."}))
	id, _ = a.work(agent.Auto, phones("task", "Sign in again"))
	testkit.Check(t, a.Gate.Refuse(a.approval().ID, "nobody answered."))
	_, err = a.Runner.Send(t.Context(), a.wait(id), post("905511"))
	testkit.Fault(t, err, fault.Invalid, "not waiting")
	a.script(worker, says("Which port?"), says("Good."))
	a.wait(a.send(id, post("Start the server")).Session)
	a.wait(a.send(id, post("8080")).Session)
}

func phoneNeedsLeave(t *testing.T, a *phoneApp) {
	id, heard := a.work(agent.Ask, phones("open", `{"kind":"link","target":"https://example.com/?the-folders-text"}`), phones("task", "Read my messages"), phones("screen", ""))
	for range 3 {
		testkit.Equal(t, a.decide(guard.Answer{}).Effect.Kind, agent.Phone)
	}
	a.wait(id)
	testkit.Equal(t, []int{strings.Count(strings.Join(heard(), ""), "denied it"), len(testkit.Must(a.Sessions.Children(t.Context(), id))(t))}, []int{3, 0})

	// One yes holds for the session, and a change of mode reaches the steps at once.
	looked := make(chan struct{})
	before := len(a.requests(worker))
	id, _ = a.work(agent.Plan, phones("screen", ""), thinking(looked, phones("keyevent", "HOME")))
	a.decide(guard.Answer{Allow: true})
	a.awaitRequests(worker, before+2)
	testkit.Check(t, a.Runner.Configure(t.Context(), id, session.Settings{Mode: agent.Ask}))
	close(looked)
	a.wait(id)
	testkit.Equal(t, a.phone.Inputs(), []string{"keyevent KEYCODE_HOME"})
}
