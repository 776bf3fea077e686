//go:build unix

package changes

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"sidepocket/backend/agent"
	"sidepocket/backend/message"
	"sidepocket/backend/testkit"
)

// subagent is the fixture as a subagent of its session, in a turn with the same number.
func (f *fixture) subagent(id int64) *fixture {
	testkit.Check(f.t, f.base.DB.Exec(`INSERT INTO sessions (id, parent, bond, kind, title, folder, phone, model, thinking, mode, created_at, updated_at)
		VALUES (?, 1, 'subagent', '', '', '', '', '', '', '', 0, 0)`, id))
	child := *f
	child.session.ID, child.session.Turn, child.session.Parent, child.session.Bond = id, id, 1, agent.Subagent
	return &child
}

func (f *fixture) call(kind agent.EffectKind, name, content string) {
	f.before(kind, name)
	f.write(name, content)
	f.Module().Hooks.AfterTool(f.t.Context(), f.session, message.Call{}, nil)
}

// authors lists who changed what, as a session's panel shows it.
func (f *fixture) authors() string {
	var got []string
	for _, turn := range testkit.Must(f.List(f.t.Context(), f.session.ID))(f.t) {
		for _, file := range turn.Files {
			got = append(got, fmt.Sprintf("%d %s %s", turn.Subagent, file.Status, file.Path))
		}
	}
	return strings.Join(got, ", ")
}

func TestTwentySubagentsShareOneSnapshot(t *testing.T) {
	f := newFixture(t, "big", strings.Repeat("x", 100_000))
	original := f.state()
	var all sync.WaitGroup
	for id := int64(2); id < 22; id++ {
		child := f.subagent(id)
		all.Go(func() {
			child.call(agent.Edit, fmt.Sprint(id), fmt.Sprint(id))
			child.end()
		})
	}
	all.Wait()

	packs := testkit.Must(filepath.Glob(filepath.Join(f.options.Dir, "*")))(t)
	testkit.Equal(t, packs, []string{f.packPath(1)})
	testkit.Equal(t, testkit.Must(os.Stat(packs[0]))(t).Size() < 101_000, true)
	testkit.Equal(t, len(f.list()), 20)
	for _, turn := range f.list() {
		testkit.Equal(t, turn.Files, []File{{Path: fmt.Sprint(turn.Subagent), Status: "added", Added: 1}})
		f.same(turn.Incomplete, "")
		testkit.Check(t, f.undo(turn.ID, ""))
	}
	f.same(f.state(), original)
}

func TestAgentsThatTakeTurnsAreToldApart(t *testing.T) {
	f := newFixture(t, "shared", "0\n")
	original := f.state()
	f.session.Turn = 1
	a, b := f.subagent(2), f.subagent(3)
	f.call(agent.Command, "parent's", "1")
	a.call(agent.Edit, "shared", "a\n")
	b.call(agent.Edit, "shared", "b\n")
	a.call(agent.Command, "a's", "1")
	b.call(agent.Command, "b's", "1")
	a.end()
	f.says(f.undo(2, "a's"), "still changing")
	f.end()
	b.end()

	f.same(f.authors(), "3 added b's, 3 modified shared, 2 added a's, 2 modified shared, 0 added parent's")
	f.same(a.authors(), "2 added a's, 2 modified shared")
	f.says(testkit.Must(f.Diff(t.Context(), 3, 3, "shared"))(t), "-a\n+b\n")
	f.says(f.undo(2, ""), "shared was edited after that turn")
	testkit.Check(t, f.Undo(t.Context(), 3, 3, ""))
	testkit.Check(t, f.base.DB.Exec(`DELETE FROM sessions WHERE id = 2`))
	testkit.Check(t, f.afterDelete(2))
	testkit.Check(t, f.undo(2, ""))
	testkit.Check(t, f.undo(1, ""))
	f.same(f.state(), original)
}

func TestWorkBesideARunningCommand(t *testing.T) {
	f := newFixture(t, ".gitignore", ".env\n")
	slow, editor, quick, late := f.subagent(2), f.subagent(3), f.subagent(4), f.subagent(5)
	slow.before(agent.Command, "")
	slow.write("built", "1")
	editor.call(agent.Edit, "edited", "1")
	editor.end()
	f.same(f.authors(), "3 added edited")
	f.same(f.list()[0].Incomplete, "")

	quick.call(agent.Command, ".env", "secret")
	quick.end()
	f.says(f.list()[0].Incomplete, "built may be its work")

	late.call(agent.Edit, ".env", "changed")
	late.end()
	slow.end()
	f.same(late.authors(), "5 modified .env")
}

func TestSubagentsAreRecordedAfterACrash(t *testing.T) {
	f := newFixture(t)
	a, b := f.subagent(2), f.subagent(3)
	a.call(agent.Edit, "one", "1")
	b.call(agent.Edit, "two", "2")
	f.restart()
	a.Service, b.Service = f.Service, f.Service
	a.end()
	b.end()
	f.says(f.list()[0].Incomplete, "one, two may be its work")
	testkit.Check(t, f.undo(2, ""))
	testkit.Lacks(t, f.state(), "one", "two")
}

func TestNothingIsHeldInMemoryForASessionAtRest(t *testing.T) {
	f := newFixture(t, "a", "old")
	f.turn(func() { f.write("a", "new") })
	testkit.Equal(t, []int{len(f.list()), len(f.lanes)}, []int{1, 0})
}
