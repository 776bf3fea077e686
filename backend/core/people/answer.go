package people

import (
	"cmp"
	"context"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
)

// MayAnswer implements guard.Access.
func (s *Service) MayAnswer(ctx context.Context, id string, approval guard.Approval, answer guard.Answer) error {
	person, err := s.Get(ctx, id)
	if err = cmp.Or(err, s.CheckText(answer.Text), s.CheckText(answer.Note)); err != nil || person.Role == Owner {
		return err
	}
	ownersAlone := func(what string) error {
		return fault.New(fault.Refused, "Only the owner can %s.", what).Fix("They have been asked.")
	}
	question := approval.Effect.Question
	switch err := s.MayRead(ctx, id, approval.Session); {
	case Denied(err):
		return fault.New(fault.NotFound, "That approval is no longer waiting.")
	case err != nil:
		return err
	case person.Role == Viewer:
		return fault.New(fault.Refused, "A viewer can read, but not answer.").Fix("Ask the owner to make you a guest.")
	case answer.Scope != "":
		return ownersAlone("allow something for later")
	case answer.File != "":
		return ownersAlone("name a file on their computer")
	case !answer.Allow:
		return nil
	case question == nil || question.Kind == agent.Confirmation:
		return ownersAlone("allow this")
	case approval.Requester != id:
		return ownersAlone("answer for someone else's work")
	case question.Kind == agent.Inquiry:
		return nil
	case question.Capability == "permission" || question.Capability == "biometric" || question.Capability == "unlock" || question.Capability == "payment":
		return ownersAlone("authorise this")
	}
	return nil
}
