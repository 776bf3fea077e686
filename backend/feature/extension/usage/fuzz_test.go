package usage

import (
	"strings"
	"testing"
	"unicode"

	"sidepocket/backend/testkit"
)

func FuzzModule(f *testing.F) {
	f.Add(`class A { #h; constructor({ notice }, h) { this.#h = h } a = () => this.#h?.["b"] }
const f = (a = f(), ...b) => { for (const [c] of b) try { new A(a, a) } catch { return c } }
export default async (host, web) => { f(host); web.route("GET", "a", f); return { tools: [{ name: "t", parameters: {}, execute() {} }] } }`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, code string) {
		if strings.Contains(code, "import") || strings.Contains(code, "require") || strings.Contains(code, "from") { // It would read other files.
			return
		}
		// A person decides by this report, so it is the same each time, and no name can add a line to it.
		entry := testkit.WriteFile(t, dir, "a.ts", code)
		report := Read(entry)
		testkit.Equal(t, Read(entry), report)
		for _, each := range append(report.Declares, Declaration{Names: report.Missing}) {
			if len(each.Names) > mostNames || strings.ContainsFunc(strings.Join(each.Names, ""), unicode.IsControl) {
				t.Fatalf("got %+v", each)
			}
		}
	})
}
