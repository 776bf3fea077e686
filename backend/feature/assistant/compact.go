package assistant

import (
	"context"
	"slices"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/assistant/helper"
	"sidepocket/backend/feature/assistant/onboarding"
	"sidepocket/backend/feature/schedule/when"
)

const phoneChoice = "use_phone"

// sorts are the kinds of message. A small model tells them apart as tools, and not as values of a field.
var sorts = []helper.Choice{
	{Name: phoneChoice, Meaning: "Use an app on the phone right now: open, switch on or off, call, send, check, play, buy, book or navigate."},
	{Name: "schedule_reminder", Meaning: "Set a reminder or schedule a job for a later time: tomorrow, in an hour, every day."},
	{Name: "recall_history", Meaning: "Recall what the person and you did or said in the past."},
	{Name: "answer_question", Meaning: "Answer a question of general knowledge, calculate, translate, advise or write a text."},
	{Name: "small_talk", Meaning: "Reply to a greeting, thanks or a remark."},
}

// sortBriefly has a small model sort the message by itself. Earlier turns would mislead it, and it rewords nothing.
func (r routing) sortBriefly(ctx context.Context) helper.Object {
	// Such a model would have "Every day at 8, …" done now. Even a time that needs a question is one.
	if phrase, rest, _ := when.Split(r.text, r.Clock.Now()); phrase != "" && rest != "" && r.session.Via == "" {
		return helper.Object{"mode": "chat"}
	}
	text := safetext.Middle(r.text, messageBytes)
	r.setup.Status("Thinking")
	choice := r.asker.Choose(ctx, r.session, text, sorts)
	r.setup.Status("")
	answer := helper.Object{}
	if choice == "" || (choice != phoneChoice && naming.MatchString(r.text)) || onboarding.MayName(r.text) {
		asked, _ := r.ask(ctx, helper.Question{System: classifierPrompt, Text: text, Keys: []string{"mode"}}) // Any failure means a task.
		answer["mode"] = asked.Text("mode")
		if naming.MatchString(r.text) {
			answer["profile"] = map[string]any(asked.Object("profile"))
		}
	}
	if choice != "" {
		answer["mode"] = map[bool]string{true: "task", false: "chat"}[choice == phoneChoice]
	}
	return answer
}

// withoutTasks keeps a small model from starting a task for a message that was sorted as conversation.
func withoutTasks(tools []agent.ToolSpec, history []message.Message) []agent.ToolSpec {
	for _, m := range slices.Backward(history) {
		if metaOf(m).Chat {
			return slices.DeleteFunc(tools, func(tool agent.ToolSpec) bool { return tool.Name == startTaskTool })
		} else if m.Role == message.User {
			break
		}
	}
	return tools
}
