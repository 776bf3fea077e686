package window_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/window"
)

// paneTools lets the page look and click by itself, since reading all of its text would be a long task too.
const paneTools = `
	const until = async (find) => { while (!find()) await new Promise(done => setTimeout(done, 25)); return find() };
	const press = async (selector, text = '') => (await until(() => [...document.querySelectorAll(selector)].find(each => each.textContent.startsWith(text)))).click();
`

func inPane(w *window.Window, script string, args ...any) {
	window.Eval[any](w, "await (async () => {"+paneTools+fmt.Sprintf(script, args...)+"})()")
}

// reportPane opens the pane, and scrolls its list: as fast as a wheel, then to the last row in jumps, as a dragged scroll bar does.
func reportPane(b *testing.B, w *window.Window, list, last string, open func()) {
	w.Click("First")
	w.WaitText("Done.")
	var waits []float64
	reportTasks(b, w, func() {
		began := time.Now()
		open()
		waits = append(waits, milliseconds(time.Since(began)))
		for _, step := range []string{"100", "100", "100", "list.scrollHeight / 50", "list.scrollHeight / 50"} {
			inPane(w, `const list = document.querySelector(%q);
				for (let frame = 0; frame < 25; frame++) {
					list.scrollTop += %s;
					await new Promise(requestAnimationFrame);
				}`, list, step)
		}
		inPane(w, `const list = document.querySelector(%q);
			await until(() => (list.scrollTop = list.scrollHeight, list.textContent.includes(%q)));
			await press('.pane-close')`, list, last)
	})
	b.ReportMetric(quantile(waits, 0.5), "shown-ms")
}

// BenchmarkWindowReview opens and scrolls a branch of 300 files, each with 34 lines removed and 34 added: 20,400 changed lines, and 20,100 around them.
func BenchmarkWindowReview(b *testing.B) {
	for _, size := range []struct {
		name          string
		width, height int
	}{{"one-column", 1280, 800}, {"side-by-side", 1920, 1080}} {
		b.Run(size.name, func(b *testing.B) {
			desk, _ := seeded(b)
			write := func(verb string) {
				for file := range 300 {
					var code strings.Builder
					for n := range 34 {
						fmt.Fprintf(&code, "func step%[1]d_%[2]d(path string) error { // Step %[2]d.\n\treturn %[3]s(path, \"whole\", %[2]d) } // %[1]d\n\n", file, n, verb)
					}
					testkit.WriteFile(b, desk.Folder, fmt.Sprintf("service/part%02d/handler%03d.go", file/10, file), code.String())
				}
			}
			write("read")
			inFolder(b, desk, commitAll)
			write("load")
			w := desk.Open()
			w.Resize(size.width, size.height)
			reportPane(b, w, ".diffs", "step299_33", func() {
				inPane(w, `await press('.bar button', 'Changes');
					await press('.pane [role=radio]', 'Branch');
					await until(() => document.querySelector('.diffs .hljs-keyword'))`)
				testkit.Contains(b, window.Eval[string](w, "document.querySelector('.pane-header').textContent"), "300 files+10200−10200")
			})
		})
	}
}

// BenchmarkWindowFiles opens and scrolls a tree of 50,000 files: all in one folder, and in 50 that are unfolded one by one.
func BenchmarkWindowFiles(b *testing.B) {
	for _, folders := range []int{1, 50} {
		b.Run(fmt.Sprint(folders, "-folders"), func(b *testing.B) {
			desk, _ := seeded(b)
			inFolder(b, desk, fmt.Sprintf(`each=%d; for n in $(seq %d); do mkdir part$n; seq -f "part$n/measurement-%%g.csv" $((n*each-each+1)) $((n*each)) | xargs touch; done`, 50_000/folders, folders))
			w := desk.Open()
			reportPane(b, w, "[role=tree]", "measurement-50000.csv", func() {
				inPane(w, `await press('.bar [aria-label=Files]')`)
				// From the last up, so that a folder's row is known.
				for n := folders; n > 0; n-- {
					inPane(w, `const tree = await until(() => document.querySelector('[role=tree]'));
						const folder = await until(() => (tree.scrollTop = 26 * (%[1]d - 2), tree.querySelector('[title="part%[1]d/"]')));
						if (folder.ariaExpanded === 'false') folder.click();
						await until(() => tree.scrollHeight > 26 * %[2]d)`, n, (folders-n+1)*50_000/folders)
				}
			})
		})
	}
}
