package window_test

import (
	_ "embed"
	"fmt"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

//go:embed testdata/gaps.js
var gapsScript string

const longTask = 100 // milliseconds

// reportTasks reports how long the page's tasks took during the work. On a busy machine, go by the processor time.
func reportTasks(b *testing.B, w *window.Window, work func()) {
	var tasks, cpus []float64
	long := 0
	for b.Loop() {
		stop := w.RecordPageCPU()
		window.Eval[any](w, "window.stopTiming = ("+gapsScript+")(), null")
		work()
		gaps := window.Eval[[]struct{ From, To int64 }](w, "stopTiming()")
		cpuAt := stop()
		for _, gap := range gaps {
			tasks = append(tasks, float64(gap.To-gap.From))
			cpus = append(cpus, milliseconds(cpuAt(time.UnixMilli(gap.To))-cpuAt(time.UnixMilli(gap.From))))
			if gap.To-gap.From > longTask {
				long++
			}
		}
	}
	for name, share := range map[string]float64{"median": 0.5, "p95": 0.95, "max": 1} {
		b.ReportMetric(quantile(tasks, share), name+"-ms")
		b.ReportMetric(quantile(cpus, share), name+"-cpu-ms")
	}
	b.ReportMetric(float64(long), "long-tasks")
	b.ReportMetric(float64(len(tasks)), "tasks")
}

// filled repeats a line, numbered, up to 100 KB.
func filled(line string) string {
	var text strings.Builder
	for n := 1; text.Len() < 100_000; n++ {
		fmt.Fprintf(&text, line, n)
	}
	return text.String()
}

const sentence = "Step %[1]d reads the **whole file** with `open`, and says what it found there."

func longAnswers() []struct{ name, text string } {
	return []struct{ name, text string }{
		{"prose", filled("## Part %[1]d\n\n" + sentence + " " + sentence + "\n\n- " + sentence + "\n- And more.\n\n```go\nreturn read(%[1]d)\n```\n\n")},
		{"list", filled("%[1]d. " + sentence + "\n")},
		{"nested-list", "- All of it:\n" + filled("  - "+sentence+"\n")},
		{"table", "| Step | What it does | Cost |\n|---|---|--:|\n" + filled("| %[1]d | "+sentence+" | 0.25 |\n")},
		{"code", "```go\n" + filled("func step%[1]d(path string) error {\n\treturn read(path, \"whole\", %[1]d) // All of it.\n}\n\n") + "```\n"},
		{"paragraph", filled(sentence + " ")},
	}
}

// BenchmarkWindowStream streams 100 KB in five seconds, which is some fifty times the speed of a hosted model.
func BenchmarkWindowStream(b *testing.B) {
	for _, shape := range longAnswers() {
		b.Run(shape.name, func(b *testing.B) {
			desk, server := seeded(b)
			w := desk.Open()
			w.Click("First")
			w.WaitText("Done.")
			w.Click("Message")
			turn := 0
			reportTasks(b, w, func() {
				turn++
				last := fmt.Sprintf("That was turn %d.", turn)
				server.Script(modelserver.Reply{Text: shape.text + "\n\n" + last, Pace: 10 * time.Millisecond})
				w.Type("Go")
				w.Press("Return")
				// The page looks by itself, and only at the last block: reading all of its text would be a long task too.
				window.Eval[any](w, fmt.Sprintf(`await new Promise(done => {
					const look = setInterval(() => {
						const answer = [...document.querySelectorAll('[aria-busy=false] > .markdown')].at(-1);
						if (answer?.lastElementChild.textContent === %q) setTimeout(done, 300), clearInterval(look);
					}, 250);
				})`, last))
			})
		})
	}
}

// storing is a statement that adds messages to the seeded session, the person's and the model's in turns.
func storing(texts ...string) string {
	var rows []string
	for i, text := range texts {
		rows = append(rows, fmt.Sprintf("(1, 0, json_object('role', '%s', 'parts', json_array(json_object('kind', 'text', 'text', '%s'))))",
			[]string{"user", "assistant"}[i%2], strings.ReplaceAll(text, "'", "''")))
	}
	return "INSERT INTO entries (session, created_at, message) VALUES " + strings.Join(rows, ", ")
}

// BenchmarkWindowOpen opens a session that ends in a stored answer of 100 KB. shown-ms is the time until its end is in view.
func BenchmarkWindowOpen(b *testing.B) {
	for _, shape := range longAnswers() {
		b.Run(shape.name, func(b *testing.B) {
			desk, _ := seeded(b, storing("Go", shape.text+"\n\nThat was all."))
			w := desk.Open()
			w.WaitText("First")
			var waits []float64
			reportTasks(b, w, func() {
				waits = append(waits, window.Eval[float64](w, `await new Promise(done => {
					const press = name => [...document.querySelectorAll('button')].find(each => each.textContent.startsWith(name)).click();
					const began = performance.now();
					press('First');
					const look = setInterval(() => {
						const last = [...document.querySelectorAll('.markdown:not([aria-busy=true])')].at(-1)?.lastElementChild;
						if (last?.textContent !== 'That was all.' || last.getBoundingClientRect().bottom > innerHeight) return;
						clearInterval(look);
						const waited = performance.now() - began;
						setTimeout(() => (press('New session'), setTimeout(done, 300, waited)), 500);
					}, 25);
				})`))
			})
			b.ReportMetric(quantile(waits, 0.5), "shown-ms")
		})
	}
}

const tenThousandMessages = `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9998)
	INSERT INTO entries (session, created_at, message)
	SELECT 1, 0, json_object('role', iif(i % 2, 'user', 'assistant'), 'parts', json_array(json_object('kind', 'text', 'text',
		iif(i % 2, 'What does step ' || i || ' do?', replace('Step ' || i || ' reads the **whole file**, and says what it found there.||' ||
			'- It opens the file.|- It reads to the end.||~~~go|return read(' || i || ')|~~~', '|', char(10)))))) FROM n`

// scrollUp scrolls by so many pixels a frame, for so many frames or up to the first message, and waits at the top of
// what is loaded for the next page.
const scrollUp = `await (async (pixels, frames) => {
	const transcript = document.querySelector('.transcript');
	transcript.dispatchEvent(new WheelEvent('wheel', {deltaY: -1}));
	const atFirst = () => transcript.scrollTop === 0 && !transcript.querySelector('.transcript-edge:first-child button');
	for (let frame = 0; frame < frames && !atFirst(); frame++) {
		transcript.scrollTop -= pixels;
		await new Promise(requestAnimationFrame);
	}
})(%d, %d)`

// BenchmarkWindowScroll scrolls back through 10,000 messages: as fast as a wheel, then by a page of the session at a
// time until all are loaded, then as a wheel again.
func BenchmarkWindowScroll(b *testing.B) {
	desk, _ := seeded(b, tenThousandMessages)
	w := desk.Open()
	w.Click("First")
	w.WaitText("read(9998)")
	reportTasks(b, w, func() {
		window.Eval[any](w, fmt.Sprintf(scrollUp, 100, 200))
		for !window.Eval[bool](w, "document.querySelector('.transcript-row').textContent.includes('First')") {
			window.Eval[any](w, fmt.Sprintf(scrollUp, 20_000, 30))
		}
		window.Eval[any](w, "document.querySelector('.to-latest').click()")
		w.WaitText("read(9998)")
		window.Eval[any](w, fmt.Sprintf(scrollUp, 100, 200))
	})
}
