package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sidepocket/backend/core/message"
)

const (
	outcomeUnknown = "This call was interrupted, so its outcome is unknown. It was not repeated. Check what happened before you try it again."
	neverRan       = "Not run: the work ended before this call began."

	minBudget, maxBudget = 2 << 10, 50 << 10
)

// start admits a call and sets it going. What it returns waits for it, and stores its one result. An error of either ends the run.
func (r *run) start(ctx context.Context, call message.Call, running *sync.WaitGroup) (func() error, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	index := slices.IndexFunc(r.tools, func(tool Tool) bool { return tool.Name == call.Name })
	if r.journal.StartedCall() == call.ID && (index < 0 || !r.tools[index].ReplaySafe) {
		return func() error { return record(r.journal, call, Errorf(outcomeUnknown)) }, nil
	}

	session := r.journal.Session()
	action, err := r.prepare(ctx, session, index, &call)
	if err != nil {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return func() error {
			return errors.Join(r.recordConcealed(ctx, session, call, Errorf("Not run: %s.", strings.TrimSuffix(err.Error(), "."))), ifFatal(err))
		}, nil
	}
	admission, err := r.admitAction(ctx, session, call, action)
	if err != nil {
		return nil, err
	}
	if admission.Refusal != "" {
		return func() error {
			return record(r.journal, call, Errorf("Not run: %s", strings.TrimSpace(admission.Refusal+" "+admission.Advice)))
		}, nil
	}
	done := func(bool) {}
	if action.Effect.Reach = admission.Reach; !admission.ReadOnly {
		if done, err = r.BeforeAction(ctx, action.Effect); err != nil {
			return nil, err
		}
	}
	if err = context.Cause(ctx); err == nil {
		err = r.journal.StartCall(call.ID)
	}
	if err != nil {
		done(true)
		return nil, err
	}

	if action.Hear != nil {
		action.Hear(admission)
	}
	var result Result
	ran := make(chan error, 1)
	running.Go(func() {
		var err error
		result, err = contain("tool", func() (Result, error) { return action.Run(ctx) })
		ran <- err
	})
	return func() error {
		err := <-ran
		done(err != nil || result.IsError)
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			result = Errorf("%v", err)
		}
		if !result.Admitted {
			result.Admission = admission
		}
		for _, hooks := range r.hooks {
			if hooks.AfterTool != nil {
				hooks.AfterTool(ctx, session, call, &result)
			}
		}
		return errors.Join(r.recordConcealed(ctx, session, call, result), ifFatal(err))
	}, nil
}

func (r *run) recordConcealed(ctx context.Context, session Session, call message.Call, result Result) error {
	for _, hooks := range r.hooks {
		if hooks.Conceal != nil {
			hooks.Conceal(ctx, session, call, &result)
		}
	}
	return record(r.journal, call, result)
}

// admitAction has a doubted handover confirmed before any question of the action's own.
func (r *run) admitAction(ctx context.Context, session Session, call message.Call, action Action) (Admission, error) {
	for _, hooks := range r.hooks {
		if hooks.Doubt == nil || action.Handover == nil {
			continue
		}
		doubt, err := hooks.Doubt(ctx, session)
		if err != nil {
			return Admission{}, err
		}
		if doubt == "" {
			continue
		}
		effect := action.Effect
		effect.Question = &Question{Kind: Confirmation, Text: action.Handover.Question + " " + doubt, Subject: action.Handover.Words}
		if admission, err := r.admit(ctx, session, call, effect); err != nil || admission.Refusal != "" || action.Effect.Question == nil {
			return admission, err
		}
	}
	return r.admit(ctx, session, call, action.Effect)
}

func (r *run) admit(ctx context.Context, session Session, call message.Call, effect Effect) (Admission, error) {
	return r.Gate.Admit(ctx, session, call, effect, func() {
		for _, hooks := range r.hooks {
			if hooks.BeforeAsking != nil {
				hooks.BeforeAsking(ctx, session, effect)
			}
		}
	})
}

func (r *run) Admit(ctx context.Context, call message.Call, effect Effect) (Admission, error) {
	return r.admit(ctx, r.journal.Session(), call, effect)
}

func (r *run) BeforeAction(ctx context.Context, effect Effect) (Done, error) {
	var begun []Done
	done := func(failed bool) {
		for _, each := range begun {
			each(failed)
		}
	}
	for _, hooks := range r.hooks {
		if hooks.BeforeAction == nil {
			continue
		}
		each, err := hooks.BeforeAction(ctx, r, effect)
		if err != nil {
			done(true)
			return nil, err
		}
		begun = append(begun, each)
	}
	return done, nil
}

// prepare turns a call into an action, or says why it cannot run. index is -1 for an unknown tool.
func (r *run) prepare(ctx context.Context, session Session, index int, call *message.Call) (Action, error) {
	if call.Rejected != "" {
		return Action{}, errors.New(call.Rejected)
	}
	if index < 0 {
		return Action{}, fmt.Errorf("there is no tool called %q; call one of the tools that you were given", call.Name)
	}
	for _, hooks := range r.hooks {
		if hooks.BeforeTool != nil {
			if err := hooks.BeforeTool(ctx, session, call); err != nil {
				return Action{}, err
			}
		}
	}
	tool := r.tools[index]
	arguments, err := tool.Validate(call.Arguments)
	if err != nil {
		return Action{}, err
	}
	id := call.ID
	invocation := Invocation{
		Session: session, CallID: id, Policy: r.policy, History: r.journal.History(), Compact: r.model.Info().Compact,
		// A byte for each token of the window is about a quarter of it. The calls of a reply share that, or the request
		// would cut results that count as seen.
		Budget: min(max(r.window/callsInStep(r.journal.History()), minBudget), maxBudget),
		Output: func(chunk string) { r.watcher.Output(id, chunk) },
	}
	return contain("tool", func() (Action, error) { return tool.Prepare(ctx, invocation, arguments) })
}

func callsInStep(history []message.Message) int {
	for _, m := range slices.Backward(history) {
		if m.Role == message.Assistant {
			return max(len(m.Calls()), 1)
		}
	}
	return 1
}

// CutShort says why a call whose context has ended did not finish. In brackets, as its result's last line, it tells the fronts that it did not fail.
func CutShort(ctx context.Context) string {
	if errors.Is(context.Cause(ctx), ErrStopped) {
		return "Stopped before it finished"
	}
	return "Interrupted before it finished"
}

// AbandonCalls gives a result to each call that an ended run left without one.
func AbandonCalls(journal Journal) error {
	for _, call := range message.Unanswered(journal.History()) {
		result := Errorf(neverRan)
		if journal.StartedCall() == call.ID {
			result = Errorf(outcomeUnknown)
		}
		if err := record(journal, call, result); err != nil {
			return err
		}
	}
	return nil
}

func record(journal Journal, call message.Call, result Result) error {
	return journal.Append(message.Message{
		Role:   message.Tool,
		Parts:  result.Parts,
		Seen:   result.Seen,
		Result: &message.Result{CallID: call.ID, Name: call.Name, IsError: result.IsError, Diff: result.Diff, Card: result.Card},
	})
}

func ifFatal(err error) error {
	if fatal, ok := errors.AsType[fatalError](err); ok {
		return fatal.error
	}
	return nil
}

// contain turns a panic into an error. It would otherwise end every session, and again at each recovery.
func contain[T any](what string, work func() (T, error)) (result T, err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("the %s crashed: %v", what, panicked)
		}
	}()
	return work()
}
