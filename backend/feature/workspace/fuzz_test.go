package workspace_test

import (
	"strings"
	"testing"
	"time"

	"sidepocket/backend/feature/workspace"
	"sidepocket/backend/testkit"
)

func FuzzZone(f *testing.F) {
	for _, text := range []string{"america / new york", "**Tokyo** (JST)", "GMT−5:30", "Eastern Time."} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		profile := workspace.Profile{Timezone: text}
		zone, noon := profile.Location(), time.Date(2027, 7, 1, 12, 0, 0, 0, time.UTC)
		if problem := profile.ZoneProblem(); problem != "" {
			testkit.Equal(t, []bool{zone == time.Local, strings.Contains(problem, "\n")}, []bool{true, false})
			return
		}
		// The name that is shown for it means the same zone.
		_, offset := noon.In(zone).Zone()
		_, again := noon.In(workspace.Profile{Timezone: zone.String()}.Location()).Zone()
		if offset != again || max(offset, -offset) >= 15*3600 {
			t.Fatalf("%v is %d seconds ahead, and by its name %d", zone, offset, again)
		}
	})
}
