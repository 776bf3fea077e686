package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"sidepocket/backend/feature/extension/js"
)

// maxFrame bounds what one side makes the other hold. A transcript with its pictures fits.
const maxFrame = 128 << 20

// The kinds of frame. A note gets no answer, and is handled before the next frame is read.
const (
	kindCall = iota
	kindChunk
	kindCancel
	kindAnswer
	kindNote
)

// frame is a line of JSON between the two processes.
type frame struct {
	Kind    int
	ID      int64           `json:",omitempty"`
	Name    string          `json:",omitempty"`
	Text    string          `json:",omitempty"`
	Body    json.RawMessage `json:",omitempty"`
	Failure *failure        `json:",omitempty"`
}

// failure is an error on its way. Thrown is set for one of the module's own code.
type failure struct {
	Text   string
	Thrown *js.Error
	Broken bool
}

// Broken is the failure of a module that cannot go on.
type Broken struct{ error }

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	thrown, _ := errors.AsType[*js.Error](err)
	return &failure{Text: err.Error(), Thrown: thrown, Broken: errors.Is(err, js.ErrInterrupted) || errors.Is(err, js.ErrDead)}
}

func (f *failure) err() error {
	switch {
	case f == nil:
		return nil
	case f.Broken:
		return Broken{errors.New(f.Text)}
	case f.Thrown != nil:
		return f.Thrown
	}
	return errors.New(f.Text)
}

// Handler answers a call. write sends the caller text meanwhile.
type Handler func(ctx context.Context, name string, input json.RawMessage, write func(string)) (json.RawMessage, error)

// peer is either end of the pipes. Each can call the other.
type peer struct {
	handle Handler
	hear   func(note frame)
	// life ends when the other side has gone.
	life     context.Context
	end      context.CancelCauseFunc
	handling sync.WaitGroup

	writing sync.Mutex
	out     io.Writer

	mu      sync.Mutex // guards the rest
	last    int64
	waiting map[int64]outgoing
	cancels map[int64]context.CancelFunc
}

type outgoing struct {
	answer chan frame
	write  func(string)
}

func newPeer(out io.Writer, handle Handler, hear func(frame)) *peer {
	p := &peer{out: out, handle: handle, hear: hear, waiting: map[int64]outgoing{}, cancels: map[int64]context.CancelFunc{}}
	p.life, p.end = context.WithCancelCause(context.Background())
	return p
}

func (p *peer) send(f frame) error {
	if len(f.Body)+len(f.Text) > maxFrame {
		return fmt.Errorf("more than %d MB cannot pass between an extension and the app at once", maxFrame>>20)
	}
	line, err := json.Marshal(f)
	if err == nil {
		p.writing.Lock()
		defer p.writing.Unlock()
		_, _ = p.out.Write(append(line, '\n')) // The reader learns why the other side has gone.
	}
	return err
}

// call gives up when ctx ends, and tells the other side so. write may be nil.
func (p *peer) call(ctx context.Context, name string, input json.RawMessage, write func(string)) (json.RawMessage, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	this := outgoing{make(chan frame, 1), write}
	p.mu.Lock()
	p.last++
	id := p.last
	p.waiting[id] = this
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.waiting, id)
	}()
	if err := p.send(frame{Kind: kindCall, ID: id, Name: name, Body: input}); err != nil {
		return nil, err
	}
	select {
	case answer := <-this.answer:
		return answer.Body, answer.Failure.err()
	case <-p.life.Done():
		return nil, context.Cause(p.life)
	case <-ctx.Done():
		_ = p.send(frame{Kind: kindCancel, ID: id}) // It is small.
		return nil, context.Cause(ctx)
	}
}

// listen returns when the other side has gone.
func (p *peer) listen(in io.Reader) {
	for decoder := json.NewDecoder(in); ; {
		var f frame
		if decoder.Decode(&f) != nil {
			return
		}
		p.mu.Lock()
		caller, cancel := p.waiting[f.ID], p.cancels[f.ID]
		p.mu.Unlock()
		switch {
		case f.Kind == kindCall:
			p.serve(f)
		case f.Kind == kindNote:
			p.hear(f)
		case f.Kind == kindCancel && cancel != nil:
			cancel()
		case f.Kind == kindChunk && caller.write != nil:
			caller.write(f.Text)
		case f.Kind == kindAnswer && caller.answer != nil:
			caller.answer <- f
		}
	}
}

func (p *peer) serve(call frame) {
	ctx, cancel := context.WithCancel(p.life)
	p.mu.Lock()
	p.cancels[call.ID] = cancel
	p.mu.Unlock()
	p.handling.Go(func() {
		defer cancel()
		output, err := p.handle(ctx, call.Name, call.Body, func(text string) {
			_ = p.send(frame{Kind: kindChunk, ID: call.ID, Text: text}) // Nobody could be shown so much.
		})
		p.mu.Lock()
		delete(p.cancels, call.ID)
		p.mu.Unlock()
		if err := p.send(frame{Kind: kindAnswer, ID: call.ID, Body: output, Failure: failureOf(err)}); err != nil {
			_ = p.send(frame{Kind: kindAnswer, ID: call.ID, Failure: failureOf(err)})
		}
	})
}
