package task

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/feature/phone/screen"
)

const (
	// theScreen stands among files for a screenshot.
	theScreen = "screen"
	// largestBrought is also the most that a Telegram bot may send.
	mostBrought, largestBrought = 10, 50_000_000
)

// prepareBringing ends a task with files for the person. The gate judges reading them as it would in the phone's shell.
func prepareBringing(call agent.Invocation, args finishArgs) (agent.Action, error) {
	p, _ := call.Policy.(*policy)
	switch {
	case p == nil || p.Lease == nil:
		return agent.Action{}, errors.New("there is no phone to bring files from")
	case len(args.Files) > mostBrought:
		return agent.Action{}, fmt.Errorf("a task brings at most %d files", mostBrought)
	}
	effect := agent.Effect{Kind: agent.Harmless}
	for _, name := range args.Files {
		if name == theScreen {
			continue
		}
		if clean := path.Clean(name); !strings.HasPrefix(clean, "/sdcard/") && !strings.HasPrefix(clean, "/storage/") {
			return agent.Action{}, fmt.Errorf("%s is neither %s nor a path under /sdcard or /storage", safetext.Quoted(name, 100), theScreen)
		}
		if effect.Kind == agent.Harmless {
			effect = agent.Effect{Kind: agent.DeviceCommand, Command: "cat"}
		}
		effect.Command += " " + adb.Quote(path.Clean(name))
	}
	return agent.Action{Effect: effect, Run: func(ctx context.Context) (agent.Result, error) {
		result := agent.Textf("%s", args.Message)
		for _, name := range args.Files {
			data, called, err := p.fetch(ctx, name)
			if err != nil {
				return resultOf(ctx, "", fmt.Errorf("the task is not finished, because %s could not be brought: %w", safetext.Quoted(name, 200), err))
			}
			result.Parts = append(result.Parts, message.Part{Kind: message.KindText, Source: called, File: &message.File{Data: data}})
			if preview, err := media.Shrink(data); err == nil { // Anything else is a file and no more.
				result.Parts = append(result.Parts, preview)
			}
		}
		return result, nil
	}}, nil
}

// fetch gives a file with its name. The screen is the one that the model saw, with its secrets painted over.
func (p *policy) fetch(ctx context.Context, name string) (data []byte, called string, err error) {
	if name != theScreen {
		data, err = p.Lease.Phone().Pull(ctx, path.Clean(name), largestBrought)
		return data, safetext.Line(path.Base(name), 200), err
	}
	if p.view == nil {
		if err := p.observe(ctx); err != nil {
			return nil, "", err
		}
	}
	switch frame := p.view.Frame; {
	case frame == nil:
		return nil, "", fmt.Errorf("there is no screenshot: %s", p.view.NoFrame)
	case frame.Black:
		return nil, "", errors.New("this app blocks screenshots")
	}
	hidden := slices.DeleteFunc(slices.Clone(p.view.Elements), func(e screen.Element) bool { return !e.Hidden })
	return p.view.Frame.JPEG(p.view.Geometry, hidden, p.view.Suggestions()), "screen.jpg", nil
}
