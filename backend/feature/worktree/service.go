// Package worktree gives a session a git worktree and a branch of its own, and brings its work back to the person's checkout.
package worktree

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/git"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/core/session"
)

// Options is what a Service needs.
type Options struct {
	deps.Base
	Sessions *session.Store
	Runner   *session.Runner
	Places   rules.Places
	// Disposable reports whether a file or folder is a dependency or a cache, which is no work.
	Disposable func(path string, isDir bool) bool
}

// Service keeps the worktrees.
type Service struct {
	Options
	life    context.Context
	quit    context.CancelFunc
	tidied  sync.Once
	tidying sync.WaitGroup
	// landing lets one worktree at a time change a checkout. It is taken after a tree's turn.
	landing sync.Mutex

	mu    sync.Mutex // guards trees
	trees map[string]tree
}

// The states of a tree. They are stored.
const (
	making = "making"
	open   = "open"
	closed = "closed"
)

// tree is a row of the table, which says what the fields mean.
type tree struct {
	path, project, origin, base, branch, state, applied string
	conflicts                                           []string
	// turn is full while something works on the tree.
	turn chan struct{}
}

// beside names a place of the app's next to the worktree, where its commands cannot look.
func (t *tree) beside(name string) string {
	return filepath.Join(filepath.Dir(t.path), ".sidepocket-"+name)
}

// Changed is published when a worktree is made, put away, restored or brought back.
type Changed struct{}

// EventName implements event.Event.
func (Changed) EventName() string { return "worktrees" }

// New makes a Service.
func New(options Options) *Service {
	s := &Service{Options: options, trees: map[string]tree{}}
	s.life, s.quit = context.WithCancel(context.Background())
	return s
}

// Module joins the service to the sessions.
func (s *Service) Module() agent.Module {
	return agent.Module{Name: "worktrees", Open: s.load, Start: s.tidyOnce, Stop: s.quit, Close: s.tidying.Wait, Commands: s.commands, Hooks: agent.Hooks{
		Project: s.projectOf, Restore: s.Restore, Facts: s.facts, AfterArchive: s.afterArchive, AfterDelete: s.afterDelete,
		// A step waits for a merge, and never meets a folder that was put away as its message came.
		BeforeStep: func(ctx context.Context, run agent.Run) error { return s.Restore(ctx, run.Session().Folder) },
	}}
}

func (s *Service) load(ctx context.Context) {
	trees, err := store.All(ctx, s.DB, func(row store.Row) (t tree, err error) {
		var conflicts []byte
		if err = row.Scan(&t.path, &t.project, &t.origin, &t.base, &t.branch, &t.state, &t.applied, &conflicts); err == nil {
			err = json.Unmarshal(conflicts, &t.conflicts)
		}
		return t, err
	}, `SELECT path, project, origin, base, branch, state, applied, conflicts FROM worktrees`)
	if err != nil {
		s.Notices.Warn(0, "The worktrees cannot be listed. "+err.Error())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range trees {
		t.turn = make(chan struct{}, 1)
		s.trees[t.path] = t
	}
}

// save stores a tree in a state. The caller has its turn.
func (s *Service) save(t *tree, state string) error {
	err := s.DB.Exec(`REPLACE INTO worktrees VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, t.path, t.project, t.origin, t.base, t.branch, state, t.applied, store.List(t.conflicts))
	if err != nil {
		return err
	}
	s.mu.Lock()
	t.state = state
	s.trees[t.path] = *t
	s.mu.Unlock()
	s.Events.Publish(Changed{})
	return nil
}

// find gives the tree that holds a folder.
func (s *Service) find(dir string) (t tree, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; !found && len(s.trees) > 0 && filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		t, found = s.trees[dir]
	}
	return t, found
}

// with runs work in the turn of the tree that holds a folder.
func (s *Service) with(ctx context.Context, dir string, work func(*tree) error) error {
	t, found := s.find(dir)
	if found {
		select {
		case t.turn <- struct{}{}:
			defer func(turn chan struct{}) { <-turn }(t.turn)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		t, found = s.find(dir)
	}
	if !found {
		return fault.New(fault.NotFound, "That session has no worktree.").Fix("Start one with Own worktree on, or with `sidepocket run --worktree`.")
	}
	return work(&t)
}

func (s *Service) projectOf(dir string) string {
	if t, found := s.find(dir); found {
		return t.project + dir[len(t.path):]
	}
	return ""
}

func (s *Service) repo(ctx context.Context, dir string) (*git.Repo, error) {
	env := os.Environ()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME"} {
		if value := s.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return git.Open(ctx, dir, env)
}

// checkout opens a tree's project, which it follows once git has been told of a move.
func (s *Service) checkout(ctx context.Context, t *tree) (*git.Repo, error) {
	if !isRepository(t.project) {
		moved := filepath.Dir(folder.CommonGitDir(t.path))
		if moved == t.path || !isRepository(moved) {
			gone := fault.New(fault.NotFound, "The repository %s is gone.", t.project)
			if !isRepository(t.path) { // Git has nothing to repair.
				return nil, gone.Fix("Put it back, or change the session's folder to its new place. The work is on the branch %s.", t.branch)
			}
			return nil, gone.Fix("Put it back, or run git worktree repair in its new place.")
		}
		t.project = moved
		if err := s.save(t, t.state); err != nil {
			return nil, err
		}
	}
	return s.repo(ctx, t.project)
}

func isRepository(top string) bool { return folder.Exists(filepath.Join(top, ".git")) }

// Place is where a folder stands in git.
type Place struct {
	// Repository is true where a worktree can be made.
	Repository bool `json:"repository"`
	// Branch is a commit when the folder is on no branch.
	Branch string `json:"branch"`
	// Closed is true for a worktree that has been put away.
	Closed bool `json:"closed"`
}

// Place runs no git, so that it is quick.
func (s *Service) Place(dir string) Place {
	dir = folder.Resolve("", dir)
	top := folder.Lineage(dir)[0]
	if t, found := s.find(dir); found {
		if branch := git.Head(dir); isRepository(t.path) && branch != "" {
			t.branch = branch
		}
		return Place{Repository: true, Branch: t.branch, Closed: !isRepository(t.path)}
	}
	if !filepath.IsAbs(dir) || !isRepository(top) || s.Places.IsEverything(top) {
		return Place{}
	}
	return Place{Repository: true, Branch: git.Head(dir)}
}

func (s *Service) facts(_ context.Context, of agent.Session, now agent.Moment) []agent.Fact {
	t, found := s.find(of.Folder)
	switch {
	case found && !now.Compact:
		return []agent.Fact{{Name: "worktree", Text: fmt.Sprintf("The folder is a git worktree of your own, on the branch %q. Commit there if you like. "+
			"Other branches, tags and the stash are the person's, and read-only; the person brings your work back. Dependencies may need installing.", t.branch)}}
	case !found && now.Told["worktree"] != "":
		return []agent.Fact{{Name: "worktree", Text: "The folder is no longer a worktree of your own."}}
	}
	return nil
}
