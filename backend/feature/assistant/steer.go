package assistant

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
)

// The classifier's modes for a message about a task under way.
const correctMode, stopMode = "correct", "stop"

const underWayRules = `

A task is under way: the last one that was started in the earlier turns. So "mode" may also be "correct", when the message changes that task, adds a detail to it or answers it, or "stop", when they no longer want it. A separate errand is still "task".`

const hesitation = `(?:(?:no+|nope|oh|oops|whoops|wait|sorry|hold on|hang on|actually|please|ok|okay)\b[\s\pP]*|(?:不对|不是|不|等等|等一下|抱歉)[\s\pP]*)`

var (
	callsOff = regexp.MustCompile(`(?i)^` + hesitation + `*(?:(?:stop|cancel|abort|forget)(?: (?:it|that|this|the task))?|never ?mind|(?:don['’]?t|do not)(?: do (?:it|that))?|停下?|停止|取消|算了|不用了|别做了)[吧了]?(?:[\s\pP]|please)*$`)
	corrects = regexp.MustCompile(`(?i)^` + hesitation + `*(?:i meant?\b|我是说|我说的是|我的意思是|改成)|^(?:no+\W+wait|wait\W+no|oops|whoops|不对)(?:\W|$)|^(?:no+|wait|sorry)\W+not\b|\binstead\W*$`)
)

// plainTurn gives the mode of a message that plainly corrects or calls off what was just asked for, or "". A small model would miss both.
func plainTurn(text string) string {
	switch {
	case callsOff.MatchString(text):
		return stopMode
	case corrects.MatchString(text):
		return correctMode
	}
	return ""
}

// underWay finds the latest task that the chat started and that has not ended. fresh is true if the person has said nothing else since.
func (r routing) underWay(ctx context.Context) (task session.Session, fresh bool) {
	tasks, _ := r.activeTasks(ctx, r.session) // Then the message is sorted as any other.
	fresh = true
	for _, m := range slices.Backward(r.earlier) {
		id := metaOf(m).Steered
		if m.Result != nil && m.Result.Card != nil && m.Result.Card.Kind == "task" {
			id, _ = strconv.ParseInt(m.Result.Card.Subject, 10, 64) // prepareTask wrote it.
		}
		if at := slices.IndexFunc(tasks, func(task session.Session) bool { return task.ID == id }); at >= 0 {
			return tasks[at], fresh
		}
		fresh = fresh && m.Role != message.User
	}
	return task, false
}

// turn stops a task, or hands it the person's words. It then drops the gesture that it had chosen, and what it had asked to have confirmed.
func (r routing) turn(ctx context.Context, task session.Session, mode string) (*message.Message, error) {
	chat := r.session
	if mode == stopMode {
		return r.confirm("stopped"), r.stopTasks(ctx, task)
	}
	post := session.Post{
		Key: fmt.Sprintf("steer:%d:%d", chat.ID, chat.Turn), Sender: chat.Requester, MaxMode: chat.Mode, Text: r.text, Env: chat.Env, Via: message.ViaAgent, Steer: true,
	}
	if chat.Trusted {
		post.MaxMode = agent.Auto
	}
	if _, err := r.Runner.Send(ctx, task.ID, post); err != nil {
		return nil, err
	}
	for _, approval := range r.Sessions.Gate.Approvals() {
		if question := approval.Effect.Question; approval.Session == task.ID && (question == nil || question.Kind != agent.Authorisation) {
			_ = r.Sessions.Gate.Refuse(approval.ID, "the person has written a message instead.") // It has just been answered.
		}
	}
	return r.reply(r.template.Confirmation("steered", r.space.Profile()), meta{Steered: task.ID}), nil
}

// stopTasks stops the latest task, and on a bare "stop" all of the chat's: the queued ones first, so that none begins.
func (r routing) stopTasks(ctx context.Context, latest session.Session) (err error) {
	tasks := []session.Session{latest}
	if word := strings.ToLower(strings.Trim(r.text, " .!。！")); word == "stop" || word == "停止" {
		tasks, err = r.activeTasks(ctx, r.session)
	}
	for _, task := range slices.Backward(tasks) {
		if task.Relation == latest.Relation {
			err = errors.Join(err, r.Runner.Stop(task.ID))
		}
	}
	return err
}
