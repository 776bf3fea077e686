// Package shell runs a command line as a tree of processes that can be ended whole.
package shell

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// loginPatience bounds a slow or interactive shell profile.
const loginPatience = 5 * time.Second

// Shell starts commands with the person's environment.
type Shell struct {
	hidden func() []string

	mu   sync.Mutex // guards path
	path string
}

// New makes a Shell. hidden lists the environment variables that commands must not inherit.
func New(hidden func() []string) *Shell { return &Shell{hidden: hidden} }

func (s *Shell) environment(ctx context.Context) []string {
	hidden := s.hidden()
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.ContainsFunc(hidden, func(secret string) bool { return strings.EqualFold(secret, name) })
	})
	// Nobody is at a terminal, so pagers, editors and prompts would only hang.
	return append(inherited, "PATH="+s.searchPath(ctx, inherited),
		"TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat", "GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0")
}

// searchPath joins the app's PATH with the login shell's, which a double-clicked app does not inherit.
func (s *Shell) searchPath(ctx context.Context, environment []string) string {
	s.mu.Lock()
	path := s.path
	s.mu.Unlock()
	if path != "" {
		return path
	}
	limited, cancel := context.WithTimeout(ctx, loginPatience)
	defer cancel()
	path = mergePaths(os.Getenv("PATH"), loginPath(limited, environment))
	if ctx.Err() == nil {
		s.mu.Lock()
		s.path = path
		s.mu.Unlock()
	}
	return path
}

// mergePaths puts first what only the app has (an active virtual environment), then the login shell's order.
func mergePaths(own, login string) string {
	loginDirs := filepath.SplitList(login)
	ownOnly := slices.DeleteFunc(filepath.SplitList(own), func(dir string) bool { return slices.Contains(loginDirs, dir) })
	return strings.Join(append(ownOnly, loginDirs...), string(filepath.ListSeparator))
}
