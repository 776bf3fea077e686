package browser

import (
	"cmp"
	"context"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/browser/web"
)

// scout tells the internet, the session's own servers and other private places apart. It lasts for a step, and remembers what it has found.
type scout struct {
	service *Service
	session agent.Session
	// names holds a func() []netip.Addr for each host, own the ports at which the session serves, and told the sites that the model has heard were stopped.
	names, own, told sync.Map
}

// privateNumbers gives those of a site's numbers that are not on the internet.
func (s *Service) privateNumbers(ctx context.Context, site string) []netip.Addr {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	host := (&url.URL{Host: site}).Hostname()
	numbers, _ := web.Client{Lookup: s.lookup}.Resolve(ctx, host) // The request looks again, and says what fails.
	return web.PrivateAt(host, numbers)
}

func (s *scout) privateNumbers(site string) []netip.Addr {
	look, _ := s.names.LoadOrStore(site, sync.OnceValue(func() []netip.Addr { return s.service.privateNumbers(s.service.closing, site) }))
	return look.(func() []netip.Addr)()
}

// serves says whether a private address is a server of the session's commands, or may be about to become one.
func (s *scout) serves(address string, numbers []netip.Addr) (own, awaited bool) {
	elsewhere := func(ip netip.Addr) bool {
		return !ip.IsUnspecified() && ip != netip.IPv6Loopback() && ip != netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	parsed, err := url.Parse(authority.FindString(address))
	if err != nil || s == nil || s.service.Serves == nil || slices.ContainsFunc(numbers, elsewhere) {
		return false, false
	}
	port, _ := strconv.Atoi(cmp.Or(parsed.Port(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme]))
	if _, own = s.own.Load(port); !own {
		if own, awaited = s.service.Serves(s.session, port); own {
			s.own.Store(port, true)
		}
	}
	return own, awaited
}

// lacks gives the place that the person has to allow before the work reaches an address at those private numbers, or "".
// awaited is true when nothing listens there yet, while a command of the session runs.
func (l access) lacks(address string, numbers []netip.Addr) (place string, awaited bool) {
	if place = privatePlace(siteOf(address), numbers); numbers == nil || slices.Contains(l.sites, privateMark+place) {
		return "", false
	}
	own, awaited := l.scout.serves(address, numbers)
	if own {
		return "", false
	}
	return place, awaited
}

// openedByPerson gives the numbers of a private site that the browser reached only because the person had it.
func (l access) openedByPerson(site string) []netip.Addr {
	if l.browser == nil {
		return nil
	}
	l.browser.mu.Lock()
	defer l.browser.mu.Unlock()
	return l.browser.personal[site]
}

// placeFor gives the private place that a step at an address has to ask for, or "". opens is false for the page that is open already.
func (s *Service) placeFor(ctx context.Context, allowed access, address string, opens bool) (string, error) {
	site := siteOf(address)
	numbers := allowed.openedByPerson(site)
	// A name can carry text away, so none is looked up before its site is allowed.
	if opens && site != "" && (isLiteral(site) || allowed.hasSite(site)) {
		numbers = s.privateNumbers(ctx, site)
	}
	place, awaited := allowed.lacks(address, numbers)
	if awaited && opens {
		return "", fault.New(fault.Failed, "Nothing listens at %s yet.", site).Fix("Read the server's log with process, and try again when it has started.")
	}
	return place, nil
}
