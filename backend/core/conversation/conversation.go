// Package conversation is the policy of folder sessions: the model sees the whole transcript, and a run ends on text.
package conversation

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/media"
)

var (
	//go:embed system.md
	systemPrompt string
	//go:embed brief.md
	briefPrompt string
)

// Options is what another kind of session may change about a conversation.
type Options struct {
	System   string
	Pictures media.Store
	// GuardedSummary is the instructions for a summary that is made without any fenced text, and only from a whole reply.
	// "" gives the usual summary.
	GuardedSummary string
}

// New makes a conversation's policy for one run.
func New(setup agent.Setup, options Options) agent.Policy {
	return &policy{setup: setup, system: options.System, pictures: options.Pictures, guardedSummary: options.GuardedSummary, mustCompact: setup.Overflowed}
}

// Module adds folder sessions and /compact.
func Module(pictures media.Store, notices *notice.Service) agent.Module {
	begin := func(_ context.Context, setup agent.Setup) (agent.Policy, error) {
		system, err := buildSystem(setup, notices)
		return New(setup, Options{System: system, Pictures: pictures}), err
	}
	return agent.Module{
		Name:  "conversation",
		Kinds: []agent.Kind{{Name: kinds.Folder, Check: checkFolder, Begin: begin}},
		Commands: func(session agent.Session) []agent.SlashCommand {
			return append(compactCommand(session), bangCommand(session)...)
		},
		Hooks: agent.Hooks{Protected: func(dir string) []string {
			paths, _ := InstructionFiles(dir) // A link that is left out instructs nobody.
			return paths
		}},
	}
}

func checkFolder(_ context.Context, session agent.Session) (agent.Session, error) {
	typed := strings.TrimSpace(session.Folder)
	if typed == "" {
		return session, fault.New(fault.Invalid, "No folder is chosen.").Fix("Choose the folder to work in.")
	}
	if !filepath.IsAbs(folder.ExpandHome(os.Getenv, typed)) {
		return session, fault.New(fault.Invalid, "%q is not a full path.", typed).Fix("Give the folder's whole path, or start it with ~/.")
	}
	session.Folder = folder.Resolve("", typed)
	if info, err := os.Stat(session.Folder); err != nil || !info.IsDir() {
		missing := fault.New(fault.NotFound, "There is no folder %s.", typed)
		if session.ID != 0 {
			return session, missing.Fix("If it has moved, use Change folder in the session's menu, or send /folder and its new path.")
		}
		return session, missing.Fix("Create it, or choose another.")
	}
	return session, nil
}

// buildSystem holds no clock and nothing else that varies, so that the provider's prompt cache holds.
func buildSystem(setup agent.Setup, notices *notice.Service) (string, error) {
	dir := setup.Session.Folder
	sections := []string{strings.TrimSpace(systemPrompt), fmt.Sprintf("The working folder is %q.", dir)}
	if setup.Model.Compact { // A small model takes the folder's path for that of every file.
		sections = []string{strings.TrimSpace(briefPrompt)}
	}
	var paths, texts []string
	files, refused := InstructionFiles(dir)
	if refused != nil {
		notices.Warn(setup.Session.ID, "Left out of the prompt: "+refused.Error())
	}
	for _, path := range files {
		text, err := textfile.Read(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		if text = strings.TrimSpace(text); text != "" {
			paths, texts = append(paths, path), append(texts, text)
		}
	}
	for i, text := range texts {
		// Together they get about a quarter of the window.
		text = safetext.Middle(text, setup.Model.Window/len(texts))
		if relative, err := filepath.Rel(dir, paths[i]); err == nil && setup.Model.Compact {
			paths[i] = relative
		}
		sections = append(sections, fmt.Sprintf("Follow the project's instructions in %q:\n%s", paths[i], safetext.FenceExact("instructions", text)))
	}
	return strings.TrimSpace(strings.Join(append(sections, setup.Sections), "\n\n")), nil
}
