package backend

import (
	"sidepocket/backend/agent"
	"sidepocket/backend/builtin/mcp"
	"sidepocket/backend/keychain"
	"sidepocket/backend/phone"
)

func (a *App) wireMCP(registry *agent.Registry, secrets *keychain.Keychain, _ func(string) string) {
	a.MCP = mcp.New(mcp.Options{
		DB: a.DB, Events: a.Events, Notices: a.Notices, Settings: a.Settings, Registry: registry, Keychain: secrets,
		Environment: a.tools.Shell().Environment, Version: Version,
	})
	a.Sessions.Models = phone.WithDriver{Models: a.Sessions.Models}
}
