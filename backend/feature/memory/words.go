package memory

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"sidepocket/backend/base/store"
)

const maxQueryWords = 32

// filler is the words of a question that say nothing about its answer. Ranking discounts those of other languages.
const filler = ` a about an and any are as at be by can did do does for from had has have how i in is it me my of on or our s
	that the this to was we were what when where which who why with you your 的 了 是 我 你 在 吗 呢 什 么 哪 和 `

// plainLetters spells the letters whose stroke or ligature is no accent to Unicode.
var plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i", "ς", "σ")

// fold drops case, accents, width and invisible characters, alike in the index and in a query.
func fold(text string) string {
	return plainLetters.Replace(norm.NFC.String(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && ((r >= 0x300 && r <= 0x36F) || unicode.Is(unicode.Cf, r)) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))))
}

// matchAny turns a question into an FTS5 query for any of its words, or "". Neighbouring words also count as a pair,
// which ranks a name, a date or a Chinese word above its parts.
func matchAny(query string) string {
	words := strings.FieldsFunc(store.Words(fold(query)), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	words = words[:min(len(words), maxQueryWords)]
	if len(words) == 2 && !strings.ContainsFunc(words[0]+words[1], func(r rune) bool { return !store.Unspaced(r) }) && !strings.Contains(query, " ") {
		return store.Phrase(words[0] + words[1]) // One word: 北京 must not find 东京.
	}
	fillers := strings.Fields(filler)
	onlyFiller := !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(fillers, word) })
	telling := func(word string) bool { return onlyFiller || !slices.Contains(fillers, word) }
	var terms []string
	for i, word := range words {
		if telling(word) {
			terms = append(append(terms, store.Phrase(word)), store.Spellings(word)...)
		}
		if i > 0 && (telling(word) || telling(words[i-1])) {
			terms = append(terms, store.Spellings(words[i-1]+" "+word)...)
		}
		if i > 0 && telling(word) && telling(words[i-1]) {
			terms = append(terms, store.Phrase(words[i-1]+" "+word))
		}
		// The last word may be half typed, and a Korean word runs into its particle.
		if first := []rune(word)[0]; telling(word) && len(word) > 3 && (i == len(words)-1 || unicode.Is(unicode.Hangul, first)) {
			terms = append(terms, store.Phrase(word)+"*")
		}
	}
	slices.Sort(terms)
	return strings.Join(slices.Compact(terms), " OR ")
}
