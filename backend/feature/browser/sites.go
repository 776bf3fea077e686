package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/browser/web"
)

const (
	blank      = "about:blank"
	maxAddress = 8000
	// privateMark begins a stored leave to reach a private place. It is apart from the site's, which Auto gives unasked.
	privateMark = "private "
)

var (
	hasScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:`)
	hasPort   = regexp.MustCompile(`^[^/:]+:\d+(?:[/?#]|$)`)
	authority = regexp.MustCompile(`^(?i)https?://[^/\\?#]*`)
)

// parseAddress reads an address as people write it, with or without a scheme. It accepts only http and https.
func parseAddress(typed string) (address, site string, err error) {
	address = strings.Trim(typed, " \t\r\n\ufeff\u00a0<>\"")
	if len(address) > maxAddress {
		return "", "", fault.New(fault.Invalid, "The address is longer than %d characters.", maxAddress).Fix("Use a shorter one.")
	}
	if !hasScheme.MatchString(address) || hasPort.MatchString(address) {
		if address = "http://" + address; !isLocal(address) {
			address = "https" + address[len("http"):]
		}
	}
	if site = webSite(address); site == "" {
		return "", "", fault.New(fault.Invalid, "%s is not an http or https address.", safetext.Quoted(typed, 100)).
			Fix("Give one such as https://example.com. To see a file, serve its folder on localhost.")
	}
	return address, site, nil
}

// isLocal marks the addresses that are seldom served over https.
func isLocal(address string) bool {
	parsed, err := url.Parse(authority.FindString(address))
	if err != nil {
		return false
	}
	host := strings.ToLower(parsed.Hostname())
	_, notNumeric := netip.ParseAddr(host)
	return notNumeric == nil || !strings.Contains(host, ".") || strings.HasSuffix(host, ".localhost")
}

// webSite is the host[:port] of an http or https address as a browser spells it, or "".
func webSite(address string) string {
	// Browsers accept paths that Go does not, and end the host at a backslash.
	parsed, err := url.Parse(authority.FindString(address))
	if err != nil || parsed.Hostname() == "" {
		return ""
	}
	site := strings.ToLower(parsed.Hostname())
	if numeric, err := netip.ParseAddr(site); err == nil && numeric.Is6() && numeric.Zone() == "" {
		site = "[" + site + "]"
	} else if site, err = idna.New(idna.MapForLookup(), idna.StrictDomainName(false)).ToASCII(site); err != nil || strings.ContainsAny(site, " %:/\\?#@[]<>") {
		return ""
	}
	if parsed.Port() == "" || site == "" {
		return site
	}
	port, err := strconv.ParseUint(parsed.Port(), 10, 16)
	switch {
	case err != nil:
		return ""
	case (port == 80 && parsed.Scheme == "http") || (port == 443 && parsed.Scheme == "https"):
		return site
	}
	return site + ":" + strconv.FormatUint(port, 10)
}

// siteOf is the site that a page belongs to, or "" when it is not on the web.
func siteOf(address string) string { return webSite(strings.TrimPrefix(address, "blob:")) }

// access is where some work may go.
type access struct {
	anywhere bool
	sites    []string
	scout    *scout
	// browser is the session's, or nil.
	browser *chrome
}

func (l access) hasSite(site string) bool {
	return site != "" && (l.anywhere || slices.Contains(l.sites, site))
}

func (l access) covers(address string) bool {
	site := siteOf(address)
	place, _ := l.lacks(address, l.openedByPerson(site))
	return address == blank || (l.hasSite(site) && place == "")
}

// accessOf gives work with the owner's rights every site that the session was allowed.
// Other work has only those that were allowed for its own message, since the browser may be signed in to the rest.
func (s *Service) accessOf(ctx context.Context, work agent.Session) (access, error) {
	sites, err := store.All(ctx, s.DB, store.Column[string], `SELECT site FROM browser_sites WHERE session = ? AND (? OR turn = ?)`, work.ID, work.Trusted, work.Turn)
	return access{anywhere: work.Mode == agent.Auto, sites: sites, scout: &scout{service: s, session: work}, browser: s.latest(work.ID)}, err
}

// privatePlace is what a person allows when a site is not on the internet. A name does not tell where it leads, so its numbers follow.
func privatePlace(site string, numbers []netip.Addr) string {
	if isLiteral(site) || slices.Contains(numbers, netip.Addr{}) {
		return site
	}
	return site + " at " + strings.Trim(fmt.Sprint(numbers), "[]")
}

func isLiteral(site string) bool { return web.Literal((&url.URL{Host: site}).Hostname()) != nil }

// visit is the effect of going to an address, and what to remember once the gate has let it. opens is false for the page that is open already.
// It adds the same to allowed.
func (s *Service) visit(ctx context.Context, allowed *access, address string, opens bool) (effect agent.Effect, learnt []string, err error) {
	effect.Kind = agent.Visit
	place, err := s.placeFor(ctx, *allowed, address, opens)
	if site := siteOf(address); site != "" && !slices.Contains(allowed.sites, site) {
		effect.Target, learnt = site, []string{site}
	}
	if place != "" {
		effect.Target, effect.Private, learnt = place, true, append(learnt, privateMark+place)
	}
	allowed.sites = append(allowed.sites, learnt...)
	return effect, learnt, err
}

func (s *Service) remember(work agent.Session, sites ...string) (err error) {
	if work.Trusted {
		work.Turn = 0
	}
	for _, site := range sites {
		err = cmp.Or(err, s.DB.Exec(`INSERT OR IGNORE INTO browser_sites (session, site, turn) VALUES (?, ?, ?)`, work.ID, site, work.Turn))
	}
	return err
}
