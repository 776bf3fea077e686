package intent

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func FuzzIntent(f *testing.F) {
	all := slices.Sorted(strings.SplitSeq(names(kinds), ", "))
	for kind, target := range map[string]string{"link": "example.com:80/?a b", "message": "+1 (555) 01", "alarm": "7:30 pm mon,fri", "timer": "1 hour 5m", "event": "2027-01-31 23:00-1:00", "settings": "wifi"} {
		f.Add(uint8(slices.Index(all, kind)), target, "--es a")
	}
	data := regexp.MustCompile(`^(https?://\S+|(tel|smsto):\+?\d+|geo:0,0\?q=[\w%.~-]+|package:[\w.]+|content://com.android.calendar/events)$`)
	f.Fuzz(func(t *testing.T, kind uint8, target, text string) {
		made, err := New(all[int(kind)%len(all)], target, text)
		if err != nil {
			return
		}
		if made.End.Before(made.Begin) || made.End.Sub(made.Begin) > 24*time.Hour || strings.Contains(made.Done, "\n") {
			t.Fatalf("got %+v", made)
		}
		// What was given is only ever an option's value, and never an address that calls or sends.
		for words := made.Words; len(words) > 0; {
			size := map[string]int{"-a": 2, "-c": 2, "-d": 2, "-t": 2, "--es": 3, "--ei": 3, "--ez": 3, "--eial": 3}[words[0]]
			if size == 0 || (words[0] == "-d" && !data.MatchString(words[1])) || (words[0] == "-a" && !strings.HasPrefix(words[1], "android.")) {
				t.Fatalf("got %q", made.Words)
			}
			words = words[size:]
		}
	})
}
