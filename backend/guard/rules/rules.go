// Package rules decides what a call may do in each mode.
package rules

import "sidepocket/backend/agent"

// Decision is what happens to a call.
type Decision string

// The decisions.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Block Decision = "block"
)

// Verdict is a decision with its reason.
type Verdict struct {
	Decision Decision
	// Reason is a plain sentence for the person, or for the model when the call is blocked.
	Reason string
	// Grantable marks a command that asks and that a person may allow from now on.
	Grantable bool
}

// Places names the folders that the rules treat specially. All are absolute, with links resolved.
type Places struct {
	// Folder is the session's; it is "" for a task that has none.
	Folder string
	Home   string
	// Data is the app's data folder, and Pi is Pi's.
	Data, Pi string
	// Skills may be read without asking.
	Skills []string
}

// Judge gives the verdict on an effect.
func Judge(places Places, mode agent.Mode, effect agent.Effect) Verdict {
	switch {
	case effect.Kind == agent.Harmless:
		return Verdict{Decision: Allow}
	case mode == agent.Plan && effect.Kind != agent.Read:
		return Verdict{Decision: Block, Reason: "Plan mode changes nothing."}
	case effect.Kind == agent.Gesture:
		return Verdict{Decision: Allow}
	}
	return Verdict{Decision: Ask, Reason: "Every command and file access asks.", Grantable: effect.Kind == agent.Command}
}
