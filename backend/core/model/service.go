// Package model finds, signs in to and talks to language models. It is the only package that imports provider libraries.
package model

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/keychain"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/core/model/pi"
)

// Secrets keeps sign-ins. *keychain.Keychain is the real one.
type Secrets interface {
	keychain.Store
	// Hold makes Get return secret until the app quits.
	Hold(account, secret string)
}

// Options is what a Service needs.
type Options struct {
	deps.Base
	Keychain Secrets
	// PiDir is Pi's folder, or "" for none.
	PiDir string
}

// Service knows every provider. It is safe for concurrent use.
type Service struct {
	options   Options
	pi        pi.Dir
	transport *http.Transport
	memory    func() uint64
	priority  priority
	// learnt holds a learntWindow by its windowKey.
	learnt sync.Map
	// fetched is nil until the kept catalog has been read.
	fetched atomic.Pointer[fetched]

	// life ends with Close, which then waits for reading. Both that end and each start of a reading happen under mu.
	life    context.Context
	end     context.CancelFunc
	reading sync.WaitGroup

	defaultModel    *setting.Value[string]
	defaultThinking *setting.Value[string]
	subagentModels  *setting.Value[[]string]
	compactSet      *setting.Value[string]
	localOnly       *setting.Value[bool]
	updateCatalog   *setting.Value[bool]
	overrides       *setting.Value[map[string]Override]
	servers         *setting.Value[[]server]
	// stored says which providers have a keychain entry, so that listing them need not open the keychain.
	stored  *setting.Value[map[string]account]
	chatGPT *setting.Value[registrations]
	// seen holds, by provider, the ids of the models that it last listed. noting orders its changes, and those of chatGPT and overrides.
	seen   *setting.Value[map[string][]string]
	noting sync.Mutex
	// refusedBefore holds, by provider, the last refusal of a request. noting orders its changes too.
	refusedBefore *setting.Value[map[string]refusedSignIn]

	// changing orders sign-ins, sign-outs, token refreshes and changes to the servers. It is taken before mu.
	changing sync.Mutex

	mu sync.Mutex // guards the maps below
	// held is like stored, for the sign-ins that last until the app quits.
	held map[string]account
	// refused holds, by provider, the fault of a sign-in that did not work when it was last used.
	refused map[string]error
	// heard holds the providers that have been tried since the start.
	heard map[string]bool
	// shown holds what Ollama said of each model, by name and digest.
	shown map[string]spec
	// readings holds the latest reading of each list, and doubted the providers that have refused a model of their list since.
	readings map[string]*reading
	doubted  map[string]bool
}

// New makes a Service and defines its settings. It does no I/O.
func New(options Options) *Service {
	settings := options.Settings
	life, end := context.WithCancel(context.Background())
	return &Service{
		options: options, pi: pi.Dir(options.PiDir), life: life, end: end,
		transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, TLSHandshakeTimeout: checkTimeout, IdleConnTimeout: time.Minute,
		},
		memory: sync.OnceValue(totalMemory), priority: priority{busy: map[string]*serverLoad{}},

		defaultModel:    setting.Define(settings, "defaultModel", "", nil),
		defaultThinking: setting.Define(settings, "defaultThinkingLevel", "", checkThinking),
		subagentModels:  setting.Define(settings, "subagentModels", []string{}, checkRefs),
		compactSet:      setting.Define(settings, "agent.compactSet", compactBySize, setting.OneOf(compactBySize, compactAlways, compactNever)),
		localOnly:       setting.Define(settings, "localOnly", false, nil),
		updateCatalog:   setting.Define(settings, "updateCatalog", true, nil),
		overrides:       setting.Define(settings, "modelOverrides", map[string]Override{}, checkOverrides),
		servers:         setting.Private[[]server](settings, "modelServers", nil),
		stored:          setting.Private[map[string]account](settings, "keychainAccounts", nil),
		chatGPT:         setting.Private(settings, "chatGPTRegistration", registrations{}),
		seen:            setting.Private[map[string][]string](settings, "seenModels", nil),
		refusedBefore:   setting.Private[map[string]refusedSignIn](settings, "refusedSignIns", nil),

		held: map[string]account{}, refused: map[string]error{}, shown: map[string]spec{},
		readings: map[string]*reading{}, doubted: map[string]bool{}, heard: map[string]bool{},
	}
}

// Close ends the readings in the background, and drops the idle connections.
func (s *Service) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.reading.Wait()
	s.transport.CloseIdleConnections()
}

// SecretVariables lists the environment variables that hold the app's sign-ins. Commands must not inherit them.
func (s *Service) SecretVariables() []string {
	var names []string
	for _, src := range builtIn() {
		if src.KeyVariable != "" {
			names = append(names, src.KeyVariable)
		}
	}
	entries, _ := s.piProviders() // A broken file names no variable, and is reported where it is listed.
	for _, entry := range entries {
		names = append(names, entry.APIKey.Variables()...)
		for _, header := range entry.Headers {
			names = append(names, header.Variables()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// report tells the owner of a problem with one of Pi's files, once for as long as it lasts. err may be nil.
func (s *Service) report(file string, err error) {
	s.options.Notices.Track("pi/"+file, sentence(err))
}

func (s *Service) tell(message string) {
	s.options.Notices.Post(notice.Notice{Level: notice.Info, Message: message})
}

func sentence(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
