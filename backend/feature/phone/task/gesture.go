package task

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
)

const (
	// staleAfter is the age from which a view is compared with a fresh screenshot before a gesture.
	staleAfter    = 5 * time.Second
	screenChanged = "the screen changed after you saw it"
)

// gesture is the arguments of a tool that acts on the phone.
type gesture interface {
	// aim checks the arguments against the screen that the model saw, and touches nothing.
	aim(view *screen.View) (move, error)
}

// move is a gesture that is ready to be made.
type move struct {
	// what names it for a question, as in `Tap “Pay”`, and done says afterwards what it did.
	what, done string
	perform    func(ctx context.Context, phone *android.Phone) error
	// sequence takes perform's place in a move that looks at the screen between its touches. It words what came of it.
	sequence func(ctx context.Context, p *policy) (string, error)
	// path is where the finger goes on the display, and target is the element that it aims at.
	path   []image.Point
	target *screen.Element
	// final marks what cannot be taken back. anywhere marks what does the same on every screen.
	final, anywhere bool
	// uncovers marks the closing of the keyboard in place of a tap.
	uncovers bool
	// routine is set in place of all this for the choice of one.
	routine int64
}

func (m move) acts() bool { return m.perform != nil || m.sequence != nil }

func (m move) mark(view *screen.View) routine.Mark {
	return routine.NewMark(view, m.target, len(m.path) == 1 && m.target == nil)
}

// policyWithView returns the policy of a call that was chosen for a screen.
func policyWithView(call agent.Invocation) (*policy, error) {
	p, _ := call.Policy.(*policy)
	if p == nil || p.view == nil {
		return nil, errors.New("the task was interrupted, and the screen may have changed since this was chosen")
	}
	return p, nil
}

func prepareGesture[G gesture](_ context.Context, call agent.Invocation, g G) (agent.Action, error) {
	p, err := policyWithView(call)
	if err != nil {
		return agent.Action{}, err
	}
	m, err := g.aim(p.view)
	p.move = m
	effect := agent.Effect{Kind: agent.Gesture}
	if m.final {
		effect.Question = p.confirmation(m)
	}
	return agent.Action{Effect: effect, Run: func(ctx context.Context) (agent.Result, error) {
		return p.act(ctx, m, func(phone *android.Phone) (string, error) {
			if m.sequence != nil {
				return m.sequence(ctx, p)
			}
			return m.done, m.perform(ctx, phone)
		})
	}}, err
}

// act does something to the phone if the screen is still the one that m was chosen for, and words what came of it.
func (p *policy) act(ctx context.Context, m move, work func(*android.Phone) (string, error)) (agent.Result, error) {
	refusal, err := p.recheck(ctx, m)
	switch {
	case ctx.Err() != nil:
		refusal = "the work was stopped"
	case errors.Is(err, android.ErrInputBlocked):
		return agent.Result{}, agent.Fatal(err)
	case adb.Lost(err):
		refusal = "the phone had dropped off"
	case err != nil:
		refusal = strings.TrimSuffix(err.Error(), ".")
	}
	if refusal != "" {
		return agent.Errorf("Not done: %s.", refusal), nil
	}
	done, err := work(p.Lease.Phone())
	return resultOf(ctx, done, err)
}

func resultOf(ctx context.Context, done string, err error) (agent.Result, error) {
	switch {
	case err == nil:
		return agent.Textf("%s", done), nil
	case ctx.Err() != nil:
		return agent.Result{}, err
	case errors.Is(err, android.ErrInputBlocked):
		return agent.Result{}, agent.Fatal(err)
	case errors.Is(err, adb.ErrAbsent):
		return agent.Errorf("Not done: the phone had dropped off."), nil
	case errors.Is(err, adb.ErrDropped):
		return agent.Errorf("The phone dropped off during this step, so it may or may not have happened. It was not repeated."), nil
	case errors.Is(err, android.ErrSilent):
		return agent.Errorf("The phone did not answer in time, so this may or may not have happened. It was not repeated."), nil
	}
	return agent.Errorf("Failed: %s.", strings.TrimSuffix(err.Error(), ".")), nil
}

// recheck says why a move must not be made now: the screen may have moved on while the model or the person was thinking.
func (p *policy) recheck(ctx context.Context, m move) (refusal string, err error) {
	if disturbed, err := p.Lease.AwaitTurn(ctx); disturbed || err != nil {
		return "the person took over the phone, or wrote to you, meanwhile", err
	}
	same := true
	p.wasAgreed = nil
	switch {
	case m.final: // A changed price is too small for a picture to show, so the elements are read again.
		var now *screen.View
		if now, err = p.readScreenUnlocked(ctx); err == nil {
			var target *screen.Element
			target, same = m.mark(p.view).Match(now)
			same = same && !now.Locked && (target == nil || target.Bounds == m.target.Bounds) && slices.Equal(amounts(now), amounts(p.view))
			if change := p.amountChange(now, m); change != "" {
				return screenChanged + change, nil
			}
		}
	case p.repeats != nil && p.view.Recalled && p.Clock.Now().Sub(p.seenAt) < justNow:
	case !m.anywhere:
		// Never twice in a row by the picture, or a carousel would hold off a slow model for ever.
		byPicture := p.Clock.Now().Sub(p.seenAt) > staleAfter && !p.outrun
		same, err = p.Lease.Phone().StillShows(ctx, p.view, byPicture)
		p.outrun = !same
	}
	if !same {
		return screenChanged, err
	}
	return "", err
}
