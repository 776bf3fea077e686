package extension

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"unicode/utf8"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/session"
)

// The lengths of a command's arguments and of its results.
const maxArguments, maxToast, maxCard = 4000, 500, 30_000

type command struct{ Name, Description, Args, Scope string }

func (v *version) slashCommands(session agent.Session) (commands []agent.SlashCommand) {
	for _, c := range v.Commands {
		commands = append(commands, agent.SlashCommand{
			Name: c.Name, Usage: safetext.Line(c.Args, 200), Description: safetext.Line(c.Description, 200),
			Guests: c.Scope == "conversation" && v.service.serves(v.name, session),
			Run: func(ctx context.Context, arguments string) (agent.CommandResult, error) {
				return v.service.runCommand(ctx, v.name, c, session, arguments)
			},
		})
	}
	return commands
}

func (s *Service) runCommand(ctx context.Context, module string, c command, session agent.Session, arguments string) (none agent.CommandResult, err error) {
	if utf8.RuneCountInString(arguments) > maxArguments {
		return none, fault.New(fault.Invalid, "/%s takes at most %d characters.", c.Name, maxArguments).Fix("Shorten the text.")
	}
	user, err := s.People.Get(ctx, cmp.Or(session.Requester, agent.Owner))
	if err != nil {
		return none, err
	}
	v, err := s.use(module)
	if err != nil {
		return none, err
	}
	defer v.calls.Done()
	if !slices.Contains(v.Commands, c) {
		return none, fault.New(fault.Failed, "/%s has just changed.", c.Name).Fix("Send it again.")
	}
	during, end := v.scopes.begin(agent.Invocation{Session: session}, nil)
	done, err := v.answerCommand(ctx, c, during.id, user, session, arguments)
	end()
	during.mu.Lock()
	defer during.mu.Unlock()
	if done.Session = during.begun; err != nil && during.begun != 0 {
		return none, errors.Join(err, s.Runner.Delete(context.WithoutCancel(ctx), during.begun))
	}
	return done, err
}

// beginSession gives a command that came before any message the session whose id it asks for. One that never asks makes none.
func (v *version) beginSession(ctx context.Context, in hostInput) (_ any, err error) {
	during := v.scopes.find(func(each *scope) bool { return each.id == in.Session })
	if during == nil {
		return nil, fault.New(fault.Invalid, "The command has ended, and had no session.")
	}
	during.mu.Lock()
	defer during.mu.Unlock()
	wanted := during.call.Session
	settings := session.Settings{Kind: wanted.Kind, Folder: wanted.Folder, Phone: wanted.Phone, Model: wanted.Model, Thinking: wanted.Thinking, Mode: wanted.Mode}
	during.begun, err = v.service.Runner.Begin(ctx, settings, session.Post{Sender: cmp.Or(wanted.Requester, agent.Owner)})
	return during.begun, err
}

func (v *version) answerCommand(ctx context.Context, c command, scope int64, user people.Person, session agent.Session, arguments string) (none agent.CommandResult, err error) {
	s, module := v.service, v.name
	var got answer
	var result struct{ Type, Level, Message, Output string }
	err = v.enter(ctx, "runCommand", object{"name": c.Name, "args": arguments, "user": user, "scope": scope, "conversationId": session.ID, "cwd": session.Folder}, nil, &got)
	if err == nil && got.Status != http.StatusOK {
		return none, fault.New(fault.Refused, "%s", safetext.Line(got.Refusal, maxToast))
	}
	if err == nil {
		err = decode(got.Body, &result)
	}
	switch {
	case ctx.Err() != nil:
		return none, context.Cause(ctx)
	case err != nil && user.ID == agent.Owner:
		return none, fault.New(fault.Failed, "/%s failed: %s", c.Name, err.Error())
	case err != nil:
		s.report(v, "failed in /"+c.Name, err) // The words may name the owner's files.
		return none, fault.New(fault.Failed, "/%s failed.", c.Name).Fix("The owner has been told why.")
	case result.Type != "card":
		return agent.CommandResult{Reply: cmp.Or(safetext.Line(result.Message, maxToast), "Done.")}, nil
	}
	output := []rune(result.Output)
	text := string(output[max(len(output)-maxCard, 0):])
	subject, err := json.Marshal(object{"module": module, "card": object{"type": "card", "output": text}})
	return agent.CommandResult{Reply: cmp.Or(text, "Done."), Card: &message.Card{Kind: "extension", Subject: string(subject)}}, err
}
