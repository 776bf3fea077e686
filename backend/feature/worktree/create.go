package worktree

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/git"
	"sidepocket/backend/core/session"
)

// finish is for a call that changes a repository, and that a kill of the app must not cut short.
var finish = git.Call{Finish: true}

// Start is the runner's Start in a new worktree of the folder's repository. When it fails, nothing was made.
func (s *Service) Start(ctx context.Context, settings session.Settings, post session.Post) (session.Receipt, error) {
	s.tidyOnce()
	dir := folder.Resolve("", strings.TrimSpace(settings.Folder))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(folder.ExpandHome(s.Getenv, strings.TrimSpace(settings.Folder))) {
		return session.Receipt{}, fault.New(fault.NotFound, "There is no folder %s.", settings.Folder).Fix("Choose a folder of a git repository.")
	}
	dir = cmp.Or(s.projectOf(dir), dir)
	home, err := s.repo(ctx, dir)
	if err != nil {
		return session.Receipt{}, err
	}
	t, err := s.plan(ctx, home, cmp.Or(post.Title, session.TitleFrom(post.Text)))
	if err != nil {
		return session.Receipt{}, err
	}
	defer func() { <-t.turn }()
	var receipt session.Receipt
	settings.Folder = t.path + dir[len(home.Top):]
	if err = s.build(ctx, t, home); err == nil {
		err = os.MkdirAll(settings.Folder, 0o755) // Git may track nothing in it.
	}
	if err == nil {
		receipt, err = s.Runner.Start(ctx, settings, post)
	}
	// A slash command starts no session, and a repeated post has had its own.
	if users, unknown := s.users(s.life, t); unknown == nil && len(users) == 0 {
		t.state = making
		return receipt, cmp.Or(err, s.settle(s.life, t), s.drop(s.life, t))
	}
	return receipt, err
}

// plan names a new tree, and takes its turn.
func (s *Service) plan(ctx context.Context, home *git.Repo, title string) (*tree, error) {
	if s.Places.IsEverything(home.Top) {
		return nil, fault.New(fault.Refused, "The repository is all of %s, which is too much to copy.", home.Top).Fix("Work without a worktree, or run git init in the project.")
	}
	base, branch, err := headOf(ctx, home)
	if err != nil {
		return nil, err
	}
	// Git cannot have both a branch and branches under its name.
	group := strings.TrimSuffix(git.SessionBranches, "/")
	if _, err := home.Output(ctx, "show-ref", "--verify", "--quiet", "refs/heads/"+group); err == nil {
		return nil, fault.New(fault.Invalid, "The branch %s is in the way of the worktrees' branches.", group).Fix("Rename it with: git branch -m %s NEW-NAME", group)
	}
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := strings.Trim(fmt.Sprintf("%.30s", strings.Join(words[:min(len(words), 4)], "-")), "-")
	for {
		id := strings.ToLower(rand.Text()[:4])
		// It has the project's name, which tools take for their own.
		path := filepath.Join(s.Places.Worktrees, id, filepath.Base(home.Top))
		if _, taken := s.find(path); !taken && !folder.Exists(filepath.Dir(path)) {
			t := &tree{path: path, project: home.Top, origin: branch, base: base, branch: git.SessionBranches + cmp.Or(name, "work") + "-" + id, turn: make(chan struct{}, 1)}
			t.turn <- struct{}{}
			return t, nil
		}
	}
}

// headOf gives a work tree's commit, and its branch or "".
func headOf(ctx context.Context, repo *git.Repo) (commit, branch string, err error) {
	found, err := repo.Output(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
	if git.ExitCode(err) > 0 {
		return "", "", fault.New(fault.Invalid, "%s has no commit yet, and a worktree begins from one.", repo.Top).Fix("Make a first commit, or work without a worktree.").Wrap(err)
	}
	commit, rest, _ := strings.Cut(found, "\n")
	if name, onBranch := strings.CutPrefix(rest, "refs/heads/"); onBranch {
		branch, _, _ = strings.Cut(name, "\n")
	}
	return commit, branch, err
}

// build makes a tree's missing folder, and its branch if that is missing too.
func (s *Service) build(ctx context.Context, t *tree, home *git.Repo) error {
	if err := s.save(t, making); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(t.path), 0o700); err != nil {
		return fault.New(fault.Storage, "The worktree cannot be made: %v.", err).Fix("Check that folder's permissions and free space.")
	}
	// The data folder may lie in a repository.
	_ = os.WriteFile(filepath.Join(s.Places.Worktrees, ".gitignore"), []byte("*\n"), 0o600)
	where := []string{t.path, t.branch}
	if _, err := home.Output(ctx, "show-ref", "--verify", "--quiet", "refs/heads/"+t.branch); git.ExitCode(err) == 1 {
		if t.base, t.origin, err = headOf(ctx, home); err != nil {
			return err
		}
		where = []string{"--no-track", "-b", t.branch, t.path, t.base}
		if t.origin != "" { // Git's log then names the branch that a review compares this one with.
			where[4] = "refs/heads/" + t.origin
		}
	}
	copied := copies{}
	if err := s.checkOut(ctx, t, home, t.path, copied, where...); err != nil {
		return err
	}
	if err := copied.save(t); err != nil {
		return err
	}
	if err := s.save(t, closed); err != nil {
		return err
	}
	return s.settle(ctx, t)
}

// checkOut adds a worktree, and one for each submodule that the person has, so that nothing is fetched.
func (s *Service) checkOut(ctx context.Context, t *tree, home *git.Repo, path string, copied copies, where ...string) error {
	// The lock keeps it from a git worktree prune that cannot see it, as in a sandbox.
	if err := home.Run(ctx, finish, append([]string{"worktree", "add", "--quiet", "--lock", "--no-checkout"}, where...)...); err != nil {
		return err
	}
	work, err := s.repo(ctx, path)
	if err != nil {
		return err
	}
	if _, err := work.Output(ctx, "read-tree", "--reset", "-u", "HEAD"); err != nil {
		return err
	}
	index, err := readIndex(ctx, work)
	for name, commit := range index.submodules {
		if !hasSubmodule(home.Top, name) {
			continue
		}
		inner, err := s.repo(ctx, filepath.Join(home.Top, name))
		if err != nil {
			return err
		}
		if _, missing := inner.Output(ctx, "cat-file", "-e", commit); missing == nil {
			if err := s.checkOut(ctx, t, inner, filepath.Join(path, name), copied, "--detach", filepath.Join(path, name), commit); err != nil {
				return err
			}
		}
	}
	if err != nil {
		return err
	}
	return copied.include(ctx, t, home, path)
}

func hasSubmodule(top, name string) bool {
	path := filepath.Join(top, name)
	return isRepository(path) && folder.Resolve("", path) == path
}

// Restore makes sure that a folder is there, if it lies in a worktree.
func (s *Service) Restore(ctx context.Context, dir string) error {
	if _, found := s.find(dir); !found {
		return nil
	}
	return s.with(ctx, dir, func(t *tree) error {
		if err := s.restore(ctx, t); err != nil {
			return err
		}
		return os.MkdirAll(dir, 0o755)
	})
}

func (s *Service) restore(ctx context.Context, t *tree) error {
	if t.state == open && isRepository(t.path) {
		return nil
	}
	if err := s.settle(ctx, t); err != nil || t.state == open {
		return err
	}
	home, err := s.checkout(ctx, t)
	if err != nil {
		return err
	}
	if git.Head(t.project) == t.branch {
		return fault.New(fault.Refused, "Your checkout is on the session's branch, %s, and git lets only one folder have it.", t.branch).
			Fix("Switch to another branch there, or change the session's folder to %s.", t.project)
	}
	if err := os.Remove(t.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.Refused, "%s holds files, and is no longer a git worktree.", t.path).Fix("Move it away, and the worktree is made again from its branch.")
	}
	if err := s.build(ctx, t, home); err != nil {
		return cmp.Or(err, s.settle(ctx, t))
	}
	return nil
}
