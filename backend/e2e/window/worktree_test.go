package window_test

import (
	"os/exec"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

func TestTwoSessionsChangeOneFileApartAndBothComeBack(t *testing.T) {
	desk := window.NewDesktop(t)
	desk.Confine()
	server := desk.UseModel(modelserver.Anthropic)
	inCheckout := func(script string) string {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = desk.Folder, desk.Env()
		return strings.TrimSpace(string(testkit.Must(cmd.CombinedOutput())(t)))
	}
	inCheckout(`git config --global user.name Ada; git config --global user.email ada@example.com
		git init -qb main; echo 'export const greeting = "Hi";' >greet.js; git add .; git commit -qm First`)
	const state = "git status --porcelain; git log --format=%s --first-parent; cat greet.js"
	untouched := inCheckout(state)

	edit := func(old, text string) modelserver.Reply {
		return modelserver.Call("edit", object{"path": "greet.js", "oldText": old, "newText": text})
	}
	bothAtWork := make(chan struct{})
	server.Answer(func(request modelserver.Request) modelserver.Reply {
		switch last := request.Last(); {
		case len(request.Tools) == 0:
			return modelserver.Say("Greet warmly")
		case last.Role == "tool":
			return modelserver.Reply{Text: "The greeting is changed.", Hold: bothAtWork}
		case strings.Contains(last.Text, "conflict"):
			return modelserver.Call("bash", object{"command": `echo 'export const greeting = "Hello, Ada";' >greet.js && git commit -qa --no-edit`})
		case strings.Contains(last.Text, "Spelling"):
			return edit("Helo", "Hello")
		case strings.Contains(last.Text, "by name"):
			return edit(`"Hi"`, `"Hi, Ada"`)
		}
		return edit(`"Hi"`, `"Helo"`)
	})

	p := newTypist(t, desk)
	p.use("Folder:")
	p.Wait("document.activeElement.matches('[cmdk-input]')")
	p.Type("~/project")
	p.WaitText("Use ~/project")
	p.Press("Return")
	p.awaitFocus("Message")
	p.use("Own worktree")
	p.WaitText("last commit of main")
	p.fill("Message", "Greet warmly")
	p.Press("Return")
	p.awaitIn(".session-branch", "greet-warmly-")
	p.WaitText("The greeting")

	p.Press("ctrl+n")
	p.stop("worktree-suggested", "“Greet warmly” is at work")
	p.use("Use a worktree")
	p.fill("Message", "Greet by name")
	p.Press("Return")
	p.awaitIn(".session-branch", "greet-by-name-")
	p.WaitText("The greeting")
	testkit.Equal(t, inCheckout(state), untouched)

	// Both are in the middle of a reply, with an edit that nothing has committed.
	p.Kill()
	close(bothAtWork)
	p = newTypist(t, desk)
	p.use("Greet warmly")
	p.awaitIn(".session-branch", "greet-warmly-")
	p.WaitText("Works in its own worktree")
	p.fill("Message", "Spelling")
	p.Press("Return")
	p.awaitDraft("")
	p.Wait("document.body.innerText.split('is changed').length === 3")
	p.awaitIdle()
	testkit.Equal(t, inCheckout(state), untouched)
	p.use("Bring back")
	p.stop("bring-back", "1 file will change")
	p.use("Merge into main")
	p.stop("brought-back", "Merged into main")
	p.use("Archive session")
	p.WaitText("Put away")
	testkit.Equal(t, inCheckout(state), "Greet warmly\nFirst\nexport const greeting = \"Hello\";")

	p.use("Greet by name")
	p.awaitIn(".session-branch", "greet-by-name-")
	p.use("Bring back")
	p.stop("conflict", `"Hi, Ada"`)
	p.use("Have the agent resolve")
	p.Wait("document.body.innerText.split('is changed').length === 3")
	p.awaitIdle()
	p.use("Bring back", "Merge into main")
	p.WaitText("Merged into main")
	p.use("Done")
	testkit.Equal(t, inCheckout("git status --porcelain; git log --format=%s --no-merges | sort; cat greet.js"),
		"First\nGreet by name\nGreet warmly\nexport const greeting = \"Hello, Ada\";")
	p.use("Menu", "Settings")
	p.reach("Open session")
	p.stop("worktrees", "sidepocket/greet-by-name-")
}
