// Package phone is the phone feature: the list of devices, and the kind of session that carries out a task on one.
// Its folders hold the adb client (adb), the reading of screens (screen), Android's commands (android),
// the task's policy and tools (task), its routines (routine), the masking of secrets (secret) and codes sent as messages (codes).
package phone

import (
	"context"
	"sync"
	"time"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/keychain"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/sdk"
	"sidepocket/backend/feature/phone/secret"
	"sidepocket/backend/feature/phone/task"
	"sidepocket/backend/feature/skill"
	"sidepocket/backend/feature/workspace"
)

const (
	defaultPhoneKey = "defaultPhone"
	defaultMaxSteps = 100
	highestMaxSteps = 10_000
)

// Options is what the service needs.
type Options struct {
	deps.Base
	Gate      *guard.Gate
	Keychain  keychain.Store
	Workspace *workspace.Service
	Skills    *skill.Library
	// MayUse reports whether a person's tasks may run on a phone.
	MayUse func(ctx context.Context, person, serial string) bool
}

// Service knows the phones and lends them to tasks.
type Service struct {
	Routines *routine.Book
	Secrets  *secret.Keeper

	options      Options
	adb          *adb.Client
	defaultPhone *setting.Value[string]
	maxSteps     *setting.Value[int]
	promptMode   *setting.Value[string]
	gridModels   *setting.Value[[]string]
	replays      *setting.Value[bool]
	// opened lists the phones that a kept PIN has unlocked, and that are to be locked again.
	opened *setting.Value[[]string]
	// withPIN lists the phones whose PIN is in the keychain and has not been refused.
	withPIN *setting.Value[[]string]
	// paused lists the phones that a person has taken over.
	paused *setting.Value[[]string]
	// labels holds what each phone calls its apps, by serial.
	labels  *setting.Value[map[string]labelList]
	watcher watcher
	// drivers holds a task.Driver by the key of the message that it drives.
	drivers sync.Map
	// known holds the *android.Known of each serial.
	known sync.Map
	// toldOfReader holds the serials whose screen reader has had its notice.
	toldOfReader sync.Map
	// nudges paces the keeping awake. Its time is the real one, by which a phone's screen goes off.
	nudges func() <-chan time.Time
	scrcpy sdk.Release

	mu     sync.Mutex // guards what follows, the leases' state, and changes to withPIN, opened and paused
	leases map[string]*lease
	turns  map[string]chan struct{} // by serial; full while a task has the phone
	queued map[string][]int64
	held   map[int64]bool
	// changed closes at each change of a phone's use.
	changed chan struct{}
}

// New defines the phones' and the tasks' settings. It does no I/O: adb is first used when a phone is.
func New(options Options) *Service {
	checkMaxSteps := setting.Between(1, highestMaxSteps, "A task cannot be limited to %d steps.")
	return &Service{
		Routines:     &routine.Book{Base: options.Base},
		Secrets:      secret.New(options.Settings, options.Clock),
		promptMode:   setting.Define(options.Settings, "agent.systemPromptMode", task.AutoPrompt, setting.OneOf(task.AutoPrompt, task.FullPrompt, task.MinimalPrompt, task.NoPrompt)),
		gridModels:   setting.Define(options.Settings, "agent.gridModels", []string{}, nil),
		replays:      setting.Define(options.Settings, "agent.routines", true, nil),
		opened:       setting.Private[[]string](options.Settings, "phone.opened", nil),
		options:      options,
		adb:          newClient(options),
		defaultPhone: setting.Define(options.Settings, defaultPhoneKey, "", nil),
		maxSteps:     setting.Define(options.Settings, "agent.maxSteps", defaultMaxSteps, checkMaxSteps),
		withPIN:      setting.Private[[]string](options.Settings, "phone.withPIN", nil),
		labels:       setting.Private[map[string]labelList](options.Settings, "phone.labels", nil),
		paused:       setting.Private[[]string](options.Settings, "phone.paused", nil),
		queued:       map[string][]int64{},
		held:         map[int64]bool{},
		changed:      make(chan struct{}),
		watcher:      watcher{resume: make(chan struct{}, 1)},
		nudges:       func() <-chan time.Time { return time.Tick(nudgePace) },
		scrcpy:       sdk.Scrcpy(options.Getenv),
		leases:       map[string]*lease{},
		turns:        map[string]chan struct{}{},
	}
}

// Module is the task kind and its tools.
func (s *Service) Module() agent.Module {
	kind := agent.Kind{
		Name: kinds.Task, Check: s.check, Begin: s.begin,
		Folder: func(session agent.Session) string { return s.options.Workspace.Space(session.Person()).Dir },
	}
	return agent.Module{
		Name: "phone", Close: s.Close, Kinds: []agent.Kind{kind}, Models: []agent.Model{driverModel{}}, Tools: append(task.Tools(), task.InstallTool()),
		Hooks: agent.Hooks{AfterTool: s.redact, BeforeEnd: s.learn, Readable: func(string) []string { return []string{folder.Resolve("", s.skillsDir())} }},
	}
}

// Default is the phone for tasks that name none, or "".
func (s *Service) Default() string { return s.defaultPhone.Get() }

// SetDefault names the phone for tasks that name none; "" clears it.
func (s *Service) SetDefault(serial string) error { return s.defaultPhone.Set(serial) }

func (s *Service) phone(serial string) *android.Phone {
	phone := android.New(s.adb, serial, s.options.Clock)
	known, _ := s.known.LoadOrStore(serial, phone.Known)
	phone.Known, phone.Keychain = known.(*android.Known), s.options.Keychain
	return phone
}
