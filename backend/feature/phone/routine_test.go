package phone

import (
	"fmt"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

func TestRoutines(t *testing.T) {
	tests := map[string]func(*testing.T, *rig, *testphone.Phone){
		"new values": newValues, "a switch that is right": aSwitchThatIsRight, "a cut": aCut, "a false success": aFalseSuccess,
		"an old routine": anOldRoutine, "open and scroll_to": openAndScrollTo,
	}
	for name, test := range tests {
		tests[name] = func(t *testing.T, r *rig, phone *testphone.Phone) {
			phone.Fail(testphone.CaptureFails) // Pictures are slow, and the known screens' tests have them.
			test(t, r, phone)
		}
	}
	scenarios(t, tests)
}

func launch(app string) turn { return call("launch_app", fmt.Sprintf(`{"packageName":%q}`, app)) }

func runRoutine(number int, values ...string) turn {
	return callWith("run_routine", object{"routine": number, "values": values})
}

// does runs a task with routines on. It must use up its script, to which a finish is added.
func (r *rig) does(phone *testphone.Phone, task string, script ...turn) *session {
	r.t.Helper()
	testkit.Check(r.t, r.replays.Set(true))
	s := r.session(phone, task, append(script, finish("Done."))...)
	if s.succeed("Done."); len(s.requests) != len(s.script) {
		r.t.Fatalf("%q made %d requests and not %d: %q", task, len(s.requests), len(s.script), s.results())
	}
	r.learn(r.t.Context(), s.Session(), s.History(), &agent.Outcome{OK: true})
	return s
}

func (r *rig) routines() []routine.Routine { return testkit.Must(r.Routines.List(r.t.Context()))(r.t) }

func newValues(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.Open(testphone.NotesApp)
	r.does(phone, "Write a note that says buy milk", fill("Title", "Shopping", "Body", "buy milk"), tap("Save"))

	// It shares no word with the first, begins in another app, and has a title that the page has too.
	phone.Open(testphone.ShopApp)
	s := r.does(phone, "Jot down 12 eggs", runRoutine(1, "Notes", "12 eggs"))
	s.wantInPrompt(1, `1. “Write a note that says buy milk” Blanks: “Title”, “Body” (was “buy milk”).`)
	testkit.Lacks(t, s.prompt(1), "Shopping") // The task did not say it, so it was not kept.
	testkit.Equal(t, phone.Notes(), []testphone.Note{{Title: "Shopping", Body: "buy milk"}, {Title: "Notes", Body: "12 eggs"}})

	// Both go the same way, so one is listed, to a follow-up too. A call that does not fit starts nothing.
	s.history = append(s.history, message.New(message.User, "And another"))
	s.script = append(s.script, runRoutine(2), runRoutine(1, "one"), finish("No."))
	s.succeed("No.")
	s.wantInPrompt(4, "there is no routine 2; they are numbered from 1 to 1")
	s.wantInPrompt(5, "as many values as it has blanks, which is 2, and got 1")
}

func aSwitchThatIsRight(t *testing.T, r *rig, phone *testphone.Phone) {
	r.does(phone, "Turn on Wi-Fi", launch(testphone.SettingsApp), tap("Wi-Fi"))
	r.does(phone, "turn on wi-fi")
	r.does(phone, "I want wireless", runRoutine(1, "Wi-Fi"))
	kept := r.routines()
	testkit.Equal(t, []any{len(kept), kept[0].Runs, kept[0].Steps[1], phone.Switch("Wi-Fi")}, []any{1, 2, "Tapped “Wi-Fi”.", true})

	// The row that the task named is a blank, and the other rows' states do not matter.
	r.does(phone, "Enable Bluetooth", runRoutine(1, "Bluetooth")).wantInPrompt(1, "“the switch to tap” (was “Wi-Fi”)")
	testkit.Equal(t, phone.SwitchesOn(), []string{"Wi-Fi", "Bluetooth"})
}

func aCut(t *testing.T, r *rig, phone *testphone.Phone) {
	r.does(phone, "Order my cart", launch(testphone.ShopApp), tap("Place order"))
	s := r.does(phone, "Buy what is in the basket", runRoutine(1))
	s.wantInPrompt(1, "No blanks.")
	s.wantInPrompt(2, "The task is not done yet.")
	testkit.Lacks(t, s.prompt(2), "Nothing is left")
	testkit.Equal(t, phone.Orders(), 1)
}

func aFalseSuccess(t *testing.T, r *rig, phone *testphone.Phone) {
	claims := func(doubt string, script ...turn) {
		t.Helper()
		s := r.does(phone, "Save the draft", append(script, finish("Saved."))...)
		s.wantInPrompt(len(s.requests), "Not finished, because "+doubt)
		testkit.Equal(t, len(r.routines()), 0)
	}
	phone.Open(testphone.NotesApp)
	claims("your last action only closed the keyboard", tap("Title"), tap("Clear"))
	claims("the field does not hold what you typed", after(func() { phone.FailTimes(testphone.DropsCharacters, 1) }, typeText("milk")))
	claims("your last action was not carried out", call("tap_element", `{"elementId":99}`))
	phone.Stage("com.example.drafts", "Draft", []string{"Save"})
	claims("the screen is just as it was", tap("Save"))
	claims("the screen has shown an error", after(func() { phone.Stage("com.example.drafts", "Draft", []string{"Save", "text: Couldn't save"}) }, tap("Save")))
}

// anOldRoutine has the steps that version 0.1.0 stored.
func anOldRoutine(t *testing.T, r *rig, phone *testphone.Phone) {
	const steps = `[{"screen":"ef222ac3cbeb59673517f516","tool":"launch_app","arguments":"{\"packageName\":\"com.android.settings\"}",
		"said":"Opened com.android.settings.","replay":true,"wording":"44cecef122d3e076"},
		{"screen":"2d6a87cb1473d23e783a03ad","target":{"kind":"switch","label":"Wi-Fi"},"tool":"tap_element","arguments":"{\"elementId\":3}",
		"touch":[0.5,0.5],"said":"Tapped “Wi-Fi”.","replay":true,"wording":"41d739b4de488683"}]`
	testkit.Check(t, r.base.DB.Exec(`INSERT INTO routines (person, phone, gist, steps, updated_at) VALUES ('', ?, 'Turn on Wi-Fi', ?, 1)`, phone.Serial, steps))
	r.does(phone, "TURN ON WI-FI")
	testkit.Equal(t, []any{phone.Switch("Wi-Fi"), len(r.routines())}, []any{true, 1})
}

func openAndScrollTo(t *testing.T, r *rig, phone *testphone.Phone) {
	r.does(phone, "Find Contact 12", launch(testphone.ContactsApp), call("scroll_to", `{"text":"Contact 12"}`), tap("Contact 12"), call("keyevent", `{"keycode":"HOME"}`))
	s := r.session(phone, "Look up number 20", runRoutine(1, "Contact 20"), call("finish", `{"message":"Seen.","success":false}`))
	testkit.Must(s.run(t.Context()))(t)
	s.wantInPrompt(1, "Blanks: “the row to find” (was “Contact 12”).")
	testkit.Equal(t, s.results()[2:4], []string{"Scrolled to “Contact 20”.", "Tapped “Contact 20”."})

	phone.InstallEverydayApps()
	r.does(phone, "Book Gym for 2 March at nine", open("event", "2027-03-02 09:00", "Gym"), tap("Save"))
	r.does(phone, "Book the vet", runRoutine(1, "2027-04-09 10:30", "Vet")).wantInPrompt(1, "Blanks: “event target”, “event text” (was “Gym”).")
	testkit.Equal(t, phone.Saved(), []string{"Event: Gym, 2027-03-02, 09:00", "Event: Vet, 2027-04-09, 10:30"})
}
