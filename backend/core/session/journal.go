package session

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/people/peopledb"
)

// journal is one run's view of the database. It holds what the model still sees,
// and changes its copy only after a write has succeeded.
type journal struct {
	runner *Runner
	live   *liveState

	session     Session
	key         string
	env         []string
	requester   string
	maxMode     agent.Mode
	turn        int64
	startedCall string
	history     []message.Message
	// entryIDs runs parallel to history.
	entryIDs []int64
}

func (s *Runner) openJournal(id int64, live *liveState) (*journal, error) {
	// Not the run's context: a stopped run needs its journal to close its calls.
	ctx := context.Background()
	j := &journal{runner: s, live: live}
	var contextFrom int64
	err := s.DB.QueryRowContext(ctx, `SELECT requester, max_mode, turn, started_call, context_from FROM sessions WHERE id = ?`, id).
		Scan(&j.requester, &j.maxMode, &j.turn, &j.startedCall, &contextFrom)
	if err != nil {
		return nil, err
	}
	if j.session, err = s.sessions.Get(ctx, id); err != nil {
		return nil, err
	}
	entries, err := s.sessions.entriesFrom(ctx, id, contextFrom)
	j.remember(entries...)
	return j, err
}

func (j *journal) remember(entries ...Entry) {
	for _, entry := range entries {
		j.history, j.entryIDs = append(j.history, entry.Message), append(j.entryIDs, entry.ID)
	}
}

func (j *journal) Session() agent.Session {
	if fresh, err := j.runner.sessions.Get(context.Background(), j.session.ID); err == nil {
		j.session = fresh
	}
	session := j.runner.sessions.forRequester(j.session, j.requester)
	session.Mode, session.Trusted, session.Turn = session.Mode.Lower(j.maxMode), j.maxMode == agent.Auto, j.turn
	session.Key, session.Env = j.key, j.env
	if session.Relation == agent.Subagent { // Lowering a mode applies at once, to what that session has set going too.
		if parent, err := j.runner.sessions.Get(context.Background(), session.Parent); err == nil {
			session.Mode = session.Mode.Lower(parent.Settings.Mode)
		}
	}
	for _, m := range slices.Backward(j.history) {
		if m.Sender != "" {
			session.Via = m.Via
			break
		}
	}
	return session
}

func (j *journal) History() []message.Message { return j.history }

func (j *journal) StartedCall() string { return j.startedCall }

func (j *journal) StartCall(id string) error {
	err := j.runner.DB.Exec(`UPDATE sessions SET started_call = ? WHERE id = ?`, id, j.session.ID)
	if err == nil {
		j.startedCall = id
	}
	return err
}

func (j *journal) Append(m message.Message) error {
	s, id := j.runner, j.session.ID
	m, err := s.Media.Save(id, m)
	if err != nil {
		return err
	}
	var entry Entry
	dropped := 0
	if m.Role == message.Summary {
		dropped = len(j.history) - m.Keep
	}
	err = s.DB.Write(func(tx *sql.Tx) error {
		if m.Keep > 0 {
			// The transcript also has the reports that were told during this run, which history lacks.
			if err := tx.QueryRow(`SELECT count(*) FROM entries WHERE session = ? AND id >= ?`, id, j.entryIDs[dropped]).Scan(&m.Keep); err != nil {
				return err
			}
		}
		if entry, err = addEntry(tx, id, m, s.sessions.now()); err != nil {
			return err
		}
		switch m.Role {
		case message.Tool:
			_, err = tx.Exec(`UPDATE sessions SET started_call = '' WHERE id = ?`, id)
		case message.Summary:
			contextFrom := entry.ID
			if m.Keep > 0 {
				contextFrom = j.entryIDs[dropped]
			}
			_, err = tx.Exec(`UPDATE sessions SET context_from = ?, context_tokens = 0 WHERE id = ?`, contextFrom, id)
		}
		return err
	})
	if err != nil {
		return err
	}
	if m.Role == message.Tool {
		j.startedCall = ""
	}
	j.history, j.entryIDs = j.history[dropped:], j.entryIDs[dropped:]
	j.remember(entry)
	j.live.replaceWith(entry)
	return nil
}

func (j *journal) TakeSteers() error {
	s, id, maxMode := j.runner, j.session.ID, j.maxMode
	var steers []inboxItem
	var delivered []Entry
	err := s.DB.Write(func(tx *sql.Tx) (err error) {
		// A guest's message waits for a run of its own, which they pay for and which sees only what they may.
		steers, err = store.All(context.Background(), tx, scanItem, selectItem+`WHERE session = ? AND state = 'waiting' AND steer
			AND (sender = ? OR sender NOT IN (SELECT id FROM `+peopledb.Invited+`)) ORDER BY id`, id, j.requester)
		if err != nil || len(steers) == 0 {
			return err
		}
		for _, steer := range steers {
			entries, most, err := s.deliver(tx, id, steer)
			if err != nil {
				return err
			}
			// From here on the work serves this message too, so it may do no more than its sender could.
			delivered, maxMode = append(delivered, entries...), maxMode.Lower(most)
		}
		_, err = tx.Exec(`UPDATE sessions SET max_mode = ? WHERE id = ?`, maxMode, id)
		return err
	})
	if err != nil || len(delivered) == 0 {
		return err
	}
	for _, steer := range steers {
		s.environments.Delete(steer.key) // The run keeps its own.
	}
	j.maxMode = maxMode
	j.remember(delivered...)
	s.announceDelivery(id, delivered)
	return nil
}

func (j *journal) meter() meter {
	return meter{runner: j.runner, session: j.session.ID, payer: cmp.Or(j.requester, j.session.Creator)}
}

func (j *journal) Admit(ctx context.Context, model agent.ModelInfo, pending int64) error {
	return j.meter().Admit(ctx, model, pending)
}

func (j *journal) Spend(model agent.ModelInfo, usage agent.Usage) error {
	return j.meter().Spend(model, usage)
}
