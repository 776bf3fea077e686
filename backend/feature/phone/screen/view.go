package screen

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"image"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
)

const gridSide = 1000

// View is one screen: a frame, and the tree and state that were read with it.
type View struct {
	State
	Geometry
	// Frame is nil when the capture failed, and NoFrame then says why.
	Frame   *Frame
	NoFrame string
	// NoTree says why there is no element list, or is "".
	NoTree   string
	Elements []Element
	// Omitted counts the elements beyond MaxElements.
	Omitted int
	// Moving is true when the screen never came to rest, so that the list may lag behind the picture.
	Moving bool
	// Pixels is the frame's Fingerprint, if the list is sure to be that frame's. Recalled is true when it was not read anew.
	Pixels   string
	Recalled bool
	// AsksPIN is true when the lock screen shows its PIN or password entry.
	AsksPIN bool

	grid bool
}

// NewView puts a screen together. One of frame and tree may be nil.
func NewView(frame *Frame, tree *Tree, state State) *View {
	view := &View{State: state, Frame: frame}
	size := image.Pt(1, 1)
	if frame != nil {
		size = frame.Size()
	} else {
		for _, root := range tree.roots {
			size = image.Pt(max(size.X, root.bounds.Max.X), max(size.Y, root.bounds.Max.Y))
		}
	}
	view.Geometry = NewGeometry(size, state.Override)
	if tree != nil {
		view.Elements, view.Omitted = tree.Elements(view.Display)
		view.App, view.AsksPIN = cmp.Or(view.App, tree.App()), slices.ContainsFunc(tree.roots, asksForPIN)
	}
	view.App = cmp.Or(view.App, UnknownApp)
	return view
}

// Mask takes the text of the elements that hide picks out of the list and the marked picture. A field keeps its label.
func (v *View) Mask(hide func(Element) bool) {
	var taken []string
	for i := range v.Elements {
		e := &v.Elements[i]
		if !hide(*e) {
			continue
		}
		if e.Kind != Field {
			e.Value, e.Label = e.Label, ""
		}
		if e.Value != "" {
			taken = append(taken, e.Value)
		}
		e.Value, e.Hidden = "", true
	}
	// A field may be named by its own content, or by the text above it.
	for i, e := range v.Elements {
		if e.Kind == Field && slices.ContainsFunc(taken, func(text string) bool { return strings.Contains(e.Label, text) }) {
			v.Elements[i].Label = ""
		}
	}
}

// UseGrid makes List and ToDisplay count from 0 to 1000 on both axes, as some models do.
func (v *View) UseGrid() { v.grid = true }

// Space is the far corner of the coordinates that List and ToDisplay use.
func (v *View) Space() image.Point {
	if v.grid {
		return image.Pt(gridSide, gridSide)
	}
	return v.Picture
}

// ToDisplay converts a point that a model gave; ok is false when it lies outside Space.
func (v *View) ToDisplay(p image.Point) (onDisplay image.Point, ok bool) {
	return v.spoken().ToDisplay(p)
}

// spoken is the geometry in which positions are told to a model.
func (v *View) spoken() Geometry { return Geometry{Picture: v.Space(), Display: v.Display} }

// Reachable is the part of an element that the keyboard leaves free. It may be empty.
func (v *View) Reachable(e Element) image.Rectangle {
	area := e.Bounds
	if area.Overlaps(v.Keyboard) {
		area.Max.Y = v.Keyboard.Min.Y
	}
	return area
}

// Reworded reports whether a text or a control looks any different in another frame. The cursor's field does not count.
func (v *View) Reworded(other *Frame) bool {
	if v.Frame == nil || other == nil || other == v.Frame || other.Size() != v.Frame.Size() {
		return false
	}
	toFrame := Geometry{Picture: other.Size(), Display: v.Display}
	cursor, _ := v.FocusedField()
	return slices.ContainsFunc(v.Elements, func(e Element) bool {
		return (e.Label != "" || e.Value != "" || e.Checkable) && e.Kind != List && e.Kind != Picture &&
			!e.Bounds.Overlaps(cursor.Bounds) && v.Frame.differs(other, toFrame.ToPicture(v.Reachable(e)))
	})
}

// FocusedField finds the field that typing goes to.
func (v *View) FocusedField() (Element, bool) {
	for _, e := range v.Elements {
		if e.Kind == Field && e.Focused {
			return e, true
		}
	}
	return Element{}, false
}

// Marked encodes the frame with the numbers of the elements that can be seen in it.
func (v *View) Marked() []byte {
	var shown []Element
	for _, e := range v.Elements {
		if !e.Hidden { // A secret is painted over even where the keyboard should cover it.
			e.Bounds = v.Reachable(e)
		}
		if !e.Bounds.Empty() {
			shown = append(shown, e)
		}
	}
	return v.Frame.JPEG(v.Geometry, shown, v.Suggestions())
}

// Name is how a sentence refers to an element.
func (e Element) Name() string {
	if name := cmp.Or(e.Label, e.Value, e.Resource); name != "" {
		return safetext.Quoted(name, 60)
	}
	return fmt.Sprintf("the unlabelled %s", e.Kind)
}

// Signature identifies a screen well enough to tell whether it changed, and shows none of its text.
type Signature struct {
	List  string `json:"list"`
	Print Print  `json:"print,omitempty"`
}

// Signature summarises the view.
func (v *View) Signature() Signature {
	sum := sha256.Sum256([]byte(v.App + "\n" + v.List(MaxLabels)))
	signature := Signature{List: fmt.Sprintf("%x", sum[:8])}
	if v.Frame != nil {
		signature.Print = v.Frame.Print
	}
	return signature
}

// Same needs the picture to agree too, since a map or a game changes under a constant tree.
func (s Signature) Same(other Signature) bool {
	return s.List == other.List && s.Print.Alike(other.Print)
}
