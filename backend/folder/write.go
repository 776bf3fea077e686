package folder

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteAtomic replaces a file whole or not at all, and makes the folders above it.
// An existing file keeps its mode; a new one gets mode, less the umask.
func WriteAtomic(root *os.Root, name string, data []byte, mode fs.FileMode) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(name), ".sidepocket-"+rand.Text()[:12])
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if existing, statErr := root.Stat(name); statErr == nil {
		err = file.Chmod(existing.Mode())
	}
	if err == nil {
		_, err = file.Write(data)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		return errors.Join(err, root.Remove(temporary))
	}
	// Without this the rename may not survive a power cut. Windows cannot sync a folder, and needs not.
	if parent, err := root.Open(filepath.Dir(name)); err == nil {
		_ = parent.Sync()
		return parent.Close()
	}
	return nil
}
