package changes

import (
	"context"
	"database/sql"
	"path/filepath"

	"sidepocket/backend/agent"
	"sidepocket/backend/folder"
	"sidepocket/backend/store"
)

// openTurn is a turn whose state before is in the baseline, and whose changes are not recorded yet.
type openTurn struct {
	session, id int64
	dir         string
	// ended is true once its run is at rest.
	ended bool
	// whole is false when only the edit tools' files are followed.
	whole      bool
	incomplete string
}

// unrecorded gives the session's open turn, or nil.
func (s *Service) unrecorded(ctx context.Context, session int64) (*openTurn, error) {
	turns, err := store.All(ctx, s.options.DB, func(row store.Row) (*openTurn, error) {
		turn := &openTurn{session: session}
		return turn, row.Scan(&turn.id, &turn.dir, &turn.ended, &turn.whole, &turn.incomplete)
	}, `SELECT turn, folder, state = 'ended', whole, incomplete FROM change_turns WHERE session = ? AND state != 'recorded'`, session)
	if err != nil || len(turns) == 0 {
		return nil, err
	}
	return turns[0], nil
}

// begin saves the folder's state before the session's turn, unless that is done already.
func (s *Service) begin(ctx context.Context, session agent.Session) (*openTurn, error) {
	turn, err := s.unrecorded(ctx, session.ID)
	if err != nil || (turn != nil && turn.id == session.Turn && !turn.ended) {
		return turn, err
	}
	if turn != nil {
		if err := s.record(ctx, turn); err != nil {
			return nil, err
		}
	}
	turn = &openTurn{session: session.ID, id: session.Turn, dir: folder.Resolve(session.Folder, ".")}
	s.laneOf(session.ID).watching = true
	return turn, s.snapshot(ctx, turn)
}

func (s *Service) snapshot(ctx context.Context, turn *openTurn) error {
	last, err := s.loadBaseline(ctx, turn.session)
	if err != nil {
		return err
	}
	sc, err := s.openScan(ctx, turn.session, turn.dir)
	if err != nil {
		return err
	}
	defer sc.close()
	files, why, err := sc.survey(ctx)
	if err != nil {
		return err
	}
	before, err := sc.lookAtAll(ctx, files, last)
	if err != nil {
		return err
	}
	if turn.whole = why == ""; !turn.whole {
		turn.incomplete = "The folder " + why + ", so changes made by commands are not recorded. Work in a smaller folder, or list the bulk in .gitignore."
	} else if err := sc.markIgnored(ctx, before); err != nil {
		return err
	}
	return sc.pack.commit(s.options.DB, func(tx *sql.Tx) error {
		if err := saveBaseline(ctx, tx, turn.session, last, before); err != nil {
			return err
		}
		// The turn is there already when it goes on after a rest.
		_, err := tx.Exec(`INSERT INTO change_turns (session, turn, folder, state, whole, incomplete, created_at) VALUES (?, ?, ?, 'working', ?, ?, ?)
			ON CONFLICT DO UPDATE SET state = 'working', whole = excluded.whole, incomplete = iif(incomplete = '', excluded.incomplete, incomplete)`,
			turn.session, turn.id, turn.dir, turn.whole, turn.incomplete, s.options.Clock.Now().UnixMilli())
		return err
	})
}

// follow makes sure that the baseline holds a file which is about to be edited, even one that the walk leaves out.
func (s *Service) follow(ctx context.Context, turn *openTurn, path string) error {
	name, inside := folder.Within(turn.dir, path)
	if name = filepath.ToSlash(name); !inside || name == "." || offLimits(name, s.privateIn(turn.dir)) {
		return nil
	}
	known, err := s.loadLineage(ctx, turn.session, name)
	if seen, found := known[name]; err != nil || (found && seen.hash != ignored) {
		return err
	}
	if turn.whole && !known.wasIgnored(name) {
		// It was absent when the turn began, whatever a command has put there since.
		return s.options.DB.Write(func(tx *sql.Tx) error { return saveBaseline(ctx, tx, turn.session, nil, baseline{name: {}}) })
	}
	sc, err := s.openScan(ctx, turn.session, turn.dir)
	if err != nil {
		return err
	}
	defer sc.close()
	seen, err := sc.lookUp(ctx, name, sighting{})
	if err != nil {
		return err
	}
	return sc.pack.commit(s.options.DB, func(tx *sql.Tx) error { return saveBaseline(ctx, tx, turn.session, nil, baseline{name: seen}) })
}
