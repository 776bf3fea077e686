package team

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/core/session/sessiondb"
)

const (
	// mostSpawns is how many subagents a session may start before a person must write.
	mostSpawns = 50
	maxName    = 60

	subagentDescription = "Hand a self-contained job to a subagent, which works in this folder at the same time and sees none of your history. " +
		"spawn returns at once, and the answer arrives later as a message: end your turn rather than waiting or polling. " +
		"send gives one more to do, stop ends its work, status lists them."
)

type subagentArgs struct {
	Action   string `json:"action" jsonschema:"spawn, send, stop or status"`
	Name     string `json:"name,omitempty" jsonschema:"A short name of your choice"`
	Message  string `json:"message,omitempty"`
	Model    string `json:"model,omitempty"`
	Thinking string `json:"thinking,omitempty" jsonschema:"A level no higher than yours"`
}

func (s *Service) subagentTool() agent.Tool {
	tool := agent.NewTool("subagent", subagentDescription, s.prepareSubagent)
	tool.Offered = func(session agent.Session) bool { return session.Relation != agent.Subagent }
	tool.Respec = func(agent.Session) agent.ToolSpec { return s.withModels(tool.ToolSpec) }
	return tool.For(kinds.Folder).Replayable()
}

// withModels names the models that the owner allows, and offers no choice while there are none.
func (s *Service) withModels(spec agent.ToolSpec) agent.ToolSpec {
	if allowed := s.Models.SubagentRefs(); len(allowed) > 0 {
		spec.Description += " model is yours unless you give one of: " + strings.Join(allowed, ", ") + "."
		return spec
	}
	spec.Description += " It uses your model, since the owner has listed no Models for subagents."
	var schema map[string]any
	_ = json.Unmarshal(spec.Schema, &schema) // It was inferred from a struct.
	properties, _ := schema["properties"].(map[string]any)
	delete(properties, "model")
	spec.Schema, _ = json.Marshal(schema)
	return spec
}

// A subagent has its parent's mode, so in Plan mode it only reads, and starting one is harmless.
func (s *Service) prepareSubagent(_ context.Context, call agent.Invocation, args subagentArgs) (agent.Action, error) {
	parent := call.Session
	switch strings.ToLower(strings.TrimSpace(args.Action)) {
	case "spawn":
		return agent.Action{Effect: agent.Effect{Kind: agent.Harmless}, Run: func(ctx context.Context) (agent.Result, error) {
			child, err := s.Spawn(ctx, parent, Request{Title: args.Name, Message: args.Message, Model: args.Model, Thinking: args.Thinking}, call.Key())
			result := agent.Textf("Started %s on %s. Its report will come as a message.", safetext.Quoted(child.Title, maxName), child.Settings.Model)
			result.Card = &message.Card{Kind: "subagent", Subject: strconv.FormatInt(child.ID, 10)}
			if fault.KindOf(err) == fault.NoModel || errors.Is(err, errNotListed) {
				result, err = agent.Errorf("%v", err), nil
				result.Card = &message.Card{Kind: "subagentModels"}
			}
			return result, err
		}}, nil
	case "send":
		return action(agent.Harmless, func(ctx context.Context) (string, error) {
			return "Sent. Its report will come as a message.", s.tell(ctx, parent, args, call.Key())
		}), nil
	case "stop":
		return action(agent.Harmless, func(ctx context.Context) (string, error) {
			child, err := s.subagent(ctx, parent.ID, args.Name)
			if err != nil {
				return "", err
			}
			return "Stopped.", s.Runner.End(child.ID)
		}), nil
	case "status":
		return action(agent.Harmless, func(ctx context.Context) (string, error) {
			children, err := s.subagents(ctx, parent.ID)
			var lines []string
			for _, child := range children {
				lines = append(lines, fmt.Sprintf("%s: %s, on %s", safetext.Quoted(child.Title, maxName), child.State, child.Settings.Model))
			}
			return cmp.Or(strings.Join(lines, "\n"), "There are no subagents."), err
		}), nil
	}
	return agent.Action{}, errors.New("the action is spawn, send, stop or status")
}

func (s *Service) subagents(ctx context.Context, parent int64) ([]session.Session, error) {
	children, err := s.Sessions.Children(ctx, parent)
	return slices.DeleteFunc(children, func(child session.Session) bool { return child.Relation != agent.Subagent }), err
}

// subagent finds the latest of a name.
func (s *Service) subagent(ctx context.Context, parent int64, name string) (session.Session, error) {
	children, err := s.subagents(ctx, parent)
	for _, child := range slices.Backward(children) {
		if strings.EqualFold(child.Title, safetext.Line(name, maxName)) {
			return child, nil
		}
	}
	return session.Session{}, cmp.Or(err, error(fault.New(fault.NotFound, "There is no subagent called %s.", safetext.Quoted(name, maxName)).Fix("Use status to list them.")))
}

func brief(parent agent.Session, key, text string) session.Post {
	return session.Post{Key: key, Sender: parent.Requester, Via: message.ViaParent, Source: parent.ID, Text: text, Env: parent.Env}
}

// Spawn starts a subagent and returns at once. The same key gives the same one.
func (s *Service) Spawn(ctx context.Context, parent agent.Session, request Request, key string) (session.Session, error) {
	post := brief(parent, fmt.Sprintf("spawn:%d:%s", parent.ID, key), request.Message)
	if earlier, err := sessiondb.Posted(ctx, s.DB, post.Key); err == nil {
		return s.Sessions.Get(ctx, earlier)
	}
	if parent.Relation == agent.Subagent {
		return session.Session{}, fault.New(fault.Refused, "A subagent has no subagents of its own.").Fix("Do this part yourself.")
	}
	settings, err := s.settingsFor(ctx, parent, request)
	if err != nil {
		return session.Session{}, err
	}
	children, err := s.subagents(ctx, parent.ID)
	if err != nil {
		return session.Session{}, err
	}
	// A name is how the parent tells its subagents apart.
	stem := cmp.Or(safetext.Line(request.Title, maxName-5), "subagent")
	post.Title = stem
	for n := 2; slices.ContainsFunc(children, func(child session.Session) bool { return strings.EqualFold(child.Title, post.Title) }); n++ {
		post.Title = fmt.Sprintf("%s-%d", stem, n)
	}
	post.Parent, post.Relation, post.MaxMode = parent.ID, agent.Subagent, parent.MaxModeFor(settings.Mode)
	spawns := allowance{root: parent.ID, prefix: "spawn:", most: mostSpawns, what: "new subagents", bySchedule: true}
	post.Within = func(tx *sql.Tx, made int64) error {
		return cmp.Or(spawns.check(tx, made), s.noteModel(tx, made, settings.Model))
	}
	receipt, err := s.Runner.Start(ctx, settings, post)
	if err != nil {
		return session.Session{}, err
	}
	return s.Sessions.Get(ctx, receipt.Session)
}

func (s *Service) tell(ctx context.Context, parent agent.Session, args subagentArgs, key string) error {
	child, err := s.subagent(ctx, parent.ID, args.Name)
	if err = cmp.Or(err, checkMessage(args.Message), s.checkModel(ctx, child.ID, true)); err != nil {
		return err
	}
	post := brief(parent, fmt.Sprintf("brief:%d:%s", parent.ID, key), args.Message)
	post.Steer, post.MaxMode = true, parent.MaxModeFor(child.Settings.Mode)
	post.Within = allowance{root: parent.ID, to: child.ID, prefix: "brief:", most: mostExchanges, what: "messages to this subagent", bySchedule: true}.check
	_, err = s.Runner.Send(ctx, child.ID, post)
	return err
}
