package gallery

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
)

// Install writes the bytes of a review, all or none. A new module is left off; an updated one stays as it was.
func (g *Gallery) Install(ctx context.Context, reviewID string, discardEdits bool) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	shown := g.lastReview
	if shown == nil || shown.ID != reviewID {
		return fault.New(fault.Invalid, "That review is no longer current.").Fix("Open it again.")
	}
	kept, err := g.read()
	if err != nil {
		return err
	}
	entry := shown.Entry
	present, err := g.survey(entry.Name, kept.Installed[entry.Name], shown.after)
	switch {
	case err != nil:
		return err
	case !maps.EqualFunc(present, shown.before, bytes.Equal):
		return fault.New(fault.Invalid, "The files of %s have changed since this review.", entry.Name).Fix("Nothing was installed. Open it again.")
	case len(shown.Edited) > 0 && !discardEdits:
		return wouldDiscard(shown.Edited)
	}
	if err := g.recordStart(kept, entry); err != nil {
		return err
	}
	got := receipt{Version: entry.Version, Source: entry.Source, Hashes: map[string]string{}}
	for _, file := range entry.Files {
		got.Hashes[file.Name] = file.SHA256
	}
	kept.Installed[entry.Name] = got
	return g.replace(ctx, entry.Name, present, shown.after, kept)
}

// recordStart records an entry's files before any is written. After a crash, they would otherwise pass for the person's own.
func (g *Gallery) recordStart(kept record, entry Entry) error {
	begun, known := kept.Installed[entry.Name]
	if !known {
		// It is listed only once its own file is there, which is written last.
		begun.Version, begun.Source = entry.Version, entry.Source
	}
	for _, file := range entry.Files {
		if !slices.Contains(begun.Unfinished, file) {
			begun.Unfinished = append(begun.Unfinished, file)
		}
	}
	kept.Installed[entry.Name] = begun
	return g.write(kept)
}

// Remove deletes what the gallery wrote for a module. Other files in its folder stay.
func (g *Gallery) Remove(ctx context.Context, name string, discardEdits bool) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	kept, err := g.read()
	if err != nil {
		return err
	}
	got, ok := kept.Installed[name]
	if !ok {
		return fault.New(fault.NotFound, "%q was not installed from the gallery.", name).Fix("Delete its file yourself.")
	}
	present, err := g.survey(name, got, nil)
	if err != nil {
		return err
	}
	if edited := g.edited(got); len(edited) > 0 && !discardEdits {
		return wouldDiscard(edited)
	}
	delete(kept.Installed, name)
	return g.replace(ctx, name, present, nil, kept)
}

func wouldDiscard(edited []string) error {
	return fault.New(fault.Refused, "You have edited %s.", strings.Join(edited, ", ")).Fix("Nothing was changed. Keep a copy, then agree to discard the edits.")
}

// replace changes the files and the record together. The module is paused meanwhile, so that no mix of two versions runs.
func (g *Gallery) replace(ctx context.Context, name string, before, after contents, kept record) error {
	if err := os.MkdirAll(g.modules.Dir(), 0o700); err != nil {
		return unwritable(err)
	}
	root, err := os.OpenRoot(g.modules.Dir())
	if err != nil {
		return unwritable(err)
	}
	defer root.Close()
	wasOn, err := g.modules.Pause(ctx, name)
	if err != nil {
		return err
	}
	if err = unwritable(apply(root, name, before, after)); err == nil {
		err = g.write(kept)
	}
	if err != nil {
		_ = apply(root, name, after, before) // The first failure is the one to report.
		after = before
	}
	had := moduleFile(name, before)
	g.modules.Resume(ctx, name, wasOn && had != "" && had == moduleFile(name, after))
	return err
}

// moduleFile names the file that the app would load, or is "".
func moduleFile(module string, files contents) string {
	for _, name := range []string{module + ".ts", module + ".js"} {
		if _, has := files[name]; has {
			return name
		}
	}
	return ""
}

// apply goes on past a failure, since it also undoes. The module's own file comes last.
func apply(root *os.Root, module string, before, after contents) (err error) {
	for _, name := range slices.Backward(union(module, before, after)) {
		if data, stays := after[name]; stays {
			err = errors.Join(err, folder.Replace(root, name, data, 0o644))
			continue
		}
		if failed := root.Remove(name); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			_ = root.Remove(dir) // Only an empty folder goes.
		}
	}
	return err
}
