package session

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
)

// ChangeFolder has a session go on in another folder, with its subagents and linked sessions.
// It ends what they had unfinished or running in the old one.
func (s *Runner) ChangeFolder(ctx context.Context, id int64, dir string) error {
	members, err := s.sharingFolder(ctx, id)
	if err != nil {
		return err
	}
	kind, err := s.Registry.Kind(kinds.Folder)
	if err != nil {
		return err
	}
	checked, err := kind.Check(ctx, agent.Session{Kind: kinds.Folder, Folder: dir})
	if err != nil || checked.Folder == members[0].Settings.Folder {
		return err
	}
	for _, member := range members {
		if err := errors.Join(s.End(member.ID), s.Wait(ctx, member.ID)); err != nil {
			return err
		}
	}
	var told []Entry
	err = s.DB.Write(func(tx *sql.Tx) error {
		for _, member := range members {
			var busy bool // A message may have come meanwhile.
			if err := tx.QueryRow(`UPDATE sessions SET folder = ? WHERE id = ? RETURNING `+unfinished, checked.Folder, member.ID).Scan(&busy); err != nil {
				return notFound(member.ID, err)
			}
			if busy {
				return errAtWork()
			}
			note := message.New(message.Note, fmt.Sprintf("The person changed the working folder from %q to %q. What you know of its files may be out of date.",
				member.Settings.Folder, checked.Folder))
			note.Via = message.ViaUndo // Only the model reads it.
			entry, err := addEntry(tx, member.ID, note, s.sessions.now())
			if err != nil {
				return err
			}
			told = append(told, entry)
		}
		return nil
	})
	if err == nil {
		s.sessions.announceTold(told)
	}
	return err
}

// sharingFolder gives a session and then those that work in its folder, if that folder may be changed now.
func (s *Runner) sharingFolder(ctx context.Context, id int64) ([]Session, error) {
	head, err := s.sessions.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	family, err := s.sessions.Family(ctx, id)
	members := append([]Session{head}, slices.DeleteFunc(family, func(member Session) bool { return member.Settings.Kind != kinds.Folder })...)
	switch {
	case head.Settings.Kind != kinds.Folder:
		return nil, fault.New(fault.Invalid, "This session works in no folder of yours.").Fix("Start a new session in the folder.")
	case head.Relation != "":
		return nil, fault.New(fault.Invalid, "This session works in the folder of session %d, which started it.", head.Parent).Fix("Change that one's folder.")
	case slices.ContainsFunc(members, func(member Session) bool { return member.Shared }):
		return nil, fault.New(fault.Refused, "This session is shared, so its guests would get the other folder.").Fix("Stop sharing it in Menu → People and Telegram first.")
	case slices.ContainsFunc(members, func(member Session) bool {
		return member.State == Working || (member.State == Waiting && !member.RunEnded)
	}):
		return nil, errAtWork()
	}
	return members, err
}

func errAtWork() error {
	return fault.New(fault.Invalid, "This session, or one that it started, is at work in its folder.").Fix("Wait for it or stop it, then try again.")
}

func (s *Runner) changeFolderAndTell(ctx context.Context, id int64, dir string) (string, error) {
	if dir != "" {
		if err := s.ChangeFolder(ctx, id, dir); err != nil {
			return "", err
		}
	}
	session, err := s.sessions.Get(ctx, id)
	return "The folder is " + session.Settings.Folder + ".", err
}
