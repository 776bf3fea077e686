package changes

import (
	"io/fs"
	"syscall"
	"time"
)

// touchedAt is the inode's change time, which programs cannot set back as they can the modification time.
func touchedAt(info fs.FileInfo) time.Time {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return time.Unix(stat.Ctimespec.Unix())
	}
	return info.ModTime()
}
