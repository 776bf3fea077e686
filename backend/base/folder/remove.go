package folder

import (
	"errors"
	"io/fs"
	"os"
)

// RemoveAll also removes read-only folders, as Go makes for its modules.
func RemoveAll(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil //nolint:nilerr // It is gone.
	}
	_ = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = root.Chmod(path, 0o700) // RemoveAll reports what stays.
		}
		return nil
	})
	return errors.Join(root.Close(), os.RemoveAll(dir))
}
