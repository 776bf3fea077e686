//go:build linux && desktop

package desktop

// #cgo pkg-config: gtk+-3.0
// void prefer_dark(int dark);
import "C"

import "context"

// setFrameTheme goes to GTK, since Wails' calls for the theme do nothing on Linux.
func setFrameTheme(_ context.Context, theme string) {
	if theme == "dark" {
		C.prefer_dark(1)
	} else {
		C.prefer_dark(0)
	}
}
