// Package extension runs drop-in modules, and switches the built-in ones that a person can do without.
package extension

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/keychain"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/session"
	"sidepocket/backend/core/spend"
	"sidepocket/backend/feature/browser"
	"sidepocket/backend/feature/extension/engine"
	"sidepocket/backend/feature/extension/gallery"
	"sidepocket/backend/feature/skill"
	"sidepocket/backend/feature/team"
	"sidepocket/backend/feature/tools"
)

// PocketVersion is host.pocketVersion: the last release of Pi Pocket whose host, web and pocket have no member that is missing here.
const PocketVersion = "0.19.0"

// Models is the part of model.Service that drop-ins reach.
type Models interface {
	session.Models
	team.Models
	Models(ctx context.Context) []agent.ModelInfo
	Standing(ctx context.Context, ref string) string
	SecretVariables() []string
	PiSkillPaths() ([]string, error)
}

// Options is what the service needs.
type Options struct {
	deps.Base
	Keychain *keychain.Keychain
	Registry *agent.Registry
	Models   Models
	Skills   *skill.Library
	Sessions *session.Store
	People   *people.Service
	Team     *team.Service
	Runner   *session.Runner
	Gate     agent.Gate
	Tools    *tools.Service
	Browsers *browser.Service
	// DefaultModel gives the model and the thinking level of a new session.
	DefaultModel func(context.Context) (string, string)
	// Memory is how many bytes a module may hold. The default is 512 MB.
	Memory int64
	// Timeout is how long a module may spin, or keep a hook waiting. The other limits of time are parts of it. The default is ten seconds.
	Timeout time.Duration
}

// Service holds the modules.
type Service struct {
	Options
	Gallery *gallery.Gallery
	enabled *setting.Value[map[string]bool]
	values  *setting.Value[map[string]any]
	duties  *setting.Value[map[string]duties]
	keeping sync.Mutex // orders writes to values
	noting  sync.Mutex // orders writes to duties
	// updating marks the drop-ins whose files the gallery has begun to change, so that no mix of two versions loads.
	updating *setting.Value[map[string]bool]

	life    context.Context
	end     context.CancelCauseFunc
	started func() <-chan struct{}
	workers workers
	hidden  hidden

	mu          sync.Mutex // guards what follows, every module, and writes to enabled and updating
	modules     map[string]*module
	loads       int
	files       []file
	watch       watch
	unsubscribe func()
}

// New loads no drop-in: the first run, or Start, does.
func New(options Options) *Service {
	options.Timeout, options.Memory = cmp.Or(options.Timeout, 10*time.Second), cmp.Or(options.Memory, engine.DefaultMemory)
	s := &Service{
		Options: options, modules: map[string]*module{}, watch: watch{poked: make(chan struct{}, 1)},
		enabled:  setting.Private[map[string]bool](options.Settings, "extensions.enabled", nil),
		values:   setting.Private[map[string]any](options.Settings, "extensions.values", nil),
		duties:   setting.Private[map[string]duties](options.Settings, "extensions.duties", nil),
		updating: setting.Private[map[string]bool](options.Settings, "extensions.updating", nil),
	}
	s.Notices.ConcealWith(s.hideAll)
	s.Gallery = gallery.New(s.DataDir, gallery.GitHub, s)
	s.life, s.end = context.WithCancelCause(context.Background())
	s.started = sync.OnceValue(s.loadEnabled)
	return s
}

// Module loads the drop-ins, each of which is a module of its own. The open app also warns of those that the gallery has revoked.
func (s *Service) Module() agent.Module {
	start := func() {
		s.Start()
		// In real time, since it asks a real server.
		s.workers.start(func() { s.Gallery.Watch(s.life, clock.System{}, func(message string) { s.Notices.Warn(0, message) }) })
	}
	return agent.Module{Name: "extensions", Open: s.restoreSwitches, Start: start, Ready: s.Ready, Close: s.Close, Hooks: agent.Hooks{
		Protected: s.sources, AfterFork: s.afterFork, AfterEnd: s.stopTasks, Hidden: s.Hidden, CommandEnv: s.commandEnv,
		Redact: s.hideInText, IsSecret: s.holdsHidden, BeforePost: s.hideInPost, BeforeSend: s.hideInRequest, BeforeTool: s.keepHidden,
	}}
}

// Dir is the drop-in folder.
func (s *Service) Dir() string { return filepath.Join(s.DataDir, "extensions") }

// Start prepares the folder and begins to load the modules that are on.
func (s *Service) Start() {
	s.prepareFolder()
	s.started()
}

// Ready returns when every module that was left on has loaded or failed.
func (s *Service) Ready(ctx context.Context) {
	event.Wait(ctx, s.started())
}

// Close runs the modules' cleanups and ends them.
func (s *Service) Close() {
	s.mu.Lock()
	s.end(errors.New("the app is closing"))
	for _, m := range s.modules {
		s.unload(m)
	}
	s.rewatch()
	unsubscribe := s.unsubscribe
	s.mu.Unlock()
	if unsubscribe != nil {
		unsubscribe()
	}
	s.workers.close()
}

// isOn is the person's choice. A built-in starts on, and a drop-in off.
func (s *Service) isOn(name string) bool {
	on, chosen := s.enabled.Get()[name]
	return on || (!chosen && s.IsBuiltin(name))
}

// dropInsOn lists the drop-ins that the person has turned on, whether or not they run.
func (s *Service) dropInsOn() (names []string) {
	for name, on := range s.enabled.Get() {
		if on && !s.IsBuiltin(name) {
			names = append(names, name)
		}
	}
	return names
}

// choose ends the shares of a module that is turned off, since its name may next be another's code.
func (s *Service) choose(name string, on bool) error {
	if !on {
		if err := s.People.UnshareExtension(name); err != nil {
			return err
		}
	}
	err := setting.Put(s.enabled, name, on)
	if err == nil && !on {
		s.changeDuties(name, func(d *duties) { *d = duties{} })
		err = s.markUpdating(name, false)
	}
	return err
}

// markUpdating's caller holds s.mu.
func (s *Service) markUpdating(name string, updating bool) error {
	if s.updating.Get()[name] == updating {
		return nil
	}
	return setting.Put(s.updating, name, updating)
}

// Enable turns a module on or off. When a drop-in does not load, that is the error, and the choice stays as it was.
// Turning on one that is on loads it afresh.
func (s *Service) Enable(ctx context.Context, name string, on bool) error {
	files, err := s.readFolder()
	index := slices.IndexFunc(files, func(f file) bool { return f.name == name })
	if index < 0 && s.IsBuiltin(builtinPrefix+name) {
		name = builtinPrefix + name
	}
	switch {
	case s.IsBuiltin(name):
	case index < 0:
		return cmp.Or[error](err, fault.New(fault.NotFound, "There is no extension called %q.", name).Fix("See Menu → Extensions, or `sidepocket extensions`."))
	case on && files[index].problem != "":
		return fault.New(fault.Failed, "%s", files[index].problem)
	case on:
		s.prepareFolder()
		s.Ready(ctx) // Those that were on first keep their names.
		s.mu.Lock()
		_ = s.markUpdating(name, false) // If the mark stays, the load says so.
		attempt := s.load(files[index], true)
		s.mu.Unlock()
		return attempt.wait(ctx)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.choose(name, on); err != nil {
		return err
	}
	if s.IsBuiltin(name) {
		s.Registry.Switch(strings.TrimPrefix(name, builtinPrefix), on)
	} else {
		s.forget(name)
	}
	s.Events.Publish(Changed{})
	return nil
}

// Pause implements gallery.Modules. The version that runs goes on meanwhile, since it may be a guard.
func (s *Service) Pause(ctx context.Context, name string) (bool, error) {
	s.Rescan() // It forgets that a module was on once its file is gone.
	s.Ready(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.dropInsOn(), name) {
		return false, nil
	}
	return true, s.markUpdating(name, true)
}

// Resume implements gallery.Modules.
func (s *Service) Resume(ctx context.Context, name string, on bool) {
	if on {
		_ = s.Enable(ctx, name, true) // The module's row shows why it does not load.
	} else {
		s.mu.Lock()
		s.turnOffRemoved(name)
		s.mu.Unlock()
		s.Events.Publish(Changed{})
	}
	s.Rescan()
}

func (s *Service) onEvent(e event.Event) {
	switch e := e.(type) {
	case spend.LimitsChanged:
		s.each(func(v *version) { v.tell(s.life, "tell", object{"topic": "limits"}) })
	case session.Ended:
		if wasStopped(e) {
			s.stopTasks(e.Session)
		}
	}
}

// running gives the versions that are on, by name. The caller must call calls.Done on each.
func (s *Service) running() (versions []*version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(s.modules)) {
		if v := s.modules[name].current; v != nil {
			v.calls.Add(1)
			versions = append(versions, v)
		}
	}
	return versions
}

// each does something with every version that is on, side by side, and does not wait.
func (s *Service) each(do func(*version)) {
	for _, v := range s.running() {
		s.workers.start(func() {
			defer v.calls.Done()
			do(v)
		})
	}
}
