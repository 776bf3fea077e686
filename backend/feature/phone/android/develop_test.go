package android

import (
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

func TestALogHoldsOneAppsLines(t *testing.T) {
	// A line that ends in + is to be kept.
	check := func(filter func(string) string, lines ...string) {
		var log, want string
		for _, line := range lines {
			process, rest, _ := strings.Cut(line, " ")
			stamped := "01-05 09:00:00.000  " + process + "  " + process + " " + strings.TrimSuffix(rest, "+") + "\n"
			if log += stamped; strings.HasSuffix(line, "+") {
				want += stamped
			}
		}
		testkit.Equal(t, filter("--------- beginning of main\n"+log), want)
	}
	check(func(log string) string { return linesOf(log, "com.a", []string{"70", "80"}) },
		"70 D Old     : its start has left the log+",
		"80 D Bank    : before the number was ours",
		"10 I ActivityManager: Start proc 50:com.a/u0a1 for activity+",
		"10 I ActivityManager: Start proc 51:com.a:sync/u0a1 for service+",
		"10 I ActivityManager: Start proc 52:com.a.other/u0a2 for activity",
		"50 D Main    : ours+", "51 D Sync    : ours too+", "52 D Other   : Start proc 52:com.a/u0a1",
		"10 E ActivityManager: ANR in com.a (com.a/.Main)+",
		"10 I ActivityManager: Process com.a (pid 50) has died+",
		"10 I ActivityManager: Start proc 50:com.bank/u0a3 for activity", "50 D Bank    : the number was used again",
		"10 I ActivityManager: Start proc 80:com.a/u0a1 for activity+", "80 D Main    : alive+")
	check(func(log string) string { return crashesOf(log, "com.a") },
		"50 E AndroidRuntime: FATAL EXCEPTION: main+", "50 E AndroidRuntime: Process: com.a, PID: 50+", "50 E AndroidRuntime: \tat Main.kt:7+",
		"52 E AndroidRuntime: Process: com.a.other, PID: 52",
		"90 F DEBUG   : pid: 51, tid: 51, name: sync  >>> com.a:sync <<<+", "90 F DEBUG   : backtrace:+")
}
