package window_test

import (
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
	inFolder(t, desk, `echo 'export const greeting = "Hi";' >greet.js; `+commitAll+`; echo Mine >notes; git add notes; git commit -qm Notes; echo More >>notes`)
	checkout := func() string {
		return inFolder(t, desk, "git status --porcelain; git log --format=%s --no-merges | sort; cat greet.js")
	}
	untouched := checkout()

	edit := func(old, text string) modelserver.Reply {
		return modelserver.Call("edit", object{"path": "greet.js", "oldText": old, "newText": text})
	}
	firstKill, secondKill := make(chan struct{}), make(chan struct{})
	server.Answer(func(request modelserver.Request) modelserver.Reply {
		switch last := request.Last(); {
		case len(request.Tools) == 0:
			return modelserver.Say("Say hello")
		case last.Role == "tool":
			return modelserver.Reply{Text: "The greeting is changed.", Hold: firstKill}
		case strings.Contains(last.Text, "conflict"):
			reply := modelserver.Call("bash", object{"command": `grep '^<<<' greet.js && echo 'export const greeting = "Hello, Ada";' >greet.js && git commit -qa --no-edit`})
			reply.Text, reply.Hold = "Both sides are right, so I keep both.", secondKill
			return reply
		case strings.Contains(last.Text, "line 1:\nSpelling"):
			return edit("Helo", "Hello")
		case strings.Contains(last.Text, "by name"):
			return edit(`"Hi"`, `"Hi, Ada"`)
		}
		return edit(`"Hi"`, `"Helo"`)
	})
	var p *typist
	start := func() {
		p = newTypist(t, desk)
		p.bothThemes = true
	}
	awaitAnswers := func(session, count string) {
		p.awaitIn(".session-branch", session)
		p.Wait("document.body.innerText.split('is changed').length - 1 === " + count)
		p.awaitIdle()
	}

	start()
	p.use("Folder:")
	p.Wait("document.activeElement.matches('[cmdk-input]')")
	p.Type("~/project")
	p.WaitText("Use ~/project")
	p.Press("Return")
	p.awaitFocus("Message")
	p.use("Own worktree")
	p.WaitText("last commit of rounding")
	p.fill("Message", "Greet warmly")
	p.Press("Return")
	p.WaitText("The greeting")

	p.Press("ctrl+n")
	p.stop("worktree-suggested", "“Greet warmly” is at work")
	p.use("Use a worktree")
	p.fill("Message", "Greet by name")
	p.Press("Return")
	p.awaitIn(".session-branch", "greet-by-name-")
	p.WaitText("The greeting")

	// Both are in the middle of a reply, with an edit that nothing has committed.
	p.Kill()
	close(firstKill)
	start()
	p.use("Greet warmly")
	awaitAnswers("greet-warmly-", "1")
	p.use("Changes", "Turn", "Branch")
	p.stop("worktree-review", "since it left rounding")
	p.reach("Diffs")
	p.Press("End", "Return")
	p.awaitFocus("Your comment on line 1")
	p.Type("Spelling")
	p.escapeTo("Diffs")
	p.use("Send 1 comment")
	awaitAnswers("greet-warmly-", "2")
	p.awaitIn(".diffs", "Hello")
	p.use("Commit…")
	p.Wait("document.activeElement.value === 'Say hello'")
	p.use("Commit 1 file")
	p.WaitText("Committed 1 file")
	window.Eval[any](p.Window, "document.querySelector('.toast button')?.click()")
	p.use("Close Changes")
	testkit.Equal(t, checkout(), untouched)

	p.use("Bring back")
	p.stop("bring-back", "1 file will change")
	p.use("Merge into rounding")
	p.stop("brought-back", "Merged into rounding")
	p.use("Archive session")
	p.WaitText("Put away")
	p.use("Files")
	p.WaitText("The worktree is put away")
	p.use("Close Files")
	merged := checkout()
	testkit.Equal(t, merged, "M notes\nFirst\nNotes\nSay hello\nexport const greeting = \"Hello\";")

	p.use("Greet by name")
	awaitAnswers("greet-by-name-", "1")
	p.use("Bring back")
	p.stop("conflict", `"Hi, Ada"`)
	p.use("Have the agent resolve")
	p.WaitText("Both sides are")

	// Its worktree is in the middle of a merge.
	p.Kill()
	close(secondKill)
	testkit.Equal(t, checkout(), merged)
	start()
	p.use("Greet by name")
	awaitAnswers("greet-by-name-", "2")
	p.use("Bring back", "Merge into rounding")
	p.WaitText("Merged into rounding")
	p.use("Done")
	testkit.Equal(t, checkout(), "M notes\nFirst\nGreet by name\nNotes\nSay hello\nexport const greeting = \"Hello, Ada\";")
	p.use("Menu", "Settings")
	p.reach("Open session")
	p.stop("worktrees", "sidepocket/greet-by-name-")
}
