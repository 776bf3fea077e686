package sandbox

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // Git's index ends in one.
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// vouchFor puts a stand-in's times and inode into an entry of the index, as git would after finding it unchanged. Git then has no need of the hidden blob.
// To the person's own git the entry is merely stale, so it compares the real file.
func vouchFor(r repository, entry index.Entry, standIn string) error {
	// Git trusts no file that is as new as the index.
	if info, err := os.Stat(standIn); err != nil || info.ModTime().Unix() != 1 {
		if err := os.Chtimes(standIn, time.Time{}, time.Unix(1, 0)); err != nil {
			return err
		}
	}
	stat, err := indexStat(standIn, uint32(entry.Mode))
	if err != nil {
		return err
	}
	fields, _ := binary.Append(nil, binary.BigEndian, stat) // Its size is fixed.
	path := filepath.Join(r.own, "index")
	if data, err := os.ReadFile(path); err != nil || bytes.Equal(data, withStat(data, entry, fields)) {
		return err
	}
	lock, err := os.OpenFile(path+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	data, unread := os.ReadFile(path)
	if err = errors.Join(err, unread); err == nil {
		data = withStat(data, entry, fields)
		sum := sha1.Sum(data[:len(data)-sha1.Size]) //nolint:gosec // As above.
		_, err = lock.Write(append(data[:len(data)-sha1.Size], sum[:]...))
		// Git tells by the index's time which files may have changed unseen.
		err = errors.Join(err, lock.Sync(), os.Chtimes(lock.Name(), time.Time{}, info.ModTime()))
	}
	if err = errors.Join(err, lock.Close()); err != nil {
		return errors.Join(err, os.Remove(lock.Name()))
	}
	return os.Rename(lock.Name(), path)
}

// withStat replaces the fields that come before an entry's id. Key files with one content and mode have one stand-in.
func withStat(data []byte, entry index.Entry, fields []byte) []byte {
	const mode = 24
	data = bytes.Clone(data)
	for at := len(fields); ; at++ {
		found := bytes.Index(data[min(at, len(data)):], entry.Hash[:])
		if at += found; found < 0 {
			return data
		}
		if old := data[at-len(fields) : at]; bytes.Equal(old[mode:mode+4], fields[mode:mode+4]) {
			copy(old, fields)
		}
	}
}
