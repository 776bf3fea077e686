package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"sidepocket/backend/base/fault"
)

// maxHidden is how many of a server's latest tokens are looked for in what it says.
const maxHidden = 12

var errSignInEnded = fault.New(fault.SignIn, "The sign-in has been revoked, or has run out.").Fix("Sign in again in Menu → MCP servers, or with `sidepocket mcp signin`.")

// grant is a sign-in, as the keychain holds it.
type grant struct {
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitempty"`
	Style        oauth2.AuthStyle `json:"style"`
	TokenURL     string           `json:"tokenUrl"`
	RevokeURL    string           `json:"revokeUrl,omitempty"`
	Resource     string           `json:"resource"`
	Scopes       []string         `json:"scopes,omitempty"`
	Access       string           `json:"access"`
	Refresh      string           `json:"refresh,omitempty"`
	// RenewAt is a little before Access runs out. It is zero when the server did not say.
	RenewAt time.Time `json:"renewAt,omitzero"`
}

func (g *grant) take(token *oauth2.Token, now time.Time) {
	g.Access, g.Refresh, g.RenewAt = token.AccessToken, cmp.Or(token.RefreshToken, g.Refresh), time.Time{}
	if life := time.Until(token.Expiry); !token.Expiry.IsZero() {
		g.RenewAt = now.Add(life - min(life/4, time.Minute))
	}
}

// tokenClient follows no redirect, since its requests hold tokens.
func tokenClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}, Timeout: authTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// renewed goes through clientcredentials, since oauth2's own refresh cannot name the resource, which the protocol requires.
func (g *grant) renewed(ctx context.Context) (*oauth2.Token, error) {
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.Style,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Refresh}, "resource": {g.Resource}},
	}
	return request.Token(context.WithValue(ctx, oauth2.HTTPClient, tokenClient()))
}

// revoke reports whether the server confirmed it. Revoking a refresh token should end its access token too, but need not.
func (g *grant) revoke(ctx context.Context) bool {
	address, err := url.Parse(g.RevokeURL)
	if err != nil || (address.Scheme != "https" && !strings.HasPrefix(g.TokenURL, "http://"+address.Host+"/")) {
		return false
	}
	post := func(token, kind string) bool {
		form, inHeader := url.Values{"token": {token}, "token_type_hint": {kind}}, g.ClientSecret != "" && g.Style != oauth2.AuthStyleInParams
		if !inHeader {
			if form.Set("client_id", g.ClientID); g.ClientSecret != "" {
				form.Set("client_secret", g.ClientSecret)
			}
		}
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, g.RevokeURL, strings.NewReader(form.Encode())) // The address was just read.
		if request.Header.Set("Content-Type", "application/x-www-form-urlencoded"); inHeader {
			request.SetBasicAuth(url.QueryEscape(g.ClientID), url.QueryEscape(g.ClientSecret))
		}
		response, err := tokenClient().Do(request)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		_, _ = io.CopyN(io.Discard, response.Body, 1<<10) // Only the status counts.
		return response.StatusCode/100 == 2
	}
	if g.Refresh == "" {
		return post(g.Access, "access_token")
	}
	if !post(g.Refresh, "refresh_token") {
		return false
	}
	post(g.Access, "access_token") // Many servers cannot, and it soon runs out.
	return true
}

// tokens is one server's sign-in. All of its links share it, since a refresh token may work only once.
type tokens struct {
	service *Service
	account string
	// hider and wanted are read without mu. wanted holds the scopes that the server has found missing.
	hider  atomic.Pointer[strings.Replacer]
	wanted atomic.Pointer[[]string]

	mu sync.Mutex // guards the rest, and is held through a refresh
	// current is nil until it is read, and has no Access when there is no sign-in.
	current *grant
	// unsaved is true while the keychain has an older one.
	unsaved bool
	seen    []string
}

func (s *Service) tokensOf(account string) *tokens {
	return &tokens{service: s, account: account + "/sign-in"}
}

func (t *tokens) hide(text string) string {
	if t == nil || t.hider.Load() == nil {
		return text
	}
	return t.hider.Load().Replace(text)
}

// hold needs mu.
func (t *tokens) hold(g *grant) {
	t.current, t.seen = g, append(t.seen[max(len(t.seen)-maxHidden, 0):], g.Access, g.Refresh, g.ClientSecret)
	t.hider.Store(replacer(t.seen))
}

// load needs mu.
func (t *tokens) load(ctx context.Context) error {
	if t.current != nil {
		return nil
	}
	encoded, err := t.service.Keychain.Get(ctx, t.account)
	if err == nil {
		stored := &grant{}
		_ = json.Unmarshal([]byte(encoded), stored) // Then there is no sign-in.
		t.hold(stored)
	}
	return err
}

func (t *tokens) save(ctx context.Context, g *grant) error {
	encoded, _ := json.Marshal(g) // Plain data.
	return t.service.Keychain.Set(ctx, t.account, string(encoded))
}

// access gives the token to send. refused is one that the server has just turned down, or "".
// The work outlives a caller who gives up, and the app waits for it: a new refresh token that is not kept loses the sign-in.
func (t *tokens) access(ctx context.Context, refused string) (string, error) {
	var token string
	done := make(chan error, 1)
	if !t.service.background(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		err := context.Cause(ctx)
		if err == nil {
			token, err = t.fresh(context.WithoutCancel(ctx), refused)
		}
		done <- err
	}) {
		return "", errDisconnected
	}
	select {
	case err := <-done:
		return token, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// fresh needs mu.
func (t *tokens) fresh(ctx context.Context, refused string) (string, error) {
	if err := t.load(ctx); err != nil {
		return "", err
	}
	g := *t.current
	dead, due := g.Access == refused, !g.RenewAt.IsZero() && !t.service.Clock.Now().Before(g.RenewAt)
	switch {
	case g.Access == "" || (dead && g.Refresh == ""):
		return "", errSignInEnded
	case g.Refresh == "" || !dead && !due:
		t.unsaved = t.unsaved && t.save(ctx, &g) != nil
		return g.Access, nil
	}
	token, err := g.renewed(ctx)
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case answered && isFinal(refusal):
		t.hold(&grant{Scopes: g.Scopes})
		t.unsaved = false
		_ = t.service.Keychain.Delete(ctx, t.account) // What stays there is of no use.
		return "", errSignInEnded
	case err != nil && !dead:
		return g.Access, nil // It may last until the authorisation server is back.
	case err != nil:
		return "", fault.New(fault.Transient, "The sign-in could not be renewed, since its server is not answering.").Fix("Try again later; you are still signed in.")
	}
	g.take(token, t.service.Clock.Now())
	t.hold(&g)
	if err = t.save(ctx, &g); err != nil && !t.unsaved {
		t.service.Notices.Warn(0, "A renewed sign-in to an MCP server is not in the keychain yet, and is stored at the server's next use. "+err.Error())
	}
	t.unsaved = err != nil
	return g.Access, nil
}

// isFinal tells a refusal of the token from trouble at the server, or at a proxy before it. GitHub refuses with status 200.
func isFinal(refusal *oauth2.RetrieveError) bool {
	status := refusal.Response.StatusCode
	return status < http.StatusInternalServerError && status != http.StatusTooManyRequests &&
		!slices.Contains([]string{"server_error", "temporarily_unavailable", "slow_down"}, refusal.ErrorCode) &&
		(refusal.ErrorCode != "" || status == http.StatusBadRequest || status == http.StatusUnauthorized)
}

// scopes lists what a new sign-in must cover besides what the server asks of everyone.
func (t *tokens) scopes(ctx context.Context) (scopes []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if wanted := t.wanted.Load(); wanted != nil && t.load(ctx) == nil {
		return slices.Concat(t.current.Scopes, *wanted)
	}
	return nil
}

// replace keeps a new sign-in, and revokes the one before.
func (t *tokens) replace(ctx context.Context, g *grant) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := cmp.Or(t.load(ctx), t.save(ctx, g)); err != nil {
		return err
	}
	// For one client, a server may keep both under one consent, and end them together.
	if t.current.Access != "" && t.current.ClientID != g.ClientID {
		t.current.revoke(ctx)
	}
	t.hold(g)
	t.unsaved = false
	return nil
}

// end revokes the sign-in and forgets it, also when the server cannot be told.
func (t *tokens) end(ctx context.Context) (revoked bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.load(ctx); err != nil {
		return false, err
	}
	revoked = t.current.Access == "" || t.current.revoke(ctx)
	if err := t.service.Keychain.Delete(ctx, t.account); err != nil {
		return false, err
	}
	t.hold(&grant{})
	t.unsaved = false
	t.wanted.Store(nil)
	return revoked, nil
}
