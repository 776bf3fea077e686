package people

import (
	"context"
	"database/sql"
	"errors"

	"sidepocket/backend/agent"
	"sidepocket/backend/fault"
	"sidepocket/backend/folder"
	"sidepocket/backend/safetext"
	"sidepocket/backend/store"
)

const maxName = 60

// Changed is published when people, their shares, their invitations or the bot that serves them change.
type Changed struct {
	// Redeemed is the id of the invitation that has just been used.
	Redeemed string `json:"redeemed,omitempty"`
}

// EventName implements event.Event.
func (Changed) EventName() string { return "people" }

// Member is an invited person, with what is shared with them.
type Member struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Role     Role     `json:"role"`
	Sessions []int64  `json:"sessions"`
	Phones   []string `json:"phones"`
}

// List returns everyone but the owner, in the order in which they came.
func (s *Service) List(ctx context.Context) ([]Member, error) {
	members, err := store.All(ctx, s.DB, func(row store.Row) (m Member, err error) {
		err = row.Scan(&m.ID, &m.Name, &m.Role)
		return m, err
	}, `SELECT id, name, role FROM people WHERE role != 'removed' ORDER BY rowid`)
	for i, m := range members {
		sessions, sessionsErr := s.sharedWith(ctx, m.ID)
		phones, phonesErr := store.All(ctx, s.DB, store.Column[string], `SELECT serial FROM phone_shares WHERE person = ? ORDER BY serial`, m.ID)
		members[i].Sessions, members[i].Phones = append([]int64{}, sessions...), append([]string{}, phones...)
		err = errors.Join(err, sessionsErr, phonesErr)
	}
	return members, err
}

func (s *Service) sharedWith(ctx context.Context, person string) ([]int64, error) {
	return store.All(ctx, s.DB, store.Column[int64], `SELECT session FROM session_shares WHERE person = ? ORDER BY session`, person)
}

// change runs statements about an invited person, who is their :person, and announces it.
func (s *Service) change(ctx context.Context, id string, value any, statements ...string) error {
	if person, err := s.Get(ctx, id); err != nil {
		return err
	} else if person.Role == Owner {
		return fault.New(fault.Invalid, "The owner is whoever is at this computer, and has everything.").Fix("Choose an invited person.")
	}
	defer s.Events.Publish(Changed{})
	return s.DB.Write(func(tx *sql.Tx) error {
		for _, statement := range statements {
			if _, err := tx.Exec(statement, sql.Named("person", id), sql.Named("value", value)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Rename changes what a person is called.
func (s *Service) Rename(ctx context.Context, id, name string) error {
	if name = safetext.Line(name, maxName); name == "" {
		return fault.New(fault.Invalid, "The name is empty.").Fix("Type one.")
	}
	return s.change(ctx, id, name, `UPDATE people SET name = :value WHERE id = :person`)
}

func checkRole(role Role) error {
	if role != Guest && role != Viewer {
		return fault.New(fault.Invalid, "%q is not a role that can be given.", role).Fix("Use guest or viewer.")
	}
	return nil
}

// SetRole makes a person a guest or a viewer. A viewer's work ends.
func (s *Service) SetRole(ctx context.Context, id string, role Role) error {
	if err := checkRole(role); err != nil {
		return err
	}
	if err := s.change(ctx, id, role, `UPDATE people SET role = :value WHERE id = :person AND role != 'removed'`); err != nil {
		return err
	}
	return s.endUncovered(ctx, id)
}

// Remove ends a person's access, shares, schedules and work. Their transcripts and their spend stay.
func (s *Service) Remove(ctx context.Context, id string) error {
	shared, err := s.sharedWith(ctx, id)
	if err == nil {
		err = s.change(ctx, id, nil, `UPDATE people SET role = 'removed' WHERE id = :person`,
			`DELETE FROM session_shares WHERE person = :person`, `DELETE FROM phone_shares WHERE person = :person`)
	}
	if err != nil {
		return err
	}
	err = s.endUncovered(ctx, id)
	return errors.Join(err, s.refresh(ctx, shared...))
}

// ShareSession lets a person into a session and those that work for it, or takes that back and ends their work there.
func (s *Service) ShareSession(ctx context.Context, person string, id int64, shared bool) error {
	if shared {
		if err := s.checkShareable(ctx, id); err != nil {
			return err
		}
		err := s.change(ctx, person, id, `INSERT OR IGNORE INTO session_shares (session, person) VALUES (:value, :person)`)
		return errors.Join(err, s.refresh(ctx, id))
	}
	// The subagents and linked sessions that they started there work in the same folder, so those become the owner's.
	err := s.change(ctx, person, id, `WITH RECURSIVE family (id) AS (SELECT session FROM session_shares WHERE session = :value AND person = :person
		UNION SELECT sessions.id FROM sessions JOIN family ON parent = family.id)
		UPDATE sessions SET creator = 'owner' WHERE creator = :person AND id IN family`,
		`DELETE FROM session_shares WHERE session = :value AND person = :person`)
	if err != nil {
		return err
	}
	err = s.endUncovered(ctx, person)
	return errors.Join(err, s.refresh(ctx, id))
}

func (s *Service) checkShareable(ctx context.Context, id int64) error {
	target, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return err
	}
	if target.Settings.Kind == agent.AssistantKind {
		return fault.New(fault.Refused, "An Assistant chat holds its person's memory, so it cannot be shared.").Fix("Each guest has an Assistant of their own.")
	}
	if target.Settings.Kind == agent.TaskKind {
		return nil
	}
	dir, data := folder.Resolve("", target.Settings.Folder), folder.Resolve("", s.DataDir)
	_, holds := folder.Within(dir, data)
	if _, liesIn := folder.Within(data, dir); holds || liesIn {
		return fault.New(fault.Refused, "That session works in %s, which would open Sidepocket's own data, and so your memory and every other session.", dir).
			Fix("Share a session in a project's folder.")
	}
	return nil
}

// SharePhone lets a guest's tasks run on a phone, or takes that back and ends their tasks on it.
func (s *Service) SharePhone(ctx context.Context, person, serial string, shared bool) error {
	if serial == "" || serial == agent.NoPhone {
		return fault.New(fault.Invalid, "No phone is named.").Fix("Choose one from Menu → Devices.")
	}
	if shared {
		return s.change(ctx, person, serial, `INSERT OR IGNORE INTO phone_shares (person, serial) VALUES (:person, :value)`)
	}
	if err := s.change(ctx, person, serial, `DELETE FROM phone_shares WHERE person = :person AND serial = :value`); err != nil {
		return err
	}
	return s.endUncovered(ctx, person)
}

// refresh announces sessions whose Shared has changed, with those under them.
func (s *Service) refresh(ctx context.Context, ids ...int64) (err error) {
	for _, id := range ids {
		s.Sessions.Refresh(id)
		children, listErr := s.Sessions.Children(ctx, id)
		for _, child := range children {
			s.Sessions.Refresh(child.ID)
		}
		err = errors.Join(err, listErr)
	}
	return err
}
