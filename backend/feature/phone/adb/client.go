// Package adb is a client of the adb server's socket protocol. It runs the adb program only to start that server.
package adb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"time"
)

const (
	dialLimit = 5 * time.Second
	// queryLimit is longer than the 10 seconds for which the server waits on a phone that it connects to.
	queryLimit = 20 * time.Second
	// maxRequest is what a length of four hex digits can express.
	maxRequest = 0xffff
)

// Client talks to one adb server. It is safe for concurrent use.
type Client struct {
	getenv   func(string) string
	starting chan struct{} // held while the server is being started
	turns    sync.Map      // of Exclusive
}

// New makes a client of the server that the environment names. It does no I/O.
func New(getenv func(string) string) *Client {
	return &Client{getenv: getenv, starting: make(chan struct{}, 1)}
}

// refusal is the server's FAIL answer.
type refusal string

func (r refusal) Error() string { return string(r) }

// conn is one connection to the server. Each serves one request, and is closed when its context ends.
type conn struct {
	net.Conn
	unhook func() bool
}

// Dial connects to the server, and starts it if need be.
func (c *Client) Dial(ctx context.Context) (net.Conn, error) {
	server, err := locate(c.getenv)
	if err != nil {
		return nil, err
	}
	socket, err := server.dial(ctx)
	if deadline, set := ctx.Deadline(); err != nil && set && !time.Now().Before(deadline) {
		<-ctx.Done() // The dial's timer came a moment before the context's.
	}
	if err != nil && ctx.Err() == nil {
		return c.start(ctx, server)
	}
	return socket, err
}

// Port is the server's TCP port, or 0.
func (c *Client) Port() int {
	server, _ := locate(c.getenv) // Dial reports that.
	address, _ := netip.ParseAddrPort(server.address)
	return int(address.Port())
}

func (c *Client) open(ctx context.Context) (*conn, error) {
	socket, err := c.Dial(ctx)
	if err != nil {
		return nil, cause(ctx, err)
	}
	return &conn{Conn: socket, unhook: context.AfterFunc(ctx, func() { _ = socket.Close() })}, nil
}

func (c *conn) close() {
	c.unhook()
	_ = c.Close() // Nothing is buffered.
}

// request asks for a service and reads the server's verdict.
func (c *conn) request(service string) error {
	if len(service) > maxRequest {
		return fmt.Errorf("a request to adb holds at most %d bytes, and this one has %d", maxRequest, len(service))
	}
	if _, err := fmt.Fprintf(c, "%04x%s", len(service), service); err != nil {
		return err
	}
	var verdict [4]byte
	if _, err := io.ReadFull(c, verdict[:]); err != nil {
		return err
	}
	switch string(verdict[:]) {
	case "OKAY":
		return nil
	case "FAIL":
		reason, err := c.readText()
		if err != nil {
			return err
		}
		return refusal(reason)
	}
	return fmt.Errorf("it answered %q, which is not the adb protocol", verdict)
}

// readText reads a string that follows its length.
func (c *conn) readText() (string, error) {
	var digits [4]byte
	if _, err := io.ReadFull(c, digits[:]); err != nil {
		return "", err
	}
	length, err := strconv.ParseUint(string(digits[:]), 16, 16)
	if err != nil {
		return "", fmt.Errorf("it sent the length %q, which is not the adb protocol", digits)
	}
	text := make([]byte, length)
	_, err = io.ReadFull(c, text)
	return string(text), err
}

// query asks the server itself for one string. A FAIL answer can be found in the error as a refusal.
func (c *Client) query(ctx context.Context, service string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, queryLimit, serverFault(errors.New("it took too long")))
	defer cancel()
	conn, err := c.open(ctx)
	if err != nil {
		return "", err
	}
	defer conn.close()
	var answer string
	if err = conn.request(service); err == nil {
		answer, err = conn.readText()
	}
	if err != nil {
		return "", cause(ctx, serverFault(err))
	}
	return answer, nil
}

// cause prefers the reason that ctx ended to the error that its end provoked.
func cause(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Getenv reads the environment that the client was made with.
func (c *Client) Getenv(name string) string { return c.getenv(name) }
