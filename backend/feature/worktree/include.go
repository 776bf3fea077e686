package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/git"
	"sidepocket/backend/base/textfile"
)

const (
	includeFile = ".worktreeinclude"
	// instructions are copied unlisted, so that the agent works as it would in the checkout.
	instructions = "AGENTS.md\nCLAUDE.md\n.agents/\n.pi/\n**/.claude/skills/\n**/.claude/commands/\n"

	mostCopies      = 200_000
	mostCopiedBytes = 4 << 30
)

// instructionsAt gives the folder that such a file is for.
var instructionsAt = regexp.MustCompile(`(?is)^(|.*?/)(?:\.agents|\.pi|\.claude|AGENTS\.md|CLAUDE\.md)(?:/|$)`)

// copies holds the files that a worktree got from the checkout and not from git, by their paths in it.
type copies map[string]copyStamp

type copyStamp struct {
	Size, Modified int64
	// Ignored is true when git ignored the file in the checkout.
	Ignored bool
}

func loadCopies(t *tree) (c copies) {
	data, _ := os.ReadFile(t.beside("copies.json"))
	_ = json.Unmarshal(data, &c) // Without the list, each file counts as the session's own, and is kept.
	return c
}

func (c copies) save(t *tree) error {
	data, _ := json.Marshal(c) // Strings, numbers and booleans.
	return folder.ReplaceIn(filepath.Dir(t.path), filepath.Base(t.beside("copies.json")), data, 0o600)
}

// untouched reports whether a file is still the copy that was made.
func (c copies) untouched(t *tree, name string) bool {
	stamp, copied := c[name]
	info, err := os.Lstat(filepath.Join(t.path, name))
	return copied && err == nil && info.Size() == stamp.Size && info.ModTime().UnixNano() == stamp.Modified
}

// include copies to a new worktree the ignored files that its project lists, and the instructions that git does not track.
func (c copies) include(ctx context.Context, t *tree, home *git.Repo, to string) error {
	names, ignored, err := included(ctx, t, home, to)
	if err != nil || len(names) == 0 {
		return err
	}
	var size int64
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(home.Top, name)); err == nil {
			size += info.Size()
		}
	}
	if len(names) > mostCopies || size > mostCopiedBytes {
		return fault.New(fault.Refused, "%s lists more than %d files or %d GiB.", filepath.Join(home.Top, includeFile), mostCopies, mostCopiedBytes>>30).
			Fix("Leave out what a command can install or build.")
	}
	root, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		inTree, _ := folder.Within(t.path, filepath.Join(to, name))
		if folder.Exists(filepath.Join(to, name)) || folder.Exists(filepath.Join(t.beside("kept"), inTree)) {
			continue
		}
		if err := errors.Join(ctx.Err(), copyFile(home.Top, root, name)); err != nil {
			return fault.New(fault.Failed, "%s cannot be copied to the worktree: %v.", name, err).Fix("Check its permissions and the free space, or take it out of %s.", includeFile)
		}
		if info, err := root.Lstat(name); err == nil {
			c[filepath.ToSlash(inTree)] = copyStamp{info.Size(), info.ModTime().UnixNano(), ignored[name]}
		}
	}
	return nil
}

func included(ctx context.Context, t *tree, home *git.Repo, to string) (names []string, ignored map[string]bool, err error) {
	listed, err := textfile.Read(filepath.Join(home.Top, includeFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	// Git reads neither UTF-16 nor every line end.
	patterns := t.beside("patterns")
	defer os.Remove(patterns)
	untracked := func(text string) []string {
		var found string
		if err = os.WriteFile(patterns, []byte(text), 0o600); err == nil {
			found, err = home.Output(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+patterns)
		}
		// A name that ends in a slash is a repository.
		return slices.DeleteFunc(git.Fields(found), func(name string) bool { return strings.HasSuffix(name, "/") })
	}
	own := slices.DeleteFunc(untracked(instructions), func(name string) bool {
		// Installed packages have instructions of their own, in folders that git does not bring.
		owner := instructionsAt.FindStringSubmatch(name)
		return owner == nil || !folder.Exists(filepath.Join(to, owner[1]))
	})
	if err == nil && strings.TrimSpace(listed) != "" {
		names = untracked(listed)
	}
	all := slices.Concat(own, names)
	if err != nil || len(all) == 0 {
		return nil, nil, err
	}
	// A name that begins with a colon would be taken for a pattern.
	found, err := home.OutputOf(ctx, git.Call{Stdin: strings.NewReader("./" + strings.Join(all, "\x00./"))}, "check-ignore", "-z", "--stdin", "--no-index")
	if git.ExitCode(err) == 1 {
		err = nil
	}
	ignored = map[string]bool{}
	for _, name := range git.Fields(found) {
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	return append(own, slices.DeleteFunc(names, func(name string) bool { return !ignored[name] })...), ignored, err
}

// copyFile follows no link. One that leads into the project leads into the worktree, and any other to where it did.
func copyFile(from string, to *os.Root, name string) error {
	path := filepath.Join(from, name)
	info, err := os.Lstat(path)
	if err != nil {
		return nil //nolint:nilerr // It has gone meanwhile.
	}
	if err := to.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if target, err := os.Readlink(path); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		if folder.Holds(from, target) {
			target, _ = filepath.Rel(filepath.Dir(path), target) // Both are absolute.
		}
		return to.Symlink(target, name)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	source, err := os.OpenInRoot(from, name)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	// With the original's time, a write in the same tick as the copy shows too.
	return errors.Join(err, copied.Close(), to.Chtimes(name, info.ModTime(), info.ModTime()))
}
