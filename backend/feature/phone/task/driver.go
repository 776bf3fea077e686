package task

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/screen"
)

// DriverModel is the model of a session whose steps a Driver chooses.
const DriverModel = "mcp/client"

// Driven reports whether a session's steps are a Driver's.
func Driven(session agent.Session) bool { return session.Model == DriverModel }

// Driver is an agent that is no task. It takes the model's place in a task, and nothing else changes:
// the phone's queue, the gate, the checks before a gesture and the transcript are a task's.
type Driver interface {
	// Next shows the screen and waits for a step. A nil Order ends the task.
	Next(ctx context.Context, now Shown) (*Order, error)
	// Done says what came of the last Order.
	Done(result string, failed bool)
}

// Shown is a screen as a step's prompt has it.
type Shown struct {
	Text string
	// Brief is the screen for a reader who gets no picture with it, or "" when it has no elements.
	Brief string
	// Picture is the marked JPEG, or nil.
	Picture []byte
	// Print is the same for screens on which the same numbers and points mean the same things.
	Print string
}

// Order is a call to one of DriverTools.
type Order struct {
	Call message.Call
	// Seen is the Print of the screen that it was chosen for, or "" when the driver has not looked.
	Seen string
	// apk is the file that Install gave.
	apk io.Reader
}

// DriverTools lists what a Driver may call.
func DriverTools() []agent.Tool {
	return slices.DeleteFunc(Tools(), func(tool agent.Tool) bool {
		return slices.Contains([]string{"shell", authTool, askTool, finishTool, runTool}, tool.Name)
	})
}

// Show describes a view for a Driver.
func Show(view *screen.View) Shown {
	var picture []byte
	if view.Frame != nil {
		picture = view.Marked()
	}
	return show(view, picture)
}

func show(view *screen.View, picture []byte) Shown {
	shown := Shown{Text: prompt{view: view, vision: true}.screen(math.MaxInt), Picture: picture, Print: printOf(view)}
	if len(view.Elements) > 0 {
		shown.Brief = "App: " + view.App + ".\n" + fenced("elements", view.List(screen.MaxLabels))
	}
	return shown
}

func printOf(view *screen.View) string {
	sum := sha256.New()
	fmt.Fprint(sum, view.Signature().List, view.Picture)
	for _, element := range view.Elements {
		fmt.Fprint(sum, element.Bounds)
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// nextOrder waits for an order that fits the screen. One that does not is answered at once, and is no step.
func (p *policy) nextOrder(ctx context.Context) (*message.Call, error) {
	for {
		order, err := p.Driver.Next(ctx, show(p.view, p.picture))
		if err != nil {
			return nil, err
		}
		if order == nil {
			return newCall(finishTool, finishArgs{Message: "The agent has let go of the phone."}), nil
		}
		// The driver may have looked later than this run did.
		if order.Seen != "" && order.Seen != printOf(p.view) {
			if err := p.observe(ctx); err != nil {
				return nil, err
			}
			if call := p.checkpoint(ctx); call != nil {
				p.Driver.Done("Not done: "+screenChanged+".", true)
				p.chosen.By = byApp
				return call, nil
			}
		}
		p.apk = order.apk
		switch _, _, err := p.normalise(*replyWith(&order.Call)); {
		case order.Seen == "" && (order.Call.Name == tapElementTool || strings.Contains(order.Call.Arguments, `"elementId"`)):
			p.Driver.Done("Not done: you had not seen this screen's elements yet.", true)
		case order.Seen != "" && order.Seen != printOf(p.view) && !p.move.anywhere && order.Call.Name != waitTool && order.apk == nil:
			p.Driver.Done("Not done: "+screenChanged+".", true)
		case err != nil:
			p.Driver.Done("Not done: "+sentenceFor(err)+".", true)
		default:
			p.owed = true
			return &order.Call, nil
		}
	}
}

// report tells the driver of its step as soon as that has run, since what follows may wait for a person or fail.
func (p *policy) report(task record) {
	if !p.owed {
		return
	}
	last := task.steps[len(task.steps)-1]
	if p.owed = false; last.tool == "read_list" {
		last.result = safetext.Fence("rows", last.result)
	}
	p.Driver.Done(last.result, last.failed)
}
