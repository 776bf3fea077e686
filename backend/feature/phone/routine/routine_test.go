package routine_test

import (
	"image"
	"os"
	"slices"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/feature/workspace"
	"sidepocket/backend/testkit"
)

// The places of the elements of contacts.
const title, firstName, firstButton, secondName, secondButton, battery = 0, 1, 2, 3, 4, 5

func contacts() *screen.View {
	view := &screen.View{}
	view.App, view.Display = "com.example.contacts", image.Pt(500, 1000)
	add := func(kind screen.Kind, label string, top int) {
		view.Elements = append(view.Elements, screen.Element{ID: len(view.Elements) + 1, Kind: kind, Label: label, Bounds: image.Rect(0, top, 500, top+40)})
	}
	add(screen.Text, "Contacts", 50)
	add(screen.Text, "Ana", 200)
	add(screen.Button, "Call", 250)
	add(screen.Text, "Ben", 500)
	add(screen.Button, "Call", 550)
	add(screen.Text, "Battery 80%", 900)
	return view
}

func TestAStepIsReplayedOnlyWhereItMeansTheSame(t *testing.T) {
	mark := routine.NewMark(contacts(), &contacts().Elements[secondButton], false)
	for name, c := range map[string]struct {
		change func(*screen.View)
		want   bool
	}{
		"a value far away":     {func(v *screen.View) { v.Elements[battery].Label, v.Elements[firstName].Label = "Battery 9%", "Al" }, true},
		"the target has moved": {func(v *screen.View) { v.Elements[secondButton].Bounds.Min.X = 200 }, true},
		"the words beside it":  {func(v *screen.View) { v.Elements[secondName].Label = "Boss" }, false},
		"the title":            {func(v *screen.View) { v.Elements[title].Label = "Blocked" }, false},
		"another control":      {func(v *screen.View) { v.Elements[firstButton].Disabled = true }, false},
		"the app":              {func(v *screen.View) { v.App = "com.example.bank" }, false},
		"the target is gone":   {func(v *screen.View) { v.Elements = slices.Delete(v.Elements, secondButton, battery) }, false},
	} {
		view := contacts()
		c.change(view)
		if target, ok := mark.Match(view); ok != c.want || (ok && *target != view.Elements[secondButton]) {
			t.Errorf("%s: got %v, %+v", name, ok, target)
		}
	}
}

func TestEveryWordOfADialogCounts(t *testing.T) {
	dialog := contacts()
	dialog.Elements = dialog.Elements[firstName:]
	mark := routine.NewMark(dialog, nil, false)
	_, before := mark.Match(dialog)
	dialog.Elements[0].Label = "Delete all?"
	_, after := mark.Match(dialog)
	testkit.Equal(t, [2]bool{before, after}, [2]bool{true, false})
}

func TestARoutineIsOnePersonsOnOnePhoneAndStaysOff(t *testing.T) {
	base, ctx := testkit.NewBase(t), t.Context()
	book := &routine.Book{Base: base.Base}
	key, steps := routine.Key{Person: "ana", Phone: "a", Task: "Call Ben"}, []routine.Step{{Said: "Tapped", Replay: true}, {Said: "Read"}}
	testkit.Check(t, book.Keep(key, steps))
	testkit.Equal(t, book.Find(ctx, routine.Key{Person: "ana", Phone: "a", Task: " Call\nBen"}), steps)
	testkit.Equal(t, book.Find(ctx, routine.Key{Person: "ben", Phone: "a", Task: key.Task}), nil)
	testkit.Equal(t, book.Find(ctx, routine.Key{Person: "ana", Phone: "b", Task: key.Task}), nil)

	id := testkit.Must(book.List(ctx))(t)[0].ID
	testkit.Check(t, book.Enable(id, false))
	testkit.Check(t, book.Keep(key, steps))
	testkit.Equal(t, book.Find(ctx, key), nil)
	testkit.Equal(t, testkit.Must(book.Get(ctx, id))(t), routine.Routine{
		ID: id, Task: "Call Ben", Phone: "a", Runs: 2, UpdatedAt: base.Clock.Now().UnixMilli(), Steps: []string{"Tapped", "Read"}, Replayed: 1,
	})
	testkit.Check(t, book.Delete(id))
	_, err := book.Get(ctx, id)
	testkit.Fault(t, err, fault.NotFound)
}

func TestASavedSkillOverwritesNoOtherAndIsSavedOnce(t *testing.T) {
	space, saved := workspace.Space{Dir: t.TempDir()}, routine.Routine{Task: `../Say "hi": now`, Steps: []string{"Tapped"}}
	for _, name := range []string{"say-hi-now", "say-hi-now-2"} {
		path := testkit.Must(saved.SaveAsSkill(space))(t)
		testkit.Equal(t, path, space.Path("skills/"+name+"/SKILL.md"))
		testkit.Contains(t, string(testkit.Must(os.ReadFile(path))(t)), "name: "+name+"\n", `../Say \"hi\": now"`, "1. Tapped\n2. Report")
		testkit.Equal(t, testkit.Must(saved.SaveAsSkill(space))(t), path)
		testkit.Check(t, os.WriteFile(path, []byte("Edited since."), 0o600))
	}
}

func TestAValueFollowsItsMessagesLetterCase(t *testing.T) {
	book := &routine.Book{Base: testkit.NewBase(t).Base}
	// A step with no Page was kept before routines took values.
	testkit.Check(t, book.Keep(routine.Key{Task: "Note that says note and Café"}, []routine.Step{{Arguments: `{"text":"Café"}`}, {Arguments: `{"text":"note"}`}}))
	for task, want := range map[string][]string{
		"note THAT says note and Café": {"Café", "note"}, "Note that says NOTE and CAFÉ": {"CAFÉ", "NOTE"}, "Note that says note and Cafe": {},
	} {
		testkit.Equal(t, lists.Map(routine.Blanks(book.Find(t.Context(), routine.Key{Task: task})), func(b routine.Blank) string { return b.Value }), want)
	}
}

func TestALinkAndATextOfSeveralLinesFollowTheCaseToo(t *testing.T) {
	book := &routine.Book{Base: testkit.NewBase(t).Base}
	testkit.Check(t, book.Keep(routine.Key{Task: "Open bit.ly/AbC and note tea\nrye"}, []routine.Step{{Blanks: []routine.Blank{{Value: "https://bit.ly/AbC"}, {Number: 1, Value: "tea\nrye"}}}}))
	for task, want := range map[string][]string{
		"open bit.ly/AbC and note tea\nrye": {"https://bit.ly/AbC", "tea\nrye"}, "Open bit.ly/abc and note Tea\nRye": {"https://bit.ly/abc", ""},
	} {
		testkit.Equal(t, lists.Map(routine.Blanks(book.Find(t.Context(), routine.Key{Task: task})), func(b routine.Blank) string { return b.Value }), want)
	}
}

// page has a title, and a button for each id and label.
func page(pairs ...string) *screen.View {
	view := contacts()
	view.Elements = view.Elements[:1]
	for i := 0; i < len(pairs); i += 2 {
		view.Elements = append(view.Elements, screen.Element{ID: i/2 + 2, Kind: screen.Button, Resource: pairs[i], Label: pairs[i+1], Bounds: image.Rect(0, 200+i*50, 500, 240+i*50)})
	}
	return view
}

func TestAReceiverIsNoTraceOfAMessage(t *testing.T) {
	values, before := []string{"Ann", "hi"}, page("to", "Ann", "send", "Send")
	send := &before.Elements[2]
	known := routine.Step{Mark: routine.NewMark(before, send, false), Page: routine.Page{}.Of(before, send, false, values)}
	known.Settle(routine.Traces(before, page("to", "Ann", "send", "Send", "bubble", "hi"), values))
	for receiver, want := range map[string]bool{"Ann": true, "Bob": false} {
		_, found := known.Find(page("to", receiver, "send", "Send", "bubble", "hi"), values, values)
		testkit.Equal(t, found, want)
	}
}

func TestAPartOfANameFindsNoRowAmongSeveral(t *testing.T) {
	was := page("name", "Ann Lee", "name", "Ann Berg")
	row := &was.Elements[1]
	known := routine.Step{
		Mark: routine.NewMark(was, row, false), Page: routine.Page{}.Of(was, row, true, []string{"Ann"}), Blanks: []routine.Blank{{Row: routine.Hole + " Lee"}},
	}
	finds := func(value string, view *screen.View) bool {
		_, found := known.Find(view, []string{value}, []string{value})
		return found
	}
	testkit.Equal(t, []bool{finds("Ann", was), finds("Bob", page("name", "Bob Lee")), finds("Bob", page("name", "Bob", "name", "Bob Lee"))}, []bool{true, true, false})
}

func TestARunWithNothingToConfirmLeavesTheCut(t *testing.T) {
	cut, whole := []routine.Step{{Tool: "launch_app", Cut: true}}, []routine.Step{{Tool: "launch_app"}}
	longer := append(slices.Clone(whole), routine.Step{Mark: routine.Mark{Target: &routine.Target{Label: "Next"}}})
	testkit.Equal(t, []bool{routine.Shrinks(cut, whole), routine.Shrinks(cut, cut), routine.Shrinks(cut, longer)}, []bool{true, false, false})
}
