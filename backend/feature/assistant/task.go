package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/phone/task"
)

const startTaskTool = "start_task"

type taskArgs struct {
	Task           string `json:"task" jsonschema:"The whole job, since the task sees nothing of this chat"`
	UsesLastResult bool   `json:"usesLastResult,omitempty" jsonschema:"Also give it the last report or answer of this chat"`
}

func (s *Service) prepareTask(ctx context.Context, call agent.Invocation, args taskArgs) (agent.Action, error) {
	if strings.TrimSpace(args.Task) == "" {
		return agent.Action{}, errors.New("the task is empty")
	}
	chat := call.Session
	post := session.Post{Sender: chat.Requester, Parent: chat.ID, MaxMode: chat.Mode, Text: args.Task, Env: chat.Env, Via: chat.Via}
	// The person's own request has their rights, and no limit.
	limit := allowance{name: "tasks"}
	if p, _ := call.Policy.(*policy); p != nil && p.chatting {
		limit.most = starts().most
	} else if chat.Trusted {
		post.MaxMode = agent.Auto
	}
	if post.Via == "" {
		post.Via = message.ViaAgent // A task is never a slash command.
	}
	var err error
	if post.Key, err = s.keyFor(ctx, call, limit); err != nil {
		return agent.Action{}, err
	}
	post.Attached = attachments(call.History, args)
	if len(post.Attached) > 0 || limit.most > 0 { // Else these are the person's own words.
		hide, err := s.passOn(ctx, call)
		if err != nil {
			return agent.Action{}, err
		}
		post.Text = hide(post.Text)
		for i, part := range post.Attached {
			post.Attached[i].Text = hide(part.Text)
		}
	}
	serial, choices := pickPhone(s.devicesOf(ctx, chat.Requester), s.defaultFor(ctx, chat.Requester), args.Task)
	// In Plan mode the task starts too, and only looks.
	action, refusal := agent.Action{Effect: agent.Effect{Kind: agent.Harmless}}, ""
	action.Handover = &agent.Handover{Question: "Start this task?", Words: post.Text}
	if args.UsesLastResult {
		action.Handover.Question = "Start this task, with the chat's last report or answer as data?"
	}
	if len(choices) > 0 {
		action.Effect.Question = &agent.Question{Kind: agent.Inquiry, Text: "Which phone should this run on?"}
		for _, device := range choices {
			action.Effect.Question.Options = append(action.Effect.Question.Options, fmt.Sprintf("%s (%s)", device.Name, device.Serial))
		}
		action.Hear = func(given agent.Admission) {
			if serial = named(choices, given.Answer.Text); serial == "" {
				refusal = "No phone was chosen, so the task did not start. Name one, or make one the default in Menu → Devices."
			}
		}
	}
	action.Run = func(ctx context.Context) (agent.Result, error) {
		if refusal != "" {
			return agent.Result{}, agent.Fatal(errors.New(refusal))
		}
		settings := session.Settings{Kind: kinds.Task, Phone: serial, Model: chat.Model, Thinking: chat.Thinking, Mode: chat.Mode}
		receipt, err := s.Runner.Start(ctx, settings, post)
		if err != nil {
			return agent.Result{}, agent.Fatal(err)
		}
		result := agent.Textf("Started as session %d. It reports here when it ends.", receipt.Session)
		result.Card = &message.Card{Kind: "task", Subject: strconv.FormatInt(receipt.Session, 10)}
		return result, nil
	}
	return action, nil
}

// attachments gives a task the person's own words when a model has reworded them, since a rewording can be wrong,
// and the chat's latest outcome or answer, as data, when it leans on that.
func attachments(history []message.Message, args taskArgs) (parts []message.Part) {
	var asked, outcome *message.Message
	for i, m := range history {
		if m.Role == message.User {
			asked = &history[i]
		} else if (m.Report != nil && m.Report.Stage != message.Progress) || (m.Model != "" && m.Text() != "" && len(m.Calls()) == 0) {
			outcome = &history[i]
		}
	}
	if asked != nil && asked.Via == "" && strings.TrimSpace(asked.Text()) != args.Task && asked.Text() != "" {
		parts = append(parts, task.OwnWords(strings.TrimSpace(asked.Text())))
	}
	if outcome != nil && args.UsesLastResult {
		text := outcome.Text()
		if report := outcome.Report; report != nil && report.Stage != message.Succeeded {
			text = fmt.Sprintf("The task %s: %s", report.Stage, cmp.Or(report.Reason, text))
		}
		parts = append(parts, message.Part{Kind: message.KindText, Source: task.Background, Text: text})
	}
	return parts
}
