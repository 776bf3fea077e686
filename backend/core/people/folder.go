package people

import (
	"context"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
)

// Folder gives a session, with its folder resolved, to a person who wants to see or commit its files with no gate between.
// That is for the owner alone: sharing a session shares its transcript.
func (s Sharing) Folder(ctx context.Context, person string, id int64) (agent.Session, error) {
	if err := s.People.MayRead(ctx, person, id); err != nil {
		return agent.Session{}, err
	}
	if person != agent.Owner {
		return agent.Session{}, fault.New(fault.Refused, "Only the owner can open a session's files.").Fix("Ask the agent for what you need.")
	}
	session, err := s.Sessions.AsAgent(ctx, id)
	if err == nil && session.Folder == "" {
		err = fault.New(fault.NotFound, "This session has no folder.").Fix("Open one that works in a folder.")
	}
	session.Folder, session.Requester = folder.Resolve(session.Folder, "."), person
	return session, err
}
