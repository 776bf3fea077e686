package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/session"
	"sidepocket/backend/testkit"
)

func TestAFolderOfDocumentsBecomesAWorkbookWithNoApproval(t *testing.T) {
	b := newBoxed(t, agent.Auto)
	sample := func(name string) []byte { return testkit.Must(os.ReadFile("../../base/document/testdata/" + name))(t) }
	shareThePDFReader(t)
	for _, name := range []string{"invoice.pdf", "scan.pdf", "libre-contract.docx", "libre-budget.xlsx"} {
		testkit.WriteFile(t, b.dir, name, string(sample(name)))
	}
	testkit.WriteFile(t, b.dir, "bank.csv", "\uFEFFKonto;Betrag\r\n00417;1.200,50\r\n")

	testkit.Contains(t, b.use("search", args{"pattern": "marmalade"}),
		"invoice.pdf:page 2:1:", "libre-contract.docx:2:", "libre-budget.xlsx:page 2:3:", "Scanned pages were not searched; read shows them: scan.pdf")
	for name, want := range map[string]string{
		"invoice.pdf": "| Walnut desk | 1200.50 |", "libre-contract.docx": "# Supply contract", "libre-budget.xlsx": "| 00417 | 2024-02-01 |", "bank.csv": "00417;1.200,50",
	} {
		testkit.Contains(t, b.use("read", args{"path": name}), want)
	}
	b.use("read", args{"path": "scan.pdf", "page": 4})
	testkit.Equal(t, b.lastRequest().Last().Images, 1)

	b.use("write", args{"path": "summary.xlsx", "content": "# Summary\n| File | Code | Due | Amount |\n|---|---|---|---|\n| =invoice | 00417 | 2024-02-01 | 1200.50 |"})
	testkit.Equal(t, b.undo(b.id), "Deleted summary.xlsx")
	testkit.Equal(t, folder.Exists(filepath.Join(b.dir, "summary.xlsx")), false)
	b.redo(b.id)
	testkit.Contains(t, b.use("read", args{"path": "summary.xlsx"}), "2 | =invoice | 00417 | 2024-02-01 | 1200.5 |")

	attached := post("Compare @invoice.pdf")
	attached.Files = []session.File{{Name: "plan.pptx", Data: sample("plan.pptx")}}
	b.server.Script(say("Seen."))
	b.wait(b.send(b.id, attached).Session)
	testkit.Contains(t, b.lastRequest().Last().Text, "# Invoice 00417", "[notes]: Speak slowly")
	b.id = testkit.Must(b.Sessions.Fork(t.Context(), b.id, 0))(t)
	testkit.Contains(t, b.use("read", args{"path": "attached:" + media.FileID(sample("plan.pptx")) + "/plan.pptx", "page": 2}), "May = 12")
	testkit.Equal(t, len(b.asked), 0)
}
