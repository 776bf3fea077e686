package task

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/phone/screen"
	"sidepocket/backend/safetext"
)

// These keep a request from growing with its task. Lengths are in characters.
const (
	shownSteps    = 8
	shownEarlier  = 3
	shownMessages = 8
	shownApps     = 250
	maxResultLine = 300
	maxEarlier    = 1500
	outputBudget  = 8000
	maxHalvings   = 4
)

const checklist = `Before you answer: Did the last step do what you meant? Is the task done, by what this screen shows? ` +
	`Is there something to note before you leave this screen? Then call one tool.`

// prompt is the one user message of a step.
type prompt struct {
	task     record
	view     *screen.View
	apps     []string
	vision   bool
	maxSteps int
	// halved is how often the room for apps, outputs and labels was halved to fit a small window.
	halved int
}

func (p prompt) withPicture() bool { return p.vision && p.view.Frame != nil }

// within gives the prompt, shortened toward limit bytes. The task and the elements themselves always stay.
func (p prompt) within(limit int) string {
	text := p.String()
	for ; len(text) > limit && p.halved < maxHalvings; text = p.String() {
		p.halved++
	}
	return text
}

// String puts what changes least first, for the providers that cache a prefix.
func (p prompt) String() string {
	var sections []string
	for _, section := range [][2]string{
		{"Apps", p.appList()},
		{"Earlier tasks, now finished", p.earlier()},
		{"Task", p.messages()},
		{"Your notes", fenced("notes", p.task.notes())},
		{"Recent steps", p.history()},
		{"Latest outputs", p.outputs()},
		{"About your last step", p.feedback()},
		{"Stuck indicators", indicators(p.task.attempt(), p.view.App)},
		{"Screen", p.screen()},
		{fmt.Sprintf("Step %d of at most %d", len(p.task.steps)+1, p.task.fresh+p.maxSteps), checklist},
	} {
		if section[1] != "" {
			sections = append(sections, "## "+section[0]+"\n"+section[1])
		}
	}
	return strings.Join(sections, "\n\n")
}

func (p prompt) appList() string {
	if p.apps == nil {
		return "The phone would not list its apps. launch_app may still open one whose package name you know."
	}
	shown := min(len(p.apps), shownApps>>p.halved)
	text := fenced("apps", strings.Join(p.apps[:shown], " "))
	if len(p.apps) > shown {
		text += fmt.Sprintf("\n%d more are not listed.", len(p.apps)-shown)
	}
	return text
}

func (p prompt) earlier() string {
	var lines []string
	for _, done := range tail(p.task.earlier, shownEarlier) {
		lines = append(lines, fenced("message", clip(done.task, maxEarlier>>p.halved)), fenced("answer", clip(done.answer, maxEarlier>>p.halved)))
	}
	return strings.Join(lines, "\n")
}

func (p prompt) messages() string {
	if len(p.task.messages) == 0 {
		return ""
	}
	text := fenced("task", p.task.messages[0])
	if later := p.task.messages[1:]; len(later) > 0 {
		text += "\nThe person wrote again, oldest first. A later message adds to the task, corrects it or replaces it."
		for _, each := range tail(later, shownMessages) {
			text += "\n" + fenced("message", each)
		}
	}
	return text
}

func (p prompt) history() string {
	steps := p.task.steps
	var lines []string
	for i := max(len(steps)-shownSteps, 0); i < len(steps); i++ {
		after := p.view.Signature()
		if i+1 < len(steps) {
			after = steps[i+1].Screen
		}
		effect := "screen changed"
		if steps[i].Screen.Same(after) {
			effect = "screen unchanged"
		}
		lines = append(lines, fmt.Sprintf("%d. %s: %s (%s)", i+1, steps[i].tool, safetext.Line(steps[i].result, maxResultLine), effect))
	}
	return fenced("steps", strings.Join(lines, "\n"))
}

// outputs gives in full the recent results that their line in the history cuts short. The newest get the budget first.
func (p prompt) outputs() string {
	var blocks []string
	room := outputBudget >> p.halved
	for i := len(p.task.steps) - 1; i >= max(len(p.task.steps)-shownSteps, 0) && room > maxResultLine; i-- {
		result := p.task.steps[i].result
		if length := len([]rune(result)); length > maxResultLine {
			blocks = append(blocks, fmt.Sprintf("Step %d:\n%s", i+1, fenced("output", clip(result, room))))
			room -= length
		}
	}
	slices.Reverse(blocks)
	return strings.Join(blocks, "\n")
}

func (p prompt) feedback() string {
	if len(p.task.steps) == 0 {
		return ""
	}
	last := p.task.steps[len(p.task.steps)-1]
	var lines []string
	if last.Problem != "" {
		lines = append(lines, "Your reply could not be used, so nothing was done: "+last.Problem+".")
	}
	if last.Dropped > 0 {
		lines = append(lines, fmt.Sprintf("You made %d calls. Only the first counted.", last.Dropped+1))
	}
	if doubt := p.readBack(last); doubt != "" {
		lines = append(lines, doubt)
	}
	return strings.Join(lines, "\n")
}

// readBack compares what was typed with the field on this screen, which costs no dump of its own.
func (p prompt) readBack(last step) string {
	var typed typeArgs
	if last.tool != typeTool || last.failed || json.Unmarshal([]byte(last.arguments), &typed) != nil || typed.Submit || p.view.NoTree != "" {
		return ""
	}
	field, found := p.view.FocusedField()
	switch {
	case !found:
		return "No field has the focus now, so check that your text arrived."
	case !field.Password && !strings.Contains(field.Value, typed.Text):
		return fmt.Sprintf("Field [%d] does not hold exactly what you typed. Characters may have been lost or changed: check it before you go on.", field.ID)
	}
	return ""
}

func (p prompt) screen() string {
	v := p.view
	lines := []string{fmt.Sprintf("App: %s. Size: %dx%d; give coordinates in this size.", v.App, v.Picture.X, v.Picture.Y)}
	add := func(when bool, line string) {
		if when {
			lines = append(lines, line)
		}
	}
	black := v.Frame != nil && v.Frame.Black && len(v.Elements) > 0
	add(p.withPicture() && !black, "The screenshot is attached, with each listed element outlined and numbered.")
	add(p.withPicture() && black, "The screenshot is black because this app blocks screenshots. Work from the element list.")
	add(!p.vision, "There is no screenshot, because you cannot be sent pictures. Work from the element list.")
	add(p.vision && v.Frame == nil, "There is no screenshot: "+v.NoFrame+". Work from the element list.")
	add(v.Locked, "The phone is locked. A swipe up may open it. If it asks for a PIN, pattern or password, finish and ask the person to unlock it.")
	add(v.Moving, "The screen is still moving, so positions may be a little behind.")
	add(!v.Keyboard.Empty(), "The keyboard is showing.")
	add(v.NoTree != "", "There is no element list: "+v.NoTree+".")
	add(v.NoTree == "" && len(v.Elements) == 0, "This screen reports no elements.")
	add(len(v.Elements) > 0, fenced("elements", v.ListWithin(screen.MaxLabels>>p.halved)))
	add(v.Omitted > 0, fmt.Sprintf("%d more elements are not listed.", v.Omitted))
	return strings.Join(lines, "\n")
}

func fenced(tag, text string) string {
	if text == "" {
		return ""
	}
	return safetext.Fence(tag, text)
}

func tail[T any](all []T, count int) []T { return all[max(len(all)-count, 0):] }

// clip keeps both ends of a long text.
func clip(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	return fmt.Sprintf("%s\n[%d characters left out]\n%s", string(runes[:limit/2]), len(runes)-limit/2*2, string(tail(runes, limit/2)))
}
