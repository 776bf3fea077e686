package task

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/feature/phone/skills"
)

// These keep a request from growing with its task. Budgets are in bytes, and other lengths in characters.
const (
	shownSteps    = 8
	shownEarlier  = 3
	shownMessages = 8
	maxResultLine = 300
	maxEarlier    = 1500
	outputBudget  = kinds.TaskOutputBudget
	skillBudget   = 24_000
	maxHalvings   = 4
	// screenBudget, in bytes, is what the apps and the screen share, however crowded the phone is.
	screenBudget = 10_000
)

const checklist = `Before you answer: Did the last step do what you meant? Is the task done, by what this screen shows? ` +
	`Is there something to note before you leave this screen? Then call one tool.`

// prompt is the one user message of a step.
type prompt struct {
	task record
	// view is nil for a task without a phone.
	view     *screen.View
	apps     []string
	vision   bool
	maxSteps int
	hint     string
	isSkill  func(path string) bool
	// labels, builtIn and today are not for the compact set.
	labels  map[string]string
	builtIn skills.Set
	today   string
	// halved is how often the room for apps, outputs and labels was halved to fit a small window.
	halved int
}

func (p prompt) withPicture() bool { return p.vision && p.view != nil && p.view.Frame != nil }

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
	apps, app := p.appList(), ""
	if p.view != nil {
		app = p.view.App
	}
	number, most := len(p.task.steps)+1, p.task.fresh+p.maxSteps
	var sections []string
	for _, section := range [][2]string{
		{"Apps", apps},
		{"Earlier tasks, now finished", p.earlier()},
		{"Task", p.messages() + p.answers() + p.today},
		{"Skills that you have read", p.skills()},
		{"Your notes", fenced("notes", p.task.notes())},
		{"Recent steps, oldest first", p.history()},
		{"Latest outputs", p.outputs()},
		{"Routine", p.hint},
		{"About your last step", p.feedback()},
		{"Stuck indicators", indicators(p.task.attempt(), app)},
		{"Screen", p.screen(screenBudget>>p.halved - len(apps))},
		{fmt.Sprintf("Step %d of at most %d (%d left)", number, most, most-number), checklist},
	} {
		if section[1] != "" {
			sections = append(sections, "## "+section[0]+"\n"+section[1])
		}
	}
	return strings.Join(sections, "\n\n")
}

func (p prompt) earlier() string {
	var lines []string
	for _, done := range tail(p.task.earlier, shownEarlier) {
		lines = append(lines, fenced("message", clip(done.task, maxEarlier>>p.halved)), fenced("answer", clip(done.answer, maxEarlier>>p.halved)))
	}
	if p.task.background != "" {
		lines = append(lines, fenced("answer", clip(p.task.background, maxEarlier>>p.halved)))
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

// answers keeps what the person said to questions, since it counts for the whole task.
func (p prompt) answers() (text string) {
	asked := slices.DeleteFunc(slices.Clone(p.task.steps), func(s step) bool { return s.tool != askTool || s.failed || s.result == "" })
	for _, s := range tail(asked, shownMessages) {
		var question struct{ Question string }
		_ = json.Unmarshal([]byte(s.arguments), &question) // They were checked before it ran.
		text += "\nYou asked " + safetext.Quoted(question.Question, maxResultLine) + ", and the person answered:\n" +
			fenced("message", clip(strings.TrimPrefix(s.result, agent.Answered), maxEarlier))
	}
	return text
}

// readSkill reports whether a step read a skill's file.
func (p prompt) readSkill(s step) bool {
	var read struct{ Path string }
	return s.tool == readTool && !s.failed && json.Unmarshal([]byte(s.arguments), &read) == nil && p.isSkill(read.Path)
}

// skills keeps each skill that was read. The newest get the budget first.
func (p prompt) skills() string {
	var blocks []string
	room := skillBudget >> p.halved
	for _, s := range slices.Backward(p.task.steps) {
		if room <= maxResultLine || !p.readSkill(s) {
			continue
		}
		if block := safetext.FenceExact("skill", clip(s.result, room)); !slices.Contains(blocks, block) {
			blocks, room = append(blocks, block), room-len(block)
		}
	}
	if skill, fits := p.builtIn.For(strings.Join(p.task.messages, " ")); fits && len(blocks) == 0 {
		return skill.Name + ":\n" + safetext.FenceExact("skill", skill.Body)
	}
	slices.Reverse(blocks)
	return strings.Join(blocks, "\n")
}

// history numbers its lines from 1 however far the task has come, so that a late prompt is no longer than an early one.
func (p prompt) history() string {
	steps := tail(p.task.steps, shownSteps)
	var lines []string
	for i := range steps {
		line := fmt.Sprintf("%d. %s: %s", i+1, steps[i].tool, safetext.Line(steps[i].result, maxResultLine))
		if p.view != nil {
			after := p.view.Signature()
			if i+1 < len(steps) {
				after = steps[i+1].Screen
			}
			line += map[bool]string{true: " (screen unchanged)", false: " (screen changed)"}[steps[i].Screen.Same(after)]
		}
		lines = append(lines, line)
	}
	return fenced("steps", strings.Join(lines, "\n"))
}

// outputs gives in full the recent results that their line in the history cuts short. The newest get the budget first.
func (p prompt) outputs() string {
	var blocks []string
	room := outputBudget >> p.halved
	for i, s := range slices.Backward(tail(p.task.steps, shownSteps)) {
		if cut := utf8.RuneCountInString(s.result) > maxResultLine || strings.Contains(strings.TrimSpace(s.result), "\n"); cut && room > maxResultLine && !p.readSkill(s) {
			blocks = append(blocks, fmt.Sprintf("Of recent step %d:\n%s", i+1, fenced("output", safetext.Middle(s.result, room))))
			room -= len(s.result)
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
	if p.view == nil || last.tool != typeTool || last.failed || json.Unmarshal([]byte(last.arguments), &typed) != nil || typed.Submit || p.view.NoTree != "" {
		return ""
	}
	field, found := p.view.FocusedField()
	switch {
	case !found:
		return "No field has the focus now, so check that your text arrived."
	case !field.Password && !field.Hidden && !typed.shows(field.Value):
		return fmt.Sprintf("Field [%d] does not hold exactly what you typed. Characters may have been lost or changed: check it before you go on.", field.ID)
	}
	return ""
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
