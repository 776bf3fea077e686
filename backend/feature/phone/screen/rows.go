package screen

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
)

const (
	// slack is how many pixels a row's edge may be off after a scroll.
	slack = 3
	// shortestSwipe, in pixels, still gets going before it would count as a long press.
	shortestSwipe = 150
)

// row is a line of a list, turned so that the list runs down.
type row struct {
	text string
	box  image.Rectangle
}

// Scroll gathers the rows of a list over several screens. Screens are joined by where their rows lie,
// not by their text alone, so that rows which really repeat are kept.
type Scroll struct {
	list     Element
	sideways bool
	// all is placed along the whole list; last is the latest screen's rows, offset pixels down it.
	all, last []row
	offset    int
	// drift is how many percent further than the finger the list went, when that could last be measured.
	drift  int
	unsure []string
}

// NewScroll starts with the rows that view shows.
func NewScroll(view *View, list Element) *Scroll {
	s := &Scroll{list: list}
	rows := s.rows(view)
	s.sideways = len(rows) > 1 && list.Bounds.Dx() > 2*list.Bounds.Dy() &&
		!slices.ContainsFunc(rows, func(r row) bool { return r.box.Min.Y >= rows[0].box.Max.Y })
	s.last = s.rows(view)
	s.all = slices.Clone(s.last)
	return s
}

// Swipe is the gesture that brings the next rows while some of these stay in sight.
func (s *Scroll) Swipe(view *View) (from, to image.Point) {
	area := s.turn(view.Reachable(s.list))
	at := func(y int) image.Point { return s.turn(image.Rectangle{Min: image.Pt(Centre(area).X, y)}).Min }
	start, end := area.Min.Y+area.Dy()*80/100, area.Min.Y+area.Dy()*20/100
	if room := (s.landmark() - area.Min.Y) * 9 / 10; room >= shortestSwipe {
		end = max(end, start-room)
	}
	return at(start), at(end)
}

// landmark is the top of the row before the repeats that end the last screen, or 0. While it is in sight, they can be counted.
func (s *Scroll) landmark() int {
	i := len(s.last) - 1
	// The list's edge may have cut a repeat short.
	for i > 0 && slices.ContainsFunc(s.last[:i], func(r row) bool { return strings.HasPrefix(r.text, s.last[i].text) }) {
		i--
	}
	if i < 1 || i == len(s.last)-1 {
		return 0
	}
	return s.last[i-1].box.Min.Y
}

// Add takes in the screen after a swipe. found is false when the list is no longer on it.
func (s *Scroll) Add(view *View) (moved, found bool) {
	from, to := s.Swipe(view)
	if !s.find(view) {
		return false, false
	}
	next := s.rows(view)
	shift := s.shift(next, from.X-to.X+from.Y-to.Y)
	s.last, s.offset = next, s.offset+shift
	known := len(s.all)
	for _, r := range next {
		r.box = r.box.Add(image.Pt(0, s.offset))
		i := slices.IndexFunc(s.all[:known], r.repeats)
		if i < 0 {
			i = slices.IndexFunc(s.all[:known], r.completes)
		}
		switch {
		case i < 0:
			s.all = append(s.all, r)
		case r.box.Dy() > s.all[i].box.Dy(): // The list's edge cut it off before.
			s.all[i] = r
		default:
			s.all[i].box = s.all[i].box.Union(r.box)
		}
	}
	return shift > 0, true
}

// Lines is the text of each row so far, in order. It is untrusted.
func (s *Scroll) Lines() []string {
	return lists.Map(s.all, func(r row) string { return r.text })
}

// Unsure is the text of the rows that repeat so that the screens fit together in several ways. Their number is an estimate.
func (s *Scroll) Unsure() []string { return s.unsure }

// Showing is how many rows the latest screen has.
func (s *Scroll) Showing() int { return len(s.last) }

// find follows the list into a new view, where a collapsing toolbar may have changed its size.
func (s *Scroll) find(view *View) bool {
	was, best := s.list, 0
	for _, e := range view.Elements {
		shared, both := e.Bounds.Intersect(was.Bounds), e.Bounds.Union(was.Bounds)
		fit := 1000 * shared.Dx() * shared.Dy() / max(both.Dx()*both.Dy(), 1)
		if e.Kind == was.Kind && e.Resource == was.Resource && e.Package == was.Package && fit > best {
			s.list, best = e, fit
		}
	}
	return best > 0
}

func (s *Scroll) rows(view *View) []row {
	// Its descendants leave out a button that floats over the list, but some toolkits report rows as its siblings.
	nested := func(e Element) bool { return e.first > s.list.first && e.first <= s.list.last }
	inside := nested
	if !slices.ContainsFunc(view.Elements, nested) {
		inside = func(e Element) bool { return e.first != s.list.first && e.Bounds.In(s.list.Bounds) }
	}
	var rows []row
	for _, e := range view.Elements {
		if text := e.rowText(); text != "" && inside(e) {
			rows = append(rows, row{text, s.turn(e.Bounds)})
		}
	}
	return rows
}

func (e Element) rowText() string {
	text := safetext.Line(join(e.Label, e.Value), maxLabel)
	if e.Hidden {
		text = join(text, "(hidden)")
	}
	switch {
	case e.Checked:
		return cmp.Or(text, string(e.Kind)) + " (checked)"
	case e.Checkable:
		return cmp.Or(text, string(e.Kind)) + " (unchecked)"
	}
	return text
}

func (s *Scroll) turn(r image.Rectangle) image.Rectangle {
	if s.sideways {
		return image.Rectangle{Min: image.Pt(r.Min.Y, r.Min.X), Max: image.Pt(r.Max.Y, r.Max.X)}
	}
	return r
}

// shift is how far the list moved: the distance at which the two screens agree best, and among equals
// the nearest to the finger's. Screens with nothing in common are a whole list apart.
func (s *Scroll) shift(next []row, swiped int) int {
	var candidates []int
	for _, old := range s.last {
		for _, r := range next {
			if old.text == r.text {
				candidates = append(candidates, old.box.Min.Y-r.box.Min.Y, old.box.Max.Y-r.box.Max.Y)
			}
		}
	}
	slices.Sort(candidates)
	// A list stops short at its end, but hardly runs on after a slow swipe.
	expected := swiped + swiped*s.drift/100
	surprise := func(shift int) int { return max(expected-shift, 4*(shift-expected)) }
	best, fewest := s.turn(s.list.Bounds).Dy(), len(next)+1
	candidates = slices.Compact(candidates)
	for _, shift := range candidates {
		agree, differ := s.compare(next, shift)
		if shift >= 0 && len(agree) > differ && (differ < fewest || (differ == fewest && surprise(shift) < surprise(best))) {
			best, fewest = shift, differ
		}
	}
	if slices.Equal(s.last, next) {
		best, fewest = 0, 0
	}
	sure, furthest := true, max(best, swiped*5/4)
	for _, shift := range candidates {
		if shift < 0 || shift > furthest || abs(shift-best) <= 2*slack {
			continue
		}
		if agree, differ := s.compare(next, shift); len(agree) > differ && differ == fewest {
			sure, s.unsure = false, append(s.unsure, agree...)
		}
	}
	slices.Sort(s.unsure)
	if s.unsure = slices.Compact(s.unsure); sure && abs(best-swiped) < swiped/4 {
		s.drift = 100 * (best - swiped) / swiped
	}
	return best
}

// compare names the rows that, moved back by shift, were on the last screen, and counts those that should have been.
func (s *Scroll) compare(next []row, shift int) (agree []string, differ int) {
	area := s.turn(s.list.Bounds)
	for _, r := range next {
		cut := r.box.Min.Y <= area.Min.Y
		r.box = r.box.Add(image.Pt(0, shift))
		if slices.ContainsFunc(s.last, func(old row) bool { return old.text == r.text && r.completes(old) }) {
			agree = append(agree, r.text)
		} else if (!cut && r.box.Max.Y < area.Max.Y) || s.misplaced(r) {
			differ++
		}
	}
	return agree, differ
}

// misplaced reports whether a row, even if cut off, has a known text and lies where another was.
func (s *Scroll) misplaced(r row) bool {
	return slices.ContainsFunc(s.last, func(old row) bool { return old.text == r.text }) &&
		slices.ContainsFunc(s.last, func(old row) bool {
			return r.completes(old) && !strings.Contains(old.text, r.text) && !strings.Contains(r.text, old.text)
		})
}

func (r row) repeats(old row) bool {
	return r.text == old.text && r.box.Inset(slack).Overlaps(old.box)
}

// completes reports whether two rows are in the same place, though one may have lost an end to the list's edge.
func (r row) completes(old row) bool {
	return r.box.Min.X == old.box.Min.X && r.box.Overlaps(old.box) &&
		(abs(r.box.Min.Y-old.box.Min.Y) <= slack || abs(r.box.Max.Y-old.box.Max.Y) <= slack)
}

func abs(n int) int { return max(n, -n) }
