package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"sidepocket/backend/agent"
	"sidepocket/backend/changes"
	"sidepocket/backend/guard"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func (a *app) turns(id int64) []changes.Turn {
	return testkit.Must(a.Changes.List(a.t.Context(), id))(a.t)
}

func TestUndoRestoresWhatACommandChanged(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	testkit.WriteFile(t, a.dir, ".git/HEAD", "ref: refs/heads/main")
	testkit.WriteFile(t, a.dir, "a.txt", "before\n")
	testkit.WriteFile(t, a.dir, "b.txt", "before\n")
	id := a.run("Go", bash("echo after | tee a.txt > b.txt"), say("Done."))
	turn := a.turns(id)[0].ID
	testkit.WriteFile(t, a.dir, "b.txt", "by hand\n")

	testkit.Contains(t, a.Changes.Undo(t.Context(), id, turn, "").Error(), "b.txt")
	testkit.Equal(t, a.file("a.txt"), "after\n")
	testkit.Check(t, a.Changes.Undo(t.Context(), id, turn, "a.txt"))
	testkit.Equal(t, []string{a.file("a.txt"), a.file("b.txt"), a.file(".git/HEAD")}, []string{"before\n", "by hand\n", "ref: refs/heads/main"})
	testkit.Equal(t, len(testkit.Must(os.ReadDir(filepath.Join(a.dir, ".git")))(t)), 1)
}

func TestUndoKeepsWhatThePersonDidWhileTheTurnWaited(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	write := func(name string) modelserver.Reply { return call("write", args{"path": name, "content": "agent\n"}) }
	id := a.start(agent.Ask, "Go", write("early"), write("shared"), bash("echo agent | tee -a shared > late"), held("Thinking"), write("last"), say("Done."))
	a.approval()
	testkit.WriteFile(t, a.dir, "mine", "during the approval")
	testkit.WriteFile(t, a.dir, "shared", "mine\n")
	a.answer(guard.Answer{Allow: true})
	a.awaitLive(id, "Thin")
	a.restart()
	testkit.WriteFile(t, a.dir, "mine too", "with the app closed")
	a.recover()

	turn := a.turns(a.wait(id))[0]
	testkit.Contains(t, turn.Incomplete, "shared was also edited by someone else")
	testkit.Lacks(t, turn.Incomplete, "was not running")
	testkit.Check(t, a.Changes.Undo(t.Context(), id, turn.ID, ""))
	testkit.Equal(t, []string{a.file("early"), a.file("late"), a.file("last"), a.file("shared"), a.file("mine"), a.file("mine too")},
		[]string{"", "", "", "mine\n", "during the approval", "with the app closed"})
}

func TestReadOnlyCommandsCopyNothing(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	testkit.WriteFile(t, a.dir, "a.txt", "text")
	a.run("Go", bash("ls && cat a.txt"), say("Done."))
	testkit.Equal(t, testkit.Must(filepath.Glob(filepath.Join(a.DataDir, "snapshots", "*")))(t), nil)
}
