package tray

import "fyne.io/systray"

const iconEnding = ".png"

func start(onReady func()) bool {
	begin, _ := systray.RunWithExternalLoop(onReady, nil)
	begin()
	return true
}

func escapeLabel(label string) string { return label }

func hosted() bool { return true }

// stop leaves the icon to go with the process.
func stop() {}
