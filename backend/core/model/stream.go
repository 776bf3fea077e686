package model

import (
	"context"
	"regexp"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/model/pi"
	"sidepocket/backend/core/model/repair"
	"sidepocket/backend/core/model/textcall"
	"sidepocket/backend/core/model/wire"
)

// mistral matches Mistral, Devstral, Codestral, Pixtral and their kin.
var mistral = regexp.MustCompile(`(?i)[sx]tral`)

// connected is a model that Resolve found usable. It takes one request at a time.
type connected struct {
	service *Service
	source  source
	spec    spec
	stated  windowKey
	// refused lists the optional fields without which a request has worked.
	refused []string
	// mostPictures is a number of them with which a request has worked after more were refused, or 0.
	mostPictures int
}

// attempt is one request to one model. Its messages are repaired, and its thinking level is one that the model has.
type attempt struct {
	agent.Request
	source   source
	model    spec
	exchange *wire.Exchange
	onDelta  func(agent.Delta)
	got      *collector
	// spare lists the optional fields that the request had, and refused those that it goes without.
	spare, refused []string
	// noSummary and noOffSwitch leave out what the provider has just rejected.
	noSummary, noOffSwitch bool
	// pictures is how many the request had, and mostPictures how many it may have, or 0 for any.
	pictures, mostPictures int
}

func (c *connected) Info() agent.ModelInfo { return c.spec.ModelInfo }

// Stream looks at Local only and the sign-in afresh, so a change to either reaches a running session.
func (c *connected) Stream(ctx context.Context, request agent.Request, onDelta func(agent.Delta)) (reply agent.Reply, err error) {
	s := c.service
	if err := s.admit(c.source, c.spec); err != nil {
		return agent.Reply{}, err
	}
	defer func() { s.remember(c.source.ID, err) }()
	if c.spec.Local {
		leave, err := s.priority.enter(ctx, c.source.BaseURL, request.Auxiliary != "")
		if err != nil {
			return agent.Reply{}, err
		}
		defer leave()
	}
	src, key, err := s.access(ctx, c.source)
	if err != nil {
		return agent.Reply{}, err
	}
	defer func() { s.keepVerdict(src.ID, key, err) }()
	// Ending the context closes a response that a library left open.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if onDelta == nil {
		onDelta = func(agent.Delta) {}
	}
	a := &attempt{Request: c.fit(request), source: src, model: c.spec, onDelta: onDelta, refused: c.refused, mostPictures: c.mostPictures}
	if reply, err = a.send(ctx, s.endpoint(src, c.spec.api, key)); err != nil {
		c.learn(a.exchange.Window())
		return agent.Reply{Usage: reply.Usage}, workspaceFault(err)
	}
	if c.refused, c.mostPictures = a.refused, a.mostPictures; !c.spec.Tools {
		reply = textcall.Reply(reply, request.Tools)
	}
	return reply, nil
}

// fit turns a request into one that this model can take.
func (c *connected) fit(request agent.Request) agent.Request {
	request.Messages = repair.History(request.Messages, repair.Target{
		Model: c.spec.Ref, Vision: c.spec.Vision, ShortIDs: c.spec.api == pi.Completions && mistral.MatchString(c.spec.Ref),
	})
	request.Thinking = lower(request.Thinking, c.spec.Thinking)
	request.RequireCall = request.RequireCall && len(request.Tools) > 0
	if !c.spec.Tools {
		return textcall.Request(request)
	}
	return request
}

func (a *attempt) run(ctx context.Context) (agent.Reply, error) {
	switch a.model.api {
	case ollamaAPI:
		return a.chatWithOllama(ctx)
	case pi.Anthropic:
		return a.stream(ctx, newAnthropic(a))
	case pi.Responses:
		return a.stream(ctx, &responsesDialect{attempt: a})
	case pi.Gemini:
		return a.stream(ctx, &geminiDialect{attempt: a})
	}
	return a.stream(ctx, newCompletions(a))
}
