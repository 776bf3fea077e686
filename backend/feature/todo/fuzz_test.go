package todo

import (
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

func FuzzMarks(f *testing.F) {
	for _, line := range []string{"- [X]Read", "[>] Fix\nit", "[ ] [x] a", "[x", strings.Repeat("é ", longestItem)} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		// The model sends back the list that it was shown, perhaps indented, and that must change nothing.
		item := parse(line)
		_, shown, _ := strings.Cut(format([]Item{item}), "\n")
		testkit.Lacks(t, shown, "\n")
		for _, lead := range []string{"", "  - ", "\t* "} {
			testkit.Equal(t, parse(lead+shown), item)
		}
	})
}
