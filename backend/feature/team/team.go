// Package team lets a session work through others: subagents, which report back, and linked sessions, which talk as peers.
package team

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
	"unicode/utf8"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/session"
	"sidepocket/backend/core/session/sessiondb"
)

const (
	maxMessage = 20_000
	// mostExchanges is how many messages agents may send each other before a person must write.
	mostExchanges = 20
)

// Models is the part of model.Service that a team uses. That package brings every provider's SDK with it.
type Models interface {
	SubagentRefs() []string
	Problem(ctx context.Context, ref string, fresh bool) string
}

// Options is what the service needs.
type Options struct {
	deps.Base
	Sessions *session.Store
	Runner   *session.Runner
	Models   Models
	People   *people.Service
}

// Service starts and messages sessions in another's name.
type Service struct {
	Options
	teamTool *setting.Value[bool]
}

// New defines the setting team.enabled.
func New(options Options) *Service {
	return &Service{Options: options, teamTool: setting.Define(options.Settings, "team.enabled", false, nil)}
}

// Module offers the tools subagent and team.
func (s *Service) Module() agent.Module {
	return agent.Module{
		Name: "team", Title: "Subagents and teams", Description: "Lets agents hand work to subagents and linked sessions.", Reserved: true,
		Tools: []agent.Tool{s.subagentTool(), s.linkTool()}, Hooks: agent.Hooks{BeforeStep: s.beforeStep},
	}
}

// Request is a session to start. Model, Thinking and Cwd are the source's unless given.
type Request struct{ Title, Message, Model, Thinking, Cwd string }

func checkMessage(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return fault.New(fault.Invalid, "The message is empty.").Fix("Say what should be done.")
	case len(text) > 4*maxMessage || utf8.RuneCountInString(text) > maxMessage:
		return fault.New(fault.Invalid, "The message is longer than %d characters.", maxMessage).Fix("Put the detail in a file, and name that file.")
	}
	return nil
}

// settingsFor copies the source's settings, with no other model than the owner allows and no more thinking.
func (s *Service) settingsFor(ctx context.Context, source agent.Session, request Request) (session.Settings, error) {
	settings := session.Settings{Kind: kinds.Folder, Folder: source.Folder, Model: source.Model, Thinking: source.Thinking, Mode: source.Mode}
	if err := checkMessage(request.Message); err != nil {
		return settings, err
	}
	if err := Place(&settings, source, request.Cwd); err != nil {
		return settings, err
	}
	if request.Thinking != "" {
		level, err := agent.ParseThinking(request.Thinking)
		if err != nil {
			return settings, err
		}
		if slices.Index(agent.ThinkingLevels(), level) < slices.Index(agent.ThinkingLevels(), source.Thinking) {
			settings.Thinking = level
		}
	}
	if wanted := strings.TrimSpace(request.Model); wanted != "" {
		var err error
		if settings.Model, err = s.pick(source, wanted); err != nil {
			return settings, err
		}
	}
	if problem := s.Models.Problem(ctx, settings.Model, true); problem != "" {
		return settings, fault.New(fault.NoModel, "%s", problem)
	}
	return settings, nil
}

// Place gives a new session the folder cwd, or else its source's. A person chose Auto for the source's folder, so it holds in no other.
func Place(settings *session.Settings, source agent.Session, cwd string) error {
	inFolder := source.Kind == kinds.Folder
	if cwd = strings.TrimSpace(cwd); cwd == "" && !inFolder {
		return fault.New(fault.Invalid, "This session has no folder for the new one to work in.").Fix("Name one with cwd.")
	}
	settings.Folder = folder.Resolve(source.Folder, cmp.Or(cwd, "."))
	if inFolder && folder.Holds(folder.Resolve("", source.Folder), settings.Folder) {
		return nil
	}
	if settings.Mode = settings.Mode.Lower(agent.Ask); source.Person() != agent.Owner {
		return fault.New(fault.Refused, "Only the owner can start a session in another folder.")
	}
	return nil
}

// allowance bounds what agents may do among themselves before a person must write to the family again.
type allowance struct {
	// root heads the family. The posts that count have keys with the prefix, and go to the session to, or to any when that is 0.
	root, to int64
	prefix   string
	most     int
	what     string
	// bySchedule lets a schedule's message count as a person's, so that a daily job can go on delegating.
	bySchedule bool
}

// check runs in the transaction that adds a post, before that, so that posts which race cannot pass it together.
func (a allowance) check(tx *sql.Tx, _ int64) error {
	count, err := sessiondb.CountUnattended(context.Background(), tx, a.root, a.to, a.prefix, a.bySchedule)
	if err == nil && count >= a.most {
		return fault.New(fault.Refused, "There have been %d %s since a person last wrote.", a.most, a.what).Fix("Stop here, and tell the person where things stand.")
	}
	return err
}
