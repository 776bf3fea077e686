package testphone

import (
	"fmt"
	"html"
	"image"
	"image/color"
	"strings"
)

// look is how a widget is drawn and dumped.
type look int

const (
	textLook look = iota
	headingLook
	buttonLook
	iconLook
	fieldLook
	switchLook
	listLook
)

type widget struct {
	look           look
	id, text, hint string
	box            image.Rectangle
	colour         color.RGBA

	checked, focused, password bool
	// tap is nil for a widget that takes no touch.
	tap func()
}

// scene is one screen.
type scene struct {
	app      string
	size     image.Point
	widgets  []widget
	keyboard image.Rectangle
	// These change only the picture.
	black, small, flash bool
	preview, suggestion string
}

// toggle is where the switch of a row lies.
func (w widget) toggle() image.Rectangle {
	middle := (w.box.Min.Y + w.box.Max.Y) / 2
	return image.Rect(w.box.Max.X-100, middle-28, w.box.Max.X, middle+28)
}

// xml is the scene as uiautomator writes it. Like the real one, it leaves the keyboard out.
func (s scene) xml() string {
	var nodes strings.Builder
	for _, w := range s.widgets {
		clickable := fmt.Sprintf(`clickable="%t"`, w.tap != nil)
		switch w.look {
		case buttonLook:
			nodes.WriteString(s.node("Button", w.id, w.text, w.box, clickable, ""))
		case listLook:
			nodes.WriteString(s.node("ScrollView", w.id, "", w.box, `scrollable="true"`, ""))
		case fieldLook:
			text := w.text
			if text == "" {
				text = w.hint
			}
			state := fmt.Sprintf(`%s hint="%s" focused="%t" password="%t"`, clickable, w.hint, w.focused, w.password)
			nodes.WriteString(s.node("EditText", w.id, text, w.box, state, ""))
		case switchLook: // As in Android's Settings, the row takes the touch and the switch only shows the state.
			title := w.box
			title.Max.X = w.toggle().Min.X
			nodes.WriteString(s.node("LinearLayout", "", "", w.box, clickable, s.node("TextView", "title", w.text, title, "", "")+
				s.node("Switch", "switch_widget", "", w.toggle(), fmt.Sprintf(`checkable="true" checked="%t"`, w.checked), "")))
		default:
			nodes.WriteString(s.node("TextView", w.id, w.text, w.box, clickable, ""))
		}
	}
	return `<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="0">` +
		s.node("FrameLayout", "", "", image.Rectangle{Max: s.size}, "", nodes.String()) + "</hierarchy>"
}

func (s scene) node(class, id, text string, box image.Rectangle, state, children string) string {
	if id != "" {
		id = s.app + ":id/" + id
	}
	return fmt.Sprintf(`<node text="%s" resource-id="%s" class="android.widget.%s" package="%s" content-desc="" enabled="true" %s bounds="%s">%s</node>`,
		strings.ReplaceAll(html.EscapeString(text), "\n", "&#10;"), id, class, s.app, state, bounds(box), children)
}

func bounds(r image.Rectangle) string {
	return fmt.Sprintf("[%d,%d][%d,%d]", r.Min.X, r.Min.Y, r.Max.X, r.Max.Y)
}
