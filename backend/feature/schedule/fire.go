package schedule

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/feature/schedule/when"
)

// maxRetries is how often a failed Send is tried again, a minute apart.
const maxRetries = 15

// verdict is what became of a run that was due.
type verdict struct {
	outcome Outcome
	problem string
	// at is when, and the schedule goes on with its first run later than resume.
	at, resume time.Time
}

// fire sends a run that is due, and then moves the schedule on. The post's key is the schedule and its slot, so a crash
// between the two sends nothing twice. It reports false when the run is to be tried again.
func (s *Service) fire(ctx context.Context, r record, now time.Time, failures int) (settled bool) {
	v, err := s.send(ctx, r, now)
	if err != nil {
		if errors.Is(ctx.Err(), context.Canceled) {
			return false
		}
		if ctx.Err() != nil {
			err = fault.New(fault.Failed, "The session did not take the message in time.").Fix("Check its phone and its model.")
		}
		v = verdict{outcome: Retrying, problem: s.options.DB.Explain(err).Error(), at: now, resume: now}
		if failures >= maxRetries || now.Add(retryEvery).Sub(r.due(now)) > r.cutOff() {
			v.outcome = Failed
		}
	}
	next := r.slot
	switch {
	case v.outcome == Retrying:
	case v.outcome == Missed || r.rule.Repeats():
		next = r.slotAfter(v.resume.In(now.Location()))
	default:
		next = 0
	}
	err = s.change(r.id, `UPDATE schedules SET slot = iif(slot = ?, ?, slot), set_at = ?, last_at = ?, outcome = ?, problem = ?`,
		r.slot, next, now.UnixMilli(), v.at.UnixMilli(), v.outcome, v.problem)
	switch {
	case err == nil:
		s.tell(r, v, now)
	case fault.KindOf(err) != fault.NotFound && failures == 0:
		s.options.Notices.Post(notice.Notice{Level: notice.Error, Message: "A schedule cannot be saved. " + err.Error()})
	}
	return err == nil && v.outcome != Retrying
}

func (s *Service) send(ctx context.Context, r record, now time.Time) (verdict, error) {
	due := r.due(now)
	posted, err := s.postedAt(ctx, r, now)
	if err != nil {
		return verdict{}, err
	}
	if posted != 0 {
		return verdict{outcome: Sent, at: time.UnixMilli(posted), resume: time.UnixMilli(max(posted, due.UnixMilli()))}, nil
	}
	if now.Sub(due) > r.cutOff() {
		// A later run that is still within the cut-off comes due in its place.
		v := verdict{outcome: Missed, at: due, resume: now.Add(-r.cutOff() - time.Millisecond)}
		v.problem = fmt.Sprintf("It was more than %s late: the computer was asleep, Sidepocket was closed, or the schedule was paused.", when.Span(r.cutOff()))
		if r.outcome == Retrying {
			v.outcome, v.problem = Failed, r.problem
		}
		return v, nil
	}
	queued, err := s.queued(ctx, r)
	if err != nil || queued {
		return verdict{outcome: Skipped, problem: "An earlier run is still waiting in the session's queue, or its task has not ended.", at: now, resume: now}, err
	}
	_, err = s.options.Runner.Send(ctx, r.session, r.post(r.run()))
	return verdict{outcome: Sent, at: now, resume: now}, err
}

// tell lets the person know of a run that did not happen. Of several skipped in a row, they hear of the first.
func (s *Service) tell(r record, v verdict, now time.Time) {
	words := map[Outcome]string{Missed: "was missed", Skipped: "was skipped", Failed: "could not be sent"}[v.outcome]
	if words == "" || (v.outcome == Skipped && r.outcome == Skipped) {
		return
	}
	s.options.Notices.Warn(r.session, fmt.Sprintf("The run of %s for %s %s. %s", notice.Title(r.message), when.Stamp(r.due(now)), words, v.problem))
}
