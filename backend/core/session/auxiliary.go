package session

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/spend"
)

// AskModel asks a model beside a session's own loop, and charges the session. spec "" is the session's model.
// It gives up soon, since whoever asks can do without the answer.
func (s *Runner) AskModel(ctx context.Context, session agent.Session, spec string, request agent.Request) (agent.Reply, error) {
	model, err := s.Models.Resolve(ctx, cmp.Or(spec, session.Model))
	if err == nil {
		err = s.Registry.BeforeSend(ctx, session, &request)
	}
	if err != nil {
		return agent.Reply{}, err
	}
	charge := meter{runner: s, session: session.ID, payer: payer(session), auxiliary: true}
	return agent.Caller{Model: model, Meter: charge, Watcher: unwatched{}, Clock: s.Clock, Hurried: true}.Ask(ctx, request)
}

// meter charges a session for its model requests.
type meter struct {
	runner  *Runner
	session int64
	payer   string
	// auxiliary is true for a request that says nothing of how full the session's context is.
	auxiliary bool
}

func (m meter) Admit(ctx context.Context, model agent.ModelInfo, pending int64) error {
	return spend.CheckRequest(ctx, m.runner.DB, m.session, m.payer, model, pending)
}

func (m meter) Spend(model agent.ModelInfo, usage agent.Usage) error {
	s := m.runner
	defer s.sessions.Announce(m.session)
	return s.DB.Write(func(tx *sql.Tx) error {
		cost, err := spend.Record(tx, spend.Charge{Session: m.session, Payer: m.payer, Model: model, Usage: usage, At: s.Clock.Now()})
		if err != nil {
			return err
		}
		_, err = tx.Exec(`UPDATE sessions SET cost = cost + ?1, unpriced = unpriced OR ?2,
			context_tokens = iif(?3, context_tokens, ?4), context_window = iif(?3, context_window, ?5) WHERE id = ?6`,
			cost.Int64, !cost.Valid, m.auxiliary, usage.Total(), model.Window, m.session)
		return err
	})
}

type unwatched struct{}

func (unwatched) Delta(agent.Delta)          {}
func (unwatched) Output(string, string)      {}
func (unwatched) Status(string)              {}
func (unwatched) Retrying(string, time.Time) {}
