package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/spend"
)

// inboxItem is a row of the inbox.
type inboxItem struct {
	id          int64
	key, sender string
	maxMode     agent.Mode
	steer, held bool
	// message is nil for a plain request to go on.
	message *message.Message
}

const selectItem = `SELECT id, key, sender, max_mode, steer, state = 'held', message FROM inbox `

func scanItem(row store.Row) (item inboxItem, err error) {
	var encoded []byte
	if err = row.Scan(&item.id, &item.key, &item.sender, &item.maxMode, &item.steer, &item.held, &encoded); err == nil && encoded != nil {
		err = json.Unmarshal(encoded, &item.message)
	}
	return item, err
}

// typed reports whether an item holds a person's own words.
func (item inboxItem) typed() bool {
	return item.message != nil && item.message.Role == message.User && item.message.Via == ""
}

// environment is the Post.Env of a message to a session.
type environment struct {
	session   int64
	variables []string
}

// forgetEnvironments is for a session in which nothing waits: the commands that posted to it end with that, and may have had secrets.
// The caller is in a write, so that no post comes in between.
func (s *Runner) forgetEnvironments(session int64) {
	for key, env := range s.environments.Range {
		if env.(environment).session == session {
			s.environments.Delete(key)
		}
	}
}

// enqueue adds a message.
func (s *Runner) enqueue(tx *sql.Tx, session int64, post Post, posted *message.Message) error {
	var encoded sql.NullString
	if posted != nil {
		data, err := json.Marshal(posted)
		if err != nil {
			return err
		}
		encoded = sql.NullString{String: string(data), Valid: true}
	}
	// Before the commit, after which a worker may take the message at once.
	if post.Env != nil {
		s.environments.Store(post.Key, environment{session, post.Env})
	}
	_, err := tx.Exec(`INSERT INTO inbox (session, key, sender, via, max_mode, steer, message, state, created_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, 'waiting', ?)`, session, post.Key, post.Sender, post.Via, post.MaxMode, post.Steer, encoded, s.sessions.now())
	return err
}

// deliver moves a message into the transcript. Both happen in one transaction, so it arrives exactly once.
// It returns the most that the work may do from then on.
func (s *Runner) deliver(tx *sql.Tx, session int64, next inboxItem) (entries []Entry, maxMode agent.Mode, err error) {
	items, err := heldBefore(tx, session, next)
	if err != nil {
		return nil, "", err
	}
	maxMode = next.maxMode
	for _, item := range append(items, next) {
		if _, err := tx.Exec(`UPDATE inbox SET state = 'delivered', message = NULL WHERE id = ?`, item.id); err != nil {
			return nil, "", err
		}
		if maxMode = maxMode.Lower(item.maxMode); item.message == nil {
			continue
		}
		entry, err := addEntry(tx, session, *item.message, s.sessions.now())
		if err != nil {
			return nil, "", err
		}
		if entries = append(entries, entry); item.id != next.id {
			s.environments.Delete(item.key)
		}
	}
	return entries, maxMode, nil
}

// heldBefore ends the hold on a person's messages when they write again. Their new words may take the held ones back,
// so nothing held may run first: what they had typed is returned, to be read together with next, and the rest waits behind it.
func heldBefore(tx *sql.Tx, session int64, next inboxItem) ([]inboxItem, error) {
	if !next.typed() {
		return nil, nil
	}
	const theirs = `WHERE session = ? AND state = 'held' AND sender = ?`
	held, err := store.All(context.Background(), tx, scanItem, selectItem+theirs+` ORDER BY id`, session, next.sender)
	if err != nil || len(held) == 0 {
		return nil, err
	}
	_, err = tx.Exec(`UPDATE inbox SET state = 'waiting' `+theirs, session, next.sender)
	return slices.DeleteFunc(held, func(item inboxItem) bool { return !item.typed() }), err
}

// claim begins a run for the next message, unless one is unfinished. It reports whether there is a run to work on,
// and the key of a new one.
func (s *Runner) claim(id int64) (running bool, key string, err error) {
	var delivered []Entry
	err = s.DB.Write(func(tx *sql.Tx) error {
		if err := tx.QueryRow(`UPDATE sessions SET held = '' WHERE id = ? RETURNING running`, id).Scan(&running); err != nil || running {
			return err
		}
		next, err := nextItem(tx, id)
		if errors.Is(err, sql.ErrNoRows) {
			s.forgetEnvironments(id)
		}
		if key = next.key; err != nil {
			return err
		}
		if delivered, next.maxMode, err = s.deliver(tx, id, next); err != nil {
			return err
		}
		running = true
		// Going on without a message is still the earlier message's work, so it keeps that maximum mode.
		_, err = tx.Exec(`UPDATE sessions SET running = 1, failed = 0, archived = 0, updated_at = ?2, requester = ?3, run_key = iif(?5, ?6, run_key),
			max_mode = iif(?5 OR max_mode = '', ?4, max_mode), turn = (SELECT ifnull(max(id), 0) FROM entries WHERE session = ?1) WHERE id = ?1`,
			id, s.sessions.now(), next.sender, next.maxMode, next.message != nil, key)
		return err
	})
	if errors.Is(err, sql.ErrNoRows) {
		return false, "", nil
	}
	if err != nil {
		return false, key, err
	}
	s.announceDelivery(id, delivered)
	return running, key, nil
}

// nextItem is the first waiting message whose sender can pay. When none can, it is the first, with its limit as the error.
func nextItem(tx *sql.Tx, session int64) (inboxItem, error) {
	ctx := context.Background()
	firsts, err := store.All(ctx, tx, scanItem, selectItem+`WHERE id IN (SELECT min(id) FROM inbox
		WHERE session = ? AND state = 'waiting' GROUP BY sender, steer) ORDER BY steer DESC, id`, session)
	if err != nil || len(firsts) == 0 {
		return inboxItem{}, cmp.Or(err, sql.ErrNoRows)
	}
	for _, item := range firsts {
		if spend.Check(ctx, tx, session, item.sender) == nil {
			return item, nil
		}
	}
	return firsts[0], spend.Check(ctx, tx, session, firsts[0].sender)
}

func (s *Runner) announceDelivery(id int64, delivered []Entry) {
	for _, entry := range delivered {
		s.Events.Publish(entry)
	}
	s.sessions.announceQueue(id)
	s.sessions.Announce(id)
}

// Continue goes on with a session that failed, was stopped or was interrupted. The work stays that of whoever asked for it.
func (s *Runner) Continue(ctx context.Context, id int64) error {
	session, err := s.sessions.Get(ctx, id)
	if err != nil {
		return err
	}
	if _, err := s.ready(ctx, session); err != nil {
		return err
	}
	err = s.DB.Write(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`UPDATE inbox SET state = 'waiting' WHERE session = ? AND state = 'held'`, id); err != nil {
			return err
		}
		var hasWork bool
		var requester string
		if err := tx.QueryRow(`SELECT requester, `+unfinished+` FROM sessions WHERE id = ?`, id).Scan(&requester, &hasWork); err != nil || hasWork {
			return err
		}
		return s.enqueue(tx, id, Post{Key: rand.Text(), Sender: cmp.Or(requester, agent.Owner), MaxMode: agent.Auto}, nil)
	})
	if err == nil {
		s.wake(id)
	}
	return err
}

// Unqueue takes a message back before it is delivered.
func (s *Runner) Unqueue(id, queued int64) error {
	key, err := store.Returning[string](s.DB, `DELETE FROM inbox WHERE session = ? AND id = ? AND state != 'delivered' RETURNING key`, id, queued)
	if errors.Is(err, sql.ErrNoRows) {
		return errDelivered()
	}
	if err == nil {
		s.environments.Delete(key)
	}
	s.sessions.announceQueue(id)
	return err
}

func errDelivered() error {
	return fault.New(fault.NotFound, "That message was already delivered.").Fix("Send another to correct it, or press Stop.")
}

// UnqueueMatching takes back every undelivered message that matches.
func (s *Runner) UnqueueMatching(ctx context.Context, id int64, matches func(message.Message) bool) error {
	items, err := s.sessions.undelivered(ctx, id)
	for _, item := range items {
		if !matches(*item.message) {
			continue
		}
		if err := s.Unqueue(id, item.id); err != nil && fault.KindOf(err) != fault.NotFound {
			return err
		}
	}
	return err
}

// undelivered lists the messages that still wait, oldest first. A plain request to go on is not one.
func (s *Store) undelivered(ctx context.Context, id int64) ([]inboxItem, error) {
	return store.All(ctx, s.DB, scanItem, selectItem+`WHERE session = ? AND state IN ('waiting', 'held') AND message IS NOT NULL ORDER BY id`, id)
}

func queued(items []inboxItem) []Queued {
	messages := make([]Queued, len(items))
	for i, item := range items {
		messages[i] = Queued{ID: item.id, Text: item.message.Text(), Steer: item.steer, Held: item.held}
		if report := item.message.Report; report != nil {
			messages[i].From = report.Title
		}
	}
	return messages
}

func (s *Store) queue(ctx context.Context, id int64) (Queue, error) {
	items, err := s.undelivered(ctx, id)
	return Queue{Session: id, Messages: queued(items)}, err
}

func (s *Store) announceQueue(id int64) {
	s.announcing.Lock()
	defer s.announcing.Unlock()
	if queue, err := s.queue(context.Background(), id); err == nil {
		s.Events.Publish(queue)
	}
}
