package task

import (
	"cmp"
	"strings"

	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/feature/phone/secret"
)

// Story is the current task of a transcript, for those who tell of it.
type Story struct {
	Task  string
	Steps []StoryStep
}

// StoryStep is one step of a Story.
type StoryStep struct {
	// App, by its name, and Screen are what the step was chosen for.
	App    string
	Screen screen.Signature
	// Call is the call in one line. Result is "" until it has run.
	Call, Result string
	Failed       bool
	// Replayed is true for a routine's step, and Authorisation for a request to the person.
	Replayed, Authorisation bool
}

// StoryOf reads a task's transcript, and leaves out its passwords.
func StoryOf(history []message.Message) Story {
	task := readRecord(history)
	hide := Passwords(history, secret.Likely).Redact
	story := Story{Task: hide(strings.Join(task.messages, "\n"))}
	for _, s := range task.steps {
		call := s.tool
		if s.tool != typeTool { // Its result leaves out a password.
			call = message.Call{Name: s.tool, Arguments: s.arguments}.Summary()
		}
		story.Steps = append(story.Steps, StoryStep{
			App: cmp.Or(s.AppName, s.App), Screen: s.Screen, Call: hide(call), Result: hide(s.result), Failed: s.failed, Replayed: s.By == byRoutine, Authorisation: s.tool == authTool,
		})
	}
	return story
}
