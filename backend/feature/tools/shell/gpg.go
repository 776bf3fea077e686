package shell

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// quietGPG stands in for gpg, which has no variable that turns its passphrase prompt off. A key that is unlocked still works.
const quietGPG = `#!/bin/sh
program=$SIDEPOCKET_GPG
case $0 in
*for-git)
	program=$(git config --type=path --get-regexp '^gpg\.(openpgp\.)?program$' | sed '/for-git$/d; s/^[^ ]* //' | tail -n 1)
esac
if "${program:=gpg}" --pinentry-mode error --version >/dev/null 2>&1 </dev/null; then
	exec "$program" --pinentry-mode error "$@"
fi
exec "$program" "$@"
`

// standIns keeps two commands from writing the scripts at once.
var standIns sync.Mutex

// withoutPinentry puts quietGPG, kept in dataDir, before gpg on the PATH and before the program that git signs with.
// The sandbox needs none of it, since it has neither keys nor an agent.
func withoutPinentry(environment []string, dataDir string) []string {
	value := func(name string) (last string) {
		for _, pair := range environment {
			if after, found := strings.CutPrefix(pair, name+"="); found {
				last = after
			}
		}
		return last
	}
	dir := filepath.Join(dataDir, "cache", "gpg")
	onPath, forGit := filepath.Join(dir, "gpg"), filepath.Join(dir, "gpg-for-git")
	if dataDir == "" || value("SIDEPOCKET_GPG") != "" || !keepScripts(onPath, forGit) {
		return environment
	}
	count, _ := strconv.Atoi(value("GIT_CONFIG_COUNT")) // Unset is none.
	environment = append(slices.Clip(environment), fmt.Sprint("GIT_CONFIG_COUNT=", count+1),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=gpg.openpgp.program", count), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, filepath.ToSlash(forGit)))
	for _, each := range filepath.SplitList(value("PATH")) {
		if program, err := exec.LookPath(filepath.Join(each, "gpg")); err == nil && filepath.IsAbs(each) && each != dir {
			return append(environment, "SIDEPOCKET_GPG="+program, "PATH="+dir+string(filepath.ListSeparator)+value("PATH"))
		}
	}
	return environment
}

func keepScripts(paths ...string) bool {
	standIns.Lock()
	defer standIns.Unlock()
	for _, path := range paths {
		if kept, _ := os.ReadFile(path); string(kept) != quietGPG && (os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(quietGPG), 0o700) != nil) {
			return false
		}
	}
	return true
}
