package android

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

type rig struct {
	*Phone
	t    *testing.T
	sim  *testphone.Phone
	time *stillClock
	// env overrides the server's. Its PATH has no scrcpy until a test adds one.
	env map[string]string
}

// stillClock moves only when a test moves it, and its sleeps are all short.
type stillClock struct{ elapsed atomic.Int64 }

func (c *stillClock) Now() time.Time { return time.Unix(0, c.elapsed.Load()) }

func (c *stillClock) Sleep(ctx context.Context, d time.Duration) error {
	return clock.System{}.Sleep(ctx, d/50)
}

func plug(t *testing.T, server *testphone.Server) rig {
	return drive(t, server, server.Plug(t))
}

func drive(t *testing.T, server *testphone.Server, sim *testphone.Phone) rig {
	r := rig{t: t, sim: sim, time: &stillClock{}, env: map[string]string{"PATH": t.TempDir()}}
	r.Phone = New(adb.New(func(name string) string { return cmp.Or(r.env[name], server.Getenv(name)) }), sim.Serial, r.time)
	return r
}

func (r rig) observe() *screen.View {
	r.t.Helper()
	return testkit.Must(r.Observe(r.t.Context()))(r.t)
}

// tap touches a label by way of the picture's coordinates, as a model does.
func (r rig) tap(label string) {
	r.t.Helper()
	view := r.observe()
	id, ok := testphone.ElementID(view.List(screen.MaxLabels), label)
	if !ok {
		r.t.Fatalf("no %s in\n%s", label, view.List(screen.MaxLabels))
	}
	at, _ := view.ToDisplay(screen.Centre(view.ToPicture(view.Elements[id-1].Bounds)))
	testkit.Check(r.t, r.Tap(r.t.Context(), at))
}

func (r rig) dumps() int { return r.ran("uiautomator") }

func (r rig) ran(command string) int {
	return len(slices.DeleteFunc(r.sim.Commands(), func(c string) bool { return !strings.HasPrefix(c, command) }))
}

func TestObserveThroughFaults(t *testing.T) {
	server := testphone.StartServer(t)
	readable := func(v *screen.View) bool {
		return v.App == testphone.SettingsApp && strings.Contains(v.List(screen.MaxLabels), "switch “Wi-Fi” unchecked")
	}
	whole := func(v *screen.View) bool { return readable(v) && v.Frame != nil && !v.Frame.Black && !v.Moving }
	pictureOnly := func(reason string) func(*screen.View) bool {
		return func(v *screen.View) bool {
			return v.Frame != nil && v.Elements == nil && v.App == testphone.SettingsApp && strings.Contains(v.NoTree, reason)
		}
	}
	for fault, right := range map[testphone.Fault]func(*screen.View) bool{
		"none":                   whole,
		testphone.DumpStackTrace: whole,
		testphone.Foldable:       whole,
		testphone.NoActivity:     whole,
		testphone.DumpEmpty:      func(v *screen.View) bool { return v.NoTree == "" && len(v.Elements) == 0 },
		testphone.DumpNeverIdle:  pictureOnly("never holds still"),
		testphone.DumpKilled:     pictureOnly("another program"),
		testphone.DumpNullRoot:   pictureOnly("no window"),
		testphone.DumpHangs:      pictureOnly("too long"),
		testphone.BlackFrame:     func(v *screen.View) bool { return readable(v) && v.Frame.Black },
		testphone.Animating:      func(v *screen.View) bool { return readable(v) && v.Moving },
		testphone.CaptureFails: func(v *screen.View) bool {
			return readable(v) && v.Frame == nil && v.NoFrame != "" && v.Picture == image.Pt(640, 1280)
		},
	} {
		t.Run(string(fault), func(t *testing.T) {
			r := plug(t, server)
			r.sim.Open(testphone.SettingsApp)
			r.sim.PutFile(dumpFile, `<hierarchy><node text="old" bounds="[0,0][99,99]"/></hierarchy>`)
			r.sim.Fail(fault)
			if fault == testphone.DumpHangs {
				r.dumpLimit = 100 * time.Millisecond
			}
			if view := r.observe(); !right(view) {
				t.Errorf("got %+v", view)
			}
		})
	}
}

func TestObserve(t *testing.T) {
	server := testphone.StartServer(t)
	t.Run("retries a missing root", func(t *testing.T) {
		r := plug(t, server)
		r.sim.FailTimes(testphone.DumpNullRoot, 1)
		if view := r.observe(); len(view.Elements) == 0 {
			t.Errorf("no elements: %s", view.NoTree)
		}
	})
	t.Run("rests a failing dump until the app changes", func(t *testing.T) {
		r := plug(t, server)
		r.sim.Fail(testphone.DumpNeverIdle)
		for range firstRest + 3 {
			r.observe()
		}
		if r.dumps() != 2 {
			t.Errorf("dumped %d times, want 2", r.dumps())
		}
		r.sim.FailTimes(testphone.DumpNeverIdle, 0)
		r.sim.Open(testphone.NotesApp)
		if view := r.observe(); len(view.Elements) == 0 {
			t.Errorf("no elements in another app: %s", view.NoTree)
		}
	})
	t.Run("waits for a hanging dump only once", func(t *testing.T) {
		r := plug(t, server)
		r.sim.Fail(testphone.DumpHangs)
		r.dumpLimit = 100 * time.Millisecond
		r.observe()
		r.dumpLimit = time.Hour
		testkit.Contains(t, r.observe().NoTree, "too long")
	})
	t.Run("wakes the screen", func(t *testing.T) {
		r := plug(t, server)
		r.sim.Sleep()
		if view := r.observe(); view.Asleep || view.Frame.Black || len(view.Elements) == 0 {
			t.Errorf("got %+v", view)
		}
	})
	t.Run("pairs the new list with the new picture", func(t *testing.T) {
		r := plug(t, server)
		r.sim.Fail(testphone.StaleFrame)
		r.tap("Notes")
		if first, second := r.observe(), r.observe(); first.App != testphone.NotesApp || !first.Signature().Same(second.Signature()) {
			t.Error("the first look after a tap differs from the screen at rest")
		}
	})
	t.Run("films during one slow dump", func(t *testing.T) {
		r := plug(t, server)
		r.sim.Fail(testphone.DumpHangs)
		r.dumpLimit = time.Hour
		ctx, stop := context.WithCancel(t.Context())
		ended := make(chan error, 1)
		go func() {
			_, err := r.Observe(ctx)
			ended <- err
		}()
		testkit.Eventually(t, "a screenshot and the state beside the dump", func() bool {
			return r.dumps() == 1 && slices.Contains(r.sim.Commands(), "screencap -p") && slices.Contains(r.sim.Commands(), "wm size")
		})
		stop()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("fails with neither picture nor tree", func(t *testing.T) {
		r := plug(t, server)
		r.sim.Fail(testphone.DumpKilled)
		r.sim.Fail(testphone.CaptureFails)
		if _, err := r.Observe(t.Context()); fault.KindOf(err) != fault.Device {
			t.Errorf("got %v", err)
		}
	})
	for _, fault := range []testphone.Fault{testphone.Landscape, testphone.OverrideSize} {
		t.Run("taps land when "+string(fault), func(t *testing.T) {
			r := plug(t, server)
			r.sim.Fail(fault)
			r.sim.Open(testphone.SettingsApp)
			if r.tap("Mobile data"); !r.sim.Switch("Mobile data") {
				t.Errorf("missed with %v", r.sim.Inputs())
			}
		})
	}
}

func TestApps(t *testing.T) {
	r := plug(t, testphone.StartServer(t))
	want := []string{testphone.SettingsApp, testphone.BankApp, testphone.CameraApp, testphone.ContactsApp, testphone.NotesApp, testphone.ShopApp}
	if apps := testkit.Must(r.Apps(t.Context()))(t); !slices.Equal(apps, want) {
		t.Errorf("apps are %v", apps)
	}
	for app, front := range map[string]string{testphone.NotesApp: testphone.NotesApp, testphone.CameraApp: testphone.PermissionApp} {
		if err := r.Launch(t.Context(), app); err != nil || r.sim.App() != front {
			t.Errorf("launching %s showed %s (%v)", app, r.sim.App(), err)
		}
	}
	if err := r.Launch(t.Context(), "com.example.missing"); err == nil || !strings.Contains(err.Error(), "has no app") {
		t.Errorf("a missing app gave %v", err)
	}
	if err := r.start(t.Context(), "0", "com.example.missing/.Main"); err == nil {
		t.Error("an error with exit status 0 passed as a launch")
	}
	if r.ran("am start --user 0") == 0 {
		t.Errorf("launched by %q", r.sim.Commands())
	}
	r.sim.Fail(testphone.AppsRefused)
	if apps, err := r.Apps(t.Context()); err == nil {
		t.Errorf("a refusal gave the list %v", apps)
	}
}

func TestParseKey(t *testing.T) {
	for text, want := range map[string]Key{"back": Back, "KEYCODE_HOME": "HOME", "66": "ENTER", "POWER": "", "KEYCODE_4": "", "BACK; x": ""} {
		if key, ok := ParseKey(text); key != want || ok != (want != "") {
			t.Errorf("%q is %q", text, key)
		}
	}
}
