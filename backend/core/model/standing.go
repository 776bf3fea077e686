package model

import (
	"context"
	"crypto/sha256"
	"fmt"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/setting"
)

// refusedSignIn outlasts a restart. Mark tells the key from a later one, and is too short to confirm a guess at it.
type refusedSignIn struct{ Mark, Why string }

func markOf(key string) string { return fmt.Sprintf("%.2x", sha256.Sum256([]byte(key))) }

// keepVerdict stores that a provider refused a request's key, or that it no longer does.
func (s *Service) keepVerdict(id, key string, err error) {
	var verdict refusedSignIn
	if fault.KindOf(err) == fault.SignIn {
		verdict = refusedSignIn{markOf(key), sentence(err)}
	} else if err != nil {
		return
	}
	s.noting.Lock()
	defer s.noting.Unlock()
	if s.refusedBefore.Get()[id] != verdict {
		_ = setting.Put(s.refusedBefore, id, verdict) // The provider says so again at the next request.
	}
}

// Standing is Problem for a caller that makes no request of its own. It also knows of a refusal from before this start,
// and asks a provider that nothing has been heard from since.
func (s *Service) Standing(ctx context.Context, ref string) string {
	src, _, err := s.find(ctx, ref)
	if problem := s.Problem(ctx, ref, false); problem != "" || err != nil || src.ID == ollamaID {
		return problem
	}
	s.mu.Lock()
	heard := s.heard[src.ID]
	s.mu.Unlock()
	before := s.refusedBefore.Get()[src.ID]
	if heard && before.Why == "" {
		return ""
	}
	src, key, err := s.access(ctx, src)
	if err == nil && before.Mark == markOf(key) {
		return before.Why
	}
	if err == nil && !heard {
		err = s.check(ctx, src, key)
	}
	s.remember(src.ID, err)
	return sentence(s.refusal(src.ID))
}
