// Package when reads time phrases as people type them, and works out when they next come round.
package when

import (
	"slices"
	"time"
)

const (
	day = 24 * time.Hour
	// horizon is how many days ahead a run is looked for. Eight years can pass between two 29ths of February.
	horizon = 9 * 366
)

// Rule is a phrase with "tomorrow" and "in an hour" pinned down. Its JSON form is what the database stores.
// It counts real time when Start is set, and otherwise follows the wall clock of whatever zone it is asked about.
type Rule struct {
	// Start is the first run, in Unix milliseconds, and Every the time from each run to the next, or 0.
	Start int64         `json:"start,omitempty"`
	Every time.Duration `json:"every,omitempty"`
	// Wait is how long after it was typed a single run was to come, if it was given that way.
	Wait time.Duration `json:"wait,omitempty"`

	Cron string `json:"cron,omitempty"`

	// Times are minutes after midnight, in order, on each day that the fields below allow.
	Times []int `json:"times,omitempty"`
	// Date is the only day, or with StepDays one of them. It is midnight in UTC.
	Date     time.Time      `json:"date,omitzero"`
	StepDays int            `json:"stepDays,omitempty"`
	Weekdays []time.Weekday `json:"weekdays,omitempty"`
	// MonthDay stands for the last day in a month that is too short.
	MonthDay int        `json:"monthDay,omitempty"`
	Month    time.Month `json:"month,omitempty"`
}

// Slot names one run of a rule. For a wall-clock rule it is the clock's reading, so it stays the same in every zone.
type Slot int64

// Repeats reports whether the rule has more than one run.
func (r Rule) Repeats() bool {
	return r.Every > 0 || r.StepDays > 0 || (r.Start == 0 && r.Date.IsZero())
}

// At is the moment of a run.
func (r Rule) At(slot Slot, zone *time.Location) time.Time {
	if r.Start != 0 {
		return time.UnixMilli(int64(slot)).In(zone)
	}
	return onWall(time.UnixMilli(int64(slot)), zone)
}

// Next finds the first run later than after, by the clocks of after's zone.
func (r Rule) Next(after time.Time) (Slot, bool) {
	if r.Start != 0 {
		passed, every := after.UnixMilli()-r.Start, r.Every.Milliseconds()
		if every == 0 {
			return Slot(r.Start), passed < 0
		}
		// The runs go on before Start too, which may have been taken from a clock that was ahead.
		return Slot(after.UnixMilli() + every - (passed%every+every)%every), true
	}
	times, runsOn := r.Times, r.runsOn
	if r.Cron != "" {
		line, err := parseCron(r.Cron)
		if err != nil {
			return 0, false
		}
		times, runsOn = line.times(), line.runsOn
	}
	// From yesterday, whose last hour a change of the clocks may have moved into today.
	date := dateOf(after).Add(-day)
	if r.Date.After(date) && r.StepDays == 0 {
		date = r.Date
	}
	var best, bestWall time.Time
	for range horizon {
		if !best.IsZero() && date.After(dateOf(best)) {
			break
		}
		if runsOn(date) {
			// A time that was moved forward may land after later ones, so all are tried.
			for _, minutes := range times {
				wall := date.Add(time.Duration(minutes) * time.Minute)
				if at := onWall(wall, after.Location()); at.After(after) && (best.IsZero() || at.Before(best)) {
					best, bestWall = at, wall
				}
			}
		}
		date = date.Add(day)
	}
	return Slot(bestWall.UnixMilli()), !best.IsZero()
}

// AtFixedTimes reports whether the rule names a few times of day, and not a wait or a pace.
func (r Rule) AtFixedTimes() bool {
	if line, err := parseCron(r.Cron); r.Cron != "" && err == nil {
		return len(line.times()) < 24
	}
	return r.Start == 0
}

// Upcoming lists the next runs, at most count of them.
func (r Rule) Upcoming(after time.Time, count int) (runs []time.Time) {
	for len(runs) < count {
		slot, ok := r.Next(after)
		if !ok {
			break
		}
		after = r.At(slot, after.Location())
		runs = append(runs, after)
	}
	return runs
}

func (r Rule) runsOn(date time.Time) bool {
	switch {
	case r.StepDays > 0:
		return int(date.Sub(r.Date)/day)%r.StepDays == 0
	case !r.Date.IsZero():
		return date.Equal(r.Date)
	case r.MonthDay > 0:
		last := time.Date(date.Year(), date.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day()
		return date.Day() == min(r.MonthDay, last) && (r.Month == 0 || r.Month == date.Month())
	}
	return len(r.Weekdays) == 0 || slices.Contains(r.Weekdays, date.Weekday())
}

// onWall finds when a zone's clocks show what wall shows in UTC: the first time for a reading that is repeated, and
// later by the length of the gap for one that is skipped. time.Date promises neither.
func onWall(wall time.Time, zone *time.Location) time.Time {
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offsetAt(wall.Add(-day)), offsetAt(wall.Add(day))
	if offsetAt(wall.Add(-before)) != before && offsetAt(wall.Add(-after)) == after {
		return wall.Add(-after).In(zone)
	}
	return wall.Add(-before).In(zone)
}

// dateOf is the date that t's zone shows, as midnight in UTC, where every day is 24 hours long.
func dateOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}
