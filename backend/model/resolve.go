package model

import (
	"context"
	"slices"
	"strings"

	"sidepocket/backend/agent"
	"sidepocket/backend/fault"
	"sidepocket/backend/safetext"
)

const chooseModel = "Choose a model in the window, or see `sidepocket models`."

// named reports whether a person means this model by id. Ollama's default tag may be left out.
func (m spec) named(id string) bool {
	return m.id == id || (m.Provider == ollamaID && m.id == id+":latest")
}

// Resolve returns the model named by provider/modelId or by a bare id, or says at once why it cannot be used.
func (s *Service) Resolve(ctx context.Context, name string) (agent.Model, error) {
	src, m, err := s.find(ctx, name)
	if err != nil {
		return nil, err
	}
	// A locked keychain must show now, while the person's message is still in the composer.
	secret, err := s.secret(ctx, src)
	if err != nil {
		return nil, err
	}
	return &connected{service: s, source: src, spec: s.asLoaded(ctx, src, secret, m)}, nil
}

// find looks a model up without opening the keychain.
func (s *Service) find(ctx context.Context, name string) (source, spec, error) {
	if name = strings.TrimSpace(name); name == "" {
		return source{}, spec{}, fault.New(fault.NoModel, "No model is chosen.").
			Fix("Sign in or start Ollama under Menu → Providers, or run `sidepocket signin PROVIDER`.")
	}
	sources := s.sources()
	provider, id, qualified := strings.Cut(name, "/")
	var problem error
	if index := slices.IndexFunc(sources, func(src source) bool { return src.ID == provider }); qualified && index >= 0 {
		m, err := s.findIn(ctx, sources[index], id)
		// With a provider named, another one that happens to have this id is not what was asked for.
		return sources[index], m, err
	}
	for _, src := range sources {
		models, _ := s.list(ctx, src) // A provider that cannot list its models does not have this one.
		index := slices.IndexFunc(models, func(m spec) bool { return m.named(name) })
		if index < 0 {
			continue
		}
		err := s.admit(src, models[index])
		if err == nil {
			return src, models[index], nil
		}
		if problem == nil {
			problem = err
		}
	}
	if last := sources[len(sources)-1]; problem == nil && last.Origin == fromPi && last.BaseURL == "" {
		problem = last.broken // The model may well be in the file that cannot be read.
	}
	if problem == nil {
		problem = fault.New(fault.NoModel, "There is no model %s.", safetext.Quoted(name, safetext.DefaultMax)).Fix(chooseModel)
	}
	return source{}, spec{}, problem
}

func (s *Service) findIn(ctx context.Context, src source, id string) (spec, error) {
	models, err := s.list(ctx, src)
	if err != nil {
		return spec{}, err
	}
	if index := slices.IndexFunc(models, func(m spec) bool { return m.named(id) }); index >= 0 {
		return models[index], s.admit(src, models[index])
	}
	unknown := fault.New(fault.NoModel, "%s has no model %s.", src.Name, safetext.Quoted(id, safetext.DefaultMax))
	if src.ID == ollamaID {
		return spec{}, unknown.Fix("Download it under Menu → Providers, or with `ollama pull`.")
	}
	return spec{}, unknown.Fix(chooseModel)
}

func (s *Service) admit(src source, m spec) error {
	if !s.allowed(m) {
		return notLocal(m.Ref)
	}
	if !s.signedIn(src) {
		return signedOut(src)
	}
	return nil
}

// Problem says why a model cannot be used now, or returns "". With fresh, it first asks the provider about the sign-in.
func (s *Service) Problem(ctx context.Context, ref string, fresh bool) string {
	src, _, err := s.find(ctx, ref)
	if err != nil {
		return err.Error()
	}
	if !fresh || src.ID == ollamaID {
		return sentence(s.refusal(src.ID))
	}
	src, key, err := s.access(ctx, src)
	if err == nil {
		err = s.check(ctx, src, key)
	}
	s.remember(src.ID, err)
	return sentence(err)
}
