package web

import (
	"errors"
	"net/http"
	"net/netip"
	"net/url"
)

// Public gives a transport that reaches only the internet, and otherwise fails with refusal. Each redirect passes it anew.
func (c Client) Public(refusal error) http.RoundTripper { return publicOnly{c, refusal} }

type publicOnly struct {
	Client
	refusal error
}

func (p publicOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if address := request.URL; address.User != nil || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, errors.Join(p.refusal, errors.New("it must be http or https, with no user or password"))
	}
	transport, err := p.route(request.Context(), request.URL, Leave{Private: func(*url.URL, []netip.Addr) error { return p.refusal }})
	if err != nil {
		return nil, err
	}
	return transport.RoundTrip(request)
}
