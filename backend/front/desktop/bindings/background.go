package bindings

import "sidepocket/backend/feature/tools"

// Background is the list of background commands above the composer.
type Background struct{ Deps }

// List returns those of a session and its subagents.
func (b *Background) List(session int64) []tools.Background {
	return b.app.Tools.ListBackground(b.ctx, session)
}

// Log returns a command's latest output.
func (b *Background) Log(id int) (string, error) { return b.app.Tools.BackgroundLog(id) }

// Stop ends a command.
func (b *Background) Stop(id int) { b.app.Tools.StopBackground(id) }

// Dismiss takes an ended command off the list.
func (b *Background) Dismiss(id int) { b.app.Tools.DismissBackground(id) }
