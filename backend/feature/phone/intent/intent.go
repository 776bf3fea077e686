// Package intent turns a few words into one of Android's standard intents. None of them sends or calls:
// the action is always one of this package's, and what was given is only ever data.
package intent

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"sidepocket/backend/base/safetext"
)

const (
	action     = "android.intent.action."
	alarmExtra = "android.intent.extra.alarm."
	// longest keeps a command within what adb carries, with every byte escaped.
	longest = 2000
)

// Intent is ready for `am start`.
type Intent struct {
	// Words is the command's arguments, not yet quoted.
	Words []string
	// Begin and End are an event's times on the wall clock, as if in UTC. The phone's zone makes instants of them.
	Begin, End time.Time
	// Done says what starting it has done, and what it has not.
	Done string
}

var kinds = map[string]func(target, text string) (Intent, error){
	"link": link, "settings": settings, "dial": dial, "message": message, "contact": contact, "alarm": alarm, "timer": timer,
	"event": event, "map": place, "camera": camera, "downloads": downloads,
}

// New makes the intent of a kind. target says where or when, and text is what is to be filled in.
func New(kind, target, text string) (Intent, error) {
	build := kinds[strings.ToLower(strings.TrimSpace(kind))]
	switch {
	case build == nil:
		return Intent{}, fmt.Errorf("the kind is one of %s", names(kinds))
	case utf8.RuneCountInString(target+text) > longest || strings.ContainsRune(target+text, 0):
		return Intent{}, fmt.Errorf("target and text hold at most %d characters together, and no NUL", longest)
	}
	return build(strings.TrimSpace(target), text)
}

func names[V any](table map[string]V) string {
	return strings.Join(slices.Sorted(maps.Keys(table)), ", ")
}

func quoted(text string) string { return safetext.Quoted(text, safetext.DefaultMax) }

func of(done, name string, words ...string) Intent {
	return Intent{Done: done, Words: append([]string{"-a", name}, words...)}
}

// with adds a text extra, unless it is empty.
func (i Intent) with(name, text string) Intent {
	if text != "" {
		i.Words = append(i.Words, "--es", name, text)
	}
	return i
}

var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:(?:\D|$)|^[A-Za-z]+:\d{6}`)

// link takes only web addresses, since an app's own scheme may place a call.
func link(target, _ string) (Intent, error) {
	if !scheme.MatchString(target) {
		target = "https://" + target
	}
	address, err := url.Parse(target)
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Hostname() == "" || address.User != nil {
		return Intent{}, errors.New("a link is an http or https address, with no user name in it")
	}
	address.RawQuery = strings.ReplaceAll(address.RawQuery, " ", "%20")
	return of("Opened "+quoted(target)+".", action+"VIEW", "-c", "android.intent.category.BROWSABLE", "-d", address.String()), nil
}

var phoneNumber = regexp.MustCompile(`^\+?\d{1,20}$`)

// number leaves out * and #: a dialler runs some of those codes as soon as they are entered.
func number(target string) (string, error) {
	bare := strings.NewReplacer(" ", "", "\u00a0", "", "-", "", ".", "", "(", "", ")", "").Replace(target)
	if !phoneNumber.MatchString(bare) {
		return "", errors.New("the target is a phone number, in digits. For a name, look in the app")
	}
	return bare, nil
}

func dial(target, _ string) (Intent, error) {
	to, err := number(target)
	return of("Opened the dialler with "+to+". No call was made.", action+"DIAL", "-d", "tel:"+to), err
}

func message(target, text string) (Intent, error) {
	to, err := number(target)
	return of("Opened a message to "+to+". It is not sent yet.", action+"SENDTO", "-d", "smsto:"+to).with("sms_body", text), err
}

func contact(target, name string) (made Intent, err error) {
	if target != "" {
		_, err = number(target)
	}
	return of("Opened a new contact. It is not saved yet.", action+"INSERT", "-t", "vnd.android.cursor.dir/contact").with("name", name).with("phone", target), err
}

func place(target, _ string) (Intent, error) {
	if target == "" {
		return Intent{}, errors.New("the target is a place, or what to look for")
	}
	return of("Opened the map at "+quoted(target)+".", action+"VIEW", "-d", "geo:0,0?q="+strings.ReplaceAll(url.QueryEscape(target), "+", "%20")), nil
}

func camera(target, _ string) (Intent, error) {
	if strings.EqualFold(target, "video") {
		return of("Opened the camera for a video.", "android.media.action.VIDEO_CAMERA"), nil
	}
	return of("Opened the camera.", "android.media.action.STILL_IMAGE_CAMERA"), nil
}

func downloads(_, _ string) (Intent, error) {
	return of("Opened the downloads.", action+"VIEW_DOWNLOADS"), nil
}

var timeOfDay = regexp.MustCompile(`(?i)^(\d\d?)(?::(\d\d))? ?([ap]m)?(?:[ ,]+(.+))?$`)

// weekdays is in the order of java.util.Calendar, which counts from 1.
var weekdays = []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}

// alarm does not skip the clock's screen, which is the only proof that it was set.
func alarm(target, label string) (Intent, error) {
	if target == "" {
		return of("Opened the alarms.", action+"SHOW_ALARMS"), nil
	}
	wrong := errors.New("the target is a time and any days to repeat on, as in 07:30 or 19:00 mon,fri")
	parts := timeOfDay.FindStringSubmatch(strings.ToLower(target))
	if parts == nil {
		return Intent{}, wrong
	}
	hour, _ := strconv.Atoi(parts[1]) // The pattern checked both.
	minute, _ := strconv.Atoi("0" + parts[2])
	if hour > 23 || minute > 59 || (parts[3] != "" && (hour == 0 || hour > 12)) {
		return Intent{}, wrong
	}
	if parts[3] != "" {
		hour = hour%12 + map[string]int{"pm": 12}[parts[3]]
	}
	made := of(fmt.Sprintf("Asked the clock for an alarm at %02d:%02d. Check that it is on.", hour, minute), action+"SET_ALARM",
		"--ei", alarmExtra+"HOUR", strconv.Itoa(hour), "--ei", alarmExtra+"MINUTES", strconv.Itoa(minute)).with(alarmExtra+"MESSAGE", label)
	var days []string
	for day := range strings.FieldsSeq(strings.ReplaceAll(parts[4], ",", " ")) {
		i := slices.IndexFunc(weekdays, func(name string) bool { return len(day) >= 3 && strings.HasPrefix(name, day) })
		if i < 0 {
			return Intent{}, wrong
		}
		days = append(days, strconv.Itoa(i+1))
	}
	if days != nil {
		made.Words = append(made.Words, "--eial", alarmExtra+"DAYS", strings.Join(days, ","))
	}
	return made, nil
}

var spelledUnit = regexp.MustCompile(` *(?:(h)(?:ours?|rs?)?|(m)(?:inutes?|ins?)?|(s)(?:econds?|ecs?)?) *`)

func timer(target, label string) (Intent, error) {
	length, err := time.ParseDuration(spelledUnit.ReplaceAllString(strings.ToLower(target), "$1$2$3"))
	if err != nil || length < time.Second || length > 24*time.Hour {
		return Intent{}, errors.New("the target is a length of up to a day, as in 90s, 10m or 1h30m")
	}
	return of(fmt.Sprintf("Asked the clock for a timer of %v. Check that it runs.", length), action+"SET_TIMER",
		"--ei", alarmExtra+"LENGTH", strconv.Itoa(int(length.Seconds()))).with(alarmExtra+"MESSAGE", label), nil
}

var eventTime = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:[ T](\d\d?:\d\d)(?::00)?(?: ?- ?(\d\d?:\d\d))?)?$`)

// event names both the table and its type, since calendars differ in which they answer to.
func event(target, title string) (Intent, error) {
	wrong := errors.New("the target is a date and any times, as in 2027-01-31, 2027-01-31 14:00 or 2027-01-31 14:00-15:30")
	parts := eventTime.FindStringSubmatch(target)
	if parts == nil {
		return Intent{}, wrong
	}
	made := of("Opened a new event. It is not saved yet.", action+"INSERT", "-d", "content://com.android.calendar/events", "-t", "vnd.android.cursor.dir/event").with("title", title)
	from, to := parts[2], parts[3]
	if from == "" {
		// Noon is the same day whether a calendar reads it in its own zone or in UTC.
		from, made.Words = "12:00", append(made.Words, "--ez", "allDay", "true")
	}
	const layout = "2006-01-02 15:04"
	var err error
	if made.Begin, err = time.Parse(layout, parts[1]+" "+from); err != nil {
		return Intent{}, wrong
	}
	if made.End = made.Begin.Add(time.Hour); to != "" {
		if made.End, err = time.Parse(layout, parts[1]+" "+to); err != nil {
			return Intent{}, wrong
		}
	}
	if made.End.Before(made.Begin) {
		made.End = made.End.AddDate(0, 0, 1)
	}
	return made, nil
}
