package intent

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/testkit"
)

func TestIntents(t *testing.T) {
	short := strings.NewReplacer(action, "", alarmExtra, "", "android.settings.", "")
	for given, want := range map[string]string{
		"link example.com:8080/a?q=b c": "-a VIEW -c android.intent.category.BROWSABLE -d https://example.com:8080/a?q=b%20c",
		"link HTTP://example.com":       "-a VIEW -c android.intent.category.BROWSABLE -d http://example.com",
		"settings Airplane mode":        "-a AIRPLANE_MODE_SETTINGS",
		"settings com.example.notes":    "-a APPLICATION_DETAILS_SETTINGS -d package:com.example.notes",
		"alarm 12am":                    "-a SET_ALARM --ei HOUR 0 --ei MINUTES 0",
		"alarm 08:09 Sun, monday":       "-a SET_ALARM --ei HOUR 8 --ei MINUTES 9 --eial DAYS 1,2",
		"alarm ":                        "-a SHOW_ALARMS",
		"timer 1 hour 30 minutes":       "-a SET_TIMER --ei LENGTH 5400",
		"map a+b c":                     "-a VIEW -d geo:0,0?q=a%2Bb%20c",
		"contact 555 0100":              "-a INSERT -t vnd.android.cursor.dir/contact --es phone 555 0100",
	} {
		kind, target, _ := strings.Cut(given, " ")
		testkit.Equal(t, short.Replace(strings.Join(testkit.Must(New(kind, target, ""))(t).Words, " ")), want)
	}
	for given := range strings.SplitSeq("call 5550100|link tel:5550100|link tel:+15550100|link skype:ann?call|link intent://a#Intent;end|link file:///sdcard/a|"+
		"link https://bank.example@evil.example|link |dial *#*#4636#*#*|dial 555,1|message Ann|message 5?body=x|settings factory reset|"+
		"alarm 24:00|alarm 13pm|alarm 7:00 tomorrow|timer 10|timer 25h|event tomorrow|event 2027-02-30|event 2027-02-01 25:00|map ", "|") {
		kind, target, _ := strings.Cut(given, " ")
		if made, err := New(kind, target, ""); err == nil {
			t.Errorf("%s became %q", given, made.Words)
		}
	}
	late := testkit.Must(New("event", "2027-12-31 23:00-01:00", ""))(t)
	testkit.Equal(t, late.End.Sub(late.Begin).Hours(), 2)
}

func TestWhatIsGivenIsOnlyData(t *testing.T) {
	words := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"-a", "-n", "android.intent.action.CALL", "5550100", "7:30", "5m", "2027-01-01", "a.example", "wifi"}))
	testkit.Property(t, func(rt *rapid.T) {
		made, err := New(rapid.SampledFrom(slices.Sorted(maps.Keys(kinds))).Draw(rt, "kind"), words.Draw(rt, "target"), words.Draw(rt, "text"))
		if err != nil {
			return
		}
		if name := made.Words[1]; strings.HasSuffix(name, "CALL") || strings.HasSuffix(name, "SEND") {
			rt.Fatalf("the action is %s", name)
		}
		// `am` takes an option's values whatever they look like, so each word must be a value, or an option of ours.
		for rest := made.Words[2:]; len(rest) > 0; {
			takes := map[string]int{"-c": 2, "-d": 2, "-t": 2, "--es": 3, "--ei": 3, "--ez": 3, "--eial": 3}[rest[0]]
			if takes == 0 || takes > len(rest) {
				rt.Fatalf("%q has a stray word", made.Words)
			}
			rest = rest[takes:]
		}
	})
}
