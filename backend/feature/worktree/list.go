package worktree

import (
	"cmp"
	"context"
	"slices"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
)

// Worktree is one that takes room on the disk.
type Worktree struct {
	Path    string `json:"path"`
	Project string `json:"project"`
	Branch  string `json:"branch"`
	// Kept is the folder with its ignored files, for one that has been put away.
	Kept string `json:"kept"`
	// Session is the latest that has worked in it, or 0.
	Session int64 `json:"session"`
}

// List gives the worktrees that have files, by project.
func (s *Service) List(ctx context.Context) ([]Worktree, error) {
	all, err := s.Sessions.List(ctx)
	var listed []Worktree
	for _, t := range s.all() {
		each := Worktree{Path: t.path, Project: t.project, Branch: t.branch}
		if users := slices.DeleteFunc(t.among(all), func(user session.Session) bool { return user.Relation == agent.Subagent }); len(users) > 0 {
			each.Session = users[0].ID
		}
		if !folder.Exists(t.path) {
			each.Kept = t.beside("kept")
		}
		if t.state != making && folder.Exists(cmp.Or(each.Kept, t.path)) {
			listed = append(listed, each)
		}
	}
	return listed, err
}

// Discard deletes the files of a worktree that has no session. What was committed stays on a branch.
func (s *Service) Discard(ctx context.Context, path string) error {
	return s.with(ctx, path, func(t *tree) error {
		users, err := s.users(ctx, t)
		if err != nil || len(users) > 0 {
			return cmp.Or(err, error(fault.New(fault.Refused, "A session still has this worktree.").Fix("Delete that session first.")))
		}
		if isRepository(t.path) && folder.Exists(folder.GitDir(t.path)) { // Commits go with their repository.
			w, err := s.look(ctx, t, t.path, nil)
			if err == nil {
				err = w.holdCommits(ctx, t)
			}
			if err != nil {
				return err
			}
		}
		if err := s.save(t, making); err != nil {
			return err
		}
		return cmp.Or(folder.RemoveAll(t.beside("kept")), s.settle(ctx, t), s.drop(ctx, t))
	})
}
