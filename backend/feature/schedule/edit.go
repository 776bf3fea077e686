package schedule

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/schedule/when"
)

// Edit is a change to a schedule. An empty When or Message stays as it is.
type Edit struct {
	When, Message string
	// MaxMode is that of whoever edits. The runs get no more, or an edit would lend them the rights of the schedule's maker.
	MaxMode agent.Mode
}

// Edit changes a schedule's time, its message or both. A new time gives a finished schedule a run again.
func (s *Service) Edit(ctx context.Context, id int64, edit Edit) (Schedule, error) {
	r, err := s.record(ctx, id)
	if err != nil {
		return Schedule{}, err
	}
	phrase, text := strings.TrimSpace(edit.When), strings.TrimSpace(edit.Message)
	if phrase == "" && text == "" {
		return Schedule{}, fault.New(fault.Invalid, "There is nothing to change.").Fix("Give a new time, a new message or both.")
	}
	if text, err = checkMessage(cmp.Or(text, r.message)); err != nil {
		return Schedule{}, err
	}
	now := s.now()
	err = s.options.DB.Write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE schedules SET message = ?, max_mode = ? WHERE id = ?`, text, r.maxMode.Lower(edit.MaxMode), id)
		if err != nil || phrase == "" {
			return err
		}
		return retime(tx, id, phrase, now)
	})
	if err != nil {
		return Schedule{}, err
	}
	s.changed()
	return s.Get(ctx, id)
}

// retime also forgets what went wrong with a run of the old time.
func retime(tx *sql.Tx, id int64, phrase string, now time.Time) error {
	rule, err := when.Parse(phrase, now)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(rule)
	if err := cmp.Or(err, checkRoom(tx, id)); err != nil {
		return err
	}
	slot, _ := rule.Next(now) // Parse has checked that there is one.
	_, err = tx.Exec(`UPDATE schedules SET rule = ?1, slot = ?2, set_at = ?3, problem = '',
		last_at = iif(outcome = ?4, last_at, 0), outcome = iif(outcome = ?4, outcome, '') WHERE id = ?5`, string(encoded), slot, now.UnixMilli(), Sent, id)
	return err
}
