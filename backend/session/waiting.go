package session

import (
	"context"
	"errors"

	"sidepocket/backend/fault"
	"sidepocket/backend/store"
)

// PostedAt is when the inbox took the post with a key, or 0.
func (s *Service) PostedAt(ctx context.Context, key string) (at int64, err error) {
	err = s.DB.QueryRowContext(ctx, `SELECT ifnull(max(created_at), 0) FROM inbox WHERE key = ?`, key).Scan(&at)
	return at, err
}

// Holds reports whether a post whose key matches a glob is still to be delivered to a session.
func (s *Service) Holds(ctx context.Context, id int64, keyGlob string) (holds bool, err error) {
	err = s.DB.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM inbox WHERE session = ? AND state IN ('waiting', 'held') AND key GLOB ?)`, id, keyGlob).Scan(&holds)
	return holds, err
}

// StopWhere is StopFor in the sessions that chosen picks.
func (s *Service) StopWhere(ctx context.Context, person string, chosen func(session int64) bool) error {
	// What waits goes first, so that none of it begins in the place of a stopped run.
	letters, err := store.All(ctx, s.DB, func(row store.Row) (letter [2]int64, err error) {
		err = row.Scan(&letter[0], &letter[1])
		return letter, err
	}, `SELECT session, id FROM inbox WHERE sender = ? AND state != 'delivered'`, person)
	for _, letter := range letters {
		if !chosen(letter[0]) {
			continue
		}
		if failure := s.Unqueue(letter[0], letter[1]); fault.KindOf(failure) != fault.NotFound { // One that has begun is stopped next.
			err = errors.Join(err, failure)
		}
	}
	// The newest first: a task that waits for a phone, before the one that has it.
	running, listErr := store.All(ctx, s.DB, scanID, `SELECT id FROM sessions WHERE running AND requester = ? ORDER BY id DESC`, person)
	for _, id := range running {
		if chosen(id) {
			err = errors.Join(err, s.Stop(id))
		}
	}
	return errors.Join(err, listErr)
}
