package tray

import "testing"

// The library calls nothing back when it fails to start, and on macOS its calls wait for a main loop that has ended.
func TestShowDoesNotWaitForATrayThatNeverCame(t *testing.T) {
	stuck := newSystemTray(nil)
	stuck.Show(Working, nil)
	stuck.Show(NeedsYou, []Item{{Label: "Needs approval"}})
	if stuck.Hosted() {
		t.Error("the window would be hidden behind an icon that is not there")
	}
	stuck.Stop()
}
