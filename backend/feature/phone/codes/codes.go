// Package codes is where sessions meet secrets: it hands a code that a person wrote as a message to the request
// that waits for it, and finds the passwords in a stored task.
package codes

import (
	"context"
	"slices"
	"strconv"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/phone/secret"
	"sidepocket/backend/feature/phone/task"
)

// Service holds the hooks.
type Service struct {
	Sessions *session.Store
	People   *people.Service
	Secrets  *secret.Keeper
}

// Module keeps codes out of messages and drafts.
func (s Service) Module() agent.Module {
	return agent.Module{Name: "codes", Hooks: agent.Hooks{TakeSecret: s.take, IsSecret: s.begins, HoldsSecret: s.hasPassword}}
}

// waiting lists the requests for a secret that words in a session may be meant for: a task's own, those of the tasks that it started, and for the Assistant
// or a session that has not started, any that the person sees.
func (s Service) waiting(ctx context.Context, to agent.Session, sender string) []guard.Approval {
	return slices.DeleteFunc(s.Sessions.Gate.Approvals(), func(a guard.Approval) bool {
		near := a.Session == to.ID || to.ID == 0 || to.Kind == kinds.Assistant
		if !near && secret.WantedBy(a.Effect.Question) {
			asker, _ := s.Sessions.Get(ctx, a.Session) // One that is gone has no parent.
			near = asker.Parent == to.ID
		}
		return !near || !secret.WantedBy(a.Effect.Question) || !s.People.Sees(ctx, sender, a.Session)
	})
}

// take answers a request with a text that is its secret, and says so. It refuses one that it can neither use nor let pass.
func (s Service) take(ctx context.Context, to agent.Session, text string) (reply string, err error) {
	sender := to.Requester
	waiting := s.waiting(ctx, to, sender)
	for _, approval := range waiting {
		code, doubtful := secret.ReadReply(approval.Effect.Question, text)
		switch {
		case doubtful:
			return "", fault.New(fault.Invalid, "This may hold the code or password that a task is waiting for, so it was not sent.").
				Fix("Give that in the request, or send a code by itself. If it is a message, reword it or send it afterwards.")
		case code == "":
			continue
		case len(waiting) > 1:
			return "", fault.New(fault.Invalid, "Several tasks are waiting for a code, so this was not sent.").Fix("Give it in the task that it is for.")
		}
		if err := s.Sessions.Gate.Answer(ctx, sender, approval.ID, guard.Answer{Allow: true, Secret: code}); err != nil {
			return "", err
		}
		s.Secrets.Learn(code) // At once, in case it is sent twice.
		return "That answered the request. It goes to the phone, and is neither stored nor shown to a model.", nil
	}
	return "", s.refuseLate(ctx, to, text)
}

// refuseLate keeps back a code whose request has been answered, has lapsed, or has not been put again since a restart.
func (s Service) refuseLate(ctx context.Context, to agent.Session, text string) error {
	code, _ := secret.ReadReply(&agent.Question{}, text)
	if code == "" || !slices.Contains([]string{kinds.Task, kinds.Assistant, kinds.Folder}, to.Kind) {
		return nil
	}
	if s.Secrets.Redact(code) == secret.Hidden {
		return fault.New(fault.Invalid, "That code has already gone to the phone, so it was not sent as a message.").Fix("If it is needed again, wait until a task asks.")
	}
	history := s.latest(ctx, to.ID)
	if to.Kind == kinds.Folder {
		history = s.latest(ctx, s.taskOfLastTurn(ctx, to.ID, history))
	}
	// The Assistant's chat speaks for a task while the last thing in it is that task's start or report.
	if to.Kind == kinds.Assistant && len(history) > 0 {
		var id int64
		if last := history[len(history)-1]; last.Report != nil {
			id = last.Report.Session
		} else if last.Result != nil && last.Result.Card != nil && last.Result.Card.Kind == "task" {
			id, _ = strconv.ParseInt(last.Result.Card.Subject, 10, 64) // The Assistant wrote it.
		}
		history = s.latest(ctx, id)
	}
	if task.StoppedAtCode(history) {
		return fault.New(fault.Invalid, "The request for a code is not waiting now, so this was not sent.").Fix("Retry or resume the task, and give the code when it asks.")
	}
	return nil
}

// taskOfLastTurn gives a folder session's newest task, if it has used the phone since the person last wrote, or else 0.
func (s Service) taskOfLastTurn(ctx context.Context, folder int64, history []message.Message) (id int64) {
	used := false
	for _, m := range history {
		used = m.Role != message.User && (used || (m.Result != nil && m.Result.Name == "phone"))
	}
	children, _ := s.Sessions.Children(ctx, folder) // A session that is gone has none.
	for _, child := range children {
		if used && child.Settings.Kind == kinds.Task {
			id = max(id, child.ID)
		}
	}
	return id
}

func (s Service) latest(ctx context.Context, id int64) []message.Message {
	view, _ := s.Sessions.Open(ctx, id, 0) // A session that is gone has none.
	return session.Messages(view.Page.Entries)
}

// begins reports whether take would not let the owner's draft pass, as it is or with more digits.
func (s Service) begins(ctx context.Context, to agent.Session, draft string) bool {
	waiting := s.waiting(ctx, to, agent.Owner)
	return slices.ContainsFunc([]string{draft, draft + "000"}, func(text string) bool {
		return s.refuseLate(ctx, to, text) != nil || slices.ContainsFunc(waiting, func(a guard.Approval) bool {
			code, doubtful := secret.ReadReply(a.Effect.Question, text)
			return code != "" || doubtful
		})
	})
}
