package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/safetext"
)

const (
	// longestStart allows for npx or uvx to download a server.
	longestStart = 2 * time.Minute
	// longestCatalog is for listing prompts and resources, which must not keep the tools waiting.
	longestCatalog = 10 * time.Second
	// closeGrace is how long a server gets for each polite step of closing.
	closeGrace = 500 * time.Millisecond
	// handshakeVersion is tried before the newest, whose opening request makes some older servers hang or quit.
	handshakeVersion = "2025-11-25"
)

var errDisconnected = errors.New("the server was disconnected")

// peer is the process or the HTTP client under a session.
type peer interface {
	transport() sdk.Transport
	// explain words a failure from what the peer saw of it, or returns nil.
	explain() *fault.Error
	// close ends whatever still goes on, and waits for that.
	close()
}

// link is one connection, from its start to its end. A server that fails gets a new one.
type link struct {
	life context.Context
	end  context.CancelCauseFunc
	// ready closes when the link works or has failed. err, secrets, peer and session are fixed from then on.
	ready   chan struct{}
	err     error
	secrets secrets
	peer    peer
	session *sdk.ClientSession
	// stale holds a token when the server has said that one of its lists changed.
	stale chan struct{}
	// gone closes when nothing of the link is left.
	gone chan struct{}

	calls int
	// callers lists the calls that a question may belong to, oldest first.
	callers []*caller
	idle    *time.Timer
	// doubted is true when a call was given up, so that the server may be stuck in it.
	doubted bool
}

// disconnect ends the server's links, with the calls on them. It needs mu.
func (srv *server) disconnect() {
	srv.current = nil
	for _, l := range srv.open {
		l.end(errDisconnected)
	}
}

// connect starts a link in the background. It needs mu.
func (s *Service) connect(srv *server) {
	l := &link{ready: make(chan struct{}), stale: make(chan struct{}, 1), gone: make(chan struct{}), secrets: secretsOf(Config{})}
	l.life, l.end = context.WithCancelCause(context.Background())
	earlier, account := slices.Clone(srv.open), srv.account
	srv.current, srv.open = l, append(srv.open, l)
	s.Events.Publish(Changed{})
	s.links.Go(func() {
		defer close(l.gone)
		for _, other := range earlier {
			if other.life.Err() != nil {
				<-other.gone // It may hold a port or a lock that the new one needs.
			}
		}
		s.live(srv, l, account)
		s.mu.Lock()
		defer s.mu.Unlock()
		srv.open = slices.DeleteFunc(srv.open, func(other *link) bool { return other == l })
	})
}

// live opens a link, follows it until it ends, and closes it.
func (s *Service) live(srv *server, l *link, account string) {
	session, all, err := s.open(srv, l, account)
	defer func() { closeSession(session, l.peer) }()
	s.mu.Lock()
	if l.err = err; err == nil {
		l.session = session
		s.record(srv, l, all)
		s.rest(srv, l)
	} else {
		s.retire(srv, l, err)
		l.end(err)
	}
	close(l.ready)
	s.mu.Unlock()
	if err != nil {
		return
	}
	s.links.Go(func() {
		lost := session.Wait()
		if l.life.Err() == nil {
			s.fail(srv, l, l.explain(lost))
			l.end(errDisconnected)
		}
	})
	for {
		select {
		case <-l.life.Done():
			return
		case <-l.stale:
			s.relist(srv, l)
			clock.Await(l.life.Done(), closeGrace) // A server may say so without end.
		}
	}
}

func (s *Service) open(srv *server, l *link, account string) (session *sdk.ClientSession, all listing, err error) {
	config, err := s.running(l.life, account)
	if err != nil {
		return nil, all, err
	}
	l.secrets = secretsOf(config)
	s.mu.Lock()
	l.secrets.tokens = srv.tokens
	log, signedIn := &tail{secrets: l.secrets}, srv.signedIn
	srv.log = log
	s.mu.Unlock()

	limit := min(s.timeout(), longestStart)
	ctx, cancel := context.WithTimeoutCause(l.life, limit, fault.New(fault.Failed, "The server did not answer within %g seconds of being reached.", limit.Seconds()).
		Fix("Check in Menu → MCP servers that its command or URL is that of an MCP server."))
	defer cancel()
	session, err = s.greet(ctx, l, config, log, signedIn)
	if r, ok := l.peer.(*remote); ok && err != nil && r.misfit.Load() { // Many blocks do not say which transport, or say the wrong one.
		failure := l.explain(err)
		config.SSE = !config.SSE
		if session, err = s.greet(ctx, l, config, log, signedIn); err != nil && ctx.Err() == nil && fault.KindOf(l.explain(err)) != fault.SignIn {
			return nil, all, failure
		}
	}
	if err == nil {
		all, err = list(ctx, session, l.secrets)
	}
	switch {
	case err == nil:
		return session, all, nil
	case ctx.Err() != nil:
		return session, all, context.Cause(ctx)
	}
	return session, all, l.explain(err)
}

// greet starts a session in a version of the protocol that the server has.
func (s *Service) greet(ctx context.Context, l *link, config Config, log *tail, signedIn bool) (session *sdk.ClientSession, err error) {
	for _, version := range []string{handshakeVersion, ""} {
		closeSession(nil, l.peer)
		if l.peer, err = s.dial(ctx, l, config, log, signedIn); err != nil {
			return nil, err
		}
		session, err = s.initialize(ctx, l, version)
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); !ok || (refusal.Code != sdk.CodeUnsupportedProtocolVersion && refusal.Code != jsonrpc.CodeMethodNotFound) {
			break
		}
	}
	return session, err
}

func (s *Service) dial(ctx context.Context, l *link, config Config, log *tail, signedIn bool) (peer, error) {
	if config.URL != "" {
		return newRemote(config, l.secrets, signedIn), nil
	}
	environment := s.Environment(ctx)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return startProgram(config, environment, log)
}

// initialize offers a server no roots and no model, only questions to the person.
func (s *Service) initialize(ctx context.Context, l *link, version string) (*sdk.ClientSession, error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "sidepocket", Version: s.Version}, &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{Form: &sdk.FormElicitationCapabilities{}, URL: &sdk.URLElicitationCapabilities{}}},
		ElicitationHandler: func(ctx context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			return s.elicit(ctx, l, request.Params), nil
		},
		// Or the SDK would send a call again, up to ten times, at the server's word.
		MultiRoundTrip:             &sdk.MultiRoundTripOptions{Disabled: true},
		ToolListChangedHandler:     func(context.Context, *sdk.ToolListChangedRequest) { event.Wake(l.stale) },
		PromptListChangedHandler:   func(context.Context, *sdk.PromptListChangedRequest) { event.Wake(l.stale) },
		ResourceListChangedHandler: func(context.Context, *sdk.ResourceListChangedRequest) { event.Wake(l.stale) },
	})
	// The SDK waits on a silent server in places where it does not watch ctx.
	defer context.AfterFunc(ctx, l.peer.close)()
	return client.Connect(ctx, l.peer.transport(), &sdk.ClientSessionOptions{ProtocolVersion: version})
}

func closeSession(session *sdk.ClientSession, peer peer) {
	closed := make(chan struct{})
	if session != nil {
		go func() {
			defer close(closed)
			_ = session.Close() // The peer ends in any case.
		}()
		clock.Await(closed, closeGrace)
	}
	if peer != nil {
		peer.close()
	}
}

// explain turns the SDK's or the system's error into one that holds no secret.
func (l *link) explain(err error) *fault.Error {
	if l.peer != nil {
		if known := l.peer.explain(); known != nil {
			return known
		}
	}
	cause := "it closed the connection"
	if err != nil {
		cause = err.Error()
	}
	return fault.New(fault.Failed, "The connection to the server failed: %s.", safetext.Quoted(l.secrets.hideAll(cause), 300)).
		Fix("Check its settings in Menu → MCP servers.")
}

func (s *Service) relist(srv *server, l *link) {
	ctx, cancel := context.WithTimeout(l.life, min(s.timeout(), longestStart))
	defer cancel()
	if all, err := list(ctx, l.session, l.secrets); err == nil { // Otherwise the last list stands.
		s.mu.Lock()
		defer s.mu.Unlock()
		s.record(srv, l, all)
	}
}

// record stores what a working link has listed. It needs mu.
func (s *Service) record(srv *server, l *link, all listing) {
	if srv.current != l {
		return
	}
	tools, _ := json.Marshal(all.tools) // They were just decoded.
	rest, _ := json.Marshal(all.catalog)
	s.Notices.Withdraw(srv.signInTopic())
	srv.listing, srv.problem, srv.wantsSignIn = all, "", false
	s.warn(s.DB.Exec(`UPDATE mcp_servers SET tools = ?1, catalog = ?2, problem = '', wants_sign_in = 0 WHERE id = ?3 AND (tools != ?1 OR catalog != ?2 OR problem != '')`,
		string(tools), string(rest), srv.id))
	s.announce()
}

func (s *Service) fail(srv *server, l *link, why error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retire(srv, l, why)
}

func (srv *server) signInTopic() string { return fmt.Sprint("mcp-sign-in/", srv.id) }

// retire gives a link no more calls, and ends it when it has none. why is nil when nothing is wrong. It needs mu.
func (s *Service) retire(srv *server, l *link, why error) {
	if l.calls == 0 {
		l.end(errDisconnected)
	}
	if srv.current != l {
		return
	}
	if srv.current = nil; why != nil {
		wanted := fault.KindOf(why) == fault.SignIn
		if wanted && srv.signedIn && !srv.wantsSignIn {
			s.Notices.Post(notice.Notice{Level: notice.Warning, Topic: srv.signInTopic(), Message: "The MCP server " + srv.name + " needs you. " + why.Error()})
		}
		srv.problem, srv.wantsSignIn = why.Error(), wanted
		s.warn(s.DB.Exec(`UPDATE mcp_servers SET problem = ?, wants_sign_in = ? WHERE id = ?`, srv.problem, wanted, srv.id))
	}
	s.Events.Publish(Changed{})
}

// rest counts down to the end of a link that has no call. It needs mu.
func (s *Service) rest(srv *server, l *link) {
	switch {
	case l.calls > 0:
	case srv.current != l:
		l.end(errDisconnected)
	case l.idle != nil:
		l.idle.Reset(s.IdleAfter)
	case l.session != nil:
		l.idle = time.AfterFunc(s.IdleAfter, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if l.calls == 0 {
				s.retire(srv, l, nil)
			}
		})
	}
}
