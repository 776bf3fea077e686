package changes

import (
	"crypto/sha256"
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"io/fs"
	"time"
)

// What stands in place of a hash when no content is saved. They are stored.
const (
	absent = ""
	// listed is a folder whose entries are recorded. Any other folder is opaque.
	listed     = "folder"
	rebuilt    = "rebuilt"
	repository = "repository"
	key        = "key"
	large      = "large"
	crowded    = "crowded"
	noRoom     = "noRoom"
	unseen     = "unseen"
	changing   = "changing"
	// unread is a file that a walk has found and that has yet to be saved.
	unread = "unread"
)

// version is a file, a link or a folder at one moment. A link's content is its target.
type version struct {
	content string
	mode    fs.FileMode
	stamp   stamp
}

func (v version) exists() bool { return v.content != absent }
func (v version) saved() bool  { return len(v.content) == 2*sha256.Size }
func (v version) isLink() bool { return v.mode&fs.ModeSymlink != 0 }

// restorable is true when the store is enough to bring the version back.
func (v version) restorable() bool { return v.saved() || v.content == absent || v.content == listed }

// same reports whether there is nothing to undo between two versions.
func (v version) same(other version) bool {
	switch {
	case v.mode.IsDir() && other.mode.IsDir():
		return v.mode == other.mode || v.content != listed || other.content != listed
	case v.exists() != other.exists() || v.mode != other.mode:
		return false
	case v.saved() && other.saved():
		return v.content == other.content
	}
	return !v.exists() || v.identical(other)
}

// identical reports whether two versions are one file on the disk with no write between them, whatever its name.
func (v version) identical(other version) bool {
	a, b := v.stamp, other.stamp
	return a != stamp{} && v.mode.Type() == other.mode.Type() && a.inode == b.inode && a.size == b.size && a.modified == b.modified
}

// why says why a version's content is not saved, as the end of a sentence.
func (v version) why() string {
	return map[string]string{
		rebuilt:    "is build output, a dependency or a cache",
		repository: "is a git repository",
		key:        "may hold keys or passwords",
		large:      fmt.Sprintf("is larger than %d MiB", maxFileBytes>>20),
		crowded:    fmt.Sprintf("lies past the folder's first %d files or %d GiB", maxEntries, maxTotalBytes>>30),
		noRoom:     "could not be copied, since the disk is nearly full or the store of copies cannot be written",
		unseen:     "cannot be read",
		changing:   "was being written",
	}[v.content]
}

// stamp is what a listing tells of a file. changed is 0 when the stamp could miss the next write.
type stamp struct{ size, modified, changed, inode int64 }

// tick is how far a disk's times may lag the clock. Round ones may be as coarse as FAT's two seconds.
func (s stamp) tick() time.Duration {
	if s.changed != 0 && s.changed%int64(10*time.Millisecond) == 0 {
		return 2 * time.Second
	}
	return 50 * time.Millisecond
}

// settled reports whether a write after now would change the stamp.
func (s stamp) settled(now time.Time) bool { return now.Sub(time.Unix(0, s.changed)).Abs() > s.tick() }

// Value implements driver.Valuer.
func (s stamp) Value() (driver.Value, error) {
	return binary.Append(nil, binary.BigEndian, []int64{s.size, s.modified, s.changed, s.inode})
}

// stampFrom reads what Value wrote. Anything else is no stamp.
func stampFrom(data []byte) stamp {
	var n [4]int64
	_, _ = binary.Decode(data, binary.BigEndian, n[:])
	return stamp{n[0], n[1], n[2], n[3]}
}

// versionOf gives a file's version before its content is known. Pipes, sockets and devices count as absent.
func versionOf(path string, info fs.FileInfo) version {
	v := version{unread, info.Mode() & (fs.ModePerm | fs.ModeDir | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky), stampOf(path, info)}
	switch {
	case info.IsDir():
		v.content = listed
	case info.Mode()&fs.ModeSymlink != 0:
		v.mode = fs.ModeSymlink
	case !info.Mode().IsRegular():
		return version{}
	}
	return v
}
