package window_test

import (
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

// startHeldRun starts a run from the command line whose answer waits for the returned function.
func startHeldRun(t *testing.T, desk *window.Desktop, server *modelserver.Server, title, answer string) (finish func()) {
	release, before := make(chan struct{}), len(server.Requests())
	server.Script(modelserver.Reply{Text: answer, Hold: release})
	run := desk.Command("run", title)
	testkit.Check(t, run.Start())
	testkit.Eventually(t, "the request", func() bool { return len(server.Requests()) > before })
	return func() {
		close(release)
		testkit.Check(t, run.Wait())
	}
}

func hide(t *testing.T, w *window.Window) {
	w.Close()
	testkit.Eventually(t, "the window to hide", func() bool { return !w.Visible() })
}

func TestARunThatEndsOutOfSightNotifies(t *testing.T) {
	desk := window.NewDesktop(t)
	tray, notifications, server := desk.StartTray(), desk.StartNotifications(), desk.UseModel(modelserver.Anthropic)
	w := desk.Open()
	awaitTooltip := func(want string) { testkit.Eventually(t, want, func() bool { return tray.Tooltip() == want }) }
	testkit.Equal(t, tray.Labels(), []string{"New session", "Stop all", "Show", "Quit"})

	finish := startHeldRun(t, desk, server, "Count the sheep", "There are twelve sheep.")
	awaitTooltip("Sidepocket is working")
	hide(t, w)
	finish()
	notifications.Await()
	awaitTooltip("Sidepocket needs you")
	notifications.Click()
	testkit.Eventually(t, "the window", w.Visible)
	w.WaitText("There are twelve sheep.")
	awaitTooltip("Sidepocket")
	notifications.Dismiss()

	finish = startHeldRun(t, desk, server, "Count the goats", "Five goats & <b>one</b> kid_")
	hide(t, w)
	finish()
	notifications.Await()
	testkit.Contains(t, notifications.Dismiss(), "Five goats &amp; &lt;b&gt;one")
	testkit.Equal(t, tray.Labels()[:2], []string{
		"“Count the goats” is done: Five goats & <b>one</b> kid__", "“Count the sheep” is done: There are twelve sheep.",
	})
	testkit.Equal(t, w.Visible(), false)
	tray.Click("Count the goats")
	testkit.Eventually(t, "the window", w.Visible)
	w.WaitText("Five goats")
	w.WaitGone("There are twelve sheep.")

	// With no terminal, the command's approval is left to the window.
	hide(t, w)
	server.Script(modelserver.Call("bash", map[string]any{"command": "touch fence"}))
	asking := desk.Command("run", "Build a fence")
	testkit.Check(t, asking.Start())
	tray.Click("Needs approval: bash touch fence")
	w.WaitText("touch fence")
	tray.Click("Stop all")
	testkit.Contains(t, asking.Wait().Error(), "exit status 1")
	testkit.Eventually(t, "the approval to leave the tray", func() bool {
		return !slices.ContainsFunc(tray.Labels(), func(label string) bool { return strings.Contains(label, "fence") })
	})

	hide(t, w)
	testkit.Equal(t, desk.Run().Status, 0)
	testkit.Eventually(t, "a second launch to raise the window", w.Visible)
	tray.Click("Quit")
	testkit.Eventually(t, "the app to quit", func() bool { return !w.Running() })
}

func TestWithoutATrayClosingNeverStrandsTheApp(t *testing.T) {
	desk := window.NewDesktop(t)
	server := desk.UseModel(modelserver.Anthropic)
	w := desk.Open()
	finish := startHeldRun(t, desk, server, "Keep going", "Finished.")
	hide(t, w)
	testkit.Equal(t, w.Minimised(), true)
	finish()
	desk.Must()
	testkit.Eventually(t, "the window", w.Visible)
	w.Wait("document.hasFocus()")
	w.Close()
	testkit.Eventually(t, "the idle app to quit", func() bool { return !w.Running() })
}

func TestADoubleClickOpensTheWindowWhileACommandRuns(t *testing.T) {
	desk := window.NewDesktop(t)
	server, inspector := desk.UseModel(modelserver.Anthropic), desk.ListenForInspector()
	finish := startHeldRun(t, desk, server, "From the terminal", "Streaming into both places.")
	w := desk.OpenAt(inspector)
	w.Click("From the terminal")
	w.WaitText("Streaming")
	finish()
	w.WaitText("Streaming into both places.")
	w.Quit()
}
