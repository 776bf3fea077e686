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

// deafLease drops what a person is told.
type deafLease struct{ Lease }

func (deafLease) Tell(string) {}

func TestAnAddedFeeIsToldBesideWhatWasAgreed(t *testing.T) {
	price, fee := screen.Element{Kind: screen.Text, Label: "Lamp $5.00"}, screen.Element{Kind: screen.Text, Label: "Delivery $2.00"}
	p := &policy{Options: Options{Lease: deafLease{}}, view: &screen.View{Elements: []screen.Element{price}}}
	testkit.Equal(t, p.amountChange(&screen.View{Elements: []screen.Element{price, fee}}, move{}), ": it showed “Lamp $5.00”, and now shows “Delivery $2.00”, “Lamp $5.00”")
	testkit.Contains(t, p.confirmation(move{}).Text, "since you said yes to “Lamp $5.00”")
}
