package changes

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"sidepocket/backend/fault"
	"sidepocket/backend/store"
)

// syncEvery bounds the unwritten data, so that the last sync is short enough for Stop.
const syncEvery = 32 << 20

// errDamaged reports content that is missing from a pack or does not match its hash.
var errDamaged = errors.New("the saved copy is missing or damaged")

// pack is a session's contents by hash: one file that only grows, indexed in the database.
// One file makes thousands of contents durable with one sync. Bytes past the index are from
// a snapshot that never finished, and are overwritten.
type pack struct {
	session  int64
	file     *os.File
	index    map[string]span
	added    []string
	end      int64
	unsynced int
}

type span struct{ start, size int64 }

func (s *Service) packPath(session int64) string {
	return filepath.Join(s.options.Dir, strconv.FormatInt(session, 10)+".pack")
}

func (s *Service) openPack(ctx context.Context, session int64) (*pack, error) {
	p := &pack{session: session, index: map[string]span{}}
	_, err := store.All(ctx, s.options.DB, func(row store.Row) (none struct{}, err error) {
		var hash string
		var at span
		err = row.Scan(&hash, &at.start, &at.size)
		p.index[hash], p.end = at, max(p.end, at.start+at.size)
		return none, err
	}, `SELECT hash, start, size FROM change_contents WHERE session = ?`, session)
	if err != nil {
		return nil, err
	}
	if err = os.MkdirAll(s.options.Dir, 0o700); err == nil {
		p.file, err = os.OpenFile(s.packPath(session), os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err != nil {
		return nil, storageFault(s.packPath(session), err)
	}
	return p, nil
}

// close drops what was not committed. Nothing depends on it: committed bytes are synced, and the rest is never read.
func (p *pack) close() {
	if len(p.added) > 0 {
		_ = p.file.Truncate(p.index[p.added[0]].start)
	}
	_ = p.file.Close()
}

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// put stores content and returns its hash.
func (p *pack) put(content []byte) (string, error) {
	hash := hashOf(content)
	if _, stored := p.index[hash]; stored {
		return hash, nil
	}
	p.index[hash], p.added = span{p.end, int64(len(content))}, append(p.added, hash)
	_, err := p.file.WriteAt(content, p.end)
	p.end += int64(len(content))
	if p.unsynced += len(content); err == nil && p.unsynced > syncEvery {
		p.unsynced, err = 0, p.file.Sync()
	}
	return hash, storageFault(p.file.Name(), err)
}

// get returns the content with that hash, and never any other. The content of no file is empty.
func (p *pack) get(hash string) ([]byte, error) {
	if hash == absent {
		return nil, nil
	}
	at := p.index[hash]
	content := make([]byte, at.size)
	if _, err := p.file.ReadAt(content, at.start); err != nil && !errors.Is(err, io.EOF) {
		return nil, storageFault(p.file.Name(), err)
	}
	if hashOf(content) != hash {
		return nil, errDamaged
	}
	return content, nil
}

// commit makes the new contents durable, and then indexes them in one transaction with change.
func (p *pack) commit(db *store.DB, change func(*sql.Tx) error) error {
	added := p.added
	if len(added) > 0 {
		if err := p.file.Sync(); err != nil {
			return storageFault(p.file.Name(), err)
		}
		// A new pack's name must be durable too. Windows cannot sync a folder, and needs not.
		if dir, err := os.Open(filepath.Dir(p.file.Name())); err == nil {
			_, _ = dir.Sync(), dir.Close()
		}
	}
	p.added = nil // Even a commit that reports failure may have reached the disk.
	return db.Write(func(tx *sql.Tx) error {
		insert, err := tx.Prepare(`INSERT INTO change_contents (session, hash, start, size) VALUES (?, ?, ?, ?)`)
		if err != nil {
			return err
		}
		defer insert.Close()
		for _, hash := range added {
			if _, err := insert.Exec(p.session, hash, p.index[hash].start, p.index[hash].size); err != nil {
				return err
			}
		}
		return change(tx)
	})
}

func storageFault(path string, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Storage, "The snapshot %s cannot be used: %v.", path, cause(err)).
		Fix("Check the folder's permissions and free space.").Wrap(err)
}

// cause leaves out the operation and path that the os package puts before an error.
func cause(err error) error {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return failure.Err
	}
	return err
}
