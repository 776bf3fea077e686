package folder

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
)

// MakeRoom removes the oldest files in dir/below whose names match, so that with one more there are at most limit.
// No link leads it out of dir. What cannot be removed only takes room, and is tried again the next time.
func MakeRoom(dir, below string, names *regexp.Regexp, limit int) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	entries, _ := fs.ReadDir(root.FS(), below)
	var files []fs.FileInfo
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !names.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files[:max(len(files)+1-limit, 0)] {
		_ = root.Remove(path.Join(below, file.Name()))
	}
}
