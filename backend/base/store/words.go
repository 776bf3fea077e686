package store

import (
	"strings"
	"unicode"
)

// Unspaced reports whether r is of a script that puts no spaces between its words.
func Unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// Words is text as a full-text index takes it. Each unspaced character becomes a word, so that a phrase finds any run of them.
func Words(text string) string {
	var split strings.Builder
	for _, r := range text {
		if Unspaced(r) {
			split.WriteString(" " + string(r) + " ")
		} else {
			split.WriteRune(r)
		}
	}
	return split.String()
}

// Phrase is the query for text's words in order. It is quoted, so that nothing a person types is FTS5 syntax.
func Phrase(text string) string { return `"` + strings.ReplaceAll(Words(text), `"`, `""`) + `"` }

// longestCompound bounds the work of Spellings.
const longestCompound = 20

// Spellings is the queries for the other ways to write a term: "Wi-Fi" in one word, and "wifi" in two, wherever the cut falls.
func Spellings(term string) (phrases []string) {
	words := strings.FieldsFunc(term, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	letters := []rune(strings.Join(words, ""))
	switch {
	case len(letters) > longestCompound || len(letters) < 3 || strings.ContainsFunc(term, Unspaced) || !strings.ContainsFunc(term, unicode.IsLetter):
		return nil
	case len(words) > 1:
		return []string{Phrase(string(letters))}
	}
	for cut := 1; cut < len(letters); cut++ {
		phrases = append(phrases, Phrase(string(letters[:cut])+" "+string(letters[cut:])))
	}
	return phrases
}
