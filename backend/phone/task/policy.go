// Package task is the policy and the tools of a phone task: each step observes the screen, sends one fresh prompt
// and runs one call. Whatever must outlive a crash is derived from the transcript.
package task

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"sidepocket/backend/agent"
	"sidepocket/backend/clock"
	"sidepocket/backend/message"
	"sidepocket/backend/phone/adb"
	"sidepocket/backend/phone/android"
	"sidepocket/backend/phone/screen"
)

const (
	maxBadReplies = 5
	// maxLosses bounds the tries at a phone that adb calls ready and that drops every connection.
	maxLosses = 20
	// stepBytesPerToken gives the step prompt about half of the window, beside the tools, the picture and the reply.
	stepBytesPerToken = 3 / 2.0
	jpeg              = "image/jpeg"
)

//go:embed system.md
var systemPrompt string

// Lease is a run's sole use of a phone.
type Lease interface {
	Phone() *android.Phone
	// AwaitReturn waits until a phone that dropped off is ready again.
	AwaitReturn(ctx context.Context) error
	Release()
}

// Options is what a policy needs beyond its setup.
type Options struct {
	Lease    Lease
	Clock    clock.Clock
	MaxSteps int
}

type policy struct {
	Options
	setup  agent.Setup
	system string
	// own names the tools of this package, among those that other modules offer to tasks.
	own map[string]bool
	// apps is read once a run, or until that works.
	apps []string
	// outrun is true when the last gesture was dropped because the screen had changed.
	outrun bool

	// These belong to the step in progress. view is nil until this run has looked at the screen.
	view    *screen.View
	seenAt  time.Time
	picture []byte
	problem string
}

// New makes the policy for one run. Its Close releases the lease.
func New(setup agent.Setup, options Options) agent.Policy {
	own := map[string]bool{}
	for _, tool := range Tools() {
		own[tool.Name] = true
	}
	return &policy{Options: options, setup: setup, system: strings.TrimSpace(systemPrompt + "\n" + setup.Sections), own: own}
}

func (p *policy) Close() { p.Lease.Release() }

func (p *policy) Ended(history []message.Message) *agent.Outcome {
	task := readRecord(history)
	if task.outcome != nil {
		return task.outcome
	}
	steps := task.attempt()
	var reason string
	switch {
	case streak(steps, func(s step) bool { return s.Problem != "" }) >= maxBadReplies:
		reason = fmt.Sprintf("The model gave %d unusable replies in a row (the last: %s). Try again with a model that is better at calling tools.",
			maxBadReplies, steps[len(steps)-1].Problem)
	case cycleRounds(steps) >= failRounds:
		reason = fmt.Sprintf("The task went round in a circle: the same actions on the same screens, %d times. Say what to try instead, or do this part by hand.", failRounds)
	case len(steps) >= p.MaxSteps:
		reason = fmt.Sprintf("The task reached its limit of %d steps. Send “Continue” to go on, or raise the setting agent.maxSteps.", p.MaxSteps)
	default:
		return nil
	}
	if notes := task.notes(); notes != "" {
		reason += "\n\nFound so far:\n" + notes
	}
	return &agent.Outcome{Text: reason}
}

func (p *policy) Request(ctx context.Context, history []message.Message) (agent.Request, error) {
	if err := p.observe(ctx); err != nil {
		return agent.Request{}, err
	}
	text := prompt{task: readRecord(history), view: p.view, apps: p.apps, vision: p.setup.Model.Vision, maxSteps: p.MaxSteps}
	step := message.New(message.User, text.within(int(float64(p.setup.Model.Window)*stepBytesPerToken)))
	p.picture = nil
	if p.view.Frame != nil {
		p.picture = p.view.Marked()
	}
	if text.withPicture() {
		step.Parts = append(step.Parts, message.Picture(jpeg, p.picture))
	}
	return agent.Request{System: p.system, Messages: []message.Message{step}, Tools: p.setup.Specs(), RequireCall: true}, nil
}

// observe reads the screen, waiting for a phone that has dropped off.
func (p *policy) observe(ctx context.Context) error {
	phone := p.Lease.Phone()
	for losses := 1; ; losses++ {
		var group sync.WaitGroup
		if p.apps == nil {
			group.Go(func() { p.apps, _ = phone.Apps(ctx) }) // The prompt says when the list is missing.
		}
		view, err := phone.Observe(ctx)
		group.Wait()
		if p.view, p.seenAt = view, p.Clock.Now(); !adb.Lost(err) {
			return err
		}
		if losses == maxLosses {
			return android.Unsteady(err)
		}
		if err := p.Lease.AwaitReturn(ctx); err != nil {
			return err
		}
	}
}

func (p *policy) Read(reply agent.Reply) message.Message {
	call, dropped, err := p.normalise(reply)
	p.problem = ""
	if err != nil {
		p.problem = sentenceFor(err)
		call = message.Call{Name: waitTool, Arguments: "{}"}
	}
	answer := message.Message{Role: message.Assistant}
	if p.picture != nil {
		answer.Parts = append(answer.Parts, message.Picture(jpeg, p.picture))
	}
	for _, part := range reply.Parts {
		if part.Kind != message.KindCall {
			answer.Parts = append(answer.Parts, part)
		}
	}
	answer.Parts = append(answer.Parts, message.Part{Kind: message.KindCall, Call: &call})
	answer.Meta, _ = json.Marshal(meta{App: p.view.App, Screen: p.view.Signature(), Problem: p.problem, Dropped: dropped}) // Plain data.
	return answer
}
