package tray

import (
	"path/filepath"
	"testing"

	"github.com/godbus/dbus/v5"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/rig"
)

func TestWithoutABusThereIsNoTray(t *testing.T) {
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(t.TempDir(), "gone"))
	testkit.Equal[Tray](t, Start(nil, nil), None{})
	testkit.Equal(t, hosted(), false)
}

func TestHostedFollowsThePanel(t *testing.T) {
	const panel = "org.kde.StatusNotifierWatcher"
	testkit.Serial(t)
	bus, icon := rig.New(t).StartBus(), newSystemTray(nil)
	close(icon.ready)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", bus.Address)
	testkit.Equal(t, icon.Hosted(), false)
	testkit.Must(bus.RequestName(panel, dbus.NameFlagDoNotQueue))(t)
	testkit.Equal(t, icon.Hosted(), true)
	testkit.Must(bus.ReleaseName(panel))(t)
	testkit.Equal(t, icon.Hosted(), false)
}

func TestAClickOnALineThatHasGoneDoesNothing(t *testing.T) {
	clicks := 0
	icon := &systemTray{drawn: look{items: []Item{{Click: func() { clicks++ }}}}}
	icon.clickItem(1)
	testkit.Equal(t, clicks, 0)
	icon.clickItem(0)
	testkit.Equal(t, clicks, 1)
}
