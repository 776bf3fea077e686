//go:build unix

package git

import (
	"os/exec"
	"path/filepath"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/testkit"
)

func TestRepoRunsWhatTheRepositoryNamesOnlyWhenTrusted(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	env := []string{"HOME=" + t.TempDir(), "GIT_INDEX_FILE=/nowhere"}
	_, err := Open(ctx, dir, env)
	testkit.Fault(t, err, fault.NotFound, "not in a git repository")
	setUp := exec.Command("bash", "-ec", `git config --global user.name Ada; git config --global user.email ada@example.com
		git init -qb work; git init -q sub; echo 1 | tee a secret sub/s; git -C sub add .; git -C sub commit -qm Inner; git add .; git commit -qm First
		spy=$PWD/.git/spy; printf '#!/bin/sh\ntouch "%s/.git/ran"; cat' "$PWD" >$spy; chmod +x $spy; cp $spy .git/hooks/pre-commit
		echo 22 | tee a secret; touch -t 200101010000 sub/s; printf 'secret filter=crypt\na diff=d\n' >.git/info/attributes
		for name in core.fsmonitor filter.crypt.clean diff.d.textconv diff.external gpg.program; do git config $name $spy; done
		echo '* filter=inner' >sub/.git/info/attributes; git -C sub config filter.inner.clean $spy`)
	setUp.Dir, setUp.Env = dir, env[:1]
	testkit.Must(setUp.CombinedOutput())(t)

	repo := testkit.Must(Open(ctx, filepath.Join(dir, "missing"), env))(t)
	testkit.Equal(t, testkit.Must(repo.Output(ctx, "status", "--porcelain"))(t), " M a\n M secret")
	testkit.Contains(t, testkit.Must(repo.Output(ctx, "diff"))(t), "-1\n+22")
	_, err = repo.Output(ctx, "add", "--all")
	testkit.Fault(t, err, fault.Failed, "crypt")
	testkit.Equal(t, ExitCode(err), 128)
	testkit.Must(repo.Output(ctx, "add", "a", "sub"))(t)
	testkit.Must(repo.OutputOf(ctx, Call{Unfiltered: true}, "commit", "-m", "Second"))(t)
	testkit.Equal(t, testkit.Must(repo.Output(ctx, "log", "-1", "--format=%an %s"))(t), "Ada Second")
	testkit.Equal(t, folder.Exists(filepath.Join(dir, ".git", "ran")), false)

	testkit.Equal(t, repo.Hooks(CommitHooks...), []string{"pre-commit"})
	testkit.Equal(t, testkit.Must(repo.Filters(ctx, []string{"a", "secret"}))(t), []string{"crypt"})
	repo.Trusted = true
	testkit.Must(repo.Output(ctx, "commit", "-am", "Third"))(t)
	testkit.Equal(t, folder.Exists(filepath.Join(dir, ".git", "ran")), true)
}
