package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"

	"sidepocket/backend/core/session/sessiondb"
)

// untitled is the title of a session that has had no message. The first one replaces it.
const untitled = "New session"

// Begin makes a session with no message. Of post it takes the sender, the title and the key, with which it makes only one.
func (s *Runner) Begin(ctx context.Context, settings Settings, post Post) (id int64, err error) {
	session := Session{Title: untitled, Creator: post.Sender, Settings: settings.filled()}
	if post.Title != "" {
		session.Title = s.titleFor(ctx, 0, post)
	}
	if err := s.admit(ctx, session, &post); err != nil {
		return 0, err
	}
	if session.Settings, err = s.ready(ctx, session); err != nil {
		return 0, err
	}
	key := cmp.Or(post.Key, rand.Text())
	err = s.DB.Write(func(tx *sql.Tx) (err error) {
		if id, err = sessiondb.Posted(ctx, tx, key); !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if id, err = insertSession(tx, session, s.sessions.now()); err != nil {
			return err
		}
		_, err = tx.Exec(`INSERT INTO inbox (session, key, sender, via, max_mode, steer, state, created_at) VALUES (?, ?, ?, 'command', 'ask', 0, 'delivered', ?)`,
			id, key, post.Sender, s.sessions.now())
		return err
	})
	if err == nil {
		s.sessions.Announce(id)
	}
	return id, err
}
