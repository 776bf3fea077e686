//go:build unix

package changes

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/agent"
	"sidepocket/backend/folder"
	"sidepocket/backend/testkit"
)

// fixture is one session in a scratch folder.
type fixture struct {
	*Service
	t       testing.TB
	base    *testkit.Base
	session agent.Session
}

// newFixture takes names and contents in pairs.
func newFixture(t testing.TB, files ...string) *fixture {
	t.Helper()
	f := &fixture{t: t, base: testkit.NewBase(t), session: agent.Session{ID: 1, Folder: folder.Resolve(t.TempDir(), "."), Mode: agent.Auto}}
	testkit.Check(t, f.base.DB.Exec(`INSERT INTO sessions (id, kind, title, folder, phone, model, thinking, mode, created_at, updated_at)
		VALUES (1, '', '', '', '', '', '', '', 0, 0)`))
	f.restart()
	f.write(files...)
	return f
}

func (f *fixture) restart() {
	f.Service = New(Options{DB: f.base.DB, Events: f.base.Events, Notices: f.base.Notices, Clock: f.base.Clock,
		Dir: filepath.Join(f.base.Dir, "snapshots"), DataDir: f.path("data")})
}

func (f *fixture) path(name string) string { return filepath.Join(f.session.Folder, name) }

func (f *fixture) write(files ...string) {
	for i := 0; i < len(files); i += 2 {
		testkit.WriteFile(f.t, f.session.Folder, files[i], files[i+1])
	}
}

func (f *fixture) before(kind agent.EffectKind, name string) {
	f.t.Helper()
	testkit.Check(f.t, f.Module().Hooks.BeforeAction(f.t.Context(), f.session, agent.Effect{Kind: kind, Path: f.path(name)}))
}

func (f *fixture) end() { f.Module().Hooks.AtRest(f.t.Context(), f.session) }

// turn runs work as the one command of a new turn.
func (f *fixture) turn(work func()) {
	f.session.Turn++
	f.before(agent.Command, "")
	work()
	f.end()
}

func (f *fixture) undo(turn int64, name string) error { return f.Undo(f.t.Context(), 1, turn, name) }

func (f *fixture) list() []Turn { return testkit.Must(f.List(f.t.Context(), 1))(f.t) }

// expect checks the newest turn's files.
func (f *fixture) expect(want string) {
	f.t.Helper()
	var got []string
	for _, file := range f.list()[0].Files {
		got = append(got, fmt.Sprintf("%s %s +%d -%d", file.Status, file.Path, file.Added, file.Removed))
	}
	f.same(strings.Join(got, ", "), want)
}

func (f *fixture) same(got, want string) {
	f.t.Helper()
	if got != want {
		f.t.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}

func (f *fixture) says(got any, want string) {
	f.t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		f.t.Fatalf("got %q, want it to hold %q", got, want)
	}
}

// state describes everything in the folder.
func (f *fixture) state() (text string) {
	testkit.Check(f.t, filepath.Walk(f.session.Folder, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			content, _ := os.ReadFile(path)
			target, _ := os.Readlink(path)
			text += fmt.Sprintf("%s %v %q %s\n", strings.TrimPrefix(path, f.session.Folder), info.Mode(), content, target)
		}
		return err
	}))
	return text
}
