package window_test

import (
	_ "embed"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

//go:embed testdata/activity.js
var activityScript string

// activity is how often the page ran a timer, drew a frame of its own and called the backend.
type activity struct{ Timers, Frames, Calls int }

func activityOf(w *window.Window) activity { return window.Eval[activity](w, "activity.counts") }

// With no timer and no frame to come, nothing but the person or an event can make the page call the backend.
func TestAnIdleWindowHasNothingScheduled(t *testing.T) {
	p, _, server := openWithModel(t)
	p.Reload(activityScript)
	awaitRest := func() {
		t.Helper()
		testkit.Equal(t, window.Eval[string](p.Window, "activity.pending().filter(each => each.set === 'setInterval').map(each => each.code).join()"), "")
		// Not Wait, which sets timers of its own. Those that are left forget unused readings.
		testkit.Eventually(t, "the page to rest", func() bool {
			return window.Eval[bool](p.Window, `activity.pending().every(each => each.delay > 60_000) &&
				document.getAnimations().every(each => each.playState !== 'running')`)
		})
	}
	p.WaitText("Claude")
	awaitRest()

	server.Script(modelserver.Say("Resting now."))
	p.start("Rest")
	p.WaitText("Resting now.")
	p.awaitIdle()
	awaitRest()
	if seen := activityOf(p.Window); seen.Timers == 0 || seen.Calls == 0 {
		t.Errorf("the page's work went unseen: %+v", seen)
	}
}
