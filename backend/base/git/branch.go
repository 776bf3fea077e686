package git

import (
	"path/filepath"
	"strings"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/textfile"
)

// SessionBranches begins the name of each branch that the app makes for a session.
const SessionBranches = "sidepocket/"

// Head names the branch that a folder is on, or its commit, without running git. It is "" where that cannot be read.
func Head(dir string) string {
	text, _ := textfile.Read(filepath.Join(folder.GitDir(folder.Lineage(dir)[0]), "HEAD")) // Most folders have none.
	name, onBranch := strings.CutPrefix(strings.TrimSpace(text), "ref: refs/heads/")
	switch {
	case !onBranch && strings.Trim(name, "0123456789abcdef") == "":
		return name[:min(len(name), 7)]
	case !onBranch || name == ".invalid": // So says a repository that keeps its branches in tables.
		return ""
	}
	return name
}
