package bindings

import (
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/files"
)

// Files is the pane's Files tab, and the paths in answers.
type Files struct{ Deps }

// List returns a folder's entries.
func (f *Files) List(session int64, dir string) (files.Listing, error) {
	return f.app.Files.List(f.ctx, agent.Owner, session, dir)
}

// Stamps returns for each path a text that changes when it does.
func (f *Files) Stamps(session int64, paths []string) ([]string, error) {
	return f.app.Files.Stamps(f.ctx, agent.Owner, session, paths)
}

// Find looks up paths as a model writes them.
func (f *Files) Find(session int64, names []string) ([]files.Found, error) {
	return f.app.Files.Find(f.ctx, agent.Owner, session, names)
}

// View returns a file, or a workbook's sheet, as it is shown.
func (f *Files) View(session int64, path string, sheet int) (files.View, error) {
	return f.app.Files.View(f.ctx, agent.Owner, session, path, sheet)
}

// Open hands a file to another program. way is "app", "editor" or "folder".
func (f *Files) Open(session int64, path, way string) error {
	command, err := f.app.Files.Opener(f.ctx, agent.Owner, session, path, way)
	if err != nil {
		return err
	}
	return f.shell.OpenWith(command)
}
