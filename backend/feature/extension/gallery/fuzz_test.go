package gallery

import (
	"path/filepath"
	"strings"
	"testing"
)

func FuzzGallery(f *testing.F) {
	file := `", "size": 1, "sha256": "` + strings.Repeat("a", 64) + `"}`
	entry := `{"name": "tea", "title": "Tea", "source": {"repo": "a/b", "commit": "` + strings.Repeat("b", 40) + `", "path": "x"}, "files": [{"name": "tea.ts` + file + `, {"name": "tea/pot.ts` + file + `]}`
	seed := `{"format": 1, /* a remark */ "extensions": [` + entry + `, {"name": 1, "revoked": [{"commit": "C"}]},]}`
	if index, err := parseIndex([]byte(seed)); len(index.Entries) != 1 {
		f.Fatal(index.LeftOut, err)
	}
	f.Add([]byte(seed))
	f.Fuzz(func(t *testing.T, data []byte) {
		index, _ := parseIndex(data) // Then it offers nothing.
		for _, each := range index.Entries {
			for _, file := range each.Files {
				if !filepath.IsLocal(file.Name) || !strings.HasPrefix(filepath.Clean(file.Name), each.Name) || strings.ContainsAny(each.Title, "\n\x1b") {
					t.Fatalf("%+v is offered", each)
				}
			}
		}
	})
}
