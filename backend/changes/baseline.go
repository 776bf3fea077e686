package changes

import (
	"context"
	"database/sql"
	"io/fs"
	"path"

	"sidepocket/backend/store"
)

// What stands in place of a hash when no content is saved.
const (
	absent = ""
	// ignored marks a file, or a folder with all in it, that existed but that the walk passed over.
	// Without the mark, a turn that edits .gitignore would seem to have added it, and Undo would delete it.
	ignored = "ignored"
	// unsaved marks a file that is too large or cannot be read.
	unsaved = "unsaved"
)

// version is a file or a link at one moment. A link's content is its target.
type version struct {
	hash string
	mode fs.FileMode
}

// sighting is a version with the stamp that its file had.
type sighting struct {
	version
	// stamp is "" when it could not reveal the next edit.
	stamp string
}

// baseline is a folder's files by name. A name that is not in it was absent, if the whole folder was walked.
type baseline map[string]sighting

// wasIgnored reports whether name or a folder above it is marked as ignored.
func (b baseline) wasIgnored(name string) bool {
	if seen, found := b[name]; found {
		return seen.hash == ignored
	}
	for above := path.Dir(name); above != "."; above = path.Dir(above) {
		if b[above].hash == ignored {
			return true
		}
	}
	return false
}

func (s *Service) loadBaseline(ctx context.Context, session int64) (baseline, error) {
	return s.queryBaseline(ctx, `session = ?`, session)
}

// loadLineage loads only name and the folders above it.
func (s *Service) loadLineage(ctx context.Context, session int64, name string) (baseline, error) {
	lineage := baseline{}
	for ; name != "."; name = path.Dir(name) {
		found, err := s.queryBaseline(ctx, `session = ? AND path = ?`, session, name)
		if err != nil {
			return nil, err
		}
		if seen, ok := found[name]; ok {
			lineage[name] = seen
		}
	}
	return lineage, nil
}

func (s *Service) queryBaseline(ctx context.Context, where string, args ...any) (baseline, error) {
	files := baseline{}
	_, err := store.All(ctx, s.options.DB, func(row store.Row) (name string, err error) {
		var seen sighting
		err = row.Scan(&name, &seen.hash, &seen.mode, &seen.stamp)
		files[name] = seen
		return name, err
	}, `SELECT path, hash, mode, stamp FROM change_baseline WHERE `+where, args...)
	return files, err
}

// saveBaseline writes only the rows in which next differs from stored.
func saveBaseline(ctx context.Context, tx *sql.Tx, session int64, stored, next baseline) error {
	replace, err := tx.Prepare(`REPLACE INTO change_baseline (session, path, hash, mode, stamp) VALUES (?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	defer replace.Close()
	for name, seen := range next {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if old, found := stored[name]; !found || old != seen {
			if _, err := replace.Exec(session, name, seen.hash, seen.mode, seen.stamp); err != nil {
				return err
			}
		}
	}
	for name := range stored {
		if _, kept := next[name]; !kept {
			if _, err := tx.Exec(`DELETE FROM change_baseline WHERE session = ? AND path = ?`, session, name); err != nil {
				return err
			}
		}
	}
	return nil
}
