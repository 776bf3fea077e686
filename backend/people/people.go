// Package people is who may use the app beside its owner, and what each may see and do.
package people

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"sidepocket/backend/agent"
	"sidepocket/backend/clock"
	"sidepocket/backend/event"
	"sidepocket/backend/fault"
	"sidepocket/backend/session"
	"sidepocket/backend/store"
)

// Role is what a person may do with the sessions that they see.
type Role string

// The roles.
const (
	Owner Role = "owner"
	// Guest writes to them.
	Guest Role = "guest"
	// Viewer only reads them.
	Viewer Role = "viewer"
)

// idPrefix begins the id of everyone who was invited.
const idPrefix = "p-"

// Person is the owner, or someone whom they have invited.
type Person struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Role Role   `json:"role"`
}

// Service keeps the people and what is shared with them.
type Service struct {
	DB       *store.DB
	Events   *event.Bus
	Clock    clock.Clock
	Sessions *session.Service
	// Schedules may be nil.
	Schedules Schedules
	// DataDir is what no shared folder may hold.
	DataDir string

	invitations invitations
}

// Get returns a person. One who was removed is not found.
func (s *Service) Get(ctx context.Context, id string) (Person, error) {
	if id == session.Owner {
		return Person{ID: id, Name: "Owner", Role: Owner}, nil
	}
	person := Person{ID: id}
	err := s.DB.QueryRowContext(ctx, `SELECT name, role FROM people WHERE id = ? AND role != 'removed'`, id).Scan(&person.Name, &person.Role)
	if errors.Is(err, sql.ErrNoRows) {
		return person, fault.New(fault.Refused, "That person has no access.").Fix("The owner can invite them in Menu → People.")
	}
	return person, err
}

// Audience lists who sees a session beside the owner: its creator, and those it is shared with.
// A task or a subagent is seen with its parent; a linked session stands by itself.
func (s *Service) Audience(ctx context.Context, id int64) ([]string, error) {
	return store.All(ctx, s.DB, store.Column[string], `WITH RECURSIVE lineage (id) AS
		(SELECT ?1 UNION SELECT parent FROM sessions JOIN lineage USING (id) WHERE parent IS NOT NULL AND bond != 'linked')
		SELECT id FROM people WHERE role != 'removed' AND (id IN (SELECT creator FROM sessions WHERE id IN lineage)
			OR id IN (SELECT person FROM session_shares WHERE session IN lineage)) ORDER BY id`, id)
}

// Sees reports whether a person may read a session.
func (s *Service) Sees(ctx context.Context, person string, id int64) bool {
	audience, _ := s.Audience(ctx, id) // When the database cannot say, they may not.
	return person == session.Owner || slices.Contains(audience, person)
}

// MayUsePhone reports whether a person's tasks may run on a phone.
func (s *Service) MayUsePhone(ctx context.Context, person, serial string) bool {
	var shared bool
	err := s.DB.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM phone_shares JOIN people ON id = person WHERE person = ? AND serial = ? AND role = 'guest')`,
		person, serial).Scan(&shared)
	return person == session.Owner || serial == agent.NoPhone || (err == nil && shared)
}

// Admit implements session.Access. Every post passes it, whichever front or feature it comes from.
func (s *Service) Admit(ctx context.Context, sender string, target session.Session) (agent.Mode, error) {
	person, err := s.Get(ctx, sender)
	if fault.KindOf(err) == fault.Refused && !strings.HasPrefix(sender, idPrefix) && target.Settings.Kind == agent.FolderKind {
		return agent.Ask, nil // It is no person but a part of the app, such as a watch, which never has the owner's rights.
	}
	if err != nil || person.Role == Owner {
		return agent.Auto, err
	}
	within := target.ID
	if within == 0 { // A guest starts a session only through one that they are in.
		within = target.Parent
	}
	switch {
	case !s.Sees(ctx, sender, within):
		return "", fault.New(fault.NotFound, "There is no such session among yours.").Fix("Ask the owner to share it.")
	case person.Role == Viewer:
		return "", fault.New(fault.Refused, "A viewer can read, but not write.").Fix("Ask the owner to make you a guest.")
	case target.Settings.Kind == agent.TaskKind && !s.MayUsePhone(ctx, sender, target.Settings.Phone):
		return "", fault.New(fault.Refused, "That phone is not shared with you.").Fix("Ask the owner to share it.")
	}
	return agent.Ask, nil
}
