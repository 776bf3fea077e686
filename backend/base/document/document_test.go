package document

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

// options keeps the compiled engine from one run of the tests to the next.
var options = Options{Cache: "../../../build/cache/pdf"}

func sample(t testing.TB, name string) []byte {
	return testkit.Must(os.ReadFile("testdata/" + name))(t)
}

func open(t testing.TB, name string, data []byte) *Document {
	t.Helper()
	d := testkit.Must(Open(t.Context(), name, bytes.NewReader(data), int64(len(data)), options))(t)
	t.Cleanup(d.Close)
	return d
}

func read(name string, data []byte) (string, error) {
	d, err := Open(context.Background(), name, bytes.NewReader(data), int64(len(data)), options)
	if err != nil {
		return "", err
	}
	defer d.Close()
	excerpt, err := d.Excerpt(Place{}, 0, 1<<20)
	return excerpt.Text, err
}

// zipped takes names and contents in turn.
func zipped(parts ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(parts); i += 2 {
		header := &zip.FileHeader{Name: parts[i]}
		if len(parts[i+1]) > 4096 { // Packing small parts would take most of a fuzzer's time.
			header.Method = zip.Deflate
		}
		part, _ := archive.CreateHeader(header)
		_, _ = io.WriteString(part, parts[i+1])
	}
	_ = archive.Close()
	return out.Bytes()
}

// linksTo takes kinds and targets in turn. A link's id is its kind.
func linksTo(links ...string) (list string) {
	for i := 0; i < len(links); i += 2 {
		list += fmt.Sprintf(`<Relationship Id="%s" Type="x/%[1]s" Target="%s"/>`, links[i], links[i+1])
	}
	return "<Relationships>" + list + "</Relationships>"
}

func wordFile(body, numbering string) []byte {
	return zipped("_rels/.rels", linksTo("officeDocument", "word/d.xml"), "word/_rels/d.xml.rels", linksTo("numbering", "/word/n.xml"),
		"word/n.xml", "<n>"+numbering+"</n>", "word/d.xml", "<document>"+body+"</document>")
}

func workbookFile(properties, rows, shared string) []byte {
	return zipped("_rels/.rels", linksTo("officeDocument", "xl/w.xml"), "xl/w.xml", `<w>`+properties+`<sheet name="S" r:id="worksheet"/></w>`,
		"xl/_rels/w.xml.rels", linksTo("worksheet", "s.xml", "sharedStrings", "t.xml", "styles", "y.xml"),
		"xl/y.xml", `<y><cellXfs><xf/><xf numFmtId="14"/></cellXfs></y>`, "xl/s.xml", "<s>"+rows+"</s>", "xl/t.xml", "<t>"+shared+"</t>")
}

// pdfFile has a page for each content stream.
func pdfFile(contents ...string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", ""}
	var kids strings.Builder
	for _, content := range contents {
		var packed bytes.Buffer
		packer, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
		_, _ = io.WriteString(packer, content)
		_ = packer.Close()
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents %d 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>", len(objects)+2),
			fmt.Sprintf("<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream", packed.Len(), packed.Bytes()))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(contents), kids.String())
	file, places := []byte("%PDF-1.4\n"), []byte{}
	for i, object := range objects {
		places = fmt.Appendf(places, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "xref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, places, len(file))
}

func TestSamplesKeepTheirShape(t *testing.T) {
	const head, rows = "| Item | Debit | Credit |\n", "| Walnut desk | 1200.50 |  |\n| Refund 00417 |  | 80.00 |"
	contract := []string{
		"# Supply contract\nThe marmalade is delivered monthly.[comment 0]\n## Terms\n1. Pay on time\n2. Keep it cool\n- No returns\n",
		head + "|---|---|---|\n" + rows + "\n| Total \\| net |  | 1120.50 |", "[header]: Confidential", "[comment 0, by Ada]: Weekly?",
	}
	budget := []string{
		"Sheet 1 of 2: Budget, cells A1:E5; sheet 2 is Stock (hidden)", "[=SUM(C2:C4)] |", "[comment on A2]: Old code", "3 |  | marmalade |",
		"2 | 00417 | 2024-02-01 | 1200.5 € | 7.5% | two<br>lines |\n4 | 00417 | 2024-12-31T13:30:00 | 0.3 |  | TRUE |\n5 | Total | 09:05:00 |",
	}
	for name, want := range map[string][]string{
		"contract.docx": contract, "libre-contract.docx": contract, "budget.xlsx": budget, "libre-budget.xlsx": append(budget, "1200.8 [=SUM"),
		"invoice.pdf":        {"--- Page 1 of 2 ---\n# Invoice 00417\nPayment to Müller is", head + rows + "\n--- Page 2 of 2 ---\nThe marmalade is a gift."},
		"libre-contract.pdf": {"# Supply contract\n", "# Terms\n1. Pay on time\n2. Keep it cool\n• No returns\n" + head + rows},
		"form.pdf":           {"[comment]: Sign by Friday", "[field name]: Ada Byron", "[field agreed]: checked"},
		"plan.pptx":          {"--- Slide 1 of 2 ---\n# Plan\nSell marmalade\nOpen a shop\n[notes]: Speak slowly", rows, "[chart, Jars]: May = 12; June = 30.5"},
		"jars.ipynb":         {"--- Cell 2 of 2: code ---\nfor jar", "jar 9\n[… output left out; it is at page 2, offset 14 …]\njar 90", "[output: a picture]\n[error]\nKeyError: lid"},
	} {
		testkit.Equal(t, Is(name, sample(t, name)[:HeadBytes]), true)
		testkit.Contains(t, testkit.Must(read(name, sample(t, name)))(t), want...)
	}
	testkit.Contains(t, testkit.Must(read("download", sample(t, "budget.xlsx")))(t), "00417")
	testkit.Equal(t, Is("export.xls", []byte("<table>")), false)
	testkit.Contains(t, testkit.Must(open(t, "jars.ipynb", sample(t, "jars.ipynb")).Excerpt(Place{2, 14}, 0, 2000))(t).Text, "---\njar 10\n", "jar 50\n")
}

func TestNumbersStayUnderHeadingsThatStandLeft(t *testing.T) {
	var content string
	for _, word := range [][3]any{{50, 700, "Item"}, {150, 700, "Debit"}, {250, 700, "Credit"}, {50, 680, "Desk"}, {220, 680, "12"}, {50, 660, "Refund"}, {320, 660, "80"}} {
		content += fmt.Sprintf("BT /F 10 Tf %d %d Td (%s) Tj ET ", word[:]...)
	}
	testkit.Contains(t, testkit.Must(read("a.pdf", pdfFile(content)))(t), "| Item | Debit | Credit |\n| Desk | 12 |  |\n| Refund |  | 80 |")
}

func TestTurnedAndSparseTablesKeepTheirCells(t *testing.T) {
	drawn := func(matrix string, words ...[3]any) string {
		content := matrix + " 300 400 cm "
		for _, word := range words {
			content += fmt.Sprintf("BT /F 10 Tf %d %d Td (%s) Tj ET ", word[:]...)
		}
		return testkit.Must(read("a.pdf", pdfFile(content)))(t)
	}
	for _, matrix := range []string{"0 1 -1 0", "0 -1 1 0"} {
		testkit.Contains(t, drawn(matrix, [][3]any{{0, 40, "Item"}, {80, 40, "Debit"}, {160, 40, "Credit"}, {0, 20, "Desk"}, {80, 20, "12"}, {0, 0, "Refund"}, {160, 0, "80"}}...),
			"| Item | Debit | Credit |\n| Desk | 12 |  |\n| Refund |  | 80 |")
	}
	testkit.Contains(t, drawn("1 0 0 1", [][3]any{{0, 40, "Item"}, {0, 20, "Desk"}, {0, 0, "Chair"}, {120, 40, "Qty"}, {120, 20, "1"}, {120, 0, "2"}}...), "| Item | Qty |\n| Desk | 1 |\n| Chair | 2 |")
	testkit.Contains(t, drawn("1 0 0 1", [][3]any{{0, 20, "-"}, {120, 20, "5"}, {0, 0, "(12)"}, {120, 0, "3"}}...), "| - | 5 |\n| (12) | 3 |")
	testkit.Contains(t, drawn(".8 .6 -.6 .8", [3]any{0, 0, "CONFIDENTIAL"}), "CONFIDENTIAL")
	testkit.Contains(t, testkit.Must(read("a.pdf", pdfFile("BT /F 10 Tf 50 700 Td (Sum 120) Tj /F 6 Tf 4 Ts (1) Tj /F 10 Tf 0 Ts ( then 45) Tj ET")))(t), "Sum 120^1 then 45")
}

func TestWhatChangesAMeaningIsKept(t *testing.T) {
	run := func(look, text string) string { return "<r><rPr>" + look + "</rPr><t>" + text + "</t></r>" }
	word := wordFile("<p>"+run(`<strike val="0"/>`, "10")+run(`<vertAlign val="superscript"/>`, "6")+run("<strike/>", "90")+run("<vanish/>", "x")+
		`<sym font="Wingdings" char="F0FE"/><ffData><checkBox><default val="1"/><checked val="0"/></checkBox></ffData>`+
		`<ffData><ddList><result val="1"/><listEntry val="No"/><listEntry val="Yes"/></ddList></ffData><f><num><t>1</t></num><den><t>2</t></den></f></p>`, "")
	testkit.Equal(t, testkit.Must(read("a.docx", word))(t), "10^6[struck out: 90][hidden: x]☑☐Yes(1)/(2)")

	const rows = `<col min="2" max="3" hidden="1"/><row r="1"><c><v>0</v></c><c><f>1+1</f><v>0</v></c><c><f t="array" ref="C1:C2">X</f><v>0</v></c></row>` +
		`<row r="2"><c><f t="shared"/></c><c><v>0</v></c><c><v>0</v></c></row>`
	testkit.Contains(t, testkit.Must(read("a.xlsx", workbookFile(`<calcPr fullCalcOnLoad="1"/>`, rows, "")))(t),
		"hidden columns B:C ---\n1 | 0 | [=1+1] | [=X] |\n2 | [a copy of an earlier formula] | 0 |")
	testkit.Contains(t, testkit.Must(read("a.xlsx", workbookFile("", rows, "")))(t), "| 0 [=1+1] |")

	slides := zipped("_rels/.rels", linksTo("officeDocument", "ppt/p.xml"), "ppt/p.xml", `<sldId r:id="slide"/>`, "ppt/_rels/p.xml.rels", linksTo("slide", "s.xml"),
		"ppt/s.xml", `<sld show="0"><sp><p><r><t>10</t></r><r><rPr baseline="30000"/><t>6</t></r></p></sp><chart r:id="chart"/></sld>`, "ppt/_rels/s.xml.rels", linksTo("chart", "c.xml"),
		"ppt/c.xml", `<ser><cat><numLit><formatCode>d/m/y</formatCode><pt><v>45292</v></pt></numLit></cat><val><numLit><formatCode>0%</formatCode><pt><v>0.1</v></pt></numLit></val></ser>`)
	testkit.Equal(t, testkit.Must(read("a.pptx", slides))(t), "--- Slide 1 of 1 (hidden) ---\n10^6\n[chart]: 2024-01-01 = 10%")
}

func TestALongParagraphIsPagedWhole(t *testing.T) {
	for _, text := range []string{strings.Repeat("One sentence. ", 500), strings.Repeat("a文", 2000)} {
		d, got := open(t, "a.docx", wordFile("<p><t>"+text+"</t></p>", "")), ""
		for at := (Place{Page: 1}); at.Page > 0; {
			excerpt := testkit.Must(d.Excerpt(at, 0, 2000))(t)
			got, at = got+excerpt.Text, excerpt.Next
		}
		testkit.Equal(t, strings.Join(strings.Fields(got), ""), strings.ReplaceAll(text, " ", ""))
	}
}

func TestPagesAreSeenAsPictures(t *testing.T) {
	scan := open(t, "scan.pdf", sample(t, "scan.pdf"))
	excerpt := testkit.Must(scan.Excerpt(Place{}, 0, 2000))(t)
	testkit.Equal(t, fmt.Sprint(excerpt.Scans, excerpt.Next), "[1 2 3] {4 0}")
	picture, _, err := image.Decode(bytes.NewReader(testkit.Must(scan.Picture(4))(t)))
	testkit.Check(t, err)
	testkit.Equal(t, picture.Bounds().Dy(), longSide)
	inked := func(y int) bool {
		for x := range picture.Bounds().Dx() {
			if red, _, _, _ := picture.At(x, y).RGBA(); red < 0x4000 {
				return true
			}
		}
		return false
	}
	testkit.Equal(t, [2]bool{inked(160), inked(800)}, [2]bool{true, false})
	_, err = scan.Picture(5)
	testkit.Fault(t, err, fault.Invalid, "has no page 5", "1 to 4")
	testkit.Contains(t, string(testkit.Must(open(t, "jars.ipynb", sample(t, "jars.ipynb")).Picture(2))(t)), "PNG")
	_, err = open(t, "plan.pptx", sample(t, "plan.pptx")).Picture(1)
	testkit.Fault(t, err, fault.Invalid, "save it as a PDF")
}

func TestPagingGivesEveryLineOnce(t *testing.T) {
	for _, name := range []string{"invoice.pdf", "budget.xlsx", "libre-contract.docx", "plan.pptx"} {
		d := open(t, name, sample(t, name))
		untitled := func(text string) (lines string) {
			for line := range strings.Lines(text + "\n") {
				if !strings.HasPrefix(line, "--- ") {
					lines += line
				}
			}
			return lines
		}
		want := untitled(testkit.Must(d.Excerpt(Place{}, 0, 9000))(t).Text)
		for _, size := range [][2]int{{1, 9000}, {3, 9000}, {0, 130}} {
			got := ""
			for at := (Place{Page: 1}); at.Page > 0; {
				excerpt := testkit.Must(d.Excerpt(at, size[0], size[1]))(t)
				got, at = got+untitled(excerpt.Text), excerpt.Next
			}
			testkit.Equal(t, got, want)
		}
		_, err := d.Excerpt(Place{Page: d.Pages, Offset: 900}, 0, 9000)
		testkit.Fault(t, err, fault.Invalid, "past the end")
	}
}

func TestWordShowsClauseNumbersAndTrackedChanges(t *testing.T) {
	item := func(list, level int) string {
		return fmt.Sprintf(`<p><pPr><numPr><ilvl val="%d"/><numId val="%d"/></numPr></pPr><t>x</t></p>`, level, list)
	}
	file := wordFile(item(1, 0)+item(1, 1)+item(1, 1)+item(1, 0)+item(1, 1)+item(2, 0)+
		`<p><t>Pay </t><del><delText>10</delText></del><ins><t>20</t></ins><instrText>PAGE</instrText></p>`+
		`<p><Choice><txbxContent><p><t>Boxed</t></p></txbxContent></Choice><Fallback><p><t>Boxed</t></p></Fallback></p>`,
		`<abstractNum abstractNumId="7"><lvl ilvl="0"><start val="3"/><numFmt val="upperRoman"/><lvlText val="%1."/></lvl>`+
			`<lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl></abstractNum><num numId="1"><abstractNumId val="7"/></num>`+
			`<num numId="2"><abstractNumId val="7"/><lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num>`)
	testkit.Equal(t, testkit.Must(read("a.docx", file))(t), "III. x\n  III(a) x\n  III(b) x\nIV. x\n  IV(a) x\nI. x\nPay [deleted: 10][inserted: 20]\n\nBoxed")
}

func TestCellsMeanWhatTheyShow(t *testing.T) {
	for _, each := range [][3]string{
		{"General", "1.2E-3", "0.0012"}, {"0.00E+00", "1234", "1234"}, {"@", "12345678901234567", "12345678901234567"},
		{`[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, "45323", "2024-02-01"}, {"mmm", "1", "1900-01-01"}, {`yyyy"年"m"月"`, "45323.75", "2024-02-01T18:00:00"},
		{"[h]:mm", "1.5", "36:00:00"}, {"h:mm AM/PM", "0.999999999", "24:00:00"}, {"d/m/y", "-3", "1899-12-27"}, {"[h]:mm", "-0.25", "-06:00:00"}, {"mm:ss.0", "0.000722", "00:01:02.381"},
		{`0 "days"`, "45323", "45323 days"}, {`#,##0.0\ \m`, "5", "5 m"}, {"[Red]0;[Blue]-0", "7", "7"}, {`0"%"`, "7", "7%"}, {"0.0%", "0.07", "7%"},
		{`"INV-"00000`, "417", "INV-00417"}, {`0.00\ "CHF";-0.00\ "CHF"`, "-2", "-2 CHF"}, {`0 "DR";0 "CR"`, "-2", "-2"}, {`0,"K"`, "1500", "1500"}, {`"Yes";;"No"`, "1", "1"},
		{`000\-00\-0000`, "1234567", "001-23-4567"}, {"00000", "1234567", "1234567"}, {"00000", "1.5", "1.5"},
		{`_("$"* #,##0.00_)`, "-2.5", "-2.5 $"}, {"£#,##0", "3", "3 £"}, {`#,##0\ _€`, "3", "3"},
	} {
		testkit.Equal(t, each[0]+" "+parseFormat(each[0]).show(each[1], false), each[0]+" "+each[2])
	}
	file := workbookFile(`<workbookPr date1904="1"/>`, `<row><c s="1"><v>1</v></c><c t="s"><v>1</v></c><c t="e"><v>#N/A</v></c><c r="XFD1"><v>9</v></c></row><mergeCell ref="A1:B1"/>`,
		`<si/><si><r><t>東</t></r><r><t>京_x0021_</t></r><rPh><t>トウ</t></rPh></si>`)
	testkit.Contains(t, testkit.Must(read("a.xlsx", file))(t), "1 | 1904-01-02 | 東京! | #N/A | [column XFD] 9 |\n[merged]: A1:B1")
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	testkit.Must(archive.CreateRaw(&zip.FileHeader{Name: "word/d.xml", Method: zip.Deflate, UncompressedSize64: 5 << 30}))(t)
	testkit.Check(t, archive.Close())
	for _, each := range []struct {
		name string
		data []byte
		want string
	}{
		{"locked.pdf", sample(t, "locked.pdf"), "locked with a password"},
		{"locked.xlsx", []byte(oleMagic), "locked with a password"},
		{"old.xls", []byte(oleMagic), "Save it as .docx, .xlsx"},
		{"open.odt", zipped("mimetype", "text"), "Save it as .docx"},
		{"cut.pdf", sample(t, "invoice.pdf")[:300], "is damaged"},
		{"cut.docx", sample(t, "contract.docx")[:9000], "is damaged"},
		{"cut.ipynb", sample(t, "jars.ipynb")[:900], "is damaged"},
		{"bomb.docx", bomb.Bytes(), "unpacks to 5120 MB"},
		{"token.docx", wordFile("<!--"+strings.Repeat("x", 2*maxToken)+"-->", ""), "too much memory"},
		{"deep.docx", wordFile(strings.Repeat("<p>", 2*maxDepth), ""), "too much memory"},
		{"echo.xlsx", workbookFile("", "<row>"+strings.Repeat(`<c t="s"><v>0</v></c>`, 9000)+"</row>", "<si><t>"+strings.Repeat("x", 30000)+"</t></si>"), "too much memory"},
	} {
		_, err := read(each.name, each.data)
		testkit.Fault(t, err, fault.Invalid, each.name, each.want)
	}
	_, err := Open(t.Context(), "huge.pdf", strings.NewReader(pdfMagic), MaxBytes+1, options)
	testkit.Fault(t, err, fault.Invalid, "over 512 MB")
	half := workbookFile("", `<row><c><v>1</v></c></row><row><c t="s"><v>4</v></c></row>`, "")
	testkit.Contains(t, testkit.Must(read("half.xlsx", half))(t), "1 | 1 |\n[The rest cannot be read. half.xlsx is damaged")
}

func TestAPDFIsHeldToItsMemoryAndCanBeStopped(t *testing.T) {
	greedy := pdfFile(string(make([]byte, maxPDFMemory)))
	_, err := read("greedy.pdf", greedy)
	testkit.Fault(t, err, fault.Invalid, "too much memory")

	for range maxPDFs + 1 { // One that was stopped frees its place.
		ctx, cancel := context.WithCancel(t.Context())
		d := testkit.Must(Open(ctx, "greedy.pdf", bytes.NewReader(greedy), int64(len(greedy)), options))(t)
		err = d.Lines(1, func(Line) bool {
			cancel()
			return true
		})
		d.Close()
		testkit.Equal(t, errors.Is(err, context.Canceled), true)
	}
}

func TestDamagedPartsNeverPanic(t *testing.T) {
	var files [][]string
	for _, name := range []string{"libre-budget.xlsx", "budget.xlsx"} {
		data := sample(t, name)
		var parts []string
		for _, part := range testkit.Must(zip.NewReader(bytes.NewReader(data), int64(len(data))))(t).File {
			if !strings.Contains(part.Name, "theme") {
				parts = append(parts, part.Name, string(testkit.Must(io.ReadAll(testkit.Must(part.Open())(t)))(t)))
			}
		}
		files = append(files, parts)
	}
	testkit.Property(t, func(r *rapid.T) {
		parts := append([]string{}, rapid.SampledFrom(files).Draw(r, "file")...)
		at := 1 + 2*rapid.IntRange(0, len(parts)/2-1).Draw(r, "part")
		parts[at] = strings.ReplaceAll(parts[at], rapid.SampledFrom([]string{"1", "0", `"`, "A", "</"}).Draw(r, "old"), rapid.SampledFrom([]string{"", "-7", "99999999999", "<"}).Draw(r, "new"))
		if _, err := read("a.xlsx", zipped(parts...)); err != nil && fault.KindOf(err) != fault.Invalid {
			r.Fatal(err)
		}
	})
}
