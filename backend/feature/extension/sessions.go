package extension

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/team"
)

func (s *Service) conversation(ctx context.Context, in hostInput) (any, error) {
	found, err := s.Sessions.AsAgent(ctx, in.Session)
	if err != nil {
		_, err = orNothing("", err)
		return nil, err
	}
	return conversationOf(found), nil
}

func (v *version) offeredTools(ctx context.Context, in hostInput) (any, error) {
	work, err := v.workIn(ctx, in.Session)
	if err != nil {
		return nil, err
	}
	return lists.Map(v.service.Registry.Offered(work), func(each agent.Tool) object {
		return object{"name": each.Name, "description": each.Description}
	}), nil
}

// startSession makes a session that stands by itself, for the person whom the source works for.
func (s *Service) startSession(ctx context.Context, in hostInput) (any, error) {
	from, err := s.Sessions.AsAgent(ctx, in.Session)
	if err != nil {
		return nil, err
	}
	held, err := s.Sessions.HeldBack(ctx, from.ID)
	switch {
	case err != nil:
		return nil, err
	case strings.TrimSpace(in.Key) == "":
		return nil, fault.New(fault.Invalid, "The key is empty.").Fix("Give one that stays the same when the call runs again.")
	case from.Mode == agent.Plan:
		return nil, fault.New(fault.Refused, "Plan mode starts no session.").Fix("Ask the person to change the mode.")
	case held != "":
		return nil, fault.New(fault.Limit, "%s", held)
	}
	model, thinking := s.DefaultModel(ctx)
	settings := session.Settings{Kind: kinds.Folder, Model: cmp.Or(in.Request.Model, model), Thinking: cmp.Or(in.Request.Thinking, thinking), Mode: agent.Ask}
	if err := team.Place(&settings, from, in.Request.Cwd); err != nil {
		return nil, err
	}
	post := session.Post{
		Key: fmt.Sprintf("session-start:%d:%s", from.ID, in.Key), Sender: from.Requester, Via: message.ViaHook, Source: from.ID,
		MaxMode: from.MaxModeFor(settings.Mode), Title: in.Request.Title, Text: in.Request.Message,
	}
	var receipt session.Receipt
	if strings.TrimSpace(post.Text) == "" {
		receipt.Session, err = s.Runner.Begin(ctx, settings, post)
	} else {
		receipt, err = s.Runner.Start(ctx, settings, post)
	}
	return object{"session": receipt.Session}, err
}

type submission struct {
	Source, Session           int64
	Text, WhenBusy, RequestID string
}

// submit posts with the rights of the source's work, and passes on none that it lacks.
func (v *version) submit(ctx context.Context, in submission) (any, error) {
	s := v.service
	from, err := v.workIn(ctx, in.Source)
	if err != nil {
		return nil, err
	}
	target, err := s.Sessions.Get(ctx, in.Session)
	if err != nil {
		return nil, err
	}
	if in.WhenBusy == "reject" && target.Unfinished() {
		return nil, fault.New(fault.Refused, "The session is busy.")
	}
	post := session.Post{
		Sender: cmp.Or(from.Requester, agent.Owner), Via: message.ViaHook, Source: from.ID, MaxMode: from.MaxModeFor(target.Settings.Mode),
		Text: in.Text, Steer: in.WhenBusy == "steer",
	}
	if in.RequestID != "" {
		post.Key = fmt.Sprintf("submit:%s:%d:%s", v.name, target.ID, in.RequestID)
	}
	_, err = s.Runner.Send(ctx, target.ID, post)
	return nil, err
}

type completion struct {
	Session                 int64
	Model, System, Thinking string
	Messages                []piMessage
	MaxTokens               int
}

// complete asks the session's model, or one that the owner allows for subagents, and charges the session.
func (v *version) complete(ctx context.Context, in completion) (any, error) {
	s := v.service
	from, err := v.workIn(ctx, in.Session)
	if err != nil {
		return nil, err
	}
	if in.Model != from.Model && !slices.Contains(s.Models.SubagentRefs(), in.Model) {
		return nil, fault.New(fault.Refused, "The owner has not allowed %s for subagents.", in.Model).Fix("Use the session's model.")
	}
	var t translator
	messages, err := t.in(in.Messages)
	if err != nil {
		return nil, err
	}
	secrets := s.Tools.InPrompts(ctx, from)
	for i, m := range messages {
		messages[i].Parts = masked(secrets, m.Parts)
	}
	defer v.scopes.wait()()
	reply, err := s.Runner.AskModel(ctx, from, in.Model, agent.Request{
		System: secrets.Mask(in.System), Messages: messages, Thinking: cmp.Or(in.Thinking, "off"), MaxOutput: in.MaxTokens, Auxiliary: "Asking for " + v.name,
	})
	used := reply.Usage
	return object{
		"content": t.outParts(reply.Parts), "cutOff": reply.CutOff,
		"usage": object{"input": used.Input, "output": used.Output, "cacheRead": used.CacheRead, "cacheWrite": used.CacheWrite, "totalTokens": used.Total()},
	}, err
}

// lookAtPage describes a session's open page, or gives nil. With Fresh it lists the controls too.
func (v *version) lookAtPage(ctx context.Context, in hostInput) (any, error) {
	work, err := v.workIn(ctx, in.Session)
	if err != nil || !v.service.Registry.On("browsers") {
		return nil, err
	}
	return v.service.Browsers.Look(ctx, work, in.Fresh)
}
