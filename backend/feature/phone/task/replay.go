package task

import (
	"context"
	"encoding/json"
	"image"
	"math"
	"regexp"
	"strings"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
)

const hintedSteps = 5

var homeKey = regexp.MustCompile(`(?i)"(?:(?:KEYCODE_)?HOME|3)"`)

// replay is where a task stands in its routine. It is derived from the transcript, so a crash cannot set it back.
type replay struct {
	steps []routine.Step
	// next is the first step that is still to come.
	next int
	// slack counts the model's own gestures since then. Each may have done one step's work another way.
	slack int
	// halted is true when this step is the model's in any case. wary is true once a screen that was noted has said something new.
	halted, wary bool
}

func (p *policy) replayOf(ctx context.Context, task record) replay {
	key, ok := task.routineKey(p.setup.Session)
	if !ok || p.Routines == nil || p.view == nil {
		return replay{}
	}
	if key != p.routineFor {
		p.routineFor, p.routine = key, p.Routines.Find(ctx, key)
	}
	r := replay{steps: p.routine}
	for _, s := range task.steps {
		switch {
		case s.needsPerson():
			return replay{}
		case s.By == byRoutine && s.Replayed < len(r.steps):
			r.next, r.slack, r.halted = s.Replayed+1, 0, s.failed
			r.wary = r.wary || (s.Step != nil && r.steps[s.Replayed].Noted && r.steps[s.Replayed].Wording != s.Step.Wording)
		case s.By == "":
			r.halted, r.wary = s.failed, false
			r.follow(s)
		}
	}
	return r
}

// follow moves past a step of the routine that the model has just taken itself, so that it is not taken twice.
func (r *replay) follow(s step) {
	if s.Step == nil {
		return
	}
	for i := r.next; i < len(r.steps); i++ {
		known := r.steps[i]
		var same bool
		switch {
		case known.Tool == typeTool || s.tool == typeTool: // However it was worded.
			same = known.Tool == s.tool
		case known.Target != nil && s.Step.Target != nil:
			same = *known.Target == *s.Step.Target
		default:
			same = known.Tool == s.tool && (known.Arguments == s.arguments || !known.Replay) && (i == r.next || known.Screen == s.Step.Screen)
		}
		if same {
			r.next, r.slack = i+1, 0
			return
		}
	}
	if s.Step.Replay && s.tool != waitTool && !s.failed {
		r.slack++
	}
}

// find gives the routine's call for this screen, and that step's index. It is nil when the model must decide.
func (r replay) find(view *screen.View) (*message.Call, int) {
	for i, slack := r.next, r.slack; i < len(r.steps) && slack >= 0 && !r.halted; i++ {
		known := r.steps[i]
		// A task begins on whatever screen was left open, and opening an app or going home does not depend on that.
		opens := i == 0 && r.slack == 0 && (known.Tool == launchTool || (known.Tool == keyTool && homeKey.MatchString(known.Arguments)))
		target, matches := known.Match(view)
		if !matches && !opens {
			if known.Tool != waitTool { // A screen that loaded sooner needs no wait.
				slack--
			}
			continue
		}
		// What is touched or typed next may have followed from the words that are different now.
		if !known.Replay || (r.wary && (known.Tool == typeTool || len(known.Touch) == 2)) {
			break
		}
		return aimAgain(known, view, target), i
	}
	return nil, 0
}

// aimAgain makes a step's call for where its target is now.
func aimAgain(known routine.Step, view *screen.View, target *screen.Element) *message.Call {
	arguments := map[string]any{}
	_ = json.Unmarshal([]byte(known.Arguments), &arguments) // Unusable arguments are refused like a model's.
	within, space := image.Rectangle{Max: view.Display}, view.Space()
	if target != nil {
		within = target.Bounds
	}
	names := map[int][]string{2: {"x", "y"}, 4: {"x1", "y1", "x2", "y2"}}[len(known.Touch)]
	if arguments["elementId"] != nil && target != nil {
		arguments["elementId"], names = target.ID, nil
	}
	for i := 0; i < len(names); i += 2 {
		arguments[names[i]] = math.Round((float64(within.Min.X) + known.Touch[i]*float64(within.Dx())) * float64(space.X) / float64(view.Display.X))
		arguments[names[i+1]] = math.Round((float64(within.Min.Y) + known.Touch[i+1]*float64(within.Dy())) * float64(space.Y) / float64(view.Display.Y))
	}
	// The model once noted something here. It now gets what the screen says today.
	if known.Noted {
		arguments["note"] = "This screen showed: " + wording(view)
	}
	return newCall(known.Tool, arguments)
}

// wording is a screen's plain texts, then the labels of its controls.
func wording(view *screen.View) string {
	var texts, controls []string
	for _, e := range view.Elements {
		if words := strings.TrimSpace(e.Label + " " + e.Value); words != "" && e.Kind == screen.Text {
			texts = append(texts, words)
		} else if words != "" {
			controls = append(controls, words)
		}
	}
	return safetext.Line(strings.Join(append(texts, controls...), "; "), maxNote)
}

// hint tells the model how the task went on from here the last time.
func (r replay) hint() string {
	if len(r.steps) == 0 {
		return ""
	}
	if r.next == len(r.steps) {
		return "Nothing is left of last time's steps. Check that the task is really done, and finish with what the screen shows now."
	}
	lines := lists.Map(r.steps[r.next:min(r.next+hintedSteps, len(r.steps))], func(known routine.Step) string { return "- " + known.Said })
	return "Last time the task went on like this. Things may differ now, so go by the screen.\n" + fenced("routine", strings.Join(lines, "\n"))
}
