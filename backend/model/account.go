package model

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"sidepocket/backend/fault"
	"sidepocket/backend/model/wire"
)

// account is what may be known of a sign-in without opening the keychain.
type account struct {
	// Plan is true when the secret is a ChatGPT token, not an API key. Models then lists what the plan offers.
	Plan   bool        `json:"plan,omitempty"`
	Models []planModel `json:"models,omitempty"`
}

// account returns a provider's sign-in and where it is kept: "memory", "keychain", or "" when there is none.
func (s *Service) account(id string) (account, string) {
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

// outsideKey returns a key that the app does not keep, and where it is from.
func (s *Service) outsideKey(src source) (key, from string) {
	if src.Origin == fromHosted && !src.paired {
		if key := strings.TrimSpace(s.getenv(src.KeyVariable)); key != "" {
			return key, "environment"
		}
	}
	switch key := src.fileKey.Resolve(s.getenv); {
	case key == "":
		return "", ""
	case len(src.fileKey.Variables()) > 0:
		return key, "environment"
	default:
		return key, "file"
	}
}

func (s *Service) keySource(src source) string {
	if _, kept := s.account(src.ID); kept != "" {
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

func signedOut(src source) error {
	return fault.New(fault.SignIn, "You are not signed in to %s.", src.Name).Fix("%s", signInRemedy(src))
}

// secret returns what signs in to src, which is "" for a server that needs nothing.
func (s *Service) secret(ctx context.Context, src source) (string, error) {
	outside, _ := s.outsideKey(src)
	if signedIn, kept := s.account(src.ID); kept != "" {
		// A key in the environment stands in where the keychain is out of reach, as over SSH, but never for a plan: it would cost money.
		secret, err := s.keychain.Get(ctx, src.ID)
		if secret != "" || (err != nil && (outside == "" || signedIn.Plan)) {
			return secret, err
		}
		if signedIn.Plan {
			outside = ""
		}
	}
	if outside == "" && src.needsKey {
		return "", signedOut(src)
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
	key, err = s.planKey(ctx, src)
	return s.planSource(src), key, err
}

// remember notes whether a provider took its sign-in, for Providers and Problem to show.
func (s *Service) remember(id string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if refused := fault.KindOf(err) == fault.SignIn; (refused || err == nil) && refused != (s.refused[id] != nil) {
		s.refused[id] = err
		s.events.Publish(ProvidersChanged{})
	}
}

func (s *Service) refusal(id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refused[id]
}

// SignIn checks a key with its provider and then keeps it: in the keychain, or with untilQuit in memory.
func (s *Service) SignIn(ctx context.Context, provider, key string, untilQuit bool) error {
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
	if err := s.check(ctx, src, key); err != nil {
		if fault.KindOf(err) == fault.SignIn {
			return fault.New(fault.SignIn, "%s refused this key.", src.Name).Fix("Check that you copied all of it and that it is still active, or make a new one.")
		}
		return err
	}
	if err := s.keep(ctx, src.ID, key, account{}, untilQuit); err != nil {
		return err
	}
	return s.adopt(ctx, s.offer(ctx, src))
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

// check asks the provider whether it takes key, with a request that costs nothing.
func (s *Service) check(ctx context.Context, src source, key string) error {
	if src.broken != nil {
		return src.broken
	}
	endpoint := s.endpoint(src, src.api, key)
	endpoint.Patience = checkPatience
	_, err := endpoint.Get(ctx, checkPath(src))
	status, _ := errors.AsType[wire.StatusError](err)
	switch {
	case status == 403 && strings.Contains(err.Error(), "api.model.read"), fault.KindOf(err) == fault.Quota:
		return nil // OpenAI knows a restricted key that may not list models, and an empty account has a good key.
	case status == 403:
		return fault.New(fault.SignIn, "%s does not allow this key.", src.Name).Fix("%s", signInRemedy(src))
	case (status == 404 || status == 405) && src.Origin == fromPi:
		return nil // Not every server lists its models.
	}
	return err
}

func (s *Service) keep(ctx context.Context, id, secret string, signedIn account, untilQuit bool) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if untilQuit {
		s.keychain.Hold(id, secret)
	} else {
		if err := s.keychain.Set(ctx, id, secret); err != nil {
			return err
		}
		stored := s.stored.Get()
		if stored == nil {
			stored = map[string]account{}
		}
		stored[id] = signedIn
		if err := s.stored.Set(stored); err != nil {
			return err
		}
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

// SignOut forgets a provider's sign-in. It fails for one that comes from the environment or from models.json.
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
	s.revokePlan(ctx, src)
	return s.forget(ctx, src.ID)
}

// forget removes a sign-in. The caller holds changing.
func (s *Service) forget(ctx context.Context, id string) error {
	defer s.events.Publish(ProvidersChanged{})
	stored := s.stored.Get()
	if _, isStored := stored[id]; isStored {
		if err := s.keychain.Delete(ctx, id); err != nil {
			return err
		}
		delete(stored, id)
		if err := s.stored.Set(stored); err != nil {
			return err
		}
	}
	s.keychain.Hold(id, "")
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.held, id)
	delete(s.refused, id)
	return nil
}
