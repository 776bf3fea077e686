package worktree

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"sidepocket/backend/base/event"
	"sidepocket/backend/testkit"
)

// killingGit kills the app as each kind of write begins for the first time. The lock lasts as long as that git does.
const killingGit = `#!/bin/sh
case $2$3 in read-tree-*|worktree*|update-index*|commit--*|merge--*|branch*)
	mkdir "$KILLS-$2$3${GIT_INDEX_FILE:+-scratch}" 2>/dev/null && exec flock "$KILL_LOCK" sh -c 'kill -9 $APP; exec "$0" "$@"' %[1]s "$@"
esac
exec %[1]s "$@"
`

// TestKilledStep is the process that is killed: by git, and after each kind of write to the database.
func TestKilledStep(t *testing.T) {
	home, step := os.Getenv("KILL_HOME"), os.Getenv("KILL_STEP")
	if home == "" {
		t.Skip("TestAKillAtAnyWriteLosesNothing runs it.")
	}
	t.Setenv("APP", fmt.Sprint(os.Getpid()))
	r := openRig(t, home)
	r.Events.Subscribe(func(e event.Event) {
		if _, saved := e.(Changed); saved {
			state := "gone"
			for _, each := range r.all() {
				state = fmt.Sprint(each.state, len(each.conflicts))
			}
			if os.Mkdir(os.Getenv("KILLS")+"-"+state, 0o700) == nil {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				select {}
			}
		}
	})
	r.tidyOnce()
	r.tidying.Wait()
	switch request := (Request{Session: 1, Way: step}); step {
	case "start":
		r.folderOf(testkit.Must(r.try(r.project, ""))(t).Session)
	case "mark":
		testkit.Must(r.Mark(t.Context(), Request{Session: 1, Way: Merge}))(t)
	case "archive", "unarchive":
		testkit.Check(t, r.Sessions.Archive(1, step == "archive"))
	case "delete":
		_ = r.Runner.Delete(t.Context(), 1) // After a kill it may be gone.
	default:
		testkit.Must(r.Bring(t.Context(), request))(t)
	}
}

func TestAKillAtAnyWriteLosesNothing(t *testing.T) {
	testkit.Need(t, "flock")
	r := &rig{t: t, home: newHome(t)}
	t.Parallel()
	r.project = filepath.Join(r.home, "my project")
	r.sh(r.project, `git init -q; echo 1 | tee a b; echo '*.log' | tee .gitignore .worktreeinclude; git add .; git commit -qm First; echo copied >in.log; echo mine >b`)
	shim := testkit.WriteFile(t, r.home, "bin/git", fmt.Sprintf(killingGit, testkit.Must(exec.LookPath("git"))(t)))
	testkit.Check(t, os.Chmod(shim, 0o700))
	const inTree = `cd ../worktrees/*/my*; `
	for _, step := range []struct{ name, before, check, want string }{
		{"start", "", inTree + "cat a in.log; git status --porcelain; git branch | wc -l", "1 copied 2"},
		{Apply, inTree + "echo 2 >a; echo result >out.log", "cat a; git status --porcelain", "2 M a M b"},
		{"mark", "echo 3 >a; git commit -qm Mine a", inTree + "grep -v '^[<=>]' a", "2 3"},
		{Merge, "touch c; git add c; git commit -qm More c; " + inTree + "echo 4 >a", "cat a; git status --porcelain", "4 M b"},
		{"archive", "", "ls ../worktrees/*; cat ../worktrees/*/.*kept/out.log; git worktree list | wc -l", "result 1"},
		{"unarchive", "", inTree + "cat a in.log out.log; git status --porcelain; rm out.log", "4 copied result"},
		{"delete", "", "ls ../worktrees; git branch; git worktree list | wc -l; cat a b; git fsck --no-dangling", "* main 1 4 mine"},
	} {
		r.sh(r.project, step.before)
		kills := 0
		for ; ; kills++ {
			app := exec.Command(os.Args[0], "-test.run=^TestKilledStep$")
			app.Env = append(os.Environ(), "KILL_HOME="+r.home, "KILL_STEP="+step.name, "KILLS="+filepath.Join(r.home, step.name),
				"KILL_LOCK="+shim, "PATH="+filepath.Dir(shim)+":"+os.Getenv("PATH"))
			output, err := app.CombinedOutput()
			if exit, ended := errors.AsType[*exec.ExitError](err); err == nil {
				break
			} else if !ended || exit.ExitCode() != -1 {
				t.Fatalf("%s after %d kills: %v\n%s", step.name, kills, err, output)
			}
			testkit.Equal(t, r.sh(r.project, "flock ../bin/git true; cat b; find .git -name '*.lock'"), "mine")
		}
		t.Logf("%s: %d kills", step.name, kills)
		testkit.Equal(t, []any{step.name, kills > 1, r.sh(r.project, step.check)}, []any{step.name, true, step.want})
	}
}
