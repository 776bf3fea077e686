package screen

import (
	"fmt"
	"strings"

	"sidepocket/backend/base/safetext"
)

const (
	// maxLabel is long enough for a paragraph, which a model without vision can read nowhere else.
	maxLabel = 400
	// MaxLabels is the room that all of a screen's labels share.
	MaxLabels = 12_000
)

// List writes the elements one a line, with positions in the coordinates of Space. room is how many bytes the labels share.
func (v *View) List(room int) string {
	limit := maxLabel
	for ; limit > 25; limit /= 2 {
		total := 0
		for _, e := range v.Elements {
			total += min(len(e.Label), limit) + min(len(e.Value), limit)
		}
		if total <= room {
			break
		}
	}
	var list strings.Builder
	for _, e := range v.Elements {
		list.WriteString(v.line(e, limit) + "\n")
	}
	return list.String()
}

// Content says what is in a field, and claims no more than is known.
func (e Element) Content(limit int) string {
	if e.MayBeHint {
		return "shows " + safetext.Quoted(e.Value, limit) + " (its hint, if it is empty)"
	}
	return "holds " + safetext.Quoted(e.Value, limit)
}

func (v *View) line(e Element, limit int) string {
	words := []string{fmt.Sprintf("[%d] %s", e.ID, e.Kind)}
	add := func(when bool, word string) {
		if when {
			words = append(words, word)
		}
	}
	add(e.Label != "", safetext.Quoted(e.Label, limit))
	add(e.Label == "" && e.Resource != "", "id "+safetext.Quoted(e.Resource, min(limit, safetext.DefaultMax)))
	add(e.Value != "", e.Content(limit))
	add(e.Hidden && e.Kind == Field, "holds a hidden value")
	add(e.Hidden && e.Kind != Field, "hidden")
	add(e.Password, "password")
	add(e.Checked, "checked")
	add(e.Checkable && !e.Checked, "unchecked")
	add(e.Selected, "selected")
	add(e.Focused, "focused")
	add(e.Disabled, "disabled")
	add(e.Scrollable, "scrollable")
	add(e.Swipes, "swipeable")
	add(v.Reachable(e).Empty(), "behind the keyboard")
	box := v.spoken().ToPicture(e.Bounds)
	swiped := e.Scrollable || e.Swipes || e.Kind == Slider
	add(swiped, fmt.Sprintf("from %v to %v", box.Min, box.Max))
	add(!swiped, fmt.Sprintf("at %v", Centre(box)))
	return strings.Join(words, " ")
}
