package document

import (
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
	"github.com/klippa-app/go-pdfium/structs"

	"sidepocket/backend/testkit"
)

// drawing is a page's letters as PDFium would report them.
type drawing struct {
	pdfium.Pdfium
	boxes  []structs.FPDF_FS_RECTF
	angles []float32
}

func (d drawing) FPDFText_GetLooseCharBox(asked *requests.FPDFText_GetLooseCharBox) (*responses.FPDFText_GetLooseCharBox, error) {
	return &responses.FPDFText_GetLooseCharBox{Rect: d.boxes[asked.Index]}, nil
}

func (d drawing) FPDFText_GetCharAngle(asked *requests.FPDFText_GetCharAngle) (*responses.FPDFText_GetCharAngle, error) {
	return &responses.FPDFText_GetCharAngle{CharAngle: d.angles[asked.Index]}, nil
}

// draw sets letters as a typewriter does. At each "|" it takes four bytes of moves: a place, a size and an angle.
func draw(letters []rune, moves []byte) (d drawing) {
	sizes := []float32{10, 6, 14, 40, 0, -10, 1e30, float32(math.Inf(1)), float32(math.NaN())}
	var x, y, margin, angle float32
	size := sizes[0]
	for i, letter := range letters {
		switch {
		case letter == '|' && len(moves) >= 4:
			margin, y, size, angle = 3*float32(moves[0]), -3*float32(moves[1]), sizes[int(moves[2])%len(sizes)], float32(moves[3]%8)*math.Pi/4
			x, letters[i], moves = margin, ' ', moves[4:]
		case letter == '\n':
			x, y = margin, y-1.2*size
		case letter == '\t':
			x = 100 * float32(math.Floor(float64(x)/100)+1)
		}
		d.boxes, d.angles = append(d.boxes, structs.FPDF_FS_RECTF{Left: x, Right: x + size/2, Bottom: y, Top: y + size}), append(d.angles, angle)
		x += size / 2
	}
	return d
}

func FuzzLayout(f *testing.F) {
	column := strings.Repeat("the words run on here\n", 5)
	f.Add("|Title|Item\tDebit\tCredit\nRent\t1,200\nPay\t\t900 EUR\n\tmore\n•\tone\x02\ntwo", []byte{0, 0, 2, 0, 0, 9, 0, 0})
	f.Add("|"+column+"|"+column+"|DRAFT|x2|縦書き", []byte{0, 0, 0, 0, 80, 0, 0, 0, 30, 9, 3, 1, 9, 40, 1, 2, 200, 0, 0, 6})
	f.Fuzz(func(t *testing.T, text string, moves []byte) {
		letters := []rune(text)
		var written string
		out := &page{mask: func(text string) string { return text }, each: func(line Line) bool { written += line.Text; return true }}
		writeLines(testkit.Must(layOut(letters, places{Pdfium: draw(letters, moves)}))(t), out)
		// Wherever they stand, no letter and no digit is lost or doubled.
		counted := func(text string) string {
			return string(slices.DeleteFunc(slices.Sorted(slices.Values([]rune(text))), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) }))
		}
		testkit.Equal(t, counted(written), counted(text))
	})
}
