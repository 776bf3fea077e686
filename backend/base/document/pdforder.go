package document

import (
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"
)

// fullLine is the fewest bytes of a line that running text has filled, and nearby how many lines up and down the page a neighbour is looked for.
const fullLine, nearby = 15, 8

// piece is a line as it was drawn. Pieces that were drawn one below the other share a stack.
type piece struct {
	textLine
	stack int
	// flows is true if it goes on with the sentence above it.
	flows bool
}

// gutter parts two columns of running text.
type gutter struct{ x, bottom, top float32 }

// byPosition orders lines as they stand on the page, and makes one row of those that stand level, in whatever order they were drawn.
// Columns of running text are read one after the other, as they were drawn. Text that is turned comes apart from the rest.
func byPosition(lines []textLine) (ordered []textLine) {
	for len(lines) > 0 {
		facing := lines[0].facing
		same := slices.DeleteFunc(slices.Clone(lines), func(line textLine) bool { return line.facing != facing })
		if lines = slices.DeleteFunc(lines, func(line textLine) bool { return line.facing == facing }); facing != unaligned {
			same = rowsOf(stacked(same))
		}
		ordered = append(ordered, same...)
	}
	return ordered
}

func stacked(lines []textLine) []*piece {
	pieces := make([]*piece, len(lines))
	for i, line := range lines {
		if pieces[i] = (&piece{textLine: line, stack: i}); i == 0 {
			continue
		}
		above := pieces[i-1]
		if gap := above.last.bottom - line.first.top; gap > -line.height/2 && line.left() < above.right() && above.left() < line.right() {
			letter, _ := utf8.DecodeRune(line.spans[0].text)
			pieces[i].stack = above.stack
			pieces[i].flows = gap < 1.5*line.height && len(above.spans[0].text) >= fullLine && unicode.In(letter, unicode.Ll, unicode.Lo)
		}
	}
	return pieces
}

func rowsOf(drawn []*piece) (rows []textLine) {
	downwards := func(a, b *piece) int { return cmp.Compare(b.first.middle(), a.first.middle()) }
	placed := slices.SortedStableFunc(slices.Values(drawn), downwards)
	gutters, columns := findGutters(placed)
	// A row takes the place of the piece that was drawn first.
	at := make(map[*piece]int, len(placed))
	for i, each := range placed {
		at[each] = i
	}
	var kept []*piece
	for _, row := range drawn {
		if row.spans == nil {
			continue
		}
		for _, step := range []int{-1, 1} {
			for i := at[row] + step; i >= 0 && i < len(placed) && max(i-at[row], at[row]-i) < maxSpan && row.apart(placed[i]) < 0.4*row.height; i += step {
				if other := placed[i]; other.spans != nil && at[other] >= 0 && row.takes(other, gutters) {
					row.spans, row.height, other.spans = append(row.spans, other.spans...), min(row.height, other.height), nil
				}
			}
		}
		at[row], kept = -1, append(kept, row)
	}
	for len(kept) > 0 {
		count := 1
		for count < len(kept) && !columns[kept[0].stack] && !columns[kept[count].stack] {
			count++
		}
		for _, row := range slices.SortedStableFunc(slices.Values(kept[:count]), downwards) {
			rows = append(rows, row.sorted())
		}
		kept = kept[count:]
	}
	return rows
}

func (p *piece) apart(other *piece) float32 {
	return max(p.first.middle()-other.first.middle(), other.first.middle()-p.first.middle())
}

// takes reports whether a piece that stands level is of the same row. One far larger is a stamp or a logo.
func (p *piece) takes(other *piece, gutters []gutter) bool {
	return max(p.height, other.height) < 2*min(p.height, other.height) && !slices.ContainsFunc(gutters, func(g gutter) bool {
		return p.first.top > g.bottom && p.first.bottom < g.top && (p.left() < g.x) != (other.left() < g.x)
	})
}

// findGutters looks for stacks side by side of which one is running text, and lists those stacks too.
// In a table a cell's neighbour starts a text; beside running text it mostly goes on with one.
func findGutters(placed []*piece) (gutters []gutter, columns map[int]bool) {
	type tally struct {
		gutter
		lines, flowing int
	}
	tallies, reach := map[[2]int]*tally{}, map[int]gutter{}
	for i, each := range placed {
		reach[each.stack] = gutter{top: cmp.Or(reach[each.stack].top, each.first.top), bottom: each.last.bottom}
		nearest := map[int]*piece{}
		for _, other := range placed[max(i-nearby, 0):min(i+nearby, len(placed))] {
			beside := other.stack != each.stack && (other.right() < each.left() || each.right() < other.left()) && each.apart(other) < 1.5*each.height
			if known := nearest[other.stack]; beside && (known == nil || each.apart(other) < each.apart(known)) {
				nearest[other.stack] = other
			}
		}
		for _, other := range nearest {
			pair, x := [2]int{each.stack, other.stack}, max(each.left(), other.left())-each.height/2
			t := cmp.Or(tallies[pair], &tally{gutter: gutter{x: x}})
			tallies[pair], t.x, t.lines = t, min(t.x, x), t.lines+1
			if other.flows && each.flows {
				t.flowing += 2
			} else if other.flows && !each.spans[0].isNumber() {
				t.flowing++
			}
		}
	}
	columns = map[int]bool{}
	for pair, t := range tallies {
		if one, other := reach[pair[0]], reach[pair[1]]; t.flowing >= 3 && 3*t.flowing > t.lines {
			gutters = append(gutters, gutter{t.x, max(one.bottom, other.bottom), min(one.top, other.top)})
			columns[pair[0]], columns[pair[1]] = true, true
		}
	}
	return gutters, columns
}

// sorted puts a line's spans from left to right, and joins those that touch.
func (l textLine) sorted() textLine {
	spans := slices.SortedStableFunc(slices.Values(l.spans), func(a, b span) int { return cmp.Compare(a.left, b.left) })
	l.spans = nil
	for _, each := range spans {
		l.add(each, l.height)
	}
	return l
}
