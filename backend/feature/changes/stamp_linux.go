package changes

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// stampOf includes the inode's change time, which programs cannot set back as they can the modification time.
func stampOf(_ string, info fs.FileInfo) stamp {
	stat, _ := info.Sys().(*syscall.Stat_t)
	return stamp{info.Size(), info.ModTime().UnixNano(), stat.Ctim.Nano(), int64(stat.Ino)} //nolint:gosec // It is only compared.
}

func hasOtherNames(_ string, info fs.FileInfo) bool {
	stat, _ := info.Sys().(*syscall.Stat_t)
	return stat.Nlink > 1
}

// bornAt is when a file was made, or when it was modified on a disk that does not tell.
func bornAt(path string, s stamp) time.Time {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return time.Unix(0, s.modified)
	}
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec))
}
