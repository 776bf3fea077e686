package schedule

import (
	"slices"
	"strings"
	"testing"
)

func FuzzChecklist(f *testing.F) {
	f.Add("---\na: b\n---\n- [ ] mail\n  and post\n1) [x] done\n<!-- - no -->\n```\n• code\n```\n2、茶")
	f.Fuzz(func(t *testing.T, text string) {
		items := checklist(text)
		if slices.ContainsFunc(items, func(item string) bool { return !hasWords().MatchString(item) || strings.Contains(item, "\n") }) {
			t.Fatalf("got %q", items)
		}
		if more := checklist("- first\nA paragraph.\n" + text); len(more) == 0 || more[0] != "first" {
			t.Fatalf("an item before it became %q", more)
		}
	})
}
