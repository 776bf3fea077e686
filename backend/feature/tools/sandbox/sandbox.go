// Package sandbox confines a command to its folder. A policy says what the command sees, and each system enforces that in its own way.
package sandbox

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard/rules"
)

const (
	// idleLimit is how long a box outlives its last command.
	idleLimit = 10 * time.Minute
	// keptFor is how long a folder's private caches outlive their last use.
	keptFor = 30 * 24 * time.Hour
)

// Options is what a Service needs.
type Options struct {
	Settings *setting.Store
	// Dir holds each box's caches and temporary folders.
	Dir       string
	Gate      agent.Gate
	Places    rules.Places
	PlacesFor func(folder string) rules.Places
	// Unrecorded lists what Undo could not bring back in a folder.
	Unrecorded func(folder string) []string
	// BeforeWrite gives a foreground command what its Recording gives one in the background.
	BeforeWrite func(agent.Session) func(path string, tree bool) bool
	// DialADB connects to adb's server.
	DialADB func(context.Context) (net.Conn, error)
	// ADBPort is that server's port, and ModelPorts are those at which the app looks for models.
	ADBPort    func() int
	ModelPorts func() []int
}

// Service keeps a box for each folder in use.
type Service struct {
	Options
	on           *setting.Value[bool]
	placeholders placeholders
	sweeping     sync.WaitGroup
	traces       atomic.Bool

	mu    sync.Mutex // guards boxes, and each one's users and idle
	boxes map[string]*box
}

// box is what one person's commands in one folder share: a network of their own, and caches.
type box struct {
	dir, folder string
	// starting guards system, which is nil until the sandbox has proved itself.
	starting sync.Mutex
	system   *system
	servers  servers
	git      gitFacts
	// toolchainKeys holds the key files of each toolchain, once they have been looked for.
	toolchainKeys sync.Map
	users         int
	idle          *time.Timer
}

// New makes a Service.
func New(options Options) *Service {
	return &Service{Options: options, on: setting.Define(options.Settings, "sandbox", true, nil), boxes: map[string]*box{}}
}

// Check says why a session's commands cannot be confined, and how to change that. It is nil when they can.
func (s *Service) Check(ctx context.Context, session agent.Session) error {
	if !s.on.Get() {
		return fault.New(fault.Refused, "The sandbox is turned off.").Fix("Turn it on in Menu → Settings.")
	}
	if s.Places.IsEverything(session.Folder) {
		return fault.New(fault.Refused, "A sandbox around %s would hold all that it should keep out.", session.Folder).Fix("Choose a folder inside it.")
	}
	b, _, err := s.use(ctx, session)
	if err == nil {
		s.release(b)
	}
	return err
}

// Traces reports whether the tracer works here, as Check has found.
func (s *Service) Traces() bool { return s.traces.Load() }

// use gives a session's box, which stays open until release.
func (s *Service) use(ctx context.Context, session agent.Session) (*box, *system, error) {
	name := fmt.Sprintf("%.8x", sha256.Sum256([]byte(session.Person()+" "+session.Folder)))
	s.mu.Lock()
	b := s.boxes[name]
	if b == nil {
		b = &box{dir: filepath.Join(s.Dir, name), folder: session.Folder}
		b.idle = time.AfterFunc(idleLimit, func() { s.closeIfIdle(b) })
		s.boxes[name] = b
	}
	b.users++
	s.mu.Unlock()

	b.starting.Lock()
	defer b.starting.Unlock()
	if b.system != nil && !b.system.alive() {
		b.system.close()
		b.system = nil
	}
	if b.system == nil {
		if err := s.open(ctx, b, session); err != nil {
			s.release(b)
			return nil, nil, err
		}
	}
	return b, b.system, nil
}

func (s *Service) open(ctx context.Context, b *box, session agent.Session) error {
	for _, other := range s.all() { // Or each removed worktree would leave its processes until idleLimit.
		if !folder.Exists(other.folder) {
			s.closeIfIdle(other)
		}
	}
	if err := os.MkdirAll(b.dir, 0o700); err != nil {
		return err
	}
	_ = os.Chtimes(b.dir, time.Time{}, time.Now()) // At worst its caches are swept early.
	env := session.Env
	if env == nil {
		env = os.Environ()
	}
	started, err := startSystem(b.dir, cachesOf(s.Places.Home, env))
	if err != nil {
		return err
	}
	// Some containers and older kernels allow no tracer.
	traces := canSubstitute && prove(ctx, started, b.dir, true) == nil
	if s.traces.Store(traces); !traces {
		if err := prove(ctx, started, b.dir, false); err != nil {
			started.close()
			return err
		}
	}
	b.system = started
	return nil
}

func (s *Service) release(b *box) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b.users--
	b.idle.Reset(idleLimit)
}

func (s *Service) closeIfIdle(b *box) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if name := filepath.Base(b.dir); b.users == 0 && s.boxes[name] == b {
		b.idle.Stop()
		if delete(s.boxes, name); b.system != nil {
			b.system.close()
			b.system = nil
		}
	}
}

// Module removes what is no longer needed.
func (s *Service) Module() agent.Module {
	return agent.Module{Name: "sandbox", Start: func() { s.sweeping.Go(s.sweep) }, Close: s.Close, Hooks: agent.Hooks{AfterDelete: func(session int64) error {
		dirs, _ := fs.Glob(os.DirFS(s.Dir), "*/"+temporaryName(session)) // The pattern is valid.
		for _, dir := range dirs {
			if err := folder.RemoveAll(filepath.Join(s.Dir, dir)); err != nil {
				return err
			}
		}
		return nil
	}}}
}

// Close closes the boxes. Their commands must have ended.
func (s *Service) Close() {
	s.sweeping.Wait()
	for _, b := range s.all() {
		s.closeIfIdle(b)
	}
}

func (s *Service) all() []*box {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.boxes))
}

func (s *Service) sweep() {
	entries, _ := os.ReadDir(s.Dir) // There may be none yet.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			// Renamed first, since its folder may come into use meanwhile. What stays goes at the next start.
			old := filepath.Join(s.Dir, "old-"+rand.Text())
			if os.Rename(filepath.Join(s.Dir, entry.Name()), old) == nil {
				_ = folder.RemoveAll(old)
			}
		}
	}
}

func temporaryName(session int64) string { return fmt.Sprint("tmp-", session) }
