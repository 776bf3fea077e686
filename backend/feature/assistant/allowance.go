package assistant

import (
	"context"
	"fmt"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session/sessiondb"
)

// allowance is how often an hour the model may do a thing.
type allowance struct {
	name string
	most int
}

func starts() allowance { return allowance{"starts", 20} }

func messages() allowance { return allowance{"messages", 60} }

// keyFor gives a call's idempotency key, if the hour's allowance has room for it. The inbox keeps the count.
func (s *Service) keyFor(ctx context.Context, call agent.Invocation, of allowance) (string, error) {
	prefix := fmt.Sprintf("assistant:%d:%s:", call.Session.ID, of.name)
	key := prefix + call.Key()
	used, err := sessiondb.CountInHour(ctx, s.Sessions.DB, prefix, key, s.Clock.Now())
	if err == nil && of.most > 0 && used >= of.most {
		err = fmt.Errorf("the limit of %d %s an hour is reached. Tell the person, who can do it themselves", of.most, of.name)
	}
	return key, err
}
