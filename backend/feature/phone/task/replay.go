package task

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"math"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
)

const (
	hintedSteps = 5
	cutShort    = "The task is not done yet. Last time it went on from here with a step that is never replayed, such as one that the person confirms. The rest is yours."
)

var homeKey = regexp.MustCompile(`(?i)"(?:(?:KEYCODE_)?HOME|3)"`)

// replay is where a task stands in its routine. It is derived from the transcript, so a crash cannot set it back.
type replay struct {
	// task is what the routine was learned from.
	task  string
	steps []routine.Step
	// values fills the blanks, with "" where the model must. entered is what the task has put into the phone so far.
	values, entered []string
	// next is the first step that is still to come.
	next int
	// slack counts the model's own gestures since then. Each may have done one step's work another way.
	slack int
	// halted is true when this step is the model's in any case. wary is true once a screen that was noted has said something new.
	halted, wary bool
	// chosen is true just after the model has chosen the routine.
	chosen bool
}

// routineOf gives the routine that the model chose, or else the task's own, and the steps taken since.
func (p *policy) routineOf(ctx context.Context, task record) (r replay, since []step) {
	at := slices.IndexFunc(task.steps, func(s step) bool { return s.Routine != 0 && !s.failed && s.result != "" })
	key, hasKey := task.routineKey(p.setup.Session)
	switch {
	case at >= task.fresh: // What the person writes later may change the values.
		var run runArgs
		if id := task.steps[at].Routine; id != p.routine.ID {
			p.routineFor, p.routine = routine.Key{}, p.Routines.Open(ctx, id)
		}
		if json.Unmarshal([]byte(task.steps[at].arguments), &run) != nil || len(run.Values) != len(routine.Blanks(p.routine.Steps)) {
			return replay{}, nil
		}
		r.values, r.chosen = run.Values, at == len(task.steps)-1
	case at >= 0 || !hasKey:
		return replay{}, nil
	default:
		if key != p.routineFor {
			p.routineFor, p.routine = key, routine.Kept{Task: key.Task, Steps: p.Routines.Find(ctx, key)}
		}
		r.values = lists.Map(routine.Blanks(p.routine.Steps), func(blank routine.Blank) string { return blank.Value })
	}
	r.task, r.steps, r.entered = p.routine.Task, p.routine.Steps, task.entered()
	return r, task.steps[at+1:]
}

func (p *policy) replayOf(ctx context.Context, task record) replay {
	if p.Routines == nil || p.Lease == nil {
		return replay{}
	}
	r, since := p.routineOf(ctx, task)
	for _, s := range since {
		switch {
		case s.needsPerson():
			return replay{}
		case s.By == byRoutine && s.result == "Not done: "+screenChanged+".": // It is still to come, if the screen still matches.
		case s.By == byRoutine && s.Replayed < len(r.steps):
			r.next, r.slack, r.halted = s.Replayed+1, 0, s.failed
			r.wary = r.wary || (s.Step != nil && s.Replayed >= 0 && r.steps[s.Replayed].Noted && r.steps[s.Replayed].Reworded(*s.Step))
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
		row, named := known.Row()
		var same bool
		switch {
		case known.Tool == openTool && s.tool == openTool: // Wherever it stands, or an alarm might be set twice.
			same = strings.EqualFold(fmt.Sprint(decode(known.Arguments)["kind"]), fmt.Sprint(decode(s.arguments)["kind"]))
		case len(valueKeys(known.Tool))+len(valueKeys(s.tool)) > 0: // However it was worded.
			same = known.Tool == s.tool && (s.tool == typeTool || i == r.next)
		case named && s.Step.Target != nil:
			same = known.Target.Kind == s.Step.Target.Kind && known.Target.Resource == s.Step.Target.Resource &&
				(r.values[row.Number] == "" || routine.Quotes(s.Step.Target.Label, r.values[row.Number]))
		case known.Target != nil && s.Step.Target != nil:
			same = *known.Target == *s.Step.Target
		default:
			same = known.Tool == s.tool && (known.Arguments == s.arguments || !known.Replay) && (i == r.next || known.Screen == s.Step.Screen)
		}
		if !same {
			continue
		}
		for j := 0; j < len(known.Blanks) && len(known.Blanks) == len(s.Step.Blanks) && !s.failed; j++ {
			r.values[known.Blanks[j].Number] = s.Step.Blanks[j].Value
		}
		r.next, r.slack = i+1, 0
		return
	}
	if s.Step.Replay && s.tool != waitTool && !s.failed {
		r.slack++
	}
}

// ready makes a call the step in progress, as the routine's step of that index. It gives nil when the model must decide.
func (p *policy) ready(r replay, call *message.Call, index int) *message.Call {
	if call == nil {
		return nil
	}
	// A step that no longer fits, that has come to look final, or that would send what is new, is the model's.
	if _, _, err := p.normalise(*replyWith(call)); err != nil || p.move.final ||
		(index >= 0 && !p.move.uncovers && r.isNew(index, strings.EqualFold) && r.sends(index, p.view, p.move, decode(call.Arguments))) {
		return nil
	}
	if p.chosen = (meta{By: byRoutine, Replayed: index}); p.move.uncovers {
		p.chosen.Replayed-- // The tap itself is still to come.
	} else if index >= 0 {
		p.repeats, p.asBefore = &r.steps[index], !r.isNew(index, isSame)
	}
	return call
}

// isNew reports whether the task has any value that the routine did not have, up to step i.
func (r replay) isNew(i int, equal func(a, b string) bool) bool {
	blanks := routine.Blanks(r.steps[:i+1])
	return slices.ContainsFunc(blanks, func(blank routine.Blank) bool {
		return blank.Value == "" || !equal(blank.Value, r.values[blank.Number])
	}) ||
		slices.ContainsFunc(r.entered, func(value string) bool {
			return !slices.ContainsFunc(blanks, func(blank routine.Blank) bool { return equal(blank.Value, value) })
		})
}

// canTake reports whether a step needs no model, now that its blanks are filled or not.
func (r replay) canTake(known routine.Step) bool {
	return (known.Replay || len(known.Blanks) > 0) && !slices.ContainsFunc(known.Blanks, func(blank routine.Blank) bool { return r.values[blank.Number] == "" })
}

// find gives the routine's call for this screen, and that step's index, which is -1 for the way to its first screen.
func (r replay) find(view *screen.View) (*message.Call, int) {
	for i, slack := r.next, r.slack; i < len(r.steps) && slack >= 0 && !r.halted; i++ {
		known := r.steps[i]
		// A task begins on whatever screen was left open, and opening an app or going home does not depend on that.
		opens := i == 0 && r.slack == 0 && (known.Anywhere || known.Tool == launchTool || (known.Tool == keyTool && homeKey.MatchString(known.Arguments)))
		target, matches := known.Find(view, r.values, r.entered)
		if known.Page.Parts == nil && len(amounts(view)) > 0 { // Such a routine has no digest of the amounts alone.
			matches = matches && known.Wording == wordingDigest(view)
		}
		switch app := known.Page.App; {
		case matches || opens:
		case r.chosen && isLauncher(app) && app != view.App:
			return newCall(keyTool, keyArgs{Keycode: "HOME"}), -1
		case r.chosen && app != "" && app != view.App:
			return newCall(launchTool, launchArgs{PackageName: app}), -1
		case known.Tool != waitTool: // A screen that loaded sooner needs no wait.
			slack--
			continue
		default:
			continue
		}
		// What is touched or typed next may have followed from the words that are different now.
		if !r.canTake(known) || (r.wary && (len(known.Blanks) > 0 || len(known.Touch) == 2)) {
			break
		}
		return r.aimAgain(known, view, target), i
	}
	return nil, 0
}

// aimAgain makes a step's call with today's values, for where its elements are now. It is nil when one is gone.
func (r replay) aimAgain(known routine.Step, view *screen.View, target *screen.Element) *message.Call {
	given := decode(known.Arguments)
	within, space := image.Rectangle{Max: view.Display}, view.Space()
	if target != nil {
		within = target.Bounds
	}
	if target != nil && fmt.Sprint(given[elementKey]) != "0" {
		given.set(elementKey, target.ID)
	}
	for path, aim := range known.Aims {
		element := aim.In(view)
		if element == nil {
			return nil
		}
		given.set(path, element.ID)
	}
	for _, blank := range known.Blanks {
		given.set(blank.Path, r.values[blank.Number])
	}
	names := map[int][]string{2: {"x", "y"}, 4: {"x1", "y1", "x2", "y2"}}[len(known.Touch)]
	for i := 0; i < len(names) && given[names[i]] != nil; i += 2 {
		given[names[i]] = math.Round((float64(within.Min.X) + known.Touch[i]*float64(within.Dx())) * float64(space.X) / float64(view.Display.X))
		given[names[i+1]] = math.Round((float64(within.Min.Y) + known.Touch[i+1]*float64(within.Dy())) * float64(space.Y) / float64(view.Display.Y))
	}
	// The model once noted something here. It now gets what the screen says today.
	if known.Noted {
		given["note"] = "This screen showed: " + wording(view)
	}
	return newCall(known.Tool, given)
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

func wordingDigest(view *screen.View) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(wording(view))))
}

// hint tells the model how the task went on from here the last time.
func (r replay) hint() string {
	if len(r.steps) == 0 {
		return ""
	}
	last := r.steps[len(r.steps)-1]
	switch {
	case r.next < len(r.steps):
	case last.Cut:
		return cutShort
	case last.Page.Parts == nil: // Such a routine does not say whether it was cut.
		return "The steps that were kept end here, which may be before a confirmation. Do what is left of the task, if anything, and then finish."
	default:
		return "Nothing is left of last time's steps. Check that the task is really done, and finish with what the screen shows now."
	}
	lines := lists.Map(r.steps[r.next:min(r.next+hintedSteps, len(r.steps))], func(known routine.Step) string {
		line := "- " + known.Said
		for _, blank := range known.Blanks {
			if value := r.values[blank.Number]; value != blank.Value && value != "" {
				line += " This time " + safetext.Quoted(blank.Name, 40) + " is " + safetext.Quoted(value, maxResultLine) + "."
			}
		}
		return line
	})
	if last.Cut && r.next+hintedSteps >= len(r.steps) {
		lines = append(lines, "- Further steps, which were not kept.")
	}
	return "Last time the task went on like this. Things may differ now, so go by the screen.\n" + fenced("routine", strings.Join(lines, "\n"))
}
