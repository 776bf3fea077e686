package agent

import (
	"context"
	"errors"
	"strings"

	"sidepocket/backend/core/message"
)

// Act takes an action that a module's code asks for as it takes a model's: past the gate, and within the hooks that let it be undone.
// A refusal is an error. Nothing is stored, so the result's secrets are the caller's to conceal.
func (l *Loop) Act(ctx context.Context, session Session, call message.Call, action Action) (Result, error) {
	aside := aside{session: session}
	r := &run{Loop: l, journal: aside, watcher: aside, hooks: l.Registry.Hooks()}
	admission, err := r.admitAction(ctx, session, call, action)
	if err != nil {
		return Result{}, err
	}
	if admission.Refusal != "" {
		return Result{}, errors.New("Not run: " + strings.TrimSpace(admission.Refusal+" "+admission.Advice))
	}
	done := func(bool) {}
	if action.Effect.Reach = admission.Reach; !admission.ReadOnly {
		if done, err = r.BeforeAction(ctx, action.Effect); err != nil {
			return Result{}, err
		}
	}
	if action.Hear != nil {
		action.Hear(admission)
	}
	result, err := contain("tool", func() (Result, error) { return action.Run(ctx) })
	done(err != nil || result.IsError)
	result.Admission, result.Admitted = admission, true
	return result, err
}

// aside is as much of a run as the hooks around an action reach.
type aside struct {
	Journal
	Watcher
	session Session
}

func (a aside) Session() Session         { return a.session }
func (aside) History() []message.Message { return nil }
func (aside) Status(string)              {}

func (aside) Append(message.Message) error {
	return errors.New("a message cannot be added in the middle of a call")
}
