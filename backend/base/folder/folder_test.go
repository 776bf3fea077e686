package folder_test

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"testing"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/testkit"
)

func TestResolveNamesWhatTheSystemWouldOpen(t *testing.T) {
	top := folder.Resolve("", t.TempDir())
	project := filepath.Dir(testkit.WriteFile(t, top, "project/a.txt", ""))
	testkit.WriteFile(t, top, "outside/deep/b.txt", "")
	for name, target := range map[string]string{"out": "../outside/deep", "dangling": "../outside/new.txt", "loop": "loop"} {
		testkit.Symlink(t, target, filepath.Join(project, name))
	}
	for path, want := range map[string]string{
		"": "project", "./new/../a.txt": "project/a.txt", "loop": "project/loop",
		"out/new/file": "outside/deep/new/file", "out/../c.txt": "outside/c.txt", "dangling": "outside/new.txt",
		"missing/../out/b.txt": "outside/deep/b.txt",
	} {
		testkit.Equal(t, folder.Resolve(project, path), filepath.Join(top, want))
	}
}

func TestWalkHonoursGitignore(t *testing.T) {
	top := t.TempDir()
	for name, content := range map[string]string{
		".git/info/exclude": "private.txt\n", ".gitignore": "\xef\xbb\xbf*.log\r\n/build/\r\n!keep.log\r\n", "app/.gitignore": "# g\xe9n\xe9r\xe9\ngenerated\n",
		"app/main.go": "", "app/a.log": "", "app/keep.log": "", "app/generated/x.go": "", "app/build/y.go": "", "app/private.txt": "",
		"build/out.bin": "", "generated": "",
	} {
		testkit.WriteFile(t, top, name, content)
	}
	walk := func(dir string) (names []string) {
		testkit.Must(folder.Walk(t.Context(), filepath.Join(top, dir), func(name string, _ fs.DirEntry) error {
			names = append(names, name)
			return nil
		}))(t)
		return names
	}
	testkit.Equal(t, walk(""), []string{".gitignore", "app/.gitignore", "app/build/y.go", "app/keep.log", "app/main.go", "generated"})
	testkit.Equal(t, walk("app"), []string{".gitignore", "build/y.go", "keep.log", "main.go"})
	testkit.Equal(t, walk("build"), []string{"out.bin"})
	testkit.Equal(t, testkit.Must(folder.Complete(t.Context(), top, "P"))(t)[0], "app/keep.log")
}

func TestMakeRoomFollowsNoLinkOutOfItsFolder(t *testing.T) {
	dir, outside := t.TempDir(), testkit.WriteFile(t, t.TempDir(), "old.log", "")
	testkit.Symlink(t, filepath.Dir(outside), filepath.Join(dir, "logs"))
	folder.MakeRoom(dir, "logs", regexp.MustCompile(`\.log$`), 1)
	testkit.Equal(t, folder.Exists(outside), true)
	folder.MakeRoom(filepath.Dir(outside), ".", regexp.MustCompile(`\.log$`), 1)
	testkit.Equal(t, folder.Exists(outside), false)
}
