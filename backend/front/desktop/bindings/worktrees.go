package bindings

import (
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/worktree"
)

// Worktrees is the choice of a worktree, the header's branch, Bring back, and their list in Settings.
type Worktrees struct{ Deps }

// Place says where a folder stands in git.
func (w *Worktrees) Place(dir string) worktree.Place { return w.app.Worktrees.Place(dir) }

// Start makes a session in a new worktree of its folder.
func (w *Worktrees) Start(settings session.Settings, outgoing Outgoing) (session.Receipt, error) {
	post, err := outgoing.post()
	if err != nil {
		return session.Receipt{}, err
	}
	return w.app.Worktrees.Start(w.ctx, settings, post)
}

// Restore brings back a worktree that was put away.
func (w *Worktrees) Restore(dir string) error { return w.app.Worktrees.Restore(w.ctx, dir) }

// Preview says what Bring would do.
func (w *Worktrees) Preview(request worktree.Request) (worktree.Preview, error) {
	return w.app.Worktrees.Preview(w.ctx, request)
}

// Bring brings a session's work back, and says what it did.
func (w *Worktrees) Bring(request worktree.Request) (string, error) {
	return w.app.Worktrees.Bring(w.ctx, request)
}

// Mark puts the conflicts into the worktree's files, for the person to resolve.
func (w *Worktrees) Mark(request worktree.Request) error {
	_, err := w.app.Worktrees.Mark(w.ctx, request)
	return err
}

// Resolve does that, and asks the agent to resolve them.
func (w *Worktrees) Resolve(request worktree.Request) error {
	return w.app.Worktrees.Resolve(w.ctx, request)
}

// List gives the worktrees that have files.
func (w *Worktrees) List() ([]worktree.Worktree, error) { return w.app.Worktrees.List(w.ctx) }

// Discard deletes the files of a worktree that has no session.
func (w *Worktrees) Discard(path string) error { return w.app.Worktrees.Discard(w.ctx, path) }
