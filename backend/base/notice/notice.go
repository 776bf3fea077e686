// Package notice records what the owner should hear about. Fronts decide how to show it.
package notice

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/store"
)

// Level is how serious a notice is.
type Level string

// The levels.
const (
	Info    Level = "info"
	Warning Level = "warning"
	Error   Level = "error"
)

const (
	kept       = 500
	maxMessage = 600
	maxTitle   = 48
	// burst is how soon a repeated notice counts as the same one.
	burst = time.Minute
)

// Notice is one notice, and the event that announces it.
type Notice struct {
	ID      int64  `json:"id"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	// Session is 0 for a notice about the whole app.
	Session int64 `json:"session"`
	// Topic names a state that the notice lasts no longer than, as "sort/which": see Withdraw. News has none.
	Topic string `json:"topic,omitempty"`
	// Count is how often it came in one burst.
	Count     int   `json:"count"`
	Seen      bool  `json:"seen"`
	CreatedAt int64 `json:"createdAt"`
	// Quiet means that the session's view already shows this, so it needs no toast. It is not stored.
	Quiet bool `json:"quiet"`
}

// EventName implements event.Event.
func (Notice) EventName() string { return "notice" }

// About reports whether the notice's topic is of a sort.
func (n Notice) About(sort string) bool { return strings.HasPrefix(n.Topic+"/", sort+"/") }

// Title quotes a session's title for use in a message.
func Title(title string) string { return "“" + safetext.Line(title, maxTitle) + "”" }

// ListChanged is published when notices are seen, withdrawn or cleared.
type ListChanged struct {
	// Withdrawn holds the messages that are no longer true.
	Withdrawn []string `json:"withdrawn,omitempty"`
}

// EventName implements event.Event.
func (ListChanged) EventName() string { return "notices" }

// Service is the owner's notice list.
type Service struct {
	DB     *store.DB
	Events *event.Bus
	Clock  clock.Clock
	Log    *slog.Logger

	// tracked holds, by topic, the problem that Track was last given.
	tracked sync.Map
	conceal atomic.Pointer[func(string) string]
}

// ConcealWith has every later message pass through conceal, which takes secrets out.
func (s *Service) ConcealWith(conceal func(string) string) { s.conceal.Store(&conceal) }

// Post logs, stores and announces n. It is announced even when it cannot be stored: it may be about a full disk.
func (s *Service) Post(n Notice) {
	if conceal := s.conceal.Load(); conceal != nil {
		n.Message = (*conceal)(n.Message)
	}
	n.Message = safetext.Line(n.Message, maxMessage)
	n.Count, n.CreatedAt = 1, s.Clock.Now().UnixMilli()
	if n.Session == 0 {
		s.Log.Info("notice", "severity", n.Level, "message", n.Message)
	} else { // The log outlives the session, whose words may hold a password.
		s.Log.Info("notice", "severity", n.Level, "session", n.Session)
	}
	if err := s.DB.Write(func(tx *sql.Tx) error { return insert(tx, &n) }); err != nil {
		s.Log.Error("storing a notice", "error", err)
	}
	s.Events.Publish(n)
}

// Warn posts a warning about a session, or with 0 about the whole app.
func (s *Service) Warn(session int64, message string) {
	s.Post(Notice{Level: Warning, Session: session, Message: message})
}

func insert(tx *sql.Tx, n *Notice) error {
	err := tx.QueryRow(`UPDATE notices SET count = count + 1, seen = 0, created_at = ?
		WHERE level = ? AND message = ? AND session IS nullif(?, 0) AND topic = ? AND created_at > ? RETURNING id, count`,
		n.CreatedAt, n.Level, n.Message, n.Session, n.Topic, n.CreatedAt-burst.Milliseconds()).Scan(&n.ID, &n.Count)
	if !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	err = tx.QueryRow(`INSERT INTO notices (level, message, session, topic, created_at) VALUES (?, ?, nullif(?, 0), ?, ?) RETURNING id`,
		n.Level, n.Message, n.Session, n.Topic, n.CreatedAt).Scan(&n.ID)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`DELETE FROM notices WHERE id <= ?`, n.ID-kept)
	return err
}

// List returns the notices, newest first.
func (s *Service) List(ctx context.Context) ([]Notice, error) {
	return store.All(ctx, s.DB, func(row store.Row) (n Notice, err error) {
		err = row.Scan(&n.ID, &n.Level, &n.Message, &n.Session, &n.Topic, &n.Count, &n.Seen, &n.CreatedAt)
		return n, err
	}, `SELECT id, level, message, ifnull(session, 0), topic, count, seen, created_at FROM notices ORDER BY created_at DESC, id DESC`)
}

// MarkSeen marks one session's notices as seen, or all of them when session is 0.
func (s *Service) MarkSeen(session int64) error {
	return s.change(`UPDATE notices SET seen = 1 WHERE NOT seen AND ?1 IN (0, session)`, session)
}

// Reword passes the messages of a session's notices through change.
func (s *Service) Reword(session int64, change func(string) string) error {
	messages, err := store.All(context.Background(), s.DB, store.Column[string], `SELECT message FROM notices WHERE session = ?`, session)
	for _, old := range messages {
		if changed := change(old); changed != old {
			err = errors.Join(err, s.change(`UPDATE notices SET message = ? WHERE session = ? AND message = ?`, changed, session, old))
		}
	}
	return err
}

// Track warns of a problem once for as long as it lasts, and withdraws that when the problem is "".
func (s *Service) Track(topic, problem string) {
	if before, known := s.tracked.Swap(topic, problem); known && before == problem {
		return
	}
	if s.Withdraw(topic); problem != "" {
		s.Post(Notice{Level: Warning, Topic: topic, Message: problem})
	}
}

// Withdraw removes the notices of a topic, in which * stands for anything, once what they tell of has ended.
func (s *Service) Withdraw(topic string) {
	const ofTopic = `FROM notices WHERE topic = ?1 OR topic GLOB ?1`
	// Mostly there are none, and then no write has to wait its turn.
	if found, _ := store.One[bool](context.Background(), s.DB, `SELECT EXISTS (SELECT 1 `+ofTopic+`)`, topic); !found {
		return
	}
	var messages []string
	err := s.DB.Write(func(tx *sql.Tx) (err error) {
		messages, err = store.All(context.Background(), tx, store.Column[string], `DELETE `+ofTopic+` RETURNING message`, topic)
		return err
	})
	if err != nil {
		s.Log.Error("withdrawing a notice", "error", err)
	} else if len(messages) > 0 {
		s.Events.Publish(ListChanged{Withdrawn: messages})
	}
}

// Clear empties the list.
func (s *Service) Clear() error { return s.change(`DELETE FROM notices`) }

func (s *Service) change(query string, args ...any) error {
	if err := s.DB.Exec(query, args...); err != nil {
		return err
	}
	s.Events.Publish(ListChanged{})
	return nil
}
