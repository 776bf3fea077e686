package document

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"sort"
)

// A gap of narrowGap times the letters' height parts cells if other rows have it too. Rows further apart than rowGap are no table's.
const narrowGap, rowGap = 0.65, 2.5

var (
	amount = regexp.MustCompile(`^\PL*\d\PL*(\pL{1,3})?$`)
	year   = regexp.MustCompile(`^(19|20)\d\d$`)
)

func (s span) isNumber() bool { return amount.Match(s.text) }

// partTouchingCells parts a cell that is set right from the next, which is set left, where the rows around it show a column's edge.
func partTouchingCells(lines []textLine) {
	for i := range lines {
		line, parted := &lines[i], []span(nil)
		for _, each := range line.spans {
			for at := 0; at < len(each.words); at++ {
				next := each.words[at]
				before := span{each.text[:next.at-1], each.left, next.left - next.gap, each.words[:at]}
				letter := (each.right - each.left) / float32(len(each.text)) // In a typewriter's font a space is as wide.
				wide := next.gap >= max(narrowGap*line.height, 1.25*letter) && !isBullet(string(before.text))
				counted := bytes.ContainsAny(before.text[max(len(before.text)-5, 0):], "0123456789")
				after := span{left: next.left, right: each.right}
				if at+1 < len(each.words) {
					after.right = each.words[at+1].left - each.words[at+1].gap
				}
				if !wide && !counted && len(line.spans) == 1 || !isEdge(lines, i, before.right, after, wide) {
					continue
				}
				parted = append(parted, before)
				each, at = span{each.text[next.at:], next.left, each.right, shifted(each.words[at+1:], -next.at)}, -1
			}
			parted = append(parted, each)
		}
		line.spans = parted
	}
}

// isEdge reports whether a line near the given one has a cell that starts with a word, or two that end at end and with the word.
// After a wide gap, it is enough that a word starts there in two of them.
func isEdge(lines []textLine, of int, end float32, word span, wide bool) bool {
	same := func(a, b float32) bool { return max(a-b, b-a) < 0.1 }
	near := func(a, b float32) bool { return max(a-b, b-a) < 1 } // A right edge is worked out from rounded widths.
	words := 0
	for i := max(of-2, 0); i < min(of+3, len(lines)); i++ {
		for at, each := range lines[i].spans {
			if at > 0 && (same(each.left, word.left) || near(each.right, word.right) && near(lines[i].spans[at-1].right, end)) {
				return true
			}
			if wide && i != of && slices.ContainsFunc(each.words, func(w wordStart) bool { return same(w.left, word.left) && w.gap >= narrowGap*lines[i].height }) {
				words++
			}
		}
	}
	return words >= 2
}

// tableRows counts the lines at the start that make a table. A line of one span belongs to it if it keeps to a column:
// it is the rest of a cell, or a row's only cell. At the table's end it must not stand in the first column, where any text would.
func tableRows(lines []textLine) (count int) {
	var full textLine
	for i, line := range lines {
		if len(line.spans) > 1 {
			full, count = line, i+1
			continue
		}
		if i == 0 || line.facing != full.facing || line.height > headingSize*full.height {
			break
		}
		gap, widest := lines[i-1].last.bottom-line.first.top, max(len(overlapped(full.spans, line.spans[0])), len(overlapped(lines[0].spans, line.spans[0])))
		if gap > rowGap*line.height || gap < -line.height || widest > 1 {
			break
		}
		if line.left() > lines[0].spans[0].right && line.left() > full.spans[0].right && count == i {
			count++
		}
	}
	return count
}

// overlapped gives the indexes of the spans, which are in order and apart, that share some of another's width.
func overlapped(spans []span, by span) (found []int) {
	for i := sort.Search(len(spans), func(i int) bool { return spans[i].right >= by.left }); i < len(spans) && spans[i].left <= by.right && len(found) < 2; i++ {
		found = append(found, i)
	}
	return found
}

// bandsOf finds the widths that a table's text takes. Narrow spans go first, so that one across two bands does not make one of them.
func bandsOf(rows []textLine) (bands []span) {
	var all []span
	for _, row := range rows {
		all = append(all, row.spans...)
	}
	slices.SortStableFunc(all, func(a, b span) int { return cmp.Compare(a.right-a.left, b.right-b.left) })
	for _, each := range all {
		if found := overlapped(bands, each); len(found) == 1 {
			band := &bands[found[0]]
			band.left, band.right = min(band.left, each.left), max(band.right, each.right)
		} else if len(found) == 0 && len(bands) < maxSpan {
			bands = slices.Insert(bands, sort.Search(len(bands), func(i int) bool { return bands[i].left > each.left }), each)
		}
	}
	return bands
}

// column holds a cell's text for each row that has one.
type column map[int]span

func (c column) add(row int, cell span) {
	if known, taken := c[row]; taken {
		cell.text = slices.Concat(known.text, []byte(" "), cell.text)
	}
	c[row] = cell
}

// kinds counts the cells below the heading.
func (c column) kinds() (numbers, texts int) {
	for row, cell := range c {
		if row > 0 && cell.isNumber() {
			numbers++
		} else if row > 0 {
			texts++
		}
	}
	return numbers, texts
}

// takes moves into a column that has a heading the cells of a band that has none, if they fit: no row has both,
// and the column has no cells of that kind. Debit and credit share no row either, but both are numbers.
func (c column) takes(band column) bool {
	heading, headed := c[0]
	numbers, texts := c.kinds()
	if moreNumbers, moreTexts := band.kinds(); !headed || len(band) == 0 || numbers*moreNumbers+texts*moreTexts > 0 {
		return false
	}
	for row, cell := range band {
		if _, taken := c[row]; taken || bytes.Equal(cell.text, heading.text) {
			return false
		}
	}
	for row, cell := range band {
		c[row] = cell
	}
	clear(band)
	return true
}

// underHeadings joins the bands of a column whose heading, numbers and text are each set to another side.
func underHeadings(bands []column) []column {
	// Headings with nothing below them choose first.
	for _, lone := range []bool{true, false} {
		for i, each := range slices.Backward(bands) {
			for _, beside := range []int{i + 1, i - 1} {
				if beside >= 0 && beside < len(bands) && (len(each) == 1) == lone && each.takes(bands[beside]) {
					break
				}
			}
		}
		bands = slices.DeleteFunc(bands, func(each column) bool { return len(each) == 0 })
	}
	return bands
}

// writeTable keeps each cell in its column, so that an empty one keeps its place.
func writeTable(rows []textLine, out *page) {
	bands := bandsOf(rows)
	columns := make([]column, len(bands))
	for i := range columns {
		columns[i] = column{}
	}
	for i, row := range rows {
		for _, each := range row.spans {
			columns[min(sort.Search(len(bands), func(i int) bool { return bands[i].right >= each.left }), len(bands)-1)].add(i, each)
		}
	}
	if !slices.ContainsFunc(rows[0].spans, func(each span) bool { return each.isNumber() && !year.Match(each.text) }) {
		columns = underHeadings(columns)
	}
	cells := make([]string, len(columns))
	for row := range rows {
		for i, each := range columns {
			cells[i] = string(each[row].text)
		}
		out.row(cells, false)
	}
}
