package bindings

import "sidepocket/backend/changes"

// Changes is the Changes panel.
type Changes struct{ Deps }

// List returns a session's turns that changed files, newest first.
func (c *Changes) List(session int64) ([]changes.Turn, error) {
	return c.app.Changes.List(c.ctx, session)
}

// Diff returns one file's change as a unified diff.
func (c *Changes) Diff(session, turn int64, path string) (string, error) {
	return c.app.Changes.Diff(c.ctx, session, turn, path)
}

// Undo restores one file, or the whole turn when path is "".
func (c *Changes) Undo(session, turn int64, path string) error {
	return c.app.Changes.Undo(c.ctx, session, turn, path)
}
