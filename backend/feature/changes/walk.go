package changes

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"sidepocket/backend/base/folder"
)

// view is files by their absolute paths.
type view map[string]version

const (
	// listedAtOnce is how many folders are read side by side.
	listedAtOnce = 64
	// ignoredLastAfter is how many entries a walk takes as they come. Past that, ignored folders wait for what room is left.
	ignoredLastAfter = 10_000
)

// walker lists a session's folder. It reads no file and follows no link.
type walker struct {
	root, home string
	// private is the app's own folder.
	private string
	ignored func(dir string) bool
	room    int
	found   view
	// listings holds the names in the folders that look has read.
	listings map[string]map[string]fs.DirEntry
}

func (s *Service) walker(root string) *walker {
	return &walker{root: root, home: s.Home, private: s.private, ignored: folder.Ignores(root), room: s.limits.entries,
		found: view{}, listings: map[string]map[string]fs.DirEntry{}}
}

func (w *walker) skips(path string) bool {
	return strings.HasPrefix(filepath.Base(path), ".sidepocket-") || path == w.private
}

// covers reports whether a path is the folder's to record.
func (w *walker) covers(path string) bool {
	return folder.Below(w.root, path) && path != w.private && !folder.Below(w.private, path) &&
		!strings.Contains(strings.ToLower(filepath.ToSlash(path[len(w.root)-1:])), "/.git/")
}

// walk finds all that lies below a folder, the shallow first. It returns what the folder itself is.
func (w *walker) walk(ctx context.Context, top string) (string, error) {
	w.found[top] = version{listed, w.found[top].mode | fs.ModeDir, w.found[top].stamp}
	var later []string
	for queue, seen := []string{top}, 0; len(queue)+len(later) > 0; {
		if len(queue) == 0 {
			queue, later, seen = later, nil, -w.room
		}
		dirs := queue[:min(len(queue), listedAtOnce)]
		queue = queue[len(dirs):]
		kinds, listings := make([]string, len(dirs)), make([][]sighting, len(dirs))
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i, dir := range dirs {
			group.Go(func() error {
				kinds[i], listings[i] = w.list(dir)
				return context.Cause(ctx)
			})
		}
		if err := group.Wait(); err != nil {
			return "", err
		}
		for i, dir := range dirs {
			if len(listings[i]) > w.room {
				kinds[i], listings[i] = crowded, nil
			}
			w.room, seen = w.room-len(listings[i]), seen+len(listings[i])
			w.found[dir] = version{kinds[i], w.found[dir].mode, w.found[dir].stamp}
			for _, each := range listings[i] {
				switch w.found[each.path] = each.version; {
				case each.content != listed:
				case seen > ignoredLastAfter && w.ignored(each.path):
					later = append(later, each.path)
				default:
					queue = append(queue, each.path)
				}
			}
		}
	}
	kind := w.found[top].content
	delete(w.found, w.root)
	return kind, nil
}

type sighting struct {
	path string
	version
}

func (w *walker) list(dir string) (kind string, found []sighting) {
	if w.room == 0 {
		return crowded, nil
	}
	entries, err := os.ReadDir(dir)
	switch kind = w.opacity(dir, entries); {
	case err != nil && !isMissing(err):
		return unseen, nil
	case kind != listed && dir != w.root:
		return kind, nil
	case len(entries) > w.room:
		return crowded, nil
	}
	found = make([]sighting, 0, len(entries))
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); !w.skips(path) {
			if v := w.describe(path, entry); v.exists() {
				found = append(found, sighting{path, v})
			}
		}
	}
	return listed, found
}

func (w *walker) describe(path string, entry fs.DirEntry) version {
	info, err := entry.Info()
	if isMissing(err) || (err == nil && info.IsDir() && folder.IsPlaceholder(info)) {
		return version{}
	} else if err != nil {
		return version{content: unseen, mode: entry.Type()}
	}
	v := versionOf(path, info)
	switch {
	case v.content == listed:
		v.content = w.opacity(path, nil)
	case v.content == unread && isToolFile(path):
		v.content = rebuilt
	}
	return v
}

// look finds one path and the folders above it. It goes by listings, because Lstat would follow a link
// above the name, and on some disks match another letter case.
func (w *walker) look(path string) version {
	if v, found := w.found[path]; found {
		return v
	}
	var v version
	if dir := filepath.Dir(path); dir == w.root || w.look(dir).mode.IsDir() {
		if listing := w.listing(dir); listing == nil {
			v.content = unseen
		} else if entry := listing[filepath.Base(path)]; entry != nil {
			v = w.describe(path, entry)
		}
	} else if w.look(dir).content == unseen {
		v.content = unseen
	}
	w.found[path] = v
	return v
}

// listing is nil for a folder that cannot be read.
func (w *walker) listing(dir string) map[string]fs.DirEntry {
	listing, read := w.listings[dir]
	if read {
		return listing
	}
	if entries, err := os.ReadDir(dir); err == nil || isMissing(err) {
		listing = make(map[string]fs.DirEntry, len(entries))
		for _, entry := range entries {
			listing[entry.Name()] = entry
		}
		if v := w.found[dir]; v.content == listed {
			w.found[dir] = version{w.opacity(dir, entries), v.mode, v.stamp}
		}
	}
	w.listings[dir] = listing
	return listing
}

// spell gives a path as the disk spells it, which on some disks is not as it was typed.
func (w *walker) spell(path string) string {
	if !folder.Below(w.root, path) {
		return path
	}
	dir := w.spell(filepath.Dir(path))
	path = filepath.Join(dir, filepath.Base(path))
	info, err := os.Lstat(path)
	if err != nil || w.look(path).exists() {
		return path
	}
	delete(w.found, path)
	for name := range w.listing(dir) {
		if other, err := os.Lstat(filepath.Join(dir, name)); err == nil && os.SameFile(info, other) {
			return filepath.Join(dir, name)
		}
	}
	return path
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

const separator = string(filepath.Separator)

// nameIn gives a path below a folder as turns show and store it.
func nameIn(dir, path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path[len(dir):], separator))
}
