package session

import (
	"context"
	"database/sql"
)

// Draft returns the unsent text of a session's composer. Session 0 is the composer of a new session.
func (s *Service) Draft(ctx context.Context, id int64) (text string, err error) {
	err = s.DB.QueryRowContext(ctx, `SELECT ifnull((SELECT text FROM drafts WHERE session = ?), '')`, id).Scan(&text)
	return text, err
}

// SaveDraft stores the unsent text of a composer.
func (s *Service) SaveDraft(id int64, text string) error {
	return s.DB.Write(func(tx *sql.Tx) error { return saveDraft(tx, id, text) })
}

func saveDraft(tx *sql.Tx, id int64, text string) error {
	if text == "" {
		_, err := tx.Exec(`DELETE FROM drafts WHERE session = ?`, id)
		return err
	}
	// A composer may save once more after its session was deleted.
	_, err := tx.Exec(`INSERT OR REPLACE INTO drafts (session, text)
		SELECT ?1, ?2 WHERE ?1 = 0 OR EXISTS (SELECT 1 FROM sessions WHERE id = ?1)`, id, text)
	return err
}
