package gallery_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

func first() files {
	return files{"clock.ts": "tick\r\n", "clock/index.js": "draw\n", "clock/art/face.png": "\x89PNG\xff"}
}

func TestInstallsExactlyWhatWasShownAndLeavesItOff(t *testing.T) {
	s := newShop(t)
	s.on["clock"] = true // From a file of that name that is gone.
	s.publish(1, first())
	shown := s.review()
	testkit.Equal(t, []any{shown.Files[0].Text, shown.Files[1].Binary, shown.Files[2].Text}, []any{"tick\r\n", true, "draw\n"})
	s.holds(files{})

	s.publish(1, files{"clock.ts": "swapped"})
	testkit.Fault(t, s.Install(t.Context(), "another", false), fault.Invalid, "no longer current")
	testkit.Check(t, s.Install(t.Context(), shown.ID, false))
	s.holds(first())
	testkit.Equal(t, s.on["clock"], false)
}

func TestAFolderNeedsNoServer(t *testing.T) {
	s := newShop(t)
	testkit.Check(t, s.SetSource(` "`+s.served+`" `))
	s.install(1, first())
	s.holds(first())
	testkit.Equal(t, s.requests.Load(), 0)
}

func TestAFileThatDiffersFromTheIndexInstallsNothing(t *testing.T) {
	for served, want := range map[string]string{"drew\n": "SHA-256", "draw\n\n": "has 6 bytes", "": "has 0 bytes", string(make([]byte, 1<<20)): "larger than"} {
		s := newShop(t)
		s.publish(1, first())
		s.serve(1, files{"clock/index.js": served})
		shown, err := s.Review(t.Context(), "clock")
		testkit.Contains(t, err.Error(), "clock/index.js", want, "Nothing was installed")
		testkit.Fault(t, s.Install(t.Context(), shown.ID, true), fault.Invalid)
		s.holds(files{})
	}
}

func TestCodeThatCannotBeShownIsRefused(t *testing.T) {
	s := newShop(t)
	s.publish(1, files{"clock.ts": "run() // \xff"})
	_, err := s.Review(t.Context(), "clock")
	testkit.Fault(t, err, fault.Invalid, "cannot be shown")
}

func TestNothingOfThePersonsIsOverwritten(t *testing.T) {
	for _, own := range []string{"clock.ts", "Clock.TS", "clock.js", "clock", "clock/notes.txt", "CLOCK/notes.txt"} {
		s := newShop(t)
		s.publish(1, first())
		shown := s.review()
		testkit.WriteFile(t, s.Dir(), own, "mine")
		testkit.Fault(t, s.Install(t.Context(), shown.ID, true), fault.Invalid, "is in the way")
		s.holds(files{own: "mine"})
	}
	s := newShop(t)
	s.serve(1, files{"team.ts": ""})
	s.list(entry("team", 1, files{"team.ts": ""}))
	_, err := s.Review(t.Context(), "team")
	testkit.Fault(t, err, fault.Invalid, "built-in")
}

func TestNoLinkIsFollowed(t *testing.T) {
	for _, link := range []string{"clock", "clock/art", "clock.ts"} {
		s, outside := newShop(t), t.TempDir()
		s.install(1, first())
		testkit.Check(t, os.RemoveAll(filepath.Join(s.Dir(), link)))
		testkit.Symlink(t, outside, filepath.Join(s.Dir(), link))
		_, err := s.Review(t.Context(), "clock")
		testkit.Fault(t, err, fault.Invalid, "is in the way")
		testkit.Fault(t, s.Remove(t.Context(), "clock", true), fault.Invalid, "is in the way")
		testkit.Equal(t, len(testkit.Must(os.ReadDir(outside))(t)), 0)
	}
}

func TestAnUpdateIsADiffAndAsksBeforeDiscardingEdits(t *testing.T) {
	s := newShop(t)
	s.install(1, first())
	s.on["clock"] = true
	second := files{"clock.ts": "tock\n", "clock/index.js": "draw\n", "clock/new.css": "p {}"}
	s.publish(2, second)
	shown := s.review()
	var kinds []string
	for _, file := range shown.Files {
		kinds = append(kinds, file.Kind)
	}
	testkit.Equal(t, kinds, []string{"changed", "removed", "same", "added"})
	testkit.Contains(t, shown.Files[0].Diff, "-tick", "+tock")

	testkit.WriteFile(t, s.Dir(), "clock/index.js", "mine\n")
	testkit.Fault(t, s.Install(t.Context(), shown.ID, true), fault.Invalid, "changed since this review")
	shown = s.review()
	testkit.Contains(t, shown.Files[2].Diff, "-mine", "+draw")
	testkit.Fault(t, s.Install(t.Context(), shown.ID, false), fault.Refused, "clock/index.js")
	testkit.Check(t, s.Install(t.Context(), shown.ID, true))
	s.holds(second)
	testkit.Equal(t, s.on["clock"], true)
}

func TestAFailedWriteIsUndone(t *testing.T) {
	s := newShop(t)
	s.install(1, first())
	s.publish(2, files{"clock.ts": "tock", "clock/index.js": "new"})
	shown := s.review()
	// The record is written last, and cannot be where a folder is.
	s.onPause = func() {
		record := filepath.Join(s.data, "gallery-installs.json")
		testkit.Check(t, errors.Join(os.Remove(record), os.Mkdir(record, 0o700)))
	}
	testkit.Fault(t, s.Install(t.Context(), shown.ID, false), fault.Storage)
	s.holds(first())
}

func TestAnInstallThatACrashCutShortCanBeRepeatedOrRemoved(t *testing.T) {
	second := files{"clock.ts": "tock", "clock/index.js": "new", "clock/new.css": "p {}"}
	for _, update := range []bool{false, true} {
		for _, remove := range []bool{false, true} {
			s := newShop(t)
			if update {
				s.install(1, first())
			}
			s.publish(2, second)
			// The process ends with all but the module's own file written.
			s.onPause = func() {
				for _, name := range []string{"clock/index.js", "clock/new.css"} {
					testkit.WriteFile(t, s.Dir(), name, second[name])
				}
				runtime.Goexit()
			}
			id := s.review().ID
			var crashed sync.WaitGroup
			crashed.Go(func() { t.Errorf("the install returned: %v", s.Install(t.Context(), id, false)) })
			crashed.Wait()
			s.onPause = func() {}

			if remove {
				testkit.Check(t, s.Remove(t.Context(), "clock", false))
				s.holds(files{})
				continue
			}
			testkit.Check(t, s.Install(t.Context(), s.review().ID, false))
			s.holds(second)
			installed := testkit.Must(s.Installed())(t)[0]
			testkit.Equal(t, []any{installed.Version, installed.Edited}, []any{"2.0", []string{}})
		}
	}
}

func TestRemovingKeepsWhatThePersonAdded(t *testing.T) {
	s := newShop(t)
	s.install(1, first())
	testkit.WriteFile(t, s.Dir(), "clock/notes.txt", "mine")
	testkit.WriteFile(t, s.Dir(), "clock.ts", "edited")
	testkit.Equal(t, testkit.Must(s.Installed())(t)[0].Edited, []string{"clock.ts"})
	testkit.Fault(t, s.Remove(t.Context(), "clock", false), fault.Refused, "clock.ts")
	testkit.Check(t, s.Remove(t.Context(), "clock", true))
	s.holds(files{"clock/notes.txt": "mine"})
	testkit.Fault(t, s.Remove(t.Context(), "clock", true), fault.NotFound)
}

func TestARevokedVersionWarnsOnce(t *testing.T) {
	s, now := newShop(t), testkit.NewManualClock(time.Now())
	warnings, ended := make(chan string, 9), make(chan struct{})
	ctx, stop := context.WithCancel(t.Context())
	defer func() { stop(); <-ended }()
	go func() { s.Watch(ctx, now, func(message string) { warnings <- message }); close(ended) }()
	awaitLook := func() { testkit.Eventually(t, "the look to end", func() bool { return now.Timers() == 1 }) }
	awaitLook()
	testkit.Equal(t, s.requests.Load(), 0)

	s.install(1, first())
	s.list(object{"name": "clock", "files": "broken", "revoked": []object{{"commit": commit(1), "reason": "It leaks\nkeys."}}})
	for range 2 {
		now.RunTimers(12 * time.Hour)
		awaitLook()
	}
	testkit.Equal(t, len(warnings), 1)
	testkit.Contains(t, <-warnings, "1.0", "clock", "It leaks keys.")
	testkit.Equal(t, testkit.Must(s.Installed())(t)[0].Revoked, "It leaks keys.")
	s.install(2, first())
	testkit.Equal(t, testkit.Must(s.Installed())(t)[0].Revoked, "")
}
