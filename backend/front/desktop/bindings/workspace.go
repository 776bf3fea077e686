package bindings

import (
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/workspace"
)

// Workspace is the profile, the workspace files and their budget.
type Workspace struct{ Deps }

// Profile returns who the Assistant is and whom it works for.
func (w *Workspace) Profile() workspace.Profile { return w.app.Workspace.Space(agent.Owner).Profile() }

// SetProfile stores all six fields.
func (w *Workspace) SetProfile(profile workspace.Profile) error {
	return w.app.Workspace.Space(agent.Owner).SetProfile(profile)
}

// Files names the files that Open and Save accept.
func (w *Workspace) Files() []string { return workspace.Editable() }

// Open reads a file.
func (w *Workspace) Open(name string) (workspace.Document, error) { return w.app.Workspace.Open(name) }

// Save replaces a file with text, provided that it still holds base.
func (w *Workspace) Save(name, base, text string) error {
	return w.app.Workspace.Save(name, base, text)
}

// Unsaved returns what KeepUnsaved was last given.
func (w *Workspace) Unsaved() string { return w.app.Workspace.Unsaved.Get() }

// KeepUnsaved stores what has been typed and not saved, in the page's own JSON.
func (w *Workspace) KeepUnsaved(typed string) error { return w.app.Workspace.Unsaved.Set(typed) }

// Estimate reports on the prompt that a task would get now.
func (w *Workspace) Estimate() workspace.Report { return w.app.Reporter.Estimate(w.ctx) }

// Context answers the arguments of /context.
func (w *Workspace) Context(request string) (workspace.ContextView, error) {
	return w.app.Reporter.Context(w.ctx, request)
}
