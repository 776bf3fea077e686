package team

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
)

const linkDescription = "Work with peer sessions in this folder. start makes one and gives its address; send messages one; list shows the team. " +
	"A peer sees none of your history and does not report by itself: ask it to reply. End your turn rather than waiting."

type linkArgs struct {
	Action   string `json:"action" jsonschema:"start, send or list"`
	Title    string `json:"title,omitempty"`
	Message  string `json:"message,omitempty"`
	Model    string `json:"model,omitempty"`
	Thinking string `json:"thinking,omitempty"`
	To       string `json:"to,omitempty" jsonschema:"An address"`
	Steer    bool   `json:"steer,omitempty" jsonschema:"Deliver at its next pause, not after its run"`
}

func (s *Service) linkTool() agent.Tool {
	tool := agent.NewTool("team", linkDescription, func(_ context.Context, call agent.Invocation, args linkArgs) (agent.Action, error) {
		source, effect := call.Session.ID, agent.Arrange
		var run func(context.Context) (string, error)
		switch strings.ToLower(strings.TrimSpace(args.Action)) {
		case "start":
			if !s.startsPeers(call.Session) {
				return agent.Action{}, errors.New("the action is send or list")
			}
			run = func(ctx context.Context) (string, error) {
				link, err := s.Start(ctx, source, Request{Title: args.Title, Message: args.Message, Model: args.Model, Thinking: args.Thinking}, call.Key())
				return "Started. Its address is " + link.Address + ".", err
			}
		case "send":
			run = func(ctx context.Context) (string, error) {
				return "Sent.", s.Send(ctx, source, Message{To: args.To, Message: args.Message, Steer: args.Steer}, call.Key())
			}
		case "list":
			effect, run = agent.Harmless, func(ctx context.Context) (string, error) {
				list, err := s.List(ctx, source)
				return describeTeam(list), err
			}
		default:
			return agent.Action{}, errors.New("the action is start, send or list")
		}
		return action(effect, run), nil
	})
	// Whatever the setting, a session that is told an address to reply to needs a way to do so.
	tool.Offered = func(session agent.Session) bool { return s.startsPeers(session) || s.hasAddress(session.ID) }
	tool.Respec = func(session agent.Session) agent.ToolSpec {
		if s.startsPeers(session) {
			return s.withModels(tool.ToolSpec)
		}
		return replySpec
	}
	tool.Brief = &replySpec
	return tool.For(kinds.Folder, kinds.Assistant).Replayable()
}

var replySpec = agent.ToolSpec{Name: "team", Description: "Send a message to a linked session, such as a reply to one of its own.", Schema: agent.Object(
	agent.Field{Name: "action", Type: "string", Description: "send"},
	agent.Field{Name: "to", Type: "string", Description: "Its address"},
	agent.Field{Name: "message", Type: "string"},
)}

func (s *Service) startsPeers(session agent.Session) bool {
	return s.teamTool.Get() && session.Kind == kinds.Folder && session.Relation != agent.Subagent
}

func action(effect agent.EffectKind, run func(context.Context) (string, error)) agent.Action {
	return agent.Action{Effect: agent.Effect{Kind: effect}, Run: func(ctx context.Context) (agent.Result, error) {
		text, err := run(ctx)
		return agent.Textf("%s", text), err
	}}
}

func describeTeam(list []Linked) string {
	if len(list) == 0 {
		return "There are no linked sessions."
	}
	var lines []string
	for _, linked := range list {
		line := linked.Address
		if linked.Details != nil {
			line += fmt.Sprintf(": %s, busy: %t, archived: %t", safetext.Quoted(linked.Title, safetext.DefaultMax), linked.Busy, linked.Archived)
		}
		lines = append(lines, line)
	}
	return safetext.Fence("team", strings.Join(lines, "\n"))
}
