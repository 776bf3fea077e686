package js

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/dop251/goja"
)

const (
	// maxBytes bounds a response, a file read whole and a child's collected output.
	maxBytes     = 64 << 20
	chunkBytes   = 64 << 10
	maxRedirects = 20
	// requestTimeout ends a request whose server is silent, or whose body nobody reads.
	requestTimeout = 5 * time.Minute
)

var errTooLarge = fmt.Errorf("it is larger than %d MB, the most that an extension can read at once", maxBytes>>20)

var (
	// ErrNotPublic is how Options.Public refuses an address.
	ErrNotPublic = errors.New("the address is not a public one")
	errRedirects = errors.New("too many redirects")
	errOverMax   = errors.New("the response is larger than maxBytes")
)

type fetchRequest struct {
	URL, Method, Redirect string
	Headers               [][2]string
	// Public is set for a request that may reach only the internet.
	Public *struct{ MaxRedirects, MaxBytes int }
}

// fetch starts a request. It gives "head", a promise; "read", for a promise of the next chunk, or null; and "cancel".
func (r *Runtime) fetch(description goja.Value, body []byte) natives {
	var asked fetchRequest
	r.check(FromJS(r.vm, description, &asked))
	body = bytes.Clone(body)
	ctx, cancel := context.WithCancel(r.ctx)
	idle := time.AfterFunc(requestTimeout, cancel)
	context.AfterFunc(ctx, func() { idle.Stop() })
	client := r.httpClient(asked)

	var mu sync.Mutex // guards the next two
	var response *http.Response
	total := 0
	head := r.Promise(func(context.Context) (_ any, err error) {
		mu.Lock()
		defer mu.Unlock()
		if response, err = asked.send(ctx, client, body); err != nil { //nolint:bodyclose // Ending ctx closes it.
			cancel()
			return nil, err
		}
		return map[string]any{
			"status": response.StatusCode, "statusText": http.StatusText(response.StatusCode), "headers": response.Header,
			"url": response.Request.URL.String(), "redirected": response.Request.Response != nil,
		}, nil
	})
	read := func() (func() goja.Value, error) {
		mu.Lock()
		defer mu.Unlock()
		idle.Reset(requestTimeout)
		chunk := make([]byte, chunkBytes)
		n, err := io.ReadAtLeast(response.Body, chunk, 1)
		if total += n; total > maxBytes || response.ContentLength > maxBytes {
			err = fmt.Errorf("the response was refused: %w", errTooLarge)
		}
		if asked.Public != nil && total > asked.Public.MaxBytes {
			err = errOverMax
		}
		if err != nil {
			cancel()
			idle.Stop()
		}
		if errors.Is(err, io.EOF) {
			return goja.Null, nil
		}
		return func() goja.Value { return r.vm.ToValue(r.vm.NewArrayBuffer(bytes.Clone(chunk[:n]))) }, err
	}
	return natives{"head": head, "read": func() goja.Value { return r.promise(read) }, "cancel": func() { cancel() }}
}

func (asked fetchRequest) send(ctx context.Context, client *http.Client, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, asked.Method, asked.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for _, pair := range asked.Headers {
		request.Header.Add(pair[0], pair[1])
	}
	// Go unpacks a response only if it asked for the packing itself.
	request.Header.Del("Accept-Encoding")
	response, err := client.Do(request)
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		return nil, withAddress.Err // The address may hold a key.
	}
	return response, err
}

func (r *Runtime) httpClient(asked fetchRequest) *http.Client {
	if r.transport == nil {
		r.transport = &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute, TLSHandshakeTimeout: time.Minute, ForceAttemptHTTP2: true}
		r.atClose(r.transport.CloseIdleConnections)
	}
	transport, most := http.RoundTripper(r.transport), maxRedirects
	if asked.Public != nil {
		transport, most = r.options.Public, min(asked.Public.MaxRedirects, most)
	}
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		// Go would keep these for a subdomain or another port.
		if first := earlier[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
			for _, name := range []string{"Authorization", "Cookie", "Proxy-Authorization", "Referer"} {
				next.Header.Del(name)
			}
		}
		switch {
		case asked.Redirect == "manual":
			return http.ErrUseLastResponse
		case asked.Redirect == "error":
			return errors.New("unexpected redirect")
		case len(earlier) > most:
			return errRedirects
		}
		return nil
	}}
}
