package tools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/core/media"
	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
)

// withSamples copies in documents. PDFs are left to the end-to-end test, so that their engine is not compiled here too.
func withSamples(t *testing.T, names ...string) bench {
	b := newBench(t)
	for _, name := range names {
		testkit.WriteFile(t, b.dir, name, string(testkit.Must(os.ReadFile("../../base/document/testdata/"+name))(t)))
	}
	return b
}

func TestDocumentsAreReadAndSearched(t *testing.T) {
	b := withSamples(t, "budget.xlsx", "plan.pptx", "libre-contract.docx", "jars.ipynb")
	testkit.WriteFile(t, b.dir, "cut.docx", b.content("libre-contract.docx")[:5000])
	testkit.WriteFile(t, b.dir, "merge.ipynb", "<<<<<<< marmalade\n")
	testkit.WriteFile(t, b.dir, "export.xls", "<td>marmalade</td>\n")
	testkit.Contains(t, b.call("search", args{"pattern": "marmalade|jar 50"}),
		"budget.xlsx:page 2:3: 3 |  | marmalade |", "plan.pptx:page 1:2: Sell", "libre-contract.docx:2: The marmalade", "jars.ipynb:page 2:54: jar 50",
		"merge.ipynb:1:", "export.xls:1:", "read says which: cut.docx]")
	testkit.Contains(t, b.call("read", args{"path": "plan.pptx", "offset": 2, "limit": 1}), "---\nSell marmalade\n[There is more. Continue with offset 3.]")
	testkit.Contains(t, b.call("read", args{"path": "plan.pptx", "limit": 4}), "Continue with page 2.]")
	testkit.Contains(t, b.call("read", args{"path": "plan.pptx", "page": 2, "limit": 1}), "Continue with page 2 and offset 2.]")
	testkit.Contains(t, b.call("read", args{"path": "cut.docx"}), "error: cut.docx is damaged")
	plot := testkit.Must(testkit.Must(b.prepare("read", args{"path": "jars.ipynb", "page": 2, "picture": true}))(t).Run(t.Context()))(t)
	testkit.Equal(t, plot.Parts[0].Image.MIME, "image/png")
}

func TestANotebookStaysValid(t *testing.T) {
	b := withSamples(t, "jars.ipynb")
	before := b.content("jars.ipynb")
	edit := func(old, text string) string {
		return b.call("edit", args{"path": "jars.ipynb", "oldText": old, "newText": text})
	}
	testkit.Equal(t, edit("100):\n    print(\"jar\"", "3):\n    print(\"lid\""), "Edited jars.ipynb.")
	testkit.Equal(t, b.content("jars.ipynb"), strings.NewReplacer("range(100)", "range(3)", `\"jar\"`, `\"lid\"`).Replace(before))
	edit("<é>", "\n--- Cell: code ---\nimport os")
	testkit.Contains(t, b.call("read", args{"path": "jars.ipynb"}), "--- Cell 2 of 3: code ---\nimport os\n--- Cell 3")

	before = b.content("jars.ipynb")
	testkit.Contains(t, edit("jar 50", "x"), "error: ", "one cell's source")
	testkit.Contains(t, b.call("edit", args{"path": "jars.ipynb", "oldText": `"nbformat":`, "newText": "", "encoding": "utf-8"}), "would break")
	testkit.Contains(t, b.call("write", args{"path": "jars.ipynb", "content": `{"cells":[]}`}), "change its cells with edit")
	testkit.Contains(t, b.call("write", args{"path": "new.ipynb", "content": "print(1)"}), "not the JSON of a notebook")
	testkit.Equal(t, b.content("jars.ipynb"), before)
}

func TestTablesAreWritten(t *testing.T) {
	b := withSamples(t, "budget.xlsx")
	const table = "| Name | Sum |\n|---|---|\n| Müller, A | =1+1 |\n"
	testkit.Contains(t, b.call("write", args{"path": "t.xlsx", "content": table}), "Wrote t.xlsx. Cells that look like formulas were kept as text: 1.")
	again := args{"path": "t.xlsx", "content": table, "formulas": true}
	testkit.Contains(t, testkit.Must(b.prepare("write", again))(t).Effect.Diff, "-2 | Müller, A | =1+1 |\n+2 | Müller, A | [=1+1] |")
	testkit.Equal(t, b.call("write", again), "Wrote t.xlsx.")

	b.call("write", args{"path": "t.csv", "content": table})
	testkit.Equal(t, b.content("t.csv"), "\uFEFFName,Sum\n\"Müller, A\",'=1+1\n")
	b.call("write", args{"path": "u.csv", "content": "a;b\r\n-1;=A2", "formulas": true})
	testkit.Equal(t, b.content("u.csv"), "a;b\r\n-1;=A2")
	testkit.Equal(t, b.call("edit", args{"path": "u.csv", "oldText": "A2", "newText": "A1"}), "Edited u.csv.")
	testkit.WriteFile(t, b.dir, "v.csv", "Name;Sum\nAda;1,5\n")
	testkit.Contains(t, b.call("edit", args{"path": "v.csv", "oldText": "Ada", "newText": "=HYPERLINK(B1)"}), "would run a new cell")
	b.call("write", args{"path": "v.csv", "content": table, "append": true})
	testkit.Equal(t, b.content("v.csv"), "Name;Sum\nAda;1,5\nMüller, A;'=1+1\n")

	before := b.content("budget.xlsx")
	b.call("read", args{"path": "budget.xlsx"})
	testkit.Contains(t, b.call("write", args{"path": "budget.xlsx", "content": table}), "formatting would be lost")
	testkit.Contains(t, b.call("edit", args{"path": "budget.xlsx", "oldText": "Code", "newText": "x"}), "edit cannot change")
	testkit.Equal(t, b.content("budget.xlsx"), before)
	testkit.Contains(t, b.call("write", args{"path": "t.docx", "content": "Hello"}), "would not open")
}

func TestMentionsSayWhatIsMissing(t *testing.T) {
	b := withSamples(t, "budget.xlsx")
	testkit.WriteFile(t, b.dir, "docs/long.txt", strings.Repeat("a line\n", 5000))
	testkit.WriteFile(t, b.dir, "a.bin", "\x00")
	for text, want := range map[string]string{
		"@budget.xlsx, says @ada": "", "@budget.xls": "Did you mean @budget.xlsx?", "@budgte.xlsx": "Did you mean @budget.xlsx?", "(@budget)": "Did you mean", "@nope.txt": "is not a file",
		"@docs/long.txt": "only its start", "@a.bin": "its content does not go", "@docs": "is a folder", "@../x": "is outside",
	} {
		notes := b.CheckMentions(t.Context(), b.dir, text)
		testkit.Equal(t, len(notes), min(len(want), 1))
		testkit.Contains(t, strings.Join(notes, ""), want)
	}
}

func TestAnAttachedFileIsKeptAndMasked(t *testing.T) {
	const key = "k3y|with-a-pipe-4f9a7c21e8"
	t.Setenv("SECRET_KEY", key)
	b := newBench(t)
	b.secrets.IsKeyFile = func(path string) bool { return filepath.Base(path) == ".env" }
	b.call("write", args{"path": "a.xlsx", "content": "name,value\nkey," + key + "\n" + strings.Repeat("row,1\n", 3000) + "last,2"})
	data := []byte(b.content("a.xlsx"))
	testkit.Contains(t, testkit.Must(b.CheckFile(t.Context(), "my list.xlsx", data))(t), "only its start")

	posted := message.Message{Role: message.User, Parts: []message.Part{{Kind: message.KindText, Source: "my list.xlsx", File: &message.File{Data: data}}}}
	testkit.Check(t, b.attach(t.Context(), b.session(), &posted))
	path := "attached:" + media.FileID(data) + "/my list.xlsx"
	testkit.Contains(t, posted.Parts[0].Text, "3 | row | 1 |", path)
	testkit.Lacks(t, posted.Parts[0].Text+b.call("read", args{"path": "a.xlsx"}), "4f9a7c21e8")

	testkit.Must(b.media.Copy(7, 1, testkit.Must(b.media.Save(7, posted))(t)))(t) // As a fork does.
	testkit.Contains(t, b.call("read", args{"path": path, "offset": 3003}), "3003 | last | 2 |")
	testkit.Contains(t, b.call("search", args{"path": path, "pattern": "last"}), path+":page 1:3003:")
	b.call("write", args{"path": "copy.xlsx", "content": path})
	testkit.Equal(t, b.content("copy.xlsx"), string(data))

	_, err := b.CheckFile(t.Context(), ".env", []byte("A=b"))
	testkit.Contains(t, err.Error(), "may hold keys")
}
