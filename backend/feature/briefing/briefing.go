// Package briefing tells a folder session's model where and when it works: the date, the system, the mode, the folder and its branch.
package briefing

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/git"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/conversation"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
)

const (
	listingBytes, statusBytes = 600, 300
	// statusTimeout keeps a huge repository from holding up each message.
	statusTimeout = time.Second
)

var modes = map[agent.Mode]string{
	agent.Plan: "The mode is Plan: you can read but change nothing. If changes are wanted, end with a numbered plan, which the person can approve.",
	agent.Ask:  "The mode is Ask: work in the folder; the person is asked before anything reaches beyond it.",
	agent.Auto: "The mode is Auto: the person may be away, and is asked only about dangerous steps.",
}

// Service works out the facts.
type Service struct {
	Clock clock.Clock
	// Secrets gives what to mask in a folder's files.
	Secrets func(context.Context, agent.Session) secret.Set
}

// Module adds them to folder sessions.
func (s Service) Module() agent.Module {
	return agent.Module{Name: "briefing", Hooks: agent.Hooks{Facts: s.facts}}
}

func (s Service) facts(ctx context.Context, session agent.Session, now agent.Moment) (facts []agent.Fact) {
	if session.Kind != kinds.Folder {
		return nil
	}
	if !now.Compact || session.Mode == agent.Plan || now.Told["mode"] != "" {
		facts = append(facts, agent.Fact{Name: "mode", Text: modes[session.Mode]})
	}
	if !now.Compact {
		system := map[string]string{"linux": "Linux", "darwin": "macOS", "windows": "Windows, with Git Bash"}[runtime.GOOS]
		facts = append(facts, agent.Fact{Name: "date", Text: s.Clock.Now().Format("Today is Monday, 2006-01-02 (UTC-07:00).")},
			agent.Fact{Name: "system", Text: fmt.Sprintf("The system is %s, on %s.", system, runtime.GOARCH)})
		if now.Opening {
			facts = append(facts, agent.Fact{Name: "listing", Text: listing(session.Folder)})
		}
		// In a turn the model knows what it has done.
		if now.Opening || conversation.Last(now.History).Role == message.User {
			facts = append(facts, repository(ctx, session.Folder)...)
		}
	}
	return append(facts, s.instructions(ctx, session, now.History, now.Told)...)
}

func listing(dir string) string {
	entries, _ := os.ReadDir(dir) // The tools say why not.
	var names, hidden []string
	for _, entry := range entries {
		name := safetext.Line(entry.Name(), 80)
		if entry.IsDir() {
			if !folder.Exists(filepath.Join(dir, entry.Name())) {
				continue
			}
			name += "/"
		}
		if strings.HasPrefix(name, ".") {
			hidden = append(hidden, name)
		} else {
			names = append(names, name)
		}
	}
	if names = append(names, hidden...); names == nil {
		return "The folder was empty at the start."
	}
	return "The folder's top level at the start, as data:\n" + safetext.Fence("files", first(names, listingBytes))
}

func repository(ctx context.Context, dir string) []agent.Fact {
	top := folder.Lineage(dir)[0]
	if !folder.Exists(filepath.Join(top, ".git")) {
		return []agent.Fact{{Name: "git", Text: "The folder is not in a git repository."}}
	}
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	lines := (&git.Reader{Top: top, Untrusted: dir}).Status(ctx)
	if lines == nil || ctx.Err() != nil {
		return []agent.Fact{{Name: "git", Text: "The folder is in a git repository; git status gives its state."}}
	}
	if len(lines) == 1 {
		lines = append(lines, "(clean)")
	}
	for _, mark := range []string{"MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD"} {
		if folder.Exists(filepath.Join(folder.GitDir(top), mark)) {
			lines = slices.Insert(lines, 1, "(unfinished: "+mark+")")
		}
	}
	return []agent.Fact{{Name: "git", Text: "Git's status before this message, as data:\n" + safetext.Fence("status", first(lines, statusBytes))}}
}

// first gives as many lines as fit, one at least, and counts the rest.
func first(lines []string, room int) string {
	for i, line := range lines {
		if room -= len(line) + 1; room < 0 && i > 0 {
			return strings.Join(lines[:i], "\n") + fmt.Sprintf("\n(and %d more)", len(lines)-i)
		}
	}
	return strings.Join(lines, "\n")
}
