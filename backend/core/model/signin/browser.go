// Package signin holds the sign-ins that go through a browser: OpenRouter's, and Sign in with ChatGPT.
package signin

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
)

const (
	// browserTimeout is how long a person has to finish in the browser.
	browserTimeout = 10 * time.Minute
	serverTimeout  = 30 * time.Second
	maxAnswer      = 1 << 20
)

// Opener shows a page in the person's browser.
type Opener func(url string) error

// visit is one trip through the browser.
type visit struct {
	// path and state tell the provider's callback from any other request to the port.
	path, state string
	// page returns the provider's page, given the port that it must come back to.
	page func(port string) string
}

// run listens on loopback until the browser comes back, and returns the callback's query.
func (v visit) run(ctx context.Context, open Opener) (url.Values, error) {
	callback, err := Listen(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer callback.Close()
	return callback.Await(ctx, v.path, v.state, v.page(callback.Port), open)
}

// Callback is a loopback port for the browser to come back to. It must be closed.
type Callback struct {
	net.Listener
	Port string
}

// Listen takes that port, or with 0 any.
func Listen(ctx context.Context, port int) (Callback, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return Callback{}, fault.New(fault.Failed, "The sign-in cannot listen for the browser: %v.", err).Fix("Use an API key instead.")
	}
	_, taken, _ := net.SplitHostPort(listener.Addr().String()) // A TCP address always splits.
	return Callback{listener, taken}, nil
}

// Await opens a page, and returns the query with which the browser comes back to path. It works once.
func (c Callback) Await(ctx context.Context, path, state, page string, open Opener) (url.Values, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, browserTimeout,
		fault.New(fault.SignIn, "The sign-in was not finished in the browser.").Fix("Start it again."))
	defer cancel()
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: serverTimeout, Handler: visit{path: path, state: state}.handler(answers)}
	go func() { _ = server.Serve(c) }() // It ends with Close.
	defer server.Close()

	if err := open(page); err != nil {
		return nil, fault.New(fault.Failed, "The browser did not open: %v.", err).Fix("Set a default browser, or use an API key.")
	}
	select {
	case query := <-answers:
		if query.Get("code") == "" {
			return nil, fault.New(fault.SignIn, "The sign-in was declined (%s).", safetext.Line(query.Get("error"), 80)).
				Fix("Start it again and approve it, or use an API key.")
		}
		return query, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (v visit) handler(answers chan<- url.Values) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if r.URL.Path != v.path || query.Get("state") != v.state || (query.Get("code") == "" && query.Get("error") == "") {
			http.NotFound(w, r)
			return
		}
		// The whole page must be out before the server closes.
		const page = "You can close this tab and go back to Sidepocket.\n"
		http.ServeContent(w, r, "done.txt", time.Time{}, strings.NewReader(page))
		_ = http.NewResponseController(w).Flush() // The sign-in does not depend on the page.
		select {
		case answers <- query:
		default:
		}
	}
}

// post sends a code or a token, follows no redirect, and returns the status and JSON of any answer below 500.
func post(ctx context.Context, transport http.RoundTripper, address, contentType, body string) (int, gjson.Result, error) {
	limited, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(limited, http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return 0, gjson.Result{}, fault.New(fault.Invalid, "The sign-in server's address is not a URL.").Fix("Correct it.")
	}
	request.Header.Set("Content-Type", contentType)
	down := fault.New(fault.Transient, "The sign-in server at %s is not answering.", request.URL.Host).Fix("Check the network connection, then try again.")
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, gjson.Result{}, down.Wrap(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil || response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests {
		return 0, gjson.Result{}, down
	}
	return response.StatusCode, gjson.ParseBytes(answer), nil
}
