// Package session stores conversations and runs them. Posting to a session's inbox is the only way to start work.
package session

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/people/peopledb"
	"sidepocket/backend/core/session/sessiondb"
	"sidepocket/backend/core/spend"
)

// Options is what a Store needs.
type Options struct {
	deps.Base
	Media    media.Store
	Registry *agent.Registry
	Gate     *guard.Gate
}

// Store reads and edits sessions. It starts and stops no work: the Runner does.
type Store struct {
	Options
	workers workers
	// announcing keeps events in the order in which their data was read, so the last one is never stale.
	announcing sync.Mutex
}

const (
	unfinished    = sessiondb.Unfinished
	selectSession = `SELECT id, ifnull(parent, 0), title, kind, folder, phone, model, thinking, mode, unread, archived, pinned,
		cost, unpriced, context_tokens, context_window, created_at, updated_at, creator, relation, held, ifnull(spent, 0), spend_limit,
		EXISTS (SELECT 1 FROM ` + peopledb.SharedSessions + ` WHERE session IN (sessions.id, iif(relation = 'linked', 0, parent))), failed, ` + unfinished + `
		FROM sessions LEFT JOIN ` + spend.SessionTotals + ` USING (id) `
)

// sessionScanner is made before its query. A run may end between the reading of its row and the look at its worker.
func (s *Store) sessionScanner() func(store.Row) (Session, error) {
	busy := s.Busy()
	return func(row store.Row) (Session, error) {
		session, err := s.scanSession(row)
		if session.State == Interrupted && slices.Contains(busy, session.ID) {
			session.State = Working
		}
		return session, err
	}
}

func (s *Store) scanSession(row store.Row) (Session, error) {
	var (
		session               Session
		settings              = &session.Settings
		cost, familyCost      int64
		limit                 spend.Limit
		held                  string
		failed, hasUnfinished bool
	)
	err := row.Scan(&session.ID, &session.Parent, &session.Title, &settings.Kind, &settings.Folder, &settings.Phone,
		&settings.Model, &settings.Thinking, &settings.Mode, &session.Unread, &session.Archived, &session.Pinned, &cost, &session.Unpriced,
		&session.ContextTokens, &session.ContextWindow, &session.CreatedAt, &session.UpdatedAt, &session.Creator, &session.Relation, &held,
		&familyCost, &limit, &session.Shared, &failed, &hasUnfinished)
	session.Cost, session.FamilyCost = spend.Dollars(cost), spend.Dollars(familyCost)
	session.Project = s.Registry.Project(settings.Folder)
	if limit.Valid {
		session.Limit = new(spend.Dollars(limit.Int64))
	}
	switch {
	case s.Gate.Waiting(session.ID):
		session.State, session.RunEnded = Waiting, s.worker(session.ID) == nil
	case s.worker(session.ID) != nil:
		session.State = Working
	case hasUnfinished && held != "":
		session.State, session.HeldBack = Held, held
	case hasUnfinished:
		session.State = Interrupted
	case failed:
		session.State = Failed
	default:
		session.State = Idle
	}
	return session, err
}

// List returns every session, the most recently active first.
func (s *Store) List(ctx context.Context) ([]Session, error) {
	return store.All(ctx, s.DB, s.sessionScanner(), selectSession+`ORDER BY updated_at DESC, id DESC`)
}

// Children returns the sessions under one, oldest first.
func (s *Store) Children(ctx context.Context, id int64) ([]Session, error) {
	return store.All(ctx, s.DB, s.sessionScanner(), selectSession+`WHERE parent = ? ORDER BY id`, id)
}

// Pinned returns a person's one session of a pinned kind, and makes it from settings when there is none yet.
func (s *Store) Pinned(ctx context.Context, person, title string, settings Settings) (Session, error) {
	var id int64
	made := false
	err := s.DB.Write(func(tx *sql.Tx) error {
		err := tx.QueryRow(`SELECT id FROM sessions WHERE kind = ? AND creator = ? ORDER BY id LIMIT 1`, settings.Kind, person).Scan(&id)
		if made = errors.Is(err, sql.ErrNoRows); made {
			id, err = insertSession(tx, Session{Title: title, Creator: person, Settings: settings}, s.now())
		}
		return err
	})
	if err != nil {
		return Session{}, err
	}
	if made {
		s.Announce(id)
	}
	return s.Get(ctx, id)
}

// Get returns one session.
func (s *Store) Get(ctx context.Context, id int64) (Session, error) {
	scan := s.sessionScanner()
	// With a bare ?, SQLite plans this again for every id, which takes 15 times as long.
	session, err := scan(s.DB.QueryRowContext(ctx, selectSession+`WHERE id = +?`, id))
	return session, notFound(id, err)
}

func notFound(id int64, err error) error {
	return store.IfMissing(err, fault.New(fault.NotFound, "There is no session %d.", id).Fix("Run `sidepocket sessions` to list them."))
}

// Open returns a session with its newest page, or with the page around the given entry when that is not 0.
func (s *Store) Open(ctx context.Context, id, around int64) (view View, err error) {
	if view.Session, err = s.Get(ctx, id); err != nil {
		return view, err
	}
	view.Live = Live{Session: id}
	if w := s.worker(id); w != nil {
		view.Live = w.live.snapshot()
	}
	if view.Page, err = s.pageAround(ctx, id, around); err != nil {
		return view, err
	}
	view.Queue, err = s.queue(ctx, id)
	return view, err
}

// Announce publishes a session as it is now, for whoever has changed what it shows.
func (s *Store) Announce(id int64) {
	s.announcing.Lock()
	defer s.announcing.Unlock()
	if session, err := s.Get(context.Background(), id); err == nil {
		s.Events.Publish(session)
	}
}

func (s *Store) now() int64 { return s.Clock.Now().UnixMilli() }
