package document

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"sidepocket/backend/base/fault"
)

const (
	// These are Excel's limits.
	maxRows, maxCellLength, maxSheetName = 1 << 20, 32767, 31

	schemas   = "http://schemas.openxmlformats.org/"
	sheetML   = schemas + "spreadsheetml/2006/main"
	linkKinds = schemas + "officeDocument/2006/relationships"
	// The first styles are plain, bold and wrapped. One for each number format follows.
	boldStyle, wrappedStyle, fixedStyles = 1, 2, 3
	widest                               = 60
)

// numeric takes only what can be read one way, so 00417 and 1,200 stay text.
var numeric = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^-?(?:(?:0|[1-9]\d*)(\.\d+)?|[1-9]\d{0,2}(?:,\d{3})+(\.\d+))(%?)$`)
})

// sheetWriter gathers what a workbook's sheets share.
type sheetWriter struct {
	formulas bool
	formats  []string
	asText   int
}

// Workbook gives an .xlsx file with a sheet for each table. Plain numbers, percentages and ISO dates become values.
// A cell that begins with = is a formula only if formulas is true, and asText counts those that were kept as text.
func Workbook(tables []Table, formulas bool) (file []byte, asText int, err error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	add := func(name, format string, args ...any) {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}) // A buffer takes everything.
		_, _ = io.WriteString(part, xml.Header+fmt.Sprintf(format, args...))
	}
	const override = `<Override PartName="/xl/%s.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.%s+xml"/>`
	const link = `<Relationship Id="%s" Type="` + linkKinds + `/%s" Target="%s.xml"/>`
	const linkList = `<Relationships xmlns="` + schemas + `package/2006/relationships">%s</Relationships>`
	types := fmt.Sprintf(override+override, "workbook", "sheet.main", "styles", "styles")
	linked, sheets := fmt.Sprintf(link, "styles", "styles", "styles"), ""
	for i, name := range sheetNames(tables) {
		id := fmt.Sprint("sheet", i+1)
		types += fmt.Sprintf(override, "worksheets/"+id, "worksheet")
		linked += fmt.Sprintf(link, id, "worksheet", "worksheets/"+id)
		sheets += fmt.Sprintf(`<sheet name="%s" sheetId="%d" r:id="%s"/>`, xmlText(name), i+1, id)
	}
	add("[Content_Types].xml", `<Types xmlns="`+schemas+`package/2006/content-types">`+
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>%s</Types>`, types)
	add("_rels/.rels", linkList, fmt.Sprintf(link, "book", "officeDocument", "xl/workbook"))
	add("xl/_rels/workbook.xml.rels", linkList, linked)
	add("xl/workbook.xml", `<workbook xmlns="%s" xmlns:r="%s"><bookViews><workbookView/></bookViews><sheets>%s</sheets><calcPr fullCalcOnLoad="1"/></workbook>`, sheetML, linkKinds, sheets)
	w := &sheetWriter{formulas: formulas, formats: []string{"yyyy-mm-dd"}}
	for i, table := range tables {
		content, err := w.sheet(table.Rows)
		if err != nil {
			return nil, 0, err
		}
		add(fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1), `<worksheet xmlns="%s">%s</worksheet>`, sheetML, content)
	}
	add("xl/styles.xml", `<styleSheet xmlns="%s">%s</styleSheet>`, sheetML, w.styles())
	err = archive.Close()
	return out.Bytes(), w.asText, err
}

// sheetNames gives names that Excel takes: short, different, and without its reserved signs.
func sheetNames(tables []Table) (names []string) {
	taken := map[string]bool{"history": true}
	for i, table := range tables {
		base := oneLine(strings.Join(strings.FieldsFunc(table.Name, func(r rune) bool { return strings.ContainsRune(`\/?*[]:`, r) }), " "))
		for suffix, n := "", 2; len(names) == i; suffix, n = fmt.Sprint(" ", n), n+1 {
			letters := []rune(fmt.Sprintf("%.*s", maxSheetName, base))
			for len(utf16.Encode(letters))+len(suffix) > maxSheetName {
				letters = letters[:len(letters)-1]
			}
			if name := cmp.Or(strings.Trim(string(letters), "' "), fmt.Sprint("Sheet", i+1)) + suffix; !taken[strings.ToLower(name)] {
				names, taken[strings.ToLower(name)] = append(names, name), true
			}
		}
	}
	return names
}

func (w *sheetWriter) sheet(rows [][]string) (string, error) {
	var data, head strings.Builder
	var widths []int
	for r, row := range rows {
		if r == maxRows || len(row) > maxColumns {
			return "", fault.New(fault.Invalid, "A sheet holds at most %d rows of %d cells.", maxRows, maxColumns).Fix("Split the table.")
		}
		fmt.Fprintf(&data, `<row r="%d"%s>`, r+1, rowHeight(row))
		for c, cell := range row {
			place, length := fmt.Sprint(columnName(c+1), r+1), len(utf16.Encode([]rune(cell)))
			if length > maxCellLength {
				return "", fault.New(fault.Invalid, "Cell %s has more than the %d characters that a cell holds.", place, maxCellLength).Fix("Shorten it.")
			}
			if c == len(widths) {
				widths = append(widths, 10)
			}
			if widths[c] = min(max(widths[c], length+2), widest); cell != "" {
				fmt.Fprintf(&data, `<c r="%s"%s</c>`, place, w.cell(cell, r == 0))
			}
		}
		data.WriteString("</row>")
	}
	if len(widths) > 0 {
		head.WriteString(`<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`)
		for c, width := range widths {
			fmt.Fprintf(&head, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, c+1, width)
		}
		head.WriteString("</cols>")
	}
	return head.String() + "<sheetData>" + data.String() + "</sheetData>", nil
}

// rowHeight gives the attributes of a row with wrapped text, which LibreOffice would cut to one line.
func rowHeight(row []string) string {
	const linePoints, mostPoints = 15, 409
	lines := 1
	for _, cell := range row {
		lines = max(lines, 1+strings.Count(cell, "\n")+len([]rune(cell))/widest)
	}
	if lines == 1 {
		return ""
	}
	return fmt.Sprintf(` ht="%d" customHeight="1"`, min(lines*linePoints, mostPoints))
}

// cell gives a cell's element, from after its place to before its end.
func (w *sheetWriter) cell(text string, heading bool) string {
	if value, format, ok := valueOf(text); ok {
		style := 0
		if format != "" {
			style = w.style(format)
		} else if heading {
			style = boldStyle
		}
		return fmt.Sprintf(` s="%d"><v>%s</v>`, style, value)
	}
	switch {
	case text == "TRUE" || text == "FALSE":
		return fmt.Sprintf(` s="%d" t="b"><v>%d</v>`, w.style(`"TRUE";"TRUE";"FALSE"`), strings.Count(text, "TRUE"))
	case len(text) > 1 && text[0] == '=' && w.formulas:
		return "><f>" + xmlText(prefixed(text[1:])) + "</f>"
	case len(text) > 1 && text[0] == '=':
		w.asText++
	case strings.HasPrefix(text, "'="):
		text = text[1:]
	}
	style := 0
	if heading {
		style = boldStyle
	} else if len(text) > widest || strings.Contains(text, "\n") {
		style = wrappedStyle
	}
	return fmt.Sprintf(` s="%d" t="inlineStr"><is><t xml:space="preserve">%s</t></is>`, style, xmlText(escape(text)))
}

// newer matches quoted text, and the calls of common functions that are younger than the format.
var newer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)"[^"]*"|'[^']*'|_xlfn\.[\w.]+|\b(XLOOKUP|XMATCH|IFS|IFNA|SWITCH|XOR|MAXIFS|MINIFS|CONCAT|TEXTJOIN|TEXTBEFORE|TEXTAFTER|DAYS|ISOWEEKNUM|NUMBERVALUE|` +
		`(STDEV|VAR)\.[SP]|(PERCENTILE|QUARTILE)\.(INC|EXC)|RANK\.(EQ|AVG)|MODE\.SNGL|(CEILING|FLOOR)\.MATH)\(`)
})

// prefixed spells a formula as a file must, or its newer functions would give #NAME?.
func prefixed(formula string) string {
	return newer().ReplaceAllStringFunc(formula, func(part string) string {
		if strings.HasSuffix(part, "(") {
			return "_xlfn." + strings.ToUpper(part)
		}
		return part
	})
}

func (w *sheetWriter) style(format string) int {
	if !slices.Contains(w.formats, format) {
		w.formats = append(w.formats, format)
	}
	return fixedStyles + slices.Index(w.formats, format)
}

// valueOf gives the number that text stands for, and the format that shows it as it was written.
func valueOf(text string) (value, format string, ok bool) {
	if match := numeric().FindStringSubmatch(text); match != nil {
		value = strings.NewReplacer(",", "", "%", "").Replace(text)
		decimals := strings.Repeat("0", max(len(match[1]+match[2])-1, 0))
		if format = strings.TrimSuffix("0."+decimals, ".") + match[3]; match[2] != "" {
			format = "#,##" + format
		}
		digits := len(strings.NewReplacer("-", "", ".", "").Replace(value))
		if format == "0" && digits < 12 { // A longer one would be shown as 1.2E+11.
			format = ""
		}
		if number, _ := strconv.ParseFloat(value, 64); match[3] != "" { // It has matched.
			value = decimal(number / 100)
		}
		return value, format, digits <= 15 && text != "-0" // A spreadsheet keeps no more digits.
	}
	for _, each := range [][2]string{{time.DateOnly, "yyyy-mm-dd"}, {time.DateTime, "yyyy-mm-dd hh:mm:ss"}, {"2006-01-02 15:04", "yyyy-mm-dd hh:mm"}} {
		if at, err := time.Parse(each[0], strings.Replace(text, "T", " ", 1)); len(text) == len(each[0]) && err == nil && at.Year() > 1900 {
			const unixDay = 25569
			return strconv.FormatFloat(unixDay+float64(at.Unix())/86400, 'f', -1, 64), each[1], true
		}
	}
	return "", "", false
}

func (w *sheetWriter) styles() string {
	const style, firstCustom = `<xf numFmtId="%d" fontId="%d" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`, 164
	codes, styles := "", fmt.Sprintf(style+style, 0, 0, 0, 1)
	styles += `<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" applyAlignment="1"><alignment wrapText="1"/></xf>`
	for i, format := range w.formats {
		codes += fmt.Sprintf(`<numFmt numFmtId="%d" formatCode="%s"/>`, firstCustom+i, xmlText(format))
		styles += fmt.Sprintf(style, firstCustom+i, 0)
	}
	return "<numFmts>" + codes + `</numFmts><fonts><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs>` + styles + "</cellXfs>" +
		`<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>`
}

// escape is the reverse of unescape.
func escape(text string) string {
	var out strings.Builder
	for i, char := range text {
		// The _ that would close it may be the first of the next character's own escape.
		if char < ' ' && char != '\n' && char != '\t' || char == 0xFFFE || char == 0xFFFF || strings.HasPrefix(text[i:], "_x") && escaped().MatchString(text[i:min(i+6, len(text))]+"_") {
			fmt.Fprintf(&out, "_x%04X_", char)
		} else {
			out.WriteRune(char)
		}
	}
	return out.String()
}

func xmlText(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // A builder takes everything.
	return out.String()
}
