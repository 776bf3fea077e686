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
	gitDir := filepath.Join(top, ".git")
	if pointer, err := textfile.Read(gitDir); err == nil {
		gitDir = Resolve(top, strings.TrimSpace(strings.TrimPrefix(pointer, "gitdir:")))
	}
	names := map[string]bool{}
	for _, entry := range gitIndex(gitDir) {
		for name := entry.Name; name != path.Dir(name) && !names[name]; name = path.Dir(name) {
			names[name] = true
		}
	}
	return names
}
