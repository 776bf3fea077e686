package when

import (
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
)

// timeOfDay is a time as it was typed.
type timeOfDay struct {
	hour, minute int
	// half is "am", "pm" or "".
	half string
	// exact is true for what can only be the 24-hour clock, and bare for an hour with no minutes.
	exact, bare bool
	midnight    bool
	from, to    int
}

func (p *phrase) readTime(m []string) bool {
	listed := m[1] != "" || strings.HasSuffix(strings.TrimRight(p.text[:p.from], " "), ",")
	if len(p.times) > 0 && !listed {
		return false
	}
	t := timeOfDay{hour: number(m[3]), minute: number(m[4]), bare: m[4] == "", from: p.from + strings.Index(m[0], m[2]+m[3]), to: p.to}
	t.exact = m[2] != "" || m[6] != "" || strings.HasPrefix(m[3], "0") || t.hour > 12
	switch {
	case m[2] == "noon" || m[2] == "midday":
		t.hour = 12
	case m[2] == "midnight":
		t.midnight, t.from = true, p.from+strings.IndexAny(m[0][len(m[1]):], "1m")+len(m[1]) // With the 12 of "12 midnight".
	case m[5] == "am" || m[5] == "pm":
		t.half = m[5]
	}
	// Alone, "2h" is a wait as much as a time.
	if m[6] != "" && t.from == 0 && t.to == len(p.text) && t.hour < 24 {
		p.fail(ask(fmt.Sprintf("`%s` could be a wait or a time of day.", p.text), "in "+p.text, "at "+p.text))
	}
	p.times = append(p.times, t)
	return true
}

func (p *phrase) readPart(m []string) bool {
	// In "8:00 morning brief" it begins the message.
	if p.part != "" || (m[1] == "" && len(p.times) > 0) {
		return false
	}
	p.part = m[2]
	switch {
	case m[1] == "this " || m[1] == "to":
		p.date = dateOf(p.now)
		return p.claimDays()
	case m[1] == "every " || m[1] == "each " || m[3] != "":
		p.repeats = true
	}
	return true
}

// minutes gives the phrase's times as minutes after midnight, in order.
func (p *phrase) minutes() (all []int, err error) {
	if len(p.times) == 0 {
		usual := map[string]string{"": " 9:00", "morning": " 9:00", "afternoon": " 15:00", "evening": " 19:00", "night": " 21:00"}
		return nil, ask(fmt.Sprintf("`%s` has no time of day.", p.text), p.text+usual[p.part])
	}
	for _, t := range p.times {
		hour, typed := t.hour, p.text[t.from:t.to]
		switch {
		case hour > 23 || t.minute > 59 || (t.half == "am" && hour > 12) || (t.half == "pm" && hour == 0):
			return nil, fault.New(fault.Invalid, "`%s` is not a time of day.", typed).Fix("Write it as `7pm` or `19:00`.")
		case t.midnight && p.hasDays && p.period != "day" && p.part != "night" && p.part != "morning" && !p.date.Equal(dateOf(p.now)):
			return nil, ask("`midnight` could be the start of that day or its end.", p.with(t.from, t.to, "0:00"), p.with(t.from, t.to, "23:59"))
		case t.half == "pm":
			hour = hour%12 + 12
		case t.half == "am":
			hour %= 12
		case t.exact:
		case p.part == "morning" || (p.part == "night" && hour%12 < 5):
			hour %= 12
		case p.part != "":
			hour = hour%12 + 12
		case t.bare:
			return nil, ask(fmt.Sprintf("`%s` could be morning or evening.", typed),
				p.with(t.from, t.to, fmt.Sprintf("%dam", hour)), p.with(t.from, t.to, fmt.Sprintf("%dpm", hour)))
		}
		all = append(all, hour*60+t.minute)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}
