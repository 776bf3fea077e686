package backend

import (
	"sidepocket/backend/agent"
	"sidepocket/backend/builtin/mcp"
	"sidepocket/backend/keychain"
)

func (a *App) wireMCP(_ *agent.Registry, _ *keychain.Keychain, _ func(string) string) {
	a.MCP = &mcp.Service{}
}
