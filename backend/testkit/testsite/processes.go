package testsite

import (
	"os/exec"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

// Browsers lists the processes whose profile is in dir: the browsers themselves, and with them their helpers.
func Browsers(t testing.TB, dir string) (main, all []string) {
	t.Helper()
	testkit.Need(t, "ps")
	for line := range strings.Lines(string(testkit.Must(exec.Command("ps", "-A", "-ww", "-o", "pid=,args=").Output())(t))) {
		if pid := strings.Fields(line)[0]; strings.Contains(line, "--user-data-dir="+dir) || strings.Contains(line, "--database="+dir) {
			if all = append(all, pid); !strings.Contains(line, "--type=") && !strings.Contains(line, "--database=") {
				main = append(main, pid)
			}
		}
	}
	return main, all
}
