package guard

import (
	"encoding/json"
	"strconv"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
)

// ApprovalTopic is the sort of the notice that stands while an approval waits.
const ApprovalTopic = "approval"

// Approval is a call that waits for a person. It is not stored: the call is, and recovery asks again.
type Approval struct {
	ID      string `json:"id"`
	Session int64  `json:"session"`
	// Key is that of the message being worked on.
	Key string `json:"-"`
	// Requester is the person whose work asks.
	Requester string `json:"requester,omitempty"`
	// Title is the session's.
	Title  string       `json:"title"`
	Folder string       `json:"folder"`
	Call   message.Call `json:"call"`
	// Summary is the call in one line.
	Summary string       `json:"summary"`
	Effect  agent.Effect `json:"effect"`
	// Reason says, in plain words, why the gate asks.
	Reason string `json:"reason"`
	// Scopes lists how far a yes may reach beyond this call. It is empty for what can only be allowed once.
	Scopes []string `json:"scopes,omitempty"`
	// Prefix is the leading words that a grant would cover, with any arguments. Without it a grant is for the exact command.
	Prefix string `json:"prefix,omitempty"`
	// Midway marks what a command asks for while it runs. One call can raise several, also after its run, and none comes back after a restart.
	Midway bool `json:"midway,omitempty"`
	// Deadline is when an effect's question lapses, or 0.
	Deadline int64 `json:"deadline,omitempty"`
	// project is the folder whose grants hold: a worktree has its project's.
	project string
}

// Notes is what a front of plain text says under a command, a line each.
func (a Approval) Notes() (notes []string) {
	if a.Effect.Description != "" {
		notes = append(notes, "The agent says: "+strconv.Quote(a.Effect.Description))
	}
	switch {
	case a.Effect.Kind != agent.Command && a.Effect.Kind != agent.Input:
	case a.Effect.Confined:
		notes = append(notes, "It runs in the sandbox.")
	default:
		notes = append(notes, "It runs with no sandbox.")
	}
	if a.Prefix != "" {
		notes = append(notes, "Allowing it for later covers `"+a.Prefix+" …`, with any arguments.")
	}
	return notes
}

// triedBy words an effect that arises from a running command, and is "" for the call's own.
func triedBy(call message.Call, effect agent.Effect) string {
	var arguments struct{ Command string }
	switch {
	case effect.Kind == agent.Network:
		return "connect to " + effect.Target
	case effect.Kind == agent.DeviceCommand && json.Unmarshal([]byte(call.Arguments), &arguments) == nil && arguments.Command != effect.Command:
		return "on the phone: " + effect.Command
	}
	return ""
}

// Answer is a person's decision on an approval.
type Answer struct {
	Allow bool `json:"allow"`
	// Scope is "" for this call alone, or one of the approval's Scopes. For a host or a phone, "" is the session where that is offered.
	Scope string `json:"scope"`
	// Note goes to the model with a denial.
	Note string `json:"note"`
	// Text answers an inquiry. Secret, File and Location are what an authorisation may supply, one at most.
	Text     string          `json:"text,omitempty"`
	Secret   string          `json:"secret,omitempty"`
	File     string          `json:"file,omitempty"`
	Location *agent.Location `json:"location,omitempty"`
	// Upload stands in for File when the person sent the file itself, and the app chose its path.
	Upload string `json:"-"`
}

// Changed is published when an approval of Session starts or ends. Approvals lists all that wait.
type Changed struct {
	Session   int64      `json:"session"`
	Approvals []Approval `json:"approvals"`
}

// EventName implements event.Event.
func (Changed) EventName() string { return "approvals" }
