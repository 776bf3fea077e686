package tools

import (
	"context"
	"encoding/json"
	"sync"

	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/tools/mask"
)

// Known gives the secrets to mask in what any program prints for a session.
func (s *Service) Known(ctx context.Context, session agent.Session) secret.Set {
	return s.masks.For(ctx, session, mask.Call{Git: true})
}

// InPrompts gives the secrets to mask in a system prompt.
func (s *Service) InPrompts(ctx context.Context, session agent.Session) secret.Set {
	return s.masks.ForTurn(ctx, session)
}

// conceal masks the result of any tool. A command's output was masked as it came, but the command may have made new secrets.
func (s *Service) conceal(ctx context.Context, session agent.Session, call message.Call, result *agent.Result) {
	secrets := s.masks.For(ctx, session, s.describeCall(session, call, result.Admission))
	for i, part := range result.Parts {
		result.Parts[i].Text = secrets.Mask(part.Text)
	}
	result.Diff = secrets.Mask(result.Diff)
}

func (s *Service) describeCall(session agent.Session, call message.Call, admission agent.Admission) mask.Call {
	switch call.Name {
	case "read", "search", "write", "edit":
		return mask.Call{OpensNoKey: true, Access: admission.Access, Writes: admission.Reach.Writes}
	case "bash", "run_script":
		return mask.Command(call.Arguments, admission)
	case "process":
		var args processArgs
		_ = json.Unmarshal([]byte(call.Arguments), &args) // Then it names no process.
		for _, process := range s.processes.of(session.ID) {
			if process.id == args.ID {
				return mask.Command(process.command, process.admission)
			}
		}
	}
	return mask.Call{Git: true, Text: call.Arguments}
}

// masker looks for the session's secrets only when it is first used.
func (s *Service) masker(ctx context.Context, session agent.Session, allowed agent.Access) func(string) string {
	secrets := sync.OnceValue(func() secret.Set { return s.masks.For(ctx, session, mask.Call{Access: allowed}) })
	return func(text string) string { return secrets().Mask(text) }
}

// attach adds the files that a message mentions or brings, and masks all that is attached to it. What the person typed stays.
func (s *Service) attach(ctx context.Context, session agent.Session, posted *message.Message) error {
	s.expectPDFs(session.Folder)
	r := s.reader(s.masker(ctx, session, agent.Access{}))
	s.attachMentions(ctx, r, session, posted)
	err := s.readAttached(ctx, r, session, posted)
	for i, part := range posted.Parts {
		if part.Source != "" {
			posted.Parts[i].Text = r.Mask(part.Text)
		}
	}
	return err
}

// concealPrompt masks the system prompt, which holds files such as AGENTS.md.
func (s *Service) concealPrompt(ctx context.Context, session agent.Session, request *agent.Request) error {
	request.System = s.InPrompts(ctx, session).Mask(request.System)
	return nil
}
