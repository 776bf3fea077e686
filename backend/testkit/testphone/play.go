package testphone

import "image"

// Row is a line of an app that a test plays: a field if Field is set, a button if Tap is, and else a text.
type Row struct {
	ID, Label string
	Field     bool
	Tap       func()
}

// Player is an app that a test plays. Its methods are called while the phone is locked against other calls.
type Player interface {
	// Page gives the screen. fields holds what was typed, by each field's label, and may be changed. With no title it is a dialog.
	Page(fields map[string]string) (title string, rows []Row)
	// Tick is called before each screenshot, and is the app's only clock.
	Tick()
}

// Play shows a test's own app, whatever is opened.
func (p *Phone) Play(app string, player Player) {
	p.locked(func() { p.state.staged = &stage{app: app, player: player} })
}

// Change runs work while no command does, for a test that changes the app that it plays.
func (p *Phone) Change(work func()) { p.locked(work) }

func (s *state) playedWidgets(size image.Point) (widgets []widget) {
	title, rows := s.staged.player.Page(s.text)
	if title != "" {
		widgets = append(widgets, heading(size, title))
	}
	for i, row := range rows {
		w := widget{look: textLook, id: row.ID, text: row.Label, box: band(size, listTop+i*rowHeight, rowHeight-8), tap: row.Tap}
		if row.Field {
			w = s.field(row.Label, w.box)
		} else if row.Tap != nil {
			w.look = buttonLook
		}
		widgets = append(widgets, w)
	}
	return widgets
}
