// Package mcpclient is the MCP client: it keeps the servers that the owner adds, and offers their tools, prompts and resources
// to folder sessions. What each server lists is stored, so nothing connects until one is used or the owner asks.
package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/keychain"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
)

const (
	moduleName = "mcp"

	timeoutKey                       = "mcp.timeoutSec"
	defaultTimeoutSec, maxTimeoutSec = 300, 3600
)

// Options is what a Service needs.
type Options struct {
	deps.Base
	Registry *agent.Registry
	Keychain keychain.Store
	// Gate puts a server's questions to the person.
	Gate agent.Gate
	// Secrets gives what to mask in a prompt or a resource, as in anything else that is attached.
	Secrets func(context.Context, agent.Session) secret.Set
	// Revoke removes the grants for the tools of the server with that name.
	Revoke func(server string) error
	// Environment is what a server's program inherits.
	Environment func(context.Context) []string
	// Version is the app's, which servers are told.
	Version string
	// IdleAfter is how long an unused connection stays open; 0 is ten minutes. Like every limit here it is in
	// real time, since it is about real processes.
	IdleAfter time.Duration
}

// Service keeps the servers and their connections.
type Service struct {
	Options
	timeoutSec *setting.Value[int]
	// links counts the connections that have not finished closing, and the sign-ins that are being renewed.
	links sync.WaitGroup
	// editing orders the owner's changes, which wait for the keychain and so cannot hold mu.
	editing sync.Mutex

	mu      sync.Mutex // guards the rest, the servers' fields and their links'
	servers []*server
	closed  bool
}

// server is a row of mcp_servers, with its connection.
type server struct {
	id                   int64
	name, account, place string
	remote, enabled      bool
	listing
	problem string
	// signedIn is true while the keychain may hold tokens, and wantsSignIn when problem is that it needs new ones.
	signedIn, wantsSignIn bool
	tokens                *tokens

	// current takes the next call. open also holds the links that are only finishing their calls.
	current *link
	open    []*link
	log     *tail
}

// New reads the stored servers. It touches neither them nor the keychain.
func New(options Options) *Service {
	checkTimeout := setting.Between(1, maxTimeoutSec, "An MCP call cannot be limited to %d seconds.")
	options.IdleAfter = cmp.Or(options.IdleAfter, 10*time.Minute)
	s := &Service{Options: options, timeoutSec: setting.Define(options.Settings, timeoutKey, defaultTimeoutSec, checkTimeout)}
	var err error
	s.servers, err = store.All(context.Background(), s.DB, s.scanServer,
		`SELECT id, name, account, remote, place, enabled, tools, catalog, problem, signed_in, wants_sign_in FROM mcp_servers ORDER BY id`)
	s.warn(err)
	return s
}

func (s *Service) timeout() time.Duration { return time.Duration(s.timeoutSec.Get()) * time.Second }

func (s *Service) scanServer(row store.Row) (*server, error) {
	var srv server
	var tools, rest string
	if err := row.Scan(&srv.id, &srv.name, &srv.account, &srv.remote, &srv.place, &srv.enabled, &tools, &rest, &srv.problem, &srv.signedIn, &srv.wantsSignIn); err != nil {
		return nil, err
	}
	_ = json.Unmarshal([]byte(tools), &srv.tools) // Reconnect reads a damaged list again.
	_ = json.Unmarshal([]byte(rest), &srv.catalog)
	srv.tokens = s.tokensOf(srv.account)
	return &srv, nil
}

func (s *Service) warn(err error) {
	if err != nil {
		s.Notices.Warn(0, "The list of MCP servers could not be read or updated. "+s.DB.Explain(err).Error())
	}
}

// List returns the servers, oldest first.
func (s *Service) List() Overview {
	s.mu.Lock()
	defer s.mu.Unlock()
	overview := Overview{On: s.Registry.On(moduleName), Servers: []Server{}, Searched: tooMany(offersOf(s.copies()))}
	for _, srv := range s.servers {
		overview.Servers = append(overview.Servers, Server{
			ID: srv.id, Name: srv.name, Remote: srv.remote, Place: srv.place, Enabled: srv.enabled,
			State: srv.state(overview.On), Problem: srv.problem, Log: srv.log.String(), SignedIn: srv.signedIn, Resources: len(srv.Resources),
			Tools:   lists.Map(srv.tools, func(tool listed) Tool { return tool.Tool }),
			Prompts: lists.Map(srv.Prompts, func(p prompt) string { return strings.TrimSpace("/" + p.command(srv.name) + " " + p.usage()) }),
		})
	}
	return overview
}

// enabled copies the servers that are on.
func (s *Service) enabled() []server {
	if !s.Registry.On(moduleName) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.copies()
}

// copies needs mu.
func (s *Service) copies() (servers []server) {
	for _, srv := range s.servers {
		if srv.enabled {
			servers = append(servers, *srv)
		}
	}
	return servers
}

// Settled waits while a server is connecting.
func (s *Service) Settled(ctx context.Context) {
	var ready []chan struct{}
	s.mu.Lock()
	for _, srv := range s.servers {
		if srv.current != nil {
			ready = append(ready, srv.current.ready)
		}
	}
	s.mu.Unlock()
	for _, each := range ready {
		event.Wait(ctx, each)
	}
}

// background runs work that Close waits for. It is false once that has begun.
func (s *Service) background(work func()) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.links.Go(work)
	}
	return !s.closed
}

func (srv *server) state(moduleOn bool) State {
	switch {
	case !srv.enabled || !moduleOn:
		return Off
	case srv.current != nil && srv.current.session == nil:
		return Connecting
	case srv.current != nil:
		return Connected
	case srv.wantsSignIn:
		return NeedsSignIn
	case srv.problem != "":
		return Failed
	}
	return Idle
}

// find needs mu.
func (s *Service) find(id int64) (*server, error) {
	if i := slices.IndexFunc(s.servers, func(srv *server) bool { return srv.id == id }); i >= 0 {
		return s.servers[i], nil
	}
	return nil, fault.New(fault.NotFound, "That MCP server has been removed.").Fix("It can be added again in Menu → MCP servers.")
}

// announce brings the registry and the window up to date. It needs mu.
func (s *Service) announce() {
	s.warn(s.Registry.Replace(s.module()))
	s.Events.Publish(Changed{})
}

func (s *Service) disconnectAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, srv := range s.servers {
		srv.disconnect()
	}
	if len(s.servers) > 0 {
		s.Events.Publish(Changed{})
	}
}

// Close ends every server, and waits for that.
func (s *Service) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.disconnectAll()
	s.links.Wait()
}
