// Package people is who may use the app beside its owner, and what each may see and do.
package people

import (
	"cmp"
	"context"
	"slices"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/session"
	"sidepocket/backend/core/session/sessiondb"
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

// Service keeps the people, and says what each may do.
type Service struct {
	deps.Base

	invitations invitations
}

// Get returns a person. One who was removed is not found.
func (s *Service) Get(ctx context.Context, id string) (Person, error) {
	if id == agent.Owner {
		return Person{ID: id, Name: "Owner", Role: Owner}, nil
	}
	person := Person{ID: id}
	err := s.DB.QueryRowContext(ctx, `SELECT name, role FROM people WHERE id = ? AND role != 'removed'`, id).Scan(&person.Name, &person.Role)
	return person, store.IfMissing(err, fault.New(fault.Refused, "That person has no access.").Fix("The owner can invite them in Menu → People and Telegram."))
}

// Audience lists who sees a session beside the owner: its creator, and those it is shared with.
// A task or a subagent is seen with its parent; a linked session stands by itself.
func (s *Service) Audience(ctx context.Context, id int64) ([]string, error) {
	return store.All(ctx, s.DB, store.Column[string], `WITH seen AS `+sessiondb.SeenWith+`
		SELECT id FROM people WHERE role != 'removed' AND (id IN (SELECT creator FROM seen)
			OR id IN (SELECT person FROM session_shares WHERE session IN (SELECT id FROM seen))) ORDER BY id`, id)
}

// MayRead returns nil when a person may read a session.
func (s *Service) MayRead(ctx context.Context, person string, id int64) error {
	if person == agent.Owner {
		return nil
	}
	audience, err := s.Audience(ctx, id)
	if err == nil && !slices.Contains(audience, person) {
		return fault.New(fault.NotFound, "There is no such session among yours.").Fix("Ask the owner to share it.")
	}
	return err
}

// Sees is MayRead for choosing what to show: when the database cannot say, it is false.
func (s *Service) Sees(ctx context.Context, person string, id int64) bool {
	return s.MayRead(ctx, person, id) == nil
}

// Denied tells a no from a failure to find out. Only a no may end or delete anything.
func Denied(err error) bool {
	return fault.KindOf(err) == fault.Refused || fault.KindOf(err) == fault.NotFound
}

// MayUsePhone reports whether a person's tasks may run on a phone.
func (s *Service) MayUsePhone(ctx context.Context, person, serial string) bool {
	return s.checkPhone(ctx, person, serial) == nil
}

// MayUseAPhone reports whether there is any phone that a person may use, connected or not.
func (s *Service) MayUseAPhone(ctx context.Context, person string) bool {
	return person == agent.Owner || s.DB.QueryRowContext(ctx, `SELECT 1 FROM phone_shares WHERE person = ?`, person).Scan(new(int)) == nil
}

func (s *Service) checkPhone(ctx context.Context, person, serial string) error {
	if person == agent.Owner || serial == kinds.NoPhone {
		return nil
	}
	err := s.DB.QueryRowContext(ctx, `SELECT 1 FROM phone_shares JOIN people ON id = person WHERE person = ? AND serial = ? AND role = 'guest'`,
		person, serial).Scan(new(int))
	return store.IfMissing(err, fault.New(fault.Refused, "That phone is not shared with you.").Fix("Ask the owner to share it."))
}

// Admit implements session.Access. Every post passes it, whichever front or feature it comes from.
func (s *Service) Admit(ctx context.Context, sender string, target session.Session) (agent.Mode, error) {
	person, err := s.Get(ctx, sender)
	if err != nil {
		return "", err
	}
	if person.Role == Owner {
		return agent.Auto, nil
	}
	// A guest starts a session only through one that they are in.
	switch err := s.MayRead(ctx, sender, cmp.Or(target.ID, target.Parent)); {
	case err != nil:
		return "", err
	case person.Role != Guest:
		return "", fault.New(fault.Refused, "A viewer can read, but not write.").Fix("Ask the owner to make you a guest.")
	case target.Settings.Kind == kinds.Task:
		return agent.Ask, s.checkPhone(ctx, sender, target.Settings.Phone)
	}
	return agent.Ask, nil
}
