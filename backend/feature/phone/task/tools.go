package task

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
)

// The tools that the policy knows by name.
const (
	tapTool        = "tap"
	tapElementTool = "tap_element"
	typeTool       = "type_text"
	fillTool       = "fill"
	openTool       = "open"
	scrollToTool   = "scroll_to"
	keyTool        = "keyevent"
	launchTool     = "launch_app"
	askTool        = "ask_user"
	authTool       = "request_human_auth"
	waitTool       = "wait"
	finishTool     = "finish"
	// readTool is another module's.
	readTool = "read"
)

const (
	defaultWait = time.Second
	longestWait = time.Minute
)

// Tools lists the tools of a task. Every byte of them is sent with every step.
func Tools() []agent.Tool {
	tools := []agent.Tool{
		agent.NewTool(tapElementTool, "Tap an element of this step's list, by its number.", prepareGesture[tapElementArgs]),
		agent.NewTool(tapTool, "Tap a point, for something that is not in the list.", prepareGesture[tapArgs]),
		agent.NewTool("long_press", "Touch and hold a point.", prepareGesture[longPressArgs]),
		agent.NewTool(swipeTool, "Move a finger from (x1, y1) to (x2, y2). Swiping up shows what is further down.", prepareGesture[swipeArgs]),
		agent.NewTool("drag", "Hold at (x1, y1), then move what is there to (x2, y2).", prepareGesture[dragArgs]),
		agent.NewTool("read_list", "Scroll down a list and get each row's text once, and whether it ended.", prepareReadList),
		agent.NewTool(scrollToTool, "Scroll a list until it shows these whole words.", prepareGesture[scrollToArgs]),
		agent.NewTool(typeTool, "Type into field elementId, or else the focused one. A line break presses Enter.", prepareGesture[typeArgs]),
		agent.NewTool(fillTool, "Set several fields and switches of this screen, checking each. Not for passwords.", prepareGesture[fillArgs]),
		agent.NewTool(openTool, openDescription, prepareGesture[openArgs]),
		agent.NewTool(keyTool, "Press a key, such as "+commonKeys+".", prepareGesture[keyArgs]),
		agent.NewTool(launchTool, "Open an app from the list of apps.", prepareLaunch),
		agent.NewTool("shell", "Run a command in the phone's shell. Not for taps or typing.", prepareShell),
		agent.NewTool(authTool, "Have the person approve, do or supply something on the phone. capability is one of: "+capabilities+".", prepareAuth).
			Briefly("Ask the person for a password, a code or a payment."),
		runRoutineTool(),
	}
	for i := range tools {
		tools[i].Offered = func(session agent.Session) bool { return session.Phone != kinds.NoPhone }
	}
	wait := agent.NewTool(waitTool, "Let time pass, for a screen that is loading.", prepareWait)
	wait.Polls = true
	tools = append(tools, wait.Replayable(),
		agent.AskUser("Ask the person a question and wait for the answer."),
		agent.NewTool(finishTool, "End the task and tell the person the result.", prepareFinish).Replayable().
			Briefly("End the task and tell the person the result.", "success"))
	for i, tool := range tools {
		tools[i] = tool.For(kinds.Task)
	}
	return tools
}

type waitArgs struct {
	DurationMs int `json:"durationMs,omitempty" jsonschema:"1000 unless given"`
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
	Message string   `json:"message" jsonschema:"For the person, with the result first"`
	Success *bool    `json:"success,omitempty" jsonschema:"false if the task could not be done"`
	Files   []string `json:"files,omitempty" jsonschema:"To give the person: paths under /sdcard, or screen"`
}

func (f finishArgs) succeeded() bool { return f.Success == nil || *f.Success }

func prepareFinish(_ context.Context, call agent.Invocation, args finishArgs) (agent.Action, error) {
	if strings.TrimSpace(args.Message) == "" {
		return agent.Action{}, errors.New("the message is empty")
	}
	if action, doubted := putBack(call); doubted {
		return action, nil
	}
	if len(args.Files) > 0 {
		return prepareBringing(call, args)
	}
	return agent.Action{Effect: agent.Effect{Kind: agent.Harmless}, Run: func(context.Context) (agent.Result, error) {
		return agent.Textf("%s", args.Message), nil
	}}, nil
}
