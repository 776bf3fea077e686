package task

import (
	"encoding/json"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
)

// The caps on notes, in characters and bytes. The oldest notes make room for new ones.
const (
	maxNote  = 500
	maxNotes = 4000
)

// Background is the Source of an attachment that holds an earlier result. It may have come from a screen, so it is kept
// apart from the person's words.
const Background = "The last result"

// meta is stored with each Assistant message.
type meta struct {
	// App and Screen describe what the model was looking at.
	App    string           `json:"app"`
	Screen screen.Signature `json:"screen"`
	// AppName is how a person is told of App.
	AppName string `json:"appName,omitempty"`
	// Problem says why the reply was replaced by a wait.
	Problem string `json:"problem,omitempty"`
	// Worded marks a finish that stands for an answer in words, which may tell of a failure.
	Worded bool `json:"worded,omitempty"`
	// Dropped counts the calls after the first.
	Dropped int `json:"dropped,omitempty"`
	// Touch is where the finger went, as x and y in shares of the screen.
	Touch []float64 `json:"touch,omitempty"`
	// Aim words a tap or a key for people, to whom its number or code says nothing.
	Aim string `json:"aim,omitempty"`
	// By is set when no model chose the step. Replayed is then its index in the routine.
	By       string `json:"by,omitempty"`
	Replayed int    `json:"replayed,omitempty"`
	// Final marks a gesture that cannot be taken back, and Locked a lock screen.
	Final  bool `json:"final,omitempty"`
	Locked bool `json:"locked,omitempty"`
	// Password marks a step that puts something into a password field.
	Password bool `json:"password,omitempty"`
	// Gesture marks a step that was meant to act on the phone. Routine is the one that the model chose in it.
	Gesture bool  `json:"gesture,omitempty"`
	Routine int64 `json:"routine,omitempty"`
	// Doubt says why a finish's success is in doubt.
	Doubt string `json:"doubt,omitempty"`
	// Traces is what the step before, if that did any work, has added to the screen.
	Traces *[]string `json:"traces,omitempty"`
	// Step is what a routine needs of it.
	Step *routine.Step `json:"step,omitempty"`
}

// The values of By.
const (
	byRoutine = "routine"
	byApp     = "app"
)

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
	// background is what came attached as Background.
	background string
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
			if i := slices.IndexFunc(m.Parts, func(part message.Part) bool { return part.Source == Background }); i >= 0 {
				r.background, m.Parts = m.Parts[i].Text, slices.Delete(slices.Clone(m.Parts), i, i+1)
			}
			r.messages, r.fresh = append(r.messages, written(m)), len(r.steps)
		case m.Role == message.Note && m.Fault != "" && (r.outcome == nil || !r.outcome.OK):
			r.fresh = len(r.steps)
		case m.Role == message.Assistant && len(m.Calls()) > 0: // A reply that was stopped halfway is no step.
			r.steps, r.outcome = append(r.steps, readStep(m)), nil
		case m.Role == message.Tool && len(r.steps) > 0:
			last := &r.steps[len(r.steps)-1]
			last.result, last.failed = written(m), m.Result.IsError
			r.outcome = last.outcome()
		}
	}
	if r.outcome != nil && r.fresh == len(r.steps) {
		r.outcome = nil // The failure was reported, and the person asked for another try.
	}
	return r
}

// outcome is how the step ended its task, or nil.
func (s step) outcome() *agent.Outcome {
	var finish finishArgs
	if s.tool == finishTool && !s.failed && json.Unmarshal([]byte(s.arguments), &finish) == nil {
		return &agent.Outcome{OK: finish.succeeded(), Text: finish.Message}
	}
	var request authArgs
	if reason, refused := strings.CutPrefix(s.result, notAuthorised); refused && s.tool == authTool && json.Unmarshal([]byte(s.arguments), &request) == nil {
		return &agent.Outcome{Kind: fault.Refused, Text: "The task stopped at an authorisation: " + strings.Replace(reason, "the person", "you", 1) +
			"\n\nIt had asked: " + safetext.Line(request.Instruction, maxQuestion)}
	}
	return nil
}

// close makes way for a follow-up. After a failure the next message is help with the same task, which stays.
func (r *record) close() {
	if r.outcome.OK {
		*r = record{earlier: append(r.earlier, exchange{strings.Join(r.messages, "\n"), r.outcome.Text})}
	}
	r.outcome = nil
}

// written is a message with the text that is attached to it. A step has room for one picture, the screen.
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
