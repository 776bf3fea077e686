package changes

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// tree reads a folder without leaving it. It lists each folder once, so it serves one pass.
type tree struct {
	root     *os.Root
	listings map[string]map[string]fs.DirEntry
}

// openTree returns a tree even with an error: a folder that cannot be opened has no files.
func openTree(dir string) (t *tree, err error) {
	t = &tree{listings: map[string]map[string]fs.DirEntry{}}
	t.root, err = os.OpenRoot(dir)
	return t, err
}

func (t *tree) close() {
	if t.root != nil {
		_ = t.root.Close() // It holds nothing unwritten.
	}
}

// list gives a folder's entries. A name that is no real folder, such as a link to one, has none.
func (t *tree) list(dir string) (map[string]fs.DirEntry, error) {
	if listing, found := t.listings[dir]; found || t.root == nil {
		return listing, nil
	}
	if dir != "." {
		above, err := t.list(path.Dir(dir))
		if entry := above[path.Base(dir)]; err != nil || entry == nil || !entry.IsDir() {
			return nil, err
		}
	}
	// Not through the root, which would stat every entry. The folders above are known to be no links.
	entries, err := os.ReadDir(t.root.Name() + "/" + dir)
	if err != nil {
		return nil, err
	}
	listing := make(map[string]fs.DirEntry, len(entries))
	for _, entry := range entries {
		listing[entry.Name()] = entry
	}
	t.listings[dir] = listing
	return listing, nil
}

// stat describes the file or link with exactly that name, or gives nil. It goes by listings because
// Lstat would follow a link above the name, and on some disks match another letter case.
func (t *tree) stat(name string) (fs.FileInfo, error) {
	listing, err := t.list(path.Dir(name))
	entry := listing[path.Base(name)]
	if err != nil || entry == nil || !recordable(entry.Type()) {
		return nil, err
	}
	info, err := entry.Info()
	if os.IsNotExist(err) {
		return nil, nil
	}
	return info, err
}

// read gives a link's target, or the first limit bytes of a file.
func (t *tree) read(name string, info fs.FileInfo, limit int64) ([]byte, error) {
	if isLink(info.Mode()) {
		target, err := t.root.Readlink(name)
		return []byte(target), err
	}
	// Opening must not hang if a pipe has just taken the file's place.
	file, err := t.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := bytes.NewBuffer(make([]byte, 0, min(info.Size(), limit)+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, limit))
	return content.Bytes(), err
}

func recordable(mode fs.FileMode) bool { return mode.IsRegular() || isLink(mode) }

func isLink(mode fs.FileMode) bool { return mode&fs.ModeSymlink != 0 }

// modeOf is the part of a mode that Undo can restore.
func modeOf(info fs.FileInfo) fs.FileMode {
	if isLink(info.Mode()) {
		return fs.ModeSymlink
	}
	return info.Mode().Perm()
}
