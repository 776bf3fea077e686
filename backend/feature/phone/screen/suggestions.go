package screen

import (
	"image"
	"regexp"
)

var (
	shownKeyboard = regexp.MustCompile(` InputMethod\}:\s+(touchable region=.*\s+)?mHasSurface=true.* isReadyForDisplay\(\)=true`)
	regionPart    = regexp.MustCompile(`\((-?\d{1,6}),(-?\d{1,6}),(-?\d{1,6}),(-?\d{1,6})\)`)
)

// KeyboardWindow is where a keyboard takes touches. Unlike State.Keyboard, it is known before Android 11 and for one that floats.
type KeyboardWindow struct {
	Area image.Rectangle
	// Whole is true when it names no area, as when it fills the screen of a phone on its side.
	Whole bool
}

func parseKeyboardWindow(output string) (window KeyboardWindow) {
	if match := shownKeyboard.FindStringSubmatch(output); match != nil {
		window.Whole = match[1] == ""
		for _, part := range regionPart.FindAllStringSubmatch(match[1], -1) {
			window.Area = window.Area.Union(image.Rectangle{Min: point(part[1], part[2]), Max: point(part[3], part[4])})
		}
	}
	return window
}

// Suggestions is where a keyboard may offer the clipboard's text. It does so long after a copy, ours or the person's,
// and no dump tells, so these areas are painted over in every picture for a model.
func (v *View) Suggestions() (areas []image.Rectangle) {
	if v.KeyboardWindow.Whole && v.Keyboard.Empty() {
		return []image.Rectangle{image.Rect(0, v.Display.Y/5, v.Display.X, v.Display.Y*3/4)}
	}
	for _, area := range []image.Rectangle{v.Keyboard, v.KeyboardWindow.Area} {
		// A third has room for a toolbar as well, and leaves Enter in sight.
		if area.Max.Y = area.Min.Y + area.Dy()/3; !area.Empty() {
			areas = append(areas, area)
		}
	}
	return areas
}
