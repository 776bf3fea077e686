package folder

import (
	"bufio"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"sidepocket/backend/base/textfile"
)

// GitDir gives the folder that holds a work tree's HEAD and index.
func GitDir(top string) string {
	dotGit := filepath.Join(top, ".git")
	if pointer, err := textfile.Read(dotGit); err == nil {
		return Resolve(top, strings.TrimSpace(strings.TrimPrefix(pointer, "gitdir:")))
	}
	return dotGit
}

// CommonGitDir gives the folder that holds a work tree's settings, branches and objects.
func CommonGitDir(top string) string {
	own := GitDir(top)
	if pointer, err := textfile.Read(filepath.Join(own, "commondir")); err == nil {
		return Resolve(own, strings.TrimSpace(pointer))
	}
	return own
}

// gitIndex gives what a git folder's index holds, as far as it can be read.
func gitIndex(gitDir string) []*index.Entry {
	var read index.Index
	name := filepath.Join(gitDir, "index")
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if file, err := os.Open(name); err == nil {
		defer file.Close()
		_ = index.NewDecoder(bufio.NewReader(file)).Decode(&read) // The entries come before any extension that it does not know.
	}
	return read.Entries
}

// tracked holds the files of a work tree that git tracks, and the folders above them.
func tracked(top string) map[string]bool {
	names := map[string]bool{}
	for _, entry := range gitIndex(GitDir(top)) {
		for name := entry.Name; name != path.Dir(name) && !names[name]; name = path.Dir(name) {
			names[name] = true
		}
	}
	return names
}
