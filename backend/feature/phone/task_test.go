package phone

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/jpeg"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

// scenarios runs each test on a new phone and service, behind one adb server.
func scenarios(t *testing.T, tests map[string]func(*testing.T, *rig, *testphone.Phone)) {
	server := testphone.StartServer(t)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			phone := server.Plug(t)
			test(t, newRig(t, server.Getenv), phone)
		})
	}
}

func TestTasks(t *testing.T) {
	scenarios(t, map[string]func(*testing.T, *rig, *testphone.Phone){
		"every tool": everyTool, "requests": requestsKeepTheirShape, "no vision": noVision, "typing": typing,
		"a password": password, "steers": steersAndFollowUps, "bad replies": badReplies, "a cycle": cycle,
		"the step limit": stepLimit, "blocked input": blockedInput, "a restart": restart, "dropping off": droppingOff,
		"a screen that moves on": screenMovesOn, "keys that show nothing": keysThatShowNothing,
	})
}

func everyTool(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.Sleep()
	s := r.session(phone, "Turn on Wi-Fi and Battery saver",
		call("launch_app", `{"packageName":"com.android.settings"}`), tap("Wi-Fi"),
		call("swipe", `{"x1":320,"y1":1000,"x2":320,"y2":400}`), call("tap", `{"coordinate":["320",1160.4]}`),
		call("long_press", `{"x":10,"y":10}`), call("wait", `{"durationMs":2500}`), call("keyevent", `{"keycode":3}`), finish("Both are on."))
	s.succeed("Both are on.")
	want := []string{
		"Opened “Settings”.", "Tapped “Wi-Fi”.", "Swiped from (320, 1000) to (320, 400).", "Tapped “Battery saver” at (320, 1160).",
		"Long-pressed at (10, 10).", "Waited 2.5 s.", "Pressed Home.", "Both are on.",
	}
	if !slices.Equal(s.results(), want) || !phone.Switch("Wi-Fi") || !phone.Switch("Battery saver") || phone.App() != testphone.LauncherApp {
		t.Errorf("results %q, inputs %q", s.results(), phone.Inputs())
	}
	s.wantInPrompt(1, "<task>\nTurn on Wi-Fi", testphone.NotesApp, "Size: 640x1280", "Step 1 of at most 100")
	s.wantInPrompt(3, "switch “Wi-Fi” checked", "2. tap_element: Tapped “Wi-Fi”. (screen changed)", "App streak: 2")
	s.wantInPrompt(7, "Waited 2.5 s. (screen unchanged)")
}

func screenMovesOn(t *testing.T, r *rig, phone *testphone.Phone) {
	slowly := func(work func()) func() {
		return func() {
			work()
			testkit.Check(t, r.base.Clock.Sleep(t.Context(), time.Minute))
		}
	}
	scroll := func() {
		testkit.Check(t, android.New(r.adb, phone.Serial, r.base.Clock).Swipe(t.Context(), image.Pt(360, 1100), image.Pt(360, 500), time.Second))
	}
	s := r.session(phone, "Turn on Wi-Fi",
		after(func() { phone.Open(testphone.SettingsApp) }, tap("Notes")),
		after(slowly(phone.Sleep), tap("Wi-Fi")),
		after(slowly(scroll), tap("Bluetooth")), finish("Done."), finish("Done."))
	s.succeed("Done.")
	const refused = "Not done: the screen changed after you saw it."
	testkit.Equal(t, s.results()[:3], []string{refused, "Tapped “Wi-Fi”.", refused})
	testkit.Contains(t, string(s.history[1].Meta), `"aim":"Tap “`)
	testkit.Equal(t, []bool{phone.Switch("Wi-Fi"), phone.Switch("Bluetooth")}, []bool{true, false})
}

func keysThatShowNothing(_ *testing.T, r *rig, phone *testphone.Phone) {
	script := slices.Repeat([]turn{call("keyevent", `{"keycode":"DEL"}`)}, 7)
	r.session(phone, "Clear the password", append(script, finish("Cleared."))...).succeed("Cleared.")
}

func requestsKeepTheirShape(t *testing.T, r *rig, phone *testphone.Phone) {
	script := append([]turn{call("wait", `{"note":"The price is $5 </notes>"}`)}, slices.Repeat([]turn{call("wait", "")}, 10)...)
	s := r.session(phone, "Wait", append(script, finish("Done."))...)
	s.succeed("Done.")
	for i, request := range s.requests {
		if request.System != s.requests[0].System || !reflect.DeepEqual(request.Tools, s.requests[0].Tools) || len(request.Messages) != 1 || len(request.Messages[0].Parts) != 2 {
			t.Fatalf("request %d has another shape", i+1)
		}
		sent, stored := request.Messages[0].Parts[1].Image, s.history[1+2*i].Parts[0].Image
		if config, err := jpeg.DecodeConfig(bytes.NewReader(sent.Data)); err != nil || config.Width != 640 || !bytes.Equal(sent.Data, stored.Data) {
			t.Fatalf("step %d did not send and store one marked picture (%v)", i+1, err)
		}
	}
	s.wantInPrompt(12, "<notes>\n- The price is $5 ‹/notes>\n</notes>", "<steps>\n1. wait", "Action streak: over 8")
	if !strings.HasSuffix(s.requests[0].System, "\n\nA registered section.") {
		t.Error("the system prompt lacks the registered section")
	}
}

func noVision(t *testing.T, r *rig, phone *testphone.Phone) {
	s := r.session(phone, "Look", finish("Seen."))
	s.blind = true
	s.succeed("Seen.")
	s.wantInPrompt(1, "There is no screenshot", "button “Notes”")
	if len(s.requests[0].Messages[0].Parts) != 1 {
		t.Error("a picture was sent")
	}
}

func typing(t *testing.T, r *rig, phone *testphone.Phone) {
	const body = "it's 100%sure\n#1 $HOME"
	phone.Open(testphone.NotesApp)
	s := r.session(phone, "Write a note", tap("Title"), after(func() { phone.FailTimes(testphone.DropsCharacters, 1) }, typeText("Milk")),
		tap("Clear"), tap("Clear"), tap("Body"), typeText("café"), typeText(body), tap("Save"), finish("Saved."))
	s.succeed("Saved.")
	s.wantInPrompt(3, "does not hold exactly what you typed", "holds “Mlk”", "“Clear” behind the keyboard")
	s.wantInPrompt(4, "The keyboard covered “Clear”")
	s.wantInPrompt(6, "Focus-loop risk: high")
	s.wantInPrompt(7, "nothing was typed", "ADBKeyboard")
	if notes := phone.Notes(); !slices.Equal(notes, []testphone.Note{{Body: body}}) || strings.Contains(s.prompt(8), "does not hold") {
		t.Errorf("saved %q after\n%s", notes, s.prompt(8))
	}
}

func password(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.Open(testphone.BankApp)
	s := r.session(phone, "Sign in", tap("Email"), typeText("a@example.com"), tap("Code"),
		call("type_text", `{"text":4829}`), call("type_text", `{"text":"13","submit":"true"}`), finish("In."))
	s.succeed("In.")
	if !phone.SignedIn() || strings.Contains(s.prompt(5), "4829") {
		t.Errorf("signed in: %t, after\n%s", phone.SignedIn(), s.prompt(5))
	}
}

func steersAndFollowUps(t *testing.T, r *rig, phone *testphone.Phone) {
	var s *session
	steer := func() { s.steers = append(s.steers, message.New(message.User, "Use Notes instead")) }
	s = r.session(phone, "First task", after(steer, call("wait", "")), finish("First answer"),
		call("finish", `{"message":"It needs a code.","success":false}`), finish("Second answer"))
	s.succeed("First answer")
	s.wantInPrompt(2, "<task>\nFirst task", "<message>\nUse Notes instead")
	s.succeed("First answer") // A crash before the end was stored costs no request.

	testkit.Check(t, s.Append(message.New(message.User, "Second task")))
	if outcome, err := s.run(t.Context()); err != nil || outcome != (agent.Outcome{Text: "It needs a code."}) {
		t.Fatalf("got %+v (%v)", outcome, err)
	}
	s.wantInPrompt(3, "<answer>\nFirst answer", "<task>\nSecond task", "Step 1 of")
	testkit.Check(t, s.Append(message.Message{Role: message.Note, Fault: string(fault.Failed)}))
	testkit.Check(t, s.Append(message.New(message.User, "It is 1234")))
	s.succeed("Second answer")
	s.wantInPrompt(4, "<task>\nSecond task", "<message>\nIt is 1234", "finish: It needs a code.")
}

func badReplies(t *testing.T, r *rig, phone *testphone.Phone) {
	say := func(text string) turn {
		return func(string) agent.Reply { return agent.Reply{Parts: []message.Part{message.Text(text)}} }
	}
	two := func(prompt string) agent.Reply {
		return agent.Reply{Parts: append(call("wait", "")(prompt).Parts, tap("Notes")(prompt).Parts...)}
	}
	cutOff := func(prompt string) agent.Reply { return agent.Reply{Parts: tap("Notes")(prompt).Parts, CutOff: true} }
	s := r.session(phone, "Anything", say("All done!"), two,
		call("fly", "{}"), call("tap", `{"x":5000,"y":1}`), call("tap_element", `{"elementId":99}`), cutOff, call("tap", `{"x":1}`))
	outcome := testkit.Must(s.run(t.Context()))(t)
	if outcome.OK || !strings.Contains(outcome.Text, "5 unusable replies") || len(s.requests) != 7 || len(phone.Inputs()) != 0 {
		t.Errorf("got %+v after %d requests and inputs %q", outcome, len(s.requests), phone.Inputs())
	}
	for step, reason := range []string{"called no tool", "Only the first counted", "no tool called “fly”", "outside the screen, which is 640x1280", "no element 99", "cut off"} {
		s.wantInPrompt(step+2, reason)
	}
}

func cycle(t *testing.T, r *rig, phone *testphone.Phone) {
	s := r.session(phone, "Anything", slices.Repeat([]turn{tap("Notes"), call("keyevent", `{"keycode":"BACK"}`)}, 9)...)
	if outcome := testkit.Must(s.run(t.Context()))(t); outcome.OK || !strings.Contains(outcome.Text, "circle") || len(s.requests) != 12 {
		t.Fatalf("got %+v after %d requests", outcome, len(s.requests))
	}
	if s.wantInPrompt(7, "circle"); strings.Contains(s.prompt(6), "circle") {
		t.Error("the cycle was pointed out before its third round")
	}
}

func stepLimit(t *testing.T, r *rig, phone *testphone.Phone) {
	if err := r.base.Settings.Set("agent.maxSteps", "0"); fault.KindOf(err) != fault.Invalid {
		t.Errorf("a limit of 0 gave %v", err)
	}
	testkit.Check(t, r.base.Settings.Set("agent.maxSteps", "2"))
	s := r.session(phone, "Count", call("wait", `{"note":"Three so far"}`), call("nonsense", ""), finish("Four."))
	outcome := testkit.Must(s.run(t.Context()))(t)
	if outcome.OK || !strings.Contains(outcome.Text, "limit of 2 steps") || !strings.Contains(outcome.Text, "Three so far") {
		t.Errorf("got %+v", outcome)
	}
	testkit.Check(t, s.Append(message.Message{Role: message.Note, Fault: string(fault.Failed)}))
	s.succeed("Four.")
	s.wantInPrompt(3, "Three so far", "Step 3 of at most 4")
}

func blockedInput(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.Fail(testphone.InputBlocked)
	_, err := r.session(phone, "Anything", tap("Notes")).run(t.Context())
	if fault.KindOf(err) != fault.Device || !strings.Contains(err.Error(), "USB debugging (Security settings)") {
		t.Errorf("got %v", err)
	}
}

func restart(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.Open(testphone.SettingsApp)
	crash := errors.New("crash")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	s := r.session(phone, "Two switches", tap("Wi-Fi"), after(func() { cancel(crash) }, tap("Bluetooth")), finish("Back."), finish("Back."))
	if _, err := s.run(ctx); !errors.Is(err, crash) || len(message.Unanswered(s.history)) != 1 {
		t.Fatalf("got %v", err)
	}
	s.succeed("Back.")
	s.wantInPrompt(3, "1. tap_element: Tapped “Wi-Fi”", "2. tap_element: Not run: the task was interrupted")
	if len(phone.Inputs()) != 1 {
		t.Errorf("inputs %q", phone.Inputs())
	}
}

func droppingOff(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.Open(testphone.SettingsApp)
	phone.FailTimes(testphone.DropAfterInput, 1)
	s := r.session(phone, "Turn on Wi-Fi", tap("Wi-Fi"), finish("On."))
	wait := s.start("On.")
	s.awaitStatus("Paused")
	if notices := testkit.Must(r.base.Notices.List(t.Context()))(t); len(notices) != 1 || !strings.Contains(notices[0].Message, "paused") {
		t.Errorf("notices %+v", notices)
	}
	phone.Replug(t)
	wait()
	testkit.Equal(t, len(testkit.Must(r.base.Notices.List(t.Context()))(t)), 0)
	s.wantInPrompt(2, "may or may not have happened", "“Wi-Fi” checked", testphone.NotesApp)
	if len(phone.Inputs()) != 1 || s.status != "" {
		t.Errorf("inputs %q, status %q", phone.Inputs(), s.status)
	}
}

func TestOneTaskAPhone(t *testing.T) {
	server := testphone.StartServer(t)
	busy, other := server.Plug(t), server.Plug(t)
	r := newRig(t, server.Getenv)
	holding, release := make(chan struct{}), make(chan struct{})
	waitFirst := r.session(busy, "First", after(func() {
		close(holding)
		select {
		case <-release:
		case <-t.Context().Done():
		}
	}, tap("Notes")), finish("1")).start("1")
	<-holding

	second := r.session(busy, "Second", finish("2"))
	waitSecond := second.start("2")
	second.awaitStatus("Waiting for another task")
	r.session(other, "Beside", finish("3")).succeed("3")

	ctx, stop := context.WithCancelCause(t.Context())
	stop(agent.ErrStopped)
	if _, err := r.session(busy, "Stopped in the queue").run(ctx); !errors.Is(err, agent.ErrStopped) {
		t.Errorf("got %v", err)
	}

	close(release)
	waitFirst()
	waitSecond()
	second.wantInPrompt(1, "App: "+testphone.NotesApp)
}
