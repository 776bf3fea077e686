package schedule

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/core/session/sessiondb"
	"sidepocket/backend/feature/schedule/when"
)

// Outcome is what became of a run. How the work then went is the session's to tell.
type Outcome string

// The outcomes.
const (
	Sent   Outcome = "sent"
	Missed Outcome = "missed"
	// Skipped is a run whose predecessor was still waiting.
	Skipped  Outcome = "skipped"
	Retrying Outcome = "retrying"
	Failed   Outcome = "failed"
)

// record is a row of the table.
type record struct {
	id, session     int64
	rule            when.Rule
	message, sender string
	maxMode         agent.Mode
	cutOffMinutes   int
	paused          bool
	slot            when.Slot
	lastAt, setAt   int64
	rewinds         int
	outcome         Outcome
	problem         string
}

const selectRecord = `SELECT id, session, rule, message, sender, max_mode, cut_off, paused, slot, last_at, outcome, problem, set_at, rewinds FROM schedules `

func scanRecord(row store.Row) (r record, err error) {
	var rule []byte
	err = row.Scan(&r.id, &r.session, &rule, &r.message, &r.sender, &r.maxMode, &r.cutOffMinutes, &r.paused, &r.slot, &r.lastAt, &r.outcome, &r.problem, &r.setAt, &r.rewinds)
	if err == nil {
		err = json.Unmarshal(rule, &r.rule)
	}
	return r, err
}

func (s *Service) record(ctx context.Context, id int64) (record, error) {
	r, err := scanRecord(s.options.DB.QueryRowContext(ctx, selectRecord+`WHERE id = ?`, id))
	return r, notFound(id, err)
}

func notFound(id int64, err error) error {
	return store.IfMissing(err, fault.New(fault.NotFound, "There is no schedule %d here.", id).Fix("List the schedules to see their numbers."))
}

func (r record) due(now time.Time) time.Time { return r.rule.At(r.slot, now.Location()) }

func (r record) cutOff() time.Duration { return time.Duration(r.cutOffMinutes) * time.Minute }

// slotAfter is the first run later than a moment, or 0.
func (r record) slotAfter(moment time.Time) when.Slot {
	if slot, ok := r.rule.Next(moment); ok {
		return slot
	}
	return 0
}

// key is the idempotency key of one of the schedule's runs.
func (r record) key(run any) string { return fmt.Sprintf("schedule:%d:%v", r.id, run) }

// run names the next run in its key. A slot that came while the clock was ahead comes again, under another name.
func (r record) run() string {
	return strings.TrimSuffix(fmt.Sprintf("%d+%d", r.slot, r.rewinds), "+0")
}

func (r record) post(run any) session.Post {
	return session.Post{Key: r.key(run), Sender: r.sender, Via: message.ViaSchedule, MaxMode: r.maxMode, Text: r.message}
}

// queued reports whether one of the schedule's runs is still waiting: in the inbox, or as a task that it started,
// since the Assistant's inbox is free again at once.
func (s *Service) queued(ctx context.Context, r record) (bool, error) {
	return sessiondb.Pending(ctx, s.options.DB, r.session, r.key("*"))
}
