//go:build unix

package changes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/agent"
	"sidepocket/backend/testkit"
)

func TestUndoRestoresTheWholeTurn(t *testing.T) {
	f := newFixture(t, "a", "1\n2\n", "old/b", "b\n", "run", "x\n", "flip", "file\n", "flop/c", "c\n", "keep", "k\n")
	testkit.Check(t, errors.Join(os.Chmod(f.path("run"), 0o755), os.Symlink("a", f.path("link"))))
	want := f.state()
	f.turn(func() {
		testkit.Check(t, errors.Join(os.RemoveAll(f.path("old")), os.Chmod(f.path("run"), 0o600), os.Remove(f.path("link")),
			os.Symlink("keep", f.path("link")), os.Remove(f.path("flip")), os.RemoveAll(f.path("flop")), os.Symlink("flip", f.path("flop"))))
		f.write("a", "1\n3\n4\n", "new/deep/d", "\x00\x01", "flip/c", "c\n")
	})
	f.expect("modified a +2 -1, deleted flip +0 -1, added flip/c +1 -0, added flop +1 -0, deleted flop/c +0 -1, " +
		"modified link +1 -1, added new/deep/d +0 -0, deleted old/b +0 -1, modified run +0 -0")
	for name, diff := range map[string]string{"a": "-2\n+3\n+4\n", "run": "mode changed", "new/deep/d": "not a text file", "link": "+link to keep"} {
		f.says(testkit.Must(f.Diff(t.Context(), 1, 1, name))(t), diff)
	}
	f.says(f.undo(1, "flop/c"), "flop is in its way")
	f.says(f.undo(1, "flip"), "flip/c is in its way")
	f.says(f.undo(1, "../x"), "no recorded change")
	testkit.Check(t, f.undo(1, ""))
	f.same(f.state(), want)
	f.says(f.list()[0].Files[0].Undone, "true")
}

func TestUndoRefusesAfterALaterEdit(t *testing.T) {
	f := newFixture(t, "a", "1", "b", "1")
	original := f.state()
	f.turn(func() { f.write("a", "2", "b", "2") })
	f.turn(func() {
		f.write("b", "3")
		f.says(f.undo(1, "a"), "still changing")
	})
	edited := f.state()
	f.says(f.undo(1, ""), "b was edited after that turn")
	f.same(f.state(), edited)
	testkit.Check(t, errors.Join(f.undo(1, "a"), f.undo(2, ""), f.undo(1, "")))
	f.same(f.state(), original)
}

func TestGitAndTheDataFolderAreLeftAlone(t *testing.T) {
	f := newFixture(t, "a", "1", ".git/HEAD", "1", "data/db", "1")
	f.turn(func() {
		f.before(agent.Edit, ".git/HEAD")
		f.before(agent.Edit, "data/db")
		f.write("a", "2", ".git/HEAD", "2", "data/db", "2")
	})
	f.expect("modified a +1 -1")
	want := strings.Replace(f.state(), `"2" `+"\n/data ", `"1" `+"\n/data ", 1)
	testkit.Check(t, f.undo(1, ""))
	f.same(f.state(), want)
}

func TestIgnoredFiles(t *testing.T) {
	f := newFixture(t, ".gitignore", "secret\n*.log\nlocal\n", "secret", "s", "local", "1", "logs/a.log", "1", "shown", "1")
	original := f.state()
	f.turn(func() {
		f.before(agent.Edit, "local")
		f.write("local", "2", ".gitignore", "shown\nlocal\n*.log\n", "logs/new", "1")
		f.before(agent.Edit, "logs/new")
	})
	// Neither the file that came into view nor the one that left it has changed.
	f.expect("modified .gitignore +2 -2, modified local +1 -1, added logs/new +1 -0")
	testkit.Check(t, f.undo(1, ""))
	f.same(f.state(), original)
}

func TestTurnSurvivesCrashes(t *testing.T) {
	f := newFixture(t, "a", "1")
	original := f.state()
	f.turn(func() {
		f.write("a", "2")
		f.restart()
		f.before(agent.Command, "")
	})
	f.restart()
	f.before(agent.Edit, "a")
	f.write("a", "3")
	f.end()
	f.write("later", "1")
	f.end()
	f.expect("modified a +1 -1")
	f.says(f.list()[0].Incomplete, "was not running for part of this turn")
	testkit.Check(t, errors.Join(f.undo(1, ""), os.Remove(f.path("later"))))
	f.same(f.state(), original)
}

func TestStoppedRecordIsFinishedByList(t *testing.T) {
	f := newFixture(t, "a", "1")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(agent.ErrStopped)
	if err := f.beforeAction(ctx, f.session, agent.Effect{Kind: agent.Command}); !errors.Is(err, agent.ErrStopped) {
		t.Fatalf("got %v", err)
	}
	f.before(agent.Command, "")
	f.write("a", "2")
	f.afterStop(1)
	// Holding the session's lock stands in for a slow record.
	testkit.Check(t, f.exclusively(t.Context(), 1, func() error { f.end(); return nil }))
	f.expect("modified a +1 -1")
}

func TestSameSizeEditIsSeen(t *testing.T) {
	for _, recent := range []bool{true, false} {
		f := newFixture(t, "a", "1")
		old := time.Unix(1e9, 0)
		testkit.Check(t, os.Chtimes(f.path("a"), old, old))
		touched := touchedAt(testkit.Must(os.Stat(f.path("a")))(t))
		age := map[bool]time.Duration{true: time.Second, false: time.Hour}[recent]
		testkit.Check(t, f.base.Clock.Sleep(t.Context(), touched.Add(age).Sub(f.base.Clock.Now())))
		f.turn(func() {
			f.says(testkit.Must(f.loadBaseline(t.Context(), 1))(t)["a"].stamp == "", fmt.Sprint(recent))
			testkit.Eventually(t, "the disk's clock to move", func() bool {
				f.write("a", "2")
				testkit.Check(t, os.Chtimes(f.path("a"), old, old))
				return recent || !touchedAt(testkit.Must(os.Stat(f.path("a")))(t)).Equal(touched)
			})
		})
		f.expect("modified a +1 -1")
	}
}

func TestPastTheLimits(t *testing.T) {
	for want, limit := range map[string]limits{"more than 2 files": {2, 99, 99}, "The folder holds more": {9, 99, 3}, "Changes to big": {9, 3, 99}} {
		f := newFixture(t, "a", "1", "b", "1", "big", "12345")
		f.limits = limit
		f.turn(func() {
			f.before(agent.Edit, "a")
			f.write("a", "2", "big", "123456")
		})
		f.expect("modified a +1 -1")
		f.says(f.list()[0].Incomplete, want)
		testkit.Check(t, f.undo(1, ""))
	}
}

func TestDamagedCopyIsNeverRestored(t *testing.T) {
	f := newFixture(t, "a", "1")
	f.turn(func() { f.write("a", "2", "b", "2") })
	want := f.state()
	testkit.Check(t, os.WriteFile(f.packPath(1), []byte("xx"), 0o600))
	f.says(f.undo(1, ""), "copy of a is missing or damaged")
	f.same(f.state(), want)
}

func TestSnapshotExistsFromTheFirstChangeUntilDelete(t *testing.T) {
	f := newFixture(t, "a", "1")
	exists := func() bool { _, err := os.Stat(f.packPath(1)); return err == nil }
	f.before(agent.Read, "a")
	f.end()
	f.says(exists(), "false")
	f.turn(func() {})
	f.says(exists(), "true")
	f.same(fmt.Sprintf("%#v", f.list()), "[]changes.Turn{}")
	testkit.Check(t, f.Module().Hooks.AfterDelete(1))
	f.says(exists(), "false")
}

func BenchmarkTurnIn10000Files(b *testing.B) {
	f := newFixture(b)
	for i := range 10_000 {
		f.write(fmt.Sprintf("%d/%d", i/50, i), strings.Repeat(fmt.Sprintf("%07d\n", i), 512))
	}
	testkit.Check(b, f.base.Clock.Sleep(b.Context(), time.Now().Add(time.Hour).Sub(f.base.Clock.Now())))
	start := time.Now()
	f.turn(func() {})
	first := time.Since(start)
	for b.Loop() {
		f.turn(func() { f.write("a", strings.Repeat("x", int(f.session.Turn))) })
	}
	b.ReportMetric(first.Seconds(), "s/first")
}
