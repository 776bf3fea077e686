//go:build !linux && !darwin

package changes

import (
	"io/fs"
	"time"
)

// touchedAt is the modification time, the only one that a listing gives here.
func touchedAt(info fs.FileInfo) time.Time { return info.ModTime() }
