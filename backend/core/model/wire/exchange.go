// Package wire carries requests to a model server. It alone handles the key, and it turns every failure into a fault.
package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sidepocket/backend/base/fault"
)

const (
	maxErrorBody = 64 << 10
	maxListBody  = 16 << 20
)

// Endpoint is a model server with the way in to it.
type Endpoint struct {
	// Name is the provider as people know it.
	Name string
	URL  string
	// Header holds the key and any other headers to send. Their values are kept out of every error.
	Header http.Header
	// SignIn is the remedy for a refused key.
	SignIn string
	// Start is the remedy for a server that is not running. It is "" for a hosted one, whose absence is worth retrying.
	Start string
	// Limit, if set, is the remedy for a quota that is used up.
	Limit string
	// Timeout is how long the server may stay silent.
	Timeout   time.Duration
	Transport http.RoundTripper
}

// Exchange is the HTTP transport of one request. It follows no redirect, and passes on no credential but the endpoint's.
type Exchange struct {
	Endpoint
	// Amend, if set, may change the JSON body that a library built.
	Amend func(body map[string]any)
	// Shapes may change it after that.
	Shapes []func(body map[string]any)
	// Watch, if set, gets the data of each server-sent event in place of the library, whose request then fails with no stream.
	Watch func(event gjson.Result)
	// Done is true when the server marked the end of its reply.
	Done bool

	failure *fault.Error
	// refused is the body of the server's error.
	refused []byte
	// read is true once Watch has had the stream.
	read bool
}

// Client returns a client that goes through the exchange.
func (x *Exchange) Client() *http.Client { return &http.Client{Transport: x} }

// Explain returns the fault behind a library's error. It also reports a failure that the library overlooked, so err may be nil.
func (x *Exchange) Explain(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil && (err != nil || x.failure != nil):
		return context.Cause(ctx)
	case x.failure != nil:
		return x.failure
	case err == nil, x.read:
		return nil
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	return x.Broken(err)
}

// Rejected reports whether the server called the request bad, in these words.
func (x *Exchange) Rejected(words *regexp.Regexp) bool {
	bad := x.failure != nil && (errors.Is(x.failure, StatusError(http.StatusBadRequest)) || errors.Is(x.failure, StatusError(http.StatusUnprocessableEntity)))
	return bad && words.Match(x.refused)
}

// Window is the model's window, if the server refused the request as too long and named it. Otherwise it is 0.
func (x *Exchange) Window() int {
	if x.failure == nil || x.failure.Kind != fault.Overflow {
		return 0
	}
	return namedWindow(parseError(x.refused))
}

// Get fetches the JSON at a path below the endpoint's URL.
func (e Endpoint) Get(ctx context.Context, path string) (gjson.Result, error) {
	x := &Exchange{Endpoint: e}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.URL+path, nil)
	if err != nil {
		return gjson.Result{}, fault.New(fault.Invalid, "The address of %s is not a URL.", e.Name).Fix("Correct it.")
	}
	request.Header.Set("Accept", "application/json")
	response, err := x.RoundTrip(request)
	if err != nil {
		return gjson.Result{}, x.Explain(ctx, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxListBody))
	if err != nil {
		return gjson.Result{}, x.Explain(ctx, err)
	}
	parsed := gjson.ParseBytes(body)
	if hasError(parsed) || (x.failure == nil && (!gjson.ValidBytes(body) || parsed.Type != gjson.JSON)) {
		return gjson.Result{}, e.stray(body)
	}
	return parsed, x.Explain(ctx, nil)
}

// RoundTrip implements http.RoundTripper.
func (x *Exchange) RoundTrip(original *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(original.Context())
	body := &watchedBody{exchange: x, ctx: ctx, cancel: cancel}
	body.silence = time.AfterFunc(x.Timeout, func() { cancel(errSilent) })
	request, err := x.prepare(ctx, original)
	if err != nil {
		body.release()
		return nil, err
	}
	response, err := x.Transport.RoundTrip(request)
	if err != nil {
		x.failure = x.unreachable(errors.Join(context.Cause(ctx), err))
		body.release()
		return nil, x.failure
	}
	body.ReadCloser = response.Body
	switch contentType := response.Header.Get("Content-Type"); {
	case response.StatusCode >= http.StatusMultipleChoices:
		x.refused, _ = io.ReadAll(io.LimitReader(body, maxErrorBody)) // The status says enough without it.
		x.failure = x.refusal(response.StatusCode, response.Header, x.refused)
	case x.Watch != nil:
		x.readReply(contentType, body)
	case strings.HasPrefix(contentType, "text/html"):
		x.failure = x.stray(nil)
	default:
		response.Body = body
		return response, nil
	}
	_ = body.Close() // It has been read as far as it matters.
	if x.read = x.failure == nil; x.read {
		return nil, errRead
	}
	return nil, x.failure
}

func (x *Exchange) prepare(ctx context.Context, original *http.Request) (*http.Request, error) {
	request := original.Clone(ctx)
	// The libraries add keys and account ids from the environment, which are not this server's business.
	request.Header = http.Header{"User-Agent": {"Sidepocket"}}
	for _, name := range []string{"Accept", "Content-Type"} {
		request.Header[name] = original.Header[name]
	}
	maps.Copy(request.Header, x.Header)
	if (x.Amend == nil && x.Shapes == nil) || original.Body == nil {
		return request, nil
	}
	defer original.Body.Close()
	var body map[string]any
	decoder := json.NewDecoder(original.Body)
	decoder.UseNumber()
	if err := decoder.Decode(&body); err != nil {
		return nil, err
	}
	if x.Amend != nil {
		x.Amend(body)
	}
	for _, shape := range x.Shapes {
		shape(body)
	}
	encoded, err := json.Marshal(body)
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(encoded)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(encoded)), int64(len(encoded))
	return request, err
}

// watchedBody ends a response that goes silent. In one that a library reads, it looks for a line with an error.
type watchedBody struct {
	io.ReadCloser
	exchange *Exchange
	ctx      context.Context
	cancel   context.CancelCauseFunc
	silence  *time.Timer
	line     []byte
}

func (b *watchedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.silence.Reset(b.exchange.Timeout)
	if b.exchange.Watch == nil {
		b.scan(buffer[:n], err != nil)
	}
	if err == nil {
		return n, nil
	}
	if x := b.exchange; x.failure == nil && errors.Is(context.Cause(b.ctx), errSilent) {
		x.failure = x.unreachable(errSilent)
	} else if x.failure == nil && !errors.Is(err, io.EOF) {
		x.failure = x.Broken(err)
	}
	b.release() // Not every library closes the body.
	// Explain reports the failure.
	return n, io.EOF
}

func (b *watchedBody) scan(read []byte, last bool) {
	for piece := range bytes.Lines(read) {
		if b.line = append(b.line, piece...); bytes.HasSuffix(piece, []byte("\n")) {
			b.endLine()
		}
	}
	if last {
		b.endLine()
	}
}

func (b *watchedBody) endLine() {
	if x := b.exchange; bytes.HasPrefix(b.line, []byte("{")) && hasError(gjson.ParseBytes(b.line)) {
		x.refused = bytes.Clone(b.line)
		x.failure = x.refusal(0, nil, x.refused)
	}
	b.line = b.line[:0]
}

func (b *watchedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

func (b *watchedBody) release() {
	b.silence.Stop()
	b.cancel(nil)
}
