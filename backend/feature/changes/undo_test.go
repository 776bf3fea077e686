package changes

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

func TestUndoAndRedoTakeAWholeTurnBackAndForth(t *testing.T) {
	f := newFixture(t, "a", "1\n2\n", "old/b", "b\n", "run", "x\n", "flip", "file\n", "flop/c", "c\n", "keep", "k\n")
	f.shell(`chmod 755 run; chmod 750 old; ln -s a link; mkdir empty`)
	before := f.state()
	f.run(`rm -r old link flip flop empty; chmod 600 run; ln -s keep link; mkdir -p flip new/deep hollow; ln -s flip flop
		printf '1\n3\n4\n' >a; printf '\0\1' >new/deep/d; echo d >flip/c`)
	after := f.state()
	testkit.Equal(t, f.files(), "modified a +2 -1, deleted empty/ +0 -0, deleted flip +0 -1, added flip/c +1 -0, added flop +1 -0, deleted flop/c +0 -1, "+
		"added hollow/ +0 -0, modified link +1 -1, added new/deep/d +0 -0, deleted old/b +0 -1, modified run +0 -0")
	compared := func(turn int64) []Compared { return testkit.Must(f.Compare(t.Context(), 1, turn))(t) }
	testkit.Equal(t, compared(0), compared(f.session.Turn))
	for i, want := range []string{"1\n2\n", "1\n3\n4\n"} {
		testkit.Equal(t, string(testkit.Must(f.Content(t.Context(), compared(0)[0].Stretches[0][i].Hash))(t)), want)
	}
	_, err := f.Undo(t.Context(), f.request(false, "../x"))
	testkit.Fault(t, err, fault.NotFound, "no recorded change")
	_, err = f.Undo(t.Context(), f.request(true))
	testkit.Fault(t, err, fault.NotFound, "nothing to redo")
	for range 2 {
		f.undo()
		testkit.Equal(t, f.state(), before)
		testkit.Equal(t, f.list()[0].Files[0].Undone, true)
		testkit.Equal(t, []int{len(compared(0)), len(compared(f.session.Turn))}, []int{0, 11})
		testkit.Equal(t, f.undo(), "")
		f.redo()
		testkit.Equal(t, f.state(), after)
		testkit.Equal(t, f.list()[0].Files[0].Undone, false)
	}
}

func TestAFileThatHasChangedSinceIsLeftAndNamed(t *testing.T) {
	f := newFixture(t, "a", "1", "b", "original", "gone", "old")
	f.run(`printf 2 >a; printf 2 >b; rm gone; printf new >c`)
	f.write("b", "mine", "gone", "again", "c", "mine too")
	testkit.Equal(t, f.undo(), "Restored a; Left b alone: it has changed since; Left c alone: it has changed since; Left gone alone: it has changed since")
	f.holds("a=1 b=mine c=mine too gone=again")
	testkit.Equal(t, f.kept(), "earlier-1/b=original earlier-1/gone=old removed/a=2")
	f.write("a", "mine")
	testkit.Equal(t, f.redo(), "Left a alone: it has changed since")
}

func TestOneFileIsUndoneWithItsOtherName(t *testing.T) {
	f := newFixture(t, "a", "1", "dir/b", "2", "c", "3")
	f.run(`mv dir other; gzip c; printf 4 >a`)
	testkit.Equal(t, f.undo("other/b"), "Moved other/b to dir/b")
	testkit.Equal(t, f.undo("c.gz"), "Restored c; Deleted c.gz")
	f.holds("a=4 c=3 dir/b=2")
	testkit.Lacks(t, f.state(), "other")
	testkit.Equal(t, f.redo("dir"), "Moved dir/b to other/b")
}

func TestMovesGoBackOrStay(t *testing.T) {
	const big = "more than the limit"
	for _, c := range []struct{ commands, told, holds string }{
		{`mv data archive`, "Moved archive/.env to data/.env; Moved archive/x to data/x", ""},
		{`mv big b2|mv b2 data/b3`, "Moved data/b3 to big", ""},
		{`mv big a`, "Restored a; Moved a to big", ""},
		{`mv a t; mv data/x a; mv t data/x`, "Restored a; Restored data/x", ""},
		{`mv repo moved`, "Moved moved/.git to repo/.git; Moved moved/f to repo/f", ""},
		{`mv repo moved; touch moved/.git/index`, "Moved moved/.git to repo/.git; Moved moved/f to repo/f", "repo/.git/HEAD=h"},
		{`mv data d; echo more >>d/.env`, "Moved d/.env to data/.env; Moved d/x to data/x", "data/.env=keymore"},
		{`mv a b; echo more >>b`, "Restored a; Deleted b", ""},
		{`sed s/1/2/ a >$OUT/t; mv $OUT/t a`, "Restored a", ""},
		{`sed -i s/x/y/ data/x; t=$(mktemp); echo 2 >"$t"; mv "$t" a`, "Restored a; Restored data/x", ""},
		{`mv $OUT/only.pdf .; echo >made`, "Deleted made; Left only.pdf alone: it was moved here from elsewhere", "only.pdf=only"},
		{`mv -b a data/x`, "Restored a; Restored data/x; Deleted data/x~", ""},
		{`ln -f data/x a`, "Restored a", "a=1"},
		{`mkdir -p out/deep`, "Deleted out/deep/", ""},
		{`gzip a`, "Restored a; Deleted a.gz", ""},
		{`mv a node_modules/`, "Restored a", "node_modules/a=1"},
		{`mv node_modules/m .`, "Left m alone: it was moved here from elsewhere", "m=dep"},
		{`mv $OUT/only.pdf .`, "Left only.pdf alone: it was moved here from elsewhere", "only.pdf=only"},
		{`mv $OUT/only.pdf a`, "Left a alone: it was moved here from elsewhere", "a=only"},
		{`perl -e 'rename "$OUT/only.pdf", "p"'`, "Left p alone: it was moved here from elsewhere", "p=only"},
		{`head -c4 big >big.z; rm big`, "Left big alone: no copy was saved: it is larger than 256 MiB; " +
			"Left big.z alone: it holds what was big, which cannot be put back", "big.z=more"},
		{`head -c4 big >packed; rm big`, "Left big alone: no copy was saved: it is larger than 256 MiB; " +
			"Left packed alone: it may hold what was big, which cannot be put back", "packed=more"},
		{`cp big copy`, "Left copy alone: no copy can be kept: it is larger than 256 MiB", "copy=" + big},
	} {
		t.Run(strings.ReplaceAll(c.commands, "$", ""), func(t *testing.T) {
			if runtime.GOOS == "darwin" && (strings.HasPrefix(c.commands, "sed -i") || strings.HasPrefix(c.commands, "mv -b")) {
				t.Skip("the option is GNU's")
			}
			t.Parallel()
			outside := t.TempDir()
			testkit.WriteFile(t, outside, "only.pdf", "only")
			f := newFixture(t, ".gitignore", "data/\n", "a", "1", "data/x", "x", "data/.env", "key", "big", big, "node_modules/m", "dep",
				"repo/.git/HEAD", "h", "repo/f", "f")
			f.limits.fileBytes = int64(len(big) - 1)
			if strings.Contains(c.commands, "gzip") {
				f.limits.fileBytes = 100
			}
			born := time.Now()
			testkit.Eventually(t, "the files to be older than the turn", func() bool { return time.Since(born) > 2*stamp{}.tick() })
			before := f.state()
			for text := range strings.SplitSeq(c.commands, "|") {
				f.run(strings.ReplaceAll(text, "$OUT", outside))
			}
			after := f.state()
			testkit.Equal(t, f.undo(), c.told)
			if c.holds != "" {
				testkit.Contains(t, strings.Join(contentsIn(t, f.dir), " "), c.holds)
				return
			}
			testkit.Equal(t, f.state(), before)
			f.redo()
			testkit.Equal(t, f.state(), after)
		})
	}
}

func TestAMovedFileStaysWhenItsPlaceIsTaken(t *testing.T) {
	f := newFixture(t, "a", "1", "dir/b", "2")
	f.run(`mv a c; mv dir/b d; rmdir dir`)
	f.write("a", "mine", "dir", "file")
	testkit.Equal(t, f.undo(), "Left a alone: it has changed since; Left c alone: it holds what was a, which cannot be put back; "+
		"Left d alone: it holds what was dir/b, which cannot be put back; Left dir/b alone: dir is in its way")
	f.holds("a=mine c=1 d=2 dir=file")
}

func TestUndoFollowsNoLink(t *testing.T) {
	f := newFixture(t, "dir/a", "1", "elsewhere/b", "2", "c", "3", "other", "4")
	f.run(`rm -r dir; ln -f other c`)
	f.shell(`ln -s elsewhere dir`)
	testkit.Equal(t, f.undo(), "Restored c; Left dir/a alone: dir is in its way")
	f.holds("c=3 elsewhere/b=2 other=4")
}

func TestUndoKeepsAFilesOtherNamesAndADeletedOnesDate(t *testing.T) {
	f := newFixture(t, "a", "1", "photo", "p")
	taken := time.Unix(1e9, 0)
	testkit.Check(t, os.Chtimes(f.path("photo"), taken, taken))
	testkit.Check(t, os.Link(f.path("a"), f.path("twin")))
	f.edit("a", "2")
	f.run(`rm photo`)
	f.undo()
	f.holds("a=1 photo=p twin=1")
	testkit.Equal(t, testkit.Must(os.Stat(f.path("photo")))(t).ModTime().Unix(), taken.Unix())
}

func TestKeptCopiesOutliveTheSessionForThirtyDays(t *testing.T) {
	f := newFixture(t, "notes", "1")
	end := f.begin(command("make"))
	f.write("notes", "saved meanwhile", "mine", "new")
	end()
	f.edit("notes", "agent's first")
	f.edit("notes", "agent's last")
	f.undo()
	f.holds("notes=1")
	const want = "earlier-1/notes=saved meanwhile removed/mine=new removed/notes=agent's last"
	testkit.Equal(t, testkit.Must(f.Kept(t.Context(), 1))(t).Files, 3)
	f.delete()
	for _, c := range []struct {
		days time.Duration
		want string
	}{{29, want}, {2, ""}} {
		testkit.Check(t, f.base.Clock.Sleep(t.Context(), c.days*24*time.Hour))
		testkit.Check(t, f.sweepIfDue())
		testkit.Equal(t, f.kept(), c.want)
	}
}

func TestANameThatWasAFileAndAFolderIsKeptAsBoth(t *testing.T) {
	f := newFixture(t)
	for _, text := range []string{`printf x >out`, `rm out; mkdir out; printf y >out/f`, `printf z >out/f`} {
		f.run(text)
	}
	f.undo()
	testkit.Equal(t, f.kept(), "earlier-1/out=x earlier-2/out/f=y removed/out/f=z")
}

func TestKeptCopiesAreDroppedForOneSession(t *testing.T) {
	f := newFixture(t)
	other := f.newSession(0)
	f.edit("a", "1")
	other.edit("b", "2")
	f.undo()
	other.undo()
	testkit.Check(t, f.DropKept(t.Context(), f.session.ID))
	testkit.Equal(t, f.kept(), "removed/b=2")
}

func TestNothingChangesWhenNoCopyCanBeKept(t *testing.T) {
	f := newFixture(t)
	f.edit("a", "1")
	testkit.WriteFile(t, f.DataDir, "kept", "in the way")
	_, err := f.Undo(t.Context(), f.request(false))
	testkit.Fault(t, err, fault.Storage, "Nothing was changed")
	f.holds("a=1")
}

func TestUndoWaitsOnlyForItsOwnTurn(t *testing.T) {
	f := newFixture(t, "a", "1")
	f.edit("a", "2")
	first := f.request(false)
	end := f.next().begin(command("make"))
	_, err := f.Undo(t.Context(), f.request(false))
	testkit.Fault(t, err, fault.Invalid, "still changing")
	testkit.Equal(t, f.take(first), "Restored a")
	f.write("built", "1")
	end()
	testkit.Equal(t, f.files(), "added built +1 -0")
}

func TestAnUndoThatIsKilledCanBeFinishedAndRedone(t *testing.T) {
	f := newFixture(t, "a", "1", "b", "1")
	f.run(`printf 2 >a; printf 2 >b`)
	testkit.Check(t, f.planned(t.Context(), f.request(false), func(u *undoing) error { return f.open(u.call, "") }))
	f.write("a", "1")
	f.kill()
	testkit.Equal(t, f.undo(), "Restored b")
	testkit.Equal(t, f.redo(), "Restored a; Restored b")
}

func TestTheModelIsToldOnce(t *testing.T) {
	parent := newFixture(t, "a", "1")
	child := parent.newSession(1)
	child.edit("a", "2")
	child.undo()
	child.redo()
	for _, f := range []*fixture{parent, child, parent, child} {
		testkit.Check(t, f.tellNews(t.Context(), f))
		testkit.Equal(t, len(f.told), 1)
		testkit.Contains(t, f.told[0].Text(), "used Undo", "used Redo", "Restored a")
	}
}
