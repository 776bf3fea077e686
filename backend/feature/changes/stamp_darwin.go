package changes

import (
	"io/fs"
	"syscall"
	"time"
)

// stampOf includes the inode's change time, which programs cannot set back as they can the modification time.
func stampOf(_ string, info fs.FileInfo) stamp {
	stat, _ := info.Sys().(*syscall.Stat_t)
	return stamp{info.Size(), info.ModTime().UnixNano(), stat.Ctimespec.Nano(), int64(stat.Ino)} //nolint:gosec // It is only compared.
}

func hasOtherNames(_ string, info fs.FileInfo) bool {
	stat, _ := info.Sys().(*syscall.Stat_t)
	return stat.Nlink > 1
}

// bornAt is when a file was made. Setting a new file's time back, as unpacking does, sets its birth back to the same.
func bornAt(path string, s stamp) time.Time {
	var stat syscall.Stat_t
	if syscall.Lstat(path, &stat) != nil {
		return time.Unix(0, s.modified)
	}
	if stat.Birthtimespec == stat.Mtimespec {
		return time.Now()
	}
	return time.Unix(stat.Birthtimespec.Unix())
}
