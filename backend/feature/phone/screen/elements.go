package screen

import (
	"image"
	"slices"
)

// MaxElements is the most that a screen lists.
const MaxElements = 200

// Kind is what an element is to a person.
type Kind string

// The kinds of element.
const (
	Text     Kind = "text"
	Picture  Kind = "image"
	Button   Kind = "button"
	Field    Kind = "field"
	Switch   Kind = "switch"
	Checkbox Kind = "checkbox"
	Radio    Kind = "radio"
	Slider   Kind = "slider"
	List     Kind = "list"
)

// Flips is true for a kind that is on or off.
func (k Kind) Flips() bool { return k == Switch || k == Checkbox || k == Radio }

// Element is something on the screen that can be read or touched. Its strings are untrusted.
type Element struct {
	// ID counts from 1, and holds for one screen only.
	ID    int
	Kind  Kind
	Label string
	// Value is the content of a field that is not a password.
	Value string
	// MayBeHint is true when Value may be the hint of an empty field. Before Android 15, a dump gives both alike.
	MayBeHint bool
	// Resource is the view's id without its package.
	Resource string
	// Package is the app that drew the element, which need not be the one in front.
	Package string
	// Bounds is in the phone's own pixels.
	Bounds image.Rectangle
	// Hidden is true once Mask has taken its text.
	Hidden bool
	// Swipes marks a row that can be swiped aside.
	Swipes bool

	Checkable, Checked, Focused, Selected, Disabled, Scrollable, Password bool

	// first is its place in the tree's order, and last that of its last descendant. A higher layer is drawn later.
	first, last, layer int
	// ordered is true when layer comes from the order of drawing.
	ordered bool
}

// Elements lists what lies within a display of that size, in the tree's order. When there are more than
// MaxElements, plain texts are left out first; omitted counts what was left out.
func (t *Tree) Elements(display image.Point) (elements []Element, omitted int) {
	walker := walker{display: image.Rectangle{Max: display}, adopted: map[*node]bool{}, markers: map[*node]bool{}}
	for _, root := range t.roots {
		walker.walk(root, root)
	}
	elements = withoutDoubles(walker.elements)
	omitted = max(len(elements)-MaxElements, 0)
	if omitted > 0 {
		excess := omitted
		slices.Reverse(elements)
		elements = slices.DeleteFunc(elements, func(e Element) bool {
			if excess == 0 || !e.passive() {
				return false
			}
			excess--
			return true
		})
		slices.Reverse(elements)
		elements = elements[:MaxElements]
	}
	for i := range elements {
		elements[i].ID = i + 1
	}
	return elements, omitted
}

func (e Element) passive() bool { return e.Kind == Text || e.Kind == Picture }

// withoutDoubles drops a wrapper that has the area of the control inside it, and says nothing more.
func withoutDoubles(elements []Element) []Element {
	var kept []Element
	for i, e := range elements {
		if i+1 < len(elements) && (e.passive() || e.Kind == Button) {
			if inner := elements[i+1]; inner.first <= e.last && inner.Bounds == e.Bounds && inner.Kind == Button &&
				(e.Label == inner.Label || (e.Label == "" && inner.Label != "")) && (inner.Label != "" || inner.Resource != "") {
				continue
			}
		}
		kept = append(kept, e)
	}
	return kept
}
