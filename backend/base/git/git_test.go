//go:build unix

package git

import (
	"os/exec"
	"path/filepath"
	"testing"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/testkit"
)

func TestStatusRunsNothingThatTheRepositoryNames(t *testing.T) {
	dir := t.TempDir()
	setUp := exec.Command("bash", "-ec", `git init -qb work; echo 1 >a; echo 1 >b; git add .; git -c user.name=T -c user.email=t@example.com commit -qm First
		echo 2 >a; touch -t 200101010000 b; touch é; printf '#!/bin/sh\ntouch "%s/.git/ran"' "$PWD" >.git/spy; chmod +x .git/spy; cp .git/spy .git/hooks/post-index-change
		echo '* filter=x=y' >.git/info/attributes; git config filter.x=y.required true
		for name in core.fsmonitor filter.x=y.clean filter.x=y.process; do git config $name "$PWD/.git/spy"; done`)
	setUp.Dir = dir
	testkit.Must(setUp.CombinedOutput())(t)
	testkit.Equal(t, (&Reader{Top: dir, Untrusted: dir}).Status(t.Context()), []string{"## work", " M a", "?? é"})
	testkit.Equal(t, folder.Exists(filepath.Join(dir, ".git", "ran")), false)
}
