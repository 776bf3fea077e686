package shell

import (
	"errors"
	"os"
	"path/filepath"
)

// asFile keeps a command in a file, and gives a short one that runs it, with the variable that it needs.
// Git Bash splits its own command line: it halves \\, reads ' as a quote, and cuts an argument at 8,186 characters.
// So even the file's name goes by the environment.
func asFile(command string) (short, variable string, remove func(), err error) {
	file, err := os.CreateTemp("", "sidepocket-*.sh")
	if err != nil {
		return "", "", nil, err
	}
	remove = func() { _ = os.Remove(file.Name()) } // The system clears its temporary folder.
	_, err = file.WriteString(command)
	if err = errors.Join(err, file.Close()); err != nil {
		remove()
		return "", "", nil, err
	}
	return `. "$SIDEPOCKET_SCRIPT"`, "SIDEPOCKET_SCRIPT=" + filepath.ToSlash(file.Name()), remove, nil
}
