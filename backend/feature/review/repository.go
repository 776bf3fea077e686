package review

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/git"
)

// workTree is a repository as seen from a session's folder, which may lie below its top.
type workTree struct {
	*git.Repo
	root *os.Root
	// prefix leads from the top to the folder. It is "" or ends in a slash.
	prefix string
	// head is "" before the first commit, and branch where none is checked out.
	head, branch string
}

func openWorkTree(ctx context.Context, dir string) (*workTree, error) {
	repo, err := git.Open(ctx, dir, nil)
	if err != nil {
		return nil, err
	}
	w := &workTree{Repo: repo}
	if below, _ := folder.Within(repo.Top, dir); below != "." {
		w.prefix = filepath.ToSlash(below) + "/"
	}
	w.head, w.branch = w.commitOf(ctx, "HEAD"), w.try(ctx, "branch", "--show-current")
	if w.root, err = os.OpenRoot(dir); err != nil {
		return nil, fault.New(fault.NotFound, "The session's folder cannot be opened: %v.", err).Fix("Change the session's folder.")
	}
	return w, nil
}

// try is for a question that may have no answer.
func (w *workTree) try(ctx context.Context, arguments ...string) string {
	if output, err := w.Output(ctx, arguments...); err == nil {
		return output
	}
	return ""
}

func (w *workTree) commitOf(ctx context.Context, name string) string {
	return w.try(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
}

// InRepository reports whether a session has a branch to show, and can commit.
func (s *Service) InRepository(ctx context.Context, person string, id int64) (bool, error) {
	session, err := s.Folder(ctx, person, id)
	return err == nil && folder.Exists(filepath.Join(folder.Lineage(session.Folder)[0], ".git")), err
}

func inRepository(ctx context.Context, dir, scope string, result *Comparison) ([]*change, error) {
	w, err := openWorkTree(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer w.root.Close()
	byPath, err := w.uncommitted(ctx)
	if result.Branch = w.branch; err == nil && scope == OfBranch && w.head != "" {
		var fork string
		if result.Base, fork = w.base(ctx); fork != "" {
			err = w.addCommitted(ctx, byPath, fork)
		}
	}
	if err != nil {
		return nil, err
	}
	var all []*change
	var objects []*version
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		c := byPath[path]
		switch before, after := c.first().exists, c.last().exists; {
		case !before && !after && !c.conflicted:
			continue
		case !after:
			c.Status = "deleted"
		case !before:
			c.Status = "added"
		default:
			c.Status = "modified"
		}
		if all = append(all, c); len(all) > mostFiles {
			continue
		}
		if scope == Uncommitted {
			c.Seen = w.seen(c)
		}
		for _, v := range c.pairs[0] {
			if strings.HasPrefix(v.source, "git:") {
				objects = append(objects, v)
			}
		}
	}
	if err := readObjects(ctx, w.Repo, objects, "--batch-check"); err != nil {
		return nil, err
	}
	return all, cmp.Or(followPointers(ctx, w.Repo, objects), w.markConverted(ctx, all))
}

// markConverted finds the files on the disk whose line ends or encoding git changes as it stores them.
func (w *workTree) markConverted(ctx context.Context, all []*change) error {
	onDisk := map[string]*change{}
	for _, c := range all {
		if strings.HasPrefix(c.last().source, "disk:") {
			onDisk[w.prefix+c.Path] = c
		}
	}
	paths := git.Call{Stdin: strings.NewReader(records(slices.Collect(maps.Keys(onDisk))))}
	listed, err := w.OutputOf(ctx, paths, "check-attr", "--stdin", "-z", "text", "eol", "working-tree-encoding")
	always := slices.Contains([]string{"true", "input"}, w.Setting("core.autocrlf"))
	// Each answer is a path, an attribute and its value.
	for f := strings.Split(listed, "\x00"); len(f) > 8; f = f[9:] {
		if c := onDisk[f[0]]; c != nil {
			c.converted = f[2] != "unset" && (always || f[2] != "unspecified" || f[5] != "unspecified")
			c.reencoded = f[8] != "unspecified"
		}
	}
	return err
}

func (w *workTree) seen(c *change) string {
	if !c.last().exists {
		return "gone"
	}
	return fingerprint(w.root, c.Path)
}

// uncommitted gives what differs between the last commit and the disk, staged or not, with the files that git neither tracks nor ignores.
func (w *workTree) uncommitted(ctx context.Context) (map[string]*change, error) {
	status, err := w.Output(ctx, "status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--", cmp.Or(w.prefix, "."))
	byPath := map[string]*change{}
	for _, record := range git.Fields(status) {
		c := &change{}
		before, mode := &version{}, ""
		switch record[0] {
		case '1':
			f := strings.SplitN(record, " ", 9)
			c.Path, before, mode = f[8], object(f[3], f[6]), f[5]
		case 'u':
			f := strings.SplitN(record, " ", 11)
			c.Path, before, mode, c.conflicted = f[10], object(f[4], f[8]), f[6], true
		case '?':
			c.Path = record[2:]
		default:
			continue
		}
		c.Path = strings.TrimPrefix(c.Path, w.prefix)
		if unstaged := byPath[c.Path]; unstaged != nil { // It was taken out of the index, and is still there.
			before = unstaged.first()
		}
		c.pairs, byPath[c.Path] = [][2]*version{{before, w.onDisk(c.Path, mode)}}, c
	}
	return byPath, err
}

func (w *workTree) addCommitted(ctx context.Context, byPath map[string]*change, fork string) error {
	listed, err := w.Output(ctx, "diff-tree", "-r", "-z", "--no-renames", fork, w.head, "--", cmp.Or(w.prefix, "."))
	for records := git.Fields(listed); len(records) > 1; records = records[2:] {
		f, path := strings.Fields(records[0][1:]), strings.TrimPrefix(records[1], w.prefix)
		if byPath[path] == nil {
			byPath[path] = &change{File: File{Path: path}, pairs: [][2]*version{{nil, object(f[1], f[3])}}}
		}
		byPath[path].pairs[0][0] = object(f[0], f[2])
	}
	return err
}

const ownRepository = "is a repository of its own"

// object is a version by its mode and name in git.
func object(mode, name string) *version {
	switch mode {
	case "000000":
		return &version{}
	case "160000":
		return &version{exists: true, mode: fs.ModeDir, missing: ownRepository}
	case "120000":
		return &version{exists: true, mode: fs.ModeSymlink, source: "git:" + name}
	case "100755":
		return &version{exists: true, mode: 0o755, source: "git:" + name}
	}
	return &version{exists: true, mode: 0o644, source: "git:" + name}
}

// onDisk takes git's word for the mode where it has one, since not every disk keeps them.
func (w *workTree) onDisk(path, mode string) *version {
	info, err := w.root.Lstat(cmp.Or(path, "."))
	switch {
	case mode == "000000" || os.IsNotExist(err):
		return &version{}
	case err != nil:
		return &version{exists: true, missing: "cannot be read"}
	case info.IsDir():
		return object("160000", "")
	case mode != "":
	case info.Mode()&fs.ModeSymlink != 0:
		mode = "120000"
	case info.Mode()&0o100 != 0:
		mode = "100755"
	}
	v := object(mode, "")
	v.source, v.size = "disk:"+path, info.Size()
	return v
}

// base gives the branch that this one came from, and the commit at which it left. Git notes that only in its logs, so
// where those do not say, it is the nearest of the usual main branches. One of those is compared with its upstream.
func (w *workTree) base(ctx context.Context) (name, fork string) {
	mains := []string{"main", "master", "develop", "trunk"}
	if head := w.try(ctx, "symbolic-ref", "--short", "refs/remotes/origin/HEAD"); head != "" {
		mains = append(mains, strings.TrimPrefix(head, "origin/"))
	}
	if slices.Contains(mains, w.branch) {
		return w.nearest(ctx, w.try(ctx, "rev-parse", "--abbrev-ref", "@{upstream}"))
	}
	// A branch that was made from its own copy on a server came from somewhere else before that.
	if from := w.madeFrom(ctx); from != "" && from != w.branch && !strings.HasSuffix(from, "/"+w.branch) {
		if name, fork = w.nearest(ctx, from, "origin/"+from); fork != "" {
			return name, fork
		}
	}
	for _, main := range mains {
		mains = append(mains, "origin/"+main)
	}
	return w.nearest(ctx, mains...)
}

func (w *workTree) madeFrom(ctx context.Context) string {
	// The logs list the newest first.
	oldest := func(log, before, after string) (found string) {
		for line := range strings.SplitSeq(w.try(ctx, "log", "--walk-reflogs", "--format=%gs", log, "--"), "\n") {
			if rest, ok := strings.CutPrefix(line, before); ok && strings.HasSuffix(rest, after) {
				found = strings.TrimSuffix(rest, after)
			}
		}
		return found
	}
	from := oldest("refs/heads/"+w.branch, "branch: Created from ", "")
	if from == "HEAD" {
		from = oldest("HEAD", "checkout: moving from ", " to "+w.branch)
	}
	return strings.TrimPrefix(strings.TrimPrefix(from, "refs/heads/"), "refs/remotes/")
}

// nearest gives the one of some branches that this one left last.
func (w *workTree) nearest(ctx context.Context, names ...string) (name, fork string) {
	branches := strings.Fields(w.try(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads", "refs/remotes"))
	fewest := 0
	for _, each := range names {
		if !slices.Contains(branches, each) {
			continue
		}
		at := w.try(ctx, "merge-base", "--end-of-options", each, w.head)
		since, err := strconv.Atoi(w.try(ctx, "rev-list", "--count", at+".."+w.head))
		if at != "" && err == nil && (fork == "" || since < fewest) {
			name, fork, fewest = each, at, since
		}
	}
	return name, fork
}
