package document

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// A PDF has only letters at places. A gap of columnGap times their height parts cells, and a short line of headingSize times the usual height is a heading.
const columnGap, headingSize, headingBytes = 0.9, 1.15, 120

// bulletGap is the furthest that text stands from its bullet, in heights. Further off, "-" or "(12)" is a cell.
const bulletGap = 3.5

// span is words that stand together.
type span struct {
	text        []byte
	left, right float32
	// words are those after the first.
	words []wordStart
}

// wordStart is where a word starts: in its span's text, on the page, and after the word before it.
type wordStart struct {
	at        int
	left, gap float32
}

func shifted(words []wordStart, by int) []wordStart {
	words = slices.Clone(words)
	for i := range words {
		words[i].at += by
	}
	return words
}

// unaligned is the facing of text that makes no rows: it is aslant, or written downwards.
const unaligned = -1

type textLine struct {
	spans []span
	// height is that of its smallest word.
	height float32
	// first and last are its outer letters. A word with a hyphen takes it on to the next line.
	first, last box
	// facing is its quarter turns, or unaligned.
	facing int
}

func (l textLine) left() float32  { return l.spans[0].left }
func (l textLine) right() float32 { return l.spans[len(l.spans)-1].right }

func (p *pdf) letters(text references.FPDF_TEXTPAGE) ([]rune, error) {
	count, err := p.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: text})
	if err != nil || count.Count <= 0 {
		return nil, err
	}
	all, err := p.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: text, Count: count.Count})
	if err != nil {
		return nil, err
	}
	if letters := []rune(all.Text); len(letters) == count.Count {
		return letters, nil
	}
	letters := make([]rune, count.Count) // Slower, but each stays at the index that its place has.
	for i := range letters {
		letter, err := p.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: text, Index: i})
		if err != nil {
			return nil, err
		}
		letters[i] = rune(letter.Unicode)
	}
	return letters, nil
}

func (p *pdf) textLines(page requests.Page) ([]textLine, error) {
	loaded, err := p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	text := loaded.TextPage
	defer p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text}) //nolint:errcheck // The next call would fail too.
	letters, err := p.letters(text)
	if err != nil {
		return nil, err
	}
	return layOut(letters, places{Pdfium: p.Pdfium, text: text})
}

// layOut makes lines of a page's letters.
func layOut(letters []rune, places places) (lines []textLine, err error) {
	var before box
	broken := true
	for start := 0; start < len(letters); start++ {
		if unicode.IsSpace(letters[start]) {
			broken = broken || letters[start] == '\n'
			continue
		}
		end := start
		for end+1 < len(letters) && !unicode.IsSpace(letters[end+1]) {
			end++
		}
		first, last := places.at(start), places.at(end)
		if (broken || !first.level(last)) && places.face(start) {
			first, last = places.at(start), places.at(end)
		}
		// PDFium's own breaks are a guess: it runs a column of 1 and 2 together as 12, and parts a row of single digits.
		stacked := !first.level(last) && !places.aslant && !slices.ContainsFunc(letters[start:end+1], runsOn)
		if stacked {
			limit := end
			for end = start; end < limit && first.level(places.at(end+1)); {
				end++
			}
			last = places.at(end)
		}
		word := spell(letters[start : end+1])
		if at := places.raisedFrom(letters, start, end, first); at > start {
			word = slices.Concat(spell(letters[start:at]), []byte("^"), spell(letters[at:end+1]))
		}
		if places.err != nil {
			return nil, places.err
		}
		if len(lines) == 0 || !before.level(first) || broken && first.left < before.right {
			lines = append(lines, textLine{first: first, facing: places.turns})
		}
		line := &lines[len(lines)-1]
		if places.aslant || !first.level(last) && !slices.ContainsFunc(letters[start:end+1], isHyphen) {
			line.facing = unaligned
		}
		line.last = last
		line.add(span{text: word, left: first.left, right: last.right}, first.top-first.bottom)
		start, before, broken = end, last, stacked
	}
	lines = byPosition(lines)
	partTouchingCells(lines)
	return lines, nil
}

// runsOn is true of the letters with which a word may leave its line: a hyphen at its end, and scripts that are written downwards.
func runsOn(letter rune) bool { return isHyphen(letter) || letter >= 0x2E80 }

// isHyphen knows PDFium's marks for one at a line's end.
func isHyphen(letter rune) bool { return letter == 2 || letter == 0xFFFE }

func spell(letters []rune) []byte {
	units := make([]rune, 0, len(letters))
	for i, letter := range letters {
		switch {
		case isHyphen(letter):
			units = append(units, '-')
		case letter == 0xF0B7: // The bullet of Word's Symbol font.
			units = append(units, '•')
		case i > 0 && utf16.DecodeRune(letters[i-1], letter) != unicode.ReplacementChar:
			units[len(units)-1] = utf16.DecodeRune(letters[i-1], letter)
		case !unicode.IsControl(letter):
			units = append(units, letter)
		}
	}
	return []byte(string(units))
}

func (l *textLine) add(next span, height float32) {
	l.height = min(cmp.Or(l.height, height), height)
	if len(l.spans) > 0 {
		last := &l.spans[len(l.spans)-1]
		if gap := next.left - last.right; gap < columnGap*height || gap < bulletGap*height && len(l.spans) == 1 && isBullet(string(last.text)) {
			last.words = append(append(last.words, wordStart{len(last.text) + 1, next.left, gap}), shifted(next.words, len(last.text)+1)...)
			last.text = append(append(last.text, ' '), next.text...)
			last.left, last.right = min(last.left, next.left), max(last.right, next.right)
			return
		}
	}
	l.spans = append(l.spans, next)
}

// isBullet takes a sign such as • for one, and a number such as 3. or (a).
func isBullet(text string) bool {
	letters := []rune(text)
	return len(letters) == 1 && !unicode.IsLetter(letters[0]) && !unicode.IsDigit(letters[0]) && text != "#" ||
		len(letters) <= 4 && strings.TrimLeft(text, "(0123456789") == "." || len(letters) <= 5 && strings.HasSuffix(text, ")")
}

// writeLines writes a page's headings, text and tables, and counts their bytes.
func writeLines(lines []textLine, out *page) (size int) {
	sizes, usual := map[float64]int{}, 0.0
	for _, line := range lines {
		height := math.Round(float64(line.height))
		for _, span := range line.spans {
			sizes[height], size = sizes[height]+len(span.text), size+len(span.text)
		}
		if sizes[height] > sizes[usual] {
			usual = height
		}
	}
	for len(lines) > 0 {
		rows := tableRows(lines)
		if rows > 0 {
			writeTable(lines[:rows], out)
		} else {
			line := lines[0]
			text := string(line.spans[0].text)
			if float64(line.height) > headingSize*usual && len(text) < headingBytes {
				text = "# " + text
			}
			out.text(text)
		}
		lines = lines[max(rows, 1):]
	}
	return size
}
