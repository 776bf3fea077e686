package window_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"sidepocket/backend/testkit"
)

// One plain import would move a screen's code into the start, and no other test would tell.
func TestTheWorkbenchLoadsOnlyWhenItIsOpened(t *testing.T) {
	const assets = "../../../frontend/dist/assets/"
	chunk := func(name string) string {
		found := testkit.Must(filepath.Glob(assets + name + "-*.js"))(t)
		if len(found) != 1 {
			t.Fatalf("%s has %d files of its own", name, len(found))
		}
		return filepath.Base(found[0])
	}
	imports := regexp.MustCompile(`(?:from|import) ?"\./([^"]+\.js)"`)
	loaded := []string{chunk("index"), chunk("SessionScreen")}
	for i := 0; i < len(loaded); i++ {
		for _, match := range imports.FindAllSubmatch(testkit.Must(os.ReadFile(assets+loaded[i]))(t), -1) {
			if name := string(match[1]); !slices.Contains(loaded, name) {
				loaded = append(loaded, name)
			}
		}
	}
	if len(loaded) == 2 {
		t.Fatal("no import was found")
	}
	for _, name := range []string{"ReviewView", "FilesView", "colours.worker", "BringBack", "WorktreeBar", "WorktreeHint", "CommandList", "FindBar", "KeySheet", "ChangeFolder"} {
		if slices.Contains(loaded, chunk(name)) {
			t.Errorf("%s loads with a session", name)
		}
	}
}
