package model

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
)

// PiKeys lists the providers that are not signed in here and have an API key in Pi's auth.json.
func (s *Service) PiKeys(context.Context) []string {
	keys, err := s.importable()
	s.report("auth.json", err)
	return append([]string{}, slices.Sorted(maps.Keys(keys))...)
}

func (s *Service) importable() (map[string]string, error) {
	values, err := s.pi.Keys()
	keys := map[string]string{}
	for _, src := range s.sources() {
		// An added server that shares a name with one of Pi's providers may be somewhere else entirely.
		if _, kept := s.account(src); kept != "" || (src.Origin != fromHosted && src.Origin != fromPi) {
			continue
		}
		if key := values[src.ID].Resolve(s.options.Getenv); key != "" {
			keys[src.ID] = key
		}
	}
	return keys, err
}

// ImportPiKeys signs in with each key of PiKeys, and returns the providers for which that worked, even with an error for the rest.
func (s *Service) ImportPiKeys(ctx context.Context) ([]string, error) {
	keys, err := s.importable()
	imported := []string{}
	for _, id := range slices.Sorted(maps.Keys(keys)) {
		failure := s.SignIn(ctx, id, keys[id], "", false)
		if failure == nil {
			imported = append(imported, id)
		}
		if err = errors.Join(err, failure); fault.KindOf(failure) == fault.Keychain {
			break // The rest would meet the same keychain.
		}
	}
	return imported, err
}

// PiSkillPaths returns the `skills` list of Pi's settings.json, with ~ expanded and relative paths taken from Pi's folder.
func (s *Service) PiSkillPaths() ([]string, error) {
	entries, err := s.pi.Skills()
	var paths []string
	for _, path := range entries {
		// Pi marks what it leaves out with ! or -, and what it forces in with +. A pattern only selects among the rest.
		if path = strings.TrimPrefix(strings.TrimSpace(path), "+"); path == "" || path[0] == '!' || path[0] == '-' || strings.ContainsAny(path, "*?") {
			continue
		}
		if path = folder.ExpandHome(s.options.Getenv, path); !filepath.IsAbs(path) {
			path = filepath.Join(string(s.pi), path)
		}
		paths = append(paths, path)
	}
	return paths, err
}
