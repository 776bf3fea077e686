package spend

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/people/peopledb"
	"sidepocket/backend/core/session/sessiondb"
)

const highestLimit = 1_000_000

// LimitTopic is the sort of the notice that stands from when a limit is reached until it is changed.
const LimitTopic = "limit"

// SessionTotals is a subquery for what sessions have spent with those under them, and their limits. A session may have no row.
const SessionTotals = `(SELECT id, spent, spend_limit FROM session_totals)`

// LimitsChanged is published when the owner changes a limit.
type LimitsChanged struct {
	// Session is 0 when it was a person's.
	Session int64 `json:"session"`
}

// EventName implements event.Event.
func (LimitsChanged) EventName() string { return "limits" }

// Service keeps the limits, and reports what was spent.
type Service struct {
	deps.Base
}

// Limit is the most that may be spent, in billionths of a dollar. It is not valid where there is none.
type Limit struct{ sql.NullInt64 }

// A comma is either the decimal mark or stands between thousands, and anything else with one is a slip.
var (
	commaAsPoint   = regexp.MustCompile(`^\d*,\d{1,2}$`)
	commaAsGrouper = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)
)

// ParseLimit reads dollars as people type them: 5, $5.00, 2,50 or 1,000. "none" and "" are no limit.
func ParseLimit(text string) (Limit, error) {
	typed := strings.TrimSpace(text)
	if typed == "" || strings.EqualFold(typed, "none") {
		return Limit{}, nil
	}
	digits := strings.TrimSpace(strings.Trim(typed, "$"))
	if commaAsPoint.MatchString(digits) {
		digits = strings.Replace(digits, ",", ".", 1)
	} else if commaAsGrouper.MatchString(digits) {
		digits = strings.ReplaceAll(digits, ",", "")
	}
	dollars, err := strconv.ParseFloat(digits, 64)
	if err != nil || strings.Trim(digits, "0123456789.") != "" || dollars > highestLimit {
		return Limit{}, fault.New(fault.Invalid, "%q is not a limit.", typed).Fix("Give dollars, up to a million, as in 5 or 0.50; or none.")
	}
	return Limit{sql.NullInt64{Int64: int64(math.Round(dollars * 1e9)), Valid: true}}, nil
}

// Format writes an amount as $5.00, with more digits only where cents would hide some.
func Format(billionths int64) string {
	fraction := fmt.Sprintf("%09d", billionths%1e9)
	return fmt.Sprintf("$%d.%s%s", billionths/1e9, fraction[:2], strings.TrimRight(fraction[2:], "0"))
}

// SetSessionLimit bounds a session with all the sessions under it.
func (s *Service) SetSessionLimit(id int64, limit Limit) error {
	err := s.DB.Write(func(tx *sql.Tx) error { return LimitSession(tx, id, limit) })
	if errors.Is(err, sql.ErrNoRows) {
		return fault.New(fault.NotFound, "There is no session %d.", id).Fix("Run `sidepocket sessions` to list them.")
	}
	return s.changed(id, "", err)
}

// LimitSession stores a session's limit as part of a larger change. Unlike SetSessionLimit, it wakes no held work.
func LimitSession(tx *sql.Tx, id int64, limit Limit) error {
	return tx.QueryRow(`INSERT INTO session_totals (id, spend_limit) SELECT id, ? FROM `+sessiondb.Titles+` WHERE id = ?
		ON CONFLICT DO UPDATE SET spend_limit = excluded.spend_limit, limit_told = 0 RETURNING id`, limit, id).Scan(&id)
}

// SetPersonLimit bounds all that a person has paid and will pay.
func (s *Service) SetPersonLimit(person string, limit Limit) error {
	return s.changed(0, person, s.DB.Write(func(tx *sql.Tx) error { return LimitPerson(tx, person, limit) }))
}

// LimitPerson is LimitSession for a person.
func LimitPerson(tx *sql.Tx, person string, limit Limit) error {
	_, err := tx.Exec(`INSERT INTO payers (id, spend_limit) VALUES (?, ?)
		ON CONFLICT DO UPDATE SET spend_limit = excluded.spend_limit, limit_told = 0`, person, limit)
	return err
}

// topicOf names a session's limit, or with 0 a payer's.
func topicOf(session int64, payer string) string {
	if session == 0 {
		return LimitTopic + "/person/" + payer
	}
	return fmt.Sprint(LimitTopic, "/session/", session)
}

func (s *Service) changed(session int64, payer string, err error) error {
	if err == nil {
		s.Notices.Withdraw(topicOf(session, payer))
		s.Events.Publish(LimitsChanged{Session: session})
	}
	return err
}

// Reached is a limit that has been reached, and the error that says so. Its kind is fault.Limit.
type Reached struct {
	error
	cause string
	// session is 0 when the limit is payer's.
	session int64
	payer   string
	// at is the session whose work met it.
	at int64
}

func (r Reached) Unwrap() error { return r.error }

// Check returns a Reached when no request may start in a session for a payer.
func Check(ctx context.Context, q store.Querier, session int64, payer string) error {
	return checkWith(ctx, q, session, payer, 0)
}

// CheckRequest is Check for a request to a model, which has cost pending so far. A model with no price could pass any limit unseen, so it is refused under one.
func CheckRequest(ctx context.Context, q store.Querier, session int64, payer string, model agent.ModelInfo, pending int64) error {
	if model.Price != nil {
		return checkWith(ctx, q, session, payer, pending)
	}
	if err := checkWith(ctx, q, session, payer, highestLimit*1e9); fault.KindOf(err) != fault.Limit {
		return err
	}
	return fault.New(fault.NoModel, "%s has no known price, so it cannot be used under a spend limit.", model.Ref).
		Fix("The owner can give it a price, 0 if it is free, under Menu → Providers → Models or in the setting modelOverrides, or choose another model.")
}

// checkWith is Check with a cost that is not in the ledger yet.
func checkWith(ctx context.Context, q store.Querier, session int64, payer string, pending int64) error {
	var (
		reached = Reached{payer: payer, at: session}
		name    string
		limit   int64
	)
	err := q.QueryRowContext(ctx, `SELECT id, title, spend_limit FROM `+sessiondb.Lineage+` JOIN session_totals USING (id) WHERE spent + ?3 >= spend_limit
		UNION ALL SELECT 0, ifnull((SELECT name FROM `+peopledb.Invited+` WHERE id = ?2), 'The owner'), spend_limit FROM payers WHERE id = ?2 AND spent + ?3 >= spend_limit
		LIMIT 1`, session, payer, pending).Scan(&reached.session, &name, &limit)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	case reached.session != 0:
		name = "The session " + notice.Title(name)
	}
	reached.cause = fmt.Sprintf("%s has reached the spend limit of %s.", name, Format(limit))
	reached.error = reached.With("The owner can raise it in Menu → Spend, and the work then goes on.")
	return reached
}

// With is the error with another remedy, for work that is not held.
func (r Reached) With(remedy string) error {
	return fault.New(fault.Limit, "%s", r.cause).Fix("%s", remedy)
}

// Warn tells the owner, and those who view the session, of a limit that holds work.
func (s *Service) Warn(reached Reached) {
	s.warnOnce(reached, cmp.Or(reached.session, reached.at), reached.Error())
}

// WarnOwner tells the owner alone of a limit that has turned someone away, who has had an answer of their own.
func (s *Service) WarnOwner(reached Reached) {
	s.warnOnce(reached, 0, reached.With("A request was turned away, and is not kept. You can raise the limit in Menu → Spend.").Error())
}

// warnOnce gives a limit one notice, however much work it stops.
func (s *Service) warnOnce(reached Reached, session int64, words string) {
	table, id := "session_totals", any(reached.session)
	if reached.session == 0 {
		table, id = "payers", reached.payer
	}
	_, err := store.Returning[int64](s.DB, `UPDATE `+table+` SET limit_told = 1 WHERE id = ? AND NOT limit_told RETURNING 1`, id)
	if err == nil {
		s.Notices.Post(notice.Notice{Level: notice.Warning, Session: session, Topic: topicOf(reached.session, reached.payer), Message: words})
	}
}
