package model

import (
	"context"
	"slices"
	"strings"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/core/model/wire"
)

// Difference is a variable by which another process would reach a provider otherwise than this one does.
type Difference struct {
	Variable, Provider string
	// Address is true when it moves the provider, and SignedIn when this process can use the provider.
	Address, SignedIn bool
}

// Differences compares another process's environment with this one's. It leaves out what would have no effect,
// such as a key where a kept one wins, or another spelling of the same address.
func (s *Service) Differences(getenv func(string) string) (differences []Difference) {
	for _, configured := range s.configured() {
		ours, theirs := configured, configured
		applyAddress(&ours, s.options.Getenv)
		applyAddress(&theirs, getenv)
		add := func(name string) {
			difference := Difference{Variable: name, Provider: ours.ID, Address: name == ours.urlVariable, SignedIn: s.signedIn(ours)}
			if strings.TrimSpace(getenv(name)) != strings.TrimSpace(s.options.Getenv(name)) && !slices.Contains(differences, difference) {
				differences = append(differences, difference)
			}
		}
		if ours.place() != theirs.place() {
			add(ours.urlVariable)
		}
		for _, name := range s.signInVariables(ours) {
			add(name)
		}
	}
	return differences
}

// place is the same for two addresses of one server.
func (src source) place() string {
	if wire.Local(src.BaseURL) {
		return strings.Replace(src.keyAddress(), "//localhost", "//127.0.0.1", 1)
	}
	return src.keyAddress()
}

// signInVariables lists those whose values would go with a request to src.
func (s *Service) signInVariables(src source) (names []string) {
	if _, kept := s.account(src); kept == "" {
		if names = src.fileKey.Variables(); src.Origin == fromHosted && !src.paired {
			names = append(names, src.KeyVariable)
		}
		if src.ID == anthropicID && !src.paired {
			names = append(names, workspaceVariable)
		}
	}
	for _, value := range src.headers {
		names = append(names, value.Variables()...)
	}
	return names
}

// ProvidersFor lists the providers whose set-up decides what serves a model's name, or for "" the default model.
func (s *Service) ProvidersFor(ctx context.Context, name string) []string {
	ids := lists.Map(s.sources(), func(src source) string { return src.ID })
	if name == "" {
		name, _ = s.chosen(ctx) // One that cannot be read leaves every provider in question.
	}
	if name == "" { // The first that is ready serves, so each before it counts.
		usual, _ := s.usual(ctx)
		provider, _, _ := strings.Cut(usual, "/")
		if at := slices.Index(ids, provider); at >= 0 {
			return ids[:at+1]
		}
	} else if src, _, _ := s.find(ctx, name); src.ID != "" {
		return []string{src.ID}
	}
	return ids
}
