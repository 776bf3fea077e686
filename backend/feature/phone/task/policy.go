// Package task is the policy and the tools of a phone task: each step observes the screen, sends one fresh prompt
// and runs one call. Whatever must outlive a crash is derived from the transcript.
package task

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/feature/phone/secret"
	"sidepocket/backend/feature/phone/skills"
)

const (
	maxBadReplies = 5
	// stepBytesPerToken gives the step prompt about half of the window, beside the tools, the picture and the reply.
	stepBytesPerToken = 3 / 2.0
	jpeg              = "image/jpeg"
)

// Lease is a run's sole use of a phone.
type Lease interface {
	Phone() *android.Phone
	// AwaitReturn waits until a phone that dropped off is ready again.
	AwaitReturn(ctx context.Context) error
	// AwaitTurn waits while a person has the phone, and reports whether one has had it since the last call, or has written what the task has yet to read.
	AwaitTurn(ctx context.Context) (disturbed bool, err error)
	// Paused reports whether a person has the phone, and Resume ends that.
	Paused() bool
	Resume() error
	// RefusedPIN reports whether the kept PIN has failed in this run.
	RefusedPIN() bool
	// Tell gives the person a notice.
	Tell(text string)
	// Unlock opens a locked phone, if that needs no PIN or the owner keeps one.
	Unlock(ctx context.Context) (opened bool, err error)
	Release()
}

// Options is what a policy needs beyond its setup.
type Options struct {
	// Lease is nil for a task without a phone.
	Lease    Lease
	Clock    clock.Clock
	MaxSteps int
	// System is the system prompt. A Driver needs neither it nor IsSkill.
	System string
	// Specs is the tools as the model sees them. With Compact, those that depend on the screen are added at each step.
	Specs   []agent.ToolSpec
	Compact bool
	// IsSkill reports whether a path that the model read is a skill's file.
	IsSkill func(path string) bool
	// BuiltIn is the skills of which one may come with each step, unasked.
	BuiltIn skills.Set
	// Labels gives what a phone calls its apps, by package. It may be nil.
	Labels func(ctx context.Context, serial string, phone *android.Phone, apps []string) map[string]string
	// Zone is the person's time zone. It may be nil.
	Zone *time.Location
	// Grid makes coordinates run from 0 to 1000 on both axes.
	Grid    bool
	Secrets *secret.Keeper
	// Routines is nil when none are replayed.
	Routines *routine.Book
	// Driver chooses the steps in a model's place. It may be nil, and needs a Lease.
	Driver Driver
}

type policy struct {
	Options
	recollection
	setup agent.Setup
	// specs is what the last request offered.
	specs []agent.ToolSpec
	// own names the tools of this package, among those that other modules offer to tasks.
	own map[string]bool
	// apps is read once a run, or until that works.
	apps   []string
	labels map[string]string
	// routine is the one that the model chose, or that was found under routineFor.
	routine    routine.Kept
	routineFor routine.Key
	// outrun is true when the last gesture was dropped because the screen had changed.
	outrun bool
	// left is the screen as the last step's own check read it, which spares the next step a dump.
	left *screen.View
	// wasAgreed is the sums that a person said yes to and that then changed. stillLocked is what came of their last try at the lock.
	wasAgreed   []string
	stillLocked string
	// owed is true while the driver has not heard what came of its step.
	owed bool
	// apk is the file of a driver's order to install.
	apk io.Reader

	// These belong to the step in progress. view is nil until this run has looked at the screen.
	view    *screen.View
	seenAt  time.Time
	picture []byte
	// task is as it stood before the step, and before is the last step's view.
	task   record
	before *screen.View
	// offered is the routines that the model may choose from. values fills the blanks of the one in use, and repeats is its step.
	offered []routine.Kept
	values  []string
	repeats *routine.Step
	// chosen says who chose the step, move is its gesture if it has one, and problem why it became a wait.
	chosen  meta
	move    move
	problem string
	// mayAnswer is true when a reply in words ends the task.
	mayAnswer bool
}

// New makes the policy for one run. Its Close releases the lease.
func New(setup agent.Setup, options Options) agent.Policy {
	own := map[string]bool{}
	for _, tool := range Tools() {
		own[tool.Name] = true
	}
	return &policy{Options: options, setup: setup, specs: options.Specs, own: own}
}

func (p *policy) Close() {
	if p.Lease != nil {
		p.Lease.Release()
	}
}

func (p *policy) Ended(history []message.Message) *agent.Outcome {
	task := readRecord(history)
	if p.Driver != nil {
		p.report(task)
	}
	if task.outcome != nil {
		task.outcome.Text = Passwords(history, secret.Likely).Redact(task.outcome.Text)
		task.outcome.Quiet = p.Driver != nil && task.outcome.OK
		return task.outcome
	}
	steps := task.attempt()
	var reason string
	switch {
	case p.Driver != nil && (len(steps) == 0 || steps[len(steps)-1].By != byApp):
		return nil // A driver's own steps are its own to limit.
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
	return &agent.Outcome{Text: Passwords(history, secret.Likely).Redact(reason)}
}

func (p *policy) Request(ctx context.Context, history []message.Message) (agent.Request, error) {
	task := readRecord(history)
	replay := p.replayOf(ctx, task)
	p.chosen, p.task, p.before, p.values, p.repeats = meta{}, task, p.view, replay.values, nil
	if p.Lease != nil {
		if call, err := p.lookFor(ctx, replay); err != nil {
			return agent.Request{}, err
		} else if call != nil {
			return agent.Request{Decided: replyWith(call)}, nil
		}
		if call := p.checkpoint(ctx); call != nil {
			p.chosen.By = byApp
			return agent.Request{Decided: replyWith(call)}, nil
		}
	}
	if p.Driver != nil {
		call, err := p.nextOrder(ctx)
		return agent.Request{Decided: replyWith(call)}, err
	}
	call, index := replay.find(p.view)
	if p.ready(replay, call, index) != nil {
		return agent.Request{Decided: replyWith(call)}, nil
	}
	text := prompt{
		task: task, view: p.view, apps: p.apps, vision: p.setup.Model.Vision, maxSteps: p.MaxSteps, hint: cmp.Or(p.offer(ctx, task), replay.hint()), isSkill: p.IsSkill,
	}
	if p.Compact {
		p.mayAnswer = task.hasActed()
		request := p.compactRequest(text)
		p.specs = request.Tools
		return request, nil
	}
	if text.labels, text.builtIn = p.labels, p.BuiltIn; p.Zone != nil {
		text.today = p.Clock.Now().In(p.Zone).Format("\nToday is Monday, 2006-01-02.")
	}
	step := message.New(message.User, text.within(int(float64(p.setup.Model.Window)*stepBytesPerToken)))
	if text.withPicture() {
		step.Parts = append(step.Parts, message.Picture(jpeg, p.picture))
	}
	return agent.Request{System: p.System, Messages: []message.Message{step}, Tools: p.specs, RequireCall: true}, nil
}

func replyWith(call *message.Call) *agent.Reply {
	return &agent.Reply{Parts: []message.Part{{Kind: message.KindCall, Call: call}}}
}

func (p *policy) Read(reply agent.Reply) message.Message {
	call, dropped, err := p.normalise(reply)
	p.problem = ""
	if err != nil {
		p.problem, p.move = sentenceFor(err), move{}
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
	stored := p.chosen
	stored.Problem, stored.Dropped = p.problem, dropped
	stored.Worded = err == nil && len(message.Message{Parts: reply.Parts}.Calls()) == 0
	if view := p.view; view != nil {
		stored.App, stored.Screen, stored.Locked, stored.Final = view.App, view.Signature(), view.Locked, p.move.final
		stored.AppName = p.names().of(view.App)
		stored.Password = p.entersPassword(call)
		stored.Touch = shares(p.move.path, image.Rectangle{Max: view.Display})
		if (call.Name == tapElementTool || call.Name == keyTool) && !stored.Password {
			stored.Aim = p.move.what
		}
		p.remember(&stored, call)
	}
	answer.Meta, _ = json.Marshal(stored) // Plain data.
	return answer
}
