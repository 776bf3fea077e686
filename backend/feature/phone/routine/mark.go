// Package routine remembers how a task was done, and finds the steps that can be taken again without a model.
package routine

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"sidepocket/backend/feature/phone/screen"
)

// These are shares of the display's height.
const (
	// besideGap is how near a text must be to a target to say what that target does.
	besideGap = 0.08
	// dialogTop is where a dialog or a sheet begins at the earliest. A page has something above that.
	dialogTop = 0.12
)

// Target names an element by what it is, so that it can be found wherever it has moved.
type Target struct {
	Kind     screen.Kind `json:"kind"`
	Label    string      `json:"label,omitempty"`
	Resource string      `json:"resource,omitempty"`
	// Twins counts the elements before it that are named the same.
	Twins int `json:"twins,omitempty"`
}

func (t Target) names(e screen.Element) bool {
	return e.Kind == t.Kind && e.Label == t.Label && e.Resource == t.Resource
}

func targetOf(e screen.Element) Target {
	return Target{Kind: e.Kind, Label: e.Label, Resource: e.Resource}
}

// NewTarget names an element of a view.
func NewTarget(view *screen.View, element screen.Element) Target {
	target := targetOf(element)
	for _, e := range view.Elements[:element.ID-1] {
		if target.names(e) {
			target.Twins++
		}
	}
	return target
}

// In finds the element in a view, or is nil.
func (t Target) In(view *screen.View) *screen.Element {
	twins := slices.DeleteFunc(slices.Clone(view.Elements), func(e screen.Element) bool { return !t.names(e) })
	if t.Twins >= len(twins) {
		return nil
	}
	return &twins[t.Twins]
}

// Mark is a screen as far as it matters to one step, with the values that it shows.
type Mark struct {
	Screen string  `json:"screen"`
	Target *Target `json:"target,omitempty"`
	// Print is kept where the elements say too little, as in a game.
	Print screen.Print `json:"print,omitempty"`
}

// NewMark marks a view. target is nil for a step that aims at no element; blind is true for a tap beside them all.
func NewMark(view *screen.View, target *screen.Element, blind bool) Mark {
	mark := Mark{Screen: signature(view, target)}
	if target != nil {
		mark.Target = new(NewTarget(view, *target))
	}
	if (blind || len(view.Elements) == 0) && view.Frame != nil {
		mark.Print = view.Frame.Print
	}
	return mark
}

// Match reports whether a view is the marked screen, and gives the target as it is now.
func (m Mark) Match(view *screen.View) (target *screen.Element, ok bool) {
	if m.Target != nil {
		if target = m.Target.In(view); target == nil {
			return nil, false
		}
	}
	return target, m.looksLike(view) && signature(view, target) == m.Screen
}

func (m Mark) looksLike(view *screen.View) bool {
	return m.Print == nil || (view.Frame != nil && view.Frame.Print.Alike(m.Print))
}

// signature covers the app, all that can be touched, the page's title, and the words that say what a touch would do.
// Other text is left out: that is where the values stand that a task comes to read.
func signature(view *screen.View, target *screen.Element) string {
	dialog := IsDialog(view)
	sum := sha256.New()
	fmt.Fprintln(sum, view.App)
	for _, e := range view.Elements {
		if !isPassive(e) {
			fmt.Fprintf(sum, "%s %q %q %q %t %t %t\n", e.Kind, e.Resource, e.Label, e.Value, e.Checked, e.Disabled, e.Kind == screen.Field && e.Focused)
		} else if dialog || isTitle(view, e) || isBeside(view, e, target) {
			fmt.Fprintf(sum, "%q\n", e.Label)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
}

// IsDialog reports whether a view is a dialog or a sheet, of which every word counts.
func IsDialog(view *screen.View) bool {
	return !slices.ContainsFunc(view.Elements, func(e screen.Element) bool { return isTitle(view, e) })
}

func isPassive(e screen.Element) bool { return e.Kind == screen.Text || e.Kind == screen.Picture }

func isTitle(view *screen.View, e screen.Element) bool {
	return float64(e.Bounds.Min.Y) < dialogTop*float64(view.Display.Y)
}

func isBeside(view *screen.View, e screen.Element, target *screen.Element) bool {
	return target != nil && float64(max(e.Bounds.Min.Y-target.Bounds.Max.Y, target.Bounds.Min.Y-e.Bounds.Max.Y)) <= besideGap*float64(view.Display.Y)
}
