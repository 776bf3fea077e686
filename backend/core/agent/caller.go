package agent

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/fault"
)

const (
	firstDelay = time.Second
	maxDelay   = 30 * time.Second
	// Retrying goes on until both are reached.
	retryFor   = 2 * time.Minute
	minRetries = 5
	// giveUpAfter bounds attempts that each hang until their own time limit.
	giveUpAfter = 30 * time.Minute
	// maxRetryAfter is the longest wait that a server may ask for; past it, the person is told instead.
	maxRetryAfter = 15 * time.Minute
)

// Caller is the one way to ask a model: metered, and retried through passing failures.
type Caller struct {
	Model   Model
	Meter   Meter
	Watcher Watcher
	Clock   clock.Clock
	// Hurried allows one prompt retry only, for a caller that can do without the answer.
	Hurried bool
}

// Ask returns the model's whole reply.
func (c Caller) Ask(ctx context.Context, request Request) (Reply, error) {
	onDelta := c.Watcher.Delta
	if request.Auxiliary != "" {
		onDelta = func(Delta) {}
		c.Watcher.Status(request.Auxiliary)
		defer c.Watcher.Status("")
	}
	began := c.Clock.Now()
	for retries, backoff := 0, firstDelay; ; retries, backoff = retries+1, min(2*backoff, maxDelay) {
		if err := c.Meter.Admit(ctx, c.Model.Info(), 0); err != nil {
			return Reply{}, err
		}
		reply, err := c.stream(ctx, request, onDelta)
		if err == nil || reply.Usage != (Usage{}) {
			if err := c.Meter.Spend(c.Model.Info(), reply.Usage); err != nil {
				return Reply{}, err
			}
		}
		if err == nil {
			return reply, nil
		}
		if ctx.Err() != nil {
			return Reply{}, context.Cause(ctx)
		}
		elapsed := c.Clock.Now().Sub(began)
		exhausted := (elapsed >= retryFor && retries >= minRetries) || elapsed >= giveUpAfter
		failure, ok := errors.AsType[*fault.Error](err)
		if ok && c.Hurried {
			exhausted = retries > 0 || failure.RetryAfter > firstDelay
		}
		if !ok || failure.Kind != fault.Transient || failure.RetryAfter > maxRetryAfter || exhausted {
			return Reply{}, err
		}
		delay := max(backoff, failure.RetryAfter) + rand.N(backoff/4)
		c.Watcher.Retrying(failure.Cause, c.Clock.Now().Add(delay))
		if err := c.Clock.Sleep(ctx, delay); err != nil {
			return Reply{}, err
		}
	}
}
