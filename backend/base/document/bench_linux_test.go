package document

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"sidepocket/backend/testkit"
)

// benchFile makes the test program read that file and end, so that its time and memory are those of a first use.
const benchFile, benchCache, benchPart = "DOCUMENT_BENCH_FILE", "DOCUMENT_BENCH_CACHE", "DOCUMENT_BENCH_PART"

func TestMain(m *testing.M) {
	if os.Getenv(benchFile) == "" {
		os.Exit(m.Run())
	}
	if err := readAlone(os.Getenv(benchFile)); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// readAlone prints the process's peak memory in kB.
func readAlone(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	d, err := Open(context.Background(), name, file, size, Options{Cache: os.Getenv(benchCache), Hurry: os.Getenv(benchPart) == "read"})
	if err != nil {
		return err
	}
	defer d.Close()
	if os.Getenv(benchPart) == "whole" {
		err = d.Lines(1, func(Line) bool { return true })
	} else {
		_, err = d.Excerpt(Place{}, 0, 48<<10)
	}
	status, _ := os.ReadFile("/proc/self/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	fmt.Print(strings.Fields(peak)[0])
	return err
}

func measure(b *testing.B, name string, data []byte, part string, cache func() string) {
	path := testkit.WriteFile(b, b.TempDir(), name, string(data))
	var processor time.Duration
	peak := 0
	for b.Loop() {
		child := exec.CommandContext(b.Context(), os.Args[0])
		child.Env = []string{benchFile + "=" + path, benchCache + "=" + cache(), benchPart + "=" + part}
		output, err := child.CombinedOutput()
		if err != nil {
			b.Fatal(err, string(output))
		}
		processor += child.ProcessState.UserTime() + child.ProcessState.SystemTime()
		peak = max(peak, testkit.Must(strconv.Atoi(string(output)))(b))
	}
	b.ReportMetric(float64(processor.Milliseconds())/float64(b.N), "cpu-ms/op")
	b.ReportMetric(float64(peak>>10), "peak-MB")
}

func longPDF(pages int) []byte {
	contents := make([]string, pages)
	for i := range contents {
		contents[i] = "BT /F 10 Tf 14 TL 50 800 Td " + strings.Repeat(fmt.Sprintf("(Page %d says that the quick brown fox jumps over the lazy dog, as it has always done.)' ", i), 50) + "ET"
	}
	return pdfFile(contents...)
}

// longWorkbook has eight columns, and shares its strings as Excel does.
func longWorkbook(count int) []byte {
	var rows, shared strings.Builder
	for i := range count {
		fmt.Fprintf(&shared, "<si><t>Customer %d</t></si>", i*7919)
		fmt.Fprintf(&rows, `<row r="%d"><c r="A%[1]d" t="s"><v>%d</v></c><c r="B%[1]d" s="1"><v>%[3]d</v></c>`, i+1, i, 45000+i%999)
		for column := 'C'; column <= 'H'; column++ {
			fmt.Fprintf(&rows, `<c r="%c%d"><v>%d.25</v></c>`, column, i+1, i*int(column)%99991)
		}
		rows.WriteString("</row>")
	}
	return workbookFile("", rows.String(), shared.String())
}

// BenchmarkDocument measures a new process that opens a file as read does, that waits for its first 48 KB, or that reads all of it as a search does.
// A cold one has no compiled engine yet. Its processor time includes the compiler's if it waited for that, and its memory does not.
func BenchmarkDocument(b *testing.B) {
	cache := b.TempDir()
	kept, empty := func() string { return cache }, b.TempDir
	b.Run("cold/read/500-pages", func(b *testing.B) { measure(b, "a.pdf", longPDF(500), "read", empty) })
	b.Run("cold/48-KB/500-pages", func(b *testing.B) { measure(b, "a.pdf", longPDF(500), "48-KB", empty) })
	b.Run("compiler", func(b *testing.B) {
		for b.Loop() {
			testkit.Check(b, os.RemoveAll(cache))
			child := exec.CommandContext(b.Context(), os.Args[0], compileFlag, cache)
			testkit.Must(child.StdinPipe())(b)
			testkit.Check(b, child.Run())
			b.ReportMetric(float64((child.ProcessState.UserTime() + child.ProcessState.SystemTime()).Milliseconds()), "cpu-ms/op")
			b.ReportMetric(float64(child.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10), "peak-MB")
		}
	})
	for _, part := range []string{"read", "whole"} {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%d-pages", part, 50*times), func(b *testing.B) { measure(b, "a.pdf", longPDF(50*times), part, kept) })
			b.Run(fmt.Sprintf("%s/%d-rows", part, 20_000*times), func(b *testing.B) { measure(b, "a.xlsx", longWorkbook(20_000*times), part, kept) })
		}
	}
}
