package changes

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"sidepocket/backend/base/content"
	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
)

// closeGrace is how long recording may hold up the end of the process. What is left is done at the next start.
const closeGrace = 2 * time.Second

// Options is what a Service needs.
type Options struct {
	deps.Base
	Home string
	// IsKey reports whether a file may hold keys or passwords, so that no copy of it is made.
	IsKey func(path string) bool
	// Restore brings back a folder that the app has put away. It may be nil.
	Restore func(ctx context.Context, dir string) error
}

// Service records, undoes and redoes changes.
type Service struct {
	Options
	limits  limits
	private string // the data folder, which is never recorded, should it lie inside a session's folder
	folders locks

	life context.Context
	quit context.CancelFunc
	jobs sync.WaitGroup

	// recovery guards recovered.
	recovery  locks
	recovered bool

	// unrecorded holds, for each folder, what the last look at all of it could not save.
	unrecorded sync.Map

	opening sync.Mutex // guards store
	store   *content.Store

	mu        sync.Mutex // guards calls and nextSweep
	calls     []*call
	nextSweep time.Time
}

// New makes a Service.
func New(options Options) *Service {
	s := &Service{Options: options, private: folder.Resolve(options.DataDir, "."), limits: limits{maxEntries, maxFileBytes, maxTotalBytes}}
	s.life, s.quit = context.WithCancel(context.Background())
	return s
}

// Module joins the service to the loop.
func (s *Service) Module() agent.Module {
	return agent.Module{Name: "changes", Start: s.Start, Close: s.Close, Hooks: agent.Hooks{
		Loss: s.Loss, BeforeStep: s.beforeStep, BeforeAsking: s.beforeAsking, BeforeAction: s.beforeAction, BeforeEnd: s.beforeEnd,
		AfterDelete: func(int64) error { return s.sweep(s.life) },
	}}
}

// Start records the calls that a crash cut short, before the person's own work piles up on theirs.
func (s *Service) Start() {
	s.inBackground(0, func() error { return cmp.Or(s.recover(s.life), s.sweepIfDue()) })
}

// Close ends the recording. The runs must have ended.
func (s *Service) Close() {
	defer time.AfterFunc(closeGrace, s.quit).Stop()
	_ = s.awaitEnded(s.life, 0)
	s.quit()
	if s.jobs.Wait(); s.store != nil {
		_ = s.store.Close() // All in it is committed.
	}
}

func (s *Service) beforeStep(ctx context.Context, run agent.Run) error {
	s.inBackground(0, s.sweepIfDue)
	return s.tellNews(ctx, run)
}

// beforeEnd lets whoever hears of the run's end find its changes.
func (s *Service) beforeEnd(ctx context.Context, session agent.Session, _ []message.Message, outcome *agent.Outcome) {
	if !outcome.Broken {
		_ = s.awaitEnded(ctx, authorOf(session).session) // List waits too.
	}
}

func (s *Service) inBackground(session int64, work func() error) {
	s.jobs.Go(func() {
		if err := work(); err != nil && s.life.Err() == nil {
			s.Notices.Warn(session, "Changes could not be recorded yet. "+err.Error())
		}
	})
}

// rootFor gives the folder in which an effect is recorded, or "".
func (s *Service) rootFor(session agent.Session, effect agent.Effect) string {
	changing := slices.Contains([]agent.EffectKind{agent.Edit, agent.Command, agent.Input, agent.Code, agent.Remote}, effect.Kind)
	if !changing || session.Folder == "" {
		return ""
	}
	if root := folder.Resolve(session.Folder, "."); root != s.private && !folder.Below(s.private, root) {
		return root
	}
	return ""
}

func (s *Service) snapshot(name string) string { return filepath.Join(s.DataDir, "snapshots", name) }
