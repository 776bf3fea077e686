package task

import (
	"image"
	"testing"

	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
)

func TestWhatMaySend(t *testing.T) {
	button := func(label, resource string) move {
		return move{path: []image.Point{{}}, target: &screen.Element{Kind: screen.Button, Label: label, Resource: resource}}
	}
	field := func(label string) move { return move{target: &screen.Element{Kind: screen.Field, Label: label}} }
	for _, c := range []struct {
		task, arguments, value string
		m                      move
		want                   bool
	}{
		{m: button("Save", "btnSubmit")}, {m: button("Postcode", "sender_name")}, {m: field("Message"), task: "Text Ann", value: "hi"},
		{m: field("Search"), arguments: `{"submit":true}`}, {m: field("Body"), task: "Write a note", value: "a\nb"},
		{m: move{anywhere: true}, task: "Call Ann"},
		{m: button("Send SMS", ""), want: true}, {m: button("Anrufen", ""), want: true}, {m: button("发送", ""), want: true},
		{m: button("Wyślij", "composerSendButton"), want: true}, {m: button("", ""), want: true}, {m: button("Ann", "name"), task: "Please ring Ann", want: true},
		{m: field("Message"), arguments: `{"submit":true}`, want: true}, {arguments: `{"keycode":"ENTER"}`, want: true},
		{m: field("Message"), task: "Text Ann", value: "hi\n", want: true},
	} {
		r := replay{task: c.task, steps: []routine.Step{{Blanks: []routine.Blank{{}}}}, values: []string{c.value}}
		if got := r.sends(0, &screen.View{}, c.m, decode(c.arguments)); got != c.want {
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
