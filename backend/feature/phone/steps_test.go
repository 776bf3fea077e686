package phone

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/phone/task"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

type object = map[string]any

func callWith(name string, arguments object) turn {
	encoded, _ := json.Marshal(arguments)
	return call(name, string(encoded))
}

func typeInto(label string, arguments object) turn {
	return func(prompt string) agent.Reply {
		arguments["elementId"], _ = testphone.ElementID(prompt, label)
		return callWith("type_text", arguments)(prompt)
	}
}

// fill takes labels and values in turn.
func fill(pairs ...any) turn {
	return func(prompt string) agent.Reply {
		var fields []object
		for pair := range slices.Chunk(pairs, 2) {
			id, _ := testphone.ElementID(prompt, pair[0].(string))
			fields = append(fields, object{"elementId": id, "value": pair[1]})
		}
		return callWith("fill", object{"fields": fields})(prompt)
	}
}

func open(kind, target, text string) turn {
	return callWith("open", object{"kind": kind, "target": target, "text": text})
}

func dumps(phone *testphone.Phone) int {
	return len(slices.DeleteFunc(phone.Commands(), func(command string) bool { return !strings.HasPrefix(command, "uiautomator") }))
}

func TestFewerSteps(t *testing.T) {
	tests := map[string]func(*testing.T, *rig, *testphone.Phone){
		"replacing": replacing, "a password by its number": passwordByNumber, "a form": aForm, "surprises": surprises,
		"opening": opening, "scrolling to a row": scrollingTo, "names without labels": guessedNames,
	}
	for name, test := range tests {
		tests[name] = func(t *testing.T, r *rig, phone *testphone.Phone) {
			phone.Fail(testphone.CaptureFails) // These go by the elements, and pictures would be most of their cost.
			test(t, r, phone)
		}
	}
	scenarios(t, tests)
}

func replacing(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.Open(testphone.NotesApp)
	phone.Fail(testphone.CursorInMiddle)
	phone.SetField("Title", "Shopping 🛒")
	phone.SetField("Body", "eggs\nmilk\nrye bread\ntea")
	s := r.session(phone, "Mend the note",
		typeInto("Title", object{"text": "a\tb", "replace": true}), typeInto("Title", object{"text": "Shopping", "replace": true}),
		typeInto("Body", object{"text": " and jam"}), tap("Save"), finish("Saved."))
	s.succeed("Saved.")
	s.wantInPrompt(2, "nothing was typed", "holds “Shopping 🛒”")
	testkit.Equal(t, phone.Notes(), []testphone.Note{{Title: "Shopping", Body: "eggs\nmilk\nrye bread\ntea and jam"}})
	testkit.Equal(t, strings.Contains(s.prompt(3)+s.prompt(4), "does not hold"), false)
	testkit.Lacks(t, strings.Join(phone.Inputs(), " "), "KEYCODE_DEL")
	r.session(phone, "Shorten the note", typeInto("Body", object{"text": "a\nb", "replace": true}), typeInto("Body", object{"text": "tea", "replace": true}), finish("Done.")).succeed("Done.")
	testkit.Equal(t, phone.Field("Body"), "tea")
}

func passwordByNumber(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.Open(testphone.BankApp)
	phone.SetField("Code", "000")
	s := r.session(phone, "Sign in", fill("Email", "a@example.com", "Code", testphone.SignInCode), fill("Email", "a@example.com"),
		typeInto("Code", object{"text": testphone.SignInCode, "replace": true, "submit": true}), finish("In with "+testphone.SignInCode))
	s.succeed("In with [hidden]")
	s.wantInPrompt(2, "takes a password, which needs type_text")
	s.wantInPrompt(4, "Typed a password and pressed Enter.")
	testkit.Equal(t, []bool{phone.SignedIn(), strings.Contains(s.prompt(4), testphone.SignInCode)}, []bool{true, false})
}

func aForm(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.InstallEverydayApps()
	phone.Open(testphone.ShopApp)
	var before, during int
	s := r.session(phone, "Set my address", tap("Address"), fill("Buy insurance", "on"), fill("City", "a\nb"),
		after(func() { before = dumps(phone) }, fill("Street", "1 O'Neil St; $(id)", "City", "Cork", "Postcode", 1010, "Leave at the door", true)),
		after(func() { during = dumps(phone) - before }, tap("Save")), finish("Set."))
	s.succeed("Set.")
	s.wantInPrompt(3, "may not be possible to take back, so it needs tap_element")
	s.wantInPrompt(4, "a line break presses Enter")
	testkit.Equal(t, phone.Saved(), []string{"Address: , 1 O'Neil St; $(id), Cork, 1010, Leave at the door"})
	testkit.Equal(t, during <= 6, true) // One for the first focus, one a field, two for the covered switch, and none for the next step.
}

func surprises(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.InstallEverydayApps()
	phone.Open(testphone.ShopApp)
	// atNextDump changes the phone between a step's first touch and its look.
	atNextDump := func(change func()) func() {
		return func() {
			phone.AroundDump(func() {
				change()
				phone.AroundDump(func() {}, func() {})
			}, func() {})
		}
	}
	s := r.session(phone, "Set my address", tap("Address"),
		after(func() { phone.FailTimes(testphone.DropsCharacters, 1) }, fill("Full name", "", "Street", "Main", "City", "Oslo", "Postcode", "1")),
		after(func() { phone.FailTimes(testphone.TabIsText, 1) }, fill("City", "Oslo", "Postcode", "0150")),
		after(atNextDump(func() { r.Touched(phone.Serial) }), fill("Street", "High")),
		after(atNextDump(func() { phone.Stage(testphone.ShopApp, "Offer", []string{"field: Coupon"}) }), typeInto("Full name", object{"text": "Ann"})),
		call("wait", ""), // The keyboard may have been read just before the offer came.
		typeInto("Coupon", object{"text": "Ann"}), finish("No."), finish("No."))
	s.succeed("No.")
	testkit.Equal(t, s.results()[1:7], []string{
		"Failed: “Street” holds “Min”, not what was typed. It stopped there, having set “Full name” to “”.",
		"Set “City” to “Oslo”, “Postcode” to “0150”.",
		"Failed: the person took over the phone. It stopped there.",
		"Failed: nothing was typed, because “Full name” is no longer on the screen.",
		"Waited 1 s.",
		"Failed: nothing was typed, because “Coupon” did not take the focus.",
	})
	testkit.Equal(t, []string{phone.Field("Full name"), phone.Field("Street"), phone.Field("City")}, []string{"", "Min", "Oslo"})
	s.wantInPrompt(3, "field “City” focused")
}

func opening(t *testing.T, r *rig, phone *testphone.Phone) {
	const body = "it's $(input tap 1 1) `id`; --es x\n-n café"
	var draft, dialled string
	s := r.session(phone, "Do my errands", open("dial", "555 0100", ""), after(phone.InstallEverydayApps, open("settings", "Wi-Fi", "")), tap("Wi-Fi"),
		open("message", "+1 (555) 0100", body), after(func() { draft = phone.Field("To") + " " + phone.Field("Text") }, open("dial", "555-0100", "")),
		after(func() { dialled = phone.Field("Number") }, open("alarm", "7:30 pm", "Gym")), open("map", "Café & bar #1", ""),
		open("event", "2027-03-01 09:00", "Old"), open("event", "2027-07-01 14:00-15:00", "Dentist"), tap("Save"), finish("Done."))
	s.succeed("Done.")
	s.wantInPrompt(2, "no app on this phone opens that")
	testkit.Equal(t, []any{phone.Switch("Wi-Fi"), draft, dialled, len(phone.Inputs())}, []any{true, "+15550100 " + body, "5550100", 2})
	testkit.Equal(t, phone.Saved(), []string{"Alarm: 19, 30, Gym", "Place: Café & bar #1", "Event: Dentist, 2027-07-01, 14:00"})
}

func scrollingTo(_ *testing.T, r *rig, phone *testphone.Phone) {
	phone.SetContacts(strings.Fields("Al Anna B C D E F G H I J K L Ann M N O P"))
	phone.Open(testphone.ContactsApp)
	s := r.session(phone, "Find them", call("scroll_to", `{"text":"ann"}`), call("scroll_to", `{"text":"Al"}`),
		call("scroll_to", `{"text":"Al","up":true}`), call("scroll_to", `{"text":"Zoe","up":true}`),
		after(func() { phone.SetContacts([]string{"Al", "Zoe"}) }, call("scroll_to", `{"text":"Al"}`)), finish("Found."))
	s.succeed("Found.")
	s.wantInPrompt(2, "Scrolled to “ann”.", "button “Ann”")
	s.wantInPrompt(3, "down to the end of the list has those words")
	s.wantInPrompt(4, "Scrolled to “Al”.", "button “Al”")
	s.wantInPrompt(5, "up to the start of the list")
	s.wantInPrompt(6, "button “Zoe”") // A step that had nothing to do leaves no old screen to the next.
}

func guessedNames(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.InstallEverydayApps()
	s := r.session(phone, "Open them", call("launch_app", `{"packageName":"Tetris"}`), call("launch_app", `{"packageName":"clock"}`), finish("Open."))
	s.succeed("Open.")
	s.wantInPrompt(3, "Opened “Clock”.", "App: "+testphone.ClockApp)
	s.wantInPrompt(2, "no app is called “Tetris”")
	testkit.Equal(t, s.history[3].Calls()[0].Summary(), "launch_app Clock")
}

func TestAppsGoByTheirLabels(t *testing.T) {
	server := testphone.StartServer(t)
	phone, jar := server.Plug(t), filepath.Join(testphone.InstallScrcpy(t, "3.3.1"), "../share/scrcpy/scrcpy-server")
	r := newRig(t, func(name string) string {
		return cmp.Or(map[string]string{"SCRCPY_SERVER_PATH": jar}[name], server.Getenv(name))
	})
	const long = "Einstellungen von Beispiel.de und mehr"
	phone.Fail(testphone.CaptureFails)
	phone.SetLabel(testphone.SettingsApp, long)
	phone.SetLabel(testphone.ShopApp, "Bank")
	launch := func(name string) turn { return callWith("launch_app", object{"packageName": name}) }
	s := r.session(phone, "Open them", launch(long), launch("bank"), launch("Bank ("+testphone.ShopApp+")"), finish("Open."))
	s.succeed("Open.")
	s.wantInPrompt(2, "“Notes”", "Opened “"+long+"”.", "It is called “"+long+"”.")
	s.wantInPrompt(3, "several apps have that name")
	testkit.Equal(t, task.StoryOf(s.history).Steps[3].App, "Bank ("+testphone.ShopApp+")")

	r.session(phone, "In English", launch("Settings"), finish("Open.")).succeed("Open.")
	listings := strings.Count(strings.Join(phone.Commands(), " "), "list_apps")
	testkit.Equal(t, []any{phone.App(), listings, phone.Files()["/data/local/tmp/sidepocket-scrcpy.jar"]}, []any{testphone.SettingsApp, 1, ""})
}
