package memory

import (
	"strings"
	"testing"
	"unicode/utf8"

	"sidepocket/backend/testkit"
)

func FuzzPassages(f *testing.F) {
	f.Add("# Food\n\n- likes figs \n\n\n\n\n\n## 茶\n", "緑茶 and", uint8(90))
	f.Fuzz(func(t *testing.T, start, repeated string, times uint8) {
		text := strings.ToValidUTF8(start+strings.Repeat(repeated, int(times)), "") // Files are decoded first.
		var joined strings.Builder
		lines := strings.Split(text, "\n")
		for _, each := range split(text) {
			first, _, _ := strings.Cut(each.Text, "\n")
			if len(each.Text) > passageBytes || !utf8.ValidString(each.Text) || !strings.Contains(lines[each.FirstLine-1], first) || strings.Count(each.Text, "\n") != each.LastLine-each.FirstLine {
				t.Fatalf("got %+v", each)
			}
			joined.WriteString(each.Text)
		}
		testkit.Equal(t, strings.Join(strings.Fields(joined.String()), ""), strings.Join(strings.Fields(text), ""))
	})
}
