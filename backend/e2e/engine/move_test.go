package engine_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/changes"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func TestASessionFollowsItsRenamedFolder(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	testkit.WriteFile(t, a.dir, "notes", "old")
	id := a.run("Go", call("edit", args{"path": "notes", "oldText": "old", "newText": "new"}), say("Done."))
	first := changes.Request{Session: id, Turn: testkit.Must(a.Changes.List(t.Context(), id))(t)[0].ID}
	before := a.get(id).Settings.Folder
	a.dir = before + " renamed"
	testkit.Check(t, os.Rename(before, a.dir))
	t.Cleanup(func() { testkit.Check(t, os.Rename(a.dir, before)) })

	_, err := a.Runner.Send(t.Context(), id, post("More"))
	testkit.Contains(t, err.Error(), "There is no folder", "/folder")
	testkit.Equal(t, fault.KindOf(a.Runner.ChangeFolder(t.Context(), id, a.dir+"/notes")), fault.NotFound)
	testkit.Equal(t, fault.KindOf(a.Runner.ChangeFolder(t.Context(), id, "relative")), fault.Invalid)
	testkit.Equal(t, a.send(id, post("/folder "+a.dir)).Reply, "The folder is "+a.dir+".")

	a.turn(id, "More", bash("echo here >made"), say("Done."))
	testkit.Equal(t, a.file("made"), "here\n")
	testkit.Contains(t, string(a.lastRequest().Raw), "changed the working folder")
	testkit.Must(a.Changes.Undo(t.Context(), first))(t)
	testkit.Equal(t, a.file("notes"), "old")
	first.Redo = true
	testkit.Must(a.Changes.Undo(t.Context(), first))(t)
	testkit.Equal(t, a.file("notes"), "new")

	// Another project with the same file is not the old one.
	other := filepath.Dir(testkit.WriteFile(t, a.home, "other/notes", "new"))
	testkit.Check(t, os.Chtimes(other+"/notes", time.Time{}, time.Unix(1, 0))) // Not within the clock's tick of the Redo.
	testkit.Check(t, errors.Join(a.Runner.ChangeFolder(t.Context(), id, other), os.Rename(a.dir, a.dir+" away")))
	first.Redo = false
	_, err = a.Changes.Undo(t.Context(), first)
	testkit.Fault(t, err, fault.NotFound, "nothing shows that "+other+" is the same folder")
	testkit.Check(t, errors.Join(os.Rename(a.dir+" away", a.dir), a.Runner.ChangeFolder(t.Context(), id, a.dir)))

	a.server.Script(held("Once upon a time"))
	a.send(id, post("Tell a story"))
	a.awaitLive(id, "Once upo")
	testkit.Contains(t, a.Runner.ChangeFolder(t.Context(), id, a.home).Error(), "is at work")
	testkit.Check(t, a.Runner.Stop(id))
	a.invite("g", id)
	testkit.Equal(t, fault.KindOf(a.Runner.ChangeFolder(t.Context(), id, a.home)), fault.Refused)
	testkit.Equal(t, a.get(id).Settings.Folder, a.dir)
}
