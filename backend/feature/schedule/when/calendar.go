package when

import (
	"cmp"
	"slices"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/lists"
)

// smallHours is the minute up to which "Friday night" goes on into Saturday.
const smallHours = 5 * 60

// rule turns what a calendar phrase said into its rule.
func (p *phrase) rule() (Rule, error) {
	fits := map[string]bool{
		"":      !p.repeats || (p.date.IsZero() && p.monthDay == 0),
		"day":   true,
		"week":  p.date.IsZero() && p.monthDay == 0,
		"month": p.date.IsZero() && p.weekdays == nil && p.month == 0,
		"year":  p.month != 0 && p.year == 0,
	}
	if !fits[p.period] {
		return Rule{}, errUnknown
	}
	times, err := p.minutes()
	if err != nil {
		return Rule{}, err
	}
	rule := Rule{Times: times, Weekdays: p.weekdays, MonthDay: p.monthDay, Month: time.Month(p.month)}
	switch {
	case !p.repeats:
		return p.once(rule)
	case p.period == "month":
		rule.MonthDay = cmp.Or(p.monthDay, p.now.Day())
	case p.period == "week" && p.weekdays == nil:
		rule.Weekdays = []time.Weekday{p.now.Weekday()}
	}
	if p.part == "night" && slices.Max(times) < smallHours {
		rule.Weekdays = lists.Map(rule.Weekdays, func(weekday time.Weekday) time.Weekday { return (weekday + 1) % 7 })
		slices.Sort(rule.Weekdays)
	}
	if p.step <= 1 {
		return rule, nil
	}
	if len(rule.Weekdays) > 1 {
		return Rule{}, fault.New(fault.Invalid, "Every few weeks works for one weekday.").Fix("Make a schedule for each day.")
	}
	stepped := Rule{Times: times, Date: p.firstDate(rule), StepDays: p.step}
	if p.period == "week" {
		stepped.StepDays *= 7
	}
	return stepped, nil
}

// once pins a phrase that does not repeat to its date: the one that it names, else the first that fits.
func (p *phrase) once(pattern Rule) (Rule, error) {
	if len(pattern.Times) > 1 {
		return Rule{}, fault.New(fault.Invalid, "`%s` has several times, and does not repeat.", p.text).Fix("Begin with `every day`, or make a schedule for each.")
	}
	date := p.date
	switch {
	case p.year != 0:
		date = time.Date(p.year, pattern.Month, p.monthDay, 0, 0, 0, 0, time.UTC)
	case date.IsZero():
		date = p.firstDate(pattern)
	}
	if p.monthDay != 0 && p.weekdays != nil && date.Weekday() != p.weekdays[0] {
		return Rule{}, fault.New(fault.Invalid, "%s is a %v, not a %v.", date.Format("2 January 2006"), date.Weekday(), p.weekdays[0]).Fix("Give only the date or the weekday.")
	}
	// The small hours of a night, and today's midnight, belong to the date after.
	minutes := pattern.Times[0]
	if (p.part == "night" && p.hasDays && minutes < smallHours) || (minutes == 0 && p.date.Equal(dateOf(p.now))) {
		date = date.Add(day)
	}
	return Rule{Times: pattern.Times, Date: date}, nil
}

func (p *phrase) firstDate(pattern Rule) time.Time {
	slot, _ := pattern.Next(p.now) // Every pattern of weekdays or days of the month comes round.
	return dateOf(time.UnixMilli(int64(slot)).UTC())
}
