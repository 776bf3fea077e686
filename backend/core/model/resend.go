package model

import (
	"context"
	"regexp"
	"slices"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/model/pi"
	"sidepocket/backend/core/model/wire"
)

// The words of a 400 for something that a request can do without.
var (
	// Newer Claudes bind thinking to the system prompt, tools and messages before it, all of which may change.
	staleThinking = regexp.MustCompile(`(?i)signature|encrypted.content|redacted_thinking|different conversation`)
	// OpenAI gives summaries only to verified organisations.
	summaryRefused = regexp.MustCompile(`reasoning\.summary`)
	// No catalog tells which of OpenRouter's models must think, nor which host of DeepSeek's knows its switch.
	offRefused = regexp.MustCompile(`(?i)reasoning is mandatory|\bthinking\b`)
	// Servers take from one picture a request to some hundred, and no list tells.
	tooManyPictures = regexp.MustCompile(`(?i)too (many images|much media)|(at most|more than|up to|maximum of) \d+ images?\b|` +
		`(number of images|image count|\d+ images)[^.]{0,40}exceed`)
)

// send runs the attempt, and again without each thing that the provider rejects and the request does not need.
func (a *attempt) send(ctx context.Context, endpoint wire.Endpoint) (agent.Reply, error) {
	for {
		a.dropPictures()
		a.exchange, a.got = &wire.Exchange{Endpoint: endpoint, Shapes: a.Shapes}, newCollector(a.onDelta)
		if reply, err := a.run(ctx); err == nil || !a.concede(err) {
			return reply, err
		}
	}
}

// concede leaves out what was just rejected, and reports whether that changes the request.
func (a *attempt) concede(err error) bool {
	switch rejected := a.exchange.Rejected; {
	case rejected(staleThinking) && a.dropSignatures():
	case rejected(tooManyPictures) && a.pictures > 1:
		a.mostPictures = a.pictures * 3 / 4
	case rejected(summaryRefused) && !a.noSummary:
		a.noSummary = true
	case rejected(offRefused) && a.offSwitch() != nil:
		a.noOffSwitch, a.RequireCall = true, false // A model that thinks may reject a forced call.
	default:
		return a.refuseField(fault.KindOf(err) == fault.Overflow)
	}
	return true
}

// refuseField gives up the first optional field that the refusal names.
func (a *attempt) refuseField(overflow bool) bool {
	for _, field := range a.spare {
		words := `\b` + field + `\b`
		if overflow {
			// vLLM and others count the output limit against the window, even when the prompt fits.
			if window := a.exchange.Window(); field != "max_tokens" || window < a.model.Window || a.Tokens() >= window {
				continue
			}
			words += `|in the (completion|output)|output tokens`
		}
		if a.exchange.Rejected(regexp.MustCompile(words)) {
			a.refused = append(slices.Clip(a.refused), field)
			return true
		}
	}
	return false
}

// leaveOut takes the refused fields out of a Chat Completions request, and notes which others it could do without.
func (a *attempt) leaveOut(body object) {
	a.spare = nil
	from := func(entry object, fields ...string) {
		for _, field := range fields {
			if slices.Contains(a.refused, field) {
				delete(entry, field)
			} else if entry[field] != nil && !slices.Contains(a.spare, field) {
				a.spare = append(a.spare, field)
			}
		}
	}
	from(body, "stream_options", "reasoning_effort", "tool_choice", "max_tokens")
	for _, entry := range objects(body["messages"], "assistant") {
		from(entry, "reasoning_content", "reasoning", "reasoning_details")
		for _, call := range objects(entry["tool_calls"], "") {
			from(call, "extra_content")
		}
	}
}

// dropSignatures reports whether there were any. The parts are repair's copies, not the transcript's.
func (a *attempt) dropSignatures() (dropped bool) {
	for _, m := range a.Messages {
		for i, part := range m.Parts {
			isPhase := a.model.api == pi.Responses && part.Kind == message.KindText
			if part.Opaque != nil && !isPhase {
				m.Parts[i].Opaque, dropped = nil, true
			}
		}
	}
	return dropped
}

// dropPictures puts a note in place of the oldest pictures that the server has no room for, and counts the rest.
func (a *attempt) dropPictures() {
	a.pictures = 0
	for _, m := range slices.Backward(a.Messages) {
		for i, part := range slices.Backward(m.Parts) {
			switch {
			case part.Image == nil:
			case a.mostPictures == 0 || a.pictures < a.mostPictures:
				a.pictures++
			default:
				m.Parts[i] = message.Text("[A picture was left out: this server takes only so many at a time. Say so if it matters.]")
			}
		}
	}
}
