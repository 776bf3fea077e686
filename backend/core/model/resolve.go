package model

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
)

const chooseModel = "Choose a model in the window, or see `sidepocket models`."

// errUnlisted marks the fault for a model that is in no list.
var errUnlisted = errors.New("the model is not listed")

// named reports whether a person means this model by id. Ollama's default tag may be left out.
func (m spec) named(id string) bool {
	return m.id == id || (m.Provider == ollamaID && m.id == id+":latest")
}

// Resolve returns the model named by provider/modelId or by a bare id, or says at once why it cannot be used.
func (s *Service) Resolve(ctx context.Context, name string) (agent.Model, error) {
	src, m, err := s.findOrSeek(ctx, name)
	if err != nil {
		return nil, err
	}
	// A locked keychain must show now, while the person's message is still in the composer.
	secret, err := s.secret(ctx, src)
	if err != nil {
		return nil, err
	}
	if s.freshen(ctx, src, m) {
		if m, err = s.findIn(ctx, src, m.id); err != nil {
			return nil, err
		}
	}
	m.Compact = s.compact(ctx, src, secret, m)
	return s.connect(src, s.asLoaded(ctx, src, secret, m)), nil
}

// findOrSeek is find, but asks for today's list before it calls a model unknown.
func (s *Service) findOrSeek(ctx context.Context, name string) (source, spec, error) {
	src, m, err := s.find(ctx, name)
	if !errors.Is(err, errUnlisted) {
		return src, m, err
	}
	if failure := s.seek(ctx, src); failure != nil && src.ID != "" {
		return src, m, because(safetext.Quoted(name, safetext.DefaultMax)+" is not in the list of models, which could not be read again.", failure)
	}
	return s.find(ctx, name)
}

// find looks a model up without opening the keychain.
func (s *Service) find(ctx context.Context, name string) (source, spec, error) {
	if name = strings.TrimSpace(name); name == "" {
		_, err := s.usual(ctx) // Default gives no model when it meets a problem.
		return source{}, spec{}, cmp.Or(err, error(fault.New(fault.NoModel, "No model is chosen.").
			Fix("Sign in or start Ollama under Menu → Providers, or run `sidepocket signin PROVIDER`.")))
	}
	sources := s.sources()
	provider, id, qualified := strings.Cut(name, "/")
	// With a provider named, another one that has the whole name as an id, as OpenRouter may, is not what was asked for.
	if index := slices.IndexFunc(sources, func(src source) bool { return src.ID == provider }); qualified && index >= 0 {
		m, err := s.findIn(ctx, sources[index], id)
		return sources[index], m, err
	}
	if last := sources[len(sources)-1]; last.ID == unreadableID && (s.pi.Mentions(`"`+provider+`":`) || s.pi.Mentions(`"`+name+`"`)) {
		return source{}, spec{}, last.broken
	}
	if _, known := s.seen.Get()[provider]; qualified && known {
		return source{}, spec{}, gone(provider)
	}
	src, err := s.holder(ctx, sources, name)
	if err != nil {
		return source{}, spec{}, err
	}
	m, err := s.findIn(ctx, src, name)
	return src, m, err
}

// holder says whose model a bare id is. A provider that is off, or that the person set up and is signed out of, still holds its ids.
func (s *Service) holder(ctx context.Context, sources []source, id string) (source, error) {
	var holders []source
	var refs []string
	var problem error
	for _, src := range sources {
		models, err := s.list(ctx, src)
		index := slices.IndexFunc(models, func(m spec) bool { return m.named(id) })
		switch {
		case index < 0 && (err == nil || !s.had(src, id)):
		case index >= 0 && (!s.allowed(models[index]) || (src.Origin == fromHosted && !s.signedIn(src))):
			problem = cmp.Or(problem, s.admit(src, models[index]))
		case len(holders) == 0 && index >= 0 && models[index].Local:
			return src, nil // Nothing leaves this computer, so there is no need to ask.
		default:
			holders, refs = append(holders, src), append(refs, src.ID+"/"+id)
		}
	}
	switch last := sources[len(sources)-1]; {
	case len(holders) == 1:
		return holders[0], nil
	case len(holders) > 1:
		_, off := s.list(ctx, holders[0])
		return source{}, cmp.Or(off, error(fault.New(fault.NoModel, "More than one provider has %s.", safetext.Quoted(id, safetext.DefaultMax)).
			Fix("Name one: %s.", strings.Join(refs, " or "))))
	case problem == nil && last.ID == unreadableID:
		problem = last.broken // The model may well be in the file that cannot be read.
	}
	return source{}, cmp.Or(problem, error(fault.New(fault.NoModel, "There is no model %s.", safetext.Quoted(id, safetext.DefaultMax)).Fix(chooseModel).Wrap(errUnlisted)))
}

func (s *Service) findIn(ctx context.Context, src source, id string) (spec, error) {
	models, err := s.list(ctx, src)
	if err != nil {
		return spec{}, err
	}
	if index := slices.IndexFunc(models, func(m spec) bool { return m.named(id) }); index >= 0 {
		return models[index], s.admit(src, models[index])
	}
	if src.ID == ollamaID {
		return spec{}, fault.New(fault.NoModel, "%s has no model %s.", src.Name, safetext.Quoted(id, safetext.DefaultMax)).
			Fix("Download it under Menu → Providers, or with `ollama pull`.")
	}
	remedy := chooseModel
	if other := s.first(models); other != "" && s.defaultModel.Get() == src.ID+"/"+id {
		remedy = "Choose another model in the window, or change the default: `sidepocket config set defaultModel " + other + "`."
	} else if other != "" {
		remedy = "Choose another, such as " + other + ", in the window or from `sidepocket models`."
	}
	return spec{}, fault.New(fault.NoModel, "%s has no model %s, or no longer offers it.", src.Name, safetext.Quoted(id, safetext.DefaultMax)).
		Fix("%s", remedy).Wrap(errUnlisted)
}

func (s *Service) admit(src source, m spec) error {
	if !s.allowed(m) {
		return notLocal(m.Ref)
	}
	if !s.signedIn(src) {
		return s.signedOut(src)
	}
	return nil
}

// Problem says why a model cannot be used now, or returns "". With fresh, it first asks the provider about the sign-in.
func (s *Service) Problem(ctx context.Context, ref string, fresh bool) string {
	find := s.find
	if fresh {
		find = s.findOrSeek
	}
	src, _, err := find(ctx, ref)
	if err != nil {
		return err.Error()
	}
	if !fresh || src.ID == ollamaID {
		return sentence(s.refusal(src.ID))
	}
	src, key, err := s.access(ctx, src)
	if err == nil {
		if err = s.check(ctx, src, key); err != nil { // A server may list its models to any key.
			s.keepVerdict(src.ID, key, err)
		}
	}
	s.remember(src.ID, err)
	return sentence(err)
}
