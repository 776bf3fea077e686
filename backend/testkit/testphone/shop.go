package testphone

import (
	"fmt"
	"image"
	"slices"
)

const (
	contactCount = 60
	listTop      = 200
	// touchSlop is how far a finger moves before a list follows it.
	touchSlop = 16
)

// SetPrice changes the total in Shop's cart, which starts as "$5.00".
func (p *Phone) SetPrice(price string) { p.locked(func() { p.state.price = price }) }

// SetBanner puts any text on Shop's page.
func (p *Phone) SetBanner(text string) { p.locked(func() { p.state.banner = text }) }

// Orders counts the taps on Shop's "Place order".
func (p *Phone) Orders() int { return read(p, func() int { return p.state.orders }) }

// SetBalance changes what Bank shows after "Balance: ", which starts as "$1,240.50".
func (p *Phone) SetBalance(balance string) { p.locked(func() { p.state.balance = balance }) }

// SetContacts replaces the rows of Contacts, which start as "Contact 01" to "Contact 60", and scrolls to the top.
func (p *Phone) SetContacts(names []string) {
	p.locked(func() { p.state.contacts, p.state.scrolled = slices.Clone(names), 0 })
}

func (s *state) shop(size image.Point) []widget {
	widgets := []widget{
		heading(size, "Your cart"), {look: textLook, id: "total", text: "Total: " + s.price, box: band(size, 200, 70)},
		{look: buttonLook, id: "place_order", text: "Place order", box: band(size, 300, 96), tap: func() { s.orders++ }},
	}
	if s.orders > 0 {
		widgets = append(widgets, widget{look: textLook, id: "status", text: "Thank you for your order", box: band(size, 420, 70)})
	}
	if s.banner != "" {
		widgets = append(widgets, widget{look: textLook, id: "banner", text: s.banner, box: band(size, 520, 70)})
	}
	return widgets
}

func firstContacts() []string {
	names := make([]string, contactCount)
	for i := range names {
		names[i] = fmt.Sprintf("Contact %02d", i+1)
	}
	return names
}

// contactList scrolls by the pixel, so its edges cut rows off.
func (s *state) contactList(size image.Point) []widget {
	area := image.Rect(0, listTop, size.X, min(listTop+rowsShown*rowHeight, size.Y))
	widgets := []widget{heading(size, "Contacts"), {look: listLook, id: "list", box: area}}
	for i, name := range s.contacts {
		if box := band(size, listTop+i*rowHeight-s.scrolled, rowHeight).Intersect(area); !box.Empty() {
			widgets = append(widgets, widget{look: textLook, id: "name", text: name, box: box, tap: func() {
				if s.everyday.installed {
					s.everyday.page = name
				}
			}})
		}
	}
	return widgets
}
