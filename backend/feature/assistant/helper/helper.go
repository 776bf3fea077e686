// Package helper makes the model calls beside the loop that want JSON back: the conductor, the classifier and the narrators.
package helper

import (
	"context"
	"errors"
	"slices"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
)

// timeout leaves a local model the time to load.
const timeout = 90 * time.Second

// choiceTokens is room for one call with no arguments. A model that needs more is talking.
const choiceTokens = 32

// ErrNoJSON is the error for a reply that holds none of the keys that were asked for.
var ErrNoJSON = errors.New("the reply holds no JSON")

// Asker asks the helper model, else the session's own, and charges the session.
type Asker struct {
	Runner  *session.Runner
	Notices *notice.Service
	// Helper is the setting assistant.helperModel.
	Helper *setting.Value[string]
}

// Question is one auxiliary request.
type Question struct {
	System, Text string
	// Keys are those of the JSON object that is wanted. It must have one of them at least.
	Keys []string
	// Background is true when nobody waits for the answer, so that a local server takes steps first.
	Background bool
}

// Ask offers no tools, and finds the object in a code fence or in prose too.
func (a Asker) Ask(ctx context.Context, about agent.Session, question Question) (Object, error) {
	request := agent.Request{System: question.System, Messages: []message.Message{message.New(message.User, question.Text)}, Thinking: "off", JSON: true}
	if question.Background {
		request.Auxiliary = "Narrating"
	}
	reply, err := a.send(ctx, about, request)
	if err != nil {
		return nil, err
	}
	if object := Find(message.Message{Parts: reply.Parts}.Text(), question.Keys...); object != nil {
		return object, nil
	}
	return nil, ErrNoJSON
}

// Choice is one of the answers to Choose.
type Choice struct{ Name, Meaning string }

// Choose offers the choices as tools, and gives the name of the one that the model calls for text, or "".
func (a Asker) Choose(ctx context.Context, about agent.Session, text string, choices []Choice) string {
	request := agent.Request{
		System: "Call the one tool that fits the message.", Messages: []message.Message{message.New(message.User, text)},
		Thinking: "off", RequireCall: true, MaxOutput: choiceTokens,
	}
	for _, choice := range choices {
		request.Tools = append(request.Tools, agent.ToolSpec{Name: choice.Name, Description: choice.Meaning, Schema: agent.Object()})
	}
	reply, _ := a.send(ctx, about, request) // Then it has called nothing.
	for _, call := range (message.Message{Parts: reply.Parts}).Calls() {
		if slices.ContainsFunc(choices, func(choice Choice) bool { return choice.Name == call.Name }) {
			return call.Name
		}
	}
	return ""
}

func (a Asker) send(ctx context.Context, about agent.Session, request agent.Request) (agent.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	const topic = "helper"
	helper := a.Helper.Get()
	reply, err := a.Runner.AskModel(ctx, about, helper, request)
	if kind := fault.KindOf(err); helper != "" && (kind == fault.NoModel || kind == fault.SignIn) {
		a.Notices.Track(topic, "The helper model, set in Menu → Assistant, cannot be used. "+err.Error())
	} else if err == nil {
		a.Notices.Track(topic, "")
	}
	return reply, err
}

// Compact reports whether the model that is asked gets the compact set. own is the session's.
func (a Asker) Compact(ctx context.Context, own agent.ModelInfo) bool {
	if helper := a.Helper.Get(); helper != "" {
		model, err := a.Runner.Models.Resolve(ctx, helper)
		return err == nil && model.Info().Compact
	}
	return own.Compact
}

// SharesServer reports whether an auxiliary request would compete with a session's steps for this computer.
func (a Asker) SharesServer(ctx context.Context, about agent.Session) bool {
	for _, spec := range []string{about.Model, a.Helper.Get()} {
		if spec == "" {
			continue
		}
		if model, err := a.Runner.Models.Resolve(ctx, spec); err != nil || !model.Info().Local {
			return false
		}
	}
	return true
}
