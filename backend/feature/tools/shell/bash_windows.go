package shell

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// findBash finds Git's. The bash.exe on PATH is usually the launcher of WSL, which sees other files.
func findBash() (string, error) {
	roots := []string{filepath.Join(os.Getenv("ProgramFiles"), "Git"), filepath.Join(os.Getenv("LOCALAPPDATA"), "Programs", "Git")}
	if git, err := exec.LookPath("git"); err == nil {
		roots = append(roots, filepath.Dir(filepath.Dir(git)), filepath.Dir(filepath.Dir(filepath.Dir(git)))) // It is in cmd or in mingw64\bin.
	}
	for _, root := range roots {
		if path, err := exec.LookPath(filepath.Join(root, "bin", "bash.exe")); err == nil {
			return path, nil
		}
	}
	return "", errors.New("commands need Git Bash; install Git for Windows from https://git-scm.com")
}

// askLoginShell is empty: every Windows program gets the person's PATH.
func askLoginShell(context.Context, string, []string) string { return "" }
