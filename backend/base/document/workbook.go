package document

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const (
	maxColumns = 16384
	// maxGap is the most empty cells that are shown as such. A cell further on is named.
	maxGap = 50
)

// workbook streams its sheets, and reads the strings that they share only as far as it needs, so a first page costs the same at any size.
type workbook struct {
	*office
	formats  []numberFormat
	from1904 bool
	// unworked is set by the libraries that save 0 for a formula's value, and leave the rest to a spreadsheet program.
	unworked bool
	// arrayEnds has, by column, the last row of the sheet's latest array formula.
	arrayEnds map[int]int
	shared    []string
	unread    *stream
}

func (o *office) openWorkbook(main string) error {
	linked, err := o.links(main)
	if err != nil {
		return err
	}
	w := &workbook{office: o}
	var sheets []*node
	err = o.each(main, "workbookPr sheet calcPr", func(n *node) error {
		if n.name == "sheet" {
			sheets, o.Sheets = append(sheets, n), append(o.Sheets, sheetName(n))
		}
		w.from1904, w.unworked = w.from1904 || n.is("date1904"), w.unworked || n.is("fullCalcOnLoad")
		return o.keep(n.size)
	})
	if err == nil {
		err = w.loadFormats(linked.first("styles"))
	}
	if part := linked.first("sharedStrings"); err == nil && o.parts[strings.ToLower(part)] != nil {
		w.unread, err = o.stream(part, "si")
	}
	targets := linked.byID()
	o.Unit, o.Pages = "sheet", len(sheets)
	o.page = func(number int, out *page) error {
		return w.sheet(sheets, number, targets[sheets[number-1].attr(":id")], out)
	}
	return err
}

func (w *workbook) loadFormats(part string) error {
	codes := map[int]numberFormat{}
	return w.each(part, "numFmts cellXfs dxf", func(n *node) error {
		switch n.name {
		case "numFmts":
			for _, code := range n.children {
				codes[code.number("numFmtId")] = parseFormat(code.attr("formatCode"))
			}
		case "cellXfs":
			for _, style := range n.children {
				format, custom := codes[style.number("numFmtId")]
				if !custom {
					format = builtInFormat(style.number("numFmtId"))
				}
				w.formats = append(w.formats, format)
			}
		}
		return w.keep(len(n.children) * nodeCost)
	})
}

func sheetName(sheet *node) string {
	if state := sheet.attr("state"); state != "" && state != "visible" {
		return sheet.attr("name") + " (hidden)"
	}
	return sheet.attr("name")
}

func (w *workbook) sheet(sheets []*node, number int, part string, out *page) error {
	if part == "" {
		return fmt.Errorf("its sheet %d is missing", number)
	}
	linked, err := w.links(part)
	if err != nil {
		return err
	}
	size, targets := "", linked.byID()
	w.arrayEnds = map[int]int{}
	var hidden []string
	title := sync.OnceFunc(func() {
		if len(hidden) > 0 {
			size += ", hidden columns " + strings.Join(hidden, " ")
		}
		others := ""
		for i := 1; number == 1 && i < min(len(sheets), 40); i++ {
			others += fmt.Sprintf("; sheet %d is %.40s", i+1, sheetName(sheets[i]))
		}
		out.title("Sheet %d of %d: %.40s%s%s", number, len(sheets), sheetName(sheets[number-1]), size, others)
	})
	var merged []string
	err = w.each(part, "dimension col row mergeCell hyperlink", func(n *node) (err error) {
		switch ref := n.attr("ref"); {
		case n.name == "row":
			title()
			err = w.row(n, out)
		case n.name == "dimension" && strings.Contains(ref, ":"):
			size = fmt.Sprintf(", cells %.30s", ref)
		case n.name == "col" && n.is("hidden") && len(hidden) < 40:
			first, last := columnName(n.number("min")), columnName(n.number("max"))
			hidden = append(hidden, strings.TrimSuffix(first+":"+last, ":"+first))
		case n.name == "hyperlink" && targets[n.attr(":id")] != "":
			title()
			out.text(fmt.Sprintf("[link in %.30s]: %.2000s", ref, targets[n.attr(":id")]))
		case n.name == "mergeCell" && len(merged) < 200:
			merged = append(merged, fmt.Sprintf("%.30s", ref))
		}
		return cmp.Or(err, out.err)
	})
	if title(); err != nil {
		return err
	}
	if len(merged) > 0 {
		out.text("[merged]: " + strings.Join(merged, " "))
	}
	err = w.each(linked.first("drawing"), "sp", func(n *node) error {
		if text := drawnText(n); text != "" {
			out.text("[text box]: " + text)
		}
		return out.err
	})
	if err != nil {
		return err
	}
	return w.each(linked.first("comments"), "comment", func(n *node) error {
		out.text("[comment on " + n.attr("ref") + "]: " + richText(n.child("text")))
		return out.err
	})
}

// row writes a row that is not empty: its number, then its cells from column A on.
func (w *workbook) row(row *node, out *page) error {
	var cells []string
	column, shown, size := 0, 0, 0
	for _, cell := range row.children {
		column = cmp.Or(columnOf(cell.attr("r")), column+1)
		value, err := w.value(cell, column, row.number("r"))
		if size += len(value); err != nil {
			return err
		} else if size > maxElement { // One string may be shown many times.
			return errHeavy
		} else if value == "" {
			continue
		}
		if gap := column - shown - 1; gap < 0 || gap > maxGap {
			value = "[column " + columnName(column) + "] " + value
		} else {
			cells = append(cells, make([]string, gap)...)
		}
		cells, shown = append(cells, value), column
	}
	if out.next = max(out.next, min(row.number("r"), maxRows)); len(cells) == 0 {
		out.next++
		return nil
	}
	label := strconv.Itoa(cmp.Or(row.number("r"), out.next))
	if row.is("hidden") {
		label += " (hidden)"
	}
	out.put(Line{Text: label + " " + out.cells(cells), Cells: cells})
	return nil
}

func (w *workbook) value(cell *node, column, row int) (value string, err error) {
	formula := cell.child("f")
	if from, to, _ := strings.Cut(formula.attr("ref"), ":"); formula.attr("t") == "array" && w.unworked {
		end, _ := strconv.Atoi(strings.TrimPrefix(to, columnName(columnOf(to)))) // One cell has no end.
		for each := columnOf(from); each <= min(columnOf(to), column+maxGap); each++ {
			w.arrayEnds[each] = end
		}
	}
	switch value = cell.child("v").String(); {
	case w.unworked && value == "0" && (formula != nil || row > 0 && row <= w.arrayEnds[column]):
		value = ""
	case cell.attr("t") == "inlineStr":
		value = richText(cell.child("is"))
	case value == "":
	case cell.attr("t") == "s":
		value, err = w.sharedString(value)
	case cell.attr("t") == "b":
		value = strings.ToUpper(strconv.FormatBool(value == "1" || value == "true"))
	case cell.attr("t") == "d":
		value = strings.TrimSuffix(strings.TrimSuffix(value, "Z"), "T00:00:00")
	case cell.attr("t") == "str", cell.attr("t") == "e":
		value = unescape(value)
	default:
		var format numberFormat
		if style := cell.number("s"); style >= 0 && style < len(w.formats) {
			format = w.formats[style]
		}
		value = format.show(value, w.from1904)
	}
	if text := formula.String(); text != "" && text != value+"()" { // LibreOffice saves TRUE as TRUE().
		value = strings.TrimPrefix(value+" [="+text+"]", " ")
	} else if value == "" && formula.attr("t") == "shared" && cell.attr("t") != "str" {
		value = "[a copy of an earlier formula]"
	}
	return value, err
}

func (w *workbook) sharedString(index string) (string, error) {
	at, err := strconv.Atoi(strings.TrimSpace(index))
	for err == nil && at >= len(w.shared) && w.unread != nil {
		var item *node
		if item, err = w.unread.next(); err == nil {
			text := richText(item)
			w.shared, err = append(w.shared, text), w.keep(len(text)+32)
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	} else if at < 0 || at >= len(w.shared) {
		return "", errors.New("a cell's text is missing")
	}
	return w.shared[at], nil
}

// richText joins a string's runs, less the guides to pronunciation.
func richText(n *node) string {
	var text strings.Builder
	for _, run := range n.all("t", "rPh") {
		if run.name == "t" {
			text.Write(run.text)
		}
	}
	return unescape(text.String())
}

// escaped matches how a workbook spells a character that XML cannot hold.
var escaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`) })

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped().ReplaceAllStringFunc(text, func(code string) string {
		char, _ := strconv.ParseUint(code[2:6], 16, 16) // It has matched.
		return string(rune(char))
	})
}

// columnOf gives 28 for AB12, and 0 for no reference.
func columnOf(reference string) (column int) {
	for _, letter := range reference {
		if letter < 'A' || letter > 'Z' || column > maxColumns {
			break
		}
		column = column*26 + int(letter-'A') + 1
	}
	return column
}

func columnName(column int) (name string) {
	for ; column > 0; column = (column - 1) / 26 {
		name = string(rune('A'+(column-1)%26)) + name
	}
	return name
}
