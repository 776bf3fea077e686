package changes

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

// noise gives bytes that do not compress.
func noise(seed byte, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return string(data)
}

func TestSessionsShareOneStoreThatFreesWhatNoneNeeds(t *testing.T) {
	const size = 3 << 20
	f := newFixture(t, "a", "1", "big", noise(1, size), "text", strings.Repeat("a line\n", size))
	f.begin(agent.Effect{Kind: agent.Read, Path: f.path("a")})()
	testkit.Equal(t, f.stored(), 0)
	f.edit("a", "2")
	testkit.Equal(t, f.stored() < 100<<10, true)

	sessions := []*fixture{f}
	for range 4 {
		sessions = append(sessions, f.newSession(0))
		sessions[len(sessions)-1].run(`echo >>a`)
	}
	testkit.Equal(t, f.stored()/(size/10), 10)
	last := sessions[4]
	last.run(`rm big`)
	for _, each := range sessions[:4] {
		each.delete()
	}
	last.undo()
	testkit.Equal(t, string(testkit.Must(os.ReadFile(f.path("big")))(t)) == noise(1, size), true)
	last.delete()
	testkit.Equal(t, f.stored() < 100<<10, true)
}

func TestWithoutRoomTheWorkGoesOn(t *testing.T) {
	f := newFixture(t, "a", "1", "big", noise(1, 2<<20))
	f.edit("a", "2")
	f.store.Space = func() (free, total uint64) { return 100 << 20, 100 << 30 }
	testkit.Contains(t, f.loss(command(`rm big`)), "disk is nearly full")
	f.next().run(`echo 3 >a; echo >>big`)
	testkit.Contains(t, f.list()[0].Incomplete, "cannot bring back big", "disk is nearly full")
	testkit.Contains(t, f.undo(), "Restored a")
}

func TestPastTheTotalTheLargestAreLeftOut(t *testing.T) {
	f := newFixture(t, "a", "1", "medium", noise(1, 30<<10), "large", noise(2, 40<<10), "named", noise(3, 50<<10))
	f.limits.totalBytes = 60 << 10
	f.run(`perl -e 'unlink "a", "medium", "large"'`)
	testkit.Contains(t, f.undo(), "Restored a; Restored medium; Left large alone")
	f.run(`rm named`)
	testkit.Contains(t, f.undo(), "Restored named")
}

func TestALostStoreIsNoticedAndFilledAgain(t *testing.T) {
	f := newFixture(t, "a", "1", "b", "1")
	f.run(`echo 2 >a`)
	testkit.Eventually(t, "b to be saved for good", func() bool {
		return testkit.Must(f.observeLocked(t.Context(), whole(f.dir)))(t).now[f.path("b")].stamp.changed != 0
	})
	f.kill()
	testkit.Check(t, os.RemoveAll(f.snapshot("")))
	f.next().run(`perl -e 'unlink "b"'`)
	testkit.Equal(t, f.undo(), "Restored b")
}

func TestADamagedCopyIsNeverRestored(t *testing.T) {
	original := noise(1, 1000)
	f := newFixture(t, "a", original)
	f.edit("a", "2")
	f.kill()
	path := testkit.Must(f.storePath(t.Context()))(t)
	damaged := strings.Replace(string(testkit.Must(os.ReadFile(path))(t)), original[500:510], "0123456789", 1)
	testkit.Check(t, os.WriteFile(path, []byte(damaged), 0o600))
	testkit.Equal(t, f.undo(), "Left a alone: its saved copy is missing or damaged")
	f.holds("a=2")
}

func TestAFreshDatabaseLeavesAnEarlierOnesCopies(t *testing.T) {
	old := newFixture(t, "a", "1")
	old.edit("a", "2")
	old.undo()
	testkit.WriteFile(t, old.snapshot(""), "1.pack", "from schema 13")
	before := contentsIn(t, filepath.Join(old.DataDir, "snapshots"))

	fresh := newFixture(t, "b", "1")
	fresh.DataDir = old.DataDir
	// Fixtures copy one database, so this one takes its store's name from a database that is really new.
	created := testkit.Must(store.Open(t.Context(), filepath.Join(t.TempDir(), "new.db")))(t)
	names := testkit.Must(store.All(t.Context(), created, store.Column[string], `SELECT name FROM change_store`))(t)
	testkit.Check(t, errors.Join(created.Close(), fresh.base.DB.Exec(`UPDATE change_store SET name = ?`, names[0])))
	fresh.edit("b", "2")
	fresh.delete()
	testkit.Contains(t, strings.Join(contentsIn(t, old.snapshot("")), " "), before...)
	testkit.Equal(t, old.kept(), "removed/a=2")
	testkit.Equal(t, old.redo(), "Restored a")
}
