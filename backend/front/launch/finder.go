package launch

import (
	"os"
	"slices"
	"strings"
)

// completeFinderEnvironment adds what a terminal has on macOS and an app that Finder starts has not:
// the folders in which Homebrew and editors put their programs, and UTF-8.
func completeFinderEnvironment() {
	dirs := strings.Split(os.Getenv("PATH"), ":")
	for _, dir := range []string{"/opt/homebrew/bin", "/usr/local/bin"} {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	// Setenv fails only for a malformed name.
	_ = os.Setenv("PATH", strings.TrimPrefix(strings.Join(dirs, ":"), ":"))
	if os.Getenv("LANG")+os.Getenv("LC_ALL")+os.Getenv("LC_CTYPE") == "" {
		_ = os.Setenv("LC_CTYPE", "UTF-8")
	}
}
