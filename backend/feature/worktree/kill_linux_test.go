package worktree

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"sidepocket/backend/base/event"
	"sidepocket/backend/testkit"
)

// killingGit kills the app as each kind of write begins for the first time.
const killingGit = `#!/bin/sh
case $2$3 in read-tree-*|worktree*|update-index*|commit--*|merge--*|branch*)
	mkdir "$KILLS-$2$3${GIT_INDEX_FILE:+-scratch}" 2>/dev/null && kill -9 $APP
esac
exec %s "$@"
`

// TestKilledStep is the process that is killed: by git, and after each kind of write to the database.
func TestKilledStep(t *testing.T) {
	home, step := os.Getenv("KILL_HOME"), os.Getenv("KILL_STEP")
	if home == "" {
		t.Skip("TestAKillAtAnyWriteLosesNothing runs it.")
	}
	t.Setenv("APP", fmt.Sprint(os.Getpid()))
	r := openRig(t, home)
	defer r.Events.Subscribe(func(e event.Event) {
		if _, saved := e.(Changed); saved {
			state := ""
			for _, each := range r.all() {
				if filepath.Base(filepath.Dir(each.path)) != os.Getenv("KILL_OTHER") {
					state = fmt.Sprint(each.state, len(each.conflicts))
				}
			}
			if os.Mkdir(os.Getenv("KILLS")+"-"+state, 0o700) == nil {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				select {}
			}
		}
	})()
	r.tidyOnce()
	r.tidying.Wait()
	switch request := (Request{Session: 2, Way: step}); step {
	case "start":
		// The message may have been stored before the kill. Sent again, it has the same key.
		id := testkit.Must(r.try(r.project, os.Getenv("KILLS")))(t).Session
		testkit.Must(r.Runner.Recover(t.Context()))(t)
		r.folderOf(id)
	case "mark":
		testkit.Must(r.Mark(t.Context(), Request{Session: 2, Way: Merge}))(t)
	case "archive", "unarchive":
		testkit.Check(t, r.Sessions.Archive(2, step == "archive"))
	case "delete":
		_ = r.Runner.Delete(t.Context(), 2) // After a kill it may be gone.
	default:
		testkit.Must(r.Bring(t.Context(), request))(t)
	}
}

func TestAKillAtAnyWriteLosesNothing(t *testing.T) {
	r := &rig{t: t, home: newHome(t)}
	t.Parallel()
	r.project = filepath.Join(r.home, "my project")
	r.sh(r.project, `git init -q; echo 1 | tee a b; echo '*.log' | tee .gitignore .worktreeinclude; git add .; git commit -qm First; echo copied >in.log; echo mine >b`)
	shim := testkit.WriteFile(t, r.home, "bin/git", fmt.Sprintf(killingGit, testkit.Must(exec.LookPath("git"))(t)))
	testkit.Check(t, os.Chmod(shim, 0o700))
	other := ""
	run := func(step, kills string) ([]byte, error) {
		app := exec.Command(os.Args[0], "-test.run=^TestKilledStep$")
		app.Env = append(os.Environ(), "KILL_HOME="+r.home, "KILL_STEP="+step, "KILLS="+filepath.Join(r.home, kills), "KILL_OTHER="+other,
			"PATH="+filepath.Dir(shim)+":"+os.Getenv("PATH"))
		// Git outlives the app. The pipe closes when the last process that has inherited it is gone.
		ended, held, err := os.Pipe()
		testkit.Check(t, err)
		app.ExtraFiles = []*os.File{held, held}
		output, err := app.CombinedOutput()
		testkit.Check(t, held.Close())
		testkit.Must(io.ReadAll(ended))(t)
		testkit.Check(t, ended.Close())
		return output, err
	}
	// Another session has changed the same file, and committed nothing. Its start cannot note a kill, so it gets none.
	testkit.Must(run("start", "missing/start"))(t)
	other = r.sh(r.project, "ls ../worktrees; cd ../worktrees/*/my*; echo other >a")
	sh := func(script string) string {
		return r.sh(r.project, "shopt -s extglob\n"+strings.ReplaceAll(script, "TREE", "../worktrees/!("+other+")"))
	}
	const inTree = `cd TREE/my*; `
	for _, step := range []struct{ name, before, check, want string }{
		{"start", "", inTree + "cat a in.log; git status --porcelain; git branch | wc -l", "1 copied 3"},
		{Apply, inTree + "echo 2 >a; echo result >out.log", "cat a; git status --porcelain", "2 M a M b"},
		{"mark", "echo 3 >a; git commit -qm Mine a", inTree + "grep -v '^[<=>]' a", "2 3"},
		{Merge, "touch c; git add c; git commit -qm More c; " + inTree + "echo 4 >a", "cat a; git status --porcelain", "4 M b"},
		{"archive", "", "ls TREE; cat TREE/.*kept/out.log; git worktree list | wc -l", "result 2"},
		{"unarchive", "", inTree + "cat a in.log out.log; git status --porcelain; rm out.log", "4 copied result"},
		{"delete", "", "ls ../worktrees; git branch | wc -l; git worktree list | wc -l; cat a b; git fsck --no-dangling", other + " 2 2 4 mine"},
	} {
		sh(step.before)
		kills := 0
		for ; ; kills++ {
			output, err := run(step.name, step.name)
			testkit.Equal(t, sh("cat b ../worktrees/"+other+"/my*/a; find .git -name '*.lock'"), "mine other")
			if exit, ended := errors.AsType[*exec.ExitError](err); err == nil {
				break
			} else if !ended || exit.ExitCode() != -1 {
				t.Fatalf("%s after %d kills: %v\n%s", step.name, kills, err, output)
			}
		}
		t.Logf("%s: %d kills", step.name, kills)
		testkit.Equal(t, []any{step.name, kills > 1, sh(step.check)}, []any{step.name, true, step.want})
	}
}
