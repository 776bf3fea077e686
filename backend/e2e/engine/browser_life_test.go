package engine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"sidepocket/backend/base/doctor"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/browser"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testsite"
)

func TestAMissingBrowserGivesItsRemedy(t *testing.T) {
	testkit.Serial(t)
	b := newApp(t, modelserver.Anthropic).browsing(agent.Ask)
	t.Setenv("PATH", t.TempDir())
	remedy := "Install Chromium, Chrome, Brave or Edge"
	testkit.Contains(t, b.goTo("localhost:1"), "No browser for agents was found", remedy)
	testkit.Fault(t, b.Browsers.Control(t.Context(), b.id, browser.Input{Kind: "open", Text: "localhost:1"}), fault.NotFound, remedy)
	check := slices.DeleteFunc(b.Doctor(), func(check doctor.Check) bool { return check.Name != "chromium" })
	testkit.Contains(t, check.Examine(t.Context())[0].Detail, remedy)

	b.setenv("PI_POCKET_BROWSER=~/browser")
	testkit.Contains(t, b.do("snapshot", nil), "PI_POCKET_BROWSER names ~/browser, which is not a program")
	program := testkit.WriteFile(t, b.home, "browser", "#!/bin/sh\necho \"key=$ANTHROPIC_API_KEY, home=$HOME\"\n")
	testkit.Check(t, os.Chmod(program, 0o755))
	t.Setenv("ANTHROPIC_API_KEY", "secret")
	testkit.Contains(t, b.do("snapshot", nil), "did not start", "key=, home="+os.Getenv("HOME"), "Check that it runs")
	testkit.Contains(t, check.Examine(t.Context())[0].Detail, "Agents browse with "+program)

	// Debian's Chromium says this where user namespaces are off.
	testkit.WriteFile(t, b.home, "browser", "#!/bin/sh\necho 'ERROR:zygote_host_impl_linux.cc] No usable sandbox! You can try using --no-sandbox.' >&2\n")
	testkit.Check(t, os.Chmod(program, 0o755))
	testkit.Contains(t, b.do("snapshot", nil), "set up its sandbox", "install chromium-sandbox")
	testkit.Lacks(t, b.last, "--no-sandbox")
}

func TestABrowserIsRestartedAndEndsWhenItShould(t *testing.T) {
	site := testsite.Start(t, map[string]string{"/": testsite.Form})
	b := newBrowsing(t, agent.Auto)
	awaitNone := func() {
		t.Helper()
		testkit.Eventually(t, "the browser and its helpers to end", func() bool {
			_, all := b.processes()
			return len(all) == 0
		})
	}
	// The lock of a browser that was killed before the computer's name changed.
	lock := filepath.Join(b.profile(), "SingletonLock")
	testkit.Check(t, os.MkdirAll(b.profile(), 0o700))
	testkit.Check(t, os.Symlink("another-name-4242", lock))
	b.goTo(site.URL + "/#route")
	name := b.ref("Name")
	temporary := filepath.Dir(testkit.Must(os.Readlink(filepath.Join(b.profile(), "SingletonSocket")))(t))
	main, _ := b.processes()
	testkit.Check(t, exec.Command("kill", "-KILL", main[0]).Run())
	testkit.Eventually(t, "the crash to be noticed", func() bool { return !b.Browsers.State(b.id).Running })
	testkit.Contains(t, b.do("snapshot", nil), "The browser crashed. It was started again")
	testkit.Equal(t, site.Visits(), []string{"GET /"})
	_, err := os.Stat(temporary)
	testkit.Equal(t, os.IsNotExist(err), true)
	testkit.Contains(t, b.do("reload", nil), "/#route\nTitle: Book a table")
	testkit.Contains(t, b.do("click", args{"ref": name}), "not on the page any more")
	b.script("document.cookie = 'kept=yes; max-age=9999'")

	testkit.Check(t, b.clock.Sleep(t.Context(), 11*time.Minute))
	awaitNone()
	testkit.Contains(t, b.do("reload", nil), "after ten minutes without use")
	testkit.Contains(t, b.do("evaluate", args{"script": "document.cookie"}), "kept=yes")

	// Other sessions have other profiles, and the fifth browser takes the place of the one that has rested longest.
	var last *browsing
	for range 4 {
		testkit.Check(t, b.clock.Sleep(t.Context(), time.Second))
		last = b.browsing(agent.Auto)
		last.welcoming = true
		last.goTo(site.URL)
	}
	testkit.Lacks(t, last.do("evaluate", args{"script": "document.cookie"}), "kept=yes")
	testkit.Contains(t, b.Browsers.State(b.id).Remark, "to make room")

	profile := last.profile()
	testkit.Must(os.Stat(profile))(t)
	testkit.Check(t, b.Runner.Delete(t.Context(), last.id))
	testkit.Eventually(t, "the profile to go", func() bool {
		_, err := os.Stat(profile)
		return os.IsNotExist(err)
	})
	testkit.Check(t, b.Runner.StopAll())
	awaitNone()
	_, err = os.Stat(filepath.Join(b.home, ".config", "chromium"))
	testkit.Equal(t, os.IsNotExist(err), true)
}

func TestStopAllEndsABrowserWhoseFeatureIsOff(t *testing.T) {
	site := testsite.Start(t, map[string]string{"/": testsite.Form})
	b := newBrowsing(t, agent.Auto)
	b.goTo(site.URL)
	testkit.Check(t, b.Extensions.Enable(t.Context(), "browsers", false))
	testkit.Check(t, b.Runner.StopAll())
	testkit.Eventually(t, "the browser to end", func() bool {
		_, all := b.processes()
		return len(all) == 0
	})
}

func TestAProfileDoesNotOutlastItsSession(t *testing.T) {
	b := newApp(t, modelserver.Anthropic).browsing(agent.Auto)
	profiles := filepath.Dir(b.profile())
	testkit.WriteFile(t, b.profile(), "Cookies", "")
	// This is what a kill leaves between deleting a session and deleting its profile.
	testkit.WriteFile(t, filepath.Join(profiles, "999"), "Cookies", "")
	b.restart()
	testkit.Equal(t, testkit.Must(filepath.Glob(filepath.Join(profiles, "*")))(t), []string{b.profile()})
}

func TestAHungPageBlocksNeitherStopNorThePanelNorQuitting(t *testing.T) {
	site := testsite.Start(t, map[string]string{
		"/": `<button onclick="const r = new XMLHttpRequest(); r.open('GET', '/hanging', false); r.send(); for (;;);">Hang</button>`,
	})
	b := newBrowsing(t, agent.Auto)
	b.goTo(site.URL)
	b.begin("click", args{"ref": b.ref("Hang")})
	testkit.Eventually(t, "the page to hang", func() bool { return slices.Contains(site.Visits(), "GET /hanging") })
	testkit.Check(t, b.Runner.Stop(b.id))
	b.result()
	testkit.Must(b.Browsers.Screenshot(t.Context(), b.id))(t)
	testkit.Equal(t, b.Browsers.State(b.id).Running, true)
	_, all := b.processes()
	b.restart()
	testkit.AwaitEnded(t, all...)
}
