package window_test

import (
	"archive/zip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
	"sidepocket/backend/testkit/window"
)

// serveTools stands in for Google, with an adb that runs the real one. Its first answer is a failure.
func serveTools(t *testing.T) (address string, requests *atomic.Int32) {
	adb := testkit.Must(exec.LookPath("adb"))(t)
	requests = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 || r.URL.Path != "/platform-tools-latest-linux.zip" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		archive, header := zip.NewWriter(w), &zip.FileHeader{Name: "platform-tools/adb"}
		defer archive.Close()
		header.SetMode(0o755)
		fmt.Fprintf(testkit.Must(archive.CreateHeader(header))(t), "#!/bin/sh\nexec %s \"$@\"\n", adb)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestTheWizardLeadsFromNothingToAScreenshot(t *testing.T) {
	desk, adb := window.NewDesktop(t), testphone.StartServer(t)
	desk.UseModel(modelserver.Anthropic)
	adb.Stop() // The downloaded adb starts another on its port.
	address, requests := serveTools(t)
	desk.Setenv(append(adb.Env(), "SIDEPOCKET_PLATFORM_TOOLS_URL="+address, "SIDEPOCKET_SCRCPY_URL="+address)...)
	const current = "[aria-current=step]"

	p := open(t, desk)
	p.Click("Phone")
	p.Click("No phone is ready")
	p.awaitIn(current, "Android SDK licence")
	testkit.Equal(t, requests.Load(), 0)
	p.Click("Accept and download")
	p.awaitIn(current, "status 503")
	p.inspect("wizard-tools")
	p.Click("Accept and download")

	p.Click("Xiaomi")
	p.awaitIn(current, "USB debugging (Security settings)")
	p.Click("Samsung")
	p.awaitIn(current, "Auto Blocker")
	p.inspect("wizard-debugging")
	phone := adb.PlugUnauthorized(t)
	p.awaitIn(current, "Always allow from this computer")
	p.inspect("wizard-allow")
	phone.Unplug(t)
	phone.Replug(t)
	p.Wait("document.querySelector('.wizard img')?.naturalWidth > 0")
	p.Click("Download scrcpy’s server")
	p.awaitIn(current, "scrcpy-server-v4.1 failed")
	p.inspect("wizard-done")
	p.Click("Done")
	p.awaitIn(".menu-dialog .callout", "Optional: to type")
	p.Click("Check this phone")
	p.awaitIn(".checkup", "Needs fixing")
	p.inspect("devices-check")
	phone.InstallADBKeyboard()
	p.Click("Check again")
	p.awaitIn(".menu-dialog .badge", "Ready")

	p.Click("Connect a phone")
	p.awaitIn(current, "Waiting for a phone")
}

const emulatorScript = `#!/bin/sh
case "$*" in
-list-avds) printf 'Broken\nPixel_8\n' ;;
'-avd Broken') echo 'ERROR   | Not enough disk space'; exit 1 ;;
*) echo $$ > "$HOME/emulator.pid"; exec sleep 300 ;;
esac`

func TestEmulatorsStartAndAPINIsKeptAndForgotten(t *testing.T) {
	desk, adb := window.NewDesktop(t), testphone.StartServer(t)
	desk.PreferDark()
	desk.Bus.StartKeychain()
	desk.UseModel(modelserver.Anthropic)
	desk.UseAdb(adb.Env())
	testkit.Check(t, os.Chmod(testkit.WriteFile(t, desk.Home, "Android/Sdk/emulator/emulator", emulatorScript), 0o755))

	p := open(t, desk)
	p.openMenu("Devices")
	p.Click("Start Broken")
	p.awaitIn("[role=alert]", "Broken ended as it started: Not enough disk space.")
	p.Click("Start Pixel 8")
	var emulator int
	testkit.Eventually(t, "the emulator", func() bool {
		pid, _ := os.ReadFile(filepath.Join(desk.Home, "emulator.pid"))
		emulator, _ = strconv.Atoi(strings.TrimSpace(string(pid)))
		return emulator > 0
	})
	t.Cleanup(func() { _ = syscall.Kill(emulator, syscall.SIGKILL) })
	testkit.Equal(t, testkit.Must(syscall.Getpgid(emulator))(t), emulator)
	phone := adb.Plug(t)
	p.WaitText("Started.")

	p.Click("Keep its PIN")
	p.Wait("document.activeElement.type === 'password'")
	p.enter("abc")
	p.awaitIn("[role=alert]", "A PIN is 4 to 16 digits")
	p.inspect("devices-pin")
	p.enter("7391046285")
	p.awaitIn(".badge", "PIN kept")
	for _, path := range desk.FilesHolding("7391046285") {
		testkit.Lacks(t, path, desk.Data)
	}

	phone.Open(testphone.NotesApp)
	p.Click("Live screen")
	p.Hover("css=.touchpad")
	p.Click("Home")
	testkit.Eventually(t, "the launcher", func() bool { return phone.App() == testphone.LauncherApp })
	p.Screenshot("devices-panel")
	p.Click("Close the phone panel")

	phone.Unplug(t)
	p.WaitText("Its PIN is still kept")
	p.Click("Forget PIN")
	p.Click("Forget it")
	p.WaitGone("Its PIN is still kept")
}
