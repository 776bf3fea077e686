//go:build unix

package mask

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

func FuzzHistory(f *testing.F) {
	f.Add(":a\t\"b\n")
	f.Fuzz(func(t *testing.T, name string) {
		const key = "marmalade-4711-otter"
		top := folder.Resolve("", t.TempDir())
		if name += ".env"; strings.ContainsAny(name, "/\\") || strings.Contains(strings.ToLower(name), "git") || os.WriteFile(filepath.Join(top, name), []byte("KEY="+key), 0o644) != nil {
			return
		}
		commit := exec.Command("sh", "-c", "git init -q --template= && git add . && git -c user.name=A -c user.email=a@example.com commit -qm A && git rm -qr .")
		commit.Dir, commit.Env = top, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		testkit.Check(t, commit.Run())
		s := &Service{IsKey: func(path string) bool { return strings.HasSuffix(path, ".env") }, SignIns: func() []string { return nil }}
		testkit.Lacks(t, s.For(t.Context(), agent.Session{Folder: top}, Call{Git: true}).Mask(key), key)
	})
}
