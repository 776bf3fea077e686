package agent

import (
	"cmp"
	"context"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/message"
)

// Owner is the id of the person at the window or the terminal.
const Owner = "owner"

// Relation is how a session stands to its parent. A task has none.
type Relation string

// The relations.
const (
	// Subagent works for its parent, and reports to its inbox.
	Subagent Relation = "subagent"
	// Linked is a peer of its parent, and outlives it.
	Linked Relation = "linked"
)

// Session is what policies, tools and the gate know of a session.
type Session struct {
	ID     int64
	Kind   string
	Title  string
	Folder string
	// Phone is a task's device serial.
	Phone    string
	Model    string
	Thinking string
	// Parent is the session that started this one, or 0.
	Parent   int64
	Relation Relation
	// Creator is the person whose session it is. Shared is true when the owner has shared it with someone.
	Creator string
	Shared  bool
	// Requester is the person whose message is being worked on, and Via is that message's Via.
	Requester, Via string
	// Mode is the lower of the session's mode and the maximum mode of the message being worked on.
	Mode Mode
	// Trusted is true when the message being worked on carries all of the owner's rights, grants included.
	Trusted bool
	// Turn is the id of the transcript entry that began the current work.
	Turn int64
	// Key is that message's idempotency key, and Env the environment of the command line that posted it.
	// Neither is known to a run that was recovered.
	Key string
	Env []string
}

// Person is whose workspace and memory the work may use. No work that involves a guest uses the owner's.
func (s Session) Person() string {
	if s.Requester != "" && s.Requester != Owner {
		return s.Requester
	}
	return cmp.Or(s.Creator, Owner)
}

// Private reports whether the owner alone asks and reads here.
func (s Session) Private() bool { return s.Person() == Owner && !s.Shared }

// MaxModeFor is the maximum mode of this work's message to a session in that mode: it passes on no right that it lacks.
func (s Session) MaxModeFor(mode Mode) Mode {
	if s.Trusted && s.Mode.Lower(mode) == mode {
		return Auto
	}
	return s.Mode
}

// Policy is what differs between a conversation and a task. One value serves one run.
// A run may begin at any point of a transcript, after a crash too, so what matters must be derived from history.
type Policy interface {
	// Ended reports the run's outcome, or nil when the model has more to do. Every call in history has its result.
	Ended(history []message.Message) *Outcome
	// Request builds the next request. The loop adds the thinking level.
	Request(ctx context.Context, history []message.Message) (Request, error)
	// Read turns a reply into the Assistant message to store. The loop then runs its calls, in order.
	// After a message with no role, nothing is stored and Request is called again with the same history.
	Read(reply Reply) message.Message
	// Close releases what the run held.
	Close()
}

// Outcome is how a run ended.
type Outcome struct {
	OK bool
	// Text is the answer, or the reason for giving up.
	Text string
	// Kind is the sort of failure, where that is more than fault.Failed.
	Kind fault.Kind
	// Narration is Text retold for the person, or "".
	Narration string
	// Quiet marks a success with nothing to tell: it leaves no unread mark and raises no notice.
	Quiet bool
	// Unsaid marks a success whose Text is in no message, so that the transcript gets it as a Note.
	Unsaid bool
	// Broken is true, for the BeforeEnd hooks, when the run was stopped or broke down instead.
	Broken bool
}

// Kind is a kind of session.
type Kind struct {
	Name string
	// Folder gives the folder for a kind whose sessions do not choose one. It may be nil.
	Folder func(Session) string
	// Pinned marks a kind whose session cannot be forked, archived or deleted.
	Pinned bool
	// Unsteered marks a kind that gives every message a run of its own.
	Unsteered bool
	// Check runs before a message is accepted, so that a person hears of a missing folder or phone while
	// their text is still in the composer. It returns the session with its defaults filled in.
	Check func(ctx context.Context, session Session) (Session, error)
	// Begin makes the policy for one run. It may wait, for a busy phone for example.
	Begin func(ctx context.Context, setup Setup) (Policy, error)
}

// Setup is what a policy gets for its run. It stays the same throughout, so the provider's prompt cache holds.
type Setup struct {
	Session Session
	Model   ModelInfo
	Tools   []Tool
	// Sections is the registered prompt sections for this kind, rendered and joined.
	Sections string
	// Overflowed is true when the policy is begun again because a request was too long. Model's window is then a smaller one.
	Overflowed bool
	// Facts asks the hooks of that name.
	Facts func(ctx context.Context, now Moment) []Fact
	// Status tells the people who watch what the run waits for; "" clears it.
	Status func(text string)
}

// Specs lists the run's tools as a model sees them.
func (s Setup) Specs() []ToolSpec {
	specs := []ToolSpec{}
	for _, tool := range s.Tools {
		if !s.Model.Compact || tool.Added {
			specs = append(specs, tool.ToolSpec)
		} else if tool.Brief != nil && (tool.BriefFor == "" || tool.BriefFor == s.Session.Kind) {
			specs = append(specs, *tool.Brief)
		}
	}
	return specs
}
