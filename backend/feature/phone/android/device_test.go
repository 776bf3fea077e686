package android

import (
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

func TestUnlock(t *testing.T) {
	server := testphone.StartServer(t)
	for name, test := range map[string]struct {
		lock, pin string
		fault     testphone.Fault
		opened    bool
		tries     int
	}{
		"a swipe needs no PIN":           {pin: "1234", opened: true},
		"the right PIN":                  {lock: "1234", pin: "1234", opened: true, tries: 1},
		"a wrong PIN is tried once":      {lock: "1234", pin: "9999", tries: 1},
		"no PIN is guessed":              {lock: "1234"},
		"the SIM never gets it":          {lock: "1234", pin: "1234", fault: testphone.SIMLocked},
		"nor an entry that is not shown": {lock: "1234", pin: "1234", fault: testphone.DumpKilled},
	} {
		t.Run(name, func(t *testing.T) {
			r := writing(t, server)
			r.sim.Lock(test.lock)
			r.sim.Fail(test.fault)
			opened := testkit.Must(r.Unlock(t.Context(), test.pin, nil))(t)
			if opened != test.opened || r.sim.Locked() == opened || r.sim.PINTries() != test.tries || r.ran("input text") != test.tries || r.sim.Field("Body") != "" {
				t.Errorf("opened is %t after %q", opened, r.sim.Inputs())
			}
			testkit.Check(t, r.Lock(t.Context()))
			testkit.Equal(t, r.sim.Locked(), true)
		})
	}
	t.Run("a phone that opens at the last moment gets no key", func(t *testing.T) {
		r := writing(t, server)
		r.sim.Lock("1234")
		r.sim.Unlock()
		testkit.Check(t, r.enterPIN(t.Context(), "1234"))
		testkit.Equal(t, r.sim.Field("Body"), "")
	})
}

func TestReadList(t *testing.T) {
	r := plug(t, testphone.StartServer(t))
	read := func(app string, screens int, prepare func(*screen.View)) ([]string, bool, error) {
		r.sim.Open(app)
		view := r.observe()
		scroll, ended, err := r.ReadList(t.Context(), view, view.Elements[1], screens, prepare)
		return scroll.Lines(), ended, err
	}
	names := slices.Repeat([]string{"Unknown"}, 24)
	for i := 0; i < len(names); i += 4 {
		names[i] = fmt.Sprint("Friend ", i)
	}
	r.sim.SetContacts(names)
	if lines, ended, err := read(testphone.ContactsApp, 20, nil); !slices.Equal(lines, names) || !ended || err != nil {
		t.Errorf("got %q, %t, %v", lines, ended, err)
	}
	r.sim.SetContacts(names)
	mask := func(v *screen.View) { v.Mask(func(e screen.Element) bool { return e.Label == "Friend 12" }) }
	if lines, ended, err := read(testphone.ContactsApp, 2, mask); len(lines) != 15 || lines[12] != "(hidden)" || ended || err != nil {
		t.Errorf("two screens gave %q, %t, %v", lines, ended, err)
	}
	r.sim.Open(testphone.SettingsApp)
	r.tap("Bluetooth")
	if lines, ended, _ := read(testphone.SettingsApp, 5, nil); len(lines) != 12 || lines[1] != "Bluetooth (checked)" || lines[11] != "Battery saver (unchecked)" || !ended {
		t.Errorf("the switches are %q", lines)
	}
	if lines, ended, err := read(testphone.ContactsApp, 5, func(v *screen.View) { v.Elements = nil }); len(lines) == 0 || ended || err == nil {
		t.Errorf("a list that vanished gave %q, %t, %v", lines, ended, err)
	}
}

func TestPush(t *testing.T) {
	r := plug(t, testphone.StartServer(t))
	content := strings.Repeat("\x00\xffphoto", 400_000)
	local := testkit.WriteFile(t, t.TempDir(), "it's, #1.png", content)
	r.sim.PutFile("/sdcard/Download/it's, #1.png", "theirs")
	path := testkit.Must(r.Push(t.Context(), local))(t)
	testkit.Equal(t, path, "/sdcard/Download/it's, #1 (2).png")
	if files := r.sim.Files(); files[path] != content || files["/sdcard/Download/it's, #1.png"] != "theirs" {
		t.Error("the new file is not whole, or the old one was touched")
	}
	testkit.Equal(t, r.ran("am broadcast -a android.intent.action.MEDIA_SCANNER_SCAN_FILE -d file:///sdcard/Download/it%27s,%20%231%20%282%29.png"), 1)

	testkit.Check(t, os.Truncate(local, MaxPush+1))
	for path, reason := range map[string]string{local: "larger than 200 MB", t.TempDir(): "not a file", local + "x": "not a file"} {
		_, err := r.Push(t.Context(), path)
		testkit.Fault(t, err, fault.Invalid, reason)
	}
}

func TestSetLocation(t *testing.T) {
	server := testphone.StartServer(t)
	r := drive(t, server, server.PlugEmulator(t, "token"))
	r.env["HOME"] = t.TempDir()
	testkit.WriteFile(t, r.env["HOME"], ".emulator_console_auth_token", "stale")
	testkit.Fault(t, r.SetLocation(t.Context(), 1, 2), fault.Device, "KO")
	testkit.WriteFile(t, r.env["HOME"], ".emulator_console_auth_token", "token\n")
	testkit.Check(t, r.SetLocation(t.Context(), 48.8584, -2.2945))
	if latitude, longitude := r.sim.Location(); latitude != 48.8584 || longitude != -2.2945 {
		t.Errorf("it is at %v, %v", latitude, longitude)
	}
	for _, latitude := range []float64{91, math.NaN()} {
		testkit.Fault(t, r.SetLocation(t.Context(), latitude, 0), fault.Invalid, "latitude")
	}
	phone := plug(t, server)
	testkit.Fault(t, phone.SetLocation(t.Context(), 1, 2), fault.Invalid, "Only an emulator")
	phone.sim.Fail(testphone.Emulator)
	testkit.Fault(t, phone.SetLocation(t.Context(), 1, 2), fault.Device, "cannot be reached")
}

func TestDragAndShell(t *testing.T) {
	r := plug(t, testphone.StartServer(t))
	testkit.Check(t, r.Drag(t.Context(), image.Pt(1, 2), image.Pt(3, 4), time.Second))
	testkit.Equal(t, r.sim.Dragged(), []testphone.Drag{{From: image.Pt(1, 2), To: image.Pt(3, 4)}})
	testkit.Contains(t, testkit.Must(r.Shell(t.Context(), "dumpsys battery; pm list packages", time.Minute))(t).Text(), "level: 87", testphone.ShopApp)
	r.sim.Fail(testphone.DumpHangs)
	if _, err := r.Shell(t.Context(), "uiautomator dump", time.Millisecond); !errors.Is(err, ErrSilent) {
		t.Errorf("a command past its limit gave %v", err)
	}
}
