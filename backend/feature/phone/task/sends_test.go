package task

import (
	"image"
	"slices"
	"testing"

	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
)

func TestWhatMaySend(t *testing.T) {
	button := func(label, resource string) move {
		return move{path: []image.Point{{}}, target: &screen.Element{Kind: screen.Button, Label: label, Resource: resource}}
	}
	field := func(label string) move { return move{target: &screen.Element{Kind: screen.Field, Label: label}} }
	taps := func(label string) []routine.Step {
		return []routine.Step{{Mark: routine.Mark{Target: &routine.Target{Kind: screen.Button, Label: label}}}}
	}
	types := []routine.Step{{Blanks: []routine.Blank{{Path: "text", Value: "eggs and call Ann"}}}}
	for _, c := range []struct {
		task, app, arguments, value string
		before, later               []routine.Step
		m                           move
		want                        bool
	}{
		{m: button("Save", "btnSubmit"), before: types}, {m: button("Postcode", "sender_name")}, {m: field("Message"), task: "Text Ann", value: "hi"},
		{m: field("Search"), arguments: `{"submit":true}`}, {m: field("Body"), task: "Write a note", value: "a\nb", later: taps("Save")},
		{m: move{anywhere: true}, task: "Call Ann"}, {m: button("Ann", "name"), task: "Tell me Ann's number on my phone"},
		{m: button("Ann", "name"), task: "Text Ann", later: types}, {m: button("Red", ""), before: types, later: taps("Speichern")},
		{m: button("Done", ""), task: "Note eggs and call Ann", before: types},
		{m: button("Send SMS", ""), want: true}, {m: button("Anrufen", ""), want: true}, {m: button("发送", ""), want: true},
		{m: button("Wyślij", "composerSendButton"), want: true}, {m: button("", ""), want: true}, {m: button("Ann", "name"), task: "Please ring Ann", want: true},
		{m: field("Message"), arguments: `{"submit":true}`, want: true}, {arguments: `{"keycode":"ENTER"}`, want: true},
		{m: field("Message"), task: "Text Ann", value: "hi\n", want: true}, {m: field("Wiadomość"), value: "a\nb", want: true},
		{m: button("Wyślij", ""), before: types, later: taps("Wstecz"), want: true}, {m: button("SIM 1", ""), before: types, want: true},
		{m: button("Done", ""), before: append(taps("New post"), types...), want: true}, {m: button("OK", ""), task: "Let Ann know that I am late", want: true},
		{m: button("Ann", "name"), task: "Open Phone and call Ann", later: taps("End call"), want: true},
		{m: button("Anna", "name"), app: "com.google.android.dialer", want: true},
	} {
		known := routine.Step{Page: routine.Page{App: c.app}, Blanks: []routine.Blank{{}}}
		if c.m.target != nil {
			known.Target = &routine.Target{Kind: c.m.target.Kind, Label: c.m.target.Label}
		}
		r := replay{task: c.task, steps: slices.Concat(c.before, []routine.Step{known}, c.later), values: []string{c.value}}
		if got := r.sends(len(c.before), &screen.View{}, c.m, decode(c.arguments)); got != c.want {
			t.Errorf("%+v, on %+v: got %v", c, c.m.target, got)
		}
	}
}

func TestTheRoutinesThatShareWordsComeFirst(t *testing.T) {
	all := []routine.Kept{{Task: "Turn on Wi-Fi"}, {Task: "Write down milk", Steps: []routine.Step{{Said: "Opened Notes."}}}, {Task: "Set an alarm for 7"}}
	for task, want := range map[string]int{"New alarm at 9": 2, "Make a note of eggs": 1, "Notiz": 0} {
		if got := ranked(all, task)[0].Task; got != all[want].Task {
			t.Errorf("%q got %q first", task, got)
		}
	}
}
