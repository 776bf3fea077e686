// Package window drives the real window on a desktop of its own: Xvfb, a window manager and a session bus.
// Clicks and keys are real input, sent with xdotool; WebKit's inspector reads the page, and serves Dictate.
//
//	desk := window.NewDesktop(t)
//	desk.Bus.StartKeychain()
//	server := desk.UseModel(modelserver.Anthropic)
//	w := desk.Open()
//	w.Click("Menu")
//	w.WaitText("Providers")
//
// With SIDEPOCKET_SHOTS naming a folder, Screenshot saves there, and so does every failed test.
package window

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/rig"
)

const screenWidth, screenHeight = 1920, 1200

// managerConfig has no title bars or borders, so a window's place is its content's; Alt+F4 stands in for the close button.
const managerConfig = `<openbox_config xmlns="http://openbox.org/3.4/rc">
<keyboard><keybind key="A-F4"><action name="Close"/></keybind></keyboard>
<theme><keepBorder>no</keepBorder></theme>
<applications><application class="*"><decor>no</decor></application></applications>
</openbox_config>`

// Desktop is a rig with a display and a bus. It has no keychain, tray or notification server until they are started.
type Desktop struct {
	*rig.Rig
	Bus *rig.Bus
	t   testing.TB
	// frames is the folder in which Xvfb keeps a benchmark's screen. It is in memory, since Xvfb syncs it after every change.
	frames string
}

// NewDesktop starts a desktop for the length of the test.
func NewDesktop(t testing.TB) *Desktop {
	t.Helper()
	testkit.Need(t, "Xvfb", "openbox", "xdotool", "import")
	d := &Desktop{Rig: rig.New(t), t: t}
	d.UseWholeProgram()
	d.Bus = d.StartBus()
	screen := fmt.Sprintf("%dx%dx24", screenWidth, screenHeight)
	server := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset")
	if _, isTest := t.(*testing.T); !isTest {
		d.frames = testkit.Must(os.MkdirTemp("/dev/shm", "screen"))(t)
		t.Cleanup(func() { _ = os.RemoveAll(d.frames) })
		server.Args = append(server.Args, "-fbdir", d.frames)
	}
	display := d.SpawnAndRead(server)
	d.Setenv("DISPLAY=:"+display, "NO_AT_BRIDGE=1", "GSETTINGS_BACKEND=memory", "GIO_USE_VFS=local", "GIO_USE_VOLUME_MONITOR=unix")
	d.Spawn(exec.Command("openbox", "--config-file", testkit.WriteFile(t, t.TempDir(), "rc.xml", managerConfig)))
	testkit.Eventually(t, "the window manager", func() bool {
		_, err := d.tool("xdotool", "get_num_desktops")
		return err == nil
	})
	return d
}

// PreferDark makes the desktop's theme dark, for windows opened afterwards.
func (d *Desktop) PreferDark() { d.Setenv("GTK_THEME=Adwaita:dark") }

func (d *Desktop) tool(name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Env = append(append([]string{}, d.Env()...), "PATH="+os.Getenv("PATH"))
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %q: %w: %s", name, args, err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

func (d *Desktop) xdotool(args ...string) string {
	d.t.Helper()
	return testkit.Must(d.tool("xdotool", args...))(d.t)
}

// capture saves a picture of an X window, if SIDEPOCKET_SHOTS asks for pictures.
func (d *Desktop) capture(id, name string) {
	d.t.Helper()
	if dir := os.Getenv("SIDEPOCKET_SHOTS"); dir != "" {
		testkit.Check(d.t, os.MkdirAll(dir, 0o755))
		testkit.Must(d.tool("import", "-window", id, filepath.Join(dir, strings.ReplaceAll(name, "/", "-")+".png")))(d.t)
	}
}

// Screenshot saves the whole screen as name.png.
func (d *Desktop) Screenshot(name string) { d.capture("root", name) }
