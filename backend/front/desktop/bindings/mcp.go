package bindings

import (
	"cmp"
	"context"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/feature/mcpclient"
	"sidepocket/backend/front/mcpserver"
)

// MCP is Menu → MCP servers.
type MCP struct {
	Deps
	signIn cancellable
}

// List returns the servers, oldest first.
func (s *MCP) List() mcpclient.Overview { return s.app.MCP.List() }

// Add keeps a server and connects to it.
func (s *MCP) Add(config mcpclient.Config) error { return s.app.MCP.Add(s.ctx, config) }

// Review says what a pasted mcpServers block would run, and which values it needs.
func (s *MCP) Review(block string) ([]mcpclient.Candidate, error) {
	return s.app.MCP.Review(block, mcpclient.Origin{})
}

// Import adds every server of a pasted block, or none. answers holds the values that were asked for.
func (s *MCP) Import(block string, answers map[string]string) error {
	return s.app.MCP.Import(s.ctx, block, answers)
}

// Discover lists the servers of Claude Desktop, Claude Code and Cursor.
func (s *MCP) Discover() (mcpclient.Found, error) {
	projects, err := s.projects()
	return s.app.MCP.Discover(projects), err
}

// AdoptFound adds those of Discover's servers that have the keys.
func (s *MCP) AdoptFound(keys []string, answers map[string]string) error {
	projects, err := s.projects()
	if err != nil {
		return err
	}
	return s.app.MCP.AdoptFound(s.ctx, projects, keys, answers)
}

// projects lists the folders of the owner's own sessions.
func (s *MCP) projects() (folders []string, err error) {
	sessions, err := s.app.Sessions.List(s.ctx)
	for _, each := range sessions {
		if each.Settings.Kind == kinds.Folder && cmp.Or(each.Creator, agent.Owner) == agent.Owner {
			folders = append(folders, each.Settings.Folder)
		}
	}
	return folders, err
}

// SignIn opens a server's sign-in in the browser, and returns when that is done.
func (s *MCP) SignIn(id int64) error {
	return s.signIn.run(s.ctx, func(ctx context.Context) error { return s.app.MCP.SignIn(ctx, id, s.shell.OpenLink) })
}

// CancelSignIn makes SignIn return, without an error.
func (s *MCP) CancelSignIn() { s.signIn.cancel() }

// SignOut revokes a server's sign-in.
func (s *MCP) SignOut(id int64) error { return s.app.MCP.SignOut(s.ctx, id) }

// Mentions completes an @ mention with the servers' resources.
func (s *MCP) Mentions(query string) []mcpclient.Mention { return s.app.MCP.Mentions(query) }

// Config returns a server for its form, without the values of its variables and headers.
func (s *MCP) Config(id int64) (mcpclient.Config, error) { return s.app.MCP.Config(s.ctx, id) }

// Edit changes a server. A variable or header with no value keeps the one that it has.
func (s *MCP) Edit(id int64, config mcpclient.Config) error { return s.app.MCP.Edit(s.ctx, id, config) }

// Enable turns a server on or off.
func (s *MCP) Enable(id int64, on bool) error { return s.app.MCP.Enable(id, on) }

// Reconnect starts a server afresh and reads its tools again.
func (s *MCP) Reconnect(id int64) error { return s.app.MCP.Reconnect(id) }

// Remove ends a server and forgets it.
func (s *MCP) Remove(id int64) error { return s.app.MCP.Remove(s.ctx, id) }

// OwnBlock is what another agent's settings need, to use `sidepocket mcp` on this data folder.
func (s *MCP) OwnBlock() (string, error) { return mcpserver.Block(s.app.DataDir) }
