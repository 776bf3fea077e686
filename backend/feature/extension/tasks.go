package extension

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/store"
)

// A task is a document of its session, so that it changes in one write with the module's others. The prelude runs it.

func (v *version) taskPrefix() string { return "task:" + v.name + ":" }

func (v *version) isNewTask(draft document) bool {
	return draft.Revision == 0 && strings.HasPrefix(draft.Kind, v.taskPrefix())
}

func (v *version) liveTasks(ctx context.Context, _ hostInput) (any, error) {
	tasks, err := store.All(ctx, v.service.DB, store.Column[string], `SELECT value FROM extension_documents
		WHERE kind > ?1 AND kind < ?1 || ':' AND value ->> '$.state.status' != 'terminal' ORDER BY value ->> '$.id'`, v.taskPrefix())
	return lists.Map(tasks, func(task string) json.RawMessage { return json.RawMessage(task) }), err
}

func (v *version) findTask(ctx context.Context, in hostInput) (any, error) {
	task, err := store.One[string](ctx, v.service.DB, `SELECT value FROM extension_documents WHERE kind = ?`, v.taskPrefix()+in.Key)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return json.RawMessage(task), err
}

// wakeTasks has a version look at its tasks, once the version before has let go of them. The caller holds s.mu.
func (s *Service) wakeTasks(v *version) {
	if len(v.Tasks) == 0 {
		return
	}
	v.calls.Add(1)
	s.workers.start(func() {
		defer v.calls.Done()
		if v.after == nil || event.Wait(v.life, v.after) {
			v.tell(v.life, "runTasks", nil)
		}
	})
}

// wakeTasksOf wakes the version that is on, whichever one has made the task.
func (s *Service) wakeTasksOf(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.modules[name]; m != nil && m.current != nil {
		s.wakeTasks(m.current)
	}
}

// stopTasks aborts a session's tasks, or with 0 every session's, but for those that were started in the background.
func (s *Service) stopTasks(session int64) {
	s.each(func(v *version) {
		if len(v.Tasks) > 0 {
			v.tell(v.life, "stopTasks", object{"session": session})
		}
	})
}
