package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/screen"
)

// The compact set's own tools, beside a tap by label. Each call of one is stored and run as the ordinary call that it stands for.
const (
	openAppTool = "open_app"
	backTool    = "back"
	scrollTool  = "scroll"
	swipeTool   = "swipe"
)

const (
	// compactApps and compactLabels are the room for each list of choices, in bytes.
	compactApps, compactLabels  = 1000, 3000
	shortestLabel, longestLabel = 25, 100
)

// choice is something to tap, under a name that no other on its screen has.
type choice struct {
	name    string
	element screen.Element
}

// choicesOn lists a screen's controls, or its texts if it reports none.
func choicesOn(view *screen.View) (choices []choice) {
	named := slices.DeleteFunc(slices.Clone(view.Elements), func(e screen.Element) bool {
		return e.Kind == screen.List || e.Disabled || (e.Label+e.Resource == "" && e.Kind != screen.Field)
	})
	if controls := slices.DeleteFunc(slices.Clone(named), isPassive); len(controls) > 0 {
		named = controls
	}
	limit := min(max(compactLabels/max(len(named), 1), shortestLabel), longestLabel)
	taken := map[string]int{}
	for _, e := range named {
		name := labelOf(e.Label, e.Resource, limit)
		if taken[name]++; taken[name] > 1 {
			name += fmt.Sprint(" ", taken[name])
		}
		if e.Checkable {
			name += " (" + stateOf(e) + ")"
		}
		choices = append(choices, choice{name, e})
	}
	return choices
}

func isPassive(e screen.Element) bool { return e.Kind == screen.Text || e.Kind == screen.Picture }

func labelOf(label, resource string, limit int) string {
	if label == "" {
		label = strings.ReplaceAll(resource, "_", " ")
	}
	return safetext.Quoted(label, limit)
}

func stateOf(e screen.Element) string { return map[bool]string{true: "on", false: "off"}[e.Checked] }

func oneOf(name string, choices ...string) agent.Field {
	return agent.Field{Name: name, Type: "string", Choices: choices}
}

// CompactSpecs lists the tools of the compact set that do not depend on the screen. With a phone it leaves out
// those for files, but for the one that reads a skill.
func CompactSpecs(setup agent.Setup, hasSkills bool) []agent.ToolSpec {
	hasPhone := slices.ContainsFunc(setup.Tools, func(tool agent.Tool) bool { return tool.Name == tapElementTool })
	setup.Tools = slices.DeleteFunc(slices.Clone(setup.Tools), func(tool agent.Tool) bool {
		return hasPhone && !tool.Added && tool.Name != finishTool && tool.Name != authTool && (tool.Name != readTool || !hasSkills)
	})
	return setup.Specs()
}

// screenSpecs lists what can be done on this screen. What changes most often comes last, for a server's prompt cache.
func (p *policy) screenSpecs(apps []string) (specs []agent.ToolSpec) {
	offer := func(when bool, name, description string, fields ...agent.Field) {
		if when && !p.isAdded(name) {
			specs = append(specs, agent.ToolSpec{Name: name, Description: description, Schema: agent.Object(fields...)})
		}
	}
	_, noList := readListArgs{}.list(p.view)
	_, focused := p.view.FocusedField()
	final := agent.Field{Name: "irreversible", Type: "boolean", Optional: true, Description: "true if it pays, orders, transfers or deletes an account"}
	names := lists.Map(choicesOn(p.view), func(c choice) string { return c.name })

	offer(true, backTool, "Go back.")
	offer(len(apps) > 0, openAppTool, "Open another app.", oneOf("app", apps...))
	offer(noList == nil, scrollTool, "Scroll to see more items.", oneOf("direction", "down", "up"))
	offer(focused || !p.view.Keyboard.Empty(), typeTool, "Type into the focused field.",
		agent.Field{Name: "text", Type: "string"}, agent.Field{Name: "submit", Type: "boolean", Optional: true, Description: "Press Enter afterwards"}, final)
	offer(len(names) > 0, tapTool, "Tap the item on the screen that leads to the goal.", oneOf("label", names...), final)
	offer(len(names) == 0 && p.setup.Model.Vision, tapTool, "Tap a point of the screenshot.",
		agent.Field{Name: "x", Type: "integer"}, agent.Field{Name: "y", Type: "integer"}, final)
	return specs
}

func (p *policy) isAdded(name string) bool {
	return slices.ContainsFunc(p.setup.Tools, func(tool agent.Tool) bool { return tool.Added && tool.Name == name })
}

// expand gives the ordinary call that a call of the compact set stands for. Any other stays as it is.
func (p *policy) expand(call message.Call) (message.Call, error) {
	var given struct {
		Label, App, Direction string
		Irreversible          any
	}
	_ = json.Unmarshal([]byte(call.Arguments), &given) // What is missing is refused below, or by the tool.
	var full *message.Call
	switch {
	case p.view == nil || p.isAdded(call.Name):
		return call, nil
	case call.Name == backTool:
		full = newCall(keyTool, keyArgs{Keycode: "BACK"})
	case call.Name == openAppTool:
		full = newCall(launchTool, launchArgs{PackageName: p.packageOf(given.App)})
	case call.Name == scrollTool:
		list, err := readListArgs{}.list(p.view)
		if err != nil {
			return call, err
		}
		from, to := screen.NewScroll(p.view, list).Swipe(p.view)
		if strings.EqualFold(given.Direction, "up") {
			from, to = to, from
		}
		way := screen.Geometry{Picture: p.view.Space(), Display: p.view.Display}.ToPicture(image.Rectangle{Min: from, Max: to})
		full = newCall(swipeTool, swipeArgs{X1: way.Min.X, Y1: way.Min.Y, X2: way.Max.X, Y2: way.Max.Y})
	case call.Name == tapTool && given.Label != "":
		element, err := chosenOn(p.view, given.Label)
		if err != nil {
			return call, err
		}
		full = newCall(tapElementTool, tapElementArgs{ElementID: element.ID, flagged: flagged{fmt.Sprint(given.Irreversible) == "true"}})
	default:
		return call, nil
	}
	call.Name, call.Arguments = full.Name, full.Arguments
	return call, nil
}

// chosenOn forgives a label without its quotes, its state or its summary, since not every server holds its model to the schema.
func chosenOn(view *screen.View, label string) (screen.Element, error) {
	bare := func(text string) string {
		text = strings.TrimSuffix(strings.TrimSuffix(text, " (on)"), " (off)")
		return strings.ToLower(strings.Trim(text, `“”" `))
	}
	// Without the number that tells twins apart, so that both fit.
	own := func(c choice) string { return bare(c.name[:max(strings.LastIndex(c.name, "”"), 0)]) }
	for _, fits := range []func(choice) bool{
		func(c choice) bool { return c.name == label },
		func(c choice) bool {
			return own(c) == bare(label) || (own(c) != bare(c.name) && bare(c.name) == bare(label))
		},
		func(c choice) bool { return strings.HasPrefix(own(c), bare(label)+" · ") },
	} {
		if found := slices.DeleteFunc(choicesOn(view), func(c choice) bool { return !fits(c) }); len(found) == 1 {
			return found[0].element, nil
		}
	}
	return screen.Element{}, errors.New("no one item has that label; call tap with one of the labels that it lists")
}

// packageOf takes a word of one app's package name for the whole.
func (p *policy) packageOf(app string) string {
	found := slices.DeleteFunc(slices.Clone(p.apps), func(name string) bool {
		return !slices.Contains(strings.Split(strings.ToLower(name), "."), strings.ToLower(app))
	})
	if len(found) == 1 {
		return found[0]
	}
	return app
}

// compactCall is expand the other way round, for a step that a model reads again.
func (s step) compactCall() *message.Call {
	var given struct {
		swipeArgs
		launchArgs
	}
	_ = json.Unmarshal([]byte(s.arguments), &given) // They were checked before it ran.
	switch {
	case s.tool == tapElementTool && s.Step != nil && s.Step.Target != nil:
		return newCall(tapTool, map[string]string{"label": labelOf(s.Step.Target.Label, s.Step.Target.Resource, longestLabel)})
	case s.tool == launchTool:
		return newCall(openAppTool, map[string]string{"app": given.PackageName})
	case s.tool == swipeTool:
		return newCall(scrollTool, map[string]string{"direction": map[bool]string{true: "up", false: "down"}[given.X2+given.Y2 > given.X1+given.Y1]})
	case s.tool == keyTool && keyOf(s.arguments) == "BACK":
		return newCall(backTool, struct{}{})
	}
	return &message.Call{Name: s.tool, Arguments: s.arguments}
}
