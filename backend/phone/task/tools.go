package task

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"sidepocket/backend/agent"
	"sidepocket/backend/phone/adb"
	"sidepocket/backend/phone/android"
	"sidepocket/backend/phone/screen"
)

// The tools that the policy knows by name.
const (
	tapTool        = "tap"
	tapElementTool = "tap_element"
	typeTool       = "type_text"
	waitTool       = "wait"
	finishTool     = "finish"
)

const (
	defaultWait = time.Second
	longestWait = time.Minute
	// staleAfter is the age from which a view is compared with a fresh screenshot before a gesture.
	staleAfter = 5 * time.Second
)

// Tools lists the tools of a task.
func Tools() []agent.Tool {
	var tools []agent.Tool
	for _, each := range gestureTools() {
		tools = append(tools, each.For(agent.TaskKind))
	}
	wait := agent.NewTool(waitTool, "Let time pass, for a screen that is loading.", prepareWait)
	wait.Polls = true
	finish := agent.NewTool(finishTool, "End the task and tell the person the result.", prepareFinish)
	return append(tools, wait.For(agent.TaskKind).Replayable(), finish.For(agent.TaskKind).Replayable())
}

// noted is part of every tool's arguments.
type noted struct {
	Note string `json:"note,omitempty" jsonschema:"A finding to keep for the rest of the task"`
}

// gesture is the arguments of a tool that acts on the phone.
type gesture interface {
	// aim checks the arguments against the screen that the model saw, and touches nothing.
	aim(view *screen.View) (move, error)
}

// move performs a gesture and says in a sentence what it did.
type move func(ctx context.Context, phone *android.Phone) (string, error)

func prepareGesture[G gesture](_ context.Context, call agent.Invocation, g G) (agent.Action, error) {
	p, _ := call.Policy.(*policy)
	if p == nil || p.view == nil {
		return agent.Action{}, errors.New("the task was interrupted, and the screen may have changed since this was chosen")
	}
	perform, err := g.aim(p.view)
	return agent.Action{Effect: agent.Effect{Kind: agent.Gesture}, Run: func(ctx context.Context) (agent.Result, error) {
		if _, anywhere := any(g).(launchArgs); !anywhere {
			if refusal, err := p.recheck(ctx); refusal != "" || err != nil {
				return agent.Errorf("Not done: %s.", refusal), err
			}
		}
		done, err := perform(ctx, p.Lease.Phone())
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
	}}, err
}

// recheck says why a gesture must not be made now: the screen may have moved on while the model was thinking.
func (p *policy) recheck(ctx context.Context) (refusal string, err error) {
	// Never twice in a row by the picture, or a carousel would hold off a slow model for ever.
	byPicture := p.Clock.Now().Sub(p.seenAt) > staleAfter && !p.outrun
	same, err := p.Lease.Phone().StillShows(ctx, p.view, byPicture)
	p.outrun = !same
	switch {
	case ctx.Err() != nil:
		return "the work was stopped", nil
	case errors.Is(err, android.ErrInputBlocked):
		return "", agent.Fatal(err)
	case adb.Lost(err):
		return "the phone had dropped off", nil
	case err != nil:
		return strings.TrimSuffix(err.Error(), "."), nil
	case !same:
		return "the screen changed after you saw it", nil
	}
	return "", nil
}

type waitArgs struct {
	DurationMs int `json:"durationMs,omitempty" jsonschema:"1000 unless given, at most 60000"`
	noted
}

func prepareWait(_ context.Context, call agent.Invocation, args waitArgs) (agent.Action, error) {
	p, ok := call.Policy.(*policy)
	if !ok {
		return agent.Action{}, fmt.Errorf("%s works only in a phone task", waitTool)
	}
	return agent.Action{Effect: agent.Effect{Kind: agent.Harmless}, Run: func(ctx context.Context) (agent.Result, error) {
		duration := milliseconds(args.DurationMs, defaultWait, longestWait)
		result := agent.Textf("Waited %g s.", duration.Seconds())
		if p.problem != "" {
			result = agent.Errorf("Waited, because the reply could not be used: %s.", p.problem)
		}
		return result, p.Clock.Sleep(ctx, duration)
	}}, nil
}

func milliseconds(count int, fallback, longest time.Duration) time.Duration {
	if count <= 0 {
		return fallback
	}
	return time.Duration(min(int64(count), longest.Milliseconds())) * time.Millisecond
}

type finishArgs struct {
	Message string `json:"message" jsonschema:"For the person, with the result first"`
	Success *bool  `json:"success,omitempty" jsonschema:"false if the task could not be done"`
	noted
}

func (f finishArgs) succeeded() bool { return f.Success == nil || *f.Success }

func prepareFinish(_ context.Context, _ agent.Invocation, args finishArgs) (agent.Action, error) {
	if strings.TrimSpace(args.Message) == "" {
		return agent.Action{}, errors.New("the message is empty")
	}
	return agent.Action{Effect: agent.Effect{Kind: agent.Harmless}, Run: func(context.Context) (agent.Result, error) {
		return agent.Textf("%s", args.Message), nil
	}}, nil
}
