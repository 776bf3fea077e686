package people

import (
	"context"
	"database/sql"
	"errors"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/session"
	"sidepocket/backend/core/session/sessiondb"
)

// Sharing changes what people may use, and ends the work that they are then no longer allowed.
type Sharing struct {
	People   *Service
	Sessions *session.Store
	Runner   *session.Runner
}

// SetRole makes a person a guest or a viewer. A viewer's work ends.
func (s Sharing) SetRole(ctx context.Context, id string, role Role) error {
	if err := checkRole(role); err != nil {
		return err
	}
	if err := s.People.change(ctx, id, role, `UPDATE people SET role = :value WHERE id = :person AND role != 'removed'`); err != nil {
		return err
	}
	return s.endUncovered(ctx, id)
}

// Remove ends a person's access, shares, schedules and work. Their transcripts and their spend stay.
func (s Sharing) Remove(ctx context.Context, id string) error {
	shared, err := s.People.sharedWith(ctx, id)
	if err == nil {
		err = s.People.change(ctx, id, nil, `UPDATE people SET role = 'removed' WHERE id = :person`,
			`DELETE FROM session_shares WHERE person = :person`, `DELETE FROM phone_shares WHERE person = :person`,
			`DELETE FROM extension_shares WHERE person = :person`)
	}
	if err != nil {
		return err
	}
	err = s.endUncovered(ctx, id)
	return errors.Join(err, s.refresh(ctx, shared...), s.markRemoved(ctx, id))
}

// markRemoved says in the title of a person's Assistant chat, which stays in the sidebar, that they are gone.
func (s Sharing) markRemoved(ctx context.Context, person string) error {
	chats, err := store.All(ctx, s.People.DB, store.Column[int64], `SELECT id FROM `+sessiondb.AssistantChats+` WHERE creator = ?`, person)
	if len(chats) == 0 {
		return err
	}
	chat, err := s.Sessions.Get(ctx, chats[0])
	if err != nil {
		return err
	}
	return s.Sessions.Rename(chat.ID, "Removed guest: "+chat.Title)
}

// ShareSession lets a person into a session and those that work for it, or takes that back and ends their work there.
func (s Sharing) ShareSession(ctx context.Context, person string, id int64, shared bool) error {
	if shared {
		if err := s.checkShareable(ctx, id); err != nil {
			return err
		}
		err := s.People.change(ctx, person, id, `INSERT OR IGNORE INTO session_shares (session, person) VALUES (:value, :person)`)
		return errors.Join(err, s.refresh(ctx, id))
	}
	err := s.People.write(ctx, person, func(tx *sql.Tx) error {
		ended, err := store.All(context.WithoutCancel(ctx), tx, store.Column[int64], `DELETE FROM session_shares WHERE session = ? AND person = ? RETURNING session`, id, person)
		if len(ended) == 0 {
			return err
		}
		// The subagents and linked sessions that they started there work in the same folder.
		return errors.Join(err, session.HandToOwner(tx, id, person))
	})
	if err != nil {
		return err
	}
	err = s.endUncovered(ctx, person)
	return errors.Join(err, s.refresh(ctx, id))
}

func (s Sharing) checkShareable(ctx context.Context, id int64) error {
	target, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return err
	}
	if target.Settings.Kind == kinds.Assistant {
		return fault.New(fault.Refused, "An Assistant chat holds its person's memory, so it cannot be shared.").Fix("Each guest has an Assistant of their own.")
	}
	if target.Settings.Kind == kinds.Task {
		return nil
	}
	dir, data := folder.Resolve("", target.Settings.Folder), folder.Resolve("", s.People.DataDir)
	_, holds := folder.Within(dir, data)
	if _, liesIn := folder.Within(data, dir); holds || liesIn {
		return fault.New(fault.Refused, "That session works in %s, which would open Sidepocket's own data, and so your memory and every other session.", dir).
			Fix("Share a session in a project's folder.")
	}
	return nil
}

// SharePhone lets a guest's tasks run on a phone, or takes that back and ends their tasks on it.
func (s Sharing) SharePhone(ctx context.Context, person, serial string, shared bool) error {
	if serial == "" || serial == kinds.NoPhone {
		return fault.New(fault.Invalid, "No phone is named.").Fix("Choose one from Menu → Devices.")
	}
	if shared {
		return s.People.change(ctx, person, serial, `INSERT OR IGNORE INTO phone_shares (person, serial) VALUES (:person, :value)`)
	}
	if err := s.People.change(ctx, person, serial, `DELETE FROM phone_shares WHERE person = :person AND serial = :value`); err != nil {
		return err
	}
	return s.endUncovered(ctx, person)
}

// refresh announces sessions whose Shared has changed, with those under them.
func (s Sharing) refresh(ctx context.Context, ids ...int64) (err error) {
	for _, id := range ids {
		s.Sessions.Announce(id)
		children, listErr := s.Sessions.Children(ctx, id)
		for _, child := range children {
			s.Sessions.Announce(child.ID)
		}
		err = errors.Join(err, listErr)
	}
	return err
}
