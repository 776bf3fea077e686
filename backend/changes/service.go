package changes

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"sidepocket/backend/agent"
	"sidepocket/backend/clock"
	"sidepocket/backend/event"
	"sidepocket/backend/message"
	"sidepocket/backend/notice"
	"sidepocket/backend/store"
)

// stopGrace is how long recording may hold up a Stop. What is left is done at the next look at the session's changes.
const stopGrace = 500 * time.Millisecond

// Options is what a Service needs.
type Options struct {
	DB      *store.DB
	Events  *event.Bus
	Notices *notice.Service
	Clock   clock.Clock
	// Dir holds the snapshots. It is made when first needed.
	Dir string
	// DataDir is never recorded, should it lie inside a session's folder.
	DataDir string
}

// Service records and undoes changes.
type Service struct {
	options Options
	limits  limits

	mu    sync.Mutex // guards lanes and their stopped and stop
	lanes map[int64]*lane
}

// New makes a Service.
func New(options Options) *Service {
	return &Service{options: options, lanes: map[int64]*lane{}, limits: limits{files: maxFiles, fileBytes: maxFileBytes, totalBytes: maxTotalBytes}}
}

// Module joins the service to the loop.
func (s *Service) Module() agent.Module {
	return agent.Module{Name: "changes", Hooks: agent.Hooks{
		BeforeAction: s.beforeAction, AfterTool: s.afterTool, AfterStop: s.afterStop, AtRest: s.atRest, AfterDelete: s.afterDelete,
	}}
}

func (s *Service) beforeAction(ctx context.Context, session agent.Session, effect agent.Effect) error {
	changing := slices.Contains([]agent.EffectKind{agent.Edit, agent.Command, agent.Input, agent.DropIn, agent.Remote}, effect.Kind)
	// Other kinds work in the data folder, which is never recorded.
	if !changing || session.Folder == "" || session.Kind == agent.TaskKind || session.Kind == agent.AssistantKind {
		return nil
	}
	l, release := s.hold(session.ID)
	defer release(false)
	s.mu.Lock()
	if l.stopped.Err() != nil && ctx.Err() == nil {
		l.stopped, l.stop = context.WithCancel(context.Background()) // That Stop was an earlier run's.
	}
	s.mu.Unlock()

	return s.exclusively(ctx, authorOf(session).session, func() error {
		l.calling.Store(true)
		return s.begin(ctx, session, effect)
	})
}

func (s *Service) afterTool(_ context.Context, session agent.Session, _ message.Call, _ *agent.Result) {
	s.laneOf(session.ID).calling.Store(false)
}

func (s *Service) afterStop(session int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lane(session).stop()
}

// atRest records what has changed so far, so that what a person does meanwhile is not taken for the turn's work.
func (s *Service) atRest(ctx context.Context, session agent.Session) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	l, release := s.hold(session.ID)
	defer release(true)
	s.mu.Lock()
	stopped := l.stopped
	s.mu.Unlock()
	defer context.AfterFunc(stopped, func() { time.AfterFunc(stopGrace, cancel) })()

	by := authorOf(session)
	l.calling.Store(false)
	open, err := s.unrecorded(context.WithoutCancel(ctx), by.session)
	isOpen := slices.ContainsFunc(open, func(turn *openTurn) bool { return turn.author == by })
	if err == nil && isOpen {
		err = s.options.DB.Exec(`UPDATE change_turns SET state = 'ended' WHERE session = ? AND agent = ? AND state = 'working'`, by.session, by.agent)
	}
	if err == nil && isOpen {
		err = s.catchUp(ctx, by.session)
	}
	switch {
	case errors.Is(err, context.Canceled):
		s.announce(by) // Whoever shows the changes now lists them, which finishes the record.
	case err != nil:
		s.options.Notices.Post(notice.Notice{Level: notice.Warning, Session: session.ID, Message: "This turn's changes are not recorded yet. " + err.Error()})
	}
}

func (s *Service) catchUp(ctx context.Context, session int64) error {
	return s.exclusively(ctx, session, func() error {
		_, err := s.recordEnded(ctx, session)
		return err
	})
}

func (s *Service) afterDelete(session int64) error {
	err := s.exclusively(context.Background(), session, func() error { return os.Remove(s.packPath(session)) })
	s.mu.Lock()
	delete(s.lanes, session)
	s.mu.Unlock()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return storageFault(s.packPath(session), err)
	}
	return nil
}
