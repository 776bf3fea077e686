package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/tools/sandbox"
	"sidepocket/backend/feature/tools/shell"
)

const (
	defaultTimeout = 2 * time.Minute
	maxTimeout     = 2 * time.Hour
)

type bashArgs struct {
	Command     string   `json:"command" jsonschema:"The command line"`
	Description string   `json:"description,omitempty" jsonschema:"What it is for, in a few plain words"`
	Timeout     float64  `json:"timeout,omitempty" jsonschema:"Seconds before it is ended; default 120"`
	Background  bool     `json:"background,omitempty" jsonschema:"Return at once and leave it running"`
	Allow       []string `json:"allow,omitempty" jsonschema:"Only after the sandbox refused, since it asks the person: read PATH, write PATH, host NAME, keys, or outside"`
}

func (s *Service) prepareBash(ctx context.Context, call agent.Invocation, args bashArgs) (agent.Action, error) {
	if strings.TrimSpace(args.Command) == "" {
		return agent.Action{}, errors.New("the command is empty")
	}
	if err := secret.RefuseMask(args.Command); err != nil {
		return agent.Action{}, err
	}
	access, err := sandbox.ParseAccess(call.Session.Folder, args.Allow)
	if err != nil {
		return agent.Action{}, err
	}
	arguments, _ := json.Marshal(map[string]string{"command": args.Command}) // A string.
	command := shell.Command{Keep: call.Budget, WithInput: args.Background, Request: sandbox.Request{
		Session: call.Session, Call: message.Call{ID: call.CallID, Name: "bash", Arguments: string(arguments)},
		Effect: s.shell.Effect(ctx, call.Session, agent.Effect{
			Command: args.Command, Description: safetext.Line(args.Description, 200), Background: args.Background, Access: access,
		}),
	}}
	return agent.Action{
		Effect: command.Effect,
		Hear:   func(admission agent.Admission) { command.Admission = admission },
		Run: func(ctx context.Context) (agent.Result, error) {
			if args.Background {
				return s.runInBackground(ctx, command)
			}
			command.OnOutput = call.Output
			return s.runInForeground(ctx, command, args.Timeout)
		},
	}, nil
}

func (s *Service) runInForeground(ctx context.Context, command shell.Command, seconds float64) (agent.Result, error) {
	timeout := defaultTimeout
	if seconds > 0 {
		timeout = time.Duration(min(seconds, maxTimeout.Seconds()) * float64(time.Second))
	}
	process, err := s.shell.Start(ctx, command)
	if err != nil {
		return agent.Result{}, err
	}
	var failure string
	switch ended := process.Await(ctx, timeout); {
	case !ended && ctx.Err() != nil:
		failure = agent.CutShort(ctx)
	case !ended:
		failure = fmt.Sprintf("Ended after %v. Give a longer timeout, or set background", timeout)
	case process.ExitCode() != 0:
		failure = process.Ending()
	}
	process.Kill()

	output := strings.TrimRight(process.TakeOutput(), "\n")
	switch {
	case failure != "":
		return agent.Errorf("%s", strings.TrimPrefix(output+"\n["+failure+".]", "\n")), nil
	case output == "":
		return agent.Textf("[Done, with no output.]"), nil
	}
	return agent.Textf("%s", output), nil
}

func (s *Service) runInBackground(ctx context.Context, command shell.Command) (agent.Result, error) {
	if err := s.processes.makeRoom(command.Session.ID); err != nil {
		return agent.Result{}, err
	}
	if effect := command.Effect; !command.Admission.ReadOnly {
		effect.Reach = command.Admission.Reach
		var err error
		if command.Recording, err = s.follow(ctx, command.Session, effect, s.shell.Traces(command)); err != nil {
			return agent.Result{}, err
		}
	}
	log := &recentOutput{}
	command.OnOutput = log.add
	process, err := s.shell.Start(ctx, command)
	if err != nil {
		command.EndRecording()
		return agent.Result{}, err
	}
	id := s.processes.add(command, process, log)
	return agent.Textf("Started in the background as process %d.", id), nil
}
