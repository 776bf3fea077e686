package mcpclient

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
)

const (
	maxRedirects = 5
	// maxResumes is how often a broken stream is asked for again. That never repeats a call.
	maxResumes = 2
)

// remote is a server that speaks streamable HTTP, or the older SSE.
type remote struct {
	config  Config
	address *url.URL
	secrets secrets
	// signedIn is true when requests carry the token that secrets knows.
	signedIn bool
	base     *http.Transport
	life     context.Context
	end      context.CancelFunc
	// trouble is what went wrong with the latest message that was posted, and misfit whether that may be its transport.
	trouble atomic.Pointer[fault.Error]
	misfit  atomic.Bool
}

func newRemote(config Config, secrets secrets, signedIn bool) *remote {
	r := &remote{config: config, secrets: secrets, signedIn: signedIn, base: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true}}
	if r.address, _ = url.Parse(config.URL); r.address == nil {
		r.address = &url.URL{} // Then no request can be made of it.
	}
	r.life, r.end = context.WithCancel(context.Background())
	return r
}

func (r *remote) client() *http.Client {
	return &http.Client{Transport: r, CheckRedirect: r.checkRedirect}
}

func (r *remote) transport() sdk.Transport {
	if r.config.SSE {
		return &sdk.SSEClientTransport{Endpoint: r.config.URL, MaxEventSize: maxMessageBytes, HTTPClient: r.client()}
	}
	return &sdk.StreamableClientTransport{Endpoint: r.config.URL, MaxRetries: maxResumes, MaxEventSize: maxMessageBytes, HTTPClient: r.client()}
}

func (r *remote) isOwn(address *url.URL) bool {
	return address.Scheme == r.address.Scheme && strings.EqualFold(address.Host, r.address.Host)
}

// checkRedirect keeps the headers, and the calls, at the origin that the owner named.
func (r *remote) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if r.isOwn(next.URL) && next.Method == earlier[0].Method && len(earlier) < maxRedirects {
		return nil
	}
	return r.refuse(next.URL)
}

func (r *remote) refuse(address *url.URL) error {
	refusal := fault.New(fault.Failed, "The server redirects to %s, which is not followed.", safetext.Quoted(r.secrets.hideAll(address.Scheme+"://"+address.Host), 100)).
		Fix("If you trust that address, give it as the server's URL in Menu → MCP servers.")
	r.trouble.Store(refusal)
	return refusal
}

// RoundTrip adds the headers, and ends the request with the link.
func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	if !r.isOwn(request.URL) { // Over SSE, the server says where messages go.
		return nil, r.refuse(request.URL)
	}
	ctx, release := clock.While(request.Context(), r.life)
	request = request.Clone(ctx)
	for _, header := range r.config.Headers {
		request.Header.Set(header.Name, header.Value)
	}
	response, err := r.send(request)
	if (request.Method == http.MethodPost || r.config.SSE) && ctx.Err() == nil {
		r.trouble.Store(r.troubleWith(response, err))
		r.misfit.Store(err == nil && slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotAcceptable}, response.StatusCode))
	}
	if err != nil {
		release()
		return nil, err
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageBytes)
	}
	response.Body = body{response.Body, release}
	return response, nil
}

// send adds the sign-in's token. When that is turned down, the request has had no effect, and goes once more with a new one.
func (r *remote) send(request *http.Request) (*http.Response, error) {
	if !r.signedIn {
		return r.base.RoundTrip(request)
	}
	for refused := ""; ; {
		token, err := r.secrets.tokens.access(request.Context(), refused)
		if err != nil {
			return nil, err
		}
		request = request.Clone(request.Context())
		if request.Header.Set("Authorization", "Bearer "+token); request.GetBody != nil {
			request.Body, _ = request.GetBody() // It is in memory.
		}
		response, err := r.base.RoundTrip(request)
		if err != nil || response.StatusCode != http.StatusUnauthorized || refused != "" {
			return response, err
		}
		refused = token
		_ = response.Body.Close() // Nothing in it is needed.
	}
}

type body struct {
	io.ReadCloser
	release func()
}

func (b body) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

func (r *remote) troubleWith(response *http.Response, err error) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	} else if err != nil {
		return fault.New(fault.Unreachable, "The server at %s cannot be reached: %s.", r.address.Host, safetext.Line(r.secrets.hideAll(err.Error()), 200)).
			Fix("Check that it is running, and its URL in Menu → MCP servers.")
	}
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return r.refusal(response)
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return fault.New(fault.Failed, "The server does not take MCP messages at that address (HTTP %d).", status).
			Fix("Check its URL in Menu → MCP servers. It often ends in /mcp or /sse.")
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return fault.New(fault.Failed, "The server is busy or broken (HTTP %d).", status).Fix("Try again later.")
	}
	return nil
}

// refusal is of the kind SignIn when a browser sign-in may help.
func (r *remote) refusal(response *http.Response) *fault.Error {
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate")) // It is only a hint.
	switch {
	case !r.config.signsIn():
		return fault.New(fault.Refused, "The server refused access (HTTP %d).", response.StatusCode).
			Fix("Give its Authorization header a valid token in Menu → MCP servers, or remove that header to sign in by browser.")
	case r.signedIn && parameter(challenges, "error") == "insufficient_scope":
		r.secrets.tokens.wanted.Store(new(strings.Fields(parameter(challenges, "scope"))))
		return fault.New(fault.SignIn, "The server needs more permissions than the sign-in has.").Fix("Sign in again in Menu → MCP servers to give them.")
	case r.signedIn && response.StatusCode == http.StatusForbidden:
		return fault.New(fault.Refused, "The server does not allow this to the account that is signed in (HTTP 403).").Fix("Check its rights there, or sign out in Menu → MCP servers and use another.")
	case r.signedIn:
		return errSignInEnded
	}
	return fault.New(fault.SignIn, "The server wants a sign-in (HTTP %d).", response.StatusCode).
		Fix("Sign in under Menu → MCP servers, or give it a token there as the header Authorization.")
}

func (r *remote) explain() *fault.Error { return r.trouble.Load() }

func (r *remote) close() {
	r.end()
	r.base.CloseIdleConnections()
}
