package task

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/screen"
)

const (
	// compactText is the room for a screen's texts, and for each step's output, in bytes.
	compactText = 2000
	// forcedTokens ends the reply of a model that talks on in place of the call that it must make.
	forcedTokens = 1024
	// A task is told of mostNamed items, whose words it has in their first stemLength characters.
	mostNamed, stemLength = 2, 6
)

// fillers are words that a task has whatever it is about.
var fillers = strings.Fields("the and for with from this that you your please open show turn phone app setting settings")

// compactRequest gives a small model its recent steps as the turns of a chat, in which it can tell what it has done.
// Such a model ends a chat in words, so once it has acted a call is no longer forced.
func (p *policy) compactRequest(text prompt) agent.Request {
	request := agent.Request{System: p.System, Tools: p.Specs, RequireCall: !p.mayAnswer}
	if request.RequireCall {
		request.MaxOutput = forcedTokens
	}
	text.halved = 2
	steps := slices.DeleteFunc(slices.Clone(tail(text.task.attempt(), shownSteps)), func(s step) bool { return s.Problem != "" })
	first := []string{text.earlier(), text.skills(), text.messages() + text.answers()}
	now := []string{text.feedback()}
	if cycleRounds(text.task.attempt()) >= warnRounds {
		now = append(now, "You are going round in a circle. Do something different.")
	}
	if p.view != nil {
		// A small model opens one app after another for as long as that is offered.
		apps := slices.DeleteFunc(text.namedApps(), func(app string) bool { return app == p.view.App })
		hasTouched := slices.ContainsFunc(steps, func(s step) bool { return s.tool != launchTool && s.tool != swipeTool })
		if len(apps) == 0 && !hasTouched && !isLauncher(p.view.App) {
			now = append(now, pointer(p.view, strings.Join(text.task.messages, " "), len(steps) == 0))
		}
		if len(apps) == 0 && (len(steps) == 0 || isLauncher(p.view.App)) {
			apps = text.appsWithin(compactApps)
		}
		request.Tools = slices.Concat(p.Specs, p.screenSpecs(apps))
		if len(steps) == 0 {
			first = slices.Insert(first, 2, screenText(p.view))
		} else {
			now = slices.Insert(now, 0, flipped(steps[len(steps)-1], p.view), screenText(p.view))
		}
	}
	request.Messages = []message.Message{message.New(message.User, lines(first...))}
	for i, s := range steps {
		call, result := s.compactCall(), safetext.Line(s.result, maxResultLine)
		if call.ID = fmt.Sprint("step", i+1); !p.own[s.tool] || result != s.result {
			result = fenced("output", safetext.Middle(s.result, compactText))
		}
		var opened launchArgs
		if s.tool == launchTool && !s.failed && json.Unmarshal([]byte(s.arguments), &opened) == nil {
			result = "Opened " + opened.PackageName + "." // As its choices have it.
		}
		answer := message.New(message.Tool, result)
		answer.Result = &message.Result{CallID: call.ID, Name: call.Name, IsError: s.failed}
		request.Messages = append(request.Messages, message.Message{Role: message.Assistant, Parts: replyWith(call).Parts}, answer)
	}
	last := &request.Messages[len(request.Messages)-1]
	last.Parts[0].Text = lines(append([]string{last.Parts[0].Text}, now...)...)
	if text.withPicture() && len(choicesOn(p.view)) == 0 {
		shot := message.New(message.User, fmt.Sprintf("The screenshot. Give coordinates up to %v.", p.view.Space()))
		shot.Parts = append(shot.Parts, message.Picture(jpeg, p.picture))
		request.Messages = append(request.Messages, shot)
	}
	return request
}

// pointer helps with the first tap of a task. A small model overlooks the item that the task names,
// and where the switch that it wants is not in sight it flips another and reports success.
func pointer(view *screen.View, task string, isFirst bool) string {
	choices := choicesOn(view)
	named := namedBy(task, choices)
	switches := slices.DeleteFunc(slices.Clone(choices), func(c choice) bool { return !c.element.Checkable })
	_, noList := readListArgs{}.list(view)
	switch {
	case len(named) == 0 && noList == nil && 2*len(switches) > len(choices):
		return "The task names none of these switches. Call scroll to see more."
	case !isFirst || len(choices) == 0:
		return ""
	case len(named) == 0:
		return "Which item do you tap?"
	}
	return "Which item do you tap? The closest to the task: " + strings.Join(named[:min(len(named), mostNamed)], ", ")
}

// namedBy lists the choices that share words with a task, the best first. A word counts for less the more labels have it.
func namedBy(task string, choices []choice) []string {
	stems := func(text string) (found []string) {
		for _, each := range word().FindAllString(strings.ReplaceAll(strings.ToLower(text), "-", ""), -1) {
			if len(each) > 2 && !slices.Contains(fillers, each) {
				found = append(found, fmt.Sprintf("%.*s", stemLength, strings.TrimSuffix(each, "s")))
			}
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	having, scores := map[string][]string{}, map[string]float64{}
	for _, c := range choices {
		for _, stem := range stems(c.element.Label) {
			having[stem] = append(having[stem], c.name)
		}
	}
	for _, stem := range stems(task) {
		for _, name := range having[stem] {
			scores[name] += 1 / float64(len(having[stem]))
		}
	}
	named := slices.DeleteFunc(lists.Map(choices, func(c choice) string { return c.name }), func(name string) bool { return scores[name] == 0 })
	slices.SortStableFunc(named, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return named
}

func isLauncher(app string) bool {
	return strings.Contains(app, "launcher") || strings.HasSuffix(app, ".home")
}

// screenText is what a screen says beside the labels of its controls, which stand in the tap tool.
func screenText(view *screen.View) string {
	var said []string
	room := compactText
	for _, e := range view.Elements {
		var line string
		switch {
		case e.Kind == screen.Field && e.Value != "":
			line = safetext.Quoted(e.Label, longestLabel) + " " + e.Content(maxResultLine)
		case e.Kind == screen.Text && e.Label != "":
			line = safetext.Quoted(e.Label, maxResultLine)
		}
		if room -= len(line); room >= 0 {
			said = append(said, line)
		}
	}
	return fenced("elements", lines(said...))
}

// flipped says what has become of the switch that a step tapped.
func flipped(s step, view *screen.View) string {
	if s.failed || s.Step == nil || s.Step.Target == nil {
		return ""
	}
	same := slices.DeleteFunc(slices.Clone(view.Elements), func(e screen.Element) bool { return !e.Checkable || e.Label != s.Step.Target.Label })
	if len(same) != 1 {
		return ""
	}
	return "It is now " + stateOf(same[0]) + "."
}

// hasActed reports whether the last step since the person wrote went well. Words can then be the task's result.
func (r record) hasActed() bool {
	steps := r.attempt()
	return len(steps) > 0 && steps[len(steps)-1].By != byApp && !steps[len(steps)-1].failed
}

func lines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}
