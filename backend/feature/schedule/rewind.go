package schedule

import (
	"context"
	"time"

	"sidepocket/backend/base/store"
	"sidepocket/backend/core/session/sessiondb"
	"sidepocket/backend/feature/schedule/when"
)

const (
	// drift is a change of the clock that is simply waited out.
	drift = time.Minute
	// fixedDrift is that for fixed times of day, so that a clock which was an hour fast does not bring a run twice.
	fixedDrift = 3 * time.Hour
)

// rewind chooses the next runs anew where they were chosen by a clock that has since been set back.
// That also brings back a single run which the wrong clock made seem missed.
func (s *Service) rewind(ctx context.Context) error {
	records, err := store.All(ctx, s.options.DB, scanRecord, selectRecord+`WHERE set_at > ? AND (slot != 0 OR outcome = ?)`,
		s.options.Clock.Now().Add(drift).UnixMilli(), Missed)
	if err != nil || len(records) == 0 {
		return err
	}
	now := s.now()
	for _, r := range records {
		if r.rule.AtFixedTimes() && r.slot != 0 && r.setAt < now.Add(fixedDrift).UnixMilli() {
			continue
		}
		next := r.slotAfter(now)
		if r.rule.Wait > 0 {
			next = min(next, when.Slot(now.Add(r.rule.Wait).UnixMilli()))
		}
		// A run that is due stays.
		if r.slot != 0 && (next == 0 || next > r.slot) {
			next = r.slot
		}
		err := s.options.DB.Exec(`UPDATE schedules SET slot = ?1, set_at = ?2, rewinds = rewinds + 1, last_at = iif(last_at > ?2, 0, last_at),
			outcome = iif(last_at > ?2, '', outcome), problem = iif(last_at > ?2, '', problem) WHERE id = ?3 AND set_at = ?4`, next, now.UnixMilli(), r.id, r.setAt)
		if err != nil {
			return err
		}
		s.options.Events.Publish(Changed{})
	}
	return nil
}

// postedAt is when the inbox took the run that is due, or 0.
func (s *Service) postedAt(ctx context.Context, r record, now time.Time) (int64, error) {
	posted, err := sessiondb.PostedAt(ctx, s.options.DB, r.key(r.run()))
	if posted != 0 || err != nil || r.rewinds == 0 || now.Sub(r.due(now)) <= drift {
		return posted, err
	}
	// The clock has jumped over the slot, so it may be the setting back that was wrong, as after a flat battery.
	r.rewinds--
	return sessiondb.PostedAt(ctx, s.options.DB, r.key(r.run()))
}
