package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/screen"
)

const (
	defaultScreens, mostScreens = 10, 30
	mostUnsure                  = 8
	shellLimit                  = time.Minute
)

type readListArgs struct {
	ElementID  int `json:"elementId,omitempty" jsonschema:"The largest list unless given"`
	MaxScreens int `json:"maxScreens,omitempty" jsonschema:"10 unless given"`
}

func (a readListArgs) list(view *screen.View) (screen.Element, error) {
	if a.ElementID != 0 {
		list, err := numbered(view, a.ElementID)
		if err == nil && !list.Scrollable {
			err = fmt.Errorf("element %d does not scroll", a.ElementID)
		}
		return list, err
	}
	scrolling := slices.DeleteFunc(slices.Clone(view.Elements), func(e screen.Element) bool { return !e.Scrollable })
	if len(scrolling) == 0 {
		return screen.Element{}, errors.New("nothing on this screen scrolls, so the element list holds all of it")
	}
	return slices.MaxFunc(scrolling, func(a, b screen.Element) int { return area(a) - area(b) }), nil
}

func prepareReadList(_ context.Context, call agent.Invocation, args readListArgs) (agent.Action, error) {
	p, err := policyWithView(call)
	if err != nil {
		return agent.Action{}, err
	}
	list, err := args.list(p.view)
	screens := min(cmp.Or(max(args.MaxScreens, 0), defaultScreens), mostScreens)
	return agent.Action{Effect: agent.Effect{Kind: agent.Gesture}, Run: func(ctx context.Context) (agent.Result, error) {
		return p.act(ctx, move{}, func(phone *android.Phone) (string, error) {
			reading, stop := context.WithCancel(ctx)
			defer stop()
			scroll, ended, err := phone.ReadList(reading, p.view, list, screens, func(view *screen.View) {
				p.adapt(view)
				if disturbed, _ := p.Lease.AwaitTurn(ctx); disturbed {
					stop()
				}
			})
			end := fmt.Sprintf("The list goes on: call read_list again for more, which repeats the last %d rows.", scroll.Showing())
			switch {
			case ended:
				end = "That is the end of the list."
			case ctx.Err() != nil || errors.Is(err, android.ErrInputBlocked):
				return "", err
			case reading.Err() != nil:
				end = "The person took over the phone before the end."
			case err != nil:
				end = "Reading stopped before the end: " + sentenceFor(err) + "."
			}
			return rowsRead(scroll, end), nil
		})
	}}, err
}

func rowsRead(scroll *screen.Scroll, end string) string {
	lines, unsure := scroll.Lines(), scroll.Unsure()
	if len(unsure) == 0 {
		return fmt.Sprintf("Read %d rows. %s\n%s", len(lines), end, strings.Join(lines, "\n"))
	}
	names := lists.Map(unsure, func(text string) string { return safetext.Quoted(text, 60) })
	if len(names) > mostUnsure {
		names = append(names[:mostUnsure], fmt.Sprintf("%d others", len(names)-mostUnsure))
	}
	return fmt.Sprintf("Read about %d rows. %s\nThe count is not certain: rows of %s repeat, and the screen does not show how many went by, "+
		"or whether more follow the last. Look for a total in the app, or say that it is an estimate.\n%s",
		len(lines), end, strings.Join(names, ", "), strings.Join(lines, "\n"))
}

type shellArgs struct {
	Command string `json:"command"`
}

func prepareShell(_ context.Context, call agent.Invocation, args shellArgs) (agent.Action, error) {
	p, ok := call.Policy.(*policy)
	if !ok || strings.TrimSpace(args.Command) == "" {
		return agent.Action{}, errors.New("the command is empty")
	}
	return agent.Action{Effect: agent.Effect{Kind: agent.DeviceCommand, Command: args.Command}, Run: func(ctx context.Context) (agent.Result, error) {
		status := 0
		result, err := p.act(ctx, move{anywhere: true}, func(phone *android.Phone) (string, error) {
			output, err := phone.Shell(ctx, args.Command, shellLimit)
			// Before the cut, which could leave half of a secret.
			text := safetext.Middle(p.Secrets.Redact(strings.ToValidUTF8(output.Text(), "?")), call.Budget)
			if status = output.Status; status != 0 {
				text = strings.TrimSpace(fmt.Sprintf("%s\n[Exit status %d.]", text, status))
			}
			return cmp.Or(text, "[Done, with no output.]"), err
		})
		result.IsError = result.IsError || status != 0
		return result, err
	}}, nil
}
