package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
)

func furnished(t *testing.T) bench {
	b := newBench(t)
	for name, content := range map[string]string{"README.md": "See hours.txt.\n", "docs/Hours.txt": "9 to 5\n", "docs/map.svg": "<svg/>"} {
		testkit.WriteFile(t, b.dir, name, content)
	}
	return b
}

func TestReadListsAFolder(t *testing.T) {
	b := furnished(t)
	for _, path := range []string{".", "", "./", b.dir} {
		testkit.Equal(t, b.call("read", args{"path": path}), "README.md\ndocs/\n")
	}
	testkit.Equal(t, b.call("read", args{"path": "docs/", "limit": 1}), "docs/Hours.txt\n\n[Lines 1 to 1 of 2. Continue with offset 2.]")
	testkit.Check(t, os.Mkdir(filepath.Join(b.dir, "new"), 0o755))
	testkit.Equal(t, b.call("read", args{"path": "new"}), "[The folder is empty.]")
}

func TestSearchFindsAFileByItsName(t *testing.T) {
	b := furnished(t)
	for _, pattern := range []string{"hours.txt", "hours", "docs/Hours.txt", `Hours\.txt`, `.*\.txt$`, "*.txt"} {
		testkit.Contains(t, b.call("search", args{"pattern": pattern}), "docs/Hours.txt")
	}
	testkit.Equal(t, b.call("search", args{"pattern": "hours.txt"}), "README.md:1: See hours.txt.\ndocs/Hours.txt (a file of that name)")
	testkit.Lacks(t, b.call("search", args{"pattern": "."}), "of that name")
}

func TestAnErrorSaysWhatToCallNext(t *testing.T) {
	b := furnished(t)
	for _, each := range []struct {
		tool      string
		arguments args
		next      string
	}{
		{"read", args{"path": "hours.txt"}, `call again with the path "docs/Hours.txt"`},
		{"edit", args{"path": "src/map.svg", "oldText": "a", "newText": "b"}, `call again with the path "docs/map.svg"`},
		{"read", args{"path": "nope"}, `call read with the path "."`},
		{"read", args{"path": "README.md", "offset": 9}, "call read with no offset"},
		{"write", args{"path": b.dir, "content": "x"}, `ends in the file's name, such as "NAME"`},
		{"edit", args{"path": "docs", "oldText": "a", "newText": "b"}, `such as "docs/NAME"`},
		{"edit", args{"path": "README.md", "oldText": "", "newText": "b"}, "call write with append true"},
		{"edit", args{"path": "README.md", "oldText": "See: hours.txt", "newText": "See: times.txt"}, "See hours.txt"},
		{"search", args{"pattern": "nowhere"}, `call read with the path "."`},
	} {
		testkit.Contains(t, b.call(each.tool, each.arguments), each.next)
	}
	testkit.Equal(t, b.content("README.md"), "See hours.txt.\n")
}

func TestASmallModelsEditMayMisquoteOnlyTheGaps(t *testing.T) {
	const text = "{\n  \"port\": 3000,\n  \"ratio\": 1.5, \"support\": 7, \"delta\": -1,\n  \"a\": 2, \"a\": 2\n}\n"
	for edit, want := range map[[2]string]string{
		{"port = 3000", "port = 80"}:     strings.Replace(text, "3000", "80", 1),
		{"'ratio':1.5", "'ratio':2.25"}:  strings.Replace(text, "1.5", "2.25", 1),
		{"port: 300", "port: 80"}:        "", // A part of a number.
		{"ratio: 1", "ratio: 2"}:         "",
		{"port: 7", "port: 8"}:           "", // A part of a name.
		{"delta: 1", "delta: 2"}:         "",
		{"a = 2", "a = 3"}:               "", // Two places.
		{"port == 3000", "port == 80"}:   "",
		{"port: 8000", "port: 80"}:       "",
		{"port: 3000", "port: 3000 new"}: "",
	} {
		data, err := replace(file{}, []byte(text), editArgs{OldText: edit[0], NewText: edit[1]}, true, true)
		testkit.Equal(t, fmt.Sprint(edit, string(data), err != nil), fmt.Sprint(edit, want, want == ""))
	}
}

func TestASmallModelCannotDoubleQuotesOrDropMostOfAFileUnwarned(t *testing.T) {
	doubling := editArgs{OldText: "title: Old", NewText: `title: "New"`}
	testkit.Equal(t, mend(`"title": "Old"`, doubling, true), doubling)
	const config = "{\n  \"host\": 1,\n  \"port\": 2,\n  \"user\": 3\n}\n"
	testkit.Equal(t, []bool{dropsMost(config, "{\n  \"port\": 8\n}"), dropsMost(config, strings.Replace(config, "2", "8", 1))}, []bool{true, false})
	a, b, reply := file{path: "a"}, file{path: "b"}, message.New(message.Assistant, "")
	refused := message.Message{Role: message.Tool, Result: &message.Result{}, Parts: []message.Part{message.Text("a " + wouldBeLost)}}
	again := []message.Message{reply, refused, reply}
	testkit.Equal(t, []bool{wasWarned(again, a), wasWarned(again, b), wasWarned(again[:2], a)}, []bool{true, false, false})
}

func TestAppendingKeepsHowTheFileWasSaved(t *testing.T) {
	b := newBench(t)
	for before, after := range map[string]string{"a\n": "a\nb\n", "b": "b\nb\n", "\xef\xbb\xbfa\r\n": "\xef\xbb\xbfa\r\nb\r\n", "\x00": "\x00", "caf\xe9\n": "caf\xe9\n"} {
		testkit.WriteFile(t, b.dir, "f", before)
		b.call("write", args{"path": "f", "content": "b", "append": true})
		testkit.Equal(t, b.content("f"), after)
		testkit.Contains(t, b.call("write", args{"path": "f", "content": "c"}), "nothing was written") // It has still not read the file.
	}
	b.call("write", args{"path": "t.xlsx", "content": "a,b\n1,2\n"})
	testkit.Contains(t, b.call("write", args{"path": "t.xlsx", "content": "3,4\n", "append": true}), "nothing was written")
}

func TestOnlyShortOrdinaryFilesOfTheFolderAreReadAhead(t *testing.T) {
	b := furnished(t)
	b.secrets.IsKeyFile = func(path string) bool { return filepath.Ext(path) == ".pem" }
	testkit.WriteFile(t, b.dir, "id.pem", "key")
	testkit.WriteFile(t, b.dir, "big.log", strings.Repeat("x", aheadBytes+1))
	outside := testkit.WriteFile(t, t.TempDir(), "far.txt", "far")
	testkit.Symlink(t, outside, filepath.Join(b.dir, "link.txt"))
	posted := message.New(message.User, "Compare 'README.md' with ./docs/Hours.txt. Not id.pem, big.log, link.txt, new.txt or "+outside+", but README.md.")
	testkit.Equal(t, b.namedFiles(b.session(), posted), []string{`{"path":"README.md"}`, `{"path":"docs/Hours.txt"}`})
}
