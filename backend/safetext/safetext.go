// Package safetext quotes and fences text that no person wrote, before a model reads it.
package safetext

import (
	"regexp"
	"strings"
	"unicode"
)

// DefaultMax is the usual length of a quoted label, in characters.
const DefaultMax = 120

// closingTag matches a "<" that could open a closing tag, also through spaces and invisible characters.
var closingTag = regexp.MustCompile(`<([\s\p{Z}\p{Cc}\p{Cf}\p{Mn}\x{115F}\x{1160}\x{3164}\x{FFA0}]*/)`)

// Line gives text as one line of at most limit characters, with nothing invisible in it.
func Line(text string, limit int) string {
	visible := strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.IsControl(r):
			return ' '
		}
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
