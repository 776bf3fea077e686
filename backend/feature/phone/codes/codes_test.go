package codes

import (
	"context"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/phone/secret"
	"sidepocket/backend/testkit"
)

func newService(t *testing.T) Service {
	base := testkit.NewBase(t)
	gate := &guard.Gate{DB: base.DB, Events: base.Events, Notices: base.Notices, Clock: base.Clock, Registry: &agent.Registry{}}
	return Service{
		Sessions: &session.Store{Options: session.Options{Base: base.Base, Gate: gate, Registry: gate.Registry}},
		People:   &people.Service{Base: base.Base}, Secrets: secret.New(base.Settings, base.Clock),
	}
}

func ownersSession(id int64, kind string) agent.Session {
	return agent.Session{ID: id, Kind: kind, Mode: agent.Ask, Requester: agent.Owner, Trusted: true}
}

// ask has a task wait for a code.
func ask(t *testing.T, s Service, id int64) agent.Session {
	asking, ended := ownersSession(id, kinds.Task), make(chan struct{})
	go func(ctx context.Context) {
		defer close(ended)
		effect := agent.Effect{Kind: agent.Harmless, Question: &agent.Question{Kind: agent.Authorisation, Capability: "sms", Text: "Which code came?"}}
		_, _ = s.Sessions.Gate.Admit(ctx, asking, message.Call{}, effect, func() {})
	}(t.Context())
	t.Cleanup(func() { <-ended })
	testkit.Eventually(t, "the request", func() bool { return s.Sessions.Gate.Waiting(id) })
	return asking
}

func TestACodeAnswersItsRequestAndIsNeverAMessage(t *testing.T) {
	s, ctx := newService(t), t.Context()
	asking := ask(t, s, 1)
	testkit.Equal(t, [2]bool{s.begins(ctx, asking, "482"), s.begins(ctx, asking, "Use the other account")}, [2]bool{true, false})
	testkit.Equal(t, testkit.Must(s.take(ctx, asking, "Use the other account"))(t), "")
	testkit.Equal(t, testkit.Must(s.take(ctx, ownersSession(2, kinds.Folder), "482913"))(t), "")
	_, err := s.take(ctx, asking, "Was it 482913 or 771204?")
	testkit.Fault(t, err, fault.Invalid, "may hold the code")

	testkit.Contains(t, testkit.Must(s.take(ctx, asking, "482 913"))(t), "That answered the request.")
	testkit.Eventually(t, "the request to end", func() bool { return !s.Sessions.Gate.Waiting(1) })
	_, err = s.take(ctx, asking, "482913")
	testkit.Fault(t, err, fault.Invalid, "already gone to the phone")
	testkit.Equal(t, s.Redact(nil, "It was 482913."), "It was "+secret.Hidden+".")
}

func TestACodeIsNotGuessedBetweenTwoTasks(t *testing.T) {
	s := newService(t)
	ask(t, s, 1)
	second := ask(t, s, 2)
	_, err := s.take(t.Context(), ownersSession(3, kinds.Assistant), "482913")
	testkit.Fault(t, err, fault.Invalid, "Several tasks")
	testkit.Contains(t, testkit.Must(s.take(t.Context(), second, "482913"))(t), "That answered the request.")
	testkit.Equal(t, s.Sessions.Gate.Waiting(1), true)
}
