// Package web gets an address with no browser, and makes text of what comes.
package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/network"
	"sidepocket/backend/base/safetext"
)

const (
	// MaxBytes bounds a body as it is once unpacked.
	MaxBytes     = 50 << 20
	maxRedirects = 10
	// maxTime covers the redirects and the body too.
	maxTime = time.Minute
)

// oddNumber matches 2130706433 and 0x7f.1, which some resolvers and proxies take for an IP address.
var oddNumber = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)$`)

var innerName = regexp.MustCompile(`^[^.]+$|\.(local|localdomain|internal|intranet|private|corp|home|lan|home\.arpa)$`)

// Client sends GET requests with no cookie, key or referrer.
type Client struct {
	// Getenv names the person's proxy.
	Getenv func(string) string
	// Lookup finds a name's addresses. nil is the system's resolver.
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Leave says where a request may go. An error of either function ends it, at any redirect, before anything is sent there.
type Leave struct {
	// Site is asked before the name is looked up, since a name can carry text away.
	Site func(address *url.URL) error
	// Private is asked about the numbers that would be dialled and are not on the internet.
	Private func(address *url.URL, numbers []netip.Addr) error
}

// Response is what the last of the redirects gave.
type Response struct {
	Address     *url.URL
	Status      int
	ContentType string
	Body        []byte
}

// Literal gives the numbers of a host that needs no lookup, and otherwise nil.
func Literal(host string) []netip.Addr {
	if ip, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{ip}
	}
	if strings.HasSuffix("."+strings.TrimSuffix(strings.ToLower(host), "."), ".localhost") {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	return nil
}

// Private keeps the numbers that are not on the internet, in a fixed order.
func Private(numbers []netip.Addr) (private []netip.Addr) {
	for _, ip := range numbers {
		if network.IsThisComputer(ip) || network.IsPrivate(ip) {
			private = append(private, ip.Unmap())
		}
	}
	slices.SortFunc(private, netip.Addr.Compare)
	return slices.Compact(private)
}

// PrivateAt is Private for a host's numbers. A host with none, whose name is of the kind that only a proxy on a private network knows, gets the zero Addr.
func PrivateAt(host string, numbers []netip.Addr) []netip.Addr {
	if len(numbers) == 0 && innerName.MatchString(strings.TrimSuffix(strings.ToLower(host), ".")) {
		return []netip.Addr{{}}
	}
	return Private(numbers)
}

// Resolve gives a host's numbers.
func (c Client) Resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if numbers := Literal(host); numbers != nil {
		return numbers, nil
	}
	if oddNumber.MatchString(strings.TrimSuffix(strings.ToLower(host), ".")) {
		return nil, fault.New(fault.Invalid, "%s is neither a name nor an IP address.", safetext.Quoted(host, 100)).Fix("Write an IP address as four decimal numbers.")
	}
	if c.Lookup == nil {
		return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	}
	return c.Lookup(ctx, "ip", host)
}

// Get follows redirects as far as leave lets it.
func (c Client) Get(ctx context.Context, address *url.URL, leave Leave) (Response, error) {
	late := fault.New(fault.Failed, "%s did not finish within %g seconds.", address.Host, maxTime.Seconds()).Fix("Try again later.")
	ctx, cancel := context.WithTimeoutCause(ctx, maxTime, late)
	defer cancel()
	for range maxRedirects + 1 {
		got, next, err := c.hop(ctx, address, leave)
		_, explained := errors.AsType[*fault.Error](err)
		switch {
		case ctx.Err() != nil:
			return Response{}, context.Cause(ctx)
		case err != nil && !explained:
			// The error may quote the server.
			return Response{}, fault.New(fault.Failed, "%s could not be fetched: %s.", address.Host, safetext.Quoted(err.Error(), 300)).
				Fix("Check the address, and that its server is running.").Wrap(err)
		case next == nil:
			return got, err
		}
		address = next
	}
	return Response{}, fault.New(fault.Failed, "The address redirects more than %d times.", maxRedirects).Fix("The site may need cookies: use the browser.")
}

// hop sends one request, and gives its response or where that redirects to.
func (c Client) hop(ctx context.Context, address *url.URL, leave Leave) (got Response, next *url.URL, err error) {
	if err := leave.Site(address); err != nil {
		return got, nil, err
	}
	transport, err := c.route(ctx, address, leave)
	if err != nil {
		return got, nil, err
	}
	defer transport.CloseIdleConnections()
	request := &http.Request{Method: http.MethodGet, URL: address, Header: http.Header{
		"User-Agent": {"Mozilla/5.0 (compatible; Sidepocket)"}, "Accept": {"text/markdown, text/html;q=0.9, */*;q=0.8"},
	}}
	// Unlike a client, a transport adds no referrer, and makes no header of a password in the address.
	response, err := transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return got, nil, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 3 && response.Header.Get("Location") != "" {
		next, err = response.Location()
		return got, next, err
	}
	got = Response{Address: address, Status: response.StatusCode, ContentType: response.Header.Get("Content-Type")}
	if response.ContentLength <= MaxBytes {
		got.Body, err = io.ReadAll(io.LimitReader(response.Body, MaxBytes+1))
	}
	if response.ContentLength > MaxBytes || len(got.Body) > MaxBytes {
		err = fault.New(fault.Invalid, "What is at that address is larger than %d MB.", MaxBytes>>20).Fix("Download it with a command, and read the file.")
	}
	return got, nil, err
}

// route makes a transport that reaches only the numbers which it has checked, or the person's proxy.
func (c Client) route(ctx context.Context, address *url.URL, leave Leave) (*http.Transport, error) {
	proxy, err := network.ProxyFor(c.Getenv, address)
	if err != nil {
		return nil, err
	}
	numbers, err := c.Resolve(ctx, address.Hostname())
	// Behind a proxy, often only the proxy can look a name up.
	if _, unknown := errors.AsType[*net.DNSError](err); err != nil && (proxy == nil || !unknown) {
		return nil, err
	}
	if private := PrivateAt(address.Hostname(), numbers); private != nil {
		if err := leave.Private(address, private); err != nil {
			return nil, err
		}
	}
	transport := &http.Transport{DisableKeepAlives: true, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: 256 << 10, Proxy: http.ProxyURL(proxy)}
	if proxy == nil {
		transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			return network.Dial(ctx, numbers, cmp.Or(address.Port(), map[string]string{"https": "443"}[address.Scheme], "80"))
		}
	}
	return transport, nil
}
