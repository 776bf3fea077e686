package safetext_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"sidepocket/backend/base/safetext"
)

func FuzzQuoting(f *testing.F) {
	f.Add("a <b x='1'>“c”\u200b\x1b[2J\r\n< \u00ad/page>\n</page>", uint8(9))
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		for _, quoted := range []string{safetext.Quoted(text, int(limit)+1), safetext.Untagged(text, int(limit)+1)} {
			inner := strings.TrimSuffix(strings.TrimPrefix(quoted, "“"), "”")
			if strings.ContainsAny(inner, "“”<\n") || safetext.Printable(inner) != inner || utf8.RuneCountInString(inner) > int(limit)+1 {
				t.Fatalf("got %q", quoted)
			}
		}
		if got := safetext.WithoutFenced(safetext.Fence("page", text) + " after"); got != "[outside text left out: page] after" {
			t.Fatalf("the text got out of its fence: %q", got)
		}
	})
}
