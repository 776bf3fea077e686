package tray

import (
	"strings"

	"fyne.io/systray"
	"github.com/godbus/dbus/v5"
)

const iconEnding = ".png"

// ConnectBus opens a connection to the session bus. It never launches a bus, which would outlive the app.
func ConnectBus() (*dbus.Conn, error) {
	conn, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return nil, err
	}
	if err = conn.Auth(nil); err == nil {
		err = conn.Hello()
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func start(onReady func()) bool {
	conn, err := ConnectBus()
	if err != nil {
		return false
	}
	_ = conn.Close()
	begin, _ := systray.RunWithExternalLoop(func() {}, nil)
	// Built first: changes made while the library exports the menu can be lost.
	systray.SetTitle("Sidepocket")
	onReady()
	begin()
	return true
}

// escapeLabel keeps an underscore from marking a shortcut key.
func escapeLabel(label string) string { return strings.ReplaceAll(label, "_", "__") }

// hosted asks each time, since a panel may start or end while the app runs. Without one the library fails silently.
func hosted() (owned bool) {
	conn, err := ConnectBus()
	if err != nil {
		return false
	}
	defer conn.Close()
	err = conn.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, "org.kde.StatusNotifierWatcher").Store(&owned)
	return err == nil && owned
}

// stop leaves the icon to go with the process: the library would close the connection that the keychain shares.
func stop() {}
