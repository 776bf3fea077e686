package secret

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// Shortest is the length below which a value would be found in ordinary text.
	Shortest = 12
	// harmless is how many bytes of a secret may show where a stream pauses.
	harmless = 3
	// widestGap is the most white space after which a stream waits for the rest of an encoded secret.
	widestGap = 256

	maskStart = "[masked secret: "
	// example is the mask that documents show. No secret gets it.
	example = maskStart + "NAME]"
)

var (
	anyMask = regexp.MustCompile(regexp.QuoteMeta(maskStart) + `[\w.-]+\]`)
	notName = regexp.MustCompile(`[^\w.-]+`)
	// cut matches where safetext, or a search, has left text out.
	cut = regexp.MustCompile(`\n\[… [\w ]+ left out …\]\n?|…`)
)

// Secret is a value to keep from a model. File is the key file that holds or held it, or "" for a variable.
type Secret struct {
	Value, Mask, File string
	// encoded holds the value's other forms, with a space between them. It is no slice, so that secrets compare.
	encoded string
}

func maskFor(name string) string {
	name = notName.ReplaceAllString(name, "_")
	if name == "NAME" || name == "" {
		name = "value"
	}
	return maskStart + name[:min(len(name), 60)] + "]"
}

// Set is the secrets to mask. The empty one changes nothing.
type Set []Secret

// span is a part of a text, and what stands in for it.
type span struct {
	from, to int
	mask     string
}

// Mask replaces each secret in a text, and what a cut has left of one if that is its larger part.
func (s Set) Mask(text string) string {
	spans := s.find(text, whole)
	if len(s) > 0 && strings.Contains(text, "…") {
		for _, gap := range cut.FindAllStringIndex(text, -1) {
			for _, each := range s {
				spans = append(spans, around(text, gap, each.Value, each.Mask)...)
				for form := range each.forms() {
					spans = append(spans, around(text, gap, form, each.Mask)...)
				}
			}
		}
	}
	masked, _ := replace(text, spans, 0, len(text))
	return masked
}

// around gives what stands of a value on the two sides of a gap.
func around(text string, gap []int, value, mask string) (spans []span) {
	head, tail := overlap(text[:gap[0]], value), overlap(value, text[gap[1]:])
	// Were any less masked, a model could print guesses, and learn a hidden key letter by letter.
	if 2*(head+tail) <= len(value) {
		return nil
	}
	if head > 0 {
		spans = append(spans, span{gap[0] - head, gap[0], mask})
	}
	if tail > 0 {
		spans = append(spans, span{gap[1], gap[1] + tail, mask})
	}
	return spans
}

// find gives what look finds of each secret: of its value in the text, and of its other forms in the text without white space.
func (s Set) find(text string, look func(text, value string) []span) (spans []span) {
	tight, at := sync.OnceValue(func() string { return squeeze(text) }), sync.OnceValue(func() []int { return origins(text) })
	for _, each := range s {
		for _, found := range look(text, each.Value) {
			spans = append(spans, span{found.from, found.to, each.Mask})
		}
		for form := range each.forms() {
			for _, found := range look(tight(), form) {
				spans = append(spans, span{at()[found.from], at()[found.to-1] + 1, each.Mask})
			}
		}
	}
	return spans
}

// whole finds a value wherever it stands.
func whole(text, value string) (spans []span) {
	for at := 0; ; {
		next := strings.Index(text[at:], value)
		if next < 0 {
			return spans
		}
		at += next + len(value)
		spans = append(spans, span{from: at - len(value), to: at})
	}
}

// begun finds the start of a value at the end of a text.
func begun(text, value string) []span {
	if n := overlap(text, value[:len(value)-1]); n > 0 {
		return []span{{from: len(text) - n, to: len(text)}}
	}
	return nil
}

// mostly finds the larger part of a value at the end of a text.
func mostly(text, value string) []span {
	return slices.DeleteFunc(begun(text, value), func(found span) bool { return 2*(found.to-found.from) <= len(value) })
}

// overlap is the length of the longest end of a that begins b.
func overlap(a, b string) int {
	for end := a[max(len(a)-len(b), 0):]; end != ""; end = end[1:] {
		next := strings.IndexByte(end, b[0])
		if next < 0 {
			break
		}
		if end = end[next:]; strings.HasPrefix(b, end) {
			return len(end)
		}
	}
	return 0
}

// replace gives text[from:to] with its spans masked, and how far that reaches, since a span may go on past to.
func replace(text string, spans []span, from, to int) (masked string, reached int) {
	if len(spans) == 0 {
		return text[from:max(from, to)], max(from, to)
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(a.from-b.from, b.to-a.to, cmp.Compare(a.mask, b.mask)) })
	var out strings.Builder
	for _, each := range spans {
		if each.to > from && each.from < to {
			out.WriteString(text[from:max(from, each.from)])
			out.WriteString(each.mask)
			from = each.to
		}
	}
	out.WriteString(text[from:max(from, to)])
	return out.String(), max(from, to)
}

// Stream masks text that comes in pieces.
type Stream struct {
	Set Set
	// open is the end of the text, which may be the start of a secret. Its first given bytes have been passed on.
	open  string
	given int
}

// Next gives what may be shown of the text so far.
func (s *Stream) Next(piece string) string {
	text := s.open + piece
	open, until := len(text), len(text)
	for _, each := range s.Set.find(text, begun) {
		if len(text)-each.to > widestGap {
			continue
		}
		open = min(open, each.from)
		// Any less is not held back, so that a prompt shows whole, and so does a line that ends in a number.
		if n := each.to - each.from; n > 2*harmless || (n > harmless && each.to == len(text)) {
			until = min(until, each.from)
		}
	}
	masked, reached := replace(text, s.Set.find(text, whole), s.given, until)
	s.open, s.given = text[open:], reached-open
	return masked
}

// End gives what was held back, unless that is the larger part of a secret.
func (s *Stream) End() string {
	spans := append(s.Set.find(s.open, whole), s.Set.find(s.open, mostly)...)
	masked, _ := replace(s.open, spans, s.given, len(s.open))
	s.open, s.given = "", 0
	return masked
}

// AddedMask gives a mask that after has more often than before, or "".
func AddedMask(before, after string) string {
	had := map[string]int{}
	for _, mask := range anyMask.FindAllString(before, -1) {
		had[mask]++
	}
	for _, mask := range anyMask.FindAllString(after, -1) {
		if had[mask]--; had[mask] < 0 && mask != example {
			return mask
		}
	}
	return ""
}

// RefuseMask fails for text that is about to be run or sent with a mask in it.
func RefuseMask(text string) error {
	if mask := AddedMask("", text); mask != "" {
		return fmt.Errorf("%s only stands for a secret, and would be used or saved in its place; "+
			"refer to the variable or the key file instead, or ask the person to put the value in", mask)
	}
	return nil
}
