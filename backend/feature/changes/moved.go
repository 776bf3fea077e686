package changes

import (
	"context"
	"os"
	"path/filepath"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session/sessiondb"
)

// findAgain gives the place of a turn's missing folder: the same if it can be restored, or the session's new one if that is the old one, moved.
func (s *Service) findAgain(ctx context.Context, session int64, old string) (string, error) {
	if s.Restore != nil {
		if err := s.Restore(ctx, old); err != nil || folder.Exists(old) {
			return old, err
		}
	}
	now, err := sessiondb.FolderOf(ctx, s.DB, session)
	if now = s.rootFor(agent.Session{Folder: now}, agent.Effect{Kind: agent.Edit}); err != nil || now == "" || now == old {
		return old, err
	}
	switch moved, err := s.wasMoved(ctx, session, old, now); {
	case err != nil:
		return "", err
	case !moved:
		return "", fault.New(fault.NotFound, "That turn changed %s, which is gone, and nothing shows that %s is the same folder.", old, now).
			Fix("Put the old folder back, or make an empty one there, then try again.")
	}
	return now, s.DB.Exec(`UPDATE change_turns SET folder = ? WHERE session = ? AND folder = ?`, now, session, old)
}

// wasMoved looks in one folder for a file of the other. Equal content proves nothing, since projects share licences and templates.
func (s *Service) wasMoved(ctx context.Context, session int64, old, now string) (bool, error) {
	at := func(name string) (v version) {
		if info, err := os.Lstat(filepath.Join(now, name)); err == nil && info.Mode().IsRegular() {
			v = versionOf(filepath.Join(now, name), info)
		}
		return v
	}
	written, err := store.All(ctx, s.DB, func(row store.Row) (st step, err error) {
		var data []byte
		err = row.Scan(&st.path, &data)
		st.after.stamp = stampFrom(data)
		return st, err
	}, `SELECT path, after_stamp FROM change_steps JOIN change_turns USING (session, turn) WHERE session = ? AND folder = ?`, session, old)
	for _, st := range written { // A move to another disk keeps no inode, but the moment of the session's own write.
		if v := at(st.path); v.exists() && v.stamp.size == st.after.stamp.size && v.stamp.modified == st.after.stamp.modified {
			return true, nil
		}
	}
	seen := view{}
	if err == nil {
		err = s.loadBelow(ctx, seen, old)
	}
	for path, v := range seen {
		if v.identical(at(path[len(old):])) {
			return true, nil
		}
	}
	return false, err
}
