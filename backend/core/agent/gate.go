package agent

import (
	"context"
	"slices"

	"sidepocket/backend/core/message"
)

// Mode is how much work may do without asking.
type Mode string

// The modes.
const (
	Plan Mode = "plan"
	Ask  Mode = "ask"
	Auto Mode = "auto"
)

// Modes lists the modes, strictest first.
func Modes() []Mode { return []Mode{Plan, Ask, Auto} }

// ParseMode checks a mode that a person typed.
func ParseMode(text string) (Mode, error) { return oneOf("mode", text, Modes()) }

// Lower returns the stricter of two modes.
func (m Mode) Lower(other Mode) Mode {
	if slices.Index(Modes(), other) < slices.Index(Modes(), m) {
		return other
	}
	return m
}

// EffectKind is the sort of thing that a call does.
type EffectKind string

// The kinds of effect. Their values are stored.
const (
	// Harmless touches nothing: waiting, finishing, reading a log.
	Harmless EffectKind = "harmless"
	Read     EffectKind = "read"
	Edit     EffectKind = "edit"
	Gesture  EffectKind = "gesture"
	Command  EffectKind = "command"
	// Input is text for a command that is already running, which may be a shell.
	Input EffectKind = "input"
	// DeviceCommand is a command line for an attached device's own shell.
	DeviceCommand EffectKind = "phoneCommand"
	// Arrange sets up or ends other work in the app: a schedule, a session, a lesson.
	Arrange EffectKind = "arrange"
	// Code runs a program that the owner has turned on, and that may do anything.
	Code EffectKind = "dropIn"
	// Visit is a step on a web page. Its Target is the site, if that is new to the session.
	Visit EffectKind = "browse"
	// Remote is a call to a server's tool, which Target names.
	Remote EffectKind = "remote"
	// Network is a confined command's connection to the host that Target names.
	Network EffectKind = "network"
	// Phone is a folder session's use of the phone whose serial is Target.
	Phone EffectKind = "phone"
)

// Effect is what a call would do. The gate judges effects, so it knows no tool by name.
type Effect struct {
	Kind EffectKind `json:"kind"`
	// Path is the absolute file of a Read or an Edit, with links resolved.
	Path string `json:"path,omitempty"`
	// Named is Path before links were resolved.
	Named string `json:"-"`
	// Command is the shell text of a Command or a DeviceCommand, or the text of an Input.
	Command string `json:"command,omitempty"`
	// Composed marks a DeviceCommand that the app wrote itself. It does the same each time, so a grant may cover it.
	Composed bool `json:"-"`
	// Description is what the model says that a Command is for. It may be untrue.
	Description string `json:"description,omitempty"`
	// Confined marks a Command or an Input that runs in the sandbox, which shows it Visible beside its folder.
	Confined bool     `json:"confined,omitempty"`
	Visible  []string `json:"-"`
	// Access is what the model asks for beyond that.
	Access Access `json:"-"`
	// Private marks the Target of a Network or a Visit that is on the person's own network.
	Private bool `json:"-"`
	// Background marks a Command that goes on after its call.
	Background bool `json:"-"`
	// Reach is filled in by the gate.
	Reach Reach `json:"-"`
	// Target is what a Visit, a Remote, a Network or a Phone needs leave for, and what a grant for it covers.
	Target string `json:"target,omitempty"`
	// Looks marks a Visit, a Remote or a Phone that only reads.
	Looks bool `json:"looks,omitempty"`
	// Diff previews an Edit.
	Diff string `json:"diff,omitempty"`
	// Question is put to a person, unless the rules block the call.
	Question *Question `json:"question,omitempty"`
}

// Reach is what can be told in advance of the files that a call changes. Its paths are absolute.
type Reach struct {
	// Writes lists the files and folders that it names for change.
	Writes []string
	// Destroys lists what it deletes or overwrites.
	Destroys []Target
	// Complete is true when it changes nothing but Writes.
	Complete bool
	// Arrivals lists where it moves files to from outside the folder.
	Arrivals []string
	// Known is true when it runs only plain file tools on files that it names, if only by a pattern.
	Known bool
	// Git holds the verb and operands of each call in a command of nothing but plain git and readers, which may write the repository.
	Git [][]string
}

// Target is a file, or a folder with all in it. With Names, it is what matches one of those patterns at any depth of the folder.
type Target struct {
	Path  string
	Names []string
}

// Admission is the gate's answer.
type Admission struct {
	// Refusal says why a call may not run. It is "" for one that may.
	Refusal string
	// Advice follows Refusal for the model. People are not shown it.
	Advice string
	// ReadOnly is true for a call that is known to change nothing.
	ReadOnly bool
	Reach    Reach
	// Access is what a confined command has been allowed beyond its bounds.
	Access Access
	// Approved is true when a person allowed this very call.
	Approved bool
	// Answer is what came of the effect's Question.
	Answer Answer
}

// Gate decides whether a call runs.
type Gate interface {
	// Admit calls beforeAsking before it asks a person about a call that may change something. It fails only when ctx ends or the database does.
	Admit(ctx context.Context, session Session, call message.Call, effect Effect, beforeAsking func()) (Admission, error)
}
