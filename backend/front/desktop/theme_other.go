//go:build !linux || !desktop

package desktop

import (
	"context"

	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// setFrameTheme has an effect on Windows alone.
func setFrameTheme(window context.Context, theme string) {
	switch theme {
	case "dark":
		runtime.WindowSetDarkTheme(window)
	case "light":
		runtime.WindowSetLightTheme(window)
	default:
		runtime.WindowSetSystemDefaultTheme(window)
	}
}
