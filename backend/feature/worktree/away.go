package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/git"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
)

// idleFor is how long a worktree outlasts the last work of its sessions.
const idleFor = 30 * 24 * time.Hour

func (s *Service) users(ctx context.Context, t *tree) ([]session.Session, error) {
	all, err := s.Sessions.List(ctx)
	return t.among(all), err
}

func (t *tree) among(all []session.Session) (users []session.Session) {
	for _, each := range all {
		if folder.Holds(t.path, each.Settings.Folder) {
			users = append(users, each)
		}
	}
	return users
}

func atWork(each session.Session) bool { return each.Unfinished() && !each.RunEnded }

// wants reports whether a session may soon need its folder.
func (s *Service) wants(each session.Session) bool {
	return each.Unfinished() || (!each.Archived && each.Relation != agent.Subagent && s.Clock.Now().Sub(time.UnixMilli(each.UpdatedAt)) < idleFor)
}

// stays says why a worktree cannot be made again from its branch, or gives "".
func (w *work) stays() string {
	switch operation := halfway(w.Repo); {
	case len(w.uncommitted) > 0:
		return "it has uncommitted changes"
	case operation != "":
		return "it is in the middle of a " + operation
	case w.branch == "" || w.borrowed:
		return "it is on no branch of its own"
	}
	return w.foreign
}

// putAway removes an open worktree's folder, unless it says why not. What git does not have waits beside it.
func (s *Service) putAway(ctx context.Context, t *tree, users []session.Session) (stays string, err error) {
	if _, err := s.checkout(ctx, t); err != nil {
		return "", err
	}
	copied := loadCopies(t)
	w, err := s.look(ctx, t, t.path, copied)
	if err == nil && w.stays() == "" && len(users) > 0 {
		for _, each := range users {
			s.Sessions.Registry.AfterEnd(each.ID)
		}
		w, err = s.look(ctx, t, t.path, copied) // A command may write as it ends.
	}
	if err != nil {
		return "", err
	}
	if stays = w.stays(); stays != "" {
		return stays, nil
	}
	left, err := s.leftovers(ctx, t, w, copied)
	if err != nil {
		return "", err
	}
	// Git needs a repository's empty folders too, and only files are kept.
	if slices.ContainsFunc(left, func(name string) bool { return slices.Contains(strings.Split(name, "/"), ".git") }) {
		return "it holds another repository", nil
	}
	if err := w.holdCommits(ctx, t); err != nil {
		return "", err
	}
	t.branch = w.branch
	if err := s.save(t, closed); err != nil {
		return "", err
	}
	for _, name := range left {
		err = cmp.Or(err, move(t.path, t.beside("kept"), name))
	}
	if err == nil {
		err = folder.Rename(t.path, t.beside("trash"))
	}
	return "", cmp.Or(err, s.settle(ctx, t))
}

// holdCommits gives a branch to the commits that only the worktree holds, as those in a submodule, which is on none.
func (w *work) holdCommits(ctx context.Context, t *tree) error {
	for _, each := range append([]*work{w}, w.inner...) {
		holder, err := each.Output(ctx, "for-each-ref", "--count=1", "--contains", each.tip, "refs/heads", "refs/remotes", "refs/tags")
		if err == nil && holder == "" {
			err = each.Run(ctx, finish, "branch", fmt.Sprintf("%s-%.7s", t.branch, each.tip), each.tip)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// move moves a file between two folders of one tree. It replaces nothing, and no link leads it elsewhere.
func move(from, to, name string) error {
	target := filepath.Join(to, name)
	if folder.Exists(target) || folder.Resolve("", filepath.Dir(target)) != filepath.Dir(target) {
		return fault.New(fault.Refused, "%s is in the way.", target).Fix("Move it elsewhere.")
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return folder.Rename(filepath.Join(from, name), target)
}

// settle leaves a tree open with all of its files, or closed with no trace in git, from wherever a kill or a person left it.
func (s *Service) settle(ctx context.Context, t *tree) error {
	if t.state == making {
		if err := folder.RemoveAll(t.path); err != nil {
			return err
		}
	}
	if isRepository(t.path) {
		s.returnKept(t)
		return s.save(t, open)
	}
	if isRepository(t.project) {
		if err := s.unregister(ctx, t.project, t.path); err != nil {
			return err
		}
	}
	if t.state == open {
		s.Notices.Warn(0, fmt.Sprintf("The worktree %s was removed. What was committed is on the branch %s, where its session goes on.", t.path, t.branch))
	}
	return cmp.Or(s.save(t, closed), folder.RemoveAll(t.beside("trash")))
}

func (s *Service) returnKept(t *tree) {
	kept := t.beside("kept")
	var dirs []string
	_ = filepath.WalkDir(kept, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, path)
		} else if err == nil {
			_ = move(kept, t.path, path[len(kept)+1:]) // Told below.
		}
		return nil
	})
	for _, dir := range slices.Backward(dirs) {
		_ = os.Remove(dir) // Only if it is empty.
	}
	if folder.Exists(kept) {
		s.Notices.Warn(0, fmt.Sprintf("Some ignored files of the branch %s could not go back to their places. They are in %s.", t.branch, kept))
	}
}

// unregister has a checkout and its submodules forget a worktree whose folder is gone.
func (s *Service) unregister(ctx context.Context, top, path string) error {
	if entries, _ := os.ReadDir(path); len(entries) > 0 { // Git would delete them.
		return nil
	}
	home, err := s.repo(ctx, top)
	if err != nil {
		return err
	}
	_ = os.Remove(path) // An empty folder would stop git.
	// It fails for one that git does not know.
	if err := home.Run(ctx, finish, "worktree", "remove", "--force", "--force", path); git.ExitCode(err) < 0 {
		return err
	}
	found, err := readIndex(ctx, home)
	for name := range found.submodules {
		if hasSubmodule(top, name) {
			err = errors.Join(err, s.unregister(ctx, filepath.Join(top, name), filepath.Join(path, name)))
		}
	}
	return err
}

// drop forgets a closed tree that has no session, unless it keeps files. Its branch goes only if another has all of its commits.
func (s *Service) drop(ctx context.Context, t *tree) error {
	if t.state != closed || folder.Exists(t.path) || folder.Exists(t.beside("kept")) {
		return nil
	}
	if isRepository(t.project) {
		home, err := s.repo(ctx, t.project)
		if err != nil {
			return err
		}
		s.landing.Lock() // Two branches could otherwise each go for the sake of the other.
		defer s.landing.Unlock()
		holders, err := home.Output(ctx, "for-each-ref", "--count=2", "--format=%(refname)%00", "--contains", "refs/heads/"+t.branch, "refs/heads")
		if err == nil && strings.HasPrefix(t.branch, git.SessionBranches) && len(git.Fields(holders)) > 1 {
			_ = home.Run(ctx, finish, "branch", "-D", t.branch) // Git refuses one that is checked out.
		} else if err == nil {
			s.Notices.Post(notice.Notice{Level: notice.Info, Message: fmt.Sprintf("Work that was not merged stays on the branch %s of %s.", t.branch, t.project)})
		}
	}
	if err := cmp.Or(ctx.Err(), folder.RemoveAll(filepath.Dir(t.path))); err != nil {
		return err
	}
	if err := s.DB.Exec(`DELETE FROM worktrees WHERE path = ?`, t.path); err != nil {
		return err
	}
	s.mu.Lock()
	delete(s.trees, t.path)
	s.mu.Unlock()
	s.Events.Publish(Changed{})
	return nil
}

// tidy puts a tree away if none of its sessions wants it. It ends what a kill cut short.
func (s *Service) tidy(ctx context.Context, path string) {
	err := s.with(ctx, path, func(t *tree) error {
		users, err := s.users(ctx, t)
		if err == nil && !t.settled() {
			err = s.settle(ctx, t)
		}
		if err == nil && t.state == open && !slices.ContainsFunc(users, s.wants) {
			_, err = s.putAway(ctx, t, users)
		}
		if err == nil && len(users) == 0 {
			err = s.drop(ctx, t)
		}
		return err
	})
	if err != nil && ctx.Err() == nil && fault.KindOf(err) != fault.NotFound {
		s.Notices.Warn(0, fmt.Sprintf("The worktree %s stays as it is. %v", path, err))
	}
}

func (t *tree) settled() bool {
	return t.state != making && (t.state == open) == isRepository(t.path) && !folder.Exists(t.beside("trash"))
}

func (s *Service) all() []tree {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.trees), func(a, b tree) int { return cmp.Or(cmp.Compare(a.project, b.project), cmp.Compare(a.branch, b.branch)) })
}

// tidyWhere tidies the trees that due picks by their sessions.
func (s *Service) tidyWhere(due func(t *tree, users []session.Session) bool) {
	trees := s.all()
	if len(trees) == 0 {
		return
	}
	all, err := s.Sessions.List(s.life)
	for _, t := range trees {
		if err == nil && due(&t, t.among(all)) {
			s.tidy(s.life, t.path)
		}
	}
}

func (s *Service) tidyOnce() {
	s.tidied.Do(func() {
		s.tidying.Go(func() {
			s.tidyWhere(func(t *tree, users []session.Session) bool {
				return len(users) == 0 || !t.settled() || (t.state == open && !slices.ContainsFunc(users, s.wants))
			})
		})
	})
}

func (s *Service) afterDelete(int64) error {
	s.tidyWhere(func(_ *tree, users []session.Session) bool { return len(users) == 0 })
	return nil
}

func (s *Service) afterArchive(id int64) {
	switch changed, err := s.Sessions.Get(s.life, id); {
	case err != nil || changed.Project == "":
	case changed.Archived:
		s.tidy(s.life, changed.Settings.Folder)
	default:
		_ = s.Restore(s.life, changed.Settings.Folder) // The next message says why not.
	}
}
