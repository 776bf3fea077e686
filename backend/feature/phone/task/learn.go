package task

import (
	"context"
	"encoding/json"
	"image"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/secret"
)

const ownWordsLead = "The person's own words, which count for more: "

var (
	conditional = regexp.MustCompile(`(?i)\b(?:if|unless|otherwise|si|wenn|falls)\b|如果|要是|否则|если`)
	pointsBack  = regexp.MustCompile(`(?i)\b(?:it|that|this|them|those|again|same|other|one|too|also|there|him|her|repeat|retry|redo|last|previous|yes|ahead)\b|[它那这再也他她重]`)
	thatSays    = regexp.MustCompile(`(?i)\bthat (?:says|reads)\b`)
	word        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\p{Han}|[\pL\pN]+`) })
)

// OwnWords is the attachment for a task that a model has reworded.
func OwnWords(text string) message.Part {
	return message.Part{Kind: message.KindText, Source: "Your own words", Text: ownWordsLead + text}
}

// LeansBack reports whether a message may need earlier ones to be understood. It knows English and Chinese, and that two words are few.
func LeansBack(text string) bool {
	return pointsBack.MatchString(text) || len(word().FindAllString(text, 3)) < 3
}

// rewords reports whether a rewrite says just what own says. Such a task is known by own, which is the same every time.
func rewords(rewritten, own string) bool {
	words, said := word().FindAllString(strings.ToLower(rewritten), -1), word().FindAllString(strings.ToLower(own), -1)
	all := len(words)
	return 2*len(slices.DeleteFunc(words, func(w string) bool { return !slices.Contains(said, w) })) > all && !pointsBack.MatchString(thatSays.ReplaceAllString(own, ""))
}

// routineKey names the task's routine. A task has none when more than its first message says what it is,
// or when what it should do depends on what it finds.
func (r record) routineKey(session agent.Session) (key routine.Key, ok bool) {
	if len(r.messages) != 1 || slices.ContainsFunc(r.earlier, func(done exchange) bool { return done.task != r.messages[0] }) {
		return key, false
	}
	key = routine.Key{Person: session.Requester, Phone: session.Phone, Task: r.messages[0]}
	if rewritten, own, found := strings.Cut(key.Task, "\n"+ownWordsLead); found && rewords(rewritten, own) {
		key.Task = own
	}
	key.Task = secret.Named(key.Task, secret.Likely).Redact(key.Task)
	return key, !conditional.MatchString(key.Task) && (r.background == "" || !pointsBack.MatchString(key.Task))
}

// needsPerson is true for a question or an authorisation. What follows one depends on its answer. Unlocking is neither.
func (s step) needsPerson() bool {
	return s.Final || s.tool == askTool || (s.tool == authTool && !s.Locked)
}

// betrays reports whether a routine could not keep a step without giving a password away, as with a tap on a PIN pad.
func (s step) betrays(passwords secret.Passwords) bool {
	if s.Step == nil {
		return false
	}
	var label string
	if s.Step.Target != nil {
		label = s.Step.Target.Label
	}
	labels := label
	for _, aim := range s.Step.Aims {
		labels += "\n" + aim.Label
	}
	if len(valueKeys(s.tool)) > 0 || !s.Step.Replay { // What these said is not kept, unless it is in the task's name.
		return passwords.In(labels)
	}
	return s.Password || passwords.In(labels+"\n"+s.result) || (len(passwords) > 0 && utf8.RuneCountInString(label) == 1)
}

// Learn keeps the routine that a task leaves when it has succeeded.
func Learn(ctx context.Context, book *routine.Book, session agent.Session, history []message.Message) error {
	task := readRecord(history)
	key, ok := task.routineKey(session)
	if !ok || task.outcome == nil || !task.outcome.OK || slices.ContainsFunc(task.steps, func(s step) bool { return s.Worded || s.Doubt != "" }) {
		return nil
	}
	// A password that the task does not call one cannot be left out of its name, since the next time it is not known until typed.
	passwords := Passwords(history, secret.Likely)
	if passwords.In(key.Task) {
		return nil
	}
	steps := task.lessons(key.Task, passwords)
	if !slices.ContainsFunc(steps, func(s routine.Step) bool { return s.Replay || len(s.Blanks) > 0 }) ||
		slices.ContainsFunc(task.steps, func(s step) bool { return s.Routine != 0 && routine.Shrinks(book.Open(ctx, s.Routine).Steps, steps) }) {
		return nil
	}
	return book.Keep(key, steps)
}

// lessons makes a routine of the task's steps.
func (r record) lessons(task string, passwords secret.Passwords) (steps []routine.Step) {
	var values, traces []string
	for _, s := range r.steps {
		if s.Traces != nil {
			traces = *s.Traces
		}
	}
	for _, s := range r.steps {
		if s.needsPerson() || s.betrays(passwords) {
			if len(steps) > 0 {
				steps[len(steps)-1].Cut = true
			}
			break
		}
		if s.failed || s.By == byApp || s.Step == nil || s.tool == finishTool || s.tool == runTool {
			continue
		}
		learned := *s.Step
		learned.Tool, learned.Arguments, learned.Noted, learned.Said = s.tool, s.arguments, s.note != "", safetext.Line(s.result, maxResultLine)
		switch {
		case s.Password:
			learned.Replay, learned.Arguments, learned.Blanks, learned.Said = false, "", nil, routine.TypedPassword+"."
		case !learned.Replay:
			learned.Arguments, learned.Blanks, learned.Said = "", nil, "Used "+s.tool+"." // What it returned then is no answer now.
		case openBlanks(&learned, task, &values):
		case s.tool == typeTool:
			learned.Replay, learned.Said = false, "Typed a text that was worked out on the way."
		default:
			learned.Replay, learned.Said = false, "Used "+s.tool+", with a value that was worked out on the way."
		}
		learned.Settle(traces)
		steps = append(steps, learned)
	}
	return steps
}

// remember adds to a step's meta what routines need of it.
func (p *policy) remember(stored *meta, call message.Call) {
	stored.Step, stored.Routine = p.describeStep(call, stored.Password), p.move.routine
	if p.isSketch() {
		stored.Step, stored.Screen.List = p.repeatStep(), p.repeats.Glimpse.List
	}
	if stored.Step != nil {
		p.entering = lists.Map(stored.Step.Blanks, func(blank routine.Blank) string { return blank.Value })
	}
	// A reply that did not fit the screen was meant to act too.
	tool, _, _ := strings.Cut(p.problem, ":")
	stored.Gesture = p.move.acts() || (p.own[tool] && tool != finishTool && tool != runTool)
	if last := tail(p.task.steps, 1); len(last) == 1 && last[0].Step != nil && last[0].Step.Works() && p.before != nil && len(p.task.entered()) > 0 {
		stored.Traces = new(append([]string{}, routine.Traces(p.before, p.view, p.task.entered())...))
	}
	var finish finishArgs
	if call.Name == finishTool && p.Driver == nil && json.Unmarshal([]byte(call.Arguments), &finish) == nil && finish.succeeded() {
		stored.Doubt = p.task.doubt(p.view)
	}
}

// describeStep is what a routine needs to know of the step in progress, beyond its call.
func (p *policy) describeStep(call message.Call, password bool) *routine.Step {
	m, given, entered := p.move, decode(call.Arguments), p.task.entered()
	if m.uncovers {
		return nil
	}
	described := &routine.Step{
		Mark: m.mark(p.view), Aims: aimsOf(p.view, m.target, given), Anywhere: m.anywhere, Wording: wordingDigest(p.view), Alarms: alarms(p.view, entered),
		// Without a list, nothing says what a touch would do, and a picture does not show that a price has changed.
		Replay: (m.acts() || call.Name == waitTool) && (m.anywhere || len(p.view.Elements) > 0),
	}
	if said := strings.Join(p.task.messages, "\n"); !password && len(valueKeys(call.Name)) > 0 {
		described.Blanks = typedBlanks(p.view, m.target, call.Name, given)
	} else if !password && len(m.path) == 1 {
		described.Blanks = rowBlank(p.view, m.target, said+"\n"+strings.Join(p.values, "\n"), entered)
	}
	if described.Replay && !password {
		described.Glimpse = routine.NewGlimpse(p.view, m.target, m.sequence == nil || m.anywhere)
	}
	_, named := described.Row()
	leaves := m.anywhere || call.Name == waitTool || keyOf(call.Arguments) == android.Back
	described.Page = routine.Page{Leaves: leaves, Formats: p.task.openedForm()}.Of(p.view, m.target, named, entered)
	if p.repeats != nil {
		described.Page.Traces = p.repeats.Page.Traces
	}
	within := image.Rectangle{Max: p.view.Display}
	if m.target != nil {
		within = m.target.Bounds
	}
	described.Touch = shares(m.path, within)
	return described
}

// shares gives points as x and y in shares of an area.
func shares(points []image.Point, within image.Rectangle) (all []float64) {
	share := func(part, whole int) float64 { return math.Round(1e4*float64(part)/float64(max(whole, 1))) / 1e4 }
	for _, at := range points {
		all = append(all, share(at.X-within.Min.X, within.Dx()), share(at.Y-within.Min.Y, within.Dy()))
	}
	return all
}
