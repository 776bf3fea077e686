// Package setting keeps typed settings in the database. The package that uses a setting defines it.
package setting

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
	"sidepocket/backend/base/textfile"
)

// Changed is published after a setting is stored.
type Changed struct {
	Key string `json:"key"`
}

// EventName implements event.Event.
func (Changed) EventName() string { return "setting" }

// Store holds every setting.
type Store struct {
	db     *store.DB
	events *event.Bus

	// writing orders writes. mu is not held during one, since a transaction that it waits for may read a setting.
	writing sync.Mutex

	mu      sync.Mutex // guards stored and defined
	stored  map[string]json.RawMessage
	defined map[string]untyped
}

// untyped is a Value as `config get` and `config set` see it.
type untyped interface {
	current() any
	setText(text string) error
}

// Open loads the stored settings.
func Open(ctx context.Context, db *store.DB, events *event.Bus) (*Store, error) {
	s := &Store{db: db, events: events, stored: map[string]json.RawMessage{}, defined: map[string]untyped{}}
	rows, err := store.All(ctx, db, func(row store.Row) (pair [2]string, err error) {
		err = row.Scan(&pair[0], &pair[1])
		return pair, err
	}, `SELECT key, value FROM settings`)
	for _, pair := range rows {
		s.stored[pair[0]] = json.RawMessage(pair[1])
	}
	return s, err
}

// All returns every defined setting by key.
func (s *Store) All() map[string]any {
	s.mu.Lock()
	defined := maps.Clone(s.defined)
	s.mu.Unlock()
	all := map[string]any{}
	for key, value := range defined {
		all[key] = value.current()
	}
	return all
}

// Get returns the value of one defined setting.
func (s *Store) Get(key string) (any, error) {
	value, err := s.find(key)
	if err != nil {
		return nil, err
	}
	return value.current(), nil
}

// Set stores text, which is JSON or a bare word. An unknown key or a wrong type is refused.
func (s *Store) Set(key, text string) error {
	value, err := s.find(key)
	if err != nil {
		return err
	}
	return value.setText(text)
}

func (s *Store) find(key string) (untyped, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if value, ok := s.defined[key]; ok {
		return value, nil
	}
	return nil, fault.New(fault.Invalid, "There is no setting %q.", key).
		Fix("The settings are: %s.", strings.Join(slices.Sorted(maps.Keys(s.defined)), ", "))
}

func (s *Store) read(key string) json.RawMessage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stored[key]
}

// Value is one setting.
type Value[T any] struct {
	store    *Store
	key      string
	fallback T
	check    func(T) error
}

// Define declares a setting that people may read and change. check may be nil.
func Define[T any](s *Store, key string, fallback T, check func(T) error) *Value[T] {
	value := &Value[T]{store: s, key: key, fallback: fallback, check: check}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.defined[key] = value
	return value
}

// Private declares a value that the app remembers for itself, and `config` does not show.
func Private[T any](s *Store, key string, fallback T) *Value[T] {
	return &Value[T]{store: s, key: key, fallback: fallback}
}

// Get returns the stored value, else the default.
func (v *Value[T]) Get() T {
	var value T
	if json.Unmarshal(v.store.read(v.key), &value) != nil {
		return v.fallback
	}
	return value
}

// Set checks and stores value.
func (v *Value[T]) Set(value T) error {
	if v.check != nil {
		if err := v.check(value); err != nil {
			return err
		}
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	s := v.store
	s.writing.Lock()
	defer s.writing.Unlock()
	if slices.Equal(s.read(v.key), encoded) {
		return nil
	}
	if err := s.db.Exec(`INSERT OR REPLACE INTO settings (key, value) VALUES (?, ?)`, v.key, string(encoded)); err != nil {
		return err
	}
	s.mu.Lock()
	s.stored[v.key] = encoded
	s.mu.Unlock()
	s.events.Publish(Changed{Key: v.key})
	return nil
}

// Clear forgets the stored value.
func (v *Value[T]) Clear() error {
	s := v.store
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.db.Exec(`DELETE FROM settings WHERE key = ?`, v.key); err != nil {
		return err
	}
	s.mu.Lock()
	delete(s.stored, v.key)
	s.mu.Unlock()
	s.events.Publish(Changed{Key: v.key})
	return nil
}

func (v *Value[T]) current() any { return v.Get() }

func (v *Value[T]) setText(text string) error {
	var value T
	if strings.TrimSpace(text) == "null" {
		return v.Set(v.fallback)
	}
	if json.Unmarshal([]byte(text), &value) == nil {
		return v.Set(value)
	}
	if word, ok := any(text).(T); ok {
		return v.Set(word)
	}
	example, _ := json.Marshal(v.fallback) // Defaults are plain data.
	wrong := fault.New(fault.Invalid, "The setting %s must be %s, and %q is not.", v.key, textfile.Expected(reflect.TypeFor[T]()), text)
	if kind := reflect.TypeFor[T]().Kind(); kind == reflect.Int || kind == reflect.Bool {
		return wrong.Fix("Give one such as %s, which is the default.", example)
	}
	return wrong.Fix("Write it as JSON; the default is %s.", example)
}

// OneOf makes the check for a setting with a fixed list of values.
func OneOf(choices ...string) func(string) error {
	return func(value string) error {
		if slices.Contains(choices, value) {
			return nil
		}
		return fault.New(fault.Invalid, "%q is not a value of that setting.", value).Fix("Use one of: %s.", strings.Join(choices, ", "))
	}
}

// Between is a check that allows least to most. refusal is a sentence with a %d for the number that was given.
func Between(least, most int, refusal string) func(int) error {
	return func(value int) error {
		if value < least || value > most {
			return fault.New(fault.Invalid, refusal, value).Fix("Use a number from %d to %d.", least, most)
		}
		return nil
	}
}

// Put sets one key of a setting that is a map. Callers order their changes themselves.
func Put[K comparable, V any](v *Value[map[K]V], key K, value V) error {
	all := map[K]V{}
	maps.Copy(all, v.Get())
	all[key] = value
	return v.Set(all)
}
