package when

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"sidepocket/backend/base/fault"
)

const (
	shortestInterval = time.Minute
	longestWait      = 5 * 366 * day

	count = `\d+(?:[.,]\d+)?|half an?|half|an?|other|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve`
	unit  = `seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|wks?|w`
	// The last digits of 1h30 are minutes.
	duration = `(?:(?:` + count + `) ?(?:` + unit + `)(?:,? and |,? )?)*(?:\d+h\d\d|(?:` + count + `)[ -]?(?:` + unit + `))`
)

var (
	later = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:in|after) (` + duration + `)|(` + duration + `) (?:from now|later))$`)
	})
	interval = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:@?every|each) (` + duration + `|second|minute|hour)|hourly)( (?:on|at|from|between|during) (?:\d|week|work|` + weekday + `).*)?$`)
	})
	term   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(` + count + `)[ -]?(` + unit + `|$)`) })
	inDays = regexp.MustCompile(`^(?:` + count + `) ?(?:days?|d|weeks?|wks?|w)$`)
)

// parseDuration reads "in 30m" and "every 2h", which count real time.
func parseDuration(text string, now time.Time) (Rule, error) {
	if match := later().FindStringSubmatch(text); match != nil {
		wait, err := length(match[1] + match[2])
		wait = max(wait, time.Second)
		return Rule{Start: now.Add(wait).UnixMilli(), Wait: wait}, err
	}
	match := interval().FindStringSubmatch(text)
	// Whole days keep to a time of day.
	if match == nil || inDays.MatchString(match[1]) {
		return Rule{}, errUnknown
	}
	if match[2] != "" {
		return Rule{}, fault.New(fault.Invalid, "An interval cannot be kept to certain days or hours.").
			Fix("Use a cron line: `0 9-17/2 * * 1-5` is every 2 hours from 9:00 to 17:00 on weekdays.")
	}
	span := match[1]
	switch span {
	case "":
		span = "1h"
	case "second", "minute", "hour":
		span = "1 " + span
	}
	every, err := length(span)
	if err == nil && every < shortestInterval {
		err = fault.New(fault.Invalid, "`%s` is too often.", text).Fix("The shortest interval is one minute.")
	}
	return Rule{Start: now.Add(every).UnixMilli(), Every: every}, err
}

func length(text string) (time.Duration, error) {
	seconds := 0.0
	for _, match := range term().FindAllStringSubmatch(strings.ReplaceAll(text, " and ", " "), -1) {
		units := map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day, 'w': 7 * day}
		seconds += amount(match[1]) * units[(match[2] + "m")[0]].Seconds()
	}
	if seconds > longestWait.Seconds() {
		return 0, fault.New(fault.Invalid, "`%s` is too long.", text).Fix("The longest wait is five years.")
	}
	return time.Duration(seconds+0.5) * time.Second, nil
}

// amount reads what count matched. Nothing is one.
func amount(text string) float64 {
	switch {
	case strings.HasPrefix(text, "half"):
		return 0.5
	case text == "other":
		return 2
	case text != "" && text[0] <= '9':
		value, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64) // One out of range is infinite, and refused.
		return value
	}
	return float64(max(slices.Index(strings.Fields("zero one two three four five six seven eight nine ten eleven twelve"), text), 1))
}
