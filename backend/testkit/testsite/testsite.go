// Package testsite is a web site on loopback for a real browser to visit.
package testsite

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Form is a page that books a table, and logs to the console.
const Form = `<title>Book a table</title>
<style>body { font: 20px sans-serif; margin: 40px } label, button { display: block; margin: 16px 0 } input, select, button { font: inherit }</style>
<h1>Book a table</h1>
<form method=post action=/booked>
	<label>Name <input name=name value=Nobody></label>
	<label>Day <input name=day type=date></label>
	<label>Room <select name=room><option value=h>Hall<option value=g>Garden</select></label>
	<label><input name=quiet type=checkbox> Quiet corner</label>
	<button>Book</button>
</form>
<script>console.log("tables", {free: 3}); missing()</script>`

// Site serves pages by path. Besides, /booked shows what was posted to it, /to?URL redirects,
// /file is a download, and /never does not answer.
type Site struct {
	// URL has no slash at its end. Host is its host and port.
	URL, Host string

	mu     sync.Mutex
	visits []string
}

// Start serves the pages until the test ends.
func Start(t testing.TB, pages map[string]string) *Site {
	site, ended := &Site{}, make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm() // A test sees that from the visit.
		if r.URL.Path != "/favicon.ico" {
			site.mu.Lock()
			site.visits = append(site.visits, strings.TrimSpace(r.Method+" "+r.URL.Path+" "+r.PostForm.Encode()))
			site.mu.Unlock()
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		switch page, found := pages[r.URL.Path]; {
		case found:
			fmt.Fprint(w, "<!doctype html>", page)
		case r.URL.Path == "/booked":
			fmt.Fprint(w, "<!doctype html><h1>Booked for ", html.EscapeString(r.PostForm.Get("name")), "</h1>")
		case r.URL.Path == "/to":
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
		case r.URL.Path == "/file":
			w.Header().Set("Content-Disposition", "attachment; filename=downloaded.txt")
			fmt.Fprint(w, "content")
		case r.URL.Path == "/never":
			select {
			case <-r.Context().Done():
			case <-ended:
			}
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(func() {
		close(ended)
		server.Close()
	})
	site.URL, site.Host = server.URL, server.Listener.Addr().String()
	return site
}

// Visits lists the requests so far, each as "POST /booked name=Ada".
func (s *Site) Visits() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.visits)
}

// Ref finds the ref of the control with a name in a snapshot, or gives "".
func Ref(snapshot, name string) string {
	if match := regexp.MustCompile(`“` + regexp.QuoteMeta(name) + `” \[(e\d+)]`).FindStringSubmatch(snapshot); match != nil {
		return match[1]
	}
	return ""
}
