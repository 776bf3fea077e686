package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/rig"
)

func TestRunInAWorktree(t *testing.T) {
	r := rig.New(t)
	server := r.UseModel(modelserver.Anthropic)
	testkit.Contains(t, r.Run("run", "--worktree", "--session", "1", "Go").Stderr, "for a new session")
	setUp := exec.Command("sh", "-ec", "git init -qb main; git config user.name Ada; git config user.email ada@example.com; git commit -q --allow-empty -m First")
	setUp.Dir, setUp.Env = r.Folder, r.Env()
	testkit.Must(setUp.Output())(t)

	server.Script(modelserver.Call("write", map[string]any{"path": "note", "content": "apart"}), modelserver.Say("Written."))
	testkit.Contains(t, r.Run("run", "--worktree", "Write a note").Stderr, "Session 1 works on the branch sidepocket/write-a-note-")
	testkit.Equal(t, len(testkit.Must(os.ReadDir(r.Folder))(t)), 1)
	testkit.Contains(t, r.Must("run", "--session", "1", "/worktree merge"), "Merged into main: 1 file changed.")
	testkit.Equal(t, string(testkit.Must(os.ReadFile(filepath.Join(r.Folder, "note")))(t)), "apart")
}
