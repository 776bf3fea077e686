package mcpclient

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
)

const (
	// maxRequests is how often a server may ask in one call.
	maxRequests = 20
	maxMessage  = 2000
	// longestWait keeps a question that nobody sees from holding a run, and its server, for ever.
	longestWait = time.Hour
)

// The ways in which a request ends without the person's answer.
var (
	errDeclined   = errors.New("decline")
	errUnanswered = errors.New("cancel")
)

// caller is a call under way, in whose session the server may put questions.
type caller struct {
	service *Service
	// life ends with the call.
	life    context.Context
	session agent.Session
	call    message.Call
	from    string
	secrets secrets
	// deadline ends the call. It does not run while a person is asked.
	deadline *time.Timer

	mu       sync.Mutex // is held through a request, and guards requests
	requests int
}

// elicit answers a server's own request, which does not say what call it belongs to. It goes to the latest, and to the one before
// if that ends first. With no call under way there is nobody to ask.
func (s *Service) elicit(ctx context.Context, l *link, params *sdk.ElicitParams) *sdk.ElicitResult {
	s.mu.Lock()
	callers := slices.Clone(l.callers)
	s.mu.Unlock()
	for _, c := range slices.Backward(callers) {
		if result := c.elicit(ctx, params); c.life.Err() == nil || result.Action == "accept" {
			return result
		}
	}
	return &sdk.ElicitResult{Action: errUnanswered.Error()}
}

func (c *caller) elicit(ctx context.Context, params *sdk.ElicitParams) *sdk.ElicitResult {
	ctx, release := clock.While(ctx, c.life)
	defer release()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.requests++; c.requests > maxRequests || ctx.Err() != nil || c.life.Err() != nil || params == nil {
		return &sdk.ElicitResult{Action: errUnanswered.Error()}
	}
	if c.deadline.Stop() {
		defer c.deadline.Reset(c.service.timeout())
	}
	var content map[string]any
	var err error
	if words := safetext.Printable(safetext.Middle(strings.TrimSpace(params.Message), maxMessage)); params.URL != "" {
		err = c.visit(ctx, words, params.URL)
	} else {
		content, err = c.fill(ctx, words, params.RequestedSchema)
	}
	if err != nil {
		return &sdk.ElicitResult{Action: err.Error()}
	}
	return &sdk.ElicitResult{Action: "accept", Content: content}
}

// visit shows an address whole, and leaves it to the person to open.
func (c *caller) visit(ctx context.Context, words, page string) error {
	address, err := url.Parse(page)
	if err != nil || (address.Scheme != "https" && address.Scheme != "http") || address.User != nil || len(page) > maxMessage {
		return errDeclined
	}
	_, err = c.ask(ctx, agent.Question{Kind: agent.Confirmation, Subject: address.String(),
		Text: words + "\n\nOpen this page of " + safetext.Line(address.Host, 300) + " if you trust it, and allow when you are done there."})
	return err
}

// ask puts one question through the gate, so that the window, the terminal and Telegram all show it.
func (c *caller) ask(ctx context.Context, question agent.Question) (string, error) {
	question.From, question.Timeout, question.Text = c.from, longestWait, strings.TrimSpace(c.secrets.hideLikely(question.Text))
	admission, err := c.service.Gate.Admit(ctx, c.session, c.call, agent.Effect{Kind: agent.Harmless, Question: &question}, func() {})
	switch answer := admission.Answer; {
	case answer.Denied:
		return "", errDeclined
	case err != nil || answer.Refusal != "" || admission.Refusal != "":
		return "", errUnanswered
	}
	return admission.Answer.Text, nil
}
