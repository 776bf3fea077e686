package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"sidepocket/backend/base/document"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/mcpclient"
	"sidepocket/backend/feature/review"
	"sidepocket/backend/feature/worktree"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

// nextStep is the message to which the soak's model answers with the call that it was last given.
const nextStep = "Take the next step"

// desk is the part of the soak that works in a repository of its own, one call at a time.
type desk struct {
	repo, site string
	// log is what the repository's one changing file must hold.
	log           string
	visits, calls atomic.Int64
	next          atomic.Pointer[modelserver.Reply]
}

func (s *soak) git(arguments ...string) string {
	cmd := exec.Command("git", arguments...)
	cmd.Dir = s.repo
	return strings.TrimSpace(string(testkit.Must(cmd.Output())(s.t)))
}

func (s *soak) setUpDesk() {
	t := s.t
	s.repo = filepath.Join(s.home, "repo")
	testkit.WriteFile(t, s.repo, "log", "")
	testkit.WriteFile(t, s.repo, ".gitignore", "*.xlsx\n")
	testkit.WriteFile(t, s.repo, "work.sh", `echo "$1" >>log; echo "$1" >../escaped; sleep "$2"`)
	for _, command := range []string{"init -b main", "config user.name Test", "config user.email test@example.com", "config core.autocrlf false", "add .", "commit -m First"} {
		s.git(strings.Fields(command)...)
	}

	tools := sdk.NewServer(&sdk.Implementation{Name: "tally"}, nil)
	sdk.AddTool(tools, &sdk.Tool{Name: "count"}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
		return nil, args{"call": s.calls.Add(1)}, nil
	})
	routes := http.NewServeMux()
	routes.Handle("/mcp", sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return tools }, nil))
	routes.HandleFunc("/page/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "<h1>Visit %d.</h1>", s.visits.Add(1)) })
	servers := &mcpApp{app: s.app}
	s.site = servers.serveHTTP(routes.ServeHTTP)
	testkit.Equal(t, servers.add(mcpclient.Config{Name: "tally", URL: s.site + "/mcp"}).Problem, "")
}

// step has a session make one call, allows what that asks, and gives the reply, which quotes the result.
func (s *soak) step(id int64, reply modelserver.Reply) string {
	s.next.Store(&reply)
	s.send(id, post(nextStep))
	testkit.Eventually(s.t, "the step", func() bool {
		for _, approval := range s.Gate.Approvals() {
			testkit.Equal(s.t, approval.Effect.Kind, agent.Visit)
			testkit.Check(s.t, s.Gate.Answer(s.t.Context(), agent.Owner, approval.ID, guard.Answer{Allow: true}))
		}
		state := s.get(id).State
		return state != session.Working && state != session.Waiting
	})
	return s.last(id)
}

func (s *soak) deskRound(n int) {
	t, settings := s.t, s.settings(agent.Auto)
	settings.Folder = s.repo
	id := s.wait(testkit.Must(s.Runner.Start(t.Context(), settings, post("Hello")))(t).Session)
	s.readOutside(id, n)
	s.changeAndCommit(id, n)
	testkit.Check(t, s.Runner.Delete(t.Context(), id))
	s.workApart(settings, n)
	testkit.Equal(t, []string{s.logged(), s.git("status", "--porcelain"), s.git("rev-list", "--count", "--all")}, []string{s.log, "", fmt.Sprint(1 + 2*n)})
}

func (s *soak) logged() string { return s.file("../repo/log") }

func (s *soak) readOutside(id int64, n int) {
	t := s.t
	workbook, _, err := document.Workbook([]document.Table{{Rows: [][]string{{"Round", fmt.Sprint(n)}}}}, false)
	testkit.Check(t, err)
	testkit.WriteFile(t, s.repo, "round.xlsx", string(workbook))
	testkit.Contains(t, s.step(id, call("read", args{"path": "round.xlsx"})), fmt.Sprintf("| Round | %d |", n))
	testkit.Contains(t, s.step(id, call("web_fetch", args{"url": fmt.Sprint(s.site, "/page/", n)})), fmt.Sprintf("Visit %d.", n))
	testkit.Contains(t, s.step(id, call("tally__count", args{})), fmt.Sprintf(`{"call":%d}`, n))
}

func (s *soak) changeAndCommit(id int64, n int) {
	t, before := s.t, s.log
	s.step(id, bash(fmt.Sprintf("bash work.sh command-%d 0", n)))
	s.log += fmt.Sprintf("command-%d\n", n)
	s.undo(id)
	testkit.Equal(t, s.logged(), before)
	s.redo(id)
	testkit.Equal(t, s.logged(), s.log)

	s.step(id, call("bash", args{"command": fmt.Sprintf("bash work.sh background-%d 600", n), "background": true}))
	s.log += fmt.Sprintf("background-%d\n", n)
	testkit.Eventually(t, "the background command", func() bool { return s.logged() == s.log })
	s.Tools.StopBackground(s.Tools.ListBackground(t.Context(), id)[0].ID)
	testkit.Equal(t, folder.Exists(filepath.Join(s.home, "escaped")), !confines)

	files := testkit.Must(s.Review.Compare(t.Context(), agent.Owner, review.Query{Session: id, Scope: review.Uncommitted}))(t).Files
	testkit.Equal(t, []int{len(files), files[0].Added, files[0].Removed}, []int{1, 2, 0})
	testkit.Must(s.Review.Commit(t.Context(), agent.Owner, review.Commit{Session: id, Message: "Round", Files: []review.Chosen{{Path: "log", Seen: files[0].Seen}}}))(t)
}

func (s *soak) workApart(settings session.Settings, n int) {
	t := s.t
	id := s.wait(testkit.Must(s.Worktrees.Start(t.Context(), settings, post("Hello")))(t).Session)
	dir := s.get(id).Settings.Folder
	s.step(id, bash(fmt.Sprintf("echo worktree-%d >>log", n)))
	testkit.Equal(t, s.logged(), s.log)
	testkit.Must(s.Worktrees.Bring(t.Context(), worktree.Request{Session: id, Way: worktree.Merge}))(t)
	s.log += fmt.Sprintf("worktree-%d\n", n)
	testkit.Check(t, s.Runner.Delete(t.Context(), id))
	testkit.Equal(t, []any{folder.Exists(filepath.Dir(dir)), s.git("branch", "--format=%(refname:short)")}, []any{false, "main"})
}
