package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
)

const (
	runTool = "run_routine"
	// offerBudget, in bytes, holds mostOffered routines of the usual size.
	mostOffered, offerBudget = 5, 1300
)

func runRoutineTool() agent.Tool {
	return agent.NewTool(runTool, "Replay a routine that this step lists, with one value for each of its blanks.", prepareRun)
}

type runArgs struct {
	Routine int      `json:"routine"`
	Values  []string `json:"values,omitempty"`
}

func prepareRun(_ context.Context, call agent.Invocation, args runArgs) (agent.Action, error) {
	p, err := policyWithView(call)
	switch {
	case err != nil:
		return agent.Action{}, err
	case len(p.offered) == 0:
		return agent.Action{}, errors.New("this step lists no routine, so go by the screen")
	case args.Routine < 1 || args.Routine > len(p.offered):
		return agent.Action{}, fmt.Errorf("there is no routine %d; they are numbered from 1 to %d", args.Routine, len(p.offered))
	}
	chosen := p.offered[args.Routine-1]
	if blanks := routine.Blanks(chosen.Steps); len(blanks) != len(args.Values) {
		return agent.Action{}, fmt.Errorf("routine %d needs as many values as it has blanks, which is %d, and got %d", args.Routine, len(blanks), len(args.Values))
	}
	p.move = move{routine: chosen.ID}
	return agent.Action{Effect: agent.Effect{Kind: agent.Harmless}, Run: func(context.Context) (agent.Result, error) {
		return agent.Textf("Began the routine of %s.", safetext.Quoted(chosen.Task, 100)), nil
	}}, nil
}

// offer lists the routines that may fit a task that has none of its own and has not touched the phone yet.
func (p *policy) offer(ctx context.Context, task record) string {
	p.offered = nil
	begun := slices.ContainsFunc(task.steps, func(s step) bool { return !s.failed && s.By != byApp && (s.Gesture || s.Routine != 0) })
	if p.Routines == nil || p.view == nil || p.Compact || begun {
		return ""
	}
	key, _ := task.routineKey(p.setup.Session)
	key.Person, key.Phone = p.setup.Session.Requester, p.setup.Session.Phone // A follow-up has no key.
	var ways, entries []string
	room := offerBudget
	for _, kept := range ranked(p.Routines.Others(ctx, key), strings.Join(task.messages, " ")) {
		way, entry := routine.Way(kept.Steps), describeOffer(len(entries)+1, kept)
		if len(entries) < mostOffered && len(entry) <= room && !slices.Contains(ways, way) {
			p.offered, ways, entries, room = append(p.offered, kept), append(ways, way), append(entries, entry), room-len(entry)
		}
	}
	if len(entries) == 0 {
		return ""
	}
	return "These did earlier tasks. If one does just what this task asks, with nothing different but its blanks, call " + runTool +
		". Give each blank the very text to enter, worked out from the task, or \"\" to enter it yourself when its turn comes.\n" +
		fenced("routine", strings.Join(entries, "\n"))
}

// ranked puts the routines that share words with a task first. The rest follow, since a new wording may share none.
func ranked(all []routine.Kept, task string) []routine.Kept {
	choices := make([]choice, len(all))
	for i, kept := range all {
		choices[i] = choice{strconv.Itoa(i), screen.Element{Label: kept.Task + " " + saidOf(kept.Steps)}}
	}
	// The second mention of a routine is passed over, like any other that goes the same way.
	return append(lists.Map(namedBy(task, choices), func(name string) routine.Kept {
		i, _ := strconv.Atoi(name) // It was just written.
		return all[i]
	}), all...)
}

func saidOf(steps []routine.Step) string {
	return strings.Join(lists.Map(steps, func(known routine.Step) string { return known.Said }), " ")
}

func describeOffer(number int, kept routine.Kept) string {
	blanks := lists.Map(routine.Blanks(kept.Steps), func(blank routine.Blank) string {
		if blank.Value == "" {
			return safetext.Quoted(blank.Name, 40)
		}
		return safetext.Quoted(blank.Name, 40) + " (was " + safetext.Quoted(blank.Value, 40) + ")"
	})
	takes := "No blanks."
	if len(blanks) > 0 {
		takes = "Blanks: " + strings.Join(blanks, ", ") + "."
	}
	return fmt.Sprintf("%d. %s %s\n   Steps: %s", number, safetext.Quoted(kept.Task, 120), takes, safetext.Line(clip(saidOf(kept.Steps), 160), 200))
}
