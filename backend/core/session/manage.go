package session

import (
	"context"
	"errors"
	"slices"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session/sessiondb"
)

// update changes columns of one session and announces it.
func (s *Store) update(id int64, assignments string, args ...any) error {
	_, err := store.Returning[int64](s.DB, `UPDATE sessions SET `+assignments+` WHERE id = ? RETURNING id`, append(args, id)...)
	s.Announce(id)
	return notFound(id, err)
}

// Rename sets a session's title.
func (s *Store) Rename(id int64, title string) error {
	if title = safetext.Line(title, maxTitle); title == "" {
		return fault.New(fault.Invalid, "The title is empty.").Fix("Type a few words.")
	}
	return s.update(id, `title = ?`, title)
}

// Archive moves a session out of the main list, or back. New work brings it back too.
func (s *Store) Archive(id int64, archived bool) error {
	session, err := s.unpinned(context.Background(), id)
	if err != nil {
		return err
	}
	children, err := s.Children(context.Background(), id)
	if err != nil {
		return err
	}
	if err := s.update(id, `archived = ?, pinned = pinned AND NOT ?`, archived, archived); err != nil {
		return err
	}
	// A server would otherwise hold its port with its Stop out of sight.
	members := append(slices.DeleteFunc(children, func(child Session) bool { return child.Relation != agent.Subagent }), session)
	if archived && !slices.ContainsFunc(members, func(member Session) bool { return member.Unfinished() && !member.RunEnded }) {
		for _, member := range members {
			s.Registry.AfterEnd(member.ID)
		}
	}
	for _, hooks := range s.Registry.Hooks() {
		if hooks.AfterArchive != nil {
			hooks.AfterArchive(id)
		}
	}
	return nil
}

// Pin keeps a session at the top of the sidebar, or lets it go. A session is never both pinned and archived.
func (s *Store) Pin(id int64, pinned bool) error {
	return s.update(id, `pinned = ?, archived = archived AND NOT ?`, pinned, pinned)
}

// MarkRead clears a session's unread mark and marks its notices as seen.
func (s *Store) MarkRead(id int64) error {
	return errors.Join(s.update(id, `unread = 0`), s.Notices.MarkSeen(id))
}

// unpinned returns a session that may be forked, archived or deleted.
func (s *Store) unpinned(ctx context.Context, id int64) (Session, error) {
	session, err := s.Get(ctx, id)
	if kind, _ := s.Registry.Kind(session.Settings.Kind); kind.Pinned && session.Creator == agent.Owner { // An unknown kind is not pinned.
		return session, fault.New(fault.Invalid, "This chat always stays, and there is only one of it.").Fix("Send /reset to start afresh.")
	}
	return session, err
}

// Delete stops a session and removes it with its tasks and subagents, their pictures, snapshots and search entries.
func (s *Runner) Delete(ctx context.Context, id int64) error {
	session, err := s.sessions.unpinned(ctx, id)
	if err != nil {
		return err
	}
	if err := errors.Join(s.End(id), s.Wait(ctx, id)); err != nil {
		return err
	}
	children, err := s.sessions.Children(ctx, id)
	for _, child := range children {
		if child.Relation == agent.Linked {
			err = errors.Join(err, s.detach(ctx, child))
		} else {
			err = errors.Join(err, s.Delete(ctx, child.ID))
		}
	}
	for _, hooks := range s.Registry.Hooks() {
		if hooks.BeforeDelete != nil && err == nil {
			err = hooks.BeforeDelete(ctx, id)
		}
	}
	if err != nil {
		return err
	}
	purge := slices.ContainsFunc(s.Registry.Hooks(), func(hooks agent.Hooks) bool {
		return hooks.HoldsSecret != nil && hooks.HoldsSecret(ctx, agent.Session{ID: id, Kind: session.Settings.Kind})
	})
	if err := s.DB.Exec(`DELETE FROM sessions WHERE id = ?; DELETE FROM drafts WHERE session = ?; DELETE FROM draft_pictures WHERE session = ?`, id, id, id); err != nil {
		return err
	}
	s.Events.Publish(Deleted{Session: id})
	err = errors.Join(s.Media.Delete(id), s.Notices.MarkSeen(id), s.Registry.AfterDelete(id))
	if purge {
		err = errors.Join(err, s.DB.Purge(ctx))
	}
	return err
}

// detach makes a linked session the owner's own. A guest who had started it reached its folder only through the source.
func (s *Runner) detach(ctx context.Context, linked Session) error {
	err := s.sessions.update(linked.ID, `parent = NULL, relation = '', creator = ?`, agent.Owner)
	if requester, _ := sessiondb.RequesterOf(ctx, s.DB, linked.ID); err == nil && requester != agent.Owner { // One that is not known is stopped too.
		err = s.End(linked.ID)
	}
	return err
}
