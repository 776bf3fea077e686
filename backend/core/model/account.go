package model

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/core/model/catalog"
)

// account is what may be known of a sign-in without opening the keychain.
type account struct {
	// Plan is true when the secret is a ChatGPT token, not an API key. Client then names its account.
	Plan   bool   `json:"plan,omitempty"`
	Client string `json:"client,omitempty"`
	// Models is the list of a plan from version 0.1.0, which has no Client.
	Models []catalog.Model `json:"models,omitempty"`
	// Workspace goes with an Anthropic key that belongs to no single one.
	Workspace string `json:"workspace,omitempty"`
	// Address is where the key was given for. It is "" for one from version 0.1.0, until that is first used.
	Address string `json:"address,omitempty"`
}

// name is the sign-in's account in the keychain, which other data folders share.
func (a account) name(id string) string {
	if a.Client != "" {
		return "chatgpt:" + a.Client
	}
	if slices.Contains(builtInIDs(), id) {
		return id
	}
	return "provider:" + id + "/" + a.Address
}

// keyAddress leaves out the API's version, which people write or not.
func (src source) keyAddress() string {
	return strings.TrimSuffix(strings.TrimSuffix(src.BaseURL, "/v1"), "/v1beta")
}

// anyAccount returns a provider's sign-in and where it is kept: "memory", "keychain", or "" when there is none.
func (s *Service) anyAccount(id string) (account, string) {
	s.mu.Lock()
	held, isHeld := s.held[id]
	s.mu.Unlock()
	if isHeld {
		return held, "memory"
	}
	if stored, isStored := s.stored.Get()[id]; isStored {
		return stored, "keychain"
	}
	return account{}, ""
}

// account is anyAccount for the address that src has now. A plan's requests have an address of their own.
func (s *Service) account(src source) (account, string) {
	if signedIn, kept := s.anyAccount(src.ID); signedIn.Plan || signedIn.Address == "" || signedIn.Address == src.keyAddress() {
		return signedIn, kept
	}
	return account{}, ""
}

// moved explains why the sign-in of a provider that counts as signed out is not used. It is nil when there is none.
func (s *Service) moved(src source) error {
	signedIn, kept := s.anyAccount(src.ID)
	if kept == "" {
		return nil
	}
	return fault.New(fault.SignIn, "Your key for %s was given for %s, so it is not sent to %s.", src.Name, signedIn.Address, src.keyAddress()).
		Fix("%s", signInRemedy(src))
}

// keptSecret reads a sign-in, and ties one that has no address yet to src's.
func (s *Service) keptSecret(ctx context.Context, src source, signedIn account) (string, error) {
	if signedIn.Address == "" && !signedIn.Plan {
		signedIn.Address = src.keyAddress()
		if err := s.tie(src.ID, signedIn); err != nil {
			return "", err
		}
	}
	return s.options.Keychain.Get(ctx, signedIn.name(src.ID))
}

func (s *Service) tie(id string, signedIn account) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if now, isStored := s.stored.Get()[id]; !isStored || now.Address != "" {
		return nil // A sign-in or a sign-out came first.
	}
	return setting.Put(s.stored, id, signedIn)
}

// outsideKey returns a key that the app does not keep, and where it is from.
func (s *Service) outsideKey(src source) (key, from string) {
	if src.Origin == fromHosted && !src.paired {
		if key := strings.TrimSpace(s.options.Getenv(src.KeyVariable)); key != "" {
			return key, "environment"
		}
	}
	switch key := src.fileKey.Resolve(s.options.Getenv); {
	case key == "":
		return "", ""
	case len(src.fileKey.Variables()) > 0:
		return key, "environment"
	default:
		return key, "file"
	}
}

func (s *Service) keySource(src source) string {
	if _, kept := s.account(src); kept != "" {
		return kept
	}
	_, from := s.outsideKey(src)
	return from
}

func (s *Service) signedIn(src source) bool { return !src.needsKey || s.keySource(src) != "" }

func signInRemedy(src source) string {
	if src.ID == ollamaID {
		return "Run `ollama signin`."
	}
	return "Sign in under Menu → Providers, or run `sidepocket signin " + src.ID + "`."
}

func (s *Service) signedOut(src source) error {
	if err := s.moved(src); err != nil {
		return err
	}
	return fault.New(fault.SignIn, "You are not signed in to %s.", src.Name).Fix("%s", signInRemedy(src))
}

// secret returns what signs in to src, which is "" for a server that needs nothing.
func (s *Service) secret(ctx context.Context, src source) (string, error) {
	outside, _ := s.outsideKey(src)
	if signedIn, kept := s.account(src); kept != "" {
		// A key in the environment stands in where the keychain is out of reach, as over SSH, but never for a plan: it would cost money.
		secret, err := s.keptSecret(ctx, src, signedIn)
		if secret != "" || (err != nil && (outside == "" || signedIn.Plan)) {
			return secret, err
		}
		if signedIn.Plan {
			outside = ""
		}
	}
	if outside == "" && src.needsKey {
		return "", s.signedOut(src)
	}
	return outside, nil
}

// access returns the key to send with a request now, and the source as that key may reach it.
func (s *Service) access(ctx context.Context, src source) (source, string, error) {
	key, err := s.secret(ctx, src)
	// The secret itself tells, since the record of a sign-in is written after it.
	if err != nil || src.ID != openAIID || !strings.HasPrefix(key, "{") {
		return src, key, err
	}
	signedIn, _ := s.account(src)
	key, err = s.planKey(ctx, src, signedIn)
	return s.planSource(src), key, err
}

// remember notes whether a provider took its sign-in, for Providers and Problem to show.
// One that does not know a model has its list read again.
func (s *Service) remember(id string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.heard[id] = true; fault.KindOf(err) == fault.NoModel {
		s.doubted[id] = true
	}
	if refused := fault.KindOf(err) == fault.SignIn; (refused || err == nil) && refused != (s.refused[id] != nil) {
		s.refused[id] = err
		s.options.Events.Publish(ProvidersChanged{})
	}
}

func (s *Service) refusal(id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refused[id]
}

// SignIn checks a key with its provider and then keeps it: in the keychain, or with untilQuit in memory.
// workspace is for an Anthropic key that needs one, and otherwise "".
func (s *Service) SignIn(ctx context.Context, provider, key, workspace string, untilQuit bool) error {
	src, err := s.source(provider)
	if err != nil {
		return err
	}
	if src.ID == ollamaID {
		return fault.New(fault.Invalid, "Ollama needs no sign-in.").Fix(startOllama)
	}
	if key, err = cleanKey(key); err != nil {
		return err
	}
	if key == "" {
		return fault.New(fault.Invalid, "The key is empty.").Fix("Paste the API key for %s.", src.Name)
	}
	if src.workspace, err = cleanWorkspace(src, workspace); err != nil {
		return err
	}
	if src.planned {
		src.planned, src.unlisted = false, nil
	}
	if err = s.check(ctx, src, key); err == nil {
		err = s.checkEntered(ctx, src, key)
	}
	if fault.KindOf(err) == fault.SignIn && !errors.Is(err, errWorkspace) {
		return refusedKey(src)
	}
	if err != nil {
		return err
	}
	if err := s.keep(ctx, src, key, account{Workspace: src.workspace}, untilQuit); err != nil {
		return err
	}
	if s.mayFetch(src) {
		_ = s.relist(ctx, src) // A good key may be barred from the list, and what is known then stands in.
	}
	return s.welcome(ctx, src)
}

// cleanKey removes what comes along when a key is pasted.
func cleanKey(key string) (string, error) {
	key = strings.TrimPrefix(strings.TrimFunc(key, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '"' || r == '\''
	}), "Bearer ")
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fault.New(fault.Invalid, "The key has a space, a line break or an unusual character in it.").Fix("Copy it again, by itself.")
	}
	return key, nil
}

// keep makes a sign-in the one in use. secret is "" for a ChatGPT account whose token is in the keychain already.
func (s *Service) keep(ctx context.Context, src source, secret string, signedIn account, untilQuit bool) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	id := src.ID
	if signedIn.Address = src.keyAddress(); untilQuit {
		s.options.Keychain.Hold(signedIn.name(id), secret)
	} else if err := s.store(ctx, id, secret, signedIn); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.refused, id)
	delete(s.held, id)
	if untilQuit {
		s.held[id] = signedIn
	}
	return nil
}

// store replaces a provider's sign-in in the keychain. The caller holds changing.
func (s *Service) store(ctx context.Context, id, secret string, signedIn account) error {
	if secret != "" {
		if err := s.options.Keychain.Set(ctx, signedIn.name(id), secret); err != nil {
			return err
		}
	}
	earlier, replaces := s.stored.Get()[id]
	// A ChatGPT account stays signed in, to be chosen again.
	if err := setting.Put(s.stored, id, signedIn); err != nil || !replaces || earlier.Client != "" || earlier.name(id) == signedIn.name(id) {
		return err
	}
	return s.options.Keychain.Delete(ctx, earlier.name(id))
}

// SignOut forgets a provider's sign-in, and for OpenAI every ChatGPT account's. It fails for one that comes from the environment or from models.json.
func (s *Service) SignOut(ctx context.Context, provider string) error {
	src, err := s.source(provider)
	if err != nil {
		return err
	}
	switch s.keySource(src) {
	case "environment":
		return fault.New(fault.Invalid, "The key for %s comes from the environment.", src.Name).Fix("Unset %s, then start Sidepocket again.", src.KeyVariable)
	case "file":
		return fault.New(fault.Invalid, "The key for %s comes from Pi's models.json.", src.Name).Fix("Remove it there.")
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	if src.ID == openAIID {
		if err := s.endPlans(ctx, src); err != nil {
			return err
		}
	}
	return s.forget(ctx, src.ID)
}

// forget removes a sign-in. The caller holds changing.
func (s *Service) forget(ctx context.Context, id string) error {
	defer s.options.Events.Publish(ProvidersChanged{})
	stored := s.stored.Get()
	if signedIn, isStored := stored[id]; isStored {
		if err := s.options.Keychain.Delete(ctx, signedIn.name(id)); err != nil {
			return err
		}
		delete(stored, id)
		if err := s.stored.Set(stored); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.options.Keychain.Hold(s.held[id].name(id), "")
	delete(s.held, id)
	delete(s.refused, id)
	return nil
}
