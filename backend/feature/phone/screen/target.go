package screen

import (
	"cmp"
	"image"
	"slices"
)

// leastRoom is the narrowest strip, in pixels, on which a tap can be trusted to land.
const leastRoom = 8

// Target is where to tap an element: its middle, or if something else would take the tap there, the middle of its largest free part.
func (v *View) Target(e Element) image.Point {
	area := v.Reachable(e)
	if area.Empty() {
		area = e.Bounds
	}
	// Most dumps do not say what is drawn over what, so a part that nothing else shares is best.
	for _, inWay := range []func(Element, Element) bool{sharesPlace, mayTakeTap, takesTap} {
		if at, found := v.freePoint(e, area, inWay); found {
			return at
		}
	}
	return Centre(area)
}

// Cover finds a control that would get a tap which is meant for e, when e has no free part.
func (v *View) Cover(e Element) (cover Element, covered bool) {
	area := v.Reachable(e)
	if _, free := v.freePoint(e, area, takesTap); free || !e.control() {
		return Element{}, false
	}
	for _, other := range v.Elements {
		if takesTap(e, other) && other.Bounds.Overlaps(area) && size(other.Bounds.Intersect(area)) > size(cover.Bounds.Intersect(area)) {
			cover, covered = other, true
		}
	}
	return cover, covered
}

func (e Element) control() bool { return !e.passive() && e.Kind != List }

func (e Element) holds(other Element) bool { return other.first >= e.first && other.first <= e.last }

// takesTap is true of a control inside e or drawn over it. One with e's very bounds is the same thing to a finger.
func takesTap(e, other Element) bool {
	// Without a drawing order, a bare area around e may as well be its background, as in Huawei's dock.
	behind := e.Bounds.In(other.Bounds) && (!e.control() || (other.Label == "" && !other.ordered))
	return other.control() && other.layer > e.layer && other.Bounds != e.Bounds && !behind
}

func mayTakeTap(e, other Element) bool {
	return takesTap(e, other) || (other.control() && !other.holds(e) && !e.Bounds.In(other.Bounds))
}

// sharesPlace adds texts and lists, since the bar or the sheet that shows one swallows touches.
func sharesPlace(e, other Element) bool {
	return mayTakeTap(e, other) || (!other.holds(e) && !e.holds(other) && !e.Bounds.In(other.Bounds))
}

func (v *View) freePoint(e Element, area image.Rectangle, inWay func(e, other Element) bool) (image.Point, bool) {
	middle := Centre(area)
	finger := image.Rectangle{Min: middle, Max: middle}.Inset(-leastRoom / 2).Intersect(area)
	free, middleIsFree := []image.Rectangle{area}, true
	for _, other := range v.Elements {
		if other.Bounds.Overlaps(area) && inWay(e, other) {
			free, middleIsFree = without(free, other.Bounds), middleIsFree && !other.Bounds.Overlaps(finger)
		}
	}
	if middleIsFree || len(free) == 0 {
		return middle, middleIsFree
	}
	room := func(r image.Rectangle) int { return min(r.Dx(), r.Dy()) }
	return Centre(slices.MaxFunc(free, func(a, b image.Rectangle) int { return cmp.Or(room(a)-room(b), size(a)-size(b)) })), true
}

// without gives the strips of areas on each side of taken. They overlap, so that none is cut narrower than it is.
func without(areas []image.Rectangle, taken image.Rectangle) (left []image.Rectangle) {
	for _, area := range areas {
		sides := []image.Rectangle{area}
		if area.Overlaps(taken) {
			sides = slices.Repeat(sides, 4)
			sides[0].Max.X, sides[1].Min.X, sides[2].Max.Y, sides[3].Min.Y = taken.Min.X, taken.Max.X, taken.Min.Y, taken.Max.Y
		}
		for _, side := range sides {
			if min(side.Dx(), side.Dy()) >= leastRoom && len(left) < MaxElements && !slices.ContainsFunc(left, side.In) {
				left = append(left, side)
			}
		}
	}
	return left
}

func size(r image.Rectangle) int { return r.Dx() * r.Dy() }

// stack numbers the nodes from below upward, and returns the last number. Before Android 15 a dump gives no drawing order, and its own stands in.
func stack(nodes []*node, layer int) int {
	for _, n := range slices.SortedStableFunc(slices.Values(nodes), func(a, b *node) int { return cmp.Compare(a.drawn, b.drawn) }) {
		n.layer = layer + 1
		layer = stack(n.children, n.layer)
	}
	return layer
}
