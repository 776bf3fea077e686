package task

import (
	"encoding/json"
	"slices"
	"strings"

	"sidepocket/backend/agent"
	"sidepocket/backend/message"
	"sidepocket/backend/phone/screen"
	"sidepocket/backend/safetext"
)

// The caps on notes, in characters and bytes. The oldest notes make room for new ones.
const (
	maxNote  = 500
	maxNotes = 4000
)

// meta is stored with each Assistant message.
type meta struct {
	// App and Screen describe what the model was looking at.
	App    string           `json:"app"`
	Screen screen.Signature `json:"screen"`
	// Problem says why the reply was replaced by a wait.
	Problem string `json:"problem,omitempty"`
	// Dropped counts the calls after the first.
	Dropped int `json:"dropped,omitempty"`
}

// step is one model request and what came of it.
type step struct {
	meta
	tool string
	// arguments is canonical JSON without the note, so that equal actions compare equal.
	arguments string
	note      string
	result    string
	failed    bool
}

// record is the current task as the transcript tells it.
type record struct {
	earlier []exchange
	// messages is the task, then the person's later messages.
	messages []string
	steps    []step
	// fresh is the first step since the person last wrote or retried. Limits count from there.
	fresh   int
	outcome *agent.Outcome
}

// exchange is a task of this session that has finished.
type exchange struct{ task, answer string }

func readRecord(history []message.Message) record {
	var r record
	for _, m := range history {
		switch {
		case m.Role == message.User:
			if r.outcome != nil {
				r.close()
			}
			r.messages, r.fresh = append(r.messages, written(m)), len(r.steps)
		case m.Role == message.Note && m.Fault != "" && (r.outcome == nil || !r.outcome.OK):
			r.fresh = len(r.steps)
		case m.Role == message.Assistant && len(m.Calls()) > 0: // A reply that was stopped halfway is no step.
			r.steps, r.outcome = append(r.steps, readStep(m)), nil
		case m.Role == message.Tool && len(r.steps) > 0:
			last := &r.steps[len(r.steps)-1]
			last.result, last.failed = m.Text(), m.Result.IsError
			var finish finishArgs
			if last.tool == finishTool && !last.failed && json.Unmarshal([]byte(last.arguments), &finish) == nil {
				r.outcome = &agent.Outcome{OK: finish.succeeded(), Text: finish.Message}
			}
		}
	}
	if r.outcome != nil && r.fresh == len(r.steps) {
		r.outcome = nil // The failure was reported, and the person asked for another try.
	}
	return r
}

// close makes way for a follow-up. After a failure the next message is help with the same task, which stays.
func (r *record) close() {
	if r.outcome.OK {
		*r = record{earlier: append(r.earlier, exchange{strings.Join(r.messages, "\n"), r.outcome.Text})}
	}
	r.outcome = nil
}

// written is a person's message with the text that they attached. A step has room for one picture, the screen.
func written(m message.Message) string {
	var texts []string
	for _, part := range m.Parts {
		if part.Kind == message.KindImage {
			part.Text = "(A picture was attached, which a phone task cannot show you.)"
		}
		texts = append(texts, part.Text)
	}
	return strings.Join(texts, "\n")
}

func readStep(m message.Message) step {
	call := m.Calls()[0]
	s := step{tool: call.Name}
	var fields map[string]any
	// Read stored both as valid JSON.
	_ = json.Unmarshal(m.Meta, &s.meta)
	_ = json.Unmarshal([]byte(call.Arguments), &fields)
	s.note, _ = fields["note"].(string)
	delete(fields, "note")
	arguments, _ := json.Marshal(fields) // It was just decoded.
	s.arguments = string(arguments)
	return s
}

// attempt is the steps that count against the limits.
func (r record) attempt() []step { return r.steps[r.fresh:] }

// notes lists the newest notes that fit, oldest first.
func (r record) notes() string {
	var lines []string
	room := maxNotes
	for _, s := range slices.Backward(r.steps) {
		line := "- " + safetext.Line(s.note, maxNote)
		if line == "- " || slices.Contains(lines, line) {
			continue
		}
		if room -= len(line); room < 0 {
			lines = append(lines, "(Older notes were dropped.)")
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}
