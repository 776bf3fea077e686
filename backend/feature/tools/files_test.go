package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/tools/sandbox"
	"sidepocket/backend/testkit"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type args = map[string]any

// bench is a folder with the tools in it.
type bench struct {
	testing.TB
	*Service
	dir string
	// history is the transcript of the calls so far, each in a reply of its own.
	history *[]message.Message
}

func newBench(t testing.TB) bench {
	t.Setenv("SHELL", "")
	secrets := Secrets{
		Variables: func() []string { return []string{"SECRET_KEY"} }, IsKeyFile: func(string) bool { return false },
		Redact: func(_ []message.Message, text string) string { return text },
	}
	base := testkit.NewBase(t)
	base.Getenv = os.Getenv
	settings := base.Settings
	off := sandbox.New(sandbox.Options{Settings: settings})
	testkit.Check(t, settings.Set("sandbox", "false"))
	follow := func(context.Context, agent.Session, agent.Effect, bool) (agent.Recording, error) {
		return agent.Recording{}, nil
	}
	b := bench{TB: t, Service: New(base.Base, media.Store{Dir: t.TempDir()}, secrets, off, follow), dir: folder.Resolve("", t.TempDir()), history: new([]message.Message)}
	t.Cleanup(b.Close)
	return b
}

func (b bench) session() agent.Session {
	return agent.Session{ID: 1, Kind: kinds.Folder, Folder: b.dir}
}

func (b bench) prepare(name string, arguments args) (agent.Action, error) {
	for _, tool := range b.Module().Tools {
		if tool.Name == name {
			call := agent.Invocation{Session: b.session(), History: *b.history, Budget: 2000, Output: func(string) {}}
			return tool.Prepare(b.Context(), call, testkit.Must(json.Marshal(arguments))(b))
		}
	}
	panic(name)
}

// callIn returns what the model would read.
func (b bench) callIn(ctx context.Context, name string, arguments args) string {
	action, err := b.prepare(name, arguments)
	var result agent.Result
	if err == nil {
		result, err = action.Run(ctx)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	*b.history = append(*b.history, message.Message{Role: message.Tool, Result: &message.Result{Name: name}, Seen: result.Seen}, message.Message{Role: message.Assistant})
	return message.Message{Parts: result.Parts}.Text()
}

func (b bench) call(name string, arguments args) string {
	if name == "bash" {
		testkit.Need(b, "bash")
	}
	return b.callIn(b.Context(), name, arguments)
}

func (b bench) content(name string) string {
	return string(testkit.Must(os.ReadFile(filepath.Join(b.dir, name)))(b))
}

func TestRead(t *testing.T) {
	b := newBench(t)
	testkit.WriteFile(t, b.dir, "a.txt", "one\r\ntwo\r\nthree\r\n")
	testkit.WriteFile(t, b.dir, "long.txt", strings.Repeat(strings.Repeat("x", 99)+"\n", 100))
	testkit.WriteFile(t, b.dir, "a.bin", "\x7fELF\x00\x01")
	testkit.Equal(t, b.call("read", args{"path": "a.txt"}), "one\ntwo\nthree\n")
	testkit.Equal(t, b.call("read", args{"path": "a.txt", "offset": 2, "limit": 1}), "two\n\n[Lines 2 to 2 of 3. Continue with offset 3.]")
	testkit.Contains(t, b.call("read", args{"path": "long.txt"}), "[Lines 1 to 20 of 100. Continue with offset 21.]")
	testkit.Contains(t, b.call("read", args{"path": "a.txt", "offset": 9}), "the file has 3 lines")
	for path, want := range map[string]string{"a.bin": "NUL byte, so it counts as a binary file", "nope": "nope does not exist"} {
		testkit.Contains(t, b.call("read", args{"path": path}), "error: ", want)
	}

	var picture bytes.Buffer
	testkit.Check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))))
	testkit.WriteFile(t, b.dir, "shot", picture.String())
	result := testkit.Must(testkit.Must(b.prepare("read", args{"path": "shot"}))(t).Run(t.Context()))(t)
	testkit.Equal(t, result.Parts, []message.Part{message.Picture("image/png", picture.Bytes())})
}

func TestEditKeepsHowTheFileWasSaved(t *testing.T) {
	b := newBench(t)
	for before, after := range map[string]string{
		"a\nb\nc\n":                      "é\nB\nc\n",
		"\xef\xbb\xbfa\r\nb\r\nc":        "\xef\xbb\xbfé\r\nB\r\nc",
		"top\na\r\nb\r\n":                "top\né\r\nB\r\n",
		"\xff\xfea\x00\r\x00\n\x00b\x00": "\xff\xfe\xe9\x00\r\x00\n\x00B\x00",
		"a\nb\r\nc\rd\n":                 "é\nB\r\nc\rd\n",
	} {
		path := testkit.WriteFile(t, b.dir, "f", before)
		testkit.Check(t, os.Chmod(path, 0o751))
		mode := testkit.Must(os.Stat(path))(t).Mode()
		testkit.Equal(t, b.call("edit", args{"path": "f", "oldText": "a\nb", "newText": "é\nB"}), "Edited f.")
		testkit.Equal(t, b.content("f"), after)
		testkit.Equal(t, testkit.Must(os.Stat(path))(t).Mode(), mode)
	}
}

func TestAnEditThatCannotBeExactChangesNothing(t *testing.T) {
	b := newBench(t)
	const content = "x = 1\r\nx = 1\r\n"
	testkit.WriteFile(t, b.dir, "f", content)
	testkit.Contains(t, b.call("edit", args{"path": "f", "oldText": "y", "newText": "z"}), "not in the file")
	testkit.Contains(t, b.call("edit", args{"path": "f", "oldText": "x", "newText": "z"}), "matches 2 places")
	testkit.Contains(t, b.call("edit", args{"path": "f", "oldText": "\r\nx", "newText": "\nx"}), "only line ends differ")
	testkit.Equal(t, b.content("f"), content)
}

func TestWhatIsSavedWhileACallWaitsIsNotLost(t *testing.T) {
	b := newBench(t)
	testkit.WriteFile(t, b.dir, "f", "x = 1\nx = 2\n")
	b.call("read", args{"path": "f"})
	edit := testkit.Must(b.prepare("edit", args{"path": "f", "oldText": "x", "newText": "z", "replaceAll": true}))(t)
	write := testkit.Must(b.prepare("write", args{"path": "f", "content": "new"}))(t)
	testkit.Contains(t, edit.Effect.Diff, "-x = 1\n-x = 2\n+z = 1\n+z = 2\n")
	testkit.WriteFile(t, b.dir, "f", "x = 1 // mine\n")
	_, err := write.Run(t.Context())
	testkit.Contains(t, err.Error(), "read it again")
	testkit.Must(edit.Run(t.Context()))(t)
	testkit.Equal(t, b.content("f"), "z = 1 // mine\n")
}

func TestALinkCannotLeadOutOfTheFolderUnseen(t *testing.T) {
	b, outside := newBench(t), folder.Resolve("", t.TempDir())
	testkit.Equal(t, b.call("write", args{"path": "new/deep/f", "content": "hi"}), "Wrote new/deep/f.")
	allowed := testkit.Must(b.prepare("write", args{"path": "later/f", "content": "hi"}))(t)
	testkit.Symlink(t, outside, filepath.Join(b.dir, "later"))
	if _, err := allowed.Run(t.Context()); err == nil || len(testkit.Must(os.ReadDir(outside))(t)) > 0 {
		t.Fatal("a link made after the verdict was followed")
	}
	seen := testkit.Must(b.prepare("write", args{"path": "later/f", "content": "hi"}))(t)
	testkit.Equal(t, seen.Effect.Path, filepath.Join(outside, "f"))
	testkit.Must(seen.Run(t.Context()))(t)
	testkit.Equal(t, b.content("later/f"), "hi")
}

func TestSearch(t *testing.T) {
	b := newBench(t)
	for name, content := range map[string]string{
		".gitignore": "dist\n", "dist/a.go": "needle", "src/a.go": "hay\r\na Needle\r\n", "src/b.txt": "\xff\xfen\x00e\x00e\x00d\x00l\x00e\x00",
		"blob": "needle\x00", "dot.gif": "GIF89a\x01\x00\x01\x00\x00\x00\x00", "many.csv": strings.Repeat("row\n", 1000),
	} {
		testkit.WriteFile(t, b.dir, name, content)
	}
	const ignored = "\n[Files and folders that git ignores, searched only when given as the path: 1]"
	testkit.Equal(t, b.call("search", args{"pattern": "(?i)needle$"}), "src/a.go:2: a Needle\nsrc/b.txt:1: needle\n"+
		"[Not searched, being binary or UTF-16 with no byte order mark: blob]"+ignored)
	testkit.Equal(t, b.call("search", args{"glob": "*.go"}), "src/a.go"+ignored)
	testkit.Equal(t, b.call("search", args{"pattern": "needle", "path": "dist"}), "dist/a.go:1: needle")
	testkit.Contains(t, b.call("search", args{"pattern": "hay", "glob": "src/**/*.txt"}), "No matches.", ignored)
	testkit.Contains(t, b.call("search", args{"pattern": "row", "path": "many.csv"}), "many.csv:1: row", "There are more")
	testkit.Contains(t, b.call("search", args{"pattern": "f("}), "error: ", "backslash")
}

func TestMentionsAttachOnlyFilesOfTheFolder(t *testing.T) {
	b := newBench(t)
	testkit.WriteFile(t, b.dir, "my notes.md", "notes")
	testkit.WriteFile(t, b.dir, "page.html", "<p>hi</p>")
	outside := testkit.WriteFile(t, t.TempDir(), "key", "private")
	posted := message.New(message.User, `Ask @sam about @page.html, @"my notes.md", me@page.html and @`+outside)
	testkit.Check(t, b.attach(t.Context(), b.session(), &posted))
	testkit.Equal(t, len(posted.Parts), 3)
	testkit.Equal(t, []string{posted.Parts[1].Source, posted.Parts[2].Source}, []string{"page.html", "my notes.md"})
	testkit.Contains(t, posted.Parts[1].Text, "\n<p>hi</p>\n")
}
