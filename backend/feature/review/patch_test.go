//go:build unix

package review

import (
	"testing"

	"sidepocket/backend/testkit"
)

func TestADiffHidesNoChangedByteAndInventsNone(t *testing.T) {
	b := newBench(t, `printf '*.bat text eol=crlf\n*.rc working-tree-encoding=UTF-16LE-BOM\n' >.gitattributes
		write() { printf "$2" >$1; }
		write latin 'caf\xe9\n1\n'; write mixed 'a\r\nb\nc\r\n1\n'; write marked '1\n'; write wide '\xff\xfe1\0\n\0'; write mac 'a\r1\r'
		write run.bat 'a\r\n1\r\n'; write app.rc '\xff\xfe1\0\n\0'; save First
		write latin 'caf\xe8\n2\n'; write mixed 'a\nb\nc\r\n2\n'; write marked '\xef\xbb\xbf2\n'; write wide '2\n'; write mac 'a\n2\n'
		write made.pdf '%%PDF-1.4\n'; write run.bat 'a\r\n2\r\n'; write app.rc '\xff\xfe2\0\n\0'`)
	got := map[string]string{}
	for _, file := range b.compare(Uncommitted).Files {
		got[file.Path] = file.Patch
	}
	const one, two = "@@ -1,1 +1,1 @@\n-1\n+2\n", "@@ -1,2 +1,2 @@\n a\n-1\n+2\n"
	testkit.Equal(t, got, map[string]string{
		"latin":    "\\ Bytes that are not UTF-8 show by their numbers\n@@ -1,2 +1,2 @@\n-caf\\xE9\n-1\n+caf\\xE8\n+2\n",
		"mixed":    "\\ The line ends are mixed, and \\r marks CRLF\n@@ -1,4 +1,4 @@\n-a\\r\n+a\n b\n c\\r\n-1\n+2\n",
		"marked":   "\\ The encoding changed from UTF-8 to UTF-8 with a byte order mark\n" + one,
		"wide":     "\\ The encoding changed from UTF-16LE to UTF-8\n" + one,
		"mac":      "\\ The line ends changed from CR to LF\n" + two,
		"run.bat":  two,
		"app.rc":   one,
		"made.pdf": "\\ This is not a text file: 9 bytes\n",
	})
}

func TestAFileInLFSIsComparedWithItsContent(t *testing.T) {
	b := newBench(t, `point() { printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 2\n' $2 >$1; }
		point data.csv 1; point logo.png 1; point far.csv 2; save First
		mkdir -p .git/lfs/objects/00/00; echo 1 >.git/lfs/objects/00/00/$(printf %064d 1); echo 2 | tee data.csv logo.png far.csv`)
	got := b.compare(Uncommitted)
	testkit.Equal(t, got.file("data.csv").Patch, "@@ -1,1 +1,1 @@\n-1\n+2\n")
	testkit.Contains(t, got.file("far.csv").Patch, "has not been downloaded")
	testkit.Equal(t, string(testkit.Must(b.Content(t.Context(), owner, 1, got.file("logo.png").Before))(t)), "1\n")
}

func TestOddNamesAreComparedAndCommitted(t *testing.T) {
	b := newBench(t, `seq 9 >' old '; mkdir dir; echo 1 >dir/f; echo 2 >file; save First
		mv -- ' old ' '-n ew '; rm -r dir file; echo 3 >dir; mkdir file; echo 4 >file/f; echo 5 | tee $'two\nlines' ':(top)x' 'a"b\c' '~' 日本語`)
	got := b.compare(Uncommitted)
	testkit.Equal(t, got.String(), `: renamed old -n ew +0 -0, added :(top)x +1 -0, added a"b\c +1 -0, added dir +1 -0, deleted dir/f +0 -1, `+
		`deleted file +0 -1, added file/f +1 -0, added two lines +1 -0, added ~ +1 -0, added 日本語 +1 -0`)
	var paths []string
	for _, file := range got.Files {
		paths = append(paths, file.Path)
	}
	testkit.Equal(t, b.commit(b.seeing(paths...), "").Notice+b.sh("git status --short"), "")
}
