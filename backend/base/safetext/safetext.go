// Package safetext quotes and fences text that no person wrote, before a model reads it.
package safetext

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// DefaultMax is the usual length of a quoted label, in characters.
const DefaultMax = 120

// closingTag matches a "<" that could open a closing tag, also through spaces and invisible characters.
var closingTag = regexp.MustCompile(`<([\s\p{Z}\p{Cc}\p{Cf}\p{Mn}\x{115F}\x{1160}\x{2065}\x{3164}\x{FFA0}\x{FFF0}-\x{FFF8}\x{E0000}-\x{E0FFF}]*/)`)

// tag matches what a model would read as markup. "a < b > c" is none.
var tag = regexp.MustCompile(`</?[A-Za-z][\w:.-]*(\s[^<>]*)?/?>`)

// invisible covers Unicode's default-ignorable characters, and the other format characters.
func invisible(r rune) bool {
	return r >= 0xAD && unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// Untagged is Quoted with each tag taken out, where Quoted only disarms it.
func Untagged(text string, limit int) string {
	return Quoted(tag.ReplaceAllString(Line(text, len(text)), " "), limit)
}

// Line gives text as one line of at most limit characters, with nothing invisible in it.
func Line(text string, limit int) string {
	const emojiStyle = 0xFE0F
	var previous rune
	visible := strings.Map(func(r rune) rune {
		switch {
		case r == emojiStyle && unicode.Is(unicode.So, previous): // It is seen, as the colour of a title's symbol.
		case invisible(r):
			r = -1
		case unicode.IsControl(r):
			r = ' '
		}
		previous = r
		return r
	}, text)
	line := []rune(strings.Join(strings.Fields(visible), " "))
	if len(line) <= limit {
		return string(line)
	}
	return string(line[:max(limit-1, 0)]) + "…"
}

// Quoted gives text as one line, in quotes that it cannot close and with no tag in it.
func Quoted(text string, limit int) string {
	return "“" + strings.Map(func(r rune) rune {
		switch r {
		case '<':
			return '‹'
		case '“', '”', '„', '‟':
			return '"'
		}
		if invisible(r) {
			return -1
		}
		return r
	}, Line(text, limit)) + "”"
}

// Defang keeps the lines of text but leaves no closing tag in it.
func Defang(text string) string {
	return closingTag.ReplaceAllString(text, "‹$1")
}

// Fence puts text between tags that it cannot close. The prompt around it must say that the tag holds data.
func Fence(tag, text string) string {
	return "<" + tag + ">\n" + Defang(strings.TrimRight(text, "\n")) + "\n</" + tag + ">"
}

// fenced matches what Fence made: nothing inside it can be a closing tag. One that was cut short runs to the end.
var fenced = regexp.MustCompile(`(?s)<([a-z]+)>\n.*?(?:\n</[a-z]+>|$)`)

// WithoutFenced puts a placeholder where Fence has put outside text.
func WithoutFenced(text string) string {
	return fenced.ReplaceAllString(text, "[outside text left out: $1]")
}

// FenceExact is Fence for text that must stay as it is, such as source code. The tag ends in the text's own hash,
// so the text cannot hold it.
func FenceExact(tag, text string) string {
	hash := sha256.Sum256([]byte(text))
	return fmt.Sprintf("<%[1]s-%[2]x>\n%[3]s\n</%[1]s-%[2]x>", tag, hash[:8], strings.TrimSuffix(text, "\n"))
}

// Middle keeps the start and the end of text within about limit bytes, and says how much it left out.
func Middle(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Gap(text[:limit/2], int64(len(text)-limit/2*2), text[len(text)-limit/2:])
}

// Gap joins the start and the end of a text around a marker, and drops characters that the cuts broke.
func Gap(head string, omitted int64, tail string) string {
	return fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", strings.ToValidUTF8(head, ""), omitted, strings.ToValidUTF8(tail, ""))
}

// Printable spells out control and direction characters, so that text cannot move a terminal's cursor or hide a part of itself.
func Printable(text string) string {
	var shown strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&shown, `\u%04x`, r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
