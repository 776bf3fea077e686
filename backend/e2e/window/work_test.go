package window_test

import (
	"path/filepath"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

func TestChangesAreShownAndUndone(t *testing.T) {
	desk := window.NewDesktop(t)
	server := desk.UseModel(modelserver.Anthropic)
	noteWhatOpens(t, desk)
	p := open(t, desk)
	testkit.WriteFile(t, desk.Folder, "my colours.txt", "red\ngreen\n")
	server.Script(
		modelserver.Call("edit", object{"path": "my colours.txt", "oldText": "green", "newText": "blue"}).
			And("write", object{"path": "one.txt", "content": "1\n"}).
			And("write", object{"path": "two.txt", "content": "2\n"}),
		modelserver.Say("All changed."),
	)
	p.chooseFolder("~/project")
	p.write("Repaint @col")
	p.awaitIn("[role=option]", "my colours.txt")
	p.Press("Tab")
	p.awaitDraft(`Repaint @"my colours.txt" `)
	p.Press("Return")
	p.awaitIn(".chip", "my colours.txt")
	p.WaitText("All changed.")
	p.awaitIdle()

	p.Click("Changes")
	p.awaitIn(".changes [data-kind=added]", "blue")
	p.Click("Undo one.txt")
	p.awaitIn("[role=dialog]", "one.txt")
	p.Click("Cancel")
	p.Wait("!document.querySelector('[role=dialog]')")
	awaitFile(t, desk, "one.txt", "1\n")
	p.Click("Undo one.txt")
	p.Click("Undo and delete")
	awaitFile(t, desk, "one.txt", "")
	p.WaitText("Undone")
	p.Click("Redo one.txt")
	awaitFile(t, desk, "one.txt", "1\n")
	p.awaitIn(".undo-result", "Restored 1 file")

	testkit.WriteFile(t, desk.Folder, "two.txt", "mine\n")
	p.Click("Undo turn")
	p.awaitIn("[role=dialog]", "Undo will delete 1 file")
	p.inspectIn("light", "undo-question")
	p.inspectIn("dark", "undo-question")
	p.Click("Undo and delete")
	p.awaitIn(".undo-result", "two.txt: it has changed since")
	p.inspectIn("dark", "undo-result")
	p.inspectIn("light", "undo-result")
	awaitFile(t, desk, "my colours.txt", "red\ngreen\n")
	awaitFile(t, desk, "two.txt", "mine\n")
	p.Click("Redo turn")
	awaitFile(t, desk, "my colours.txt", "red\nblue\n")

	p.openWhatAnAnswerNames(desk, server)
	p.coverWithChanges()
}

func TestDeletingASessionOffersToDropItsKeptCopies(t *testing.T) {
	p, desk, server := openWithModel(t)
	p.chooseFolder("~/project")
	kept := func() int { return len(testkit.Must(filepath.Glob(filepath.Join(desk.Data, "kept", "*")))(t)) }
	server.Script(modelserver.Call("write", object{"path": "one.txt", "content": "1\n"}), modelserver.Say("Written."))
	p.write("Write it")
	p.Press("Return")
	p.WaitText("Written.")
	p.awaitIdle()
	p.Click("Changes")
	p.Click("Undo turn")
	p.Click("Undo and delete")
	p.WaitText("Undone")
	p.search("Delete")
	p.awaitIn("[cmdk-item][aria-selected=true]", "Delete")
	p.Press("Return")
	p.awaitIn("[role=dialog]", "kept copies of 1 file")
	p.inspectIn("light", "delete-with-copies")
	p.inspectIn("dark", "delete-with-copies")
	testkit.Equal(t, kept(), 1)
	p.Click("Delete these copies too")
	p.Click("Delete session")
	testkit.Eventually(t, "the copies to go", func() bool { return kept() == 0 })
}

// coverWithChanges begins with Changes open beside the conversation.
func (p person) coverWithChanges() {
	const inChanges, gone = "document.activeElement.closest('.changes')", "!document.querySelector('.changes')"
	p.Resize(1280, 800)
	p.Click("Message")
	testkit.Equal(p.t, p.count(".changes"), 1)
	p.Click("Close Changes")
	p.Wait(gone)

	p.Resize(900, 600)
	p.search("Show changes")
	p.awaitIn("[cmdk-item][aria-selected=true]", "Show changes")
	p.Press("Return")
	p.Wait(inChanges)
	p.search("nothing")
	p.closeDialog()
	p.Wait(inChanges)

	p.search("All changed")
	p.awaitIn("[cmdk-item][aria-selected=true]", "All changed")
	p.Press("Return")
	p.Wait(gone + " && document.activeElement.id === 'message'")
	p.Click("Changes")
	p.Click("css=.turn-title")
	p.Wait(gone)
	p.awaitIn("[aria-current=true].transcript-row", "Repaint")
}

func TestSteeringQueueingAndStopping(t *testing.T) {
	p, _, server := openWithModel(t)
	pause, never := make(chan struct{}), make(chan struct{})
	looking := modelserver.Call("search", object{"glob": "*"})
	looking.Text, looking.Hold = "Looking around first.", pause
	server.Script(looking, modelserver.Say("Steered."), modelserver.Reply{Text: "Started on it, and more.", Hold: never})
	p.start("Tidy up")
	p.WaitText("Looking")

	p.write("Then write a report")
	p.Click("Queue")
	p.say("Leave the photos alone")
	p.awaitIn(".queue", "After this run")
	p.awaitIn(".queue", "At the next pause")
	p.inspect("queue")
	close(pause)
	p.WaitText("Started on")
	testkit.Contains(t, server.Requests()[1].Last().Text, "Leave the photos alone")
	testkit.Lacks(t, string(server.Requests()[1].Raw), "Then write a report")
	testkit.Equal(t, server.Requests()[2].Last().Text, "Then write a report")

	p.write("And send it")
	p.Press("alt+Return")
	p.awaitIn(".queue", "And send it")
	p.Click("Stop")
	p.WaitText("Stopped.")
	p.awaitIn(".queue", "Held")
	server.Script(modelserver.Say("Sent."))
	p.Click("Continue")
	p.awaitIn("[aria-label=Answer]", "Sent.")
	testkit.Equal(t, p.count(".queue"), 0)
}

func TestADraftAndAnApprovalSurviveACrash(t *testing.T) {
	p, desk, server := openWithModel(t)
	mark := modelserver.Call("bash", object{"command": "echo x >> marks"})
	server.Script(mark, mark, modelserver.Say("Marked twice."))
	p.start("Leave two marks")
	p.awaitIn(".approval", "echo x >> marks")
	p.write("Half a thought")
	testkit.Eventually(t, "the draft to be stored", func() bool {
		return window.Eval[string](p.Window, "await go.bindings.Sessions.Draft(1)") == "Half a thought"
	})
	p.Kill()

	p = open(t, desk)
	p.Wait(`document.querySelector('.sidebar [aria-label="Waiting for you"]')`)
	p.awaitIn(".sidebar-waiting", "Leave two marks")
	p.Click("Leave two marks")
	p.awaitDraft("Half a thought")
	awaitFile(t, desk, "marks", "")
	p.Click("Allow for folder")
	p.WaitText("Marked twice.")
	awaitFile(t, desk, "marks", "x\nx\n")

	p.Press("ctrl+comma")
	p.WaitText("In every session in ~/project")
	p.Click("Revoke")
	p.WaitText("None yet.")
}
