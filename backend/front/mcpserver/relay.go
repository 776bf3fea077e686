package mcpserver

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
)

const (
	// resumeID is that of a client's greeting when it is said again, to the next process.
	resumeID = `"sidepocket-resume"`
	cutShort = `{"jsonrpc":"2.0","id":%s,"error":{"code":-32603,"message":"Sidepocket quit during this call, which may or may not have taken effect and was not repeated. ` +
		`The next call starts it again: read the screen first."}}` + "\n"
)

// relay stands between a client and the process that owns the data folder. It is the output of that process.
type relay struct {
	output io.Writer
	// partial is the start of a line of output.
	partial []byte

	mu sync.Mutex // guards the rest
	// greeting holds the lines with which the client began, and open the ids of its requests that have no answer yet.
	greeting [][]byte
	open     map[string]bool
}

// Relay keeps a client's connection up while the processes that serve it come and go. serve passes the streams to one of them,
// and reports whether that quit. The next is not started until the client wants something, so that Quit does quit.
func Relay(input io.Reader, output io.Writer, serve func(io.Reader, io.Writer) (quit bool)) error {
	r, lines := &relay{output: output, open: map[string]bool{}}, make(chan []byte)
	scanner := bufio.NewScanner(input)
	scanner.Buffer(nil, maxRequestBytes)
	failed := make(chan error, 1)
	go func() {
		defer close(lines)
		for scanner.Scan() {
			lines <- append(bytes.Clone(scanner.Bytes()), '\n')
		}
		if scanner.Err() != nil {
			failed <- unreadable(scanner.Err())
		}
	}()
	for opening := []byte{}; opening != nil && r.session(opening, lines, serve); {
		opening = r.resume(lines)
	}
	select {
	case err := <-failed:
		return err
	default:
		return nil
	}
}

// session gives one process the opening and then the client's lines.
func (r *relay) session(opening []byte, lines <-chan []byte, serve func(io.Reader, io.Writer) bool) (quit bool) {
	reader, writer := io.Pipe()
	ended, fed := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(fed)
		defer writer.Close()
		for line, more := opening, true; more; {
			if len(line) > 0 {
				_, _ = writer.Write(line) // A request that is lost here is answered below.
			}
			select {
			case line, more = <-lines:
				r.note(line)
			case <-ended:
				return
			}
		}
	}()
	quit = serve(reader, r)
	close(ended)
	_ = reader.Close() // Pipes always close.
	<-fed
	for id := range r.open {
		if quit {
			fmt.Fprintf(r.output, cutShort, id)
		}
	}
	clear(r.open)
	r.partial = nil
	return quit
}

// resume waits for the client's next request, and gives it after the greeting. It is nil when the client has gone.
func (r *relay) resume(lines <-chan []byte) []byte {
	for line := range lines {
		greeting := bytes.Join(r.greeting, nil)
		switch method, id := r.note(line); {
		case method == "initialize":
			return line
		case method == "ping":
			clear(r.open)
			fmt.Fprintf(r.output, `{"jsonrpc":"2.0","id":%s,"result":{}}`+"\n", id)
		case method != "" && id != "":
			return append(greeting, line...)
		}
	}
	return nil
}

// note follows what the client sends.
func (r *relay) note(line []byte) (method, id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch method, id = gjson.GetBytes(line, "method").Str, gjson.GetBytes(line, "id").Raw; method {
	case "initialize":
		again, _ := sjson.SetRawBytes(line, "id", []byte(resumeID)) // The path is a plain one.
		r.greeting = [][]byte{append(bytes.TrimSpace(again), '\n')}
	case "notifications/initialized":
		r.greeting = append(r.greeting[:min(len(r.greeting), 1)], line)
	case "notifications/cancelled":
		delete(r.open, gjson.GetBytes(line, "params.requestId").Raw)
	}
	if method != "" && id != "" {
		r.open[id] = true
	}
	return method, id
}

// Write passes on whole lines, so that a process that dies leaves the client no half of one.
func (r *relay) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		if r.partial = append(r.partial, piece...); !bytes.HasSuffix(piece, []byte("\n")) {
			break
		}
		line, id := r.partial, gjson.GetBytes(r.partial, "id").Raw
		r.partial = nil
		r.mu.Lock()
		delete(r.open, id)
		r.mu.Unlock()
		if id == resumeID {
			continue
		}
		if _, err := r.output.Write(line); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

func unreadable(cause error) error {
	return fault.New(fault.Failed, "The MCP client's input cannot be read: %s.", safetext.Line(cause.Error(), 200)).
		Fix("Send one JSON-RPC message a line, of at most %d MB.", maxRequestBytes>>20)
}
