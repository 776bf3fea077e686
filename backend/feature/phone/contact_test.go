package phone

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sidepocket/backend/base/doctor"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/sdk"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

func TestFirstContact(t *testing.T) {
	scenarios(t, map[string]func(*testing.T, *rig, *testphone.Phone){
		"the screen stays on": staysAwake, "TalkBack": talkBack, "scrcpy is offered": scrcpyIsOffered, "a check": aCheck, "a covered button": coveredButton,
		"a hint": aHintIsNoValue,
	})
}

// question waits for the service's own question.
func (r *rig) question() guard.Approval {
	r.t.Helper()
	testkit.Eventually(r.t, "a question", func() bool { return len(r.options.Gate.Approvals()) > 0 })
	return r.options.Gate.Approvals()[0]
}

func staysAwake(t *testing.T, r *rig, phone *testphone.Phone) {
	ticks, now := make(chan time.Time), time.Now()
	r.nudges = func() <-chan time.Time { return ticks }
	r.answered.Store(true)
	// pass sends a tick after that long, and sees whether the screen then outlasts its timeout.
	pass := func(d time.Duration) (awake bool) {
		phone.Unlock()
		testkit.Check(t, r.phone(phone.Serial).Press(t.Context(), "VOLUME_UP"))
		phone.Idle(nudgePace)
		now = now.Add(d)
		ticks <- now
		ticks <- now.Add(time.Hour) // It is taken when the first is done with, and is too late to nudge into the next pass.
		phone.Idle(testphone.ScreenTimeout - nudgePace)
		return !phone.Asleep()
	}
	l := testkit.Must(r.borrow(t.Context(), agent.Setup{Session: agent.Session{Phone: phone.Serial}}))(t)
	testkit.Equal(t, []bool{pass(nudgePace), pass(time.Hour)}, []bool{true, true}) // A model may think for long.

	for range 2 { // Each question has its own five minutes.
		now = now.Add(time.Hour) // The last pass's second tick may be the first to see the new wait.
		answered := make(chan struct{})
		go func() {
			defer close(answered)
			_, _ = r.options.Gate.Admit(t.Context(), agent.Session{Mode: agent.Auto}, message.Call{}, agent.Effect{Kind: agent.Gesture, Question: &agent.Question{Kind: agent.Inquiry}}, func() {})
		}()
		asked := r.question()
		testkit.Equal(t, []bool{pass(nudgePace), pass(4 * time.Minute), pass(time.Minute)}, []bool{true, true, false})
		testkit.Check(t, r.options.Gate.Refuse(asked.ID, "no."))
		<-answered
	}
	now = now.Add(time.Hour)
	testkit.Check(t, r.Pause(phone.Serial, true))
	testkit.Equal(t, []bool{pass(nudgePace), pass(awakeLimit)}, []bool{true, false})
	l.Release()
	testkit.Lacks(t, strings.Join(phone.Commands(), "\n"), "settings put", "svc")
}

func talkBack(t *testing.T, r *rig, phone *testphone.Phone) {
	notices := func() int { return len(testkit.Must(r.base.Notices.List(t.Context()))(t)) }
	testkit.Must(r.Look(t.Context(), phone.Serial))(t)
	testkit.Equal(t, notices(), 0)
	phone.Fail(testphone.TalkBack)
	l := testkit.Must(r.borrow(t.Context(), agent.Setup{Session: agent.Session{Phone: phone.Serial}}))(t)
	testkit.Eventually(t, "the notice", func() bool { return notices() == 1 })
	l.Release()
	testkit.Must(r.Look(t.Context(), phone.Serial))(t)
	told := testkit.Must(r.base.Notices.List(t.Context()))(t)
	testkit.Equal(t, []any{len(told), told[0].Count, told[0].Message}, []any{1, 1, screenReaderNote})
}

func scrcpyIsOffered(t *testing.T, r *rig, phone *testphone.Phone) {
	jar := testkit.Must(os.ReadFile(filepath.Join(testphone.InstallScrcpy(t, "4.1"), "../share/scrcpy/scrcpy-server")))(t)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if _, _ = w.Write(jar); requests.Add(1) == 1 {
			_, _ = io.WriteString(w, "and something else")
		}
	}))
	defer server.Close()
	r.scrcpy = sdk.Release{Address: server.URL, SHA256: fmt.Sprintf("%x", sha256.Sum256(jar))}
	asciiOnly := func() bool {
		return slices.ContainsFunc(r.Devices(t.Context()).Devices, func(d Device) bool { return d.Serial == phone.Serial && d.ASCIIOnly })
	}
	testkit.Fault(t, r.DownloadScrcpy(t.Context()), fault.Device, "SHA-256")
	testkit.Equal(t, asciiOnly(), true)

	r.answered.Store(true)
	phone.SetClock(r.base.Clock.Now)
	phone.Open(testphone.NotesApp)
	s := r.session(phone, "Write Café", tap("Title"), typeText("Café"), typeText("Café"), finish("Done."))
	wait := s.start("Done.")
	asked := r.question()
	testkit.Equal(t, []any{asked.Effect.Question.Subject, requests.Load()}, []any{server.URL, int32(1)})
	testkit.Check(t, r.options.Gate.Answer(t.Context(), agent.Owner, asked.ID, guard.Answer{Allow: true}))
	wait()
	testkit.Contains(t, s.results()[1], "nothing was typed", "do this again")
	testkit.Equal(t, []any{phone.Field("Title"), asciiOnly()}, []any{"Café", false})
}

func aCheck(t *testing.T, r *rig, phone *testphone.Phone) {
	check := func() (failed []string, report string) {
		checkup := testkit.Must(r.Check(t.Context(), phone.Serial))(t)
		for _, finding := range slices.DeleteFunc(checkup.Findings, func(f doctor.Finding) bool { return f.OK }) {
			failed = append(failed, finding.Name)
		}
		return failed, string(testkit.Must(os.ReadFile(checkup.Report))(t))
	}
	jar := testkit.WriteFile(t, r.base.Dir, sdk.ScrcpyFile, "scrcpy-server 4.1")
	phone.Open(testphone.ContactsApp)
	phone.SetClipboard("mine")
	phone.Sleep()
	failed, report := check()
	testkit.Equal(t, failed, nil)
	testkit.Contains(t, report, testphone.Model+", Android 15", "ok    Elements")
	testkit.Lacks(t, report, phone.Serial, "Contact", "com.example", "mine")
	testkit.Equal(t, []any{phone.Asleep(), phone.App(), phone.Clipboard(), len(phone.Files()), phone.Inputs()},
		[]any{true, testphone.ContactsApp, "mine", 0, []string{"keyevent KEYCODE_WAKEUP", "keyevent KEYCODE_SLEEP"}})

	phone.Unlock()
	testkit.Check(t, os.Remove(jar))
	for _, broken := range []testphone.Fault{testphone.InputBlocked, testphone.BlackFrame, testphone.AppsRefused, testphone.StorageFull, testphone.TalkBack, testphone.DumpKilled} {
		phone.Fail(broken)
	}
	failed, report = check()
	testkit.Equal(t, failed, []string{"Touch", "Screenshot", "Apps", "Files", "Typing", "TalkBack", "Elements"})
	testkit.Contains(t, report, "USB debugging (Security settings)", "get-scrcpy", "Appium")
	testkit.Lacks(t, report, "TalkBack", "user 150")

	l := testkit.Must(r.borrow(t.Context(), agent.Setup{Session: agent.Session{Phone: phone.Serial}}))(t)
	defer l.Release()
	_, err := r.Check(t.Context(), phone.Serial)
	testkit.Fault(t, err, fault.Device, "in use")
}

func coveredButton(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.Show([]byte(`<hierarchy><node bounds="[0,0][720,1440]"><node text="Open" clickable="true" bounds="[0,900][720,1000]"/>`+
		`<node text="Offer" clickable="true" bounds="[0,800][720,1440]"/></node></hierarchy>`), nil)
	s := r.session(phone, "Open it", tap("Open"), finish("No."), finish("No."))
	s.succeed("No.")
	testkit.Contains(t, s.results()[0], "would land on “Offer”")
	testkit.Equal(t, phone.Inputs(), nil)
}

func aHintIsNoValue(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.Fail(testphone.NoHints)
	phone.Open(testphone.NotesApp)
	s := r.session(phone, "Call it Title", call("fill", `{"fields":[{"elementId":2,"value":"Title"},{"elementId":3,"value":""}]}`), finish("Done."))
	s.succeed("Done.")
	testkit.Lacks(t, s.results()[0], "Failed")
	testkit.Equal(t, phone.Field("Title"), "Title")
}
