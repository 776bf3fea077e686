package engine_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

// groups lists the folders of backend/ from the top down. A package imports only from its own group and later ones.
var groups = []string{"front", ".", "feature", "core", "base"}

// featureImports lists the other features that a feature may import. Each names only later ones, so there is no cycle.
var featureImports = [][]string{
	{"telegram", "assistant", "phone"},
	{"assistant", "phone", "schedule", "skill", "workspace"},
	{"memory", "phone", "workspace"},
	{"phone", "skill", "workspace"},
	{"schedule", "workspace"},
	{"extension", "browser", "skill", "team", "tools"},
	{"goal", "tools"},
	{"review", "changes", "tools"},
}

// libraries maps an import to the only folders that may have it.
var libraries = map[string][]string{
	"github.com/wailsapp/":             {"front/desktop"},
	"fyne.io/systray":                  {"front/desktop"},
	"charm.land/":                      {"core/model"},
	"github.com/ollama/":               {"core/model"},
	"github.com/anthropics/":           {"core/model"},
	"github.com/openai/":               {"core/model"},
	"google.golang.org/":               {"core/model"},
	"github.com/dop251/":               {"feature/extension"},
	"github.com/evanw/":                {"feature/extension"},
	"github.com/chromedp/":             {"feature/browser"},
	"github.com/google/go-github/":     {"feature/githubwatch"},
	"github.com/modelcontextprotocol/": {"feature/mcpclient", "front/mcpserver"},
	"github.com/mattn/":                {"base/store"},
	"github.com/zalando/":              {"base/keychain"},
}

// loopImports is all that the loop may know of the app: no provider, SQL or front.
var loopImports = []string{"base/clock", "base/fault", "base/safetext", "base/secret", "core/message"}

// eachSourceFile visits the backend's Go files, tests aside, with the folder of each: its group and the one below.
func eachSourceFile(t *testing.T, visit func(path, folder string)) {
	const backend = "../.."
	testkit.Check(t, fs.WalkDir(os.DirFS(backend), ".", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".go" && !strings.HasSuffix(path, "_test.go") && !strings.HasPrefix(path, "testkit/") {
			visit(filepath.Join(backend, path), folderOf(filepath.Dir(path)))
		}
		return err
	}))
}

func folderOf(dir string) string {
	parts := strings.Split(filepath.ToSlash(filepath.Clean(dir)), "/")
	return strings.Join(parts[:min(len(parts), 2)], "/")
}

func mayImport(from, to string) bool {
	fromGroup, fromName, _ := strings.Cut(from, "/")
	toGroup, toName, _ := strings.Cut(to, "/")
	switch {
	case from == "core/agent":
		return slices.Contains(loopImports, to)
	case fromGroup == "feature" && toGroup == "feature" && from != to:
		row := func(name string) int {
			return slices.IndexFunc(featureImports, func(row []string) bool { return row[0] == name })
		}
		return row(fromName) >= 0 && slices.Contains(featureImports[row(fromName)], toName) && (row(toName) < 0 || row(toName) > row(fromName))
	}
	return slices.Contains(groups, fromGroup) && slices.Index(groups, toGroup) >= slices.Index(groups, fromGroup)
}

func TestImportsPointDown(t *testing.T) {
	eachSourceFile(t, func(path, from string) {
		for _, spec := range testkit.Must(parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly))(t).Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if own, ok := strings.CutPrefix(imported, "sidepocket/backend"); ok && !mayImport(from, folderOf("."+own)) {
				t.Errorf("%s must not import %s", path, imported)
			}
			for prefix, allowed := range libraries {
				if strings.HasPrefix(imported, prefix) && !slices.Contains(allowed, from) {
					t.Errorf("%s imports %s, which belongs in %v", path, imported, allowed)
				}
			}
		}
	})
}
