package web

import (
	"bytes"
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

const (
	// maxText bounds what is made of a page, which spans, nesting and long links could blow up a thousandfold.
	maxText = 16 << 20
	maxSpan = 1000

	blocks = " p div section article main header footer nav aside form fieldset figure figcaption blockquote details summary address center " +
		"dl dt dd ul ol hr table caption tr "
)

// markdown writes HTML for a model to read. Nothing is escaped, so that what it quotes from a page is what the page says.
type markdown struct {
	out  bytes.Buffer
	base *url.URL
	// prose counts the bytes of text that are in no link.
	prose int
	// gap and marks wait for the next text: white space, and what opens before it, such as "## " or "[".
	gap, marks string
	indent     string
	// Within a cell, a link or a heading, oneLine is true.
	oneLine, inCell, inLink bool
}

func render(root *html.Node, base *url.URL) *markdown {
	m := &markdown{base: base}
	m.children(root)
	return m
}

func (m *markdown) full() bool { return m.out.Len() > maxText }

func (m *markdown) text() string {
	if m.full() {
		return m.out.String() + "\n[The rest of the page is too long to read.]"
	}
	return m.out.String()
}

// space asks for " ", "\n" or "\n\n" before the next text. The widest wins.
func (m *markdown) space(gap string) {
	if m.oneLine || m.marks != "" {
		gap = " "
	}
	if m.gap == "" || m.gap == " " || gap == "\n\n" {
		m.gap = gap
	}
}

func (m *markdown) write(text string) {
	if m.out.Len() > 0 {
		m.out.WriteString(m.gap)
	}
	if strings.HasPrefix(m.gap, "\n") {
		m.out.WriteString(m.indent)
	}
	if m.inCell {
		text = strings.ReplaceAll(text, "|", `\|`)
	}
	m.out.WriteString(m.marks + text)
	m.gap, m.marks = "", ""
}

func (m *markdown) words(text string) {
	for text != "" {
		end := strings.IndexAny(text, " \t\r\n\f")
		if end < 0 {
			end = len(text)
		}
		if end == 0 {
			m.space(" ")
			end = 1
		} else if m.write(text[:end]); !m.inLink {
			m.prose += end
		}
		text = text[end:]
	}
}

// wrap writes a node's content between two marks, or nothing if it has none.
func (m *markdown) wrap(node *html.Node, before, after string, oneLine bool) {
	marks, size, was := m.marks, m.out.Len(), m.oneLine
	m.marks, m.oneLine = marks+before, was || oneLine
	m.children(node)
	if m.oneLine = was; m.out.Len() == size {
		m.marks = marks
	} else if !m.full() {
		m.out.WriteString(after)
	}
}

func (m *markdown) children(parent *html.Node) {
	number, _ := strconv.Atoi(cmp.Or(attribute(parent, "start"), "1"))
	for node := range parent.ChildNodes() {
		switch {
		case m.full():
			return
		case node.Type == html.TextNode:
			m.words(node.Data)
		case node.Type != html.ElementNode || isUnseen(node):
		case node.Data == "li" && parent.Data == "ol":
			m.item(node, strconv.Itoa(number)+". ")
			number++
		case node.Data == "li":
			m.item(node, "- ")
		default:
			m.element(node)
		}
	}
}

func (m *markdown) item(node *html.Node, mark string) {
	m.space("\n")
	indent := m.indent
	if node.Parent.Parent != nil && node.Parent.Parent.Data == "li" {
		m.indent += "  "
	}
	m.wrap(node, mark, "", false)
	m.indent = indent
	m.space("\n")
}

func (m *markdown) element(node *html.Node) {
	switch tag := node.Data; {
	case among(" h1 h2 h3 h4 h5 h6 ", tag):
		m.space("\n\n")
		m.wrap(node, strings.Repeat("#", int(tag[1]-'0'))+" ", "", true)
		m.space("\n\n")
	case tag == "a" && !m.inLink:
		m.link(node)
	case tag == "img" && strings.TrimSpace(attribute(node, "alt")) != "":
		m.words("(picture: " + attribute(node, "alt") + ")")
	case tag == "br":
		m.space("\n")
	case tag == "code":
		m.wrap(node, "`", "`", false)
	// Without their marks, 10² would read as 102, and an old price as today's.
	case tag == "sup":
		m.wrap(node, "^", "", false)
	case among(" del s strike ", tag):
		m.wrap(node, "~~", "~~", false)
	case tag == "pre" && !m.oneLine:
		m.code(node)
	case tag == "table" && !m.oneLine && holdsData(node):
		m.table(node)
	case among(" ul ol ", tag) && node.Parent.Data == "li", among(" td th dt dd ", tag):
		m.between(node, "\n")
	case among(blocks, tag):
		m.between(node, "\n\n")
	default:
		m.children(node)
	}
}

func (m *markdown) link(node *html.Node) {
	target := m.resolve(attribute(node, "href"))
	if target == "" {
		m.children(node)
		return
	}
	m.inLink = true
	m.wrap(node, "[", "]("+target+")", true)
	m.inLink = false
}

func (m *markdown) between(node *html.Node, gap string) {
	m.space(gap)
	m.children(node)
	m.space(gap)
}

// resolve gives a link's whole address, or "" for one that leads nowhere else.
func (m *markdown) resolve(link string) string {
	link = strings.TrimSpace(link)
	target, err := m.base.Parse(link)
	if err != nil || link == "" || link[0] == '#' || !among(" http https mailto tel ", target.Scheme) {
		return ""
	}
	return target.String()
}

func (m *markdown) code(pre *html.Node) {
	var code strings.Builder
	var collect func(*html.Node)
	collect = func(parent *html.Node) {
		for node := range parent.ChildNodes() {
			if node.Type == html.TextNode {
				code.WriteString(node.Data)
			} else if node.Type == html.ElementNode && !isUnseen(node) {
				// Highlighters make lines of elements.
				if collect(node); node.Data == "br" || (among(" div p ", node.Data) && !strings.HasSuffix(code.String(), "\n")) {
					code.WriteByte('\n')
				}
			}
		}
	}
	collect(pre)
	m.prose += code.Len()
	m.space("\n\n")
	m.write("```\n" + strings.TrimRight(code.String(), "\n") + "\n```")
	m.space("\n\n")
}

// holdsData is false for a table that lays a page out.
func holdsData(table *html.Node) bool {
	for node := range table.Descendants() {
		if among(" table h1 h2 h3 pre ", tagOf(node)) {
			return false
		}
	}
	return attribute(table, "role") != "presentation"
}

// table keeps each value in its column: a cell that spans leaves empty ones beside and below it.
func (m *markdown) table(table *html.Node) {
	m.space("\n\n")
	// below holds, for each column, the first row that no cell above reaches.
	below, row := map[int]int{}, 0
	for _, node := range rowsOf(table) {
		if tagOf(node) == "caption" {
			m.between(node, "\n")
		}
		if tagOf(node) != "tr" || m.full() {
			continue
		}
		m.write("|")
		column := 0
		for cell := range node.ChildNodes() {
			if !among(" td th ", tagOf(cell)) || isUnseen(cell) || m.full() {
				continue
			}
			for ; below[column] > row; column++ {
				m.out.WriteString(" |")
			}
			m.gap, m.oneLine, m.inCell = " ", true, true
			m.children(cell)
			m.gap, m.oneLine, m.inCell = "", false, false
			free := row + span(cell, "rowspan")
			for range span(cell, "colspan") {
				if m.out.WriteString(" |"); column < maxSpan {
					below[column] = free
				}
				column++
			}
		}
		if row++; row == 1 {
			m.out.WriteString("\n|" + strings.Repeat("-|", min(column, maxSpan)))
		}
		m.space("\n")
	}
	m.space("\n\n")
}

// rowsOf gives the captions and the rows that are seen.
func rowsOf(parent *html.Node) (rows []*html.Node) {
	for node := range parent.ChildNodes() {
		switch {
		case isUnseen(node):
		case among(" caption tr ", tagOf(node)):
			rows = append(rows, node)
		default:
			rows = append(rows, rowsOf(node)...)
		}
	}
	return rows
}

func span(cell *html.Node, name string) int {
	count, _ := strconv.Atoi(attribute(cell, name))
	return min(max(count, 1), maxSpan)
}
