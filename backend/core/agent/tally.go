package agent

import (
	"context"
	"errors"
	"strings"

	"sidepocket/backend/core/message"
)

const (
	// billedBytes is the bytes in a token, for a reply that its provider did not count.
	billedBytes = 4
	// A reply is held to the spend limits from firstCheck tokens on, so that an ordinary one is not paid for and then lost.
	firstCheck, checkEvery = 4000, 500
	// No reply is longer than the window. That is taken to lie between these, since it may be only a guess.
	minWindow, maxWindow = 64_000, 500_000
)

var errEndless = errors.New("the reply went far past the output limit")

// stream makes one attempt. It ends a reply that passes a spend limit, or that its server lets run far past the output limit.
// The usage is filled in where the provider's count is missing or came too early, since the reply is billed all the same.
func (c Caller) stream(ctx context.Context, request Request, onDelta func(Delta)) (Reply, error) {
	watched, cut := context.WithCancelCause(ctx)
	defer cut(nil)
	var text strings.Builder
	info, streamed, checkAt := c.Model.Info(), 0, firstCheck
	reply, err := c.Model.Stream(watched, request, func(delta Delta) {
		if watched.Err() != nil {
			return
		}
		if streamed += len(delta.Text); delta.Kind == message.KindText {
			text.WriteString(delta.Text)
		}
		if delta.Kind != message.KindCall {
			onDelta(delta)
		}
		tokens := streamed / billedBytes
		if tokens >= checkAt && info.Price != nil {
			checkAt = tokens + checkEvery
			if err := c.Meter.Admit(ctx, info, info.Price.Cost(Usage{Output: int64(tokens)})); err != nil {
				cut(err)
			}
		}
		if tokens > max(2*info.MaxOutput, min(info.Window, maxWindow), minWindow) {
			cut(errEndless)
		}
	})
	if streamed > 0 && (err != nil || reply.Usage.Output == 0) {
		reply.Usage.Output = max(reply.Usage.Output, int64(streamed/billedBytes+1))
	}
	if reply.Usage.Output > 0 && reply.Usage.Total() == reply.Usage.Output {
		reply.Usage.Input = int64(request.Tokens() * BytesPerToken / billedBytes)
	}
	if errors.Is(err, errEndless) {
		return Reply{Parts: []message.Part{message.Text(text.String())}, Usage: reply.Usage, CutOff: true}, nil
	}
	return reply, err
}
