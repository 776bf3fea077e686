package changes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

func TestWhatHappensBetweenCallsIsNotTheTurns(t *testing.T) {
	f := newFixture(t, "a", "1\n", "notes", "n")
	other := f.newSession(0)
	f.edit("a", "2\n")
	f.write("notes", "mine", "mine", "new")
	other.edit("b", "theirs")
	f.run(`echo >c`)
	other.run(`echo >d`)
	f.write("later", "mine")
	f.run(`perl -e 1`)
	testkit.Equal(t, f.files(), "modified a +1 -1, added c +1 -0")
	f.undo()
	f.holds("a=1\n b=theirs d=\n later=mine mine=new notes=mine")
}

func TestASaveBetweenTwoEditsOfAFileStays(t *testing.T) {
	f := newFixture(t, "a", "first")
	f.edit("a", "agent 1")
	f.write("a", "mine")
	f.edit("a", "agent 2")
	testkit.Equal(t, f.undo(), "Restored a; Left a alone: it has changed since")
	f.holds("a=mine")
	testkit.Equal(t, f.kept(), "earlier-1/a=first removed/a=agent 2")
}

func TestAFailedEditOwnsNothing(t *testing.T) {
	f := newFixture(t, "a", "1")
	done := testkit.Must(f.beforeAction(t.Context(), f, agent.Effect{Kind: agent.Edit, Path: f.path("a")}))(t)
	f.write("a", "mine")
	done(true)
	testkit.Equal(t, f.list(), []Turn{})
}

func TestACommandWithKnownWritesOwnsOnlyThose(t *testing.T) {
	f := newFixture(t, "a", "1", "notes", "n")
	end := f.begin(command(`sleep 1; mkdir -p x/y && mv a x/y`))
	f.shell(`mkdir -p x/y && mv a x/y`)
	f.write("notes", "mine", "x/mine", "new")
	end()
	testkit.Equal(t, f.files(), "deleted a +0 -1, added x/y/a +1 -0")
	f.undo()
	f.holds("a=1 notes=mine x/mine=new")
}

func TestWorkBesideARunningCommand(t *testing.T) {
	slow := newFixture(t, "shared", "0")
	editor, quick, vague := slow.newSession(0), slow.newSession(0), slow.newSession(0)
	end := slow.begin(command(`make all`))
	slow.write("built", "1", "shared", "slow 1")
	editor.edit("shared", "edited")
	slow.write("shared", "slow 2")
	quick.run(`perl -e 1 >named`)
	endVague := vague.begin(command(`make other`))
	vague.write("either", "1")
	endVague()
	end()
	testkit.Equal(t, editor.files(), "modified shared +1 -1")
	testkit.Equal(t, quick.files(), "added named +0 -0")
	testkit.Equal(t, vague.files(), "added either +1 -0?")
	testkit.Equal(t, slow.files(), "added built +1 -0, added either +1 -0?, modified shared +2 -2")
	testkit.Contains(t, slow.undo(), "Left either alone: it may be someone else's")
	slow.holds("either=1 named= shared=edited")
	testkit.Equal(t, vague.undo("either"), "Deleted either")
}

func TestSessionsInNestedFolders(t *testing.T) {
	outer := newFixture(t, "node_modules/p/old", "1", "sub/a", "1")
	inner, hidden := outer.newSession(0), outer.newSession(0)
	inner.session.Folder, hidden.session.Folder = outer.path("sub"), outer.path("node_modules/p")
	end := outer.begin(command(`make`))
	inner.edit("sub/a", "2")
	hidden.begin(command(`make`))()
	end()
	testkit.Equal(t, outer.list(), []Turn{})
	testkit.Equal(t, inner.files(), "modified a +1 -1")
}

func TestTwentySubagentsAreToldApart(t *testing.T) {
	testkit.SkipWindows(t, "half of them have no script to run")
	f := newFixture(t, "big", "x")
	original := f.state()
	var all sync.WaitGroup
	var children []*fixture
	for range 20 {
		children = append(children, f.newSession(1))
	}
	for i, child := range children {
		if name := fmt.Sprint("f", child.session.ID); i%2 == 0 {
			all.Go(func() { child.edit(name, "1") })
		} else {
			all.Go(func() { child.run("echo >" + name) })
		}
	}
	all.Wait()
	testkit.Equal(t, []int{len(f.list()), len(children[0].list())}, []int{20, 1})
	children[0].delete()
	for _, turn := range f.list() {
		testkit.Equal(t, turn.Files, []File{{Path: fmt.Sprint("f", turn.Subagent), Status: "added", Added: 1}})
		f.take(Request{Session: 1, Turn: turn.ID})
	}
	testkit.Equal(t, f.state(), original)
	testkit.Equal(t, len(f.calls)+len(f.folders.queue), 0)
}

func TestWhatIsRecorded(t *testing.T) {
	f := newFixture(t, ".gitignore", "data/\n*.log\n/dist/\n", "sub/.gitignore", "target\n", "own/db", "1", "env/pyvenv.cfg", "")
	f.private = f.path("own")
	const recorded = "a.log build/plan data/x src/dist/x"
	const unrecorded = ".env .git/HEAD own/db dist/x sub/target/x node_modules/x/y env/lib/x m.pyc sub/id_rsa"
	touch := `for f in ` + recorded + " " + unrecorded + `; do mkdir -p $(dirname $f); echo "$f $V" >$f; done`
	f.shell(`V=1; ` + touch)
	f.run(`V=22; ` + touch)
	testkit.Equal(t, f.undo(), "Restored a.log; Restored build/plan; Restored data/x; Restored src/dist/x; "+
		"Left .env alone: no copy was saved: it may hold keys or passwords; Left sub/id_rsa alone: no copy was saved: it may hold keys or passwords")
	testkit.Contains(t, f.list()[0].Incomplete, ".git/HEAD", "own/db", "Undo cannot bring back .env, sub/id_rsa, each of which may hold keys or passwords.")
	testkit.Equal(t, len(testkit.Must(f.store.Hashes(t.Context()))(t)), 2+2*4)

	f.next().edit("node_modules/x/y", "patched")
	f.edit(".git/HEAD", "3")
	f.edit("own/db", "3")
	f.run(`rm -r dist`)
	testkit.Equal(t, f.files(), "modified node_modules/x/y +1 -1")
	testkit.Contains(t, f.list()[0].Incomplete, ".git/HEAD", "own/db", "Undo cannot bring back dist, which is build output, a dependency or a cache.")
	testkit.Equal(t, f.undo(), "Restored node_modules/x/y")
}

func TestPeoplesFilesAreNotTakenForATools(t *testing.T) {
	f := newFixture(t, ".gitignore", "data/\n", "data/vendor/invoice", "1", "c/CMakeCache.txt", "", "c/CMakeLists.txt", "2", "py/pyvenv.cfg", "", "py/src/main.py", "3")
	before := f.state()
	f.run(`rm -r data c py`)
	f.undo()
	testkit.Equal(t, f.state(), before)
}

func TestAFileThatACommandOnlyMentionsIsNotItsOwn(t *testing.T) {
	f := newFixture(t, "app.js", "1")
	other := f.newSession(0)
	end := f.begin(command("node app.js"))
	other.run(`perl -e 'open F, ">app." . "js"'`)
	end()
	testkit.Equal(t, []string{f.files(), other.files()}, []string{"modified app.js +0 -1?", "modified app.js +0 -1?"})
}

func TestATurnTellsOfChangesOutsideAndToGit(t *testing.T) {
	f := newFixture(t, "a", "1")
	outside := testkit.WriteFile(t, folder.Resolve(t.TempDir(), "."), "x", "mine")
	f.shell(`git init -q`)
	f.run(`git status; echo >/dev/null`)
	testkit.Equal(t, f.list(), []Turn{})
	f.run(`rm ` + outside + `; git add a; git -c user.name=a -c user.email=a@example.com commit -qm a`)
	testkit.Contains(t, f.list()[0].Incomplete, "cannot take back the change to "+outside, "not git's commits")
}

func TestASweepThatWaitsHoldsUpNoOtherFolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l locks
		unlock := testkit.Must(l.lock(t.Context(), "/slow"))(t)
		swept := false
		go func() { _ = l.with(t.Context(), everywhere, func() error { swept = true; return nil }) }()
		synctest.Wait()
		testkit.Must(l.lock(t.Context(), "/other"))(t)()
		unlock()
		synctest.Wait()
		testkit.Equal(t, swept, true)
	})
}

func TestAFileThatComesIntoViewWasNotAdded(t *testing.T) {
	f := newFixture(t, ".gitignore", "dist\n", "dist/old", "1", "build/shown", "1")
	f.run(`echo build >.gitignore`)
	testkit.Equal(t, f.files(), "modified .gitignore +1 -1")
}

func TestTheHomeFoldersSettingsAreNotCopied(t *testing.T) {
	f := newFixture(t, ".config/tool/token", "secret", "Documents/a", "1")
	f.Home = f.dir
	f.run(`echo 2 >Documents/a`)
	testkit.Equal(t, len(testkit.Must(f.store.Hashes(t.Context()))(t)), 2)
}

func TestAKilledCommandOwnsWhatItDidAndNoMore(t *testing.T) {
	f := newFixture(t, "a", "1", "named", "1", "notes", "1")
	f.begin(command(`make named`))
	f.write("a", "2")
	c := f.calls[0]
	f.kill()
	f.touch(c)
	killed := testkit.Must(os.Stat(f.marker(c)))(t).ModTime()
	testkit.Eventually(t, "the disk's clock to move", func() bool {
		f.write("named", "2", "notes", "mine")
		return changedAt(f.path("named")).After(killed)
	})
	testkit.Equal(t, f.undo("a", "named"), "Restored a; Restored named")
	testkit.Contains(t, f.undo(), "Left notes alone: it may be someone else's")

	f.next().begin(command(`make`))
	c = f.calls[0]
	f.kill()
	f.touch(c)
	long := time.Now().Add(-time.Hour)
	testkit.Check(t, os.Chtimes(f.marker(c), long, long))
	f.write("made an hour later", "mine")
	testkit.Equal(t, len(f.list()), 1)
}

func TestAStopDoesNotWaitForTheRecord(t *testing.T) {
	f := newFixture(t, "a", "1")
	ctx, stop := context.WithCancelCause(t.Context())
	done := testkit.Must(f.beforeAction(ctx, f, command("make")))(t)
	f.write("a", "2")
	stop(agent.ErrStopped)
	// Holding the folder's lock stands in for a slow record.
	testkit.Check(t, f.folders.with(t.Context(), f.dir, func() error {
		done(true)
		_, err := f.beforeAction(ctx, f, command("make"))
		testkit.Equal(t, errors.Is(err, agent.ErrStopped), true)
		return nil
	}))
	testkit.Equal(t, f.files(), "modified a +1 -1")
}

func TestACrowdedFolderIsRecordedInPart(t *testing.T) {
	f := newFixture(t, "a", "1", "many/1", "1", "many/2", "1", "many/3", "1", "src/b", "1")
	f.limits.entries = 5
	f.run(`echo 2 >a; echo 2 >src/b; echo 2 >many/1; rm many/2 many/3`)
	testkit.Contains(t, f.files(), "modified a ", "modified src/b ", "deleted many/2 ")
	testkit.Contains(t, f.list()[0].Incomplete, "What commands changed in many/ is not recorded")

	f.limits.entries = 1
	f.write("new", "mine")
	f.next().run(`echo 3 >a; perl -e 1`)
	testkit.Equal(t, f.files(), "modified a +1 -1")
	testkit.Contains(t, f.list()[0].Incomplete, "What commands changed in the folder is not recorded")
}

func TestATurnThatChangesNothingInTheEnd(t *testing.T) {
	f := newFixture(t)
	end := f.begin(command("make"))
	f.write("mine", "saved meanwhile")
	end()
	f.run(`rm mine`)
	testkit.Equal(t, f.files(), "temporary mine +0 -0")
	f.undo()
	testkit.Equal(t, f.kept(), "earlier-1/mine=saved meanwhile")
}

func TestOddNames(t *testing.T) {
	testkit.SkipWindows(t, "no file has such a name")
	f := newFixture(t)
	for _, name := range []string{"line\nbreak", "-rf", "ü ' \"", filepath.Join("a%b", "[x]*"), "back\\slash"} {
		f.write(name, name)
	}
	before := f.state()
	f.run(`find . -mindepth 1 -delete`)
	f.undo()
	testkit.Equal(t, f.state(), before)
}
