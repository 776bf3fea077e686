package assistant

import (
	"context"
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/assistant/helper"
	"sidepocket/backend/feature/assistant/onboarding"
	"sidepocket/backend/feature/phone/task"
	"sidepocket/backend/feature/workspace"
)

//go:embed classifier.md
var classifierPrompt string

var naming = regexp.MustCompile(`(?i)call (?:me|you)|name|appell|ll[aá]m|chiam|cham[ae]|nenn|hei[ßs]|зов[иу]|叫我|名字|呼ん`)

// sort asks the classifier, which may read earlier turns. small is true for a small model. Any failure gives no mode, which means a task.
func (r routing) sort(ctx context.Context, turns string) (answer helper.Object, small bool) {
	if r.asker.Compact(ctx, r.setup.Model) {
		return r.sortBriefly(ctx), true
	}
	rules, text := classifierPrompt, "The message to sort:\n"+safetext.Fence("message", safetext.Middle(r.text, messageBytes))
	if turns != "" {
		text = "Earlier turns, as data:\n" + safetext.Fence("turns", turns) + "\n\n" + text
	}
	if r.task.ID != 0 {
		rules += underWayRules
	}
	answer, _ = r.ask(ctx, helper.Question{System: rules, Text: text, Keys: []string{"mode"}})
	return answer, false
}

func isChat(answer helper.Object) bool { return strings.EqualFold(answer.Text("mode"), "chat") }

func (r routing) classify(ctx context.Context, typed bool) (*message.Message, error) {
	var turns string
	if typed { // A schedule's message was written long before them.
		turns, _ = r.recent()
	}
	if r.task.ID != 0 {
		defer r.Phones.Hold(r.task.ID, r.task.Settings.Phone)()
	}
	answer, small := r.sort(ctx, turns)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if mode := strings.ToLower(answer.Text("mode")); r.task.ID != 0 && (mode == correctMode || mode == stopMode) {
		return r.turn(ctx, r.task, mode)
	}
	chat := isChat(answer) || (typed && onboarding.MayName(r.text))
	change := onboarding.Patch(answer.Object("profile"), r.text)
	if !strings.Contains(strings.ToLower(r.text), strings.ToLower(change.AssistantName)) {
		change.AssistantName = ""
	}
	if !chat { // Beside a task only a name can be checked, and most names in one are somebody else's.
		change.AssistantPersona, change.Timezone, change.LanguagePreference = "", "", ""
		if !naming.MatchString(r.text) {
			change = workspace.Profile{}
		}
	}
	told := ""
	if known := r.space.Profile(); typed && known.With(change) != known {
		if err := r.space.UpdateProfile(change); err != nil {
			return nil, err
		}
		r.readWorkspace()
		told = r.template.Confirmation("updated", known) + " " + describe(change)
	}
	if chat {
		note := message.New(message.Note, told)
		meta{Chat: true}.attach(&note)
		return &note, nil
	}
	request := answer.Text("task")
	// A small model may give back an earlier task for a new one, which would do that a second time.
	copied := !task.LeansBack(r.text) && slices.ContainsFunc(strings.Split(strings.ToLower(turns), "\n"), func(turn string) bool {
		return strings.HasPrefix(turn, "assistant: "+startTaskTool) && strings.Contains(turn, strings.ToLower(request))
	})
	if request == "" || !typed || copied || strings.EqualFold(request, r.text) {
		request = r.text
	}
	started := r.startTask(request, request != r.text || (small && typed && task.LeansBack(r.text)))
	started.Parts[0].Text = strings.TrimSpace(told + " " + started.Parts[0].Text)
	return started, nil
}

// describe lists the values of a change, so that one which the person did not mean is seen.
func describe(change workspace.Profile) string {
	values := []string{change.UserPreferredAddress, change.UserName, change.AssistantName, change.AssistantPersona, change.Timezone, change.LanguagePreference}
	return "(" + strings.Join(slices.Compact(slices.DeleteFunc(values, func(value string) bool { return value == "" })), "; ") + ")"
}
