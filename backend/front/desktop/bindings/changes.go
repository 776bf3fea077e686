package bindings

import "sidepocket/backend/feature/changes"

// Changes is the turns and their Undo.
type Changes struct{ Deps }

// List returns a session's turns that changed files, newest first.
func (c *Changes) List(session int64) ([]changes.Turn, error) {
	return c.app.Changes.List(c.ctx, session)
}

// Preview returns what Undo would do.
func (c *Changes) Preview(request changes.Request) (changes.Outcome, error) {
	return c.app.Changes.Preview(c.ctx, request)
}

// Undo takes back a turn's changes, or redoes them.
func (c *Changes) Undo(request changes.Request) (changes.Outcome, error) {
	return c.app.Changes.Undo(c.ctx, request)
}

// Kept returns the copies that would outlive a session.
func (c *Changes) Kept(session int64) (changes.Kept, error) {
	return c.app.Changes.Kept(c.ctx, session)
}

// DropKept deletes them.
func (c *Changes) DropKept(session int64) error {
	return c.app.Changes.DropKept(c.ctx, session)
}
