package assistant

import (
	"cmp"
	"context"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session/sessiondb"
	"sidepocket/backend/feature/workspace"
)

const plainTitle = "Assistant"

// Start keeps the chat's title in step with the Assistant's name.
func (s *Service) Start() {
	s.background.Start(s.Events, func(e event.Event) {
		if changed, ok := e.(workspace.Changed); ok && changed.Name == workspace.Identity {
			s.retitle(s.closing)
		}
	}, s.retitle)
}

// retitle gives the owner's chat, if there is one yet, the Assistant's name. What fails is tried again after the next run.
func (s *Service) retitle(ctx context.Context) {
	id, err := store.One[int64](ctx, s.DB, `SELECT id FROM `+sessiondb.AssistantChats+` WHERE creator = ?`, agent.Owner)
	if err != nil {
		return
	}
	s.titling.Lock()
	defer s.titling.Unlock()
	name, before := s.Workspace.Space(agent.Owner).Profile().AssistantName, s.titled
	// With no name before or now, a title that the person has given stays.
	if s.titled = name; name == "" && before == "" {
		return
	}
	if chat, err := s.Sessions.Get(ctx, id); err == nil && chat.Title != cmp.Or(name, plainTitle) {
		_ = s.Sessions.Rename(id, cmp.Or(name, plainTitle))
	}
}
