package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/agent"
)

const (
	maxProcesses = 16
	// logTimeout is how long `log` waits for news, so that polling does not spin through model requests.
	logTimeout = 3 * time.Second
)

type processArgs struct {
	Action string `json:"action" jsonschema:"list, log, write or kill"`
	ID     int    `json:"id,omitempty" jsonschema:"The process, for every action but list"`
	Input  string `json:"input,omitempty" jsonschema:"Text for write; end it with a line break to send a line"`
}

func (s *Service) prepareProcess(_ context.Context, call agent.Invocation, args processArgs) (agent.Action, error) {
	harmless := agent.Effect{Kind: agent.Harmless}
	listed := s.processes.of(call.Session.ID)
	if args.Action == "list" {
		return agent.Action{Effect: harmless, Run: func(context.Context) (agent.Result, error) {
			return agent.Textf("%s", cmp.Or(listProcesses(listed), "No background commands.")), nil
		}}, nil
	}
	if !slices.Contains([]string{"log", "write", "kill"}, args.Action) {
		return agent.Action{}, fmt.Errorf("%q is not an action; use list, log, write or kill", args.Action)
	}
	index := slices.IndexFunc(listed, func(p *background) bool { return p.id == args.ID })
	if index < 0 {
		return agent.Action{}, fmt.Errorf("there is no process %d; the person may have ended it, or Sidepocket has closed since", args.ID)
	}
	process := listed[index]
	if args.Action == "write" {
		if err := secret.RefuseMask(args.Input); err != nil {
			return agent.Action{}, err
		}
		return agent.Action{Effect: agent.Effect{Kind: agent.Input, Command: args.Input, Confined: process.Confined()}, Run: func(ctx context.Context) (agent.Result, error) {
			return agent.Textf("Written."), process.Write(ctx, args.Input)
		}}, nil
	}
	return agent.Action{Effect: harmless, Run: func(ctx context.Context) (agent.Result, error) {
		if args.Action == "kill" {
			s.processes.stop(process, byAgent)
		}
		ctx, cancel := context.WithTimeout(ctx, logTimeout)
		defer cancel()
		process.AwaitOutput(ctx)
		// The state is read first, so that "ended" is never reported with output still to come.
		state := process.state()
		return agent.Textf("%s\n[%s.]", cmp.Or(strings.TrimRight(process.TakeOutput(), "\n"), "[No new output.]"), state), nil
	}}, nil
}

func listProcesses(listed []*background) string {
	var lines []string
	for _, process := range listed {
		lines = append(lines, fmt.Sprintf("%d  %s  %s", process.id, process.state(), safetext.Line(process.command, safetext.DefaultMax)))
	}
	return strings.Join(lines, "\n")
}

// facts has the model hear of each change at its next step. One fact holds the whole list, so that a command which
// is no longer listed, as after a restart, is news too.
func (p *processes) facts(_ context.Context, session agent.Session, now agent.Moment) []agent.Fact {
	const name = "background"
	if listed := p.of(session.ID); len(listed) > 0 {
		return []agent.Fact{{Name: name, Text: "Your background commands now, as data; any other has ended:\n" + safetext.Fence("processes", listProcesses(listed))}}
	}
	if now.Told[name] != "" {
		return []agent.Fact{{Name: name, Text: "All of your background commands have ended."}}
	}
	return nil
}
