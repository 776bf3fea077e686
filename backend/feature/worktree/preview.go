package worktree

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/git"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/session"
)

// The ways to bring work back.
const (
	// Merge puts the commits on the branch that the checkout is on.
	Merge = "merge"
	// Apply changes the checkout's files, and neither its index nor its branch.
	Apply = "apply"
	// Keep leaves the work on its branch, and frees that to be checked out.
	Keep = "keep"
)

// Preview is what bringing the work back in one way would do now.
type Preview struct {
	Branch string `json:"branch"`
	// Into is the checkout's branch, and Origin the one that it was on at the start. Either is "" for none.
	Into   string `json:"into"`
	Origin string `json:"origin"`
	// Files lists what would change in the checkout.
	Files []string `json:"files"`
	// Commits is true when something would first be committed on the session's branch.
	Commits bool `json:"commits"`
	// Left lists the files that the session made or changed and that git ignores. They stay with the worktree.
	Left      []string   `json:"left"`
	Conflicts []Conflict `json:"conflicts"`
	// Resolving is true when those are marked in the worktree's files.
	Resolving bool `json:"resolving"`
	// Hooks are skipped unless the request is Trusted. Filters are needed, so it has to be.
	Hooks   []string `json:"hooks"`
	Filters []string `json:"filters"`
	// Obstacle says what else keeps it from being done, and how to mend that.
	Obstacle string `json:"obstacle"`
}

// landing is a Preview with what it was worked out from. Its tree's turn is held.
type landing struct {
	Preview
	t       *tree
	users   []session.Session
	w       *work
	home    *git.Repo
	scratch string
	// head is the checkout's commit, and ours the tree that the work is merged with.
	head, ours string
	// tips is the worktree's commit, and the one that it is merging.
	tips, bases []string
	trial
}

// Preview changes nothing but that it restores a worktree which was put away.
func (s *Service) Preview(ctx context.Context, request Request) (preview Preview, err error) {
	err = s.planned(ctx, request, func(l *landing) (err error) {
		l.Left, err = s.leftovers(ctx, l.t, l.w, loadCopies(l.t))
		preview = l.Preview
		for _, list := range []*[]string{&preview.Files, &preview.Left, &preview.Hooks, &preview.Filters} {
			*list = append([]string{}, *list...)
		}
		preview.Conflicts = append([]Conflict{}, preview.Conflicts...)
		return err
	})
	return preview, err
}

func (s *Service) planned(ctx context.Context, request Request, then func(*landing) error) error {
	if !slices.Contains([]string{Merge, Apply, Keep}, request.Way) {
		return fault.New(fault.Invalid, "%q is no way to bring work back.", request.Way).Fix("Use merge, apply or keep.")
	}
	of, err := s.Sessions.Get(ctx, request.Session)
	if err != nil {
		return err
	}
	return s.with(ctx, of.Settings.Folder, func(t *tree) (err error) {
		l := &landing{t: t, scratch: t.beside("scratch")}
		if err := s.restore(ctx, t); err != nil {
			return err
		}
		if err := cmp.Or(os.RemoveAll(l.scratch), os.Mkdir(l.scratch, 0o700)); err != nil {
			return err
		}
		defer os.RemoveAll(l.scratch)
		s.landing.Lock()
		defer s.landing.Unlock()
		if err := s.survey(ctx, l, request); err != nil {
			return err
		}
		return then(l)
	})
}

func (s *Service) survey(ctx context.Context, l *landing, request Request) (err error) {
	if l.users, err = s.users(ctx, l.t); err != nil {
		return err
	}
	if l.home, err = s.checkout(ctx, l.t); err != nil {
		return err
	}
	if l.head, l.Into, err = headOf(ctx, l.home); err != nil {
		return err
	}
	if l.w, err = s.look(ctx, l.t, l.t.path, loadCopies(l.t)); err != nil {
		return err
	}
	l.home.Trusted, l.w.Trusted = request.Trusted, request.Trusted
	l.Branch, l.Origin, l.tips = cmp.Or(l.w.branch, l.t.branch), l.t.origin, []string{l.w.tip}
	if halfway(l.w.Repo) == "merge" {
		other, err := l.w.Output(ctx, "rev-parse", "--verify", "MERGE_HEAD^{commit}")
		if l.tips = append(l.tips, other); err != nil {
			return err
		}
	}
	if l.Commits = len(l.w.uncommitted) > 0 || len(l.tips) > 1; l.Commits {
		l.Hooks = l.w.Hooks(git.CommitHooks...)
	}
	if l.Obstacle = l.obstacle(request.Way); l.Obstacle != "" {
		return nil
	}
	unresolved, err := l.unresolved(ctx)
	l.Conflicts, l.Resolving = s.conflictsIn(l.t.path, unresolved), len(unresolved) > 0
	for _, conflict := range l.Conflicts { // There the checkout is the other side.
		for i, hunk := range conflict.Hunks {
			conflict.Hunks[i] = Hunk{hunk.Theirs, hunk.Yours}
		}
	}
	if err != nil || l.Resolving {
		return err
	}
	if request.Way != Keep {
		if err := s.compare(ctx, l, request.Way); err != nil {
			return err
		}
	}
	l.Filters, err = l.w.Filters(ctx, slices.Concat(l.w.uncommitted, l.Files))
	return err
}

func (l *landing) obstacle(way string) string {
	switch begun := halfway(l.w.Repo); {
	case slices.ContainsFunc(l.users, atWork):
		return "The session has unfinished work. Wait for it, or stop it."
	case begun != "" && begun != "merge":
		return fmt.Sprintf("The worktree is in the middle of a %s. Have the agent finish or abort it.", begun)
	case l.w.foreign != "":
		return fmt.Sprintf("Some work would be left behind: %s. Have the agent commit or remove it.", l.w.foreign)
	case l.w.borrowed, way == Keep && l.w.branch == "":
		return fmt.Sprintf("The worktree is on no branch of its own. Have the agent put its work on %s.", l.t.branch)
	case way != Keep && halfway(l.home) != "":
		return fmt.Sprintf("Your checkout is in the middle of a %s. Finish or abort that first.", halfway(l.home))
	case way == Merge && l.Into == "":
		return "Your checkout is on no branch. Switch to one, or apply the changes."
	}
	return ""
}

var marker = regexp.MustCompile(`(?m)^(<{7,}|>{7,}) `)

// unresolved lists the files that still have markers, and those whose conflict only a choice can end.
func (l *landing) unresolved(ctx context.Context) (names []string, err error) {
	sides := map[string]int{}
	if len(l.w.unmerged) > 0 {
		listed, err := l.w.Output(ctx, "ls-files", "-z", "--unmerged")
		if err != nil {
			return nil, err
		}
		for _, entry := range git.Fields(listed) {
			if head, name, _ := strings.Cut(entry, "\t"); !strings.HasSuffix(head, " 1") {
				sides[name]++
			}
		}
	}
	unmerged := setOf(l.w.unmerged)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.w.unmerged, l.t.conflicts)))) {
		if text := textOf(filepath.Join(l.t.path, name)); marker.MatchString(text) || (unmerged[name] && (text == "" || sides[name] < 2 || l.w.asMerged(name))) {
			names = append(names, name)
		}
	}
	return names, nil
}

// asMerged reports whether a file is as the merge left it. In one that git does not merge by lines, that is one side with no marker.
func (w *work) asMerged(name string) bool {
	merge, err := os.Stat(filepath.Join(w.Own, "MERGE_HEAD"))
	file, missing := os.Lstat(filepath.Join(w.Top, name))
	return err == nil && missing == nil && !file.ModTime().After(merge.ModTime())
}

// compare tries the merge.
func (s *Service) compare(ctx context.Context, l *landing, way string) (err error) {
	theirs := l.w.tip
	if l.Commits {
		if theirs, err = snapshot(ctx, l.w.Repo, filepath.Join(l.scratch, "theirs"), l.w.unstaged); err != nil {
			return err
		}
	}
	if l.bases, err = mergeBases(ctx, l.home, append([]string{l.head}, l.tips...)...); err != nil {
		return err
	}
	if len(l.bases) == 0 {
		l.Obstacle = "Your checkout's branch shares no commit with this one. Switch to the branch that the work began from."
		return nil
	}
	if l.ours = l.head; way == Apply {
		err = s.againstFiles(ctx, l, theirs)
	} else {
		l.trial, err = s.try(ctx, l.home, l.scratch, l.bases, l.ours, theirs)
	}
	if err != nil {
		return err
	}
	l.Files, l.Conflicts = slices.Sorted(maps.Keys(l.changes)), l.conflicts
	blocked := inTheWay(l.home.Top, l.changes)
	if way == Merge {
		l.Hooks = append(l.Hooks, l.home.Hooks("post-merge")...)
		status, err := l.home.Output(ctx, "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames")
		if err != nil {
			return err
		}
		for _, entry := range git.Fields(status) {
			if l.changes[entry[3:]] != "" && !hasSubmodule(l.home.Top, entry[3:]) {
				blocked = append(blocked, entry[3:])
			}
		}
	}
	switch submodule := slices.IndexFunc(l.Files, func(name string) bool { return hasSubmodule(l.t.path, name) }); {
	case len(l.Conflicts) > 0:
	case len(blocked) > 0 && way == Merge:
		l.Obstacle = fmt.Sprintf("Your checkout has uncommitted changes to %s. Commit them first, or apply the work on top of them.", someOf(blocked))
	case len(blocked) > 0:
		l.Obstacle = fmt.Sprintf("In your checkout, %s is in the way. Move it elsewhere.", someOf(blocked))
	case way == Apply && submodule >= 0:
		l.Obstacle = fmt.Sprintf("The work moves the submodule %s, which only a commit can record. Merge it.", l.Files[submodule])
	}
	return nil
}

// againstFiles tries the merge with the checkout's files as they are, and from where it last reached them.
func (s *Service) againstFiles(ctx context.Context, l *landing, theirs string) error {
	// The person has gone to a branch that lacks some of the first one's commits, which are not this session's work.
	if !slices.Contains(l.bases, l.t.base) && holds(ctx, l.home, l.bases[0], l.t.base) && holds(ctx, l.home, l.t.base, l.tips...) {
		l.bases = []string{l.t.base}
	}
	again := l.t.applied != "" && holds(ctx, l.home, l.t.applied, l.tips...) && !holds(ctx, l.home, l.t.applied, l.bases...)
	versions := []string{theirs}
	if again {
		versions = append(versions, l.t.applied)
	}
	var names []string
	for _, version := range versions {
		listed, err := l.home.Output(ctx, "diff-tree", "-r", "-z", "--name-only", l.bases[0], version)
		if err != nil {
			return err
		}
		names = append(names, git.Fields(listed)...)
	}
	if err := l.readCheckout(ctx, names); err != nil {
		return err
	}
	if again { // Unless the person has thrown some of that away.
		before, err := s.try(ctx, l.home, l.scratch, l.bases, l.ours, l.t.applied)
		if err != nil {
			return err
		}
		if len(before.changes) == 0 {
			l.bases = []string{l.t.applied}
		}
	}
	first, err := s.try(ctx, l.home, l.scratch, l.bases, l.ours, theirs)
	if err != nil {
		return err
	}
	// A change follows a file that the person has renamed, and may meet their edits there.
	tried := l.ours
	if l.trial, err = first, l.readCheckout(ctx, slices.Concat(names, slices.Collect(maps.Keys(first.changes)), lists.Map(first.conflicts, pathOf))); err == nil && l.ours != tried {
		l.trial, err = s.try(ctx, l.home, l.scratch, l.bases, l.ours, theirs)
	}
	return err
}

// readCheckout makes ours the checkout's index, with some files as they are on the disk.
func (l *landing) readCheckout(ctx context.Context, names []string) (err error) {
	l.ours, err = snapshot(ctx, l.home, filepath.Join(l.scratch, "ours"), slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		info, err := os.Lstat(filepath.Join(l.home.Top, name))
		return err == nil && info.IsDir()
	}))
	return err
}

// inTheWay lists a work tree's files that git does not track and that a new one would replace. Git would not spare those that it ignores.
func inTheWay(top string, changes map[string]string) (blocked []string) {
	for name, change := range changes {
		if change != "A" {
			continue
		}
		start := name
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if info, err := os.Lstat(filepath.Join(top, dir)); err == nil && !info.IsDir() {
				start = dir
			}
		}
		_ = filepath.WalkDir(filepath.Join(top, start), func(file string, entry fs.DirEntry, err error) error {
			if found, _ := folder.Within(top, file); err == nil && !entry.IsDir() && changes[filepath.ToSlash(found)] != "D" {
				blocked = append(blocked, start)
				return fs.SkipAll
			}
			return nil
		})
	}
	return blocked
}

func someOf(names []string) string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	text := safetext.Line(strings.Join(names[:min(len(names), 3)], ", "), 300)
	if len(names) > 3 {
		text += fmt.Sprintf(" and %d more", len(names)-3)
	}
	return text
}
