package telegram

import (
	"context"
	"errors"
	"sync"
	"time"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/session"
)

const longestBackOff = time.Minute

// gateway is one bot at work, from Start or Connect until Close or Disconnect.
type gateway struct {
	*Service
	identity identity
	api      *api
	work     sync.WaitGroup
	// stirred wakes the collector.
	stirred chan struct{}
	// screens holds the pictures of /screen until they are sent. They may show a secret, so they are never stored.
	screens sync.Map

	// asking guards seen, and makes answering a request and closing it one step.
	asking sync.Mutex
	// seen holds the open asks whose approval has waited in this process.
	seen map[string]bool
	// senders wakes each chat's sender. Only the collector uses it.
	senders map[int64]chan struct{}
}

func startGateway(s *Service, bot identity) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	g := &gateway{Service: s, identity: bot, stirred: make(chan struct{}, 1), seen: map[string]bool{}, senders: map[int64]chan struct{}{}}
	unsubscribe := s.Events.Subscribe(func(e event.Event) {
		switch e := e.(type) {
		case notice.Notice:
			g.forward(e)
		case session.Entry, session.Ended, session.Deleted, guard.Changed, people.Changed:
			event.Wake(g.stirred)
		}
	})
	g.work.Go(func() {
		if g.signIn(ctx) {
			g.work.Go(func() { g.collect(ctx) })
			g.poll(ctx)
		}
	})
	return func() {
		cancel()
		unsubscribe()
		g.work.Wait()
		if g.api != nil {
			g.api.close()
		}
	}
}

// signIn reads the token. It tries only once, since each try may open the keychain's dialog.
func (g *gateway) signIn(ctx context.Context) bool {
	token, err := g.Keychain.Get(ctx, TokenAccount)
	switch {
	case ctx.Err() != nil:
	case err != nil:
		g.report(fault.New(fault.Keychain, "The Telegram bot's token cannot be read. %v", err).Fix("Then press Try again in Menu → People and Telegram."), true)
	case token == "":
		g.report(fault.New(fault.SignIn, "The Telegram bot's token is no longer in the keychain.").Fix("Enter it again in Menu → People and Telegram."), true)
	default:
		g.api = newAPI(g.baseURL.Get(), token)
	}
	return g.api != nil
}

// backOff waits after the nth failure in a row, and reports whether to go on.
func (g *gateway) backOff(ctx context.Context, err error, failures int) bool {
	wait := min(time.Second<<min(failures, 6), longestBackOff)
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.RetryAfter > 0 {
		wait = failure.RetryAfter
	}
	return g.Clock.Sleep(ctx, wait) == nil
}
