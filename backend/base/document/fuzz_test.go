package document

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/testkit"
)

// readsWhole checks that a file is refused with a remedy, or that reading it two lines at a time loses none.
func readsWhole(t *testing.T, name string, data []byte) {
	var lines []Line
	d, err := Open(t.Context(), name, bytes.NewReader(data), int64(len(data)), Options{})
	if err == nil {
		defer d.Close()
		err = d.Lines(1, func(line Line) bool { lines = append(lines, line); return len(lines) < 40 })
	}
	if err != nil {
		testkit.Fault(t, err, fault.Invalid, name)
	}
	if err != nil || len(lines) == 40 {
		return
	}
	var text string
	for at, parts := (Place{Page: 1}), 0; at != (Place{}); parts++ {
		excerpt := testkit.Must(d.Excerpt(at, 2, 1<<26))(t)
		if text, at = text+excerpt.Text+"\n", excerpt.Next; parts > len(lines) {
			t.Fatalf("the reading goes round at %v", at)
		}
	}
	for _, line := range slices.DeleteFunc(lines, func(line Line) bool { return line.trimmed }) {
		var found bool
		if _, text, found = strings.Cut(text, line.Text+"\n"); !found {
			t.Fatalf("%+v is lost", line)
		}
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(wordFile("<p><t>a</t></p>", ""))
	f.Fuzz(func(t *testing.T, data []byte) {
		if bytes.HasPrefix(data, []byte(zipMagic)) {
			readsWhole(t, "a.docx", data)
		}
	})
}

func FuzzWord(f *testing.F) {
	f.Add(`<p><pPr><numPr><numId val="1"/><ilvl val="1"/></numPr><outlineLvl val="2"/></pPr><r><rPr><strike/></rPr><t>a</t><br type="page"/></r><ffData><ddList><result val="0"/><listEntry val="b"/></ddList></ffData></p>`+
		`<tblGrid/><tr><trPr><gridBefore val="1"/></trPr><tc><tcPr><gridSpan val="2"/></tcPr><p><ins><t>c|</t></ins></p></tc></tr><Fallback><p/></Fallback>`,
		`<abstractNum><lvl ilvl="1"><start val="4"/><numFmt val="upperRoman"/><lvlText val="%1.%2"/></lvl></abstractNum><num numId="1"><lvlOverride ilvl="1"><startOverride val="9"/></lvlOverride></num>`)
	f.Fuzz(func(t *testing.T, body, numbering string) { readsWhole(t, "a.docx", wordFile(body, numbering)) })
}

func FuzzSheet(f *testing.F) {
	f.Add(`<col min="1" max="2" hidden="1"/><row r="2"><c r="B2" t="s"><v>0</v></c><c s="1"><v>45000.5</v></c></row><row><c><f t="array" ref="A3:B4">A1</f><v>0</v></c></row>`+
		`<row r="9"><c r="ZZ9" t="b"><v>1</v></c></row><mergeCell ref="A1:B1"/>`, `<si><t>a_x000A_</t></si>`)
	f.Add(strings.Repeat(`<row r="9223372036854775807"><c><v>1</v></c></row>`, 2)+`<row><c><v>2</v></c></row><row><c><v>3</v></c></row>`, "")
	f.Fuzz(func(t *testing.T, rows, shared string) {
		readsWhole(t, "a.xlsx", workbookFile(`<calcPr fullCalcOnLoad="1"/>`, rows, shared))
	})
}

func FuzzSlides(f *testing.F) {
	f.Add(`<s show="0"><sp><p><pPr lvl="1"/><r><rPr baseline="3"/><t>2</t></r><br/></p></sp><pic/><tbl><tr><tc><p><t>a</t></p></tc></tr></tbl><chart r:id="chart"/></s>`,
		`<ser><cat><pt idx="0"><v>May</v></pt></cat><val><numLit><formatCode>0%</formatCode><pt idx="0"><v>0.5</v></pt></numLit></val></ser>`)
	f.Fuzz(func(t *testing.T, slide, chart string) {
		readsWhole(t, "a.pptx", zipped("_rels/.rels", linksTo("officeDocument", "ppt/p.xml"), "ppt/p.xml", `<p><sldId r:id="slide"/><sldId r:id="slide"/></p>`,
			"ppt/_rels/p.xml.rels", linksTo("slide", "s.xml"), "ppt/s.xml", slide, "ppt/_rels/s.xml.rels", linksTo("chart", "c.xml"), "ppt/c.xml", chart))
	})
}

func FuzzNotebook(f *testing.F) {
	f.Add([]byte("{\"cells\": [\r\n  "+`{"cell_type":"code","source":["a\n","b"],"outputs":[{"text":"1\r2"},{"ename":"E","traceback":["\u001b[0mx"]}]}, {"source":"c","cell_type":"raw"}],"nbformat_minor":5}`), "d\n--- Cell: raw ---\ne")
	f.Fuzz(func(t *testing.T, notebook []byte, source string) {
		readsWhole(t, "a.ipynb", notebook)
		sources, err := Sources(notebook)
		if err != nil || len(sources) == 0 || !utf8.Valid(notebook) || !utf8.ValidString(source) {
			return
		}
		sources[0] = source
		got := testkit.Must(Sources(testkit.Must(WithSources(notebook, sources))(t)))(t)
		if strings.TrimSpace(source) == "" || strings.Contains(source, "--- Cell") {
			got, sources = got[len(got)-len(sources)+1:], sources[1:]
		}
		testkit.Equal(t, got, sources)
	})
}

func FuzzNumberFormat(f *testing.F) {
	for _, code := range []string{`"INV-"000\-00`, `[$€-407]#,##0.00_);[Red]-0`, `[h]:mm:ss.0`, `d mmm yy`, `0.0 "kg";@`} {
		f.Add(code, 45123.0)
	}
	moment := regexp.MustCompile(`^(-?\d{2,}:\d\d:\d\d|\d{4,5}-\d\d-\d\d(T\d\d:\d\d:\d\d)?)(\.\d+)?$`)
	f.Fuzz(func(t *testing.T, code string, number float64) {
		format, stored := parseFormat(code), decimal(number)
		shown := format.show(stored, false)
		testkit.Equal(t, format.show("n/a", false), "n/a")
		if format.percent || ((format.date || format.clock || format.elapsed) && moment.MatchString(shown)) {
			return
		}
		// A format may pad a number and put words around it, but never rounds it.
		bare := strings.NewReplacer("-", "", " ", "")
		testkit.Contains(t, bare.Replace(shown), bare.Replace(plainNumber(stored)))
	})
}

func FuzzTables(f *testing.F) {
	for _, text := range []string{"# A/b\n| a\\|b | **1,200.50** |\n|-|-|\n| 2024-02-01 09:30 | 7% |\n\nnote", "a;b\r\n\"=SUM(1)\";00417", "_x0041\x01,TRUE"} {
		f.Add(text)
	}
	// Two spellings of a number or a date have one value.
	value := func(cell string) any {
		if stored, _, ok := valueOf(cell); ok {
			cell = stored
		}
		if number, err := strconv.ParseFloat(strings.TrimSuffix(cell, "%"), 64); err == nil && strings.HasSuffix(cell, "%") {
			return decimal(number / 100)
		} else if err == nil {
			return decimal(number)
		}
		return cell
	}
	f.Fuzz(func(t *testing.T, text string) {
		tables, err := ParseTables(text)
		if err != nil || !utf8.ValidString(text) || len(text) > 2000 {
			return
		}
		var want, got []any
		for _, table := range tables {
			for _, cell := range slices.Concat(table.Rows...) {
				if strings.HasPrefix(cell, "'=") {
					cell = cell[1:]
				}
				if cell != "" {
					want = append(want, value(cell))
				}
			}
		}
		file, _, err := Workbook(tables, false)
		testkit.Check(t, err)
		far := regexp.MustCompile(`^\[column [A-Z]+\] `)
		testkit.Check(t, open(t, "a.xlsx", file).Lines(1, func(line Line) bool {
			for _, cell := range line.Cells {
				if cell != "" {
					got = append(got, value(far.ReplaceAllString(cell, "")))
				}
			}
			return true
		}))
		testkit.Equal(t, got, want)
	})
}

func FuzzDisarm(f *testing.F) {
	f.Add("a;\"=b\"\"\";-1\n@c(1);x,=d(2)")
	f.Fuzz(func(t *testing.T, text string) {
		safe, count := Disarm(text, "")
		testkit.Equal(t, []any{strings.ReplaceAll(safe, "'", ""), len(safe)}, []any{strings.ReplaceAll(text, "'", ""), len(text) + count})
		reader := csv.NewReader(strings.NewReader(textfile.LF(safe)))
		reader.Comma, reader.FieldsPerRecord = rune(Separator(safe)), -1
		rows, _ := reader.ReadAll() // What is not CSV has none.
		if slices.ContainsFunc(slices.Concat(rows...), runnable().MatchString) {
			t.Fatalf("a spreadsheet would run a cell of %q", safe)
		}
	})
}
