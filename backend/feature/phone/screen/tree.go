// Package screen turns what a phone prints into what a model is shown: the element list, the foreground app
// and the marked screenshot. It does no I/O.
package screen

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// The limits of a dump. Real ones stay under 1 MB and 100 levels.
const (
	maxDump  = 8 << 20
	maxDepth = 256
)

// ErrNoTree means that a dump's output holds no XML at all.
var ErrNoTree = errors.New("the output holds no UI tree")

var (
	numericEntities = regexp.MustCompile(`(&#\d{1,7};)+`)
	boundsPattern   = regexp.MustCompile(`\[(-?\d{1,6}),(-?\d{1,6})\]\[(-?\d{1,6}),(-?\d{1,6})\]`)
)

// Tree is a parsed UI dump.
type Tree struct {
	roots []*node
}

type node struct {
	text, description, hint, resource, class, app string
	bounds                                        image.Rectangle

	clickable, checkable, checked, editable, scrollable      bool
	focusable, focused, selected, disabled, password, hidden bool

	// tellsHint is true when the dump names hints, if only an empty one.
	tellsHint bool
	// drawn is its place among its siblings in the order of drawing, if the dump says, and layer that among all nodes.
	drawn, layer int

	children []*node
	// first is its place in the dump, and last that of its last descendant.
	first, last int
}

// ParseTree reads the output of `uiautomator dump`, whatever the phone printed before and after the XML.
func ParseTree(output []byte) (*Tree, error) {
	if len(output) > maxDump {
		return nil, fmt.Errorf("the UI tree is larger than %d MB", maxDump>>20)
	}
	start := bytes.Index(output, []byte("<hierarchy"))
	if start < 0 {
		return nil, ErrNoTree
	}
	decoder := xml.NewDecoder(bytes.NewReader(legalXML(output[start:])))
	var top node
	count := 0
	for open := []*node{&top}; ; {
		token, err := decoder.Token()
		if err != nil {
			return nil, fmt.Errorf("the UI tree is damaged: %w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > maxDepth {
				return nil, fmt.Errorf("the UI tree is nested deeper than %d levels", maxDepth)
			}
			child, parent := newNode(token.Attr), open[len(open)-1]
			child.inherit(parent)
			count++
			child.first = count
			parent.children = append(parent.children, child)
			open = append(open, child)
		case xml.EndElement:
			open[len(open)-1].last = count
			if open = open[:len(open)-1]; len(open) == 1 {
				stack(top.children, 0)
				return &Tree{roots: top.children[0].children}, nil
			}
		}
	}
}

// App is the package that drew the tree, or "". System bars count only when there is nothing else.
func (t *Tree) App() string {
	app := ""
	for _, root := range t.roots {
		if IsPackage(root.app) && (app == "" || app == "com.android.systemui") {
			app = root.app
		}
	}
	return app
}

// legalXML mends what Android writes and XML forbids: control characters, and emoji as two surrogate entities.
func legalXML(dump []byte) []byte {
	legal := func(r rune) rune {
		if (r < ' ' && r != '\n' && r != '\t') || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}
	return numericEntities.ReplaceAllFunc(bytes.Map(legal, dump), func(run []byte) []byte {
		var units []uint16
		for digits := range strings.FieldsFuncSeq(string(run), func(r rune) bool { return r < '0' || r > '9' }) {
			code, _ := strconv.ParseInt(digits, 10, 32) // At most seven digits.
			if code <= 0xffff {
				units = append(units, uint16(code))
			} else {
				units = utf16.AppendRune(units, rune(code))
			}
		}
		var mended []byte
		for _, r := range utf16.Decode(units) {
			mended = fmt.Appendf(mended, "&#%d;", legal(r))
		}
		return mended
	})
}

func newNode(attributes []xml.Attr) *node {
	values := make(map[string]string, len(attributes))
	for _, attribute := range attributes {
		values[attribute.Name.Local] = attribute.Value
	}
	is := func(name string) bool { return values[name] == "true" }
	class := values["class"]
	n := &node{
		text: values["text"], description: values["content-desc"], hint: values["hint"],
		resource: values["resource-id"], class: class[strings.LastIndexByte(class, '.')+1:], app: values["package"],
		bounds:    parseBounds(values["bounds"]),
		clickable: is("clickable") || is("long-clickable"), checkable: is("checkable"), checked: is("checked"),
		editable:   is("editable") || strings.HasSuffix(class, "EditText") || strings.HasSuffix(class, "AutoCompleteTextView"),
		scrollable: is("scrollable"), focused: is("focused"), selected: is("selected"), password: is("password"),
		disabled: values["enabled"] == "false", hidden: values["visible-to-user"] == "false",
	}
	n.focusable = is("focusable")
	_, n.tellsHint = values["hint"]
	n.drawn, _ = strconv.Atoi(values["drawing-order"]) // Most dumps have none.
	// Compose takes the click off a selected tab, and some apps handle a button's touches elsewhere.
	n.clickable = n.clickable || (n.focusable && !n.scrollable &&
		(n.class == "Button" || n.class == "ImageButton" || (n.selected && n.class == "View")))
	if n.password {
		n.text = "" // Dropped here, so that no later code can show it.
	}
	return n
}

// inherit fills in what a dump says only of the parent.
func (n *node) inherit(parent *node) {
	// The rows of these lists take taps without saying so. Web pages borrow the class names, for rows of plain View.
	if (parent.class == "ListView" || parent.class == "GridView") && n.class != "View" {
		n.clickable = true
	}
	// Compose marks a tab as selected, but not its text.
	n.selected = n.selected || parent.selected
}

// parseBounds reads the first [left,top][right,bottom] in text. Inverted bounds, which mark a view
// that is scrolled out of sight, stay empty.
func parseBounds(text string) image.Rectangle {
	match := boundsPattern.FindStringSubmatch(text)
	if match == nil {
		return image.Rectangle{}
	}
	return image.Rectangle{Min: point(match[1], match[2]), Max: point(match[3], match[4])}
}

// point converts two numbers that a pattern has already checked.
func point(x, y string) (p image.Point) {
	p.X, _ = strconv.Atoi(x)
	p.Y, _ = strconv.Atoi(y)
	return p
}
