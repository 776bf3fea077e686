package browser_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"sidepocket/backend/feature/extension/browser"
	"sidepocket/backend/testkit"
)

type folder string

func (f folder) Dir() string { return string(f) }

func (f folder) ClientEntry(name string) (string, bool) {
	entry, ok := map[string]string{"board": "board/index.js", "single": "_single.js"}[name]
	return filepath.Join(string(f), entry), ok
}

func TestServesOnlyWhatARunningModuleOffers(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"board/index.js": `import { word } from "./words.ts"; export default () => word;`, "board/words.ts": `export const word: string = "bundled";`,
		"board/look.css": "p {}", "board/.hidden.json": "{}", "board/node_modules/a.js": "", "keys.json": "{}", "_single.js": "\n\nexport default (",
	} {
		testkit.WriteFile(t, dir, name, text)
	}
	testkit.Symlink(t, filepath.Join(dir, "keys.json"), filepath.Join(dir, "board/link.json"))
	get := func(path string) *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		browser.Handler(folder(dir)).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
		return answer
	}
	testkit.Contains(t, get("/x/board/1/index.js").Body.String(), `"bundled"`, "export {")
	testkit.Equal(t, get("/x/board/1/look.css").Body.String(), "p {}")
	testkit.Contains(t, get("/x/single/1/index.js").Body.String(), `throw new Error("_single.js:3: `)
	for _, path := range []string{
		"/x/off/1/index.js", "/x/single/1/keys.json", "/x/board/1/../keys.json", "/x/board/1/words.ts", "/x/board/1/.hidden.json",
		"/x/board/1/node_modules/a.js", "/x/board/1/link.json", "/other",
	} {
		testkit.Equal(t, []any{path, get(path).Code}, []any{path, http.StatusNotFound})
	}
}
