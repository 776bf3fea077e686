package testphone

import (
	"slices"
	"strings"
)

// The faults of fields.
const (
	CursorInMiddle Fault = "a tap leaves the cursor in the middle of a field's text"
	TabIsText      Fault = "a field takes Tab as text, as Compose's do when they have several lines"
)

// SetField puts text in a field, as a person who typed it earlier would have.
func (p *Phone) SetField(name, text string) { p.locked(func() { p.state.text[name] = text }) }

// aroundCursor splits the focused field's text.
func (s *state) aroundCursor() (before, after []rune) {
	text := []rune(s.text[s.focus])
	at := max(len(text)-s.afterCursor, 0)
	return text[:at], text[at:]
}

func (s *state) insert(text string) {
	before, after := s.aroundCursor()
	s.text[s.focus] = string(before) + text + string(after)
}

// edit handles the keys that delete or move the cursor. As in Android, End stops at the end of the line.
func (s *state) edit(key string) {
	before, after := s.aroundCursor()
	switch {
	case key == "DEL" && len(before) > 0:
		s.text[s.focus] = string(before[:len(before)-1]) + string(after)
	case key == "FORWARD_DEL" && len(after) > 0:
		s.text[s.focus], s.afterCursor = string(before)+string(after[1:]), len(after)-1
	case key == "MOVE_HOME":
		s.afterCursor += len([]rune(string(before)[strings.LastIndex(string(before), "\n")+1:]))
	case key == "MOVE_END":
		line, _, _ := strings.Cut(string(after), "\n")
		s.afterCursor = len(after) - len([]rune(line))
	}
}

// tab moves the focus on to the next field.
func (p *Phone) tab() {
	if p.strikes(TabIsText) {
		p.state.write("\t")
		return
	}
	fields := slices.DeleteFunc(p.scene().widgets, func(w widget) bool { return w.look != fieldLook })
	if next := slices.IndexFunc(fields, func(w widget) bool { return w.focused }) + 1; next > 0 && next < len(fields) {
		p.state.focus, p.state.afterCursor = fields[next].hint, 0
	}
}
