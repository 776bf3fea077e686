package mcpclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"sidepocket/backend/base/network"
)

const maxMetadataBytes = 1 << 20

// authTransport carries one sign-in's requests, which come one after another.
type authTransport struct {
	*http.Transport
	// issuer is the authorisation server as the MCP server names it, and alias what it calls itself, if that differs.
	issuer, alias string
	mending       bool
	read          map[string]document
}

type document struct {
	response *http.Response
	data     []byte
	err      error
}

// newAuthTransport keeps a public server from leading the app to this computer or its network. Behind a proxy, that is for the proxy to judge.
func newAuthTransport(ctx context.Context, server string) *authTransport {
	var dialer net.Dialer
	address, _ := url.Parse(server) // It has been checked.
	numbers, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", address.Hostname())
	proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: &url.URL{Scheme: "https", Host: "any.invalid"}})
	if proxy == nil && !slices.ContainsFunc(numbers, isLocal) {
		dialer.Control = refuseLocal
	}
	return &authTransport{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, DialContext: dialer.DialContext}, read: map[string]document{},
	}
}

func isLocal(ip netip.Addr) bool { return network.IsPrivate(ip) || network.IsThisComputer(ip) }

func refuseLocal(_, address string, _ syscall.RawConn) error {
	place, err := netip.ParseAddrPort(address)
	if ip := place.Addr(); err != nil || isLocal(ip) {
		return fmt.Errorf("%s is not a public address", ip)
	}
	return nil
}

// RoundTrip reads each document once, so that the SDK goes by what has been judged here.
func (t *authTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return t.Transport.RoundTrip(request)
	}
	got, known := t.read[request.URL.String()]
	if !known {
		if got.response, got.err = t.Transport.RoundTrip(request); got.err == nil {
			got.data, got.err = io.ReadAll(io.LimitReader(got.response.Body, maxMetadataBytes))
			_ = got.response.Body.Close() // It has been read.
		}
		if got.err == nil && t.mending && got.response.StatusCode == http.StatusOK {
			got.data = t.mend(got.data)
		}
		t.read[request.URL.String()] = got
	}
	if got.err != nil {
		return nil, got.err
	}
	response := *got.response
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(got.data)), int64(len(got.data))
	return &response, nil
}

// metadata is nil for an authorisation server that has none.
func (t *authTransport) metadata(ctx context.Context, client *http.Client, issuer string) (*oauthex.AuthServerMeta, error) {
	t.issuer, t.mending = issuer, true
	defer func() { t.mending = false }()
	return auth.GetAuthServerMetadata(ctx, issuer, client)
}

// mend lets an authorisation server call itself by another name, as some large hosted ones do and the SDK refuses.
// Codes and tokens must then go to the owner of that name, so that no server gains by posing as another.
func (t *authTransport) mend(data []byte) []byte {
	var metadata oauthex.AuthServerMeta
	err := json.Unmarshal(data, &metadata)
	if own := originOf(metadata.Issuer); err == nil && own != "" && originOf(metadata.TokenEndpoint) == own && originOf(cmp.Or(metadata.RevocationEndpoint, own)) == own {
		t.alias, metadata.Issuer = metadata.Issuer, t.issuer
		data, _ = json.Marshal(metadata) // It was just decoded.
	}
	return data
}

// named gives the SDK's name for the issuer that a sign-in came back from.
func (t *authTransport) named(issuer string) string {
	if issuer != "" && issuer == t.alias {
		return t.issuer
	}
	return issuer
}

func originOf(address string) string {
	if read, err := url.Parse(address); err == nil && read.Host != "" {
		return read.Scheme + "://" + read.Host
	}
	return ""
}

// challengesOf asks the server without a token, to hear where its sign-in is.
func challengesOf(ctx context.Context, config Config) ([]oauthex.Challenge, error) {
	r := newRemote(config, secretsOf(config), false)
	defer r.close()
	ctx, cancel := context.WithTimeout(ctx, authTimeout)
	defer cancel()
	method, ping := http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	if config.SSE {
		method, ping = http.MethodGet, ""
	}
	request, _ := http.NewRequestWithContext(ctx, method, config.URL, strings.NewReader(ping)) // The address has been checked.
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := r.client().Do(request)
	if trouble := r.explain(); err != nil && trouble != nil {
		return nil, trouble
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate")) // The well-known addresses remain.
	return challenges, nil
}

func parameter(challenges []oauthex.Challenge, name string) (value string) {
	for _, challenge := range challenges {
		value = cmp.Or(value, challenge.Params[name])
	}
	return value
}

// locate finds what a server calls itself and who signs people in to it, and words the challenge that leads the SDK to the same.
// The SDK wants that name to be the server's address letter for letter, and hosted servers leave out a query, a slash or the end of the path.
func locate(ctx context.Context, client *http.Client, server string, challenges []oauthex.Challenge) (resource, issuer, challenge string) {
	address, _ := url.Parse(server) // It has been checked.
	origin, path := address.Scheme+"://"+address.Host, strings.TrimRight(address.EscapedPath(), "/")
	challenge = fmt.Sprintf("Bearer scope=%q", parameter(challenges, "scope"))
	const wellKnown = "/.well-known/oauth-protected-resource"
	names := []string{server}
	for above := path; ; above = above[:strings.LastIndex(above, "/")] {
		if names = append(names, origin+above, origin+above+"/"); above == "" {
			break
		}
	}
	names = slices.Compact(names)
	for _, place := range slices.Compact([]string{parameter(challenges, "resource_metadata"), origin + wellKnown + path, origin + wellKnown}) {
		for _, name := range names {
			if found, err := oauthex.GetProtectedResourceMetadata(ctx, place, name, client); err == nil && len(found.AuthorizationServers) > 0 {
				return name, found.AuthorizationServers[0], fmt.Sprintf("%s, resource_metadata=%q", challenge, place)
			}
		}
	}
	return origin + address.EscapedPath(), origin, challenge // A server from before that metadata signs people in itself.
}
