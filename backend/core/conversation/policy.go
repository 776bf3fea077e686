package conversation

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/message"
)

// policy implements agent.Policy.
type policy struct {
	setup          agent.Setup
	system         string
	pictures       media.Store
	guardedSummary string

	// summarising is set from the first request for a summary until its last reply.
	summarising *compaction
	// history and streak are what led up to the reply being asked for.
	history []message.Message
	streak  streak
	// next is the rest of what that reply keeps.
	next meta
	// mustCompact is set from an overflow until the next request.
	mustCompact bool
}

// meta is what the policy stores with a message.
type meta struct {
	// Tokens is how much of the window the provider counted, up to and including an Assistant message.
	Tokens int64 `json:"tokens,omitempty"`
	// CutOff marks an Assistant message that hit the output limit.
	CutOff bool `json:"cutOff,omitempty"`
	// Written counts the replies in a row, up to this one, that held a call as text.
	Written int `json:"written,omitempty"`
	// Ahead marks an Assistant message whose calls the app made for a small model.
	Ahead bool `json:"ahead,omitempty"`
	// Before is the streak that led up to an Assistant message.
	Before streak `json:"before,omitzero"`
	// Facts are those that an Assistant message's request was the first to hold.
	Facts []agent.Fact `json:"facts,omitempty"`
	// Bang is a person's own command, on the Note that posts it and on the Assistant message that calls it.
	Bang string `json:"bang,omitempty"`
	// Compact marks the Note that /compact posts, and the Summary that answers it.
	Compact bool   `json:"compact,omitempty"`
	Focus   string `json:"focus,omitempty"`
	// Clips holds the tokens that are shown of each kept User message which was too long, and which the Summary covers.
	// The last one before the Summary is 1, the one before that 2.
	Clips map[int]int `json:"clips,omitempty"`
	// Fresh marks a Summary that keeps nothing. Unmade marks the Note that stands in for one that failed.
	Fresh  bool `json:"fresh,omitempty"`
	Unmade bool `json:"unmade,omitempty"`
}

func metaOf(m message.Message) (stored meta) {
	_ = json.Unmarshal(m.Meta, &stored) // Most messages have none.
	return stored
}

func (m meta) encode() json.RawMessage {
	encoded, _ := json.Marshal(m) // Plain fields always encode.
	return encoded
}

func (p *policy) Ended(history []message.Message) *agent.Outcome {
	switch last := Last(history); {
	case last.Role == message.Note && metaOf(last).Bang != "":
		return nil
	case bangBehind(history) != "":
		return &agent.Outcome{OK: true, Quiet: true, Text: last.Text()}
	}
	if !slices.ContainsFunc(history, isTurn) && latestSummary(history) < 0 {
		return &agent.Outcome{OK: true, Unsaid: true, Text: "There is nothing to work on yet."}
	}
	last := Last(history)
	switch stored, text := metaOf(last), last.Text(); {
	case stored.Unmade:
		return &agent.Outcome{Text: "The model gave no usable summary, so the chat is as it was. Try /compact again, or /reset."}
	case last.Role == message.Summary && stored.Compact:
		return &agent.Outcome{OK: true, Text: "The earlier turns are summarised."}
	case askedToCompact(history).Compact && p.planCompaction(history) == nil:
		return &agent.Outcome{OK: true, Unsaid: true, Text: "There is nothing to summarise."}
	case stored.Written >= failAtWritten:
		return &agent.Outcome{Text: "The model keeps writing its tool calls as text, so they were not run. Turn on tool calls for it in its server, or choose another model."}
	case stored.Written > 0:
		return nil
	case last.Role == message.Assistant && stored.CutOff:
		return &agent.Outcome{Text: "The answer was cut off at the model's output limit. Continue to get the rest."}
	case last.Role == message.Assistant && strings.TrimSpace(text) == "":
		return &agent.Outcome{Text: "The model gave an empty answer. Continue to ask it again, or choose another model."}
	case last.Role == message.Assistant:
		return &agent.Outcome{OK: true, Text: text}
	}
	if repeated := p.streakOf(history); repeated.past(failAtRepeat) > 0 {
		return &agent.Outcome{Text: fmt.Sprintf("The model made the same %s call %d times with the same result. Tell it what to try instead.", repeated.Tool, repeated.past(failAtRepeat))}
	}
	return nil
}

func (p *policy) Request(ctx context.Context, history []message.Message) (agent.Request, error) {
	if last := Last(history); last.Role == message.Note && metaOf(last).Bang != "" {
		p.next = meta{Bang: metaOf(last).Bang}
		return agent.Request{Decided: bangCall(p.next.Bang)}, nil
	}
	if p.summarising == nil {
		p.summarising, p.mustCompact = p.planCompaction(history), false
	}
	if p.summarising != nil {
		return p.summarising.request(), nil
	}
	if calls := p.callsAhead(Last(history)); calls != nil {
		p.next = meta{Ahead: true}
		return agent.Request{Decided: &agent.Reply{Parts: calls}}, nil
	}
	p.next = meta{Facts: p.newFacts(ctx, history)}
	opening, told := withFacts(clipped(history), p.next.Facts, p.setup.Model.Window/4*agent.BytesPerToken)
	messages := askedLast(visible(told))
	for i, m := range messages {
		messages[i] = p.pictures.Load(p.setup.Session.ID, m)
	}
	turns := visible(history)
	last := turns[len(turns)-1]
	if p.history, p.streak = history, p.streakOf(history); metaOf(last).Written > 0 {
		messages = append(messages, message.New(message.User, makeItReal))
	} else if p.streak.past(warnAtRepeat) > 0 {
		messages = append(messages, message.New(message.User, fmt.Sprintf(
			"[From Sidepocket] You have made the same %s call %d times with the same result. Try something else, or tell the person what is in the way.", p.streak.Tool, p.streak.past(warnAtRepeat))))
	} else if last.Role == message.Assistant {
		// A person chose Continue after an answer that was stopped, cut off or empty.
		messages = append(messages, message.New(message.User, "[From Sidepocket] Go on from where you stopped."))
	}
	request := p.request(messages)
	request.System = strings.TrimSpace(request.System + "\n\n" + opening)
	return request, nil
}

func (p *policy) request(messages []message.Message) agent.Request {
	results, pictures := 0, 0
	for i, m := range messages {
		if m.Role != message.Tool {
			results, pictures = len(m.Calls()), max(p.setup.Model.Window/2/agent.PictureTokens, 1)
			continue
		}
		// The results of one step share half of the window, since a summary does not replace the latest step.
		messages[i].Parts = slices.Clone(m.Parts)
		for at, part := range m.Parts {
			messages[i].Parts[at].Text = safetext.Middle(part.Text, p.setup.Model.Window/2*agent.BytesPerToken/max(results, 1))
			if part.Image == nil {
				continue
			}
			if pictures--; pictures < 0 {
				messages[i].Parts[at] = message.Text("[From Sidepocket] This picture is left out, since your window has no room for so many. Ask for fewer at a time.")
			}
		}
	}
	return agent.Request{System: p.system, Messages: messages, Tools: p.setup.Specs()}
}

func (p *policy) Read(reply agent.Reply) message.Message {
	answer := message.Message{Role: message.Assistant, Parts: reply.Parts}
	if p.summarising != nil {
		summary := p.summarising.read(answer.Text(), reply.CutOff)
		if summary.Role != "" {
			p.summarising = nil
		}
		return summary
	}
	stored := meta{Tokens: reply.Usage.Total(), CutOff: reply.CutOff, Before: p.streak, Facts: p.next.Facts, Bang: p.next.Bang, Ahead: p.next.Ahead}
	if !reply.CutOff && p.writesCall(answer) {
		stored.Written = writtenInARow(p.history) + 1
	}
	answer.Meta = stored.encode()
	return answer
}

func (p *policy) Close() {}
