package sandbox

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // Git's index ends in one.
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// vouchFor puts a stand-in's times and inode into an entry of the index, as git would after finding it unchanged. Git then has no need of the hidden blob.
// To the person's own git the entry is merely stale, so it compares the real file.
func vouchFor(r repository, entry indexEntry, standIn string) error {
	// Git trusts no file that is as new as the index.
	if info, err := os.Stat(standIn); err != nil || info.ModTime().Unix() != 1 {
		if err := os.Chtimes(standIn, time.Time{}, time.Unix(1, 0)); err != nil {
			return err
		}
	}
	stat, err := indexStat(standIn, entry.mode)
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
		sum := sha1.New() //nolint:gosec // As above.
		if len(entry.id) == 2*sha256.Size {
			sum = sha256.New()
		}
		data = data[:max(0, len(data)-sum.Size())]
		sum.Write(data)
		_, err = lock.Write(sum.Sum(data))
		// Git tells by the index's time which files may have changed unseen.
		err = errors.Join(err, lock.Sync(), os.Chtimes(lock.Name(), time.Time{}, info.ModTime()))
	}
	if err = errors.Join(err, lock.Close()); err == nil {
		err = os.Rename(lock.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(lock.Name()))
	}
	return nil
}

// withStat replaces the fields that come before an entry's id. Key files with one content, mode and size have one stand-in.
func withStat(data []byte, entry indexEntry, fields []byte) []byte {
	const mode, size = 24, 36
	id, _ := hex.DecodeString(entry.id) // Git printed it.
	data = bytes.Clone(data)
	for at := len(fields); ; at++ {
		found := bytes.Index(data[min(at, len(data)):], id)
		if at += found; found < 0 {
			return data
		}
		old := data[at-len(fields) : at]
		if binary.BigEndian.Uint32(old[mode:]) == entry.mode && (binary.BigEndian.Uint32(old[size:]) == entry.size || bytes.Equal(old[size:], fields[size:])) {
			copy(old, fields)
		}
	}
}
