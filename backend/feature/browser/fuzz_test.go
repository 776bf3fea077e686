package browser

import (
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

func FuzzTyped(f *testing.F) {
	for _, seed := range []string{"<Bücher.example:443/a b>", "localhost:3000", `http://a@b.test\@c.test`, "http://[::1]:080", "Ctrl+Shift++", "shift+ "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if key, err := parseKey(typed); err == nil && key.Key == "" {
			t.Fatalf("got %+v", key)
		}
		address, site, err := parseAddress(typed)
		if err != nil {
			testkit.Fault(t, err, fault.Invalid)
			return
		}
		// A grant is kept under the site's name, so that must name itself.
		scheme, _, _ := strings.Cut(strings.ToLower(address), "://")
		if again := webSite(scheme + "://" + site); again != site || (scheme != "http" && scheme != "https") {
			t.Fatalf("%q is on %q, which is on %q", address, site, again)
		}
	})
}
