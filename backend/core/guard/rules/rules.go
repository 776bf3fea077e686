// Package rules decides what a call may do in each mode.
package rules

import (
	"cmp"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
)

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
	// Advice tells the model what to do instead of a blocked call.
	Advice string
	// Grantable marks a command that asks and that a person may allow from now on.
	Grantable bool
	// ReadOnly marks a call that is known to change nothing.
	ReadOnly bool
	Reach    agent.Reach
	// Access is what a yes opens to the call.
	Access agent.Access
}

// Losing is the verdict on a call that would destroy something for good, as loss says. It asks in every mode, every time.
func (v Verdict) Losing(loss string) Verdict {
	if loss == "" {
		return v
	}
	if v.Decision == Ask && (!v.Grantable || v.Access.String() != "") {
		loss = v.Reason + " " + loss
	}
	v.Decision, v.Reason, v.Grantable = Ask, loss, false
	return v
}

// Places names the folders that the rules treat specially. All are absolute, with links resolved.
type Places struct {
	// Folder is the session's; it is "" for a task that has none.
	Folder string
	Home   string
	// Data is the app's data folder, and Pi is Pi's.
	Data, Pi string
	// Worktrees holds the worktrees that the app makes for sessions.
	Worktrees string
	// Skills may be read without asking.
	Skills []string
	// Instructions are the files that the session's prompt and the drop-ins are built from, which links may have given any name.
	Instructions []string
	// guest marks a guest's work.
	guest bool
}

// NeedsPlaces is false for an effect that touches no file here, which spares its caller the search for them.
func NeedsPlaces(effect agent.Effect) bool {
	return effect.Kind == agent.Read || effect.Kind == agent.Edit || effect.Kind == agent.Command || effect.Kind == agent.Input
}

// Judge gives the verdict on an effect. It reads the disk to follow links and globs, and runs nothing.
func Judge(places Places, mode agent.Mode, effect agent.Effect) Verdict {
	var found findings
	var reach agent.Reach
	switch effect.Kind {
	case agent.Harmless:
	case agent.Read:
		found.add(places.reading(effect.Path, "This"))
	case agent.Edit, agent.Gesture, agent.Arrange, agent.Code:
		if mode == agent.Plan {
			return blockedByPlan("")
		}
		if effect.Kind == agent.Edit {
			found.add(places.writing(effect.Path, "This"))
			found.add(places.writingThrough(effect.Named, "This"))
			reach = agent.Reach{Writes: []string{effect.Path}, Destroys: []agent.Target{{Path: effect.Path}}, Complete: true}
		}
	case agent.Visit, agent.Remote, agent.Network, agent.Phone:
		return judgeOutside(mode, effect)
	case agent.Command, agent.Input:
		return judgeShell(places, mode, effect)
	case agent.DeviceCommand:
		found = judgePhoneCommand(effect.Command)
	default:
		found.add(risky, "The guard does not know what this call does.")
	}
	verdict := found.verdict(mode)
	verdict.Reach, verdict.Grantable = reach, verdict.Grantable || effect.Composed
	verdict.ReadOnly = !slices.Contains([]agent.EffectKind{agent.Edit, agent.Gesture, agent.Arrange, agent.Code}, effect.Kind) && found.change() == ""
	if effect.Kind == agent.Read && verdict.Decision == Ask {
		verdict.Access.Read = []string{effect.Path}
	}
	return verdict
}

// blockedByPlan gives why, which may be "", as the reason that a call counts as a change.
func blockedByPlan(why string) Verdict {
	return Verdict{Decision: Block, Reason: strings.TrimSpace(why + " Plan mode changes nothing."), Advice: "Describe the step instead, or ask the person to change the mode."}
}

// concern is a reason not to just allow a call, from the mildest to the gravest.
type concern int

const (
	none      concern = iota
	exposes           // read-only, but only a sandbox keeps it from keys, or from running a program
	acts              // not provably read-only: ordinary work
	peeks             // reads outside the folder, or a key file
	unparsed          // not shell that the guard understands
	unknown           // runs or changes what only running would tell
	risky             // dangerous, or outlasting the run
	forbidden         // never allowed
)

// findings holds the first reason that was found for each concern.
type findings [forbidden + 1]string

func (f *findings) add(c concern, reason string) {
	const room, more = 300, " There is more."
	switch {
	case c == none:
	case f[c] == "":
		f[c] = reason
	case c != peeks || strings.Contains(f[c], reason) || strings.HasSuffix(f[c], more):
	case len(f[c]) < room: // A harmless first read must not stand for the others.
		f[c] += " " + reason
	default:
		f[c] += more
	}
}

func (f *findings) grave() string { return cmp.Or(f[risky], f[unknown], f[unparsed]) }

// change says why a call is not known to be read-only, or gives "".
func (f *findings) change() string { return cmp.Or(f[forbidden], f.grave(), f[acts]) }

func (f *findings) verdict(mode agent.Mode) Verdict {
	switch {
	case f[forbidden] != "":
		return Verdict{Decision: Block, Reason: f[forbidden] + " No mode allows that."}
	case mode == agent.Plan && f.change() != "":
		return blockedByPlan(f.change())
	case cmp.Or(f.grave(), f[peeks]) != "":
		return Verdict{Decision: Ask, Reason: cmp.Or(f.grave(), f[peeks])}
	case cmp.Or(f[acts], f[exposes]) != "" && mode != agent.Auto:
		return Verdict{Decision: Ask, Reason: cmp.Or(f[acts], f[exposes]), Grantable: true}
	}
	return Verdict{Decision: Allow}
}

// quote shows part of a command or a path inside a reason.
func quote(text string) string { return "`" + safetext.Line(text, 80) + "`" }
