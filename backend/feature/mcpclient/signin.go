package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/network"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/model/signin"
)

const (
	// UnrevokedTopic marks the notice that a sign-in may still be valid at its server.
	UnrevokedTopic = "mcpUnrevoked"

	callbackPath = "/callback"
	// authTimeout is for one request to an authorisation server.
	authTimeout = 30 * time.Second
)

// SignIn takes the person through the server's sign-in, on the page that open is given, and then connects.
func (s *Service) SignIn(ctx context.Context, id int64, open signin.Opener) error {
	srv, err := s.snapshot(id)
	if err != nil {
		return err
	}
	config, err := s.running(ctx, srv.account)
	if err != nil {
		return err
	}
	if !config.signsIn() {
		return config.invalid("has no browser sign-in, since it is a program or has an Authorization header").Fix("Edit it in Menu → MCP servers.")
	}
	fresh, err := s.authorise(ctx, config, srv.tokens.scopes(ctx), open)
	if _, explained := errors.AsType[*fault.Error](err); err != nil && !explained && ctx.Err() == nil {
		return fault.New(fault.SignIn, "The sign-in to %s failed: %s.", srv.name, safetext.Quoted(secretsOf(config).hideAll(err.Error()), 300)).
			Fix("Try again. A server that does not let apps register needs a client ID, or a token in a header: edit it in Menu → MCP servers.")
	} else if err != nil {
		return err
	}

	s.editing.Lock()
	defer s.editing.Unlock()
	ctx = context.WithoutCancel(ctx) // The tokens exist now, so they are kept or revoked.
	if now, _ := s.running(ctx, srv.account); now.URL != config.URL {
		err = fault.New(fault.Failed, "The server was changed or removed during the sign-in.").Fix("Sign in again.")
	} else if err = s.mark(id, true); err == nil { // First, so that no crash leaves tokens that nothing knows of.
		err = srv.tokens.replace(ctx, fresh)
	}
	if err != nil {
		fresh.revoke(ctx)
		return errors.Join(err, s.mark(id, srv.signedIn))
	}
	return s.change(id, func(srv *server) error {
		s.restart(srv)
		return nil
	})
}

// SignOut revokes a server's sign-in, and forgets it.
func (s *Service) SignOut(ctx context.Context, id int64) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	if err := s.signOut(ctx, id); err != nil {
		return err
	}
	return s.change(id, func(srv *server) error {
		s.restart(srv)
		return nil
	})
}

// signOut needs editing.
func (s *Service) signOut(ctx context.Context, id int64) error {
	srv, err := s.snapshot(id)
	if err != nil || !srv.signedIn {
		return err
	}
	revoked, err := srv.tokens.end(ctx)
	if err != nil {
		return err
	}
	if !revoked {
		s.Notices.Post(notice.Notice{Level: notice.Warning, Topic: UnrevokedTopic,
			Message: fmt.Sprintf("The sign-in to the MCP server %s is gone from this computer, but %s did not confirm that it is revoked. End it in your account there.", srv.name, srv.place)})
	}
	return s.mark(id, false)
}

// mark notes whether the keychain holds a sign-in.
func (s *Service) mark(id int64, signedIn bool) error {
	return s.change(id, func(srv *server) error {
		srv.signedIn = signedIn
		return s.DB.Exec(`UPDATE mcp_servers SET signed_in = ? WHERE id = ?`, signedIn, id)
	})
}

// authorise has the SDK do discovery, registration and the exchange. It asks for those scopes too.
func (s *Service) authorise(ctx context.Context, config Config, scopes []string, open signin.Opener) (*grant, error) {
	client := authClient(ctx, config.URL)
	defer client.CloseIdleConnections()
	challenges, err := challengesOf(ctx, config)
	if err != nil {
		return nil, err
	}
	resource, issuer, challenge := locate(ctx, client, config.URL, challenges)
	callback, err := signin.Listen(ctx, config.Client.Port)
	if err != nil {
		return nil, err
	}
	defer callback.Close()

	fresh := &grant{Resource: resource}
	options := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: "http://127.0.0.1:" + callback.Port + callbackPath, Client: client, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		ScopeFilter: func(discovered []string) []string {
			if config.Client.Scopes != "" {
				return strings.Fields(config.Client.Scopes)
			}
			return slices.Compact(slices.Sorted(slices.Values(slices.Concat(discovered, scopes))))
		},
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			page, err := url.Parse(args.URL)
			if err != nil {
				return nil, err
			}
			query := page.Query()
			if slices.Contains(strings.Fields(query.Get("scope")), "offline_access") { // OpenID Connect gives no refresh token without it.
				query.Set("prompt", "consent")
				page.RawQuery = query.Encode()
			}
			back, err := callback.Await(ctx, callbackPath, query.Get("state"), page.String(), open)
			return &auth.AuthorizationResult{Code: back.Get("code"), State: back.Get("state"), Iss: back.Get("iss")}, err
		},
		NewTokenSource: func(_ context.Context, used *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			fresh.ClientID, fresh.ClientSecret, fresh.Scopes = used.ClientID, used.ClientSecret, used.Scopes
			fresh.TokenURL, fresh.Style = used.Endpoint.TokenURL, used.Endpoint.AuthStyle
			fresh.take(token, s.Clock.Now())
			return oauth2.StaticTokenSource(token), nil
		},
	}
	if config.Client.Port != 0 { // The address that such a client is registered with for other apps.
		options.RedirectURL = "http://localhost:" + callback.Port + callbackPath
	}
	if config.Client.ID == "" {
		options.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Sidepocket", RedirectURIs: []string{options.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
	} else if options.PreregisteredClient = (&oauthex.ClientCredentials{ClientID: config.Client.ID}); config.Client.Secret != "" {
		options.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: config.Client.Secret}
	}
	// The SDK reads the same, but does not tell where tokens are revoked.
	if metadata, err := auth.GetAuthServerMetadata(ctx, issuer, client); err == nil && metadata != nil {
		fresh.RevokeURL = metadata.RevocationEndpoint
		if methods := metadata.TokenEndpointAuthMethodsSupported; config.Client.ID == "" && len(methods) > 0 && !slices.Contains(methods, "none") {
			options.DynamicClientRegistrationConfig.Metadata.TokenEndpointAuthMethod = "client_secret_basic"
			if slices.Contains(methods, "client_secret_post") {
				options.DynamicClientRegistrationConfig.Metadata.TokenEndpointAuthMethod = "client_secret_post"
			}
		}
	}
	handler, err := auth.NewAuthorizationCodeHandler(options)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, resource, nil)
	if err != nil {
		return nil, err
	}
	return fresh, handler.Authorize(ctx, request, &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": {challenge}}, Body: http.NoBody})
}

// authClient leaves the SDK's refusal of private addresses in place, unless the server that the owner named has one itself.
func authClient(ctx context.Context, server string) *http.Client {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true}
	address, _ := url.Parse(server) // It has been checked.
	if numbers, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", address.Hostname()); slices.ContainsFunc(numbers, network.IsPrivate) {
		transport.DialContext = new(net.Dialer).DialContext
	}
	return &http.Client{Transport: transport, Timeout: authTimeout}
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
// The SDK wants that name to be the server's address letter for letter, and hosted servers leave out a query, a slash or the path.
func locate(ctx context.Context, client *http.Client, server string, challenges []oauthex.Challenge) (resource, issuer, challenge string) {
	address, _ := url.Parse(server) // It has been checked.
	origin, path := address.Scheme+"://"+address.Host, strings.TrimRight(address.EscapedPath(), "/")
	challenge = fmt.Sprintf("Bearer scope=%q", parameter(challenges, "scope"))
	const wellKnown = "/.well-known/oauth-protected-resource"
	for _, place := range slices.Compact([]string{parameter(challenges, "resource_metadata"), origin + wellKnown + path, origin + wellKnown}) {
		for _, name := range slices.Compact([]string{server, origin + path, origin + path + "/", origin, origin + "/"}) {
			if found, err := oauthex.GetProtectedResourceMetadata(ctx, place, name, client); err == nil && len(found.AuthorizationServers) > 0 {
				return name, found.AuthorizationServers[0], fmt.Sprintf("%s, resource_metadata=%q", challenge, place)
			}
		}
	}
	return origin + address.EscapedPath(), origin, challenge // A server from before that metadata signs people in itself.
}
