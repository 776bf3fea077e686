package window

import (
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"

	"sidepocket/backend/testkit"
)

const watcherName = "org.kde.StatusNotifierWatcher"

// Tray plays the panel that hosts tray icons, over the real bus.
type Tray struct {
	desk *Desktop

	mu sync.Mutex
	// owner is the bus name of the app's icon.
	owner string
}

// StartTray gives the desktop a tray.
func (d *Desktop) StartTray() *Tray {
	tray := &Tray{desk: d}
	testkit.Check(d.t, d.Bus.ExportMethodTable(map[string]any{
		"RegisterStatusNotifierItem": func(sender dbus.Sender, _ string) *dbus.Error {
			tray.mu.Lock()
			defer tray.mu.Unlock()
			tray.owner = string(sender)
			return nil
		},
	}, "/StatusNotifierWatcher", watcherName))
	testkit.Must(d.Bus.RequestName(watcherName, dbus.NameFlagDoNotQueue))(d.t)
	return tray
}

func (tray *Tray) object(path dbus.ObjectPath) dbus.BusObject {
	var owner string
	testkit.Eventually(tray.desk.t, "the tray icon", func() bool {
		tray.mu.Lock()
		defer tray.mu.Unlock()
		owner = tray.owner
		return owner != ""
	})
	return tray.desk.Bus.Object(owner, path)
}

// Tooltip is the text that goes with the icon's state.
func (tray *Tray) Tooltip() string {
	fields := testkit.Must(tray.object("/StatusNotifierItem").GetProperty("org.kde.StatusNotifierItem.ToolTip"))(tray.desk.t)
	return fields.Value().([]any)[2].(string)
}

type menuNode struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

func (tray *Tray) menu() (labels []string, ids []int32) {
	var revision uint32
	var root menuNode
	call := tray.object("/StatusNotifierItem/menu").Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{})
	testkit.Check(tray.desk.t, call.Store(&revision, &root))
	for _, child := range root.Children {
		var node menuNode
		testkit.Check(tray.desk.t, child.Store(&node))
		if label, _ := node.Properties["label"].Value().(string); label != "" && node.Properties["visible"].Value() != false {
			labels, ids = append(labels, label), append(ids, node.ID)
		}
	}
	return labels, ids
}

// Labels lists the menu's visible lines.
func (tray *Tray) Labels() []string {
	labels, _ := tray.menu()
	return labels
}

// Click waits for a line that holds text, and clicks it.
func (tray *Tray) Click(text string) {
	t := tray.desk.t
	t.Helper()
	testkit.Eventually(t, "a tray entry "+quote(text), func() bool {
		labels, ids := tray.menu()
		index := slices.IndexFunc(labels, func(label string) bool { return strings.Contains(label, text) })
		if index >= 0 {
			tray.object("/StatusNotifierItem/menu").Call("com.canonical.dbusmenu.Event", dbus.FlagNoReplyExpected, ids[index], "clicked", dbus.MakeVariant(""), uint32(0))
		}
		return index >= 0
	})
}

// Notifications is dunst, a real notification server.
type Notifications struct{ desk *Desktop }

// StartNotifications gives the desktop a notification server whose notifications stay until they are answered.
func (d *Desktop) StartNotifications() Notifications {
	testkit.Need(d.t, "dunst")
	config := "[global]\nmarkup = full\n[urgency_normal]\ntimeout = 0\n"
	d.Spawn(exec.Command("dunst", "-config", testkit.WriteFile(d.t, d.t.TempDir(), "dunstrc", config)))
	d.Bus.Await("org.freedesktop.Notifications")
	return Notifications{d}
}

func (n Notifications) control(args ...string) string {
	n.desk.t.Helper()
	return testkit.Must(n.desk.tool("dunstctl", args...))(n.desk.t)
}

// Await returns when a notification is on the screen.
func (n Notifications) Await() {
	n.desk.t.Helper()
	testkit.Eventually(n.desk.t, "a desktop notification", func() bool { return n.control("count", "displayed") != "0" })
}

// Click clicks the top notification.
func (n Notifications) Click() { n.control("action", "0") }

// Dismiss waves every notification away, and returns dunst's record of all so far, as JSON.
func (n Notifications) Dismiss() string {
	n.control("close-all")
	return n.control("history")
}
