package screen

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"unicode/utf8"

	"sidepocket/backend/base/safetext"
)

const (
	// A container with more text than this is a page rather than a row, so its texts are listed one by one.
	maxAdopted     = 6
	maxAdoptedText = maxLabel
	// maxCaption is the longest text that passes for the name of the field below it.
	maxCaption = 40
)

type walker struct {
	display  image.Rectangle
	adopted  map[*node]bool // nodes that a container already speaks for
	markers  map[*node]bool // nodes that a map or the like draws, and takes the touches for
	elements []Element
}

func (w *walker) visible(n *node) bool { return !n.hidden && n.bounds.Overlaps(w.display) }

func (w *walker) walk(n, row *node) {
	if w.visible(n) && !w.adopted[n] && (n.touchable() || n.checkable || n.scrollable || n.label() != "") {
		w.elements = append(w.elements, w.element(n, row))
	}
	// A bare switch is named by the text beside it, in the nearest ancestor that holds more than the switch.
	if len(n.children) > 1 {
		row = n
	}
	for _, child := range n.children {
		w.walk(child, row)
	}
}

func (w *walker) element(n, row *node) Element {
	e := Element{
		Kind: n.kind(), Label: n.label(), Resource: n.id(),
		Bounds: n.bounds.Intersect(w.display), Checkable: n.checkable, Checked: n.checked, Focused: n.focused,
		Selected: n.selected, Disabled: n.disabled, Scrollable: n.scrollable, Password: n.password,
		Package: n.app, first: n.first, last: n.last, layer: n.layer, ordered: n.drawn > 0,
	}
	if e.Kind == List && w.isRow(n) {
		if e.Kind, e.Scrollable, e.Swipes = Text, false, true; n.clickable {
			e.Kind = Button
		}
	}
	if n.editable {
		e.Label = cmp.Or(n.description, n.hint)
		if n.text != n.hint { // An empty field reports its hint as its text.
			e.Value, e.MayBeHint = n.text, n.text != "" && !n.tellsHint
		}
	}
	if (n.touchable() || n.checkable) && e.Kind != List {
		w.adopt(&e, n)
	}
	if e.Label == "" && (n.checkable || e.Kind == Slider) {
		beside := slices.DeleteFunc(w.passengers(row, nil), func(other *node) bool {
			return other.bounds.Max.Y <= n.bounds.Min.Y || other.bounds.Min.Y >= n.bounds.Max.Y
		})
		e.Label = joinLabels("", beside[:min(len(beside), maxAdopted)])
	}
	if (e.Kind == Field && e.Label == "") || e.Kind == Slider {
		e.Label = join(w.caption(n, row), e.Label)
	}
	if e.Kind == Button && e.Label == "" && e.Resource == "" {
		e.Label, e.Resource = n.clue()
	}
	if w.markers[n] && e.passive() {
		e.Kind = Button
	}
	return e
}

// isRow tells a row that scrolls because it can be swiped aside from a list: it is low, and is itself tapped or read.
func (w *walker) isRow(n *node) bool {
	isList := strings.HasSuffix(n.class, "RecyclerView") || slices.Contains([]string{"ListView", "GridView", "ScrollView", "WebView"}, n.class)
	speaksAlone := n.label() != "" && !slices.ContainsFunc(n.children, (*node).hasLabel)
	return !isList && n.bounds.Dy() <= max(w.display.Dx(), w.display.Dy())/5 && (n.clickable || speaksAlone)
}

func (n *node) hasLabel() bool {
	return n.label() != "" || slices.ContainsFunc(n.children, (*node).hasLabel)
}

// caption is the short line of text just above a field or a slider.
func (w *walker) caption(n, row *node) string {
	before, _ := slices.BinarySearchFunc(row.children, n.first, func(child *node, first int) int { return child.last - first })
	caption := ""
	for _, other := range row.children[max(before-2, 0):before] {
		gap := n.bounds.Min.Y - other.bounds.Max.Y
		if w.visible(other) && other.kind() == Text && gap >= 0 && gap < n.bounds.Dy()/2 &&
			other.bounds.Min.X < n.bounds.Max.X && other.bounds.Max.X > n.bounds.Min.X && utf8.RuneCountInString(other.label()) <= maxCaption {
			caption = join(caption, other.label())
		}
	}
	return caption
}

// clue names a bare button by what it holds: a text that the screen's edge cut off, or else its icon's id.
func (n *node) clue() (label, resource string) {
	for _, child := range n.children {
		if child.touchable() || child.scrollable || child.hidden {
			continue
		}
		innerLabel, innerResource := child.clue()
		label = cmp.Or(label, child.label(), innerLabel)
		if child.kind() == Picture {
			resource = cmp.Or(resource, child.id())
		}
		resource = cmp.Or(resource, innerResource)
	}
	return label, resource
}

// adopt gives a container the labels of what it holds, and the state of a switch that only its row can flip.
func (w *walker) adopt(e *Element, n *node) {
	passengers := w.passengers(n, nil)
	label := joinLabels(e.Label, passengers[:min(len(passengers), maxAdopted)])
	if len(passengers) > maxAdopted || utf8.RuneCountInString(label) > maxAdoptedText {
		if e.Label == "" {
			e.Label = safetext.Line(joinLabels("", passengers[:1]), safetext.DefaultMax)
		}
		for _, child := range n.children {
			w.markers[child] = child.focusable && child.description != "" && child.class == "View"
		}
		return
	}
	e.Label = label
	for _, passenger := range passengers {
		if passenger.checkable {
			if e.Checkable && passenger.checked != e.Checked {
				continue // One line cannot show two states.
			}
			e.Kind, e.Checkable, e.Checked = passenger.kind(), true, passenger.checked
		}
		w.adopted[passenger] = true
	}
}

// passengers collects the descendants that say something but take no touch of their own.
// It stops soon after there are too many to adopt.
func (w *walker) passengers(n *node, found []*node) []*node {
	for _, child := range n.children[:min(len(n.children), MaxElements)] {
		if len(found) > maxAdopted {
			break
		}
		if child.touchable() || child.scrollable {
			continue
		}
		if w.visible(child) && (child.checkable || child.label() != "") {
			found = append(found, child)
		}
		found = w.passengers(child, found)
	}
	return found
}

func joinLabels(label string, nodes []*node) string {
	for _, n := range nodes {
		label = join(label, n.label())
	}
	return label
}

// join adds a part unless it is a repeat: apps often describe a view with its own text.
func join(label, part string) string {
	part = strings.TrimSpace(part)
	switch {
	case label == "" || part == "":
		return label + part
	case strings.Contains(" "+label+" ", " "+part+" "):
		return label
	}
	return label + " · " + part
}

func (n *node) id() string { return n.resource[strings.LastIndexByte(n.resource, '/')+1:] }

func (n *node) label() string { return join(strings.TrimSpace(n.description), n.text) }

func (n *node) touchable() bool { return n.clickable || n.editable || n.class == "SeekBar" }

func (n *node) kind() Kind {
	switch {
	case n.editable:
		return Field
	case n.class == "SeekBar":
		return Slider
	case n.checkable && (strings.Contains(n.class, "Switch") || n.class == "ToggleButton"):
		return Switch
	case n.checkable && n.class == "RadioButton":
		return Radio
	case n.checkable:
		return Checkbox
	case n.scrollable && n.class != "Spinner":
		return List
	case n.clickable:
		return Button
	case n.class == "ImageView" || n.class == "Image":
		return Picture
	}
	return Text
}
