package android

import (
	"archive/zip"
	"bytes"
	"context"
	"sync"
	"testing"
	"time"

	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

func TestRealPhonesWays(t *testing.T) {
	server := testphone.StartServer(t)
	t.Run("a Samsung is woken", func(t *testing.T) {
		r := plug(t, server)
		r.sim.Fail(testphone.SamsungPower)
		r.sim.Sleep()
		testkit.Equal(t, []any{r.observe().NoTree, r.sim.Asleep()}, []any{"", false})
	})
	t.Run("the Compose lock screen gets the PIN, unless it asks for the SIM", func(t *testing.T) {
		r := plug(t, server)
		r.sim.Fail(testphone.ComposeLock)
		r.sim.Fail(testphone.SIMLocked)
		r.sim.Lock("1234")
		begun := 0
		unlock := func() bool {
			return testkit.Must(r.Unlock(t.Context(), "1234", func() error { begun++; return nil }))(t)
		}
		testkit.Equal(t, []any{unlock(), begun}, []any{false, 0})
		testkit.Check(t, r.enterPIN(t.Context(), "1234")) // As if the prompt had come at the last moment.
		testkit.Equal(t, r.ran("input text"), 0)
		r.sim.FailTimes(testphone.SIMLocked, 0)
		testkit.Equal(t, []any{unlock(), r.sim.PINTries()}, []any{true, 1})
	})
	t.Run("two readers take turns", func(t *testing.T) {
		r := plug(t, server)
		r.sim.SetLatency(testphone.Latency{Dump: 50 * time.Millisecond})
		var readers sync.WaitGroup
		for range 2 {
			readers.Go(func() {
				if view, err := New(r.adb, r.serial, r.time).Observe(t.Context()); err != nil || view.NoTree != "" {
					t.Errorf("got %+v, %v", view, err)
				}
			})
		}
		readers.Wait()
		testkit.Equal(t, r.ran("uiautomator"), 2)
	})
	t.Run("labels and typing take turns with scrcpy's file", func(t *testing.T) {
		r := plug(t, server)
		r.installScrcpy("4.1")
		_, remove, err := r.pushScrcpy(t.Context(), findScrcpy(r.adb.Getenv))
		testkit.Check(t, err)
		impatient, cancel := context.WithCancel(t.Context())
		cancel()
		_, asked := r.Labels(impatient)
		testkit.Equal(t, []any{asked, len(r.sim.Files())}, []any{false, 1})
		remove()
		labels, _ := r.Labels(t.Context())
		testkit.Equal(t, []any{labels[testphone.NotesApp], len(r.sim.Files())}, []any{"Notes", 0})
	})
	t.Run("another program's dump is waited out, and an old dump's hint is no content", func(t *testing.T) {
		r := plug(t, server)
		r.sim.FailTimes(testphone.DumpKilled, 1)
		r.sim.Fail(testphone.NoHints)
		r.sim.Open(testphone.NotesApp)
		testkit.Contains(t, r.observe().List(screen.MaxLabels), "shows “Title” (its hint, if it is empty)")
	})
}

func TestAnOldScrcpyDoesNotCount(t *testing.T) {
	for code, want := range map[string]bool{"max_fps": false, "max_fps /dev/uhid": true} {
		var jar bytes.Buffer
		archive := zip.NewWriter(&jar)
		testkit.Must(testkit.Must(archive.Create("classes.dex"))(t).Write([]byte(code)))(t)
		testkit.Check(t, archive.Close())
		env := map[string]string{"SCRCPY_SERVER_PATH": testkit.WriteFile(t, t.TempDir(), "scrcpy-server", jar.String())}
		testkit.Equal(t, HasScrcpy(func(name string) string { return env[name] }), want)
	}
}
