package document

import (
	"fmt"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
)

// maxScans is how many scanned pages an excerpt covers, since each is sent as a picture.
const maxScans = 3

// Place is where reading starts: a page, and a line's number in it. The zero value is the start.
type Place struct{ Page, Offset int }

// Excerpt is as much text as fits.
type Excerpt struct {
	Text string
	// Scans are its pages that have to be seen with Picture.
	Scans []int
	// Next is where the text goes on, or the zero value at its end.
	Next Place
}

// Excerpt gives whole lines from a place on, within about budget bytes and, unless it is 0, limit lines.
func (d *Document) Excerpt(from Place, limit, budget int) (Excerpt, error) {
	from.Page = max(from.Page, 1)
	if err := d.has(from.Page); err != nil {
		return Excerpt{}, err
	}
	var excerpt Excerpt
	var text strings.Builder
	count, reached, trimming := 0, from.Offset <= 1, false
	err := d.Lines(from.Page, func(line Line) bool {
		within := line.Page == from.Page && from.Offset > 1
		if within && line.Number > 0 && line.Number < from.Offset {
			return true
		}
		reached = reached || line.Number > 0
		wasTrimming := trimming
		if trimming = line.trimmed && !within; trimming && wasTrimming {
			return true
		} else if trimming {
			line.Text = fmt.Sprintf("[… output left out; it is at page %d, offset %d …]", line.Page, line.Number)
		}
		full := text.Len()+len(line.Text) > budget || count == limit || (line.Number == 0 && len(excerpt.Scans) == maxScans)
		if done := line.Page - from.Page; d.slow && line.Number == 0 && limit == 0 && done > 0 { // At this rate the rest would not fit anyway.
			full = full || text.Len()/done*(d.Pages-from.Page+1) > 2*budget
		}
		if full && count > 0 {
			excerpt.Next = Place{line.Page, line.Number}
			return false
		}
		if len(line.Text) > budget {
			line.Text = safetext.Middle(d.mask(line.Text), budget)
		}
		if text.WriteString(line.Text + "\n"); line.Number > 0 {
			count++
		}
		if line.Scanned {
			excerpt.Scans = append(excerpt.Scans, line.Page)
		}
		return true
	})
	switch {
	case err != nil && count == 0:
		return Excerpt{}, err
	case err != nil: // What came before the damage is still of use.
		fmt.Fprintf(&text, "[The rest cannot be read. %v]", err)
	case !reached:
		return Excerpt{}, fault.New(fault.Invalid, "The offset %d is past the end of %s.", from.Offset, d.name).Fix("Leave it out.")
	case text.Len() == 0:
		text.WriteString("[The document has no text.]")
	}
	excerpt.Text = strings.TrimSuffix(text.String(), "\n")
	return excerpt, nil
}
