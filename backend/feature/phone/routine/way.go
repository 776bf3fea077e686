package routine

import (
	"fmt"
	"slices"

	"sidepocket/backend/feature/phone/screen"
)

// Way names what a step does, whatever its values are and wherever its target is.
func (known Step) Way() string {
	way := known.Tool
	if _, named := known.Row(); named {
		way = string(known.Target.Kind) + known.Target.Resource
	} else if known.Target != nil {
		way += fmt.Sprint(*known.Target)
	} else if known.Aims == nil && known.Touch == nil {
		way += known.Arguments
	}
	return way + fmt.Sprint(known.Aims)
}

// Works reports whether a step touches an element or enters a value, as opposed to getting there.
func (known Step) Works() bool { return known.Target != nil || len(known.Aims)+len(known.Blanks) > 0 }

// Shrinks reports whether a run did less than a routine because the rest was so already: it had a switch less to flip,
// or it stopped on the routine's way. The next run may need all of it again.
func Shrinks(routine, run []Step) bool {
	survey := func(steps []Step) (ways []string, switches int) {
		flips := func(t Target) {
			if t.Kind == screen.Switch || t.Kind == screen.Checkbox || t.Kind == screen.Radio {
				switches++
			}
		}
		for _, step := range steps {
			if step.Works() {
				ways = append(ways, step.Way())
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
	cut := len(run) > 0 && run[len(run)-1].Cut
	return !cut && (didSwitches < hadSwitches || (len(did) < len(had) && slices.Equal(did, had[:len(did)])))
}
