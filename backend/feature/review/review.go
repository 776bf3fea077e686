// Package review shows a person what has changed in a session's folder, takes their comments to the agent, and commits.
package review

import (
	"context"
	"sync"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/changes"
	"sidepocket/backend/feature/tools/shell"
)

// Service compares, and commits. Each method takes the person who asks.
type Service struct {
	deps.Base
	// Folder is people.Sharing's, which checks that person's rights.
	Folder   func(ctx context.Context, person string, session int64) (agent.Session, error)
	Changes  *changes.Service
	Shell    *shell.Shell
	Send     func(ctx context.Context, session int64, post session.Post) (session.Receipt, error)
	AskModel func(ctx context.Context, session agent.Session, spec string, request agent.Request) (agent.Reply, error)
	Secrets  func(context.Context, agent.Session) secret.Set
	IsKey    func(path string) bool

	// committing holds the work trees in which a commit is under way.
	committing sync.Map
}

// The scopes.
const (
	OfTurn    = "turn"
	OfSession = "session"
	// OfBranch is all since the branch left the one that it came from, committed or not.
	OfBranch    = "branch"
	Uncommitted = "uncommitted"
)

// Query says what to compare.
type Query struct {
	Session int64  `json:"session"`
	Scope   string `json:"scope"`
	Turn    int64  `json:"turn"`
	// Asked lists files to show though they would be held back.
	Asked []string `json:"asked"`
}

// Comparison is the changed files, by path.
type Comparison struct {
	Files []File `json:"files"`
	// More counts those past the most that are listed.
	More int `json:"more"`
	// Branch is "" where none is checked out, and Base where the branch is compared with its own last commit.
	Branch string `json:"branch"`
	Base   string `json:"base"`
}

// File is one changed file.
type File struct {
	// Path is relative to the session's folder, with forward slashes. From is the one that a renamed file had.
	Path string `json:"path"`
	From string `json:"from,omitempty"`
	// Status is "added", "modified", "deleted", "renamed" or "temporary".
	Status  string `json:"status"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Patch is hunks of a unified diff. What has no lines to show is told in a line that starts with a backslash.
	Patch string `json:"patch"`
	// Held says why the patch is left out until it is asked for.
	Held string `json:"held,omitempty"`
	// Before and After name a picture's versions for Content.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Stamp is different when the picture on the disk is.
	Stamp string `json:"stamp,omitempty"`
	// Key marks a file that may hold keys or passwords.
	Key      bool `json:"key,omitempty"`
	Undone   bool `json:"undone,omitempty"`
	Doubtful bool `json:"doubtful,omitempty"`
	// Seen stands for the content that was compared. Only an uncommitted file that Commit can take has it.
	Seen string `json:"seen,omitempty"`
}
