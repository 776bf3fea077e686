package extension

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
)

const maxDocument = 4 << 20

var errStale = errors.New("a document was written after its draft was read")

// document is a stored value. Session is 0 for one of the whole app, and Revision is 0 for one that was never written.
type document struct {
	Kind     string          `json:"kind"`
	Session  int64           `json:"session"`
	Version  int             `json:"version"`
	Revision int64           `json:"revision"`
	Value    json.RawMessage `json:"value"`
	// Forks is true when a fork of the session starts with a copy.
	Forks bool `json:"forks"`
}

func (s *Service) readDocument(ctx context.Context, doc document) (any, error) {
	var value string
	err := s.DB.QueryRowContext(ctx, `SELECT version, revision, value FROM extension_documents WHERE kind = ? AND ifnull(session, 0) = ?`,
		doc.Kind, doc.Session).Scan(&doc.Version, &doc.Revision, &value)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	doc.Value = json.RawMessage(value)
	return doc, err
}

// writeDocuments stores all the drafts or none, and reports false when one of them is stale.
func (v *version) writeDocuments(ctx context.Context, drafts []document) (any, error) {
	s := v.service
	for _, draft := range drafts {
		if len(draft.Value) == 0 || len(draft.Value) > maxDocument {
			return nil, fault.New(fault.Invalid, "The document %s must be JSON of at most %d MB, so nothing was saved.", draft.Kind, maxDocument>>20).
				Fix("Keep large data in a file.")
		}
		if draft.Session != 0 {
			if _, err := s.Sessions.Get(ctx, draft.Session); err != nil {
				return nil, err
			}
		}
	}
	err := s.DB.Write(func(tx *sql.Tx) error {
		for _, draft := range drafts {
			err := tx.QueryRow(`INSERT INTO extension_documents (kind, session, version, revision, value, forks) VALUES (?1, nullif(?2, 0), ?3, 1, ?5, ?6)
				ON CONFLICT (kind, ifnull(session, 0)) DO UPDATE SET version = ?3, revision = revision + 1, value = ?5, forks = ?6 WHERE revision = ?4 RETURNING revision`,
				draft.Kind, draft.Session, draft.Version, draft.Revision, string(draft.Value), draft.Forks).Scan(new(int64))
			if err != nil {
				return store.IfMissing(err, errStale)
			}
		}
		return nil
	})
	if errors.Is(err, errStale) {
		return false, nil
	}
	if slices.ContainsFunc(drafts, v.isNewTask) {
		s.wakeTasksOf(v.name)
	}
	return true, err
}

func (s *Service) afterFork(from, to int64) error {
	s.hidden.fork(from, to)
	return s.DB.Exec(`INSERT INTO extension_documents (kind, session, version, revision, value, forks)
		SELECT kind, ?, version, 1, value, 1 FROM extension_documents WHERE session = ? AND forks`, to, from)
}
