//go:build unix

package worktree

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/conversation"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/core/spend"
	"sidepocket/backend/testkit"
)

// idle is a model that does nothing: the tests do the work in its place.
type idle struct{}

func (idle) Info() agent.ModelInfo {
	return agent.ModelInfo{Ref: "test/idle", Window: 100_000, Tools: true, Local: true}
}

func (idle) Stream(context.Context, agent.Request, func(agent.Delta)) (agent.Reply, error) {
	return agent.Reply{Parts: []message.Part{message.Text("Done.")}}, nil
}

// rig is the service with real sessions, in a home folder that holds a repository.
type rig struct {
	*Service
	t             *testing.T
	clock         *testkit.Clock
	home, project string
}

const identity = "[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n"

// newRig commits three files, and then runs a script in the repository.
func newRig(t *testing.T, script string) *rig {
	t.Parallel()
	r := openRig(t, newHome(t))
	r.sh(r.project, `git init -q; printf '1\n2\n3\n4\n5\n6\n7\n' >a; echo b >b; printf '.env\n*.log\nnode_modules\ndist\n' >.gitignore; git add .; git commit -qm First;`+script)
	return r
}

func newHome(t *testing.T) string {
	home := folder.Resolve("", t.TempDir())
	testkit.WriteFile(t, home, ".gitconfig", identity)
	testkit.Check(t, os.Mkdir(filepath.Join(home, "my project"), 0o755))
	testkit.WriteDatabase(t, home)
	return home
}

func openRig(t *testing.T, home string) *rig {
	r := &rig{t: t, clock: testkit.NewClock(), home: home, project: filepath.Join(home, "my project")}
	getenv := func(name string) string { return map[string]string{"HOME": home, "XDG_CONFIG_HOME": home}[name] }
	base := testkit.Must(deps.Open(t.Context(), home, r.clock, getenv, slog.New(slog.DiscardHandler)))(t)
	registry, pictures := &agent.Registry{}, media.Store{Dir: filepath.Join(home, "media")}
	sessions := &session.Store{Options: session.Options{Base: base, Gate: &guard.Gate{}, Registry: registry, Media: pictures}}
	r.Service = New(Options{
		Base: base, Sessions: sessions, Runner: session.NewRunner(sessions, nil, &spend.Service{Base: base}, nil),
		Places:     rules.Places{Home: home, Worktrees: filepath.Join(home, "worktrees")},
		Disposable: func(path string, _ bool) bool { return filepath.Base(path) == "node_modules" },
	})
	for _, module := range []agent.Module{r.Module(), conversation.Module(pictures, base.Notices), {Name: "model", Models: []agent.Model{idle{}}}} {
		testkit.Check(t, registry.Register(module))
	}
	r.load(t.Context())
	t.Cleanup(func() {
		r.quit()
		r.Runner.Close()
		r.tidying.Wait()
		testkit.Check(t, base.DB.Close())
	})
	return r
}

// sh runs a script as the person or the agent would, and gives what it printed.
func (r *rig) sh(dir, script string) string {
	r.t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + r.home, "PATH=" + os.Getenv("PATH")}
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.Join(strings.Fields(string(output)), " ")
}

func (r *rig) try(dir, key string) (session.Receipt, error) {
	return r.Start(r.t.Context(), session.Settings{Folder: dir, Model: "test/idle"}, session.Post{Key: key, Sender: agent.Owner, MaxMode: agent.Auto, Text: "Fix the bug!"})
}

// start gives a new session and its folder, once a script has worked there.
func (r *rig) start(script string) (int64, string) {
	r.t.Helper()
	id := testkit.Must(r.try(r.project, ""))(r.t).Session
	dir := r.folderOf(id)
	r.sh(dir, script)
	return id, dir
}

func (r *rig) folderOf(id int64) string {
	testkit.Check(r.t, r.Runner.Wait(r.t.Context(), id))
	return testkit.Must(r.Sessions.Get(r.t.Context(), id))(r.t).Settings.Folder
}

func (r *rig) send(id int64, text string) (string, error) {
	receipt, err := r.Runner.Send(r.t.Context(), id, session.Post{Sender: agent.Owner, MaxMode: agent.Auto, Text: text})
	r.folderOf(id)
	return receipt.Reply, err
}

func (r *rig) bring(id int64, way string) string {
	r.t.Helper()
	return testkit.Must(r.send(id, "/worktree "+way))(r.t)
}

func (r *rig) refused(id int64, way string, parts ...string) {
	r.t.Helper()
	_, err := r.send(id, "/worktree "+way)
	if err == nil {
		r.t.Fatalf("%s was not refused", way)
	}
	testkit.Contains(r.t, err.Error(), parts...)
}

func (r *rig) preview(id int64, way string) Preview {
	r.t.Helper()
	return testkit.Must(r.Preview(r.t.Context(), Request{Session: id, Way: way}))(r.t)
}
