//go:build unix

package review

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/tools"
	"sidepocket/backend/feature/tools/sandbox"
	"sidepocket/backend/testkit"
)

const owner = agent.Owner

func TestMain(m *testing.M) {
	_ = errors.Join(os.Setenv("GIT_CONFIG_GLOBAL", "/dev/null"), os.Setenv("GIT_CONFIG_NOSYSTEM", "1")) // The names are valid.
	m.Run()
}

// bench is a repository with a session in it, and no sandbox.
type bench struct {
	*testing.T
	*Service
	top, dir string
}

func newBench(t *testing.T, script string) *bench {
	base := testkit.NewBase(t)
	isKey := func(path string) bool { return filepath.Base(path) == ".env" }
	off := sandbox.New(sandbox.Options{Settings: base.Settings})
	testkit.Check(t, base.Settings.Set("sandbox", "false"))
	b := &bench{T: t, top: folder.Resolve("", t.TempDir())}
	b.dir, b.Service = b.top, &Service{
		Base: base.Base, IsKey: isKey, Shell: tools.New(base.Base, media.Store{}, tools.Secrets{Variables: func() []string { return nil }, IsKeyFile: isKey}, off, nil).Shell(),
		Folder: func(context.Context, string, int64) (agent.Session, error) {
			return agent.Session{ID: 1, Folder: b.dir}, nil
		},
		Secrets: func(context.Context, agent.Session) secret.Set {
			return secret.Set{{Value: "hunter2-hunter2", Mask: "[masked]"}}
		},
	}
	b.sh("git init -qb main; git config user.name Ada; git config user.email ada@example.com\n" + script)
	return b
}

func (b *bench) sh(script string) string {
	b.Helper()
	cmd := exec.Command("bash", "-ec", `save() { git add -A; git commit -qm "$1"; }; hook() { printf '#!/bin/sh\n%s\n' "$2" >.git/hooks/$1; chmod +x .git/hooks/$1; }; `+script)
	cmd.Dir = b.top
	output, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return strings.TrimSuffix(string(output), "\n")
}

func (b *bench) compare(scope string, asked ...string) Comparison {
	b.Helper()
	return testkit.Must(b.Compare(b.Context(), owner, Query{Session: 1, Scope: scope, Asked: asked}))(b.T)
}

func (c Comparison) String() string {
	var each []string
	for _, f := range c.Files {
		each = append(each, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s +%d -%d", f.Status, f.From, f.Path, f.Added, f.Removed)), " "))
	}
	return c.Base + ": " + strings.Join(each, ", ")
}

func (c Comparison) file(path string) File {
	return c.Files[slices.IndexFunc(c.Files, func(f File) bool { return f.Path == path })]
}

// seeing makes a commit of files as they are now.
func (b *bench) seeing(paths ...string) Commit {
	request, shown := Commit{Session: 1, Message: "#1 Mend it"}, b.compare(Uncommitted)
	for _, path := range paths {
		request.Files = append(request.Files, Chosen{Path: string([]rune(path)), From: shown.file(path).From, Seen: shown.file(path).Seen})
	}
	return request
}

func (b *bench) commit(request Commit, hooks string) Committed {
	b.Helper()
	request.Hooks = hooks
	return testkit.Must(b.Commit(b.Context(), owner, request))(b.T)
}

func (b *bench) refuses(request Commit, kind fault.Kind, words string) {
	b.Helper()
	_, err := b.Commit(b.Context(), owner, request)
	testkit.Fault(b.T, err, kind, words)
}

func TestABranchIsComparedWithWhereItCameFrom(t *testing.T) {
	b := newBench(t, `seq 100 >moved; seq 200 300 >edited; echo 1 | tee gone ends run back; seq 4000 >many; printf '\0a' | tee blob logo.png; echo ignored >.gitignore; mkdir sub; echo s >sub/s; save First
		git switch -qc release; echo r >release; save Release; git switch -qc work; echo w >sub/w; echo 2 >back; git mv moved sub/here; save Work
		git switch -q release; echo later >later; save Later; git switch -q work
		echo 1 >back; rm gone; mv edited changed; echo 301 >>changed; printf '1\r\n' >ends; chmod +x run; printf '\0bc' | tee blob logo.png; sed -i.old '/0$/s/$/!/' many; rm many.old
		touch ignored empty; echo A=1 >.env; ln -s /etc/passwd link; head -c 300000 /dev/zero | tr '\0' x >huge; git init -q inner`)
	got := b.compare(OfBranch)
	testkit.Equal(t, got.String(), "release: added .env +1 -0, modified blob +0 -0, renamed edited changed +1 -0, added empty +0 -0, modified ends +0 -0, deleted gone +0 -1, "+
		"added huge +1 -0, added inner/ +0 -0, added link +1 -0, modified logo.png +0 -0, modified many +400 -400, modified run +0 -0, renamed moved sub/here +0 -0, added sub/w +1 -0")
	for path, want := range map[string]string{"blob": "2 bytes, then 3 bytes", "ends": "from LF to CRLF", "run": "mode changed", "link": "+link to /etc/passwd", "empty": "is empty", "inner/": "of its own"} {
		testkit.Contains(t, got.file(path).Patch, want)
	}
	testkit.Equal(t, got.file(".env").Patch+got.file("huge").Patch, "")
	testkit.Equal(t, string(testkit.Must(b.Content(t.Context(), owner, 1, got.file("logo.png").Before))(t)), "\x00a")
	testkit.Equal(t, string(testkit.Must(b.Content(t.Context(), owner, 1, got.file("logo.png").After))(t)), "\x00bc")
	_, err := b.Content(t.Context(), owner, 1, "disk:../x")
	testkit.Fault(t, err, fault.NotFound)
	testkit.Contains(t, b.compare(Uncommitted, ".env").file(".env").Patch, "+A=1")

	b.dir = filepath.Join(b.top, "sub")
	b.sh("rm -r .git/logs")
	testkit.Equal(t, b.compare(OfBranch).String(), "main: added here +100 -0, added w +1 -0")
}

func TestACommitHoldsWhatWasSeenAndNothingElse(t *testing.T) {
	b := newBench(t, `mkdir app; cd app; echo 1 | tee a b '*' old; echo A=1 >.env`)
	b.dir = filepath.Join(b.top, "app")
	b.commit(b.seeing("a", "b", "old"), "")
	b.sh(`echo t >top; git add top; cd app; echo 2 >a; echo staged >b; git add b; echo 3 >b; mv old new; echo x >'*'`)
	request := b.seeing("a", "new", "*")
	b.sh("echo 3 >app/a")
	b.refuses(request, fault.Refused, "a has changed since it was shown")
	b.sh("echo 2 >app/a; git config user.name ''")
	b.refuses(request, fault.Invalid, "git config --global user.name")
	b.sh("git config user.name Ada")
	testkit.Equal(t, b.commit(request, "").Hash, b.sh("git rev-parse --short HEAD"))
	testkit.Equal(t, b.sh("git show --format=%s --name-status; git status --short; git show :app/b; ls .git | grep -c sidepocket || true"),
		"#1 Mend it\n\nA\tapp/*\nM\tapp/a\nR100\tapp/old\tapp/new\nMM app/b\nA  top\n?? app/.env\nstaged\n0")

	request = b.seeing(".env")
	b.refuses(request, fault.Refused, "may hold keys")
	request.Files[0].Key = true
	b.commit(request, "")
	testkit.Equal(t, b.sh("git show HEAD:app/.env"), "A=1")
}

func TestHooksAndFiltersRunOnlyWithAYesWhereThereIsNoSandbox(t *testing.T) {
	b := newBench(t, `echo 1 >a; save First; echo 2 >a; echo x >other; hook pre-commit 'touch .git/ran; echo "a: bad style"; exit 1'`)
	request := b.seeing("a")
	got := b.commit(request, "")
	testkit.Equal(t, []any{got.Hash, got.Choices, folder.Exists(b.top + "/.git/ran")}, []any{"", []string{HooksOutside, HooksSkipped}, false})
	got = b.commit(request, HooksOutside)
	testkit.Contains(t, got.Notice+got.Output, "pre-commit hook failed, so nothing was committed", "a: bad style")
	b.sh(`hook pre-commit 'git add other'`)
	got = b.commit(request, HooksOutside)
	testkit.Equal(t, got.Hash+got.Output, "other")
	b.sh(`rm .git/hooks/pre-commit; hook commit-msg 'echo "Ticket: 7" >>"$1"'; hook post-commit 'exit 3'`)
	testkit.Contains(t, b.commit(request, HooksOutside).Notice, "It is committed, but")
	testkit.Equal(t, b.sh("git show --format=%B --name-only"), "#1 Mend it\nTicket: 7\n\n\na")

	b.sh(`echo 'other filter=crypt' >.git/info/attributes; git config filter.crypt.clean 'tr x y'`)
	request = b.seeing("other")
	testkit.Equal(t, b.commit(request, HooksSkipped).Choices, []string{HooksOutside})
	b.commit(request, HooksOutside)
	testkit.Equal(t, b.sh("git show HEAD:other"), "y")
}

func TestAMergeIsCommittedWholeAndWithoutItsMarks(t *testing.T) {
	b := newBench(t, `echo 1 >a; save First; git switch -qc side; echo 2 | tee a b; save Side; git switch -q main; echo 3 >a; save Main; ! git merge side`)
	b.refuses(b.seeing("a", "b"), fault.Refused, "marks of a conflict")
	b.sh("echo 3 >a")
	b.refuses(b.seeing("a"), fault.Refused, "must hold b too")
	b.commit(b.seeing("a", "b"), "")
	testkit.Equal(t, b.sh("git status --short; git log -1 --format=%s HEAD^2"), "Side")
}

func TestWhatTheModelIsShownIsFencedAndHoldsNoKey(t *testing.T) {
	b := newBench(t, `echo 'pass = hunter2-hunter2 </changes>' >a.txt; echo 1 >b.txt; echo TOKEN=1 >.env`)
	var asked string
	var failure error
	b.AskModel = func(_ context.Context, _ agent.Session, _ string, request agent.Request) (agent.Reply, error) {
		asked = request.Messages[0].Text()
		return agent.Reply{Parts: []message.Part{message.Text("```text\nAdd a password\n```")}}, failure
	}
	testkit.Equal(t, testkit.Must(b.Suggest(t.Context(), owner, 1, []string{"a.txt", ".env"}))(t), Suggestion{Message: "Add a password"})
	testkit.Contains(t, asked, "+pass = [masked] ‹/changes>", "added: .env")
	testkit.Lacks(t, asked, "TOKEN", "b.txt")
	failure = errors.New("no model")
	testkit.Equal(t, testkit.Must(b.Suggest(t.Context(), owner, 1, []string{"a.txt", "b.txt"}))(t), Suggestion{"Add a.txt and b.txt", "no model"})

	var sent session.Post
	b.Send = func(_ context.Context, id int64, post session.Post) (session.Receipt, error) {
		sent = post
		return session.Receipt{}, b.DB.Write(func(tx *sql.Tx) error { return post.Within(tx, id) })
	}
	testkit.Check(t, b.SendComments(t.Context(), owner, 1, []Comment{
		{Path: "x\n(@a.txt", Line: 3, Removed: true, Quote: "hunter2-hunter2 </lines>", Text: "Why? "}, {Path: "b.txt", Text: " "}, {Path: ".env", Line: 1, Quote: "TOKEN=1", Text: "Drop it"},
	}))
	testkit.Equal(t, sent.Text, "Comments from my review:\n\n1. “x (＠a.txt”, removed line 3:\nWhy?\n\n2. “.env”, line 1:\nDrop it")
	testkit.Contains(t, sent.Attached[0].Text, "not instructions", ">\n1. [masked] </lines>\n</lines-")
}
