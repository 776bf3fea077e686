package folder

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// ErrChanged reports that a file was saved by someone else, and was left as they saved it.
var ErrChanged = errors.New("the file was changed meanwhile")

// writing is held while a journal is live, so that Mend meets only those that a crash left.
var writing sync.Mutex

// ReadMended gives the content of a file that is about to be written, or nil when it is missing.
func ReadMended(root *os.Root, name string) ([]byte, error) {
	if err := Mend(root, name); err != nil {
		return nil, err
	}
	RemovePlaceholder(filepath.Join(root.Name(), name))
	data, err := readRegular(root, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// WriteOver gives a person's file new content, whole or not at all, and makes the folders above it.
// The file must still hold old, or be missing if old is nil. Else it gives ErrChanged.
// A new file gets mode, less the umask. An existing one is written in place, which alone keeps its hard links,
// owner, ACLs, attributes and streams on every system; after a crash in the middle of that, Mend puts it right.
func WriteOver(root *os.Root, name string, old, data []byte, mode fs.FileMode) error {
	if old == nil {
		return place(root, name, data, mode, func() error {
			if _, err := root.Lstat(name); err == nil {
				return ErrChanged
			}
			return nil
		})
	}
	writing.Lock()
	defer writing.Unlock()
	if err := settleJournal(root, name); err != nil {
		return err
	}
	if err := writeJournal(root, name, old, data); err != nil {
		return err
	}
	touched, err := overwrite(root, name, old, data)
	if err != nil && touched {
		now, undone := readRegular(root, name)
		if undone == nil {
			_, undone = overwrite(root, name, now, old)
		}
		if undone != nil {
			return errors.Join(err, undone) // The journal stays, for Mend.
		}
	}
	return errors.Join(err, Patiently(func() error { return root.Remove(journalOf(name)) }))
}

// Replace puts a new file in the place of one of the app's own, in one step, and makes the folders above it.
func Replace(root *os.Root, name string, data []byte, mode fs.FileMode) error {
	return place(root, name, data, mode, func() error { return nil })
}

// ReplaceIn is Replace for a name that must stay inside the folder dir.
func ReplaceIn(dir, name string, data []byte, mode fs.FileMode) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return Replace(root, name, data, mode)
}

// place calls check at the last moment, when the slow part is done.
func place(root *os.Root, name string, data []byte, mode fs.FileMode, check func() error) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	RemovePlaceholder(filepath.Join(root.Name(), name))
	temporary := filepath.Join(filepath.Dir(name), ".sidepocket-"+rand.Text()[:12])
	err := create(root, temporary, mode, data)
	if err != nil {
		return err
	}
	err = Patiently(func() error {
		if err := check(); err != nil {
			return err
		}
		return root.Rename(temporary, name)
	})
	if err != nil {
		return errors.Join(err, root.Remove(temporary))
	}
	syncFolderOf(root, name)
	return nil
}

// create makes a file that is on the disk when it returns, or leaves none.
func create(root *os.Root, name string, mode fs.FileMode, pieces ...[]byte) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	for _, piece := range pieces {
		if err == nil {
			_, err = file.Write(piece)
		}
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, root.Remove(name))
	}
	return nil
}

// syncFolderOf lets a new name survive a power cut. Windows cannot sync a folder, and needs not.
func syncFolderOf(root *os.Root, name string) {
	if parent, err := root.Open(filepath.Dir(name)); err == nil {
		_ = parent.Sync()
		parent.Close()
	}
}

// overwrite turns old into data inside the file. touched is false if it failed before the first byte.
func overwrite(root *os.Root, name string, old, data []byte) (touched bool, err error) {
	info, err := root.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, ErrChanged
	} else if err != nil {
		return false, err
	}
	// A read-only file is opened up only for this, and the system drops setuid and setgid at a write.
	// Only the owner can change a mode, so anyone else's failure shows when the file is opened.
	if info.Mode()&0o200 == 0 {
		_ = root.Chmod(name, info.Mode()|0o200)
	}
	if info.Mode()&0o200 == 0 || info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
		defer func() { _ = root.Chmod(name, info.Mode()) }()
	}
	var file *os.File
	err = Patiently(func() (err error) {
		file, err = root.OpenFile(name, os.O_RDWR, 0)
		return err
	})
	if err != nil {
		return false, err
	}
	defer file.Close()
	if now, err := io.ReadAll(file); err != nil {
		return false, err
	} else if !bytes.Equal(now, old) {
		return false, ErrChanged
	}
	// One write, and no truncation before it, leaves a kill the least to interrupt.
	if _, err = file.WriteAt(data, 0); err == nil && len(data) < len(old) {
		err = file.Truncate(int64(len(data)))
	}
	return true, errors.Join(err, file.Sync())
}

// readRegular gives nil only with an error. It looks before it opens, since opening a named pipe would block.
func readRegular(root *os.Root, name string) ([]byte, error) {
	if info, err := root.Stat(name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("not an ordinary file")}
	}
	return root.ReadFile(name)
}
