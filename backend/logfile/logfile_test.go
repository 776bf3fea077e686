package logfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/logfile"
	"sidepocket/backend/testkit"
)

func TestALogKeepsItsLatestLinesWithinTwiceTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	for _, lines := range []string{"abc", "defghijkl"} {
		log := testkit.Must(logfile.Open(path))(t)
		for _, letter := range lines {
			testkit.Must(fmt.Fprintln(log, strings.Repeat(string(letter), logfile.Limit/5-1)))(t)
		}
		testkit.Check(t, log.Close())
	}
	initials := func(path string) (letters string) {
		for line := range strings.Lines(string(testkit.Must(os.ReadFile(path))(t))) {
			letters += line[:1]
		}
		return letters
	}
	testkit.Equal(t, []string{initials(path + ".old"), initials(path)}, []string{"fghij", "kl"})
}
