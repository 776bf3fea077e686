package mcpclient

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/testkit"
)

var owners = agent.Session{ID: 1, Kind: kinds.Folder, Mode: agent.Auto}

// rig is a Service on a real database and the real gate.
type rig struct {
	*Service
	t    *testing.T
	base *testkit.Base
	keys *testkit.Keychain
	gate *guard.Gate
	env  map[string]string
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	home := t.TempDir()
	r := &rig{t: t, base: testkit.NewBase(t), keys: &testkit.Keychain{}, env: map[string]string{"HOME": home, "USERPROFILE": home, "APPDATA": home}}
	r.base.Getenv = func(name string) string { return r.env[name] }
	r.start()
	t.Cleanup(func() { r.Close() })
	return r
}

func (r *rig) start() {
	registry := &agent.Registry{}
	r.gate = &guard.Gate{DB: r.base.DB, Events: r.base.Events, Notices: r.base.Notices, Clock: r.base.Clock, Registry: registry}
	r.Service = New(Options{
		Base: r.base.Base, Registry: registry, Keychain: r.keys, Gate: r.gate, Revoke: r.gate.RevokeServer,
		Environment: func(context.Context) []string { return nil },
		Secrets: func(context.Context, agent.Session) secret.Set {
			return secret.OfVariable("DB_PASSWORD", "the-folders-password")
		},
	})
	testkit.Check(r.t, registry.Register(r.Module()))
}

func (r *rig) restart() {
	r.Close()
	r.base.Settings = testkit.NewBase(r.t).Settings // A setting is defined once.
	r.start()
}

// first waits for the oldest server to connect or fail.
func (r *rig) first() Server {
	r.Settled(r.t.Context())
	return r.List().Servers[0]
}

func (r *rig) add(config Config) Server {
	testkit.Check(r.t, r.Add(r.t.Context(), config))
	return r.first()
}

func (r *rig) listen(handler http.Handler) string {
	server := httptest.NewServer(handler)
	r.t.Cleanup(func() {
		r.Close()
		server.Close()
	})
	return server.URL
}

func (r *rig) serve(server *sdk.Server, options *sdk.StreamableHTTPOptions) Server {
	return r.add(Config{Name: "notes", URL: r.listen(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options))})
}

func (r *rig) setup(session agent.Session) agent.Setup {
	return testkit.Must(r.Registry.Setup(r.t.Context(), session))(r.t)
}

func (r *rig) prepare(name, arguments string) (agent.Action, error) {
	tools := r.setup(owners).Tools
	tool := tools[slices.IndexFunc(tools, func(tool agent.Tool) bool { return tool.Name == name })]
	return tool.Prepare(r.t.Context(), agent.Invocation{Session: owners, Budget: 20_000}, testkit.Must(tool.Validate(arguments))(r.t))
}

// use makes a call as the loop would, and gives its text.
func (r *rig) use(ctx context.Context, name, arguments string) string {
	action, err := r.prepare(name, arguments)
	if err != nil {
		return err.Error()
	}
	return testkit.Must(action.Run(ctx))(r.t).Parts[0].Text
}

func (r *rig) inKeychain() string {
	var all strings.Builder
	r.keys.Range(func(_, value any) bool {
		all.WriteString(value.(string))
		return true
	})
	return all.String()
}

func (r *rig) notices() string {
	return encode(testkit.Must(r.Notices.List(r.t.Context()))(r.t))
}

func encode(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func says(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}
