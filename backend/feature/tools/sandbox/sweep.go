package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/guard/rules"
)

// sweep takes back what a script did to protected names where no rule could forbid it. It deletes nothing, and lists where to look.
// kept decides on what the command was not seen to make.
func (d *draft) sweep(ctx context.Context, kept func(path string) bool) (touched []string) {
	allowed := func(path string) bool { return d.destroys(path) || d.opens(path) }
	setAside := func(path string) bool {
		if !folder.Exists(path) || (!d.owns(path) && kept(path)) {
			return false
		}
		to := path + ".blocked"
		for folder.Exists(to) {
			to += "_"
		}
		if os.Rename(path, to) == nil {
			touched = append(touched, to)
		}
		return true
	}
	after := survey{places: d.places}
	_ = after.look(ctx, d.dir, false) // What it did find is still dealt with.
	for _, path := range after.protected {
		info, err := os.Lstat(path)
		_, existed := d.before[path]
		target, _ := os.Readlink(path)                                                                              // Only a link has one.
		if err != nil || allowed(path) || (existed && target == d.links[path]) || (d.background && !d.owns(path)) { // Beside that, it is likely the person's.
			continue
		}
		_, isRepository := openRepository(filepath.Dir(path))
		inside, _ := os.ReadDir(path) // Only a folder has any.
		switch {
		case info.IsDir() && len(inside) == 0:
		case slices.ContainsFunc(d.protected, func(old string) bool { return old != path && os.SameFile(d.before[old], info) }): // Its folder was moved.
		case info.Name() == ".git" && d.git("clone", "submodule", "worktree"):
		case info.Name() == ".git" && info.IsDir():
			disarm(path, setAside)
		case info.Name() == ".git" && isRepository:
		case (d.git() || filepath.Dir(path) != d.dir) && d.tracks(path), d.Reach.Known && filepath.Dir(path) != d.dir: // Checked out, or copied.
		default:
			setAside(path)
		}
	}
	for path, target := range d.links {
		if !allowed(path) && !d.git() && !d.background && os.Symlink(target, path) == nil {
			touched = append(touched, path)
		}
	}
	return touched
}

// disarm sets aside what would make git run a program in a new repository. Its other settings stay.
func disarm(gitDir string, setAside func(string) bool) {
	config := filepath.Join(gitDir, "config")
	if !isRegular(config) {
		setAside(config)
	} else if text, err := os.ReadFile(config); (err != nil || rules.GitSettingRuns.Match(text)) && setAside(config) {
		var kept string
		harmless := false
		for line := range strings.Lines(string(text)) {
			runs := rules.GitSettingRuns.MatchString(line)
			if strings.HasPrefix(strings.TrimSpace(line), "[") {
				harmless = !runs
			}
			if harmless && !runs {
				kept += line
			}
		}
		_ = folder.ReplaceIn(gitDir, "config", []byte(kept), 0o644) // Git works without one too.
	}
	hooks, _ := os.ReadDir(filepath.Join(gitDir, "hooks")) // There may be none.
	if slices.ContainsFunc(hooks, func(hook os.DirEntry) bool { return !strings.HasSuffix(hook.Name(), ".sample") }) {
		setAside(filepath.Join(gitDir, "hooks"))
	}
	setAside(filepath.Join(gitDir, "commondir"))
	setAside(filepath.Join(gitDir, "modules"))
}
