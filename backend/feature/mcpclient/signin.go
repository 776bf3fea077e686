package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"sidepocket/backend/base/fault"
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
	transport := newAuthTransport(ctx, config.URL)
	client := &http.Client{Transport: transport, Timeout: authTimeout}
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
			return &auth.AuthorizationResult{Code: back.Get("code"), State: back.Get("state"), Iss: transport.named(back.Get("iss"))}, err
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
	if metadata, err := transport.metadata(ctx, client, issuer); err != nil {
		return nil, err
	} else if metadata != nil {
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
