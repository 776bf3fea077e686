package document

import (
	"cmp"
	"math"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// box is a letter's place, as seen with its text upright.
type box struct{ left, right, bottom, top float32 }

func (b box) middle() float32 { return (b.top + b.bottom) / 2 }

// level reports whether two letters share some of their height.
func (b box) level(other box) bool {
	return min(b.top, other.top)-max(b.bottom, other.bottom) >= min(b.top-b.bottom, other.top-other.bottom)/4
}

// places finds a page's letters. err is the first failure.
type places struct {
	pdfium.Pdfium
	text references.FPDF_TEXTPAGE
	// turns is the quarter turns, clockwise, at which the text is drawn. aslant is true between two, as a watermark is.
	turns  int
	aslant bool
	err    error
}

// face takes the direction of a letter, and reports whether that is a new one.
func (p *places) face(index int) bool {
	got, err := p.FPDFText_GetCharAngle(&requests.FPDFText_GetCharAngle{TextPage: p.text, Index: index})
	if p.err = cmp.Or(p.err, err); err != nil {
		return false
	}
	old, turns := p.turns, float64(got.CharAngle)/(math.Pi/2)
	p.turns, p.aslant = int(math.Round(turns))%4, math.Abs(turns-math.Round(turns)) > 0.02
	return p.turns != old
}

// raisedFrom gives where a power or a note's number starts at the end of a word, or else start. first is the box at start.
func (p *places) raisedFrom(letters []rune, start, end int, first box) int {
	for end > start && unicode.IsPunct(letters[end]) {
		end--
	}
	from, height := start, first.top-first.bottom
	for ; end > start && unicode.IsDigit(letters[end]) && !p.aslant; end-- {
		if at := p.at(end); at.top-at.bottom > 0.85*height || at.bottom < first.bottom+height/5 {
			break
		}
		from = end
	}
	return from
}

func (p *places) at(index int) box {
	got, err := p.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: p.text, Index: index})
	if p.err = cmp.Or(p.err, err); err != nil {
		return box{}
	}
	b := box{got.Rect.Left, got.Rect.Right, got.Rect.Bottom, got.Rect.Top}
	for range p.turns {
		b = box{-b.top, -b.bottom, b.left, b.right}
	}
	return b
}
