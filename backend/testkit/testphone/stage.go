package testphone

import (
	"image"
	"slices"
	"strings"
)

// Stage shows a screen of an app that the phone does not have. A row is a button's label, or a label after
// "text: ", "field: ", "off: " or "on: "; the last two are switches. A tap changes nothing but Pressed.
func (p *Phone) Stage(app, title string, rows []string) {
	p.locked(func() { p.state.staged, p.state.pressed = &stage{app: app, title: title, rows: rows}, nil })
}

// Pressed lists the labels of the staged rows that were tapped.
func (p *Phone) Pressed() []string {
	return read(p, func() []string { return slices.Clone(p.state.pressed) })
}

type stage struct {
	app, title string
	rows       []string
	player     Player
}

func (s *state) stagedWidgets(size image.Point) []widget {
	if s.staged.player != nil {
		return s.playedWidgets(size)
	}
	const top = 200
	widgets := []widget{heading(size, s.staged.title), {look: listLook, id: "list", box: image.Rect(0, top, size.X, size.Y)}}
	tall := min(rowHeight, (size.Y-top)/len(s.staged.rows))
	for i, row := range s.staged.rows {
		kind, label, _ := strings.Cut(row, ": ")
		shape, marked := map[string]look{"text": textLook, "field": fieldLook, "off": switchLook, "on": switchLook}[kind]
		if !marked {
			shape, label = buttonLook, row
		}
		w := widget{look: shape, text: label, checked: kind == "on", box: band(size, top+i*tall, tall-8)}
		if shape == fieldLook {
			w.text, w.hint = "", label
		}
		if shape != textLook {
			w.tap = func() { s.pressed = append(s.pressed, label) }
		}
		widgets = append(widgets, w)
	}
	return widgets
}

func (s *state) front() string {
	if s.staged != nil {
		return s.staged.app
	}
	return s.app
}
