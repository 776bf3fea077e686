package schedule

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/schedule/when"
)

const (
	maxSchedules = 100
	maxMessage   = 4000
	// keptFinished is how many schedules with no run left stay in the list.
	keptFinished = 20

	shortestCutOff, defaultCutOff, longestCutOff = 5, 6 * 60, 7 * 24 * 60
)

// Request is a schedule to add.
type Request struct {
	// Session 0 is the Assistant's chat.
	Session       int64
	When, Message string
	// Sender and MaxMode are those of each run's post.
	Sender  string
	MaxMode agent.Mode
	// Key makes adding idempotent. Empty means a fresh key.
	Key string
}

// ByOwner is a request that the owner made by hand.
func ByOwner(id int64, phrase, message string) Request {
	return Request{Session: id, When: phrase, Message: message, Sender: agent.Owner, MaxMode: agent.Auto}
}

// Add stores a schedule.
func (s *Service) Add(ctx context.Context, request Request) (Schedule, error) {
	request.Key = cmp.Or(request.Key, rand.Text())
	// Before the phrase is read, since its time may have passed since the first attempt.
	id, err := store.One[int64](ctx, s.options.DB, `SELECT id FROM schedules WHERE key = ?`, request.Key)
	if errors.Is(err, sql.ErrNoRows) {
		id, err = s.add(ctx, request)
	}
	if err != nil {
		return Schedule{}, err
	}
	return s.Get(ctx, id)
}

func (s *Service) add(ctx context.Context, request Request) (id int64, err error) {
	now := s.now()
	rule, err := when.Parse(request.When, now)
	if err != nil {
		return 0, err
	}
	text, err := checkMessage(request.Message)
	if err != nil {
		return 0, err
	}
	if _, err := agent.ParseMode(string(request.MaxMode)); err != nil {
		return 0, err
	}
	target, err := s.target(ctx, request.Session)
	if err != nil {
		return 0, err
	}
	encoded, err := json.Marshal(rule)
	if err != nil {
		return 0, err
	}
	slot, _ := rule.Next(now) // Parse has checked that there is one.
	err = s.options.DB.Write(func(tx *sql.Tx) error {
		if err := checkRoom(tx, 0); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM schedules WHERE id IN
			(SELECT id FROM schedules WHERE slot = 0 ORDER BY last_at DESC, id DESC LIMIT -1 OFFSET ?)`, keptFinished)
		if err != nil {
			return err
		}
		return tx.QueryRow(`INSERT INTO schedules (session, key, rule, message, sender, max_mode, cut_off, slot, created_at, set_at)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?9, ?9) RETURNING id`,
			target.ID, request.Key, string(encoded), text, request.Sender, request.MaxMode, defaultCutOff, slot, now.UnixMilli()).Scan(&id)
	})
	if err == nil {
		s.changed()
	}
	return id, err
}

func checkMessage(message string) (string, error) {
	text := strings.TrimSpace(message)
	switch {
	case text == "":
		return "", fault.New(fault.Invalid, "The message is empty.").Fix("Say what should be done then.")
	case utf8.RuneCountInString(text) > maxMessage:
		return "", fault.New(fault.Invalid, "A scheduled message is at most %d characters.", maxMessage).Fix("Save it as a file in the folder, and name that file.")
	}
	return text, nil
}

// checkRoom fails when there is no room for a schedule beside those with another id.
func checkRoom(tx *sql.Tx, id int64) error {
	var count int
	if err := tx.QueryRow(`SELECT count(*) FROM schedules WHERE slot != 0 AND id != ?`, id).Scan(&count); err != nil || count < maxSchedules {
		return err
	}
	return fault.New(fault.Invalid, "There are already %d schedules.", maxSchedules).Fix("Delete one in Menu → Schedules.")
}

func (s *Service) target(ctx context.Context, id int64) (session.Session, error) {
	if id == 0 {
		return s.options.Assistant(ctx, agent.Owner)
	}
	return s.options.Sessions.Get(ctx, id)
}

// change runs a statement on one schedule.
func (s *Service) change(id int64, statement string, args ...any) error {
	_, err := store.Returning[int64](s.options.DB, statement+` WHERE id = ? RETURNING id`, append(args, id)...)
	if err == nil {
		s.changed()
	}
	return notFound(id, err)
}

// Delete removes a schedule. A run that the session has already taken goes on.
func (s *Service) Delete(id int64) error { return s.change(id, `DELETE FROM schedules`) }

// deleteFor removes a person's schedules in the sessions that chosen picks.
func (s *Service) deleteFor(ctx context.Context, person string, chosen func(session int64) bool) error {
	sessions, err := store.All(ctx, s.options.DB, store.Column[int64], `SELECT DISTINCT session FROM schedules WHERE sender = ?`, person)
	for _, session := range slices.DeleteFunc(sessions, func(session int64) bool { return !chosen(session) }) {
		err = errors.Join(err, s.options.DB.Exec(`DELETE FROM schedules WHERE sender = ? AND session = ?`, person, session))
		s.changed()
	}
	return err
}

// Pause holds a schedule, or lets it go on. The runs that a repeating one passed meanwhile are not made up for.
func (s *Service) Pause(ctx context.Context, id int64, paused bool) error {
	r, err := s.record(ctx, id)
	if err != nil || r.paused == paused {
		return err
	}
	if paused {
		return s.change(id, `UPDATE schedules SET paused = 1, outcome = iif(outcome = ?, ?, outcome)`, Retrying, Failed)
	}
	if now := s.now(); r.rule.Repeats() && !r.due(now).After(now) {
		r.slot, r.setAt = r.slotAfter(now), now.UnixMilli()
	}
	return s.change(id, `UPDATE schedules SET paused = 0, slot = ?, set_at = ?`, r.slot, r.setAt)
}

// SetCutOff says how many minutes late a run may still be sent.
func (s *Service) SetCutOff(id int64, minutes int) error {
	if minutes < shortestCutOff || minutes > longestCutOff {
		return fault.New(fault.Invalid, "The cut-off cannot be %d minutes.", minutes).Fix("Use %d minutes to a week.", shortestCutOff)
	}
	return s.change(id, `UPDATE schedules SET cut_off = ?`, minutes)
}

// TryNow sends the message as a run would. The next run stays as it is.
func (s *Service) TryNow(ctx context.Context, id int64) error {
	r, err := s.record(ctx, id)
	if err != nil {
		return err
	}
	queued, err := s.queued(ctx, r)
	if err != nil {
		return err
	}
	if queued {
		return fault.New(fault.Invalid, "An earlier run is still waiting, or its task has not ended.").Fix("Let it finish, or stop it in the session.")
	}
	if _, err := s.options.Runner.Send(ctx, r.session, r.post(rand.Text())); err != nil {
		return err
	}
	return s.change(id, `UPDATE schedules SET last_at = ?, outcome = ?, problem = ''`, s.options.Clock.Now().UnixMilli(), Sent)
}
