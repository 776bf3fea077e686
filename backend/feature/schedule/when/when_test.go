package when_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/schedule/when"
	"sidepocket/backend/testkit"
)

func in(zone, wall string) time.Time {
	location, err := time.LoadLocation(zone)
	if err != nil {
		panic(err)
	}
	at, err := time.ParseInLocation("2006-01-02 15:04", wall, location)
	if err != nil {
		panic(err)
	}
	return at
}

// now is a Wednesday.
var now = in("Europe/Paris", "2026-12-23 10:15")

// phrases maps ways to say a thing, apart by |, to its rule and its first two runs.
var phrases = map[string]string{
	"in 30m|In 30 minutes|in half an hour|30 min from now|ｉｎ　３０ｍ|in\u00a00.5h|in 0,5 hours":                                          "Once: today at 10:45",
	"in 2 hours|in two hours|after 120 mins|2h later":                                                                                "Once: today at 12:15",
	"in 1h30|in 1h30m|in 1 hour and 30 minutes|in 1h, 30m":                                                                           "Once: today at 11:45",
	"7pm|7 PM|7\u202fp.m.|19.00|19:00|at 19|19h00|at 19h|１９：００|tonight at 7|today 7:00pm|\"7pm\"":                                    "Once: today at 19:00",
	"this evening at 7|7 in the evening|7 o'clock tonight|\u200b7pm.|2026-12-23T18:00:00Z|wed 7pm":                                   "Once: today at 19:00",
	"noon|12 noon|12pm|at midday|12:00":                                                                                              "Once: today at 12:00",
	"midnight|12am|0:00|tonight at midnight|tonight at 12":                                                                           "Once: tomorrow at 0:00",
	"tomorrow 9:00|9am tomorrow|Tomorrow, 9 AM|9:00|tomorrow morning at 9|in 1 day at 9am|24/12 9:00|12/24 9:00|the 24th 9am":        "Once: tomorrow at 9:00",
	"friday at 8am|on Fri 8:00|8am this friday|day after tomorrow 08|Dec 25th, 8am|25 December 8:00":                                 "Once: Fri 25 Dec at 8:00",
	"2027-01-05 9:00|2027-01-05 09:00:30|2027-01-05T09:00|5.1.2027 9:00|Jan 5, 2027 at 9am|Tue 5 Jan 9:00|the 5th of January at 9am": "Once: Tue 5 Jan 2027 at 9:00",
	"next monday 8am|mon 8am":                           "Once: Mon 28 Dec at 8:00",
	"wednesday 8am|next wed 8am":                        "Once: Wed 30 Dec at 8:00",
	"every 2h|every 2 hours|every other hour|@every 2h": "Every 2 hours: today at 12:15, today at 14:15",
	"hourly|every hour|every 60m":                       "Every hour: today at 11:15, today at 12:15",
	"every half hour|every 30 min":                      "Every 30 minutes: today at 10:45, today at 11:15",
	"daily at 8am|once a day at 8am|every day 8:00|8am daily|8:00 every day|every morning at 8|everyday 8.00|every 1d 8am": "Every day at 8:00: tomorrow at 8:00, Fri 25 Dec at 8:00",
	"every day at 8am and 6pm|daily 18:00, 8:00":                                                       "Every day at 8:00 and 18:00: today at 18:00, tomorrow at 8:00",
	"every weekday 8:00|weekdays at 8am|Mon-Fri 8:00|monday to friday 8am|Mon–Fri 8:00":                "Every weekday at 8:00: tomorrow at 8:00, Fri 25 Dec at 8:00",
	"Mon, Thu 8:00|every monday and thursday at 8am|mon/thu 8:00|Mondays & Thursdays 8am|thu mon 8:00": "Every Monday and Thursday at 8:00: tomorrow at 8:00, Mon 28 Dec at 8:00",
	"weekends 10:00|every weekend at 10am|sat-sun 10:00":                                               "Every Saturday and Sunday at 10:00: Sat 26 Dec at 10:00, Sun 27 Dec at 10:00",
	"fridays 17:00|weekly on friday at 5pm|every friday afternoon at 5":                                "Every Friday at 17:00: Fri 25 Dec at 17:00, Fri 1 Jan 2027 at 17:00",
	"every other friday 9:00|every 2 weeks on fri 9am":                                                 "Every 2 weeks on Friday at 9:00: Fri 25 Dec at 9:00, Fri 8 Jan 2027 at 9:00",
	"every friday night at midnight|saturdays 0:00":                                                    "Every Saturday at 0:00: Sat 26 Dec at 0:00, Sat 2 Jan 2027 at 0:00",
	"friday night at midnight|saturday 0:00":                                                           "Once: Sat 26 Dec at 0:00",
	"every 3 days at 9am":                                                                              "Every 3 days at 9:00: tomorrow at 9:00, Sun 27 Dec at 9:00",
	"monthly on the 1st at 9am|first of every month 9:00|every month on day 1 9:00":                    "Every month on day 1 at 9:00: Fri 1 Jan 2027 at 9:00, Mon 1 Feb 2027 at 9:00",
	"monthly 9:00": "Every month on day 23 at 9:00: Sat 23 Jan 2027 at 9:00, Tue 23 Feb 2027 at 9:00",
	"last day of the month 9:00|monthly on the 31st 9am": "Every month on the last day at 9:00: Thu 31 Dec at 9:00, Sun 31 Jan 2027 at 9:00",
	"every year on feb 29 at 9am":                        "Every year on 29 February at 9:00: Sun 28 Feb 2027 at 9:00, Tue 29 Feb 2028 at 9:00",
	"0 8 * * 1-5|cron: 0  8 * * 1-5":                     "Cron 0 8 * * 1-5: tomorrow at 8:00, Fri 25 Dec at 8:00",
	"*/20 * * * *":                                       "Cron */20 * * * *: today at 10:20, today at 10:40",
	"0 8 * * 6-7":                                        "Cron 0 8 * * 6-7: Sat 26 Dec at 8:00, Sun 27 Dec at 8:00",
	"0 8 1 * SUN":                                        "Cron 0 8 1 * sun: Sun 27 Dec at 8:00, Fri 1 Jan 2027 at 8:00",
	"0 0 29 2 *":                                         "Cron 0 0 29 2 *: Tue 29 Feb 2028 at 0:00, Sun 29 Feb 2032 at 0:00",
	"@daily":                                             "Cron @daily: tomorrow at 0:00, Fri 25 Dec at 0:00",
}

func meaning(phrase string) string {
	rule, err := when.Parse(phrase, now)
	if err != nil {
		return err.Error()
	}
	var runs []string
	for _, run := range rule.Upcoming(now, 2) {
		runs = append(runs, when.Moment(run, now))
	}
	return fmt.Sprintf("%v: %s", rule, strings.Join(runs, ", "))
}

func TestPhrasesAsPeopleTypeThem(t *testing.T) {
	for ways, want := range phrases {
		for phrase := range strings.SplitSeq(ways, "|") {
			if got := meaning(phrase); got != want {
				t.Errorf("%q:\n got  %s\n want %s", phrase, got, want)
			}
			if again := testkit.Must(when.Parse(phrase, now))(t).Phrase(now.Location()); meaning(again) != want {
				t.Errorf("%q is offered for editing as %q, which means %s", phrase, again, meaning(again))
			}
			if head, message, err := when.Split(phrase+" Check the mail", now); head != phrase || message != "Check the mail" || err != nil {
				t.Errorf("%q splits into %q and %q: %v", phrase, head, message, err)
			}
		}
	}
}

func TestAnAmbiguousPhraseOffersItsReadings(t *testing.T) {
	for phrase, want := range map[string]when.Readings{
		"at 7":                    {"at 7am", "at 7pm"},
		"every weekday at 8":      {"every weekday at 8am", "every weekday at 8pm"},
		"3/4":                     {"3 April", "4 March"},
		"3/4/27 9:00":             {"3 April 2027 9:00", "4 March 2027 9:00"},
		"next friday 8am":         {"25 Dec 2026 8am", "1 Jan 2027 8am"},
		"2h":                      {"in 2h", "at 2h"},
		"friday midnight":         {"friday 0:00", "friday 23:59"},
		"at 12 midnight tomorrow": {"at 0:00 tomorrow", "at 23:59 tomorrow"},
		"weekdays at midnight":    {"weekdays at 0:00", "weekdays at 23:59"},
		"jan 5 midnight":          {"jan 5 0:00", "jan 5 23:59"},
		"weekends":                {"weekends 9:00"},
		"monthly":                 {"monthly 9:00"},
		"tomorrow evening":        {"tomorrow evening 19:00"},
	} {
		_, err := when.Parse(phrase, now)
		testkit.Fault(t, err, fault.Invalid, want...)
		got, _ := errors.AsType[when.Readings](err)
		testkit.Equal(t, got, want)
	}
}

func TestABadPhraseSaysWhatIsWrong(t *testing.T) {
	for phrase, want := range map[string]string{
		"": "missing", "whenever": "does not say when", "25:00": "not a time of day", "9:75": "not a time of day", "15am": "not a time of day",
		"today 9:00": "has passed", "2020-01-01 9:00": "has passed", "2027-02-29 9:00": "not a date", "31/31 9:00": "not a date",
		"every 10s": "too often", "every 0m": "too often", "every 0 days 9:00": "not a period", "in 99999999999999999999999 weeks": "too long",
		"0 0 30 2 *": "never comes", "61 * * * *": "not a cron line", "0 0 8 * * *": "six fields", "@never": "not a cron line",
		"8am EST": "zone", "every 2h on weekdays": "cron line", "daily 8am except sunday": "exceptions", "Mon 5 Jan 9:00": "is a Tuesday",
		"8am and 6pm": "does not repeat", "monthly on the 32nd 9:00": "No month", strings.Repeat("7pm ", 1<<18): "does not say when",
	} {
		_, err := when.Parse(phrase, now)
		testkit.Fault(t, err, fault.Invalid, want)
	}
}

func TestSplitLeavesTheMessageAsItWas(t *testing.T) {
	for text, want := range map[string][2]string{
		"in 30m 5 things to check":             {"in 30m", "5 things to check"},
		"every weekday 8:00 daily standup":     {"every weekday 8:00", "daily standup"},
		"friday 8am weekly report":             {"friday 8am", "weekly report"},
		"every day 8:00 morning brief":         {"every day 8:00", "morning brief"},
		"every day 8:00 /run Open the weather": {"every day 8:00", "/run Open the weather"},
		"7pm: Friday report":                   {"7pm:", "Friday report"},
		"7pm: From Monday on":                  {"7pm:", "From Monday on"},
		"7pm - the first draft":                {"7pm", "the first draft"},
		"7pm the first draft":                  {"7pm", "the first draft"},
		"7pm tomorrow's agenda":                {"7pm", "tomorrow's agenda"},
		"7pm\nFriday  Ｒeport\n- one":           {"7pm", "Friday  Ｒeport\n- one"},
		"0 8 * * * 5 things":                   {"0 8 * * *", "5 things"},
		"１９：００　查看天气":                           {"１９：００", "查看天气"},
	} {
		phrase, message, err := when.Split(text, now)
		testkit.Check(t, err)
		testkit.Equal(t, [2]string{phrase, message}, want)
	}
	// None may pass as a shorter phrase with the rest in its message.
	for text, want := range map[string]string{
		"tomorrow at 7 call Sam": "7pm", "every 2h on weekdays check": "cron", "8am PST check": "zone",
		"daily 8am except sunday check": "exceptions", "0 0 8 * * * check": "six fields", "check at 7pm": "does not begin with a time",
		"daily 8:00 until Friday check": "`until Friday` cannot", "every 2h starting at 9am check": "cannot be part",
	} {
		_, _, err := when.Split(text, now)
		testkit.Fault(t, err, fault.Invalid, want)
	}
}

func TestChangesOfTheClocks(t *testing.T) {
	for _, c := range []struct{ zone, from, phrase, want string }{
		{"America/New_York", "2027-03-13 12:00", "daily 2:30", "14 03:30 -04, 15 02:30 -04, 16 02:30 -04"},
		{"America/New_York", "2027-11-06 12:00", "daily 1:30", "07 01:30 -04, 08 01:30 -05, 09 01:30 -05"},
		{"Europe/Paris", "2027-10-30 12:00", "30 2 * * *", "31 02:30 +02, 01 02:30 +01, 02 02:30 +01"},
		{"Europe/Paris", "2027-03-28 01:00", "30 * * * *", "28 01:30 +01, 28 03:30 +02, 28 04:30 +02"},
		{"Europe/Paris", "2027-03-28 01:00", "daily 2:45 and 3:15", "28 03:15 +02, 28 03:45 +02, 29 02:45 +02"},
		{"Europe/Paris", "2027-10-31 01:00", "every hour", "31 02:00 +02, 31 02:00 +01, 31 03:00 +01"},
		{"America/Santiago", "2027-09-04 12:00", "daily midnight", "05 01:00 -03, 06 00:00 -03, 07 00:00 -03"},
		{"Australia/Lord_Howe", "2027-10-02 12:00", "daily 2:15", "03 02:45 +11, 04 02:15 +11, 05 02:15 +11"},
	} {
		from := in(c.zone, c.from)
		var runs []string
		for _, run := range testkit.Must(when.Parse(c.phrase, from))(t).Upcoming(from, 3) {
			runs = append(runs, run.Format("02 15:04 -07"))
		}
		testkit.Equal(t, strings.Join(runs, ", "), c.want)
	}
}

func TestADailyTimeComesOnceOnEveryDateInEveryZone(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		zone := rapid.SampledFrom([]string{"America/New_York", "Europe/London", "Australia/Lord_Howe", "America/Santiago", "Asia/Kathmandu", "Africa/Cairo"}).Draw(t, "zone")
		hour, minute := rapid.IntRange(0, 23).Draw(t, "hour"), rapid.IntRange(0, 59).Draw(t, "minute")
		wall := time.Date(2027, 1, 1, hour, minute, 0, 0, time.UTC)
		phrase := wall.Format(rapid.SampledFrom([]string{"daily 15:04", "daily 3:04 PM", "daily 15.04", "4 15 * * *"}).Draw(t, "form"))
		from := in(zone, "2026-12-31 23:59")
		rule, err := when.Parse(phrase, from)
		if err != nil {
			t.Fatal(err)
		}
		moved := 0
		for i, run := range rule.Upcoming(from, 365) {
			if run.YearDay() != i+1 {
				t.Fatalf("run %d of %q is at %v", i+1, phrase, run)
			}
			if run.Hour() != hour || run.Minute() != minute {
				moved++
			}
		}
		if moved > 1 {
			t.Fatalf("%d runs of %q were moved", moved, phrase)
		}
	})
}

// checkAnyText holds for whatever is typed: a clear refusal, or a rule that has runs ahead, in order, and survives being stored.
func checkAnyText(t rapid.TB, text string) {
	if _, message, _ := when.Split(text, now); !strings.Contains(text, message) {
		t.Fatalf("the message of %q became %q", text, message)
	}
	rule, err := when.Parse(text, now)
	if err != nil {
		if refusal, ok := errors.AsType[*fault.Error](err); !ok || refusal.Kind != fault.Invalid || refusal.Remedy == "" {
			t.Fatalf("%q: %v", text, err)
		}
		return
	}
	var stored when.Rule
	if encoded, err := json.Marshal(rule); err != nil || json.Unmarshal(encoded, &stored) != nil || stored.String() != rule.String() {
		t.Fatalf("%q is stored as %s: %v", text, encoded, err)
	}
	runs := append([]time.Time{now}, stored.Upcoming(now, 3)...)
	if want := map[bool]int{false: 2, true: 4}[rule.Repeats()]; len(runs) != want {
		t.Fatalf("%q has the runs %v", text, runs[1:])
	}
	for i := range runs[1:] {
		if !runs[i+1].After(runs[i]) {
			t.Fatalf("%q has the runs %v", text, runs[1:])
		}
	}
}

func TestAnyMixOfTimeWordsIsReadOrRefused(t *testing.T) {
	words := strings.Fields("every other next in at on the and , - * 0 2 7 13 31 1st last 2h 30m 8:00 7pm 3/4 25/12 2027-01-05 " +
		"day days week weeks month monthly yearly daily weekday mon fridays feb tomorrow tonight morning midnight")
	testkit.Property(t, func(t *rapid.T) {
		for range 30 {
			checkAnyText(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 1, 5).Draw(t, "words"), " "))
		}
	})
}

func FuzzParse(f *testing.F) {
	for ways := range phrases {
		f.Add(strings.Split(ways, "|")[0])
	}
	f.Fuzz(func(t *testing.T, text string) { checkAnyText(t, text) })
}
