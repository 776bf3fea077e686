package tools

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/textfile"
)

// maxFileBytes is the largest file that is read or edited whole.
const maxFileBytes = 32 << 20

// file is a path that a model named.
type file struct {
	// path is absolute, with links resolved. The gate judges it.
	path string
	// named is the path as it was given, made absolute.
	named string
	// base confines every access, so that a link made after the verdict cannot lead out of the folder.
	base, relative string
	inside, remote bool
	// data is the content of an attached file that is not stored yet.
	data []byte
}

// locate finds a file as it is named, or else the only one whose name looks the same.
func locate(sessionFolder, name string) file { return locateAlike(sessionFolder, name, lookalike) }

// locateNew takes a file's own name as it is spelt: replacing a look-alike would be a surprise.
func locateNew(sessionFolder, name string) file {
	return locateAlike(sessionFolder, name, func(path string) string { return filepath.Join(lookalike(filepath.Dir(path)), filepath.Base(path)) })
}

func locateAlike(sessionFolder, name string, find func(string) string) file {
	f := file{path: folder.Resolve(sessionFolder, name), named: folder.Native(folder.ExpandHome(os.Getenv, name)), base: sessionFolder}
	if f.remote = folder.IsRemote(sessionFolder, f.named); f.remote {
		return f
	}
	if !filepath.IsAbs(f.named) {
		f.named = filepath.Join(sessionFolder, name)
	}
	if _, err := os.Lstat(f.path); err != nil {
		if alike := find(filepath.Clean(f.named)); alike != filepath.Clean(f.named) {
			f.path, f.named = folder.Resolve("", alike), alike
		}
	}
	if f.relative, f.inside = folder.Within(f.base, f.path); !f.inside {
		f.base = filepath.VolumeName(f.path) + string(filepath.Separator)
		f.relative, _ = folder.Within(f.base, f.path)
	}
	return f
}

// String is the name that people and models read.
func (f file) String() string {
	if f.inside {
		return filepath.ToSlash(f.relative)
	}
	return f.path
}

func (f file) root() (*os.Root, error) {
	if f.remote {
		return nil, fmt.Errorf("%s is on another computer or a device; ask the person to give its share a drive letter", f)
	}
	return os.OpenRoot(f.base)
}

func (f file) read() ([]byte, error) {
	if f.data != nil {
		return f.data, nil
	}
	root, err := f.root()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	// Looked at before it is opened: opening a named pipe would block.
	info, err := root.Stat(f.relative)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && info.IsDir() && folder.IsPlaceholder(info):
		return nil, missingError{f}
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, folderError{f}
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not an ordinary file", f)
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%s is larger than %d MB; use a command such as head, tail or grep on it", f, maxFileBytes>>20)
	}
	return textfile.ReadFirst(root.Open, f.relative, maxFileBytes)
}

// write saves data, provided that the file still holds old, or is still missing if old is nil.
func (f file) write(old, data []byte) error {
	root, err := f.root()
	if err != nil {
		return err
	}
	defer root.Close()
	if info, err := root.Stat(f.relative); err == nil && info.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is read-only; ask the person before making it writable", f)
	}
	if err = folder.WriteOver(root, f.relative, old, data, 0o644); errors.Is(err, folder.ErrChanged) {
		return fmt.Errorf("%s was saved just now, so nothing was written; read it again", f)
	}
	return err
}

func (f file) mend() {
	if root, err := f.root(); err == nil {
		_ = folder.Mend(root, f.relative) // The journal then stays, and the next write says why.
		root.Close()
	}
}
