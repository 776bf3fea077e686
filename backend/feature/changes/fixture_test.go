package changes

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
)

// world is a scratch folder and the app that works in it.
type world struct {
	*Service
	t    testing.TB
	base *testkit.Base
	dir  string
	last int64
}

// fixture is one session in a world, and its run.
type fixture struct {
	*world
	agent.Run
	session agent.Session
	told    []message.Message
}

// newFixture takes names and contents in pairs.
func newFixture(t testing.TB, files ...string) *fixture {
	t.Helper()
	w := &world{t: t, base: testkit.NewBase(t), dir: folder.Resolve(t.TempDir(), ".")}
	w.start()
	t.Cleanup(func() { w.Close() })
	w.write(files...)
	return w.newSession(0)
}

func (w *world) start() {
	w.Service = New(Options{Base: w.base.Base, IsKey: rules.Places{}.IsKey})
}

// kill ends the service as a crash would: its open calls stay as they are.
func (w *world) kill() {
	w.quit()
	w.Close()
	w.start()
}

func (w *world) newSession(parent int64) *fixture {
	w.last++
	f := &fixture{world: w, session: agent.Session{ID: w.last, Folder: w.dir, Mode: agent.Auto, Parent: parent}}
	if parent != 0 {
		f.session.Relation = agent.Subagent
	}
	testkit.Check(w.t, w.base.DB.Exec(`INSERT INTO sessions (id, parent, relation, kind, title, folder, phone, model, thinking, mode, created_at, updated_at)
		VALUES (?, nullif(?, 0), ?, '', '', '', '', '', '', '', 0, 0)`, w.last, parent, f.session.Relation))
	return f.next()
}

// next begins a turn.
func (f *fixture) next() *fixture {
	f.last++
	f.session.Turn = f.last
	return f
}

func (f *fixture) Session() agent.Session { return f.session }
func (f *fixture) Status(string)          {}
func (f *fixture) Append(m message.Message) error {
	f.told = append(f.told, m)
	return nil
}

func (f *fixture) delete() {
	testkit.Check(f.t, f.base.DB.Exec(`DELETE FROM sessions WHERE id = ?`, f.session.ID))
	testkit.Check(f.t, f.Module().Hooks.AfterDelete(f.session.ID))
}

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

// write is the person's save.
func (w *world) write(files ...string) {
	for i := 0; i < len(files); i += 2 {
		testkit.WriteFile(w.t, w.dir, files[i], files[i+1])
	}
}

func (w *world) shell(command string) {
	w.t.Helper()
	testkit.SkipWindows(w.t, "the scripts lack Unix's modes and links")
	bash := exec.Command("bash", "-c", command)
	bash.Dir = w.dir
	if output, err := bash.CombinedOutput(); err != nil {
		w.t.Fatalf("%s: %v\n%s", command, err, output)
	}
}

func (f *fixture) judged(effect agent.Effect) agent.Effect {
	effect.Reach = rules.Judge(rules.Places{Folder: f.session.Folder}, agent.Auto, effect).Reach
	return effect
}

func (f *fixture) loss(effect agent.Effect) string {
	return testkit.Must(f.Loss(f.t.Context(), f.session, f.judged(effect)))(f.t)
}

func command(text string) agent.Effect { return agent.Effect{Kind: agent.Command, Command: text} }

// begin admits a call, and returns its end.
func (f *fixture) begin(effect agent.Effect) func() {
	f.t.Helper()
	f.loss(effect)
	done := testkit.Must(f.Module().Hooks.BeforeAction(f.t.Context(), f, f.judged(effect)))(f.t)
	return func() {
		done(false)
		testkit.Check(f.t, f.awaitEnded(f.t.Context(), 0))
	}
}

// run is the agent's command.
func (f *fixture) run(text string) {
	f.t.Helper()
	defer f.begin(command(text))()
	f.shell(text)
}

// edit is the agent's write.
func (f *fixture) edit(name, content string) {
	f.t.Helper()
	defer f.begin(agent.Effect{Kind: agent.Edit, Path: f.path(name)})()
	f.write(name, content)
}

func (f *fixture) request(redo bool, paths ...string) Request {
	return Request{Session: f.session.ID, Turn: f.session.Turn, Paths: paths, Redo: redo}
}

// take carries out a request, and checks that its preview was right.
func (w *world) take(request Request) string {
	w.t.Helper()
	preview := testkit.Must(w.Preview(w.t.Context(), request))(w.t)
	outcome := testkit.Must(w.Undo(w.t.Context(), request))(w.t)
	testkit.Equal(w.t, outcome.Lines(), preview.Lines())
	return strings.Join(outcome.Lines(), "; ")
}

func (f *fixture) undo(paths ...string) string {
	f.t.Helper()
	return f.take(f.request(false, paths...))
}
func (f *fixture) redo(paths ...string) string {
	f.t.Helper()
	return f.take(f.request(true, paths...))
}

func (f *fixture) list() []Turn { return testkit.Must(f.List(f.t.Context(), f.session.ID))(f.t) }

// files describes the newest turn.
func (f *fixture) files() string {
	var got []string
	if turns := f.list(); len(turns) > 0 {
		for _, file := range turns[0].Files {
			got = append(got, fmt.Sprintf("%s %s +%d -%d", file.Status, file.Path, file.Added, file.Removed)+map[bool]string{true: "?"}[file.Doubtful])
		}
	}
	return strings.Join(got, ", ")
}

// state describes everything in the folder.
func (w *world) state() (text string) {
	testkit.Check(w.t, filepath.Walk(w.dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			content, _ := os.ReadFile(path)
			target, _ := os.Readlink(path)
			text += fmt.Sprintf("%s %v %q %s\n", strings.TrimPrefix(path, w.dir), info.Mode(), content, target)
		}
		return err
	}))
	return text
}

// contentsIn gives each file below a folder as name=content.
func contentsIn(t testing.TB, dir string) (files []string) {
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			files = append(files, nameIn(dir, path)+"="+string(testkit.Must(os.ReadFile(path))(t)))
		}
		return nil
	})
	return files
}

func (w *world) holds(want string) {
	w.t.Helper()
	testkit.Equal(w.t, strings.Join(contentsIn(w.t, w.dir), " "), want)
}

// kept lists the kept copies, without the folder of each Undo.
func (w *world) kept() string {
	files := contentsIn(w.t, w.keptPath(""))
	for i, file := range files {
		_, files[i], _ = strings.Cut(file, "/")
	}
	return strings.Join(files, " ")
}

// stored is the size of the snapshots.
func (w *world) stored() (size int64) {
	for _, path := range testkit.Must(filepath.Glob(w.snapshot("*.db")))(w.t) {
		size += testkit.Must(os.Stat(path))(w.t).Size()
	}
	return size
}
