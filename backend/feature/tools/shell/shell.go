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

	"sidepocket/backend/base/proctree"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/tools/mask"
	"sidepocket/backend/feature/tools/sandbox"
)

// loginTimeout bounds a slow or interactive shell profile.
const loginTimeout = 5 * time.Second

// Shell starts commands with the person's environment.
type Shell struct {
	getenv  func(string) string
	hidden  func() []string
	lent    Lender
	sandbox *sandbox.Service
	masks   *mask.Service

	mu sync.Mutex // guards login
	// login is nil until the login shell has been asked for its PATH.
	login *string
}

// Lender gives one command variables of its own, as NAME=value. They reach it in the sandbox too, secret or not.
type Lender func(ctx context.Context, session agent.Session, command string) []string

// New makes a Shell. hidden lists the environment variables that commands must not inherit. lent may be nil.
func New(getenv func(string) string, hidden func() []string, lent Lender, confining *sandbox.Service, masks *mask.Service) *Shell {
	return &Shell{getenv: getenv, hidden: hidden, lent: lent, sandbox: confining, masks: masks}
}

// Effect completes a command's effect with how it would run.
func (s *Shell) Effect(ctx context.Context, session agent.Session, effect agent.Effect) agent.Effect {
	if effect.Kind, effect.Confined = agent.Command, s.sandbox.Check(ctx, session) == nil; effect.Confined {
		effect.Visible = s.sandbox.Visible(s.environment(ctx, session.Env))
	} else {
		effect.Access = agent.Access{} // There is nothing to leave.
	}
	return effect
}

// Environment is what a program that the app starts inherits: the login PATH, and none of the hidden variables.
func (s *Shell) Environment(ctx context.Context) []string { return s.environment(ctx, nil) }

func (s *Shell) environment(ctx context.Context, base []string) []string {
	if base == nil {
		base = os.Environ()
	}
	inherited, ownPath := proctree.Without(base, s.hidden()), ""
	for _, pair := range base {
		if name, value, _ := strings.Cut(pair, "="); strings.EqualFold(name, "PATH") {
			ownPath = value
		}
	}
	// Nobody is at a terminal, so pagers, editors and prompts would only hang.
	return append(inherited, "PATH="+mergePaths(ownPath, s.loginPath(ctx, inherited)),
		"TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "SUDO_ASKPASS=", "GCM_INTERACTIVE=never")
}

// loginPath is the login shell's PATH, which a double-clicked app does not inherit.
func (s *Shell) loginPath(ctx context.Context, environment []string) string {
	s.mu.Lock()
	known := s.login
	s.mu.Unlock()
	if known != nil {
		return *known
	}
	limited, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	// From a bare PATH, so that one command line's virtual environment does not reach the others.
	path := askLoginShell(limited, s.getenv("SHELL"), append(slices.Clip(environment), "PATH=/usr/local/bin:/usr/bin:/bin"))
	if ctx.Err() == nil {
		s.mu.Lock()
		s.login = &path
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
