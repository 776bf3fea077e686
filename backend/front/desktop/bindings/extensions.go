package bindings

import (
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/people"
	"sidepocket/backend/feature/extension"
	"sidepocket/backend/feature/extension/gallery"
	"sidepocket/backend/feature/extension/usage"
)

// Extensions is Menu → Extensions, and the browser modules' way to their routes.
type Extensions struct{ Deps }

// List gives the drop-ins, then the built-ins.
func (e *Extensions) List() []extension.Info { return e.app.Extensions.List() }

// Folder reads the drop-in folder again, and gives its path.
func (e *Extensions) Folder() string {
	e.app.Extensions.Rescan()
	return e.app.Extensions.Dir()
}

// Enable turns a module on or off.
func (e *Extensions) Enable(name string, on bool) error {
	return e.app.Extensions.Enable(e.ctx, name, on)
}

// Inspect says what a drop-in's code declares, and uses that is not here.
func (e *Extensions) Inspect(name string) (usage.Report, error) {
	return e.app.Extensions.Inspect(name)
}

// Lacks records what a browser module has looked for in vain.
func (e *Extensions) Lacks(name, member string) { e.app.Extensions.Lacks(name, member) }

// SetSetting stores a module's setting, given as JSON. null restores the default.
func (e *Extensions) SetSetting(name, key, value string) error {
	return e.app.Extensions.SetSetting(e.ctx, name, key, value)
}

// Request calls a module's route.
func (e *Extensions) Request(name, method, path string, conversation int64, body string) extension.Response {
	return e.app.Extensions.Request(e.ctx, name, method, path, conversation, body)
}

// PocketFacts is what a browser module can ask without waiting.
type PocketFacts struct {
	Me            people.Person `json:"me"`
	PocketVersion string        `json:"pocketVersion"`
}

// Facts is read before a browser module starts.
func (e *Extensions) Facts() (PocketFacts, error) {
	me, err := e.app.People.Get(e.ctx, agent.Owner)
	return PocketFacts{Me: me, PocketVersion: extension.PocketVersion}, err
}

// GallerySource is the index's address or folder.
func (e *Extensions) GallerySource() (string, error) { return e.app.Extensions.Gallery.Source() }

// SetGallerySource chooses the index. "" restores the default.
func (e *Extensions) SetGallerySource(source string) error {
	return e.app.Extensions.Gallery.SetSource(source)
}

// Browse reads the index.
func (e *Extensions) Browse() (gallery.Index, error) { return e.app.Extensions.Gallery.Browse(e.ctx) }

// Installed lists what came from the gallery.
func (e *Extensions) Installed() ([]gallery.Installed, error) {
	return e.app.Extensions.Gallery.Installed()
}

// Review fetches an entry's files to be read.
func (e *Extensions) Review(name string) (gallery.Review, error) {
	return e.app.Extensions.Gallery.Review(e.ctx, name)
}

// Install writes the files of a review.
func (e *Extensions) Install(review string, discardEdits bool) error {
	return e.app.Extensions.Gallery.Install(e.ctx, review, discardEdits)
}

// Remove deletes a module that came from the gallery.
func (e *Extensions) Remove(name string, discardEdits bool) error {
	return e.app.Extensions.Gallery.Remove(e.ctx, name, discardEdits)
}
