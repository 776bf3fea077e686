package document

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/testkit"
)

func drawText(x, y float64, text string) string {
	return fmt.Sprintf("BT /F 10 Tf %.2f %.2f Td (%s) Tj ET ", x, y, text)
}

func readDrawn(t testing.TB, parts ...string) string {
	return strings.TrimPrefix(testkit.Must(read("a.pdf", pdfFile(strings.Join(parts, ""))))(t), "--- Page 1 of 1 ---\n")
}

func TestTheInterpreterReadsUntilTheEngineIsCompiled(t *testing.T) {
	testkit.Must(read("a.pdf", pdfFile("")))(t)
	pdfEngine.start(options.Cache)
	<-pdfEngine.ready.Done()
	testkit.Equal(t, isCompiled(options.Cache), true)

	late := newEngine()
	late.once.Do(func() { late.pool = pdfEngine.pool })
	pages := make([]string, 50)
	for i := range pages {
		pages[i] = drawText(50, 700, fmt.Sprint("This is page ", i+1))
	}
	file, d := pdfFile(pages...), &Document{ctx: t.Context(), cancel: func() {}, mask: strings.Clone}
	testkit.Check(t, d.openPDF(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), late, Options{Hurry: true}))
	defer d.Close()
	first := testkit.Must(d.Excerpt(Place{}, 0, 500))(t)
	testkit.Equal(t, fmt.Sprint(first.Text, first.Next), "--- Page 1 of 50 ---\nThis is page 1{2 0}")
	testkit.Contains(t, testkit.Must(d.Excerpt(Place{Page: 49}, 0, 500))(t).Text, "page 49", "page 50") // What fits is not held back.

	var lines []string
	testkit.Check(t, d.Lines(1, func(line Line) bool {
		if lines = append(lines, line.Text); line.Number == 1 {
			late.finish()
		}
		return true
	}))
	testkit.Equal(t, strings.Join(lines, "\n"), testkit.Must(read("a.pdf", file))(t))
	d.Close()
	testkit.Equal(t, late.interpreting.Load(), false)
}

func TestATableIsReadHoweverItIsDrawnAndAligned(t *testing.T) {
	// Helvetica gives each of these letters, and each digit, the same width.
	const letter, width = 5.56, 120
	table := [][]string{{"head", "due", "nudge", "bound"}, {"hedge", "1200", "", "7"}, {"bead", "", "80", "15"}, {"", "", "3", ""}, {"badge", "44", "", "1234567"}}
	want := "| head | due | nudge | bound |\n| hedge | 1200 |  | 7 |\n| bead |  | 80 | 15 |\n|  |  | 3 |  |\n| badge | 44 |  | 1234567 |"
	var pages, drawings []string
	for seed := range 30 {
		pages = append(pages, rapid.Custom(func(r *rapid.T) string {
			sides := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0.5, 1}), 8, 8).Draw(r, "sides")
			cells := []string{drawText(50, 40, "Footer")}
			for y, row := range table {
				for x, text := range row {
					if side := sides[x+4*min(y, 1)]; text != "" {
						cells = append(cells, drawText(50+float64(x*width)+side*(width-12-letter*float64(len(text))), float64(700-18*y), text))
					}
				}
			}
			drawings = append(drawings, fmt.Sprint(sides))
			return strings.Join(rapid.Permutation(cells).Draw(r, "order"), "")
		}).Example(seed))
	}
	for i, page := range strings.Split(testkit.Must(read("a.pdf", pdfFile(pages...)))(t), "--- Page ")[1:] {
		_, page, _ = strings.Cut(page, "\n")
		testkit.Equal(t, drawings[i]+strings.TrimSpace(page), drawings[i]+want+"\nFooter")
	}
}

func TestCellsThatTouchWrapOrSpanKeepTheirColumns(t *testing.T) {
	testkit.Equal(t, readDrawn(t, drawText(50, 700, "Qty"), drawText(103, 700, "Item"), drawText(88.88, 686, "12"), drawText(103, 686, "Desk"), drawText(94.44, 672, "3"), drawText(103, 672, "Oak chair")),
		"| Qty | Item |\n| 12 | Desk |\n| 3 | Oak chair |")
	testkit.Equal(t, readDrawn(t, drawText(50, 700, "Item"), drawText(250, 700, "Debit"), drawText(350, 700, "Credit"),
		drawText(50, 680, "A desk of walnut, with two"), drawText(50, 668, "drawers and a lamp"), drawText(250, 680, "12"), drawText(50, 648, "Refund"), drawText(350, 648, "80")),
		"| Item | Debit | Credit |\n| A desk of walnut, with two | 12 |  |\n| drawers and a lamp |  |  |\n| Refund |  | 80 |")
	testkit.Equal(t, readDrawn(t, drawText(50, 700, "Item"), drawText(150, 700, "Debit and credit, in euros"), drawText(50, 680, "Desk"), drawText(150, 680, "12"), drawText(50, 660, "Refund"), drawText(230, 660, "80")),
		"| Item | Debit and credit, in euros |  |\n| Desk | 12 |  |\n| Refund |  | 80 |")
	testkit.Equal(t, readDrawn(t, drawText(50, 700, "Item"), drawText(150, 700, "Price"), drawText(50, 680, "Desk"), drawText(230, 680, "12"), drawText(50, 660, "Lamp"), drawText(150, 660, "unknown")),
		"| Item | Price |\n| Desk | 12 |\n| Lamp | unknown |")
	testkit.Equal(t, readDrawn(t, drawText(50, 700, "2024-02-01"), drawText(115.56, 700, "2"), drawText(50, 686, "2024-02-03"), drawText(104.44, 686, "140"),
		drawText(124, 700, "Desk"), drawText(124, 686, "Lamp"), drawText(50, 714, "Date"), drawText(124, 714, "Item")), "| Date |  | Item |\n| 2024-02-01 | 2 | Desk |\n| 2024-02-03 | 140 | Lamp |")
	// The second page of a statement has no headings.
	testkit.Equal(t, readDrawn(t, drawText(50, 680, "Desk"), drawText(150, 680, "12.00"), drawText(50, 660, "Refund"), drawText(250, 660, "80.00")), "| Desk | 12.00 |  |\n| Refund |  | 80.00 |")
}

func TestColumnsOfRunningTextAreReadInTurn(t *testing.T) {
	left := []string{"Marmalade is made from oranges that", "are boiled with sugar until the peel is", "soft, and then left to set in jars for a", "day or two."}
	for _, right := range [][]string{
		{"The jars are kept in a cool and dark", "place, where they last for a year or", "longer if the lids are tight and nobody", "finds them."},
		{"Skills", "Boiling", "Peeling", "Tasting"},
	} {
		for _, lower := range []float64{0, 6} {
			var content []string
			for i, line := range append(left[:4:4], right...) {
				content = append(content, drawText(float64(50+i/4*250), float64(700-i%4*12)-lower*float64(i/4), line))
			}
			testkit.Equal(t, readDrawn(t, content...), strings.Join(append(left[:4:4], right...), "\n"))
		}
	}
}

func TestTypewritingAndHyphensMakeNoTableAndKeepTheirPlace(t *testing.T) {
	lines := []string{"one two six", "two six ten mar-", "malade and", "six ten one", "ten one two"}
	var content string
	for i, line := range lines {
		content += drawText(50, float64(700-12*i), line)
	}
	file := bytes.Replace(pdfFile(content), []byte("Helvetica"), []byte("Courier  "), 1)
	testkit.Contains(t, testkit.Must(read("a.pdf", file))(t), "one two six\ntwo six ten mar-malade and\nsix ten one\nten one two")
}
