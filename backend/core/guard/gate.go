// Package guard is the one gate that every call passes: it applies the rules, asks a person where they say so,
// and remembers what that person granted.
package guard

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/core/message"
)

// Access says who may answer what.
type Access interface {
	// MayAnswer returns nil when a person may give that answer.
	MayAnswer(ctx context.Context, person string, approval Approval, answer Answer) error
}

// Gate implements agent.Gate.
type Gate struct {
	DB      *store.DB
	Events  *event.Bus
	Notices *notice.Service
	Clock   clock.Clock
	// Places holds the folders that are the same for every session. The modules' hooks add to it.
	Places   rules.Places
	Registry *agent.Registry
	// Access lets others than the owner answer. It may be nil.
	Access Access

	mu      sync.Mutex // guards waiting, and orders the events about it
	waiting []*question
}

type question struct {
	Approval
	answered chan agent.Answer
	// deciding lets one answer be tried at a time. It is taken before the gate's mu, and held while a grant is stored.
	deciding sync.Mutex
}

// PlacesFor gives the folders that the rules treat specially for work in dir.
func (g *Gate) PlacesFor(dir string) rules.Places {
	places := g.Places
	places.Folder = dir
	for _, hooks := range g.Registry.Hooks() {
		if hooks.Readable != nil {
			places.Skills = append(places.Skills, hooks.Readable(dir)...)
		}
		if hooks.Protected != nil {
			places.Instructions = append(places.Instructions, hooks.Protected(dir)...)
		}
	}
	return places
}

// Admit implements agent.Gate.
func (g *Gate) Admit(ctx context.Context, session agent.Session, call message.Call, effect agent.Effect, beforeAsking func()) (agent.Admission, error) {
	// Judging a glob over a huge folder takes a while, and Stop must not wait for it.
	judged := make(chan rules.Verdict, 1)
	go func() {
		var places rules.Places
		if rules.NeedsPlaces(effect) {
			places = g.PlacesFor(session.Folder)
		}
		if session.Person() == agent.Owner {
			judged <- rules.Judge(places, session.Mode, effect)
		} else {
			judged <- rules.JudgeGuest(places, session.Mode, effect)
		}
	}()
	var verdict rules.Verdict
	select {
	case verdict = <-judged:
	case <-ctx.Done():
		return agent.Admission{}, context.Cause(ctx)
	}

	effect.Reach = verdict.Reach
	for _, hooks := range g.Registry.Hooks() {
		if hooks.Loss != nil && verdict.Decision != rules.Block {
			loss, err := hooks.Loss(ctx, session, effect)
			if err != nil {
				return agent.Admission{}, err
			}
			verdict = verdict.Losing(loss)
		}
	}

	admission := agent.Admission{ReadOnly: verdict.ReadOnly, Reach: verdict.Reach, Access: verdict.Access}
	effect.Access, effect.Confined = verdict.Access, effect.Confined && !verdict.Access.Outside
	approval := Approval{
		ID: rand.Text(), Session: session.ID, Key: session.Key, Requester: session.Requester, Title: session.Title, Folder: session.Folder,
		Call: call, Summary: call.Summary(), Effect: effect, Reason: verdict.Reason, project: cmp.Or(g.Registry.Project(session.Folder), session.Folder),
	}
	if tried := triedBy(call, effect); tried != "" {
		approval.Midway, approval.Summary = true, safetext.Line(tried, 200)
	}
	personal, grantable := effect.Question, verdict.Grantable
	if personal != nil {
		approval.Reason, approval.Summary, grantable = personal.Text, safetext.Line(personal.Text, 200), personal.Always != ""
		approval.Midway = approval.Midway || personal.From != ""
	}
	if grantable && session.Trusted {
		if approval.Scopes = scopesOf(effect); effect.Kind == agent.Command && personal == nil {
			approval.Prefix = rules.Prefix(effect.Command)
		}
	}
	var err error
	switch {
	case verdict.Decision == rules.Block:
		admission.Refusal, admission.Advice = verdict.Reason, verdict.Advice
	case (verdict.Decision == rules.Ask || personal != nil) && !g.granted(ctx, approval):
		if !verdict.ReadOnly {
			beforeAsking()
		}
		if admission.Answer, err = g.ask(ctx, approval); personal == nil || personal.Kind == agent.Confirmation {
			admission.Refusal, admission.Advice = admission.Answer.Refusal, admission.Answer.Advice
		}
		admission.Approved = admission.Refusal == ""
	}
	return admission, err
}

// ask waits for a person.
func (g *Gate) ask(ctx context.Context, approval Approval) (agent.Answer, error) {
	q := &question{Approval: approval, answered: make(chan agent.Answer, 1)}
	need := " needs your approval: "
	if personal := q.Effect.Question; personal != nil {
		need = " needs you: "
		if personal.Timeout > 0 {
			q.Deadline = g.Clock.Now().Add(personal.Timeout).UnixMilli()
		}
	}
	topic := ApprovalTopic + "/" + q.ID
	g.Notices.Post(notice.Notice{Level: notice.Warning, Session: q.Session, Quiet: true, Topic: topic, Message: notice.Title(q.Title) + need + q.Summary})
	defer g.Notices.Withdraw(topic)
	g.mu.Lock()
	g.waiting = append(g.waiting, q)
	g.announce(q.Session)
	g.mu.Unlock()
	g.allowIfGranted(ctx, q.ID) // A grant may have come since Admit looked.
	if q.Deadline != 0 {
		limit := q.Effect.Question.Timeout
		lapse := time.AfterFunc(limit, func() { _ = g.Refuse(q.ID, fmt.Sprintf("nobody answered within %g seconds.", limit.Seconds())) })
		defer lapse.Stop()
	}

	select {
	case answer := <-q.answered:
		return answer, nil
	case <-ctx.Done():
		g.remove(q)
		return agent.Answer{}, context.Cause(ctx)
	}
}

// Answer decides an approval for a person. An answer that they may not give, or that cannot be used, is refused,
// and the approval goes on waiting.
func (g *Gate) Answer(ctx context.Context, person, id string, answer Answer) error {
	if err := g.mayAnswer(ctx, person, id, answer); err != nil {
		return err
	}
	return g.decide(id, func(approval Approval) (given agent.Answer, err error) {
		if asked := approval.Effect.Question; asked != nil && asked.From != "" {
			defer func() { given.By = person }()
		}
		if !answer.Allow {
			return denial(approval.Effect.Question, answer.Note), nil
		}
		given, err = supplied(approval.Effect.Question, answer)
		if kind := approval.Effect.Kind; (kind == agent.Network || kind == agent.Phone) && answer.Scope == "" && approval.Scopes != nil {
			answer.Scope = ScopeSession // One connection, or one tap, is seldom the last.
		}
		if err == nil && answer.Scope != "" {
			err = g.grant(approval, answer.Scope)
			// While this one still waits, so that no front puts the next to the person just to withdraw it.
			for _, other := range g.Approvals() {
				g.allowIfGranted(ctx, other.ID)
			}
		}
		return given, err
	})
}

// mayAnswer does not hold mu while Access reads the database, whose readers may be waiting for it.
func (g *Gate) mayAnswer(ctx context.Context, person, id string, answer Answer) error {
	switch q := g.find(id); {
	case q == nil:
		return errNotWaiting()
	case g.Access != nil:
		return g.Access.MayAnswer(ctx, person, q.Approval, answer)
	case person != agent.Owner:
		return fault.New(fault.Refused, "Only the owner can answer this.")
	}
	return nil
}

func errNotWaiting() error { return fault.New(fault.NotFound, "That approval is no longer waiting.") }

// Refuse denies an approval, and gives the model the reason.
func (g *Gate) Refuse(id, reason string) error {
	return g.decide(id, func(Approval) (agent.Answer, error) { return agent.Answer{Refusal: reason}, nil })
}

func (g *Gate) decide(id string, answer func(Approval) (agent.Answer, error)) error {
	q := g.find(id)
	if q == nil {
		return errNotWaiting()
	}
	q.deciding.Lock()
	defer q.deciding.Unlock()
	if g.find(id) == nil {
		return errNotWaiting()
	}
	given, err := answer(q.Approval)
	if err == nil {
		g.remove(q)
		q.answered <- given
	}
	return err
}

// find gives nil for an approval that does not wait.
func (g *Gate) find(id string) *question {
	g.mu.Lock()
	defer g.mu.Unlock()
	if index := slices.IndexFunc(g.waiting, func(q *question) bool { return q.ID == id }); index >= 0 {
		return g.waiting[index]
	}
	return nil
}

// Approvals lists the calls that wait, oldest first.
func (g *Gate) Approvals() []Approval {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.list()
}

// IsOpen reports whether an approval still waits.
func (g *Gate) IsOpen(id string) bool { return g.find(id) != nil }

// Waiting reports whether a session waits for a person.
func (g *Gate) Waiting(session int64) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.waiting, func(q *question) bool { return q.Session == session })
}

func (g *Gate) remove(q *question) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = slices.DeleteFunc(g.waiting, func(other *question) bool { return other == q })
	g.announce(q.Session)
}

func (g *Gate) announce(session int64) {
	g.Events.Publish(Changed{Session: session, Approvals: g.list()})
}

func (g *Gate) list() []Approval {
	approvals := make([]Approval, len(g.waiting))
	for i, q := range g.waiting {
		approvals[i] = q.Approval
	}
	return approvals
}
