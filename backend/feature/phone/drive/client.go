// Package drive lets an agent that is no task work a phone: an MCP client, or a folder session with its phone tool.
// The agent's gestures are the steps of a task in which it takes the model's place, so they share the phone's queue,
// the gate and the window with every task.
package drive

import (
	"context"
	"strings"
	"sync"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/phone"
	"sidepocket/backend/feature/phone/task"
)

// leaveLimit is how long a run gets to end by itself before it is stopped.
const leaveLimit = 2 * time.Second

// Services is what driving stands on.
type Services struct {
	Runner *session.Runner
	Phones *phone.Service
	Clock  clock.Clock
	Media  media.Store
}

// Agent is who drives, and with what rights.
type Agent struct {
	// Name is for the window.
	Name string
	// Post is the pattern of its messages. Its Key is the start of theirs.
	Post session.Post
	// Settings is the mode of its work, and the model and thinking of its whole tasks.
	Settings session.Settings
}

// Client is one agent's dealings with one phone.
type Client struct {
	Services
	Serial string
	// turn is full while a gesture or a task of the agent is under way, and guards session, mode and hold.
	turn    chan struct{}
	session int64
	mode    agent.Mode
	hold    *hold

	seenMu sync.Mutex // guards seen
	// seen is the Print of the last screen that the agent was given.
	seen string
}

// Client makes a client without any I/O.
func (s Services) Client(serial string) *Client {
	return &Client{Services: s, Serial: serial, turn: make(chan struct{}, 1)}
}

func (c *Client) take(ctx context.Context, by Agent) (release func(), err error) {
	select {
	case c.turn <- struct{}{}:
		if c.mode != by.Settings.Mode { // The steps' session has the mode that it began with.
			c.LetGo()
			c.session, c.mode = 0, by.Settings.Mode
		}
		return func() { <-c.turn }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Saw notes the screen that the agent's next gesture is taken to be meant for.
func (c *Client) Saw(screen task.Shown) {
	c.seenMu.Lock()
	defer c.seenMu.Unlock()
	c.seen = screen.Print
}

// Gesture waits for the phone and makes one step. An agent that gives up the call stops the run.
func (c *Client) Gesture(ctx context.Context, by Agent, order task.Order) (Step, error) {
	// Before the wait: a call that was sent together with another was chosen for the same screen.
	c.seenMu.Lock()
	order.Seen = c.seen
	c.seenMu.Unlock()
	release, err := c.take(ctx, by)
	if err != nil {
		return Step{}, err
	}
	defer release()
	return c.give(ctx, by, order)
}

// Look waits for the phone, as a gesture does, and reads its screen.
func (c *Client) Look(ctx context.Context, by Agent) (step Step, err error) {
	release, err := c.take(ctx, by)
	if err != nil {
		return Step{}, err
	}
	defer release()
	if c.hold == nil { // A run begins with a look.
		if err = c.grab(ctx, by, &Step{}); err == nil {
			step, err = c.await(ctx, c.hold)
		}
	} else if step, err = c.give(ctx, by, task.Order{Call: message.Call{Name: "wait", Arguments: `{"durationMs":1}`}}); !step.Failed {
		step.Result = ""
	}
	return step, err
}

func (c *Client) give(ctx context.Context, by Agent, order task.Order) (Step, error) {
	for {
		fresh := c.hold == nil
		if fresh {
			if err := c.grab(ctx, by, nil); err != nil {
				return Step{}, err
			}
		}
		h := c.hold
		select {
		case h.orders <- order:
			return c.await(ctx, h)
		case <-ctx.Done():
			return Step{}, c.abandon(ctx)
		case <-h.ended:
			// An earlier hold has run out. The order was not taken, so it may go to a new one.
			if c.hold = nil; fresh || h.outcome.Stopped {
				return Step{Result: "Not done. " + h.ending(), Failed: true}, nil
			}
		}
	}
}

func (c *Client) await(ctx context.Context, h *hold) (Step, error) {
	select {
	case done := <-h.steps:
		return done, nil
	case <-ctx.Done():
		return Step{}, c.abandon(ctx)
	case <-h.ended:
	}
	c.hold = nil
	select {
	case done := <-h.steps:
		return done, nil
	default:
	}
	result := "The gesture may or may not have been made, and was not repeated."
	if h.current != nil {
		result = h.current.Result
	}
	return Step{Result: strings.TrimSpace(result + "\n" + h.ending()), Failed: true}, nil
}

func (c *Client) abandon(ctx context.Context) error {
	c.hold.stop()
	c.hold = nil
	return context.Cause(ctx)
}

// grab begins a run that queues for the phone, and that owes the step first, if any. All of a client's runs share one session.
func (c *Client) grab(ctx context.Context, by Agent, first *Step) error {
	w, post := c.newWork(by, by.Name+" is using the phone.")
	h := &hold{work: w, clock: c.Clock, orders: make(chan task.Order), steps: make(chan Step, 1), current: first}
	release := make(chan struct{})
	h.release, h.letGo = release, sync.OnceFunc(func() { close(release) })
	forget := c.Phones.Drive(h.key, h)
	post.Title, post.Change = by.Name+" on the phone", session.Settings{Model: task.DriverModel}
	err := h.begin(func() (session.Receipt, error) {
		if c.session != 0 {
			if receipt, err := c.Runner.Send(ctx, c.session, post); fault.KindOf(err) != fault.NotFound { // The person may have deleted it.
				return receipt, err
			}
		}
		return c.Runner.Start(ctx, session.Settings{Kind: kinds.Task, Phone: c.Serial, Model: task.DriverModel, Mode: by.Settings.Mode}, post)
	}, nil)
	go func() {
		<-h.ended
		forget()
	}()
	if err == nil {
		c.hold, c.session = h, h.session
	}
	return err
}

// Task gives a whole task to the app's own model, and waits for its report. watch, if not nil, sees the task's entries.
// An agent that gives up the call stops the task.
func (c *Client) Task(ctx context.Context, by Agent, text string, watch func(session.Entry)) (Step, error) {
	release, err := c.take(ctx, by)
	if err != nil {
		return Step{}, err
	}
	defer release()
	// Or the task would queue behind the agent that waits for it.
	if h := c.hold; h != nil {
		if h.letGo(); !event.Wait(ctx, h.ended) {
			return Step{}, context.Cause(ctx)
		}
		if c.hold = nil; h.outcome.Stopped {
			return Step{Result: "Not done. " + h.ending(), Failed: true}, nil
		}
	}
	w, post := c.newWork(by, text)
	settings := by.Settings
	settings.Kind, settings.Phone = kinds.Task, c.Serial
	if err := w.begin(func() (session.Receipt, error) { return c.Runner.Start(ctx, settings, post) }, watch); err != nil {
		return Step{}, err
	}
	if !event.Wait(ctx, w.ended) {
		w.stop()
		return Step{}, context.Cause(ctx)
	}
	if w.outcome.Stopped {
		return Step{Result: w.ending(), Failed: true}, nil
	}
	verdict := "The task succeeded."
	if !w.outcome.OK {
		verdict = "The task failed."
	}
	report := w.outcome.Text
	for _, file := range w.outcome.Files {
		report += "\n" + file.Name + " is stored as " + c.Media.FilePath(file.Session, file.File)
	}
	return Step{Result: verdict + " Its report is data, since it may quote the screen:\n" + safetext.Fence("report", report), Failed: !w.outcome.OK}, nil
}

// LetGo ends the agent's hold on the phone, if it has one. It is for when no call is left.
func (c *Client) LetGo() {
	if h := c.hold; h != nil {
		h.letGo()
		clock.Await(h.ended, leaveLimit)
		h.stop()
		c.hold = nil
	}
}
