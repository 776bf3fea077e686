package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/git"
)

// shieldCheckout leaves a session's worktree only what a commit or a fetch needs of the git folder that it shares with the person's checkout.
// That folder's top stays writable, since git takes its lock on the packed branches there.
func (d *draft) shieldCheckout(r repository, opened func(string) bool) error {
	if opened(filepath.Join(r.common, "HEAD")) {
		return nil
	}
	open := []string{r.own}
	for _, name := range []string{"refs/heads/" + git.SessionBranches, "refs/remotes"} {
		for _, dir := range []string{filepath.Join(r.common, name), filepath.Join(r.common, "logs", name)} {
			if err := os.MkdirAll(dir, 0o755); err != nil && !exists(filepath.Join(r.common, "reftable")) { // Git's upkeep removes empty ones.
				return err
			}
			open = append(open, dir)
		}
	}
	entries, err := os.ReadDir(r.common)
	for _, entry := range entries {
		if name := entry.Name(); !slices.Contains([]string{"objects", "lfs", "rr-cache", "reftable", "shallow"}, name) && !slices.Contains(steering, name) && filepath.Ext(name) != ".lock" {
			d.add(mayRead, filepath.Join(r.common, name))
		}
	}
	d.add(mayWrite, slices.DeleteFunc(open, func(dir string) bool { return !isDir(dir) })...)
	// What the person and the other sessions have checked out.
	others, _ := fs.Glob(os.DirFS(r.common), "worktrees/*") // The pattern is valid.
	for _, other := range append(others, ".") {
		other = filepath.Join(r.common, other)
		ref := filepath.Join(r.common, strings.TrimPrefix(firstLine(filepath.Join(other, "HEAD")), "ref: "))
		if other != r.own && folder.Below(open[1], ref) && isRegular(ref) {
			d.add(mayRead, ref)
		}
	}
	return err
}
