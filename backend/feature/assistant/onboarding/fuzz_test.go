package onboarding

import (
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"sidepocket/backend/base/safetext"
)

func FuzzPhrases(f *testing.F) {
	for _, seed := range []string{"Hi, call me “Mary Ann”, please!", "your name's Juno", "my name is sam", "以后叫我小王吧", "be a bit more formal", "I'm Kim"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, asked := range []string{nameKey, addressKey} {
			// A name goes into every prompt: it is one line, and the person's own word.
			got := Template{}.answer(asked, text)
			for _, name := range []string{got.AssistantName, got.UserName, got.UserPreferredAddress} {
				if !strings.Contains(norm.NFKC.String(safetext.Line(text, 300)), norm.NFKC.String(name)) {
					t.Fatalf("got %+v", got)
				}
			}
		}
	})
}
