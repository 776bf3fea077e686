package guard

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
)

// How far a grant reaches.
const (
	ScopeSession = "session"
	ScopeFolder  = "folder"
	// ScopeAlways is for a host, and for what has no folder: a phone's command, or what a question names, such as the final taps of one app.
	ScopeAlways = "always"
)

func scopesOf(effect agent.Effect) []string {
	switch {
	case effect.Question != nil:
		return []string{ScopeAlways}
	case effect.Kind == agent.DeviceCommand:
		return []string{ScopeSession, ScopeAlways}
	case effect.Kind == agent.Network:
		return []string{ScopeSession, ScopeFolder, ScopeAlways}
	}
	return []string{ScopeSession, ScopeFolder}
}

// OnPhone stands in the place of the folder for a phone's commands, so that none can pass for this computer's.
const OnPhone = "the phone"

// Grant lets a command, a site, a host or an MCP tool be used unasked. One with no Folder and no Kind is a lasting yes to a question,
// which Command names.
type Grant struct {
	ID      int64  `json:"id"`
	Command string `json:"command"`
	// Prefix is true when Command is leading words, which any arguments may follow.
	Prefix bool `json:"prefix,omitempty"`
	// Access completes "It may …" for a command that goes beyond the sandbox. The grant holds for that access alone.
	Access string `json:"access,omitempty"`
	// Kind is agent.Visit when Command is a site, agent.Network for a host, agent.Remote for an MCP tool, agent.Phone for a serial, and otherwise "".
	Kind agent.EffectKind `json:"kind,omitempty"`
	// Folder is "" when the grant holds everywhere.
	Folder string `json:"folder"`
	// Session is 0 when the grant holds for every session in the folder.
	Session   int64 `json:"session"`
	CreatedAt int64 `json:"createdAt"`
}

// Grants lists the grants, newest first.
func (g *Gate) Grants(ctx context.Context) ([]Grant, error) { return g.grants(ctx, `ORDER BY id DESC`) }

func (g *Gate) grants(ctx context.Context, clause string, args ...any) ([]Grant, error) {
	return store.All(ctx, g.DB, func(row store.Row) (grant Grant, err error) {
		var encoded []byte
		var access agent.Access
		if err = row.Scan(&grant.ID, &grant.Command, &grant.Prefix, &encoded, &grant.Kind, &grant.Folder, &grant.Session, &grant.CreatedAt); err == nil {
			err = json.Unmarshal(encoded, &access)
		}
		grant.Access = access.String()
		return grant, err
	}, `SELECT id, command, prefix, access, kind, folder, ifnull(session, 0), created_at FROM grants `+clause, args...)
}

// Revoke removes a grant.
func (g *Gate) Revoke(id int64) error { return g.DB.Exec(`DELETE FROM grants WHERE id = ?`, id) }

// RevokeServer removes the grants for an MCP server's tools.
func (g *Gate) RevokeServer(name string) error {
	return g.DB.Exec(`DELETE FROM grants WHERE kind = ? AND instr(command, ?) = 1`, agent.Remote, name+"/")
}

// grantKey is what a grant for the approval is stored under.
func (a Approval) grantKey() (kind agent.EffectKind, command, folder string) {
	switch {
	case a.Effect.Question != nil:
		return "", a.Effect.Question.Always, ""
	case a.Effect.Kind == agent.DeviceCommand:
		return "", a.Effect.Command, OnPhone
	case slices.Contains([]agent.EffectKind{agent.Visit, agent.Remote, agent.Network, agent.Phone}, a.Effect.Kind):
		return a.Effect.Kind, a.Effect.Target, a.project
	}
	return "", a.Effect.Command, a.project
}

func (g *Gate) grant(approval Approval, scope string) error {
	if !slices.Contains(approval.Scopes, scope) {
		return fault.New(fault.Invalid, "This call can only be allowed once.").Fix("Allow it without remembering.")
	}
	kind, command, folder := approval.grantKey()
	if kind == agent.Network && scope == ScopeAlways {
		folder = ""
	}
	access, _ := json.Marshal(approval.Effect.Access) // Strings, numbers and booleans.
	return g.DB.Exec(`INSERT INTO grants (kind, command, prefix, access, folder, session, created_at) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		kind, cmp.Or(approval.Prefix, command), approval.Prefix != "", string(access),
		folder, sql.NullInt64{Int64: approval.Session, Valid: scope == ScopeSession}, g.Clock.Now().UnixMilli())
}

// granted is false when the database cannot say: the person is then asked.
func (g *Gate) granted(ctx context.Context, approval Approval) bool {
	if approval.Scopes == nil {
		return false
	}
	kind, command, folder := approval.grantKey()
	grants, err := g.grants(ctx, `WHERE kind = ?1 AND command = iif(prefix, ?2, ?3) AND (folder = ?4 OR (folder = '' AND kind = ?5)) AND ifnull(session, ?6) = ?6`,
		kind, approval.Prefix, command, folder, agent.Network, approval.Session)
	return err == nil && slices.ContainsFunc(grants, func(grant Grant) bool { return grant.Access == approval.Effect.Access.String() })
}

// allowIfGranted ends the wait of an approval that a grant has come to cover. It leaves one that is being answered to that answer.
func (g *Gate) allowIfGranted(ctx context.Context, id string) {
	q := g.find(id)
	if q == nil || !g.granted(ctx, q.Approval) || !q.deciding.TryLock() {
		return
	}
	defer q.deciding.Unlock()
	if g.IsOpen(id) {
		g.remove(q)
		q.answered <- agent.Answer{}
	}
}
