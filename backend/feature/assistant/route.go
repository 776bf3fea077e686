package assistant

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/conversation"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/assistant/helper"
	"sidepocket/backend/feature/assistant/onboarding"
	"sidepocket/backend/feature/workspace"
)

const (
	recentTurns = 12
	// turnChars is how much of an earlier turn an auxiliary request reads, and messageBytes of the message itself.
	turnChars    = 400
	messageBytes = 6000
)

// routing is one message on its way through the stages.
type routing struct {
	*policy
	space    workspace.Space
	template onboarding.Template
	// earlier is the history before the message. text is "" when the Assistant is to speak first.
	earlier []message.Message
	text    string
	// task is the one under way that the message may be about. Its ID is 0 if there is none.
	task session.Session
}

// route gives the reply that settles the latest message, or nil when the conversation is to answer.
// The order is: onboarding, a plain correction of a task, a plain change of profile, the classifier, and a task when that fails.
func (p *policy) route(ctx context.Context, history []message.Message) (*message.Message, error) {
	last, index := trigger(history)
	if last.Role == message.Tool && index > 0 { // A task that could not start is tried again.
		if caller, _ := trigger(history[:index]); metaOf(caller).Routed {
			caller.Parts = []message.Part{{Kind: message.KindCall, Call: &message.Call{Name: startTaskTool, Arguments: caller.Calls()[0].Arguments}}}
			return &caller, nil
		}
	}
	asked := metaOf(last).Command
	speaksFirst := asked == helloCommand || conversation.IsFreshStart(last)
	if (last.Role != message.User && asked == "" && !speaksFirst) || last.Via == message.ViaHeartbeat || last.Via == message.ViaWatch {
		return nil, nil
	}
	r := p.newRouting(history[:index], last)
	r.space.KeepIntroduced()
	typed := last.Via == ""
	switch {
	case asked == resetCommand:
		return new(conversation.FreshStart()), nil
	case asked == skipCommand:
		return r.confirm("skipped"), onboarding.Skip(r.space)
	case cameTogether(history[:index], last) && !onboarding.Due(r.space):
		return nil, nil
	case asked == runCommand:
		return r.startTask(r.text, false), nil
	case typed && onboarding.Due(r.space):
		return r.onboard(ctx)
	case speaksFirst:
		return r.greet(ctx)
	}
	if typed {
		var fresh bool
		r.task, fresh = r.underWay(ctx)
		if mode := plainTurn(r.text); r.task.ID != 0 && (mode == stopMode || mode != "" && fresh) {
			return r.turn(ctx, r.task, mode)
		}
	}
	if change, key := r.template.PlainChange(r.text, r.space.Profile()); typed && key != "" {
		err := r.space.UpdateProfile(change)
		return r.confirm(key), err
	}
	if slices.ContainsFunc(last.Parts, func(part message.Part) bool { return part.Image != nil }) { // Only a conversation can look at one.
		return nil, nil
	}
	return r.classify(ctx, typed)
}

// cameTogether is true for a message that brought held ones with it. Only a conversation can weigh one against another.
func cameTogether(earlier []message.Message, last message.Message) bool {
	return last.Role == message.User && len(earlier) > 0 && earlier[len(earlier)-1].Role == message.User
}

func (p *policy) newRouting(earlier []message.Message, last message.Message) routing {
	r := routing{policy: p, space: p.space(p.session), earlier: earlier}
	if last.Role == message.User {
		r.text = strings.TrimSpace(last.Text())
	}
	locale := onboarding.Locale(r.text, r.space.Profile().LanguagePreference, r.lastReply().Locale, p.localeHint())
	var err error
	if r.template, err = onboarding.LoadTemplate(r.space, locale); err != nil {
		p.Notices.Warn(0, "The built-in questions are used instead. "+err.Error())
	}
	return r
}

// lastReply is what was stored with the Assistant's latest reply.
func (r routing) lastReply() meta {
	for _, m := range slices.Backward(r.earlier) {
		if m.Role == message.Assistant {
			return metaOf(m)
		}
	}
	return meta{}
}

func (r routing) reply(text string, stored meta) *message.Message {
	answer := message.New(message.Assistant, text)
	stored.Locale = r.template.Locale
	stored.attach(&answer)
	return &answer
}

func (r routing) confirm(key string) *message.Message {
	return r.reply(r.template.Confirmation(key, r.space.Profile()), meta{})
}

func (r routing) ask(ctx context.Context, question helper.Question) (helper.Object, error) {
	r.setup.Status("Thinking")
	defer r.setup.Status("")
	return r.asker.Ask(ctx, r.session, question)
}

// recent gives the latest turns, and what the person said in them. What a task or a session reported is left out,
// and so are answers that could quote it: the answer to an auxiliary request becomes a task or a profile with nobody checking it.
func (r routing) recent() (turns, said string) {
	var lines []string
	exposed := false
	for _, m := range r.earlier {
		exposed = exposed || m.Report != nil || m.Role == message.Tool || m.Via == message.ViaWatch
		switch text := safetext.Line(m.Text(), turnChars); {
		case m.Report != nil && m.Report.Stage != message.Progress:
			lines = append(lines, fmt.Sprintf("(A task %s.)", m.Report.Stage))
		case m.Role == message.User && m.Via == "":
			lines = append(lines, "Person: "+text)
		case m.Role == message.Assistant && metaOf(m).Routed:
			lines = append(lines, "Assistant: "+m.Calls()[0].Summary())
		case m.Role != message.Assistant || text == "" || metaOf(m).Silent:
		case exposed && m.Model != "":
			lines = append(lines, "(The Assistant answered.)")
		default:
			lines = append(lines, "Assistant: "+text)
		}
	}
	lines = lines[max(len(lines)-recentTurns, 0):]
	for _, line := range lines {
		if text, theirs := strings.CutPrefix(line, "Person: "); theirs {
			said += text + "\n"
		}
	}
	return strings.Join(lines, "\n"), said + r.text
}

func (r routing) onboard(ctx context.Context) (*message.Message, error) {
	turn := onboarding.Turn{Space: r.space, Template: r.template, Ask: r.ask, Text: r.text}
	if turn.Recent, turn.Said = r.recent(); r.text != "" {
		turn.Recent = strings.TrimSpace(turn.Recent + "\nPerson: " + safetext.Line(r.text, messageBytes))
	}
	if before := r.lastReply().Onboarding; before != nil {
		turn.Before = *before
	}
	text, after, err := turn.Take(ctx)
	return r.reply(text, meta{Onboarding: &after}), err
}

// greet opens a fresh context as BARE_SESSION_RESET_PROMPT.md directs.
func (r routing) greet(ctx context.Context) (*message.Message, error) {
	profile, _ := json.Marshal(r.space.Profile()) // Plain strings.
	answer, _ := r.ask(ctx, helper.Question{      // The template has a greeting too.
		System: `You are a personal assistant. Answer with one JSON object and nothing else. Its one key is "reply", which holds your words for the person.`,
		Text:   fmt.Sprintf("Locale: %s\nThe profile: %s\n\n%s", r.template.Locale, profile, safetext.Middle(r.space.Guide(workspace.ResetGuide), messageBytes)),
		Keys:   []string{"reply"},
	})
	return r.reply(cmp.Or(answer.Text("reply"), r.template.Confirmation("greeting", r.space.Profile())), meta{}), context.Cause(ctx)
}

// startTask hands over through a call, so that a crash starts the task once, like any other effect.
func (r routing) startTask(task string, followsUp bool) *message.Message {
	arguments, _ := json.Marshal(taskArgs{Task: task, UsesLastResult: followsUp}) // Plain data.
	answer := r.reply(r.template.Confirmation("started", r.space.Profile()), meta{Routed: true})
	answer.Parts = append(answer.Parts, message.Part{Kind: message.KindCall, Call: &message.Call{Name: startTaskTool, Arguments: string(arguments)}})
	return answer
}
