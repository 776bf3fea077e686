package testkit

import (
	"os/exec"
	"strings"
	"testing"
)

// AwaitEnded returns when none of the processes runs any more. One that only waits to be reaped has ended.
func AwaitEnded(t testing.TB, pids ...string) {
	t.Helper()
	Need(t, "ps")
	for _, pid := range pids {
		Eventually(t, "process "+pid+" to end", func() bool {
			state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output() // ps fails when it is gone.
			return len(state) == 0 || strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
		})
	}
}
