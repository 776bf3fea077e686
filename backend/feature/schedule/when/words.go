package when

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/lists"
)

// String gives the rule in words, such as "Every weekday at 8:00".
func (r Rule) String() string {
	switch {
	case !r.Repeats():
		return "Once"
	case r.Every == time.Minute || r.Every == time.Hour:
		return "Every " + strings.TrimPrefix(Span(r.Every), "1 ")
	case r.Every > 0:
		return "Every " + Span(r.Every)
	case r.Cron != "":
		return "Cron " + r.Cron
	}
	times := lists.Map(r.Times, func(minutes int) string { return fmt.Sprintf("%d:%02d", minutes/60, minutes%60) })
	return "Every " + r.days() + " at " + list(times)
}

// Phrase gives the rule as it could be typed.
func (r Rule) Phrase(zone *time.Location) string {
	if r.Repeats() {
		return r.String()
	}
	slot, _ := r.Next(time.UnixMilli(0).In(zone)) // Its one run is later than that.
	return r.At(slot, zone).Format("2 Jan 2006 15:04")
}

func (r Rule) days() string {
	switch {
	case r.StepDays > 0 && r.StepDays%7 == 0:
		return fmt.Sprintf("%s on %v", strings.TrimPrefix(counted(r.StepDays/7, "week"), "1 "), r.Date.Weekday())
	case r.StepDays > 0:
		return counted(r.StepDays, "day")
	case r.Month != 0:
		return fmt.Sprintf("year on %d %v", r.MonthDay, r.Month)
	case r.MonthDay == 31:
		return "month on the last day"
	case r.MonthDay != 0:
		return fmt.Sprintf("month on day %d", r.MonthDay)
	case len(r.Weekdays)%7 == 0:
		return "day"
	case slices.Equal(r.Weekdays, workdays()):
		return "weekday"
	}
	var names []string
	for i := range time.Weekday(7) {
		if weekday := (i + 1) % 7; slices.Contains(r.Weekdays, weekday) {
			names = append(names, weekday.String())
		}
	}
	return list(names)
}

func list(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

func counted(count int, unit string) string {
	if count == 1 {
		return "1 " + unit
	}
	return fmt.Sprintf("%d %ss", count, unit)
}

// Span gives a length of time in words, such as "2 hours 30 minutes".
func Span(d time.Duration) string {
	var parts []string
	for i, count := range []time.Duration{d / time.Hour, d / time.Minute % 60, d / time.Second % 60} {
		if count > 0 {
			parts = append(parts, counted(int(count), []string{"hour", "minute", "second"}[i]))
		}
	}
	return strings.Join(parts, " ")
}

// Moment gives a time as it is said at now, such as "tomorrow at 9:00".
func Moment(at, now time.Time) string {
	at = at.In(now.Location())
	date, near := map[time.Duration]string{-day: "yesterday", 0: "today", day: "tomorrow"}[dateOf(at).Sub(dateOf(now))]
	if !near {
		date = strings.TrimSuffix(at.Format("Mon 2 Jan 2006"), now.Format(" 2006"))
	}
	return fmt.Sprintf("%s at %d:%02d", date, at.Hour(), at.Minute())
}

// Stamp gives a time in full, for words that are read later.
func Stamp(at time.Time) string { return at.Format("Mon 2 Jan 2006 15:04 MST") }
