package routine

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/lists"
)

var numbers = regexp.MustCompile(`\d+`)

// Way is the same for routines that do the same work, whatever their values and however they get there.
func Way(steps []Step) string {
	if work := slices.DeleteFunc(slices.Clone(steps), func(step Step) bool { return !step.Works() }); len(work) > 0 {
		steps = work
	}
	return strings.Join(lists.Map(steps, Step.way), "\n")
}

// way names what a step does, wherever its target is.
func (known Step) way() string {
	way := known.Tool + numbers.ReplaceAllString(known.Arguments, "") + fmt.Sprint(known.Aims)
	if known.Target == nil {
		return way
	}
	target := *known.Target
	if _, named := known.Row(); named {
		target.Label, target.Twins = "", 0
	}
	// With a switch's state, since turning on is not turning off.
	return fmt.Sprint(way, target, known.Page.Parts["state"], known.Page.App)
}

// Works reports whether a step touches an element or enters a value, as opposed to getting there.
func (known Step) Works() bool { return known.Target != nil || len(known.Aims)+len(known.Blanks) > 0 }

// Shrinks reports whether a run did less than a routine because the rest was so already: it had a switch less to flip,
// or it stopped on the routine's way. The next run may need all of it again.
func Shrinks(routine, run []Step) bool {
	survey := func(steps []Step) (ways []string, switches int) {
		flips := func(t Target) {
			if t.Kind.Flips() {
				switches++
			}
		}
		for _, step := range steps {
			if step.Works() {
				ways = append(ways, step.way())
			}
			if step.Target != nil {
				flips(*step.Target)
			}
			for _, target := range step.Aims {
				flips(target)
			}
		}
		return ways, switches
	}
	had, hadSwitches := survey(routine)
	did, didSwitches := survey(run)
	cut := func(steps []Step) bool { return len(steps) > 0 && steps[len(steps)-1].Cut }
	stopped := len(did) < len(had) || (len(did) == len(had) && cut(routine))
	return !cut(run) && (didSwitches < hadSwitches || (stopped && slices.Equal(did, had[:len(did)])))
}
