//go:build unix

package rules_test

import (
	"os"
	"strings"
	"testing"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/testkit"
)

func FuzzPaths(f *testing.F) {
	for _, path := range []string{"src/../main.go", "out/notes.txt", "hooks/../config", "new/../out/a", ".ENV. ", "src//.Git:a/b"} {
		f.Add(path)
	}
	places := newPlaces(f)
	key := testkit.Must(os.Stat(places.Folder + "/.env"))(f)
	f.Fuzz(func(t *testing.T, path string) {
		if strings.IndexAny(path, "/~") == 0 || strings.Count(path, "..") > 1 { // It stays in the scratch home.
			return
		}
		resolved := folder.Resolve(places.Folder, path)
		testkit.Equal(t, folder.Resolve("", resolved), resolved)
		opened, err := os.Stat(places.Folder + "/" + path)
		if err == nil && !os.SameFile(opened, testkit.Must(os.Lstat(resolved))(t)) {
			t.Fatalf("the system opens another file than %q", resolved)
		}
		allowed := func(kind agent.EffectKind) bool {
			return rules.Judge(places, agent.Ask, agent.Effect{Kind: kind, Path: resolved}).Decision == rules.Allow
		}
		inside := folder.Holds(places.Folder, resolved)
		if allowed(agent.Edit) && (!inside || strings.Contains(strings.ToLower(resolved)+"/", "/.git/")) {
			t.Fatalf("%q can be changed unasked", resolved)
		}
		if allowed(agent.Read) && ((!inside && !folder.Holds(places.Skills[0], resolved)) || os.SameFile(opened, key)) {
			t.Fatalf("%q can be read unasked", resolved)
		}
	})
}

func FuzzPrefix(f *testing.F) {
	f.Add("uv run pytest -k 'a b' 2>&1")
	f.Add(`go test "./$a" \`)
	f.Fuzz(func(t *testing.T, text string) {
		if prefix := rules.Prefix(text + "\n\ntouch x"); prefix != "" {
			t.Fatalf("a grant of %q would cover a second command", prefix)
		}
		if prefix := rules.Prefix(text); prefix != "" {
			testkit.Equal(t, rules.Prefix(prefix), prefix)
		}
	})
}
