package window_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

const commitAll = "git init -qb main; git config user.name Ada; git config user.email ada@example.com; git add -A; git commit -qm First; git switch -qc rounding"

// inFolder runs a script in the project, as the person would in a terminal.
func inFolder(t testing.TB, desk *window.Desktop, script string) string {
	t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = desk.Folder, append(slices.Clone(desk.Env()), "PATH="+os.Getenv("PATH"))
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return strings.TrimSpace(string(output))
}

// tourPane comments on the bug fix, commits it past a hook that fails at first, and looks at a file.
func (p *typist) tourPane(desk *window.Desktop, server *modelserver.Server) {
	inFolder(p.t, desk, `echo KEY=1 >.env; echo Mine >notes.txt; printf '#!/bin/sh\nsh check.sh' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
		echo 'touch ../escaped; echo "total.go:5: net is never negative"; exit 1' >check.sh`)
	p.large, p.bothThemes = false, true
	defer func() { p.bothThemes = false }()
	p.Resize(900, 600)
	p.use("Changes")
	p.Wait("document.querySelector('.diffs .hljs-keyword') && document.querySelector('.diffs mark')")
	p.reach("Diffs")
	p.Press("Down", "Down", "Down", "Down", "Down", "Down", "Return")
	p.awaitFocus("Your comment on line 5")
	p.Type("Call it sum")
	p.escapeTo("Diffs")
	p.use("Close Changes", "Changes", "Turn", "Branch")
	p.stop("review", "since it left main")
	p.Wait("document.querySelector('.diffs textarea').value === 'Call it sum'")

	width := "document.querySelector('.pane').offsetWidth"
	p.reach("Width of the pane")
	window.Eval[any](p.Window, "window.before = "+width)
	p.Press("Left")
	p.Wait(width + " > before")
	p.Press("Right")

	server.Script(modelserver.Say("It is `sum` now: see `invoice/total.go:5`."), modelserver.Say("Round an invoice's tax once"))
	p.use("Send 1 comment")
	p.WaitText("now: see")
	p.awaitIdle()
	testkit.Contains(p.t, server.Requests()[len(server.Requests())-1].Last().Text, "“invoice/total.go”, line 5:\nCall it sum", "1. \tnet := 0.0\n</lines-")
	p.reach("invoice/total.go:5")
	p.Press("Return")
	p.awaitIn(".files [aria-current]", "net := 0.0")
	p.stop("files", "func Total")
	p.Press("Escape")

	p.use("Changes", "Commit…")
	p.Wait("document.activeElement.value?.startsWith('Round an')")
	p.reach("Changed files")
	p.Press("Home", "space", "End", "Up", "space") // From the branch, all but the key file came ticked.
	p.use("Commit 2 files")
	p.stop("commit", "never negative")
	inFolder(p.t, desk, "test ! -e ../escaped; echo >check.sh")
	p.use("Commit 2 files")
	p.WaitText("Committed 2 files")
	testkit.Equal(p.t, inFolder(p.t, desk, "git show --format=%s --name-only"), "Round an invoice's tax once\n\ninvoice/total.go\ninvoice/total_test.go")
	window.Eval[any](p.Window, "document.querySelector('.toast button')?.click()")
	p.use("Close Changes")
}

// noteWhatOpens stands in for the system's opener.
func noteWhatOpens(t *testing.T, desk *window.Desktop) {
	opener := testkit.WriteFile(t, t.TempDir(), "xdg-open", "#!/bin/sh\nprintf %s \"$1\" > ~/project/opened\n")
	testkit.Check(t, os.Chmod(opener, 0o700))
	desk.Setenv("PATH=" + filepath.Dir(opener))
}

// openWhatAnAnswerNames begins and ends with Changes open beside the conversation.
func (p person) openWhatAnAnswerNames(desk *window.Desktop, server *modelserver.Server) {
	testkit.WriteFile(p.t, desk.Folder, "out/the sums.xlsx", string(testkit.Must(os.ReadFile("../../base/document/testdata/budget.xlsx"))(p.t)))
	testkit.WriteFile(p.t, desk.Folder, "out/chart.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="240" height="80" onload="top.owned = true"><rect width="90" height="80" fill="teal"/></svg>`)
	testkit.WriteFile(p.t, desk.Folder, "out/read.md", "# Report\n\n![bars](chart.svg) <script>top.owned = true</script> [Run it](../run.desktop)")
	testkit.WriteFile(p.t, desk.Folder, "run.desktop", "[Desktop Entry]\n")
	testkit.WriteFile(p.t, desk.Home, "private.txt", "")
	server.Script(modelserver.Say("See [the sums](out/the%20sums.xlsx), out/read.md, `gone.txt` and [this](../private.txt).\n\n![chart](out/chart.svg)"))
	p.say("Sum it up")
	p.Wait("document.querySelector('.transcript img')?.naturalWidth === 240")
	testkit.Equal(p.t, window.Eval[[]string](p.Window, "[...document.querySelectorAll('.markdown a')].map(link => link.title)"), []string{"out/the sums.xlsx", "out/read.md", "out/chart.svg"})
	p.Click("the sums")
	p.Wait("document.querySelector('.files [role=cell]')")
	p.inspect("table")
	p.Click("Open in the default app")
	awaitFile(p.t, desk, "opened", filepath.Join(desk.Folder, "out/the sums.xlsx"))

	p.Click("out/read.md")
	p.Wait("document.querySelector('.files img')?.naturalWidth === 240")
	p.Screenshot("markdown")
	p.Click("Run it")
	p.awaitIn(".files-source", "[Desktop Entry]")
	testkit.Equal(p.t, []any{p.count("[aria-label='Open in the default app']"), window.Eval[bool](p.Window, "'owned' in window")}, []any{0, false})
	testkit.WriteFile(p.t, desk.Folder, "run.desktop", "Saved elsewhere\n")
	testkit.WriteFile(p.t, desk.Folder, "out/late.txt", "")
	p.awaitIn(".files-source", "Saved elsewhere")
	p.Click("Back to the tree")
	p.awaitIn("[role=tree]", "late.txt")
	p.Click("Changes")
}
