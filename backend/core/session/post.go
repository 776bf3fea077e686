package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session/sessiondb"
	"sidepocket/backend/core/spend"
)

const (
	// MaxMessageBytes is the longest message that the inbox accepts.
	MaxMessageBytes = 2 << 20
	maxPictures     = 20
	maxTitle        = 120
)

// Start makes a session with post as its first message. When it fails, nothing was made.
func (s *Runner) Start(ctx context.Context, settings Settings, post Post) (Receipt, error) {
	return s.accept(ctx, Session{Title: s.titleFor(ctx, 0, post), Parent: post.Parent, Relation: post.Relation, Creator: post.Sender, Settings: settings.filled()}, post)
}

func (s Settings) filled() Settings {
	s.Kind, s.Mode, s.Thinking = cmp.Or(s.Kind, kinds.Folder), cmp.Or(s.Mode, agent.Ask), cmp.Or(s.Thinking, "off")
	return s
}

func (s *Runner) titleFor(ctx context.Context, id int64, post Post) string {
	for _, hooks := range s.Registry.Hooks() {
		if to := (agent.Session{ID: id, Via: post.Via}); hooks.Redact != nil {
			post.Title, post.Text = hooks.Redact(ctx, to, post.Title), hooks.Redact(ctx, to, post.Text)
		}
	}
	title := cmp.Or(safetext.Line(post.Title, maxTitle), TitleFrom(post.Text))
	if title == "" && len(post.Files) > 0 {
		title = TitleFrom(post.Files[0].Name)
	}
	return cmp.Or(title, "Picture")
}

// TitleFrom is the title that a session takes from its first message.
func TitleFrom(text string) string {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return safetext.Line(firstLine, maxTitle)
}

// Send posts to a session. Once it returns, the message survives a crash.
func (s *Runner) Send(ctx context.Context, id int64, post Post) (Receipt, error) {
	session, err := s.sessions.Get(ctx, id)
	if err != nil {
		return Receipt{}, err
	}
	if post.Limit = (spend.Limit{}); post.Sender != agent.Owner {
		post.Change = Settings{}
	}
	session.Settings = session.Settings.with(post.Change)
	return s.accept(ctx, session, post)
}

// accept takes a post for a session, which it creates if its ID is 0.
func (s *Runner) accept(ctx context.Context, session Session, post Post) (receipt Receipt, err error) {
	if earlier, err := sessiondb.Posted(ctx, s.DB, post.Key); !errors.Is(err, sql.ErrNoRows) {
		return Receipt{Session: earlier}, err
	}
	if _, err := agent.ParseMode(string(post.MaxMode)); err != nil {
		return Receipt{}, err
	}
	if err := checkSize(post); err != nil {
		return Receipt{}, err
	}
	if err := s.admit(ctx, session, &post); err != nil {
		return Receipt{}, err
	}
	composed, claimed, err := s.runCommand(ctx, session, post)
	defer func() {
		// A refused post may be tried again under its key. One that was cut short may have taken effect.
		if claimed && err != nil && ctx.Err() == nil {
			s.releaseKey(post.Key)
		}
	}()
	if err != nil || composed.Post == nil {
		return Receipt{Session: cmp.Or(session.ID, composed.Session), Reply: composed.Reply, Card: composed.Card}, err
	}
	for _, hooks := range s.Registry.Hooks() {
		if hooks.TakeSecret == nil || post.Via != "" || post.NoCode {
			continue
		}
		to := agent.Session{ID: session.ID, Kind: session.Settings.Kind, Requester: post.Sender}
		if reply, err := hooks.TakeSecret(ctx, to, post.Text); err != nil || reply != "" {
			return Receipt{Session: session.ID, Reply: reply}, err
		}
	}
	if err := s.affordable(ctx, session, post); err != nil {
		return Receipt{}, err
	}
	if session.Settings, err = s.ready(ctx, session); err != nil {
		return Receipt{}, err
	}
	posted, err := s.complete(ctx, session, *composed.Post, post)
	if err != nil {
		return Receipt{}, err
	}

	// Anything but a person's words, such as /compact, would end the run that it steered.
	kind, _ := s.Registry.Kind(session.Settings.Kind) // It has been checked, or has a run under way.
	post.Steer = post.Steer && posted.Role == message.User && !kind.Unsteered

	post.Key = cmp.Or(post.Key, rand.Text())
	repeated := false
	err = s.DB.Write(func(tx *sql.Tx) (err error) {
		// Asked again, because two posts with one key may race to here.
		if receipt.Session, err = sessiondb.Posted(ctx, tx, post.Key); !errors.Is(err, sql.ErrNoRows) {
			repeated = true
			return err
		}
		// So is this, since a person may have been removed meanwhile.
		if err := s.admit(ctx, session, &post); err != nil {
			return err
		}
		if receipt.Session, err = s.store(tx, session, post.Change); err != nil {
			return err
		}
		if posted, err = s.Media.Save(receipt.Session, posted); err != nil {
			return err
		}
		if err := post.alongside(tx, receipt.Session); err != nil {
			return err
		}
		if _, err := tx.Exec(`DELETE FROM inbox WHERE session = ? AND state = 'held' AND ?`, receipt.Session, composed.DropsHeld); err != nil {
			return err
		}
		return s.enqueue(tx, receipt.Session, post, &posted)
	})
	if err != nil {
		return Receipt{}, err
	}
	if repeated {
		return receipt, nil
	}
	if session.ID != 0 && session.Title == untitled {
		_ = s.sessions.Rename(session.ID, s.titleFor(ctx, session.ID, post)) // The message is accepted, whatever becomes of this.
	}
	if post.Change.Model != "" {
		s.modelChosen(receipt.Session, session.Settings.Model)
	}
	if session.ID == 0 && session.Parent != 0 {
		s.Events.Publish(Spawned{Session: receipt.Session, Parent: session.Parent, Relation: session.Relation})
	}
	if receipt.Behind = s.wake(receipt.Session); receipt.Behind {
		s.sessions.announceQueue(receipt.Session)
	}
	return receipt, nil
}

// store inserts a new session, or saves the settings of one that a post changes.
func (s *Runner) store(tx *sql.Tx, session Session, change Settings) (id int64, err error) {
	if session.ID == 0 {
		return insertSession(tx, session, s.sessions.now())
	}
	if settings := session.Settings; change != (Settings{}) {
		_, err = tx.Exec(`UPDATE sessions SET model = ?, thinking = ?, mode = ? WHERE id = ?`, settings.Model, settings.Thinking, settings.Mode, session.ID)
	}
	return session.ID, err
}

func insertSession(tx *sql.Tx, session Session, now int64) (id int64, err error) {
	settings := session.Settings
	err = tx.QueryRow(`INSERT INTO sessions (parent, relation, creator, title, kind, folder, phone, model, thinking, mode, created_at, updated_at, origin)
		VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ifnull((SELECT run_key FROM sessions WHERE id = ?1), '')) RETURNING id`,
		session.Parent, session.Relation, cmp.Or(session.Creator, agent.Owner), session.Title, settings.Kind, settings.Folder, settings.Phone, settings.Model, settings.Thinking, settings.Mode, now, now).Scan(&id)
	return id, err
}

// alongside stores what must be committed together with a post.
func (p Post) alongside(tx *sql.Tx, session int64) error {
	if p.Limit.Valid {
		if err := spend.LimitSession(tx, session, p.Limit); err != nil {
			return err
		}
	}
	if err := follow(tx, session, p.Follower); err != nil || p.Within == nil {
		return err
	}
	return p.Within(tx, session)
}
