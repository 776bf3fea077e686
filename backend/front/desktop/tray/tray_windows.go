package tray

import (
	"runtime"
	"strings"

	"fyne.io/systray"
)

const iconEnding = ".ico"

func start(onReady func()) bool {
	go func() {
		// The icon's hidden window gets its messages on the thread that made it.
		runtime.LockOSThread()
		systray.Run(onReady, nil)
	}()
	return true
}

// escapeLabel keeps an ampersand from marking a shortcut key.
func escapeLabel(label string) string { return strings.ReplaceAll(label, "&", "&&") }

func hosted() bool { return true }

// stop removes the icon, which Windows would otherwise leave until the pointer passes over it.
func stop() { systray.Quit() }
