package worktree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/git"
)

// index is what is unusual in a work tree's index.
type index struct {
	// submodules gives each one's commit.
	submodules map[string]string
	// unwatched lists the files that are there, and whose changes git has been told to overlook.
	unwatched []string
}

func readIndex(ctx context.Context, repo *git.Repo) (index, error) {
	listed, err := repo.Output(ctx, "ls-files", "-z", "-v", "--stage")
	found := index{submodules: map[string]string{}}
	for _, entry := range git.Fields(listed) {
		head, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(head); fields[1] == "160000" {
			found.submodules[name] = fields[2]
		} else if !strings.Contains("HM", fields[0]) && folder.Exists(filepath.Join(repo.Top, name)) {
			found.unwatched = append(found.unwatched, name)
		}
	}
	return found, err
}

// work is the state of a worktree, or of one of its submodules.
type work struct {
	*git.Repo
	tip, branch string
	// uncommitted lists the files that a commit of everything would change. Git's index has yet to get those that are unstaged.
	uncommitted, unstaged, unmerged []string
	// foreign says why the worktree holds more than a commit of it would, or is "".
	foreign string
	inner   []*work
	// borrowed is true when it is on the same branch as the checkout, which a commit here would move.
	borrowed bool
}

// look reads the state of the worktree, or of the submodule at a path in it.
func (s *Service) look(ctx context.Context, t *tree, path string, copied copies) (*work, error) {
	repo, err := s.repo(ctx, path)
	if err != nil {
		return nil, err
	}
	if err := refuseLinks(repo); err != nil {
		return nil, err
	}
	w := &work{Repo: repo}
	if w.tip, w.branch, err = headOf(ctx, repo); err != nil {
		return nil, err
	}
	w.borrowed = path == t.path && w.branch != "" && w.branch == git.Head(t.project)
	status, err := repo.Output(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
	if err != nil {
		return nil, err
	}
	for _, entry := range git.Fields(status) {
		code, name := entry[:2], entry[3:]
		inTree := filepath.ToSlash(filepath.Join(path, name)[len(t.path)+1:])
		switch {
		case strings.HasSuffix(name, "/"):
			w.foreign = inTree + " is a repository of its own"
			continue
		// As in the sandbox, git is given no new key file.
		case code == "??" && (s.Places.IsKey(filepath.Join(path, name)) || copied[inTree].Ignored || copied.untouched(t, inTree)):
			continue
		case strings.Contains(code, "U") || code == "AA" || code == "DD":
			w.unmerged = append(w.unmerged, name)
		}
		if w.uncommitted = append(w.uncommitted, name); code[1] != ' ' {
			w.unstaged = append(w.unstaged, name)
		}
	}
	found, err := readIndex(ctx, repo)
	if found.unwatched != nil {
		w.foreign = "git was told to overlook the changes of some files"
	}
	for name := range found.submodules {
		if !hasSubmodule(path, name) {
			if entries, _ := os.ReadDir(filepath.Join(path, name)); len(entries) > 0 { // Git lists none of them.
				w.foreign = name + " holds files, and is a submodule that is not checked out"
			}
			continue
		}
		inner, err := s.look(ctx, t, filepath.Join(path, name), copied)
		if err != nil {
			return nil, err
		}
		switch w.inner = append(append(w.inner, inner), inner.inner...); {
		case inner.foreign != "":
			w.foreign = inner.foreign
		case len(inner.uncommitted) > 0:
			w.foreign = "the submodule " + name + " has uncommitted changes"
		case inner.Own == inner.Common:
			w.foreign = "the submodule " + name + " was cloned there, so your checkout lacks its commits"
		}
	}
	return w, err
}

// refuseLinks looks where a hook in the sandbox can write, and where git would then write through a link from outside it.
func refuseLinks(repo *git.Repo) (err error) {
	if repo.Own == repo.Common { // The app commits in no such submodule.
		return nil
	}
	for _, dir := range []string{repo.Own, filepath.Join(repo.Common, "refs", "heads", git.SessionBranches), filepath.Join(repo.Common, "logs", "refs", "heads", git.SessionBranches)} {
		err = cmp.Or(err, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.Type()&fs.ModeSymlink != 0 {
				return fault.New(fault.Refused, "%s is a link, through which git would write elsewhere.", path).Fix("Remove it.")
			}
			return nil
		}))
	}
	return err
}

// halfway names what git has begun in a work tree and not ended, or gives "".
func halfway(repo *git.Repo) string {
	for _, each := range [][2]string{{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"CHERRY_PICK_HEAD", "cherry-pick"},
		{"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisect"}, {"MERGE_HEAD", "merge"}} {
		if folder.Exists(filepath.Join(repo.Own, each[0])) {
			return each[1]
		}
	}
	return ""
}

// stage gives an index some files as they are on the disk.
func stage(ctx context.Context, repo *git.Repo, call git.Call, names []string) error {
	var gone, there []string
	for _, name := range names {
		if path := filepath.Join(repo.Top, name); folder.Exists(path) && folder.Resolve("", filepath.Dir(path)) == filepath.Dir(path) {
			there = append(there, name)
		} else {
			gone = append(gone, name)
		}
	}
	if err := updateIndex(ctx, repo, call, gone, "--force-remove"); err != nil {
		return err
	}
	return updateIndex(ctx, repo, call, there, "--add", "--remove", "--replace")
}

func updateIndex(ctx context.Context, repo *git.Repo, call git.Call, names []string, options ...string) error {
	if call.Stdin = strings.NewReader(strings.Join(names, "\x00")); len(names) == 0 {
		return nil
	}
	return repo.Run(ctx, call, slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})...)
}

// snapshot gives the tree of a work tree's index with some files as they are on the disk. It changes only a copy of that index, at scratch.
func snapshot(ctx context.Context, repo *git.Repo, scratch string, names []string) (string, error) {
	info, err := os.Stat(filepath.Join(repo.Own, "index"))
	if err == nil {
		var data []byte
		if data, err = os.ReadFile(filepath.Join(repo.Own, "index")); err == nil {
			// Git tells by the index's time which files may have changed unseen.
			err = errors.Join(os.WriteFile(scratch, data, 0o600), os.Chtimes(scratch, info.ModTime(), info.ModTime()))
		}
	}
	call := git.Call{Env: []string{"GIT_INDEX_FILE=" + scratch}, Unfiltered: true}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	// Git would take a file that it overlooks for unchanged, or for deleted.
	found, err := readIndex(ctx, repo)
	for _, option := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
		err = cmp.Or(err, updateIndex(ctx, repo, call, found.unwatched, option))
	}
	if err := cmp.Or(err, stage(ctx, repo, call, names)); err != nil {
		return "", err
	}
	return repo.OutputOf(ctx, call, "write-tree")
}

// commit puts all that is uncommitted on the worktree's branch, and so ends a merge.
func (w *work) commit(ctx context.Context, message string, env []string) (err error) {
	if len(w.uncommitted) == 0 && halfway(w.Repo) == "" {
		return nil
	}
	if err := stage(ctx, w.Repo, finish, w.unstaged); err != nil {
		return err
	}
	// What was staged may have been taken back in the file.
	if _, err = w.Output(ctx, "diff-index", "--cached", "--quiet", "HEAD"); err != nil || halfway(w.Repo) != "" {
		err = w.Run(ctx, git.Call{Finish: true, Unfiltered: true, Env: env, Stdin: strings.NewReader(message)}, "commit", "--quiet", "--file=-")
	}
	if err == nil {
		w.uncommitted, w.unstaged, w.unmerged = nil, nil, nil
		w.tip, w.branch, err = headOf(ctx, w.Repo)
	}
	return err
}

// leftovers lists the files that git does not have, but for dependencies, caches and untouched copies.
func (s *Service) leftovers(ctx context.Context, t *tree, top *work, copied copies) (names []string, err error) {
	for _, w := range append([]*work{top}, top.inner...) {
		listed, err := w.Output(ctx, "ls-files", "-z", "--others", "--directory")
		if err != nil {
			return nil, err
		}
		uncommitted := setOf(w.uncommitted)
		for _, start := range git.Fields(listed) {
			err := filepath.WalkDir(filepath.Join(w.Top, start), func(path string, entry fs.DirEntry, err error) error {
				name := filepath.ToSlash(path[len(t.path)+1:])
				switch {
				case err != nil:
					return fault.New(fault.Failed, "%s cannot be read.", path).Fix("Check its permissions.").Wrap(err)
				case s.Disposable(path, entry.IsDir()) && entry.IsDir():
					return fs.SkipDir
				case !entry.IsDir() && !s.Disposable(path, false) && !copied.untouched(t, name) && !uncommitted[filepath.ToSlash(path[len(w.Top)+1:])]:
					names = append(names, name)
				}
				return ctx.Err()
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
