package task

import (
	"encoding/json"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/testkit"
)

// looking is a policy that has seen a 600x1200 screen with one button.
func looking(t testing.TB) *policy {
	var registry agent.Registry
	testkit.Check(t, registry.Register(agent.Module{Tools: Tools()}))
	tools := registry.Tools(kinds.Task)
	p := New(agent.Setup{Tools: tools}, Options{MaxSteps: 100, Specs: Specs(tools)}).(*policy)
	tree := testkit.Must(screen.ParseTree([]byte(`<hierarchy><node text="Go" clickable="true" bounds="[0,0][600,1200]"/></hierarchy>`)))(t)
	p.view = screen.NewView(nil, tree, screen.State{})
	return p
}

func calling(name, arguments string) agent.Reply {
	return agent.Reply{Parts: []message.Part{{Kind: message.KindCall, Call: &message.Call{Name: name, Arguments: arguments}}}}
}

func saying(text string) agent.Reply { return agent.Reply{Parts: []message.Part{message.Text(text)}} }

func TestNormalising(t *testing.T) {
	const tap, safe = `tap{"x":540,"y":20}`, "wait{}"
	p := looking(t)
	for _, test := range []struct {
		reply agent.Reply
		want  string
	}{
		{calling("tap", `{"x":"540","y":19.6}`), tap},
		{calling("tap", `{"coordinate":[540,20]}`), tap},
		{calling("tap", `{"x":[540,20]}`), tap},
		{saying("I will tap {it}.\n```json\n{\"name\":\"tap\",\"arguments\":{\"x\":540,\"y\":20}}\n```"), safe},
		{saying(`{"tool":"tap","args":"{\"x\":540,\"y\":20}"}`), safe},
		{calling("type_text", `{"text":12345678901234567890}`), `type_text{"text":"12345678901234567890"}`},
		{saying(`{"name":"tap","arguments":{"x":1,"y":1}} or {"name":"tap","arguments":{"x":2,"y":2}}`), safe},
		{calling("tap", `{"x":0.5,"y":0.5}`), safe},
		{calling("tap", `{"x":-1,"y":20}`), safe},
		{calling("tap", `{"x":1e30,"y":20}`), safe},
		{calling("tap", `{"x":540,"y":2`), safe},
		{calling("swipe", `{"x1":1,"y1":1,"x2":1,"y2":1300}`), safe},
		{calling("keyevent", `{"keycode":"POWER"}`), safe},
		{calling("launch_app", `{"packageName":"a b"}`), safe},
		{calling("finish", `{}`), safe},
		{calling("finish", `{"message":" "}`), safe},
		{agent.Reply{}, safe},
	} {
		calls := p.Read(test.reply).Calls()
		if got := calls[0].Name + calls[0].Arguments; got != test.want || len(calls) != 1 || (p.problem != "") != (got == safe) {
			t.Errorf("want %s, got %s (%s)", test.want, got, p.problem)
		}
	}
}

func TestAnyReplyBecomesOneCallThatCanRun(t *testing.T) {
	p := looking(t)
	tools := map[string]agent.Tool{}
	names := []string{"fly"}
	for _, tool := range p.setup.Tools {
		tools[tool.Name], names = tool, append(names, tool.Name)
	}
	field := rapid.SampledFrom([]string{"x", "y", "coordinate", "elementId", "text", "keycode", "packageName", "message", "durationMs", "note"})
	value := rapid.SampledFrom([]json.RawMessage{
		[]byte(`1`), []byte(`"1"`), []byte(`-4`), []byte(`1e99`), []byte(`null`), []byte(`[3,4]`), []byte(`"back"`), []byte(`{}`), []byte(`true`),
	})
	testkit.Property(t, func(rt *rapid.T) {
		for _, name := range names {
			arguments, _ := json.Marshal(rapid.MapOf(field, value).Draw(rt, "arguments"))
			calls := p.Read(calling(name, string(arguments))).Calls()
			if _, err := tools[calls[0].Name].Prepare(t.Context(), agent.Invocation{Policy: p}, []byte(calls[0].Arguments)); err != nil || len(calls) != 1 {
				rt.Fatalf("%+v cannot run: %v", calls, err)
			}
		}
	})
}

func TestThePromptDoesNotGrow(t *testing.T) {
	p := looking(t)
	history := []message.Message{message.New(message.User, "Read everything")}
	sizes := map[int]int{}
	var text string
	for i := 1; i <= 100; i++ {
		result := message.New(message.Tool, fmt.Sprintf("start%d %s end%d", i, strings.Repeat("x", 5000), i))
		result.Result = &message.Result{}
		history = append(history, p.Read(calling("wait", fmt.Sprintf(`{"note":"%03d %s"}`, i, strings.Repeat("n", 900)))), result)
		text = prompt{task: readRecord(history), view: p.view}.String()
		sizes[i] = len(text)
	}
	if sizes[100] > sizes[10]+20 || sizes[100] > 17_000 {
		t.Errorf("step 10 has %d bytes and step 100 has %d", sizes[10], sizes[100])
	}
	for _, want := range []string{history[len(history)-1].Text(), "bytes left out", "Older notes were dropped", "- 100 n", "Unknown-app streak: over 8"} {
		if !strings.Contains(text, want) {
			t.Errorf("the prompt lacks %.40q", want)
		}
	}
}

func TestCycleRounds(t *testing.T) {
	// Each letter is a swipe on a screen of that name, and a dot is a wait.
	for screens, want := range map[string]int{"": 0, "abcdef": 1, "aaa": 3, "xababab": 3, "abcabcab": 2, "a.a.a.": 3, "......": 0, "aaab": 1} {
		var steps []step
		for _, letter := range screens {
			s := step{tool: "swipe", meta: meta{Screen: screen.Signature{List: string(letter)}}}
			if letter == '.' {
				s.tool = waitTool
			}
			steps = append(steps, s)
		}
		if got := cycleRounds(steps); got != want {
			t.Errorf("%q has %d rounds, want %d", screens, got, want)
		}
	}
}

func TestOnlyFinishedStepsAndWholeMessagesCount(t *testing.T) {
	task := message.New(message.User, "Use this")
	task.Parts = append(task.Parts, message.Part{Kind: message.KindText, Text: "the attached list", Source: "list.txt"})
	record := readRecord([]message.Message{task, message.New(message.Assistant, "Stopped halfw"), message.New(message.Note, "Stopped.")})
	if len(record.steps) != 0 || record.messages[0] != "Use this\nthe attached list" {
		t.Errorf("got %+v", record)
	}
}

func TestAPromptShrinksToASmallWindow(t *testing.T) {
	view := &screen.View{Geometry: screen.NewGeometry(image.Pt(600, 1200), image.Point{})}
	for id := range 30 {
		view.Elements = append(view.Elements, screen.Element{ID: id + 1, Label: strings.Repeat("word ", 80), Bounds: image.Rect(0, 0, 9, 9)})
	}
	whole := prompt{task: readRecord([]message.Message{message.New(message.User, "The task")}), view: view, apps: slices.Repeat([]string{"com.example.application"}, 300)}
	small := whole.within(6000)
	if size := len(whole.String()); size < 9000 || size > 12_000 || len(small) > 6000 {
		t.Errorf("%d bytes became %d", len(whole.String()), len(small))
	}
	testkit.Contains(t, small, "The task", "[30]", "more are not listed")
}

func TestAnElementIsFoundAgainOrNotAtAll(t *testing.T) {
	// Each field is its label and the row that it is in.
	shows := func(fields string) *screen.View {
		view := &screen.View{}
		for i, field := range strings.Fields(fields) {
			top := 100 * int(field[len(field)-1]-'0')
			view.Elements = append(view.Elements, screen.Element{ID: i + 1, Kind: screen.Field, Label: field[:len(field)-1], Bounds: image.Rect(0, top, 600, top+90)})
		}
		return view
	}
	for _, test := range []struct {
		before, after string
		want          int
	}{
		{"Name1 City2", "City1", 1}, {"Name1 City2", "Name1 2", 2}, {"Name1 City2", "Name1 Town2", 2}, {"3 4", "1 2", 2},
		{"Name1 City2", "Name2", 0}, {"Name1 City2", "Code5", 0}, {"3 4", "1", 0},
	} {
		before := shows(test.before)
		if found, _ := (sighting{before, before.Elements[1]}).in(shows(test.after)); found.ID != test.want {
			t.Errorf("the second of %s became %d of %s", test.before, found.ID, test.after)
		}
	}
}
