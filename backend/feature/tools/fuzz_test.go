package tools

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"sidepocket/backend/testkit"
)

func FuzzNearMatch(f *testing.F) {
	f.Add("if a {\n\tb(“c”)\n}\n", "if a {\n  b(\"c\")\n", "if a {\n  b(\"c\")\n    d\n", false)
	f.Add("{\"port\": 80}\na\t1\n", "port: 80", "port: 81", true)
	f.Add("a\t1\n b\t2", "a 1\n", "a 2\nc 3\n", false)
	f.Fuzz(func(t *testing.T, text, old, replacement string, lenient bool) {
		if strings.Contains(text, old) || !utf8.ValidString(text) || !utf8.ValidString(old) || !utf8.ValidString(replacement) {
			return
		}
		asked := editArgs{OldText: old, NewText: replacement}
		mended := mend(text, asked, lenient)
		if mended == asked {
			_, shown, _ := strings.Cut(closest(text, old), "\n")
			testkit.Equal(t, strings.Contains(text, shown) || len(text) > 2000, true)
			return
		}
		// The one place says what was asked for, and gets what was given: only the spelling between the words is the file's.
		words := func(text string) []rune {
			return slices.DeleteFunc([]rune(norm.NFD.String(asTyped(text))), func(r rune) bool {
				return unicode.IsSpace(r) || unicode.IsMark(r) || (lenient && strings.ContainsRune(gaps, r))
			})
		}
		if strings.Count(text, mended.OldText) != 1 || !slices.Equal(words(mended.OldText), words(old)) || !slices.Equal(words(mended.NewText), words(replacement)) {
			t.Fatalf("it replaces %q with %q", mended.OldText, mended.NewText)
		}
	})
}

func FuzzMentions(f *testing.F) {
	for _, name := range []string{"src/a.go", "my notes.md", "copy(1)", "@types/a", "a\u3000b"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		testkit.Contains(t, name, mentionedNames(name)...)
		if name == "" || strings.ContainsAny(name, "\"\n") || !utf8.ValidString(name) {
			return
		}
		// A name comes back whole from where the composer may put it, and an e-mail address is no mention.
		typed := `@"` + name + `"`
		if !strings.ContainsFunc(name, unicode.IsSpace) && !strings.ContainsAny(name[len(name)-1:], ".,;:!?)'") {
			typed = "@" + name
		}
		for _, around := range [][2]string{{"", ""}, {"me@example.com (", ")."}, {"see\r\n", ",\r\nplease"}, {"これ\u3000", "\u3000を"}, {"see\u00a0", "\u00a0now"}} {
			testkit.Equal(t, mentionedNames(around[0]+typed+around[1]), []string{name})
		}
	})
}
