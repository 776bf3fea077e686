// Package guard is the one gate that every call passes: it applies the rules, asks a person where they say so,
// and remembers what that person granted.
package guard

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"

	"sidepocket/backend/agent"
	"sidepocket/backend/clock"
	"sidepocket/backend/event"
	"sidepocket/backend/fault"
	"sidepocket/backend/guard/rules"
	"sidepocket/backend/message"
	"sidepocket/backend/notice"
	"sidepocket/backend/store"
)

// ApprovalTopic marks the notice that an approval raises.
const ApprovalTopic = "approval"

// Approval is a call that waits for a person. It is not stored: the call is, and recovery asks again.
type Approval struct {
	ID      string `json:"id"`
	Session int64  `json:"session"`
	// Key is that of the message being worked on.
	Key string `json:"-"`
	// Title is the session's.
	Title  string       `json:"title"`
	Folder string       `json:"folder"`
	Call   message.Call `json:"call"`
	// Summary is the call in one line.
	Summary string       `json:"summary"`
	Effect  agent.Effect `json:"effect"`
	// Reason says, in plain words, why the gate asks.
	Reason string `json:"reason"`
	// Grantable is true when the person may allow this command for the session or the folder.
	Grantable bool `json:"grantable"`
}

// Answer is a person's decision on an approval.
type Answer struct {
	Allow bool `json:"allow"`
	// Scope is "" for this call alone, ScopeSession or ScopeFolder.
	Scope string `json:"scope"`
	// Note goes to the model with a denial.
	Note string `json:"note"`
}

// Changed is published when an approval of Session starts or ends. Approvals lists all that wait.
type Changed struct {
	Session   int64      `json:"session"`
	Approvals []Approval `json:"approvals"`
}

// EventName implements event.Event.
func (Changed) EventName() string { return "approvals" }

// Gate implements agent.Gate.
type Gate struct {
	DB      *store.DB
	Events  *event.Bus
	Notices *notice.Service
	Clock   clock.Clock
	// Places names the folders that the rules treat specially, for a session's folder.
	Places func(folder string) rules.Places

	mu      sync.Mutex // guards waiting, and orders the events about it
	waiting []*question
}

type question struct {
	Approval
	// refusal receives "" for yes.
	refusal chan string
}

// Admit implements agent.Gate.
func (g *Gate) Admit(ctx context.Context, session agent.Session, call message.Call, effect agent.Effect, beforeAsking func()) (agent.Admission, error) {
	// Judging a glob over a huge folder takes a while, and Stop must not wait for it.
	judged := make(chan rules.Verdict, 1)
	go func() { judged <- rules.Judge(g.Places(session.Folder), session.Mode, effect) }()
	var verdict rules.Verdict
	select {
	case verdict = <-judged:
	case <-ctx.Done():
		return agent.Admission{}, context.Cause(ctx)
	}

	admission := agent.Admission{ReadOnly: verdict.ReadOnly}
	verdict.Grantable = verdict.Grantable && session.Trusted
	var err error
	switch {
	case verdict.Decision == rules.Block:
		admission.Refusal = verdict.Reason
	case verdict.Decision == rules.Ask && (!verdict.Grantable || !g.granted(ctx, session, effect.Command)):
		beforeAsking()
		admission.Refusal, err = g.ask(ctx, session, call, effect, verdict)
	}
	return admission, err
}

// ask waits for a person, and returns "" for yes.
func (g *Gate) ask(ctx context.Context, session agent.Session, call message.Call, effect agent.Effect, verdict rules.Verdict) (string, error) {
	q := &question{refusal: make(chan string, 1), Approval: Approval{
		ID: rand.Text(), Session: session.ID, Key: session.Key, Title: session.Title, Folder: session.Folder,
		Call: call, Summary: call.Summary(), Effect: effect, Reason: verdict.Reason, Grantable: verdict.Grantable,
	}}
	g.Notices.Post(notice.Notice{Level: notice.Warning, Session: session.ID, Quiet: true, Topic: ApprovalTopic,
		Message: notice.Title(session.Title) + " needs your approval: " + q.Summary})
	g.mu.Lock()
	g.waiting = append(g.waiting, q)
	g.announce(session.ID)
	g.mu.Unlock()

	select {
	case refusal := <-q.refusal:
		return refusal, nil
	case <-ctx.Done():
		g.mu.Lock()
		defer g.mu.Unlock()
		g.remove(q)
		return "", context.Cause(ctx)
	}
}

// Answer decides an approval.
func (g *Gate) Answer(id string, answer Answer) error {
	if answer.Allow {
		return g.decide(id, answer.Scope, "")
	}
	if answer.Note == "" {
		return g.Refuse(id, "the person denied it. Do not try to get the same effect another way; ask them what they would prefer.")
	}
	return g.Refuse(id, "the person denied it, and said: "+answer.Note)
}

// Refuse denies an approval, and gives the model the reason.
func (g *Gate) Refuse(id, reason string) error { return g.decide(id, "", reason) }

func (g *Gate) decide(id, scope, refusal string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	index := slices.IndexFunc(g.waiting, func(q *question) bool { return q.ID == id })
	if index < 0 {
		return fault.New(fault.NotFound, "That approval is no longer waiting.")
	}
	q := g.waiting[index]
	if scope != "" {
		if err := g.grant(q.Approval, scope); err != nil {
			return err
		}
	}
	g.remove(q)
	q.refusal <- refusal
	return nil
}

// Approvals lists the calls that wait, oldest first.
func (g *Gate) Approvals() []Approval {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.list()
}

// Waiting reports whether a session waits for a person.
func (g *Gate) Waiting(session int64) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.waiting, func(q *question) bool { return q.Session == session })
}

func (g *Gate) remove(q *question) {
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
