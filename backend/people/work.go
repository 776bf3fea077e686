package people

import (
	"context"
	"errors"
)

// Schedules is what a change of rights needs of the scheduler.
type Schedules interface {
	// DeleteFor removes a person's schedules in the sessions that chosen picks.
	DeleteFor(ctx context.Context, person string, chosen func(session int64) bool) error
}

// endUncovered ends a person's schedules, waiting messages and runs wherever Admit would now refuse them.
func (s *Service) endUncovered(ctx context.Context, id string) (err error) {
	person, _ := s.Get(ctx, id)
	uncovered := func(session int64) bool {
		if person.Role != Guest {
			return true
		}
		target, err := s.Sessions.Get(ctx, session)
		if err != nil {
			return false
		}
		_, err = s.Admit(ctx, id, target)
		return err != nil
	}
	if s.Schedules != nil {
		err = s.Schedules.DeleteFor(ctx, id, uncovered)
	}
	if person.Role != Guest {
		return errors.Join(err, s.Sessions.StopFor(ctx, id))
	}
	return errors.Join(err, s.Sessions.StopWhere(ctx, id, uncovered))
}
