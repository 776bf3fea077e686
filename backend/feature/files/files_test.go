//go:build unix

package files

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"sidepocket/backend/base/document"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

const owner = agent.Owner

// newService makes a folder of names and contents, in turns.
func newService(t *testing.T, files ...string) (*Service, string) {
	dir := folder.Resolve(t.TempDir(), "project")
	for i := 0; i < len(files); i += 2 {
		testkit.WriteFile(t, dir, files[i], files[i+1])
	}
	return &Service{
		Folder: func(context.Context, string, int64) (agent.Session, error) { return agent.Session{Folder: dir}, nil },
		IsKey:  func(path string) bool { return filepath.Base(path) == ".env" },
	}, dir
}

func TestNothingLeadsOutOfTheFolder(t *testing.T) {
	s, dir := newService(t, "b10.txt", "", "B2.txt", "", "src/a.go", "package a\n", "../outside.txt", "private", ".git/HEAD", "", "~", "tilde")
	for link, target := range map[string]string{"out.txt": "../outside.txt", "up": "..", "code": filepath.Join(dir, "src"), "loop": "loop"} {
		testkit.Check(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	testkit.Check(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	ctx := t.Context()
	testkit.Equal(t, testkit.Must(s.List(ctx, owner, 1, ""))(t).Names, []string{"code/", "src/", "B2.txt", "b10.txt", "loop", "out.txt", "pipe", "up", "~"})
	testkit.Equal(t, testkit.Must(s.View(ctx, owner, 1, "code/a.go", 0))(t).Text, "package a\n")
	testkit.Equal(t, testkit.Must(s.View(ctx, owner, 1, "~", 0))(t).Text, "tilde")
	for name, kind := range map[string]fault.Kind{"out.txt": fault.Refused, "up/outside.txt": fault.Refused, "src/../../outside.txt": fault.Refused, "up": fault.Refused,
		"pipe": fault.Invalid, "loop": fault.Invalid, "gone": fault.NotFound, filepath.Join(dir, "../outside.txt"): fault.NotFound} {
		_, err := s.View(ctx, owner, 1, name, 0)
		testkit.Fault(t, err, kind)
		_, err = s.List(ctx, owner, 1, name)
		testkit.Fault(t, err, kind)
		_, err = s.Picture(ctx, owner, 1, name, 0)
		testkit.Fault(t, err, kind)
		_, err = s.Opener(ctx, owner, 1, name, InFolder)
		testkit.Fault(t, err, kind)
	}
	var paths []string
	for _, found := range testkit.Must(s.Find(ctx, owner, 1, []string{"./src/a.go", dir + "/code", "../project/B2.txt", "out.txt", dir + "/../outside.txt", "/" + dir + "/B2.txt", ".", "a\x00"}))(t) {
		paths = append(paths, found.Path)
	}
	testkit.Equal(t, paths, []string{"src/a.go", "src/", "B2.txt", "", "", "", "", ""})

	before := testkit.Must(s.Stamps(ctx, owner, 1, []string{"src/", "B2.txt"}))(t)
	testkit.WriteFile(t, dir, "B2.txt", "more")
	after := testkit.Must(s.Stamps(ctx, owner, 1, []string{"src/", "B2.txt"}))(t)
	testkit.Equal(t, []bool{before[0] == after[0], before[1] == after[1]}, []bool{true, false})
}

func TestEachKindOfFileIsShownAsWhatItIs(t *testing.T) {
	book, _, err := document.Workbook([]document.Table{{Name: "One", Rows: [][]string{{"a"}}}, {Name: "Two", Rows: [][]string{{"x|y", "", "z"}, {}, {"3"}}}}, false)
	testkit.Check(t, err)
	s, _ := newService(t, "a.md", "\uFEFF# Hi\r\n", "a.csv", "\uFEFFname;size\r\n\"x;\ny\";5\" nail\r\n", "open.csv", "a,b\n\"1,2\n3,4\n", "a.xlsx", string(book), "bad.xlsx", string(book[:200]),
		"a.bin", "\x00\x01", "a.svg", "<svg/>", "wide.txt", "\xff\xfeh\x00i\x00", "latin.txt", "caf\xe9", "long.log", strings.Repeat(strings.Repeat("é", 500)+"\n", 2100), ".env", "A=1")
	view := func(name string, sheet int) View { return testkit.Must(s.View(t.Context(), owner, 1, name, sheet))(t) }
	for name, want := range map[string][3]string{
		"a.md": {"markdown", "# Hi\n"}, "a.bin": {"binary"}, "a.svg": {"picture", "<svg/>"}, "wide.txt": {"text", "hi"}, "latin.txt": {"text", "caf�", "not UTF-8"},
		"bad.xlsx": {"binary", "", "damaged"}, "open.csv": {"text", "a,b\n\"1,2\n3,4\n", "cannot be shown as a table"},
	} {
		got := view(name, 0)
		testkit.Equal(t, [2]string{got.Kind, got.Text}, [2]string(want[:2]))
		testkit.Contains(t, got.Note, want[2])
	}
	testkit.Equal(t, view("a.csv", 0).Rows, [][]string{{"1", "name", "size"}, {"2", "x;\ny", `5" nail`}})
	testkit.Equal(t, view("a.xlsx", 0).Rows, [][]string{{"1", "a"}})
	second := view("a.xlsx", 2)
	testkit.Equal(t, append(second.Rows, second.Sheets), [][]string{{"1", "x|y", "", "z"}, {"3", "3"}, {"One", "Two"}})
	long := view("long.log", 0)
	testkit.Equal(t, []any{long.Note, len(long.Text) % 1001}, []any{"This is the first 2 MB of the file.", 0})
	testkit.Equal(t, view(".env", 0).Key, true)
}

func TestOnlyAPlainDocumentGoesToItsDefaultApp(t *testing.T) {
	refused := []string{"a.desktop", "a.lnk", "a.bat", "a.CMD", "a.command", "a.jar", "a.exe", "a.sh", "a.py", "a.js", "a.url", "a.webloc", "a.xlsm", "a.pdf.hta", "a.txt ", "plain", "b.app/Contents/Info.plist"}
	s, dir := newService(t, "-report.PDF", "%PDF-", "marked.txt", "x", "elf.png", "\x7fELF", "script.txt", "#!/bin/sh", "entry.txt", "# x\n[Desktop Entry]\n", "bin/code", "", "bin/xdg-open", "", "../bin/xdg-open", "", "../bin/kate", "", "../bin/zed", "")
	for _, name := range refused {
		testkit.WriteFile(t, dir, name, "x")
	}
	zipOf := func(first string) string {
		return "PK\x03\x04" + strings.Repeat("\x00", 22) + string(rune(len(first))) + "\x00\x00\x00" + first
	}
	for name, content := range map[string]string{"jar.xlsx": zipOf("META-INF/") + "PK", "jar.docx": zipOf("a") + "\xfe\xca", "deb.pdf": "!<arch>\ndebian-binary"} {
		refused = append(refused, name)
		testkit.WriteFile(t, dir, name, content)
	}
	testkit.WriteFile(t, dir, "book.odt", zipOf("mimetype")+"META-INF/manifest.xml")
	testkit.Equal(t, testkit.Must(s.View(t.Context(), owner, 1, "book.odt", 1))(t).Opens, true)
	for _, name := range []string{"marked.txt", "bin/code", "bin/xdg-open", "../bin/xdg-open", "../bin/kate", "../bin/zed"} {
		testkit.Check(t, os.Chmod(filepath.Join(dir, name), 0o700))
	}
	testkit.Check(t, os.Symlink("a.desktop", filepath.Join(dir, "link.pdf")))
	for _, name := range append(refused, "marked.txt", "elf.png", "script.txt", "entry.txt", "link.pdf") {
		_, err := s.Opener(t.Context(), owner, 1, name, InApp)
		testkit.Fault(t, err, fault.Refused, "might run it")
	}
	_, err := s.Opener(t.Context(), owner, 1, "b.app", InApp)
	testkit.Fault(t, err, fault.Invalid, "is a folder")

	bin := filepath.Join(dir, "../bin")
	getenv := func(name string) string {
		return map[string]string{"PATH": dir + "/bin:" + bin, "VISUAL": "/usr/bin/kate --block", "EDITOR": "vi"}[name]
	}
	for _, c := range []struct{ system, way, name, want string }{
		{"linux", InApp, "-report.PDF", bin + "/xdg-open " + dir + "/-report.PDF"}, {"linux", InFolder, "a.desktop", bin + "/xdg-open " + dir + "/"},
		{"linux", InEditor, "a.sh", bin + "/kate " + dir + "/a.sh"}, {"darwin", InFolder, "b.app", "/usr/bin/open -R " + dir + "/b.app"},
	} {
		testkit.Equal(t, strings.Join(testkit.Must(opener(c.system, c.way, testkit.Must(locate(dir, c.name))(t), getenv))(t), " "), c.want)
	}
}
