// Package agent is the one loop behind every session: ask a model, gate a call, run it, record it.
// It knows no provider, database, front or tool by name.
package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/message"
)

// ErrStopped is the cancellation cause when a person stops a run. Any other cause suspends the run:
// it is left as a crash would leave it, and can go on later.
var ErrStopped = errors.New("stopped")

// Journal is a session's durable state. What it has acknowledged survives a crash.
type Journal interface {
	// Session returns the current settings, which a person may change during a run.
	Session() Session
	History() []message.Message
	// Append stores a message. A Tool message also clears StartedCall.
	Append(message.Message) error
	// StartCall records that a call is about to have its effect.
	StartCall(id string) error
	// StartedCall is the call that began and has no result, if any.
	StartedCall() string
	// TakeSteers moves the waiting steering messages into the history.
	TakeSteers() error
	Meter
}

// Meter allows model requests, and records what they used.
type Meter interface {
	// Admit fails with a fault.Limit when no request may start, or go on. pending is the cost of a reply so far.
	// Under a limit it also refuses a model with no price.
	Admit(ctx context.Context, model ModelInfo, pending int64) error
	Spend(model ModelInfo, usage Usage) error
}

// Watcher hears of progress that is not stored.
type Watcher interface {
	Delta(Delta)
	Output(callID, chunk string)
	Status(text string)
	// Retrying voids the deltas so far: a new attempt begins at the given time.
	Retrying(reason string, at time.Time)
}

// Loop runs sessions.
type Loop struct {
	Registry *Registry
	Gate     Gate
	Clock    clock.Clock
}

// run is one session's work on one message.
type run struct {
	*Loop
	journal Journal
	watcher Watcher
	model   Model
	policy  Policy
	tools   []Tool
	hooks   []Hooks
	// window is the model's, or less after an overflow.
	window  int
	refused refusals
}

func (r *run) Session() Session               { return r.journal.Session() }
func (r *run) History() []message.Message     { return r.journal.History() }
func (r *run) Append(m message.Message) error { return r.journal.Append(m) }
func (r *run) Status(text string)             { r.watcher.Status(text) }

// Run continues a session from wherever its journal stands, until its policy says that it has ended.
// Unless the run is suspended or the journal fails, every call has its result when Run returns.
func (l *Loop) Run(ctx context.Context, model Model, journal Journal, watcher Watcher) (Outcome, error) {
	r := &run{Loop: l, journal: journal, watcher: watcher, model: model, window: model.Info().Window}
	outcome, err := contain("run", func() (Outcome, error) { return r.work(ctx) })
	if err == nil {
		return outcome, nil
	}
	if cause := context.Cause(ctx); cause != nil {
		if err = cause; !errors.Is(cause, ErrStopped) {
			return Outcome{}, cause
		}
	}
	if closeErr := AbandonCalls(journal); closeErr != nil {
		return Outcome{}, closeErr
	}
	return Outcome{}, err
}

func (r *run) work(ctx context.Context) (Outcome, error) {
	if err := r.begin(ctx); err != nil {
		return Outcome{}, err
	}
	defer r.close()
	for {
		if err := r.settleAll(ctx); err != nil {
			return Outcome{}, err
		}
		if outcome := r.policy.Ended(r.journal.History()); outcome != nil {
			if goesOn, err := r.yield(ctx, *outcome); err != nil || !goesOn {
				return *outcome, err
			}
		}
		if err := context.Cause(ctx); err != nil {
			return Outcome{}, err
		}
		if err := r.journal.TakeSteers(); err != nil {
			return Outcome{}, err
		}
		if err := r.step(ctx); err != nil {
			return Outcome{}, err
		}
	}
}

func (r *run) begin(ctx context.Context) error {
	session := r.journal.Session()
	kind, err := r.Registry.Kind(session.Kind)
	if err != nil {
		return err
	}
	setup, err := r.Registry.Setup(ctx, session)
	if err != nil {
		return err
	}
	r.tools, r.hooks, setup.Model, setup.Status = setup.Tools, r.Registry.Hooks(), r.model.Info(), r.watcher.Status
	setup.Model.Window, setup.Overflowed = r.window, r.refused.count > 0
	setup.Facts = r.facts
	policy, err := kind.Begin(ctx, setup)
	if err == nil {
		r.policy = policy
	}
	return err
}

func (r *run) facts(ctx context.Context, now Moment) (facts []Fact) {
	session := r.journal.Session()
	for _, hooks := range r.hooks {
		if hooks.Facts != nil {
			facts = append(facts, hooks.Facts(ctx, session, now)...)
		}
	}
	return facts
}

func (r *run) close() {
	if r.policy != nil {
		r.policy.Close()
		r.policy = nil
	}
}

// step gets one reply, from the model or from the policy itself, and stores it.
func (r *run) step(ctx context.Context) error {
	for _, hooks := range r.hooks {
		if hooks.BeforeStep != nil {
			if err := hooks.BeforeStep(ctx, r); err != nil {
				return err
			}
		}
	}
	for {
		if done, err := r.ask(ctx); done || err != nil {
			return err
		}
	}
}

// ask makes one request. It is not done when the policy needs a further one for the same step.
func (r *run) ask(ctx context.Context) (done bool, err error) {
	request, err := r.policy.Request(ctx, r.journal.History())
	if err != nil {
		return false, err
	}
	session := r.journal.Session()
	if request.Decided != nil {
		return true, r.store(session, r.policy.Read(*request.Decided), false)
	}
	request.Thinking = session.Thinking
	for _, hooks := range r.hooks {
		if hooks.BeforeRequest != nil {
			if err := hooks.BeforeRequest(ctx, session, &request); err != nil {
				return false, err
			}
		}
	}
	if err := r.Registry.BeforeSend(ctx, session, &request); err != nil {
		return false, err
	}
	reply, err := Caller{Model: r.model, Meter: r.journal, Watcher: r.watcher, Clock: r.Clock}.Ask(ctx, request)
	if fault.KindOf(err) == fault.Overflow {
		if again, err := r.makeRoom(ctx, request); again {
			return true, err
		}
	}
	if err != nil {
		return false, err
	}
	answer := r.policy.Read(reply)
	if answer.Role == "" {
		return false, nil
	}
	if answer.Model = r.model.Info().Ref; answer.Role == message.Assistant {
		r.refused = refusals{}
	}
	return true, r.store(session, answer, reply.CutOff)
}

func (r *run) store(session Session, answer message.Message, cutOff bool) error {
	r.vetCalls(answer, cutOff)
	if err := r.journal.Append(answer); err != nil {
		return err
	}
	for _, hooks := range r.hooks {
		if hooks.AfterReply != nil {
			hooks.AfterReply(session, r.journal.History())
		}
	}
	return nil
}

// vetCalls gives each call an id of its own, since some servers send none or repeat one,
// and rejects the calls of a reply that was cut off.
func (r *run) vetCalls(answer message.Message, cutOff bool) {
	used := map[string]bool{"": true}
	for _, earlier := range r.journal.History() {
		if earlier.Result != nil {
			used[earlier.Result.CallID] = true
		}
	}
	for _, part := range answer.Parts {
		call := part.Call
		if call == nil {
			continue
		}
		if used[call.ID] {
			call.ID = "call_" + rand.Text()[:16]
		}
		used[call.ID] = true
		if cutOff && call.Rejected == "" {
			call.Rejected = "the reply hit the output limit, so the arguments may be incomplete. Do the work in smaller steps"
		}
	}
}
