package task

import (
	"image"
	"testing"

	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/testkit"
)

func TestAConfirmationNamesTheTotalFirst(t *testing.T) {
	text := func(label string, x, y int) screen.Element {
		return screen.Element{Kind: screen.Text, Label: label, Bounds: image.Rect(x, y, x+200, y+40)}
	}
	view := &screen.View{Elements: []screen.Element{
		text("Lamp", 0, 100), text("12,00 €", 400, 100), text("Desk 80,00 €", 0, 200), text("Gesamt", 0, 300), text("96,50 €", 400, 300), text("Versand 4,50 €", 0, 400),
	}}
	view.Display = image.Pt(720, 1440)
	testkit.Equal(t, inWords(sumsIn(view, []image.Point{{100, 600}})), "“Gesamt 96,50 €”, “Versand 4,50 €”, “Desk 80,00 €”, and 1 more")
	view.Elements = []screen.Element{{Kind: screen.Field, Label: "Amount", Value: "250.00"}}
	testkit.Equal(t, inWords(sumsIn(view, nil)), "“Amount 250.00”")
}
