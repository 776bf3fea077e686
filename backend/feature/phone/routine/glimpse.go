package routine

import (
	"image"
	"slices"

	"sidepocket/backend/feature/phone/screen"
)

// Glimpse lets a step be taken on the very picture that it was once taken on, with no element read. It holds no text.
type Glimpse struct {
	// Pixels, Print and List are digests: the view's Pixels, its frame's Print, and its signature's List.
	Pixels string `json:"pixels"`
	Print  string `json:"print"`
	List   string `json:"list"`
	// Enough is true when the step needs no more of its screen than Sketch has.
	Enough bool `json:"enough,omitempty"`
	// Bounds and Focused are the target's.
	Bounds  image.Rectangle `json:"bounds,omitzero"`
	Focused bool            `json:"focused,omitempty"`
}

// NewGlimpse is nil when the picture is not sure to go with the list, or shows a secret. single is true for a step of one touch.
func NewGlimpse(view *screen.View, target *screen.Element, single bool) *Glimpse {
	if view.Pixels == "" || view.Frame == nil || slices.ContainsFunc(view.Elements, func(e screen.Element) bool { return e.Hidden }) {
		return nil
	}
	glimpse := &Glimpse{Pixels: view.Pixels, Print: view.Frame.Print.Digest(), List: view.Signature().List}
	glimpse.Enough = single && (target == nil || target.Value == "")
	if target != nil {
		glimpse.Bounds, glimpse.Focused = target.Bounds, target.Focused
	}
	return glimpse
}

// Sketch is the list of a step's glimpse: its target alone, if it has one.
func (known Step) Sketch() []screen.Element {
	if known.Target == nil {
		return nil
	}
	return []screen.Element{{
		ID: 1, Kind: known.Target.Kind, Label: known.Target.Label, Resource: known.Target.Resource, Bounds: known.Glimpse.Bounds, Focused: known.Glimpse.Focused,
	}}
}
