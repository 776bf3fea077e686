package session

import (
	"context"
	"database/sql"
	"slices"

	"sidepocket/backend/agent"
	"sidepocket/backend/fault"
	"sidepocket/backend/message"
	"sidepocket/backend/safetext"
)

// Fork starts a session with a copy of the transcript up to an entry; 0 means all of it. Forking at a person's
// message leaves that message in the new composer instead, to be reworded.
func (s *Service) Fork(ctx context.Context, id, at int64) (int64, error) {
	source, err := s.unpinned(ctx, id)
	if err != nil {
		return 0, err
	}
	entries, err := s.entriesFrom(ctx, id, 0)
	if err != nil {
		return 0, err
	}
	entries, draft, found := cutForFork(entries, at)
	if !found {
		return 0, fault.New(fault.NotFound, "Session %d has no message %d.", id, at).Fix("Choose one of its messages.")
	}
	if source.Settings.Kind == agent.AssistantKind {
		return 0, fault.New(fault.Invalid, "A person has only one Assistant chat.").Fix("Export it instead.")
	}
	source = Session{Title: safetext.Line("Fork of "+source.Title, maxTitle), Settings: source.Settings}

	var fork int64
	err = s.DB.Write(func(tx *sql.Tx) error {
		if fork, err = insertSession(tx, source, s.now()); err != nil {
			return err
		}
		var ids []int64
		var contextFrom int64
		for i, entry := range entries {
			entry.Message.Front = "" // Or that front would be sent every answer again.
			m, err := s.Media.Save(fork, s.Media.Load(id, entry.Message))
			if err != nil {
				return err
			}
			copied, err := addEntry(tx, fork, m, entry.CreatedAt)
			if err != nil {
				return err
			}
			if ids = append(ids, copied.ID); m.Role == message.Summary {
				contextFrom = ids[i-m.Keep]
			}
		}
		if _, err := tx.Exec(`UPDATE sessions SET context_from = ? WHERE id = ?`, contextFrom, fork); err != nil {
			return err
		}
		return saveDraft(tx, fork, draft)
	})
	if err != nil {
		return 0, err
	}
	s.announce(fork)
	return fork, nil
}

// cutForFork keeps calls with their results, and leaves out a call that has none yet: the fork would run it too.
func cutForFork(entries []Entry, at int64) (kept []Entry, draft string, found bool) {
	end := len(entries)
	if at != 0 {
		if end = slices.IndexFunc(entries, func(e Entry) bool { return e.ID == at }); end < 0 {
			return nil, "", false
		}
		if chosen := entries[end].Message; chosen.Role == message.User {
			return entries[:end], chosen.Text(), true
		}
		for end++; end < len(entries) && entries[end].Message.Role == message.Tool; {
			end++
		}
	}
	results := 0
	for results < end && entries[end-1-results].Message.Role == message.Tool {
		results++
	}
	if caller := end - 1 - results; caller >= 0 && len(entries[caller].Message.Calls()) > results {
		end = caller
	}
	return entries[:end], "", true
}
