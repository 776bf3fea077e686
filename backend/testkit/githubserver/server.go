// Package githubserver plays GitHub's REST API on loopback, as its documentation describes it: tokens, pages and their links,
// ETags, rate limits, and logs on another host. It shares no code with the client.
package githubserver

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	// Token is the only one that is accepted.
	Token = "ghp_Scripted0123456789abcdefghijklmnopqr"
	// Login is its user.
	Login = "kim"

	hourlyLimit = 5000
)

// Object is a JSON object.
type Object = map[string]any

// Request is one that the API has answered.
type Request struct {
	// Path has its query. Token is the one that came with it.
	Path, Token string
	Status      int
}

// Server is one GitHub.
type Server struct {
	// URL is the base URL, which has a path as an Enterprise server's does. Host is its host and port.
	URL, Host string

	t       testing.TB
	now     func() time.Time
	storage *httptest.Server

	mu       sync.Mutex // guards the fields below, and every Repo
	repos    map[string]*Repo
	lastID   int64
	requests []Request
	logs     map[string]string
	// failures holds a status for the paths that contain a text.
	failures     map[string]int
	remaining    int
	reset        time.Time
	throttled    time.Time
	retryAfter   bool
	pollInterval int
}

// Start serves for the length of the test, by a clock that may differ from the app's.
func Start(t testing.TB, now func() time.Time) *Server {
	s := &Server{t: t, now: now, repos: map[string]*Repo{}, logs: map[string]string{}, failures: map[string]int{}}
	api := httptest.NewServer(s.routes())
	s.storage = httptest.NewServer(http.HandlerFunc(s.serveLog))
	t.Cleanup(api.Close)
	t.Cleanup(s.storage.Close)
	s.URL, s.Host = api.URL+"/api/v3", strings.TrimPrefix(api.URL, "http://")
	return s
}

func (s *Server) change(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// Requests takes the requests since it was last called.
func (s *Server) Requests() (requests []Request) {
	s.change(func() { requests, s.requests = s.requests, nil })
	return requests
}

// Fail answers with a status for each path that contains part. Status 0 ends that.
func (s *Server) Fail(part string, status int) { s.change(func() { s.failures[part] = status }) }

// Limit leaves so many requests of the primary rate limit until a reset.
func (s *Server) Limit(remaining int, reset time.Duration) {
	s.change(func() { s.remaining, s.reset = remaining, s.now().Add(reset) })
}

// Throttle applies a secondary rate limit for a while, with or without saying for how long.
func (s *Server) Throttle(wait time.Duration, retryAfter bool) {
	s.change(func() { s.throttled, s.retryAfter = s.now().Add(wait), retryAfter })
}

// AskForInterval sends X-Poll-Interval from now on.
func (s *Server) AskForInterval(seconds int) { s.change(func() { s.pollInterval = seconds }) }

// answer is what a route gives. A list is cut into pages, and put under field if that is set.
type answer struct {
	status   int
	body     Object
	list     []Object
	field    string
	location string
}

func refusal(status int, message string) answer {
	return answer{status: status, body: Object{"message": message, "documentation_url": "https://docs.github.com/rest"}}
}

func (s *Server) serve(route func(*http.Request) answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		token, header := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), w.Header()
		if !s.now().Before(s.reset) {
			s.remaining, s.reset = hourlyLimit, s.now().Add(time.Hour)
		}
		given := s.refuse(r, token, header)
		if given.status == 0 {
			given = route(r)
		}
		status, body := cmp.Or(given.status, http.StatusOK), encode(r, given, header)
		if status == http.StatusOK {
			// It covers the body alone, so a full page keeps it when another page is added.
			header.Set("ETag", fmt.Sprintf(`W/"%x"`, sha256.Sum256(body)))
			if r.Header.Get("If-None-Match") == header.Get("ETag") {
				status, body = http.StatusNotModified, nil
				header.Del("Link")
			}
		}
		if status != http.StatusNotModified {
			s.remaining = max(s.remaining-1, 0)
		}
		if s.pollInterval > 0 {
			header.Set("X-Poll-Interval", strconv.Itoa(s.pollInterval))
		}
		if given.location != "" {
			header.Set("Location", given.location)
		}
		header.Set("Content-Type", "application/json; charset=utf-8")
		header.Set("Date", s.now().UTC().Format(http.TimeFormat))
		header.Set("X-RateLimit-Limit", strconv.Itoa(hourlyLimit))
		header.Set("X-RateLimit-Remaining", strconv.Itoa(s.remaining))
		header.Set("X-RateLimit-Reset", strconv.FormatInt(s.reset.Unix(), 10))
		s.requests = append(s.requests, Request{Path: strings.TrimPrefix(r.URL.RequestURI(), "/api/v3"), Token: token, Status: status})
		w.WriteHeader(status)
		_, _ = w.Write(body) // The client may have gone.
	}
}

func (s *Server) refuse(r *http.Request, token string, header http.Header) answer {
	switch wait := s.throttled.Sub(s.now()); {
	case token != Token:
		return refusal(http.StatusUnauthorized, "Bad credentials")
	case s.remaining == 0:
		return refusal(http.StatusForbidden, "API rate limit exceeded for user ID 1.")
	case wait > 0 && s.retryAfter:
		header.Set("Retry-After", strconv.Itoa(int(wait.Seconds())))
		return refusal(http.StatusTooManyRequests, "You have exceeded a secondary rate limit.")
	case wait > 0:
		return refusal(http.StatusForbidden, "You have exceeded a secondary rate limit.")
	}
	for part, status := range s.failures {
		if status != 0 && strings.Contains(r.URL.Path, part) {
			return refusal(status, http.StatusText(status))
		}
	}
	return answer{}
}

func encode(r *http.Request, given answer, header http.Header) []byte {
	var body any = given.body
	if given.body == nil {
		query := r.URL.Query()
		number, _ := strconv.Atoi(query.Get("page"))
		size, _ := strconv.Atoi(query.Get("per_page"))
		number, size = max(number, 1), min(cmp.Or(size, 30), 100)
		total := len(given.list)
		page := append([]Object{}, given.list[min((number-1)*size, total):min(number*size, total)]...)
		if last := (total + size - 1) / size; number < last {
			link := func(number int, relation string) string {
				query.Set("page", strconv.Itoa(number))
				return fmt.Sprintf(`<http://%s%s?%s>; rel=%q`, r.Host, r.URL.Path, query.Encode(), relation)
			}
			header.Set("Link", link(number+1, "next")+", "+link(last, "last"))
		}
		if body = page; given.field != "" {
			body = Object{"total_count": total, given.field: page}
		}
	}
	encoded, _ := json.Marshal(body) // Plain data.
	return encoded
}

func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" {
		s.t.Error("the token was sent to the host of the logs")
	}
	var log string
	s.change(func() { log = s.logs[r.URL.Query().Get("signed")] })
	http.ServeContent(w, r, "log.txt", time.Time{}, strings.NewReader(log))
}

// where keeps the objects that have a value in a field. "" and "all" keep every one.
func where(objects []Object, field, value string) []Object {
	return slices.DeleteFunc(slices.Clone(objects), func(object Object) bool {
		return value != "" && value != "all" && fmt.Sprint(object[field]) != value
	})
}

// ordered sorts as a request's sort and direction say.
func ordered(objects []Object, r *http.Request, direction string) []Object {
	objects, field := slices.Clone(objects), cmp.Or(r.FormValue("sort"), "created")+"_at"
	slices.SortStableFunc(objects, func(a, b Object) int { return strings.Compare(a[field].(string), b[field].(string)) })
	if cmp.Or(r.FormValue("direction"), direction) == "desc" {
		slices.Reverse(objects)
	}
	return objects
}

func merged(base Object, more ...Object) Object {
	for _, fields := range more {
		maps.Copy(base, fields)
	}
	return base
}
