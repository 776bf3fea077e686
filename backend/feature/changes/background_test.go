package changes

import (
	"os"
	"testing"
	"time"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

func (f *fixture) follow(text string, traced bool) agent.Recording {
	return testkit.Must(f.Follow(f.t.Context(), f.session, f.judged(command(text)), traced))(f.t)
}

func TestATracedBackgroundCommandOwnsWhatItWrote(t *testing.T) {
	f := newFixture(t, "a", "1", "mine", "1", "old/b", "1", "node_modules/x", "1")
	recording := f.follow("make", true)
	f.write("mine", "2", "late", "1", "a", "2", "film", "")
	testkit.Check(t, os.Truncate(f.path("film"), 300<<20))
	for _, name := range []string{"a", "late", "out", "node_modules/x"} {
		testkit.Equal(t, recording.BeforeWrite(f.path(name), false), true)
	}
	testkit.Equal(t, []bool{recording.BeforeWrite(f.path("old"), true), recording.BeforeWrite(f.path("new"), true)}, []bool{true, true})
	testkit.Equal(t, []bool{recording.BeforeWrite(f.path("film"), false), recording.BeforeWrite(f.path("film"), false)}, []bool{false, false})
	f.shell("rm late film; echo -n 3 | tee a out node_modules/x; mv old new")
	recording.End()
	f.undo()
	f.holds("a=2 late=1 mine=2 node_modules/x=3 old/b=1")
}

func TestAnUntracedBackgroundCommandLosesNothingAndClaimsOnlyWhatItNames(t *testing.T) {
	f := newFixture(t, "a", "1", "b", "1", "c", "1")
	first := f.request(false)
	recording := f.follow("make >log", false)
	f.shell("rm a; echo built >log")
	f.next().run(`perl -e 'unlink "b"'`)
	testkit.Equal(t, f.files(), "deleted b +0 -1")
	testkit.Contains(t, f.take(first), "Deleted log", "someone else's")
	first.Paths = []string{"a"}
	testkit.Contains(t, f.take(first), "Restored a")
	recording.End()
	f.holds("a=1 c=1")
}

func TestAKilledBackgroundCommandsDeletionsCanBeUndone(t *testing.T) {
	f := newFixture(t, "a", "1")
	f.follow("make", true).BeforeWrite(f.path("a"), false)
	f.shell("rm a")
	f.kill()
	testkit.Contains(t, f.undo("a"), "Restored a")
}

func TestThePersonsLaterEditOfAFileThatACommandWroteIsNotUndone(t *testing.T) {
	f := newFixture(t, "a", "1")
	recording := f.follow("watch", true)
	tracing := &trace{Service: f.Service, call: f.openCalls()[0], walk: f.walker(f.dir), when: map[string]time.Time{}, listing: true}
	tracing.beforeWrite(f.path("a"), false)
	f.write("a", "22")
	testkit.Check(t, tracing.list(time.Now().Add(time.Hour)))
	f.write("a", "333")
	recording.End()
	testkit.Contains(t, f.undo(), "Left a alone")
	f.holds("a=333")
}
