package testphone

import (
	"image"
	"slices"
	"time"
)

// previewTime is SystemUI's default. A person can lengthen it in the accessibility settings.
const previewTime = 6 * time.Second

// SetClock makes the clipboard's preview time out by that clock, rather than by the computer's.
func (p *Phone) SetClock(now func() time.Time) { p.locked(func() { p.now = now }) }

// copyText sets the clipboard as Android 13 does: SystemUI previews it in a window that takes no focus, and so is in
// screenshots but not in the dump. The caller holds mu.
func (p *Phone) copyText(text string) {
	p.state.clipboard, p.state.previewUntil = text, p.now().Add(previewTime)
}

func (p *Phone) previewing() bool {
	return p.faults[PreviewStays] != 0 || p.now().Before(p.state.previewUntil)
}

// windows is the part of `dumpsys window windows` that names each window.
func (p *Phone) windows() result {
	list := "WINDOW MANAGER WINDOWS (dumpsys window windows)\n  Window #0 Window{9b2e41c u0 StatusBar}:"
	if p.previewing() {
		list += "\n  Window #1 Window{5f07a3d u0 ClipboardOverlay}:"
	}
	return printed("%s", list)
}

func keyboardWindow(area image.Rectangle) result {
	return printed("  Window #0 Window{71c2d0e u0 InputMethod}:\n    mTouchableInsets=3 mGivenInsetsPending=false\n"+
		"    touchable region=SkRegion((%d,%d,%d,%d))\n    mHasSurface=true isReadyForDisplay()=%t mWindowRemovalAllowed=false",
		area.Min.X, area.Min.Y, area.Max.X, area.Max.Y, !area.Empty())
}

func (p *Phone) closeSystemDialogs(args []string) {
	if slices.Contains(args, "android.intent.action.CLOSE_SYSTEM_DIALOGS") {
		p.state.previewUntil = time.Time{}
	}
}
