package schedule

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/schedule/when"
)

const previewRuns = 3

// Schedule is a schedule as people see it. Times in words are in the profile's zone.
type Schedule struct {
	ID           int64  `json:"id"`
	Session      int64  `json:"session"`
	SessionTitle string `json:"sessionTitle"`
	Message      string `json:"message"`
	// Rule is in words, such as "Every weekday at 8:00".
	Rule string `json:"rule"`
	// When is the rule as it could be typed.
	When    string `json:"when"`
	Repeats bool   `json:"repeats"`
	Zone    string `json:"zone"`
	Paused  bool   `json:"paused"`
	// NextAt is 0, and Next is "", when no run is left.
	NextAt int64  `json:"nextAt"`
	Next   string `json:"next"`
	// Last is when the latest run had its Outcome, and Problem is why that is not Sent. All are "" before the first.
	Last          string  `json:"last"`
	Outcome       Outcome `json:"outcome"`
	Problem       string  `json:"problem"`
	CutOffMinutes int     `json:"cutOffMinutes"`
	// Cautions say what would stop a run with nobody there.
	Cautions []string `json:"cautions"`
}

// Get returns one schedule.
func (s *Service) Get(ctx context.Context, id int64) (Schedule, error) {
	r, err := s.record(ctx, id)
	if err != nil {
		return Schedule{}, err
	}
	return s.view(ctx, r, s.now())
}

// List returns one session's schedules, or all when id is 0: the soonest first, then the finished ones.
func (s *Service) List(ctx context.Context, id int64) ([]Schedule, error) {
	records, err := store.All(ctx, s.options.DB, scanRecord, selectRecord+`WHERE ?1 IN (0, session) ORDER BY id`, id)
	if err != nil {
		return nil, err
	}
	now, all := s.now(), []Schedule{}
	for _, r := range records {
		schedule, err := s.view(ctx, r, now)
		if err == nil {
			all = append(all, schedule)
		} else if fault.KindOf(err) != fault.NotFound { // Its session was deleted just now.
			return nil, err
		}
	}
	const never = 1 << 62
	slices.SortStableFunc(all, func(a, b Schedule) int { return cmp.Compare(cmp.Or(a.NextAt, never), cmp.Or(b.NextAt, never)) })
	return all, nil
}

func (s *Service) view(ctx context.Context, r record, now time.Time) (Schedule, error) {
	target, err := s.options.Sessions.Get(ctx, r.session)
	schedule := Schedule{
		ID: r.id, Session: r.session, SessionTitle: target.Title, Message: r.message, Rule: r.rule.String(), Repeats: r.rule.Repeats(),
		When: r.rule.Phrase(now.Location()), Zone: zoneName(now), Paused: r.paused, Outcome: r.outcome, Problem: r.problem, CutOffMinutes: r.cutOffMinutes, Cautions: s.cautions(r, target),
	}
	if r.slot != 0 {
		schedule.NextAt, schedule.Next = r.due(now).UnixMilli(), when.Moment(r.due(now), now)
	}
	if r.lastAt != 0 {
		schedule.Last = when.Moment(time.UnixMilli(r.lastAt), now)
	}
	return schedule, err
}

func (s *Service) cautions(r record, target session.Session) []string {
	cautions := []string{"The computer must be awake, with Sidepocket open. A run that is up to " + when.Span(r.cutOff()) + " late still goes ahead."}
	if problem := s.profile().ZoneProblem(); problem != "" && r.rule.Start == 0 {
		cautions = append(cautions, problem)
	}
	if settings := target.Settings; settings.Kind != kinds.Folder && settings.Phone != kinds.NoPhone {
		phone := "A task on the phone needs it connected."
		if !s.options.HasPIN(settings.Phone) {
			phone = "A task on the phone needs it connected and unlocked, unless you keep its PIN in Menu → Devices."
		}
		cautions = append(cautions, phone)
	}
	approvals := map[agent.Mode]string{
		agent.Plan: "The session is in Plan mode, so a run can read but not change anything.",
		agent.Ask:  "It runs in Ask mode: a step that needs approval waits until you answer.",
		agent.Auto: "A dangerous step, or a question, waits until you answer.",
	}
	return append(cautions, approvals[target.Settings.Mode.Lower(r.maxMode)])
}

// Zone is the time zone that schedules follow. Problem says why it is not the profile's, or is "".
type Zone struct {
	Name    string `json:"name"`
	Problem string `json:"problem"`
}

// Zone gives the time zone that schedules follow.
func (s *Service) Zone() Zone {
	return Zone{Name: zoneName(s.now()), Problem: s.profile().ZoneProblem()}
}

func zoneName(now time.Time) string {
	if now.Location() == time.Local {
		return now.Format("MST")
	}
	return now.Location().String()
}

// Preview is what a phrase would mean, or else its Problem, with the Readings of one that could mean several things.
type Preview struct {
	Rule     string   `json:"rule"`
	Runs     []string `json:"runs"`
	Problem  string   `json:"problem"`
	Readings []string `json:"readings"`
}

// Preview reads a phrase while it is typed.
func (s *Service) Preview(phrase string) Preview {
	now, preview := s.now(), Preview{Runs: []string{}, Readings: []string{}}
	rule, err := when.Parse(phrase, now)
	if err != nil {
		preview.Problem = err.Error()
		if readings, ok := errors.AsType[when.Readings](err); ok {
			asked, _ := errors.AsType[*fault.Error](err)
			preview.Problem, preview.Readings = asked.Cause, readings
		}
		return preview
	}
	preview.Rule = rule.String()
	for _, run := range rule.Upcoming(now, previewRuns) {
		preview.Runs = append(preview.Runs, when.Moment(run, now))
	}
	return preview
}
