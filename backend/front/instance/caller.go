package instance

import (
	"cmp"
	"context"
	"errors"
	"io"
)

// ErrInterrupted is a handler's cancellation cause when the person pressed Ctrl+C.
var ErrInterrupted = errors.New("interrupted")

// Caller is another process, as the owner sees it.
type Caller struct {
	Request
	Stdout, Stderr io.Writer
	// Owned ends when the owner begins to close.
	Owned context.Context

	wire  *wire
	input chan []byte
	// reading is true while the other process waits at its standard input for an earlier Read.
	reading bool
}

func newCaller(w *wire) *Caller {
	return &Caller{
		wire: w, input: make(chan []byte, 1),
		Stdout: stream(func(data []byte) error { return w.send(frame{Stdout: data}) }),
		Stderr: stream(func(data []byte) error { return w.send(frame{Stderr: data}) }),
	}
}

type stream func([]byte) error

func (s stream) Write(data []byte) (int, error) {
	if err := s(data); err != nil {
		return 0, err
	}
	return len(data), nil
}

// Read reads the caller's standard input; at its end the result is empty. It is for one goroutine at a time.
func (c *Caller) Read(ctx context.Context, how Input) ([]byte, error) {
	select {
	case <-c.input: // Typed for a question that is gone.
		c.reading = false
	default:
	}
	if !c.reading {
		if err := c.wire.send(frame{Read: how}); err != nil {
			return nil, err
		}
		c.reading = true
	}
	select {
	case data := <-c.input:
		c.reading = false
		return data, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Stdin is the caller's standard input as a stream, until ctx ends or it is closed.
func (c *Caller) Stdin(ctx context.Context) io.ReadCloser {
	ctx, cancel := context.WithCancel(ctx)
	return &inputStream{next: func() ([]byte, error) { return c.Read(ctx, Chunk) }, cancel: cancel}
}

type inputStream struct {
	next   func() ([]byte, error)
	cancel func()
	rest   []byte
}

func (s *inputStream) Read(into []byte) (count int, err error) {
	if len(s.rest) == 0 {
		if s.rest, err = s.next(); len(s.rest) == 0 {
			return 0, cmp.Or(err, io.EOF)
		}
	}
	count = copy(into, s.rest)
	s.rest = s.rest[count:]
	return count, nil
}

func (s *inputStream) Close() error {
	s.cancel()
	return nil
}

func (c *Caller) listen(cancel context.CancelCauseFunc) {
	for {
		var received frame
		if err := c.wire.decoder.Decode(&received); err != nil {
			cancel(err)
			return
		}
		if received.Interrupt {
			cancel(ErrInterrupted)
		}
		if received.Input != nil {
			select {
			case c.input <- *received.Input:
			default: // Nothing asked for it.
			}
		}
	}
}
