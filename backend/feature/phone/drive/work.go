package drive

import (
	"context"
	"crypto/rand"

	"sidepocket/backend/base/event"
	"sidepocket/backend/core/session"
)

// work is the run for one message that an agent has posted.
type work struct {
	runner  *session.Runner
	key     string
	session int64
	// ended closes when outcome is set.
	ended   chan struct{}
	outcome session.Ended
}

func (s Services) newWork(by Agent, text string) (*work, session.Post) {
	post := by.Post
	post.Key, post.Text = post.Key+rand.Text(), text
	return &work{runner: s.Runner, key: post.Key, ended: make(chan struct{})}, post
}

// begin posts, and follows the run to its end. watch, if not nil, sees its entries meanwhile.
func (w *work) begin(post func() (session.Receipt, error), watch func(session.Entry)) (err error) {
	running, heard := context.WithCancel(context.Background())
	w.outcome.Stopped = true // It stands if a Stop holds the message back, so that no run ends for it.
	wait := w.runner.Follow(func() []int64 {
		var receipt session.Receipt
		if receipt, err = post(); receipt.Reply != "" {
			w.outcome = session.Ended{OK: true, Text: receipt.Reply}
		}
		w.session = receipt.Session
		return []int64{w.session}
	}, func(e event.Event) {
		if entry, ok := e.(session.Entry); ok && watch != nil && entry.Session == w.session {
			watch(entry)
		}
		if ended, ok := e.(session.Ended); ok && ended.Key == w.key {
			w.outcome = ended
			heard()
		}
	})
	go func() {
		defer close(w.ended)
		defer heard()
		_ = wait(running, nil) // It fails when the end has been heard.
	}()
	return err
}

// stop returns when the run has ended, and has let go of the phone.
func (w *work) stop() {
	select {
	case <-w.ended:
	default:
		_ = w.runner.Stop(w.session) // The run ends even when that cannot be stored.
	}
}

// ending words how the run ended.
func (w *work) ending() string {
	if w.outcome.Stopped {
		return "This was stopped in Sidepocket. Do not go on unless the person tells you to."
	}
	return w.outcome.Text
}
