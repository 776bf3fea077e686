package mcpclient

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
)

// Add keeps a server from the form.
func (s *Service) Add(ctx context.Context, config Config) error {
	return s.add(ctx, []Config{s.withEnvironment(config)})
}

func (s *Service) withEnvironment(config Config) Config {
	config, _ = config.filled(Origin{Getenv: s.Getenv}.value) // admit names what is missing.
	return config
}

// add keeps all of the servers or none, and connects to each in the background to read its tools.
func (s *Service) add(ctx context.Context, configs []Config) (err error) {
	s.editing.Lock()
	defer s.editing.Unlock()
	if configs, err = s.admit(0, configs); err != nil {
		return err
	}
	var added []*server
	defer func() {
		for i := 0; err != nil && i < len(added); i++ {
			_ = s.Keychain.Delete(context.WithoutCancel(ctx), added[i].account) // The first failure is the one to tell.
		}
	}()
	for _, config := range configs {
		// A question may have been answered after an earlier server of this name had gone.
		if err := s.Revoke(config.Name); err != nil {
			return err
		}
		srv := &server{name: config.Name, account: "mcp:" + rand.Text(), place: config.expanded().place(), remote: config.URL != "", enabled: !config.Disabled}
		srv.tokens = s.tokensOf(srv.account)
		if err := s.keep(ctx, srv.account, config); err != nil {
			return err
		}
		added = append(added, srv)
	}
	if err := s.DB.Write(func(tx *sql.Tx) error {
		for _, srv := range added {
			if err := tx.QueryRow(`INSERT INTO mcp_servers (name, account, remote, place, enabled) VALUES (?, ?, ?, ?, ?) RETURNING id`,
				srv.name, srv.account, srv.remote, srv.place, srv.enabled).Scan(&srv.id); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.servers = append(s.servers, added...)
	for _, srv := range added {
		s.restart(srv)
	}
	return nil
}

// admit checks configs that are to join the servers, in the place of the one with the id replaced.
func (s *Service) admit(replaced int64, configs []Config) (checked []Config, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for _, srv := range s.servers {
		if srv.id != replaced {
			names = append(names, srv.name)
		}
	}
	if len(names)+len(configs) > maxServers {
		return nil, fault.New(fault.Invalid, "There can be at most %d MCP servers.", maxServers).Fix("Remove some that you do not use.")
	}
	for _, config := range configs {
		if config, err = config.checked(); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, config.Name) }) {
			return nil, config.invalid("is here already, or another of that name is").Fix("Rename one of them, or edit the one that is here.")
		}
		names, checked = append(names, config.Name), append(checked, config)
	}
	return checked, nil
}

func (s *Service) keep(ctx context.Context, account string, config Config) error {
	config.Disabled = false // The database knows that.
	config.Values = append([]Pair{}, config.Values...)
	encoded, _ := json.Marshal(config) // Plain data.
	return s.Keychain.Set(ctx, account, string(encoded))
}

// kept gives a Config with no Name when the keychain has lost it.
func (s *Service) kept(ctx context.Context, account string) (config Config, err error) {
	encoded, err := s.Keychain.Get(ctx, account)
	if json.Unmarshal([]byte(encoded), &config) != nil {
		return Config{}, err
	}
	return config, err
}

// running gives a server's Config with its values in place.
func (s *Service) running(ctx context.Context, account string) (Config, error) {
	config, err := s.kept(ctx, account)
	if err == nil && config.Name == "" {
		err = fault.New(fault.Keychain, "The server's settings are not in the keychain any more.").Fix("Edit it in Menu → MCP servers, and give them again.")
	}
	if config.Values == nil { // It was stored before placeholders were expanded, and may have them for a shell.
		return config, err
	}
	return config.expanded(), err
}

// change runs work on a server, under mu.
func (s *Service) change(id int64, work func(*server) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	srv, err := s.find(id)
	if err != nil {
		return err
	}
	return work(srv)
}

func (s *Service) snapshot(id int64) (copied server, err error) {
	err = s.change(id, func(srv *server) error {
		copied = *srv
		return nil
	})
	return copied, err
}

// Config returns a server for its form, without the values of its variables and headers.
func (s *Service) Config(ctx context.Context, id int64) (Config, error) {
	srv, err := s.snapshot(id)
	if err != nil {
		return Config{}, err
	}
	config, err := s.kept(ctx, srv.account)
	config.Name, config.Args = srv.name, append([]string{}, config.Args...)
	config.Env, config.Headers, config.Values, config.Client.Secret = blanked(config.Env), blanked(config.Headers), blanked(config.Values), ""
	return config, err
}

// Edit changes a server and connects to it afresh. A variable or header with no value keeps the one that it has, under a new name too.
func (s *Service) Edit(ctx context.Context, id int64, config Config) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	before, err := s.snapshot(id)
	if err != nil {
		return err
	}
	old, err := s.kept(ctx, before.account)
	if err != nil {
		return err
	}
	config.Env, config.Headers = refilled(config.Env, old.Env), refilled(config.Headers, old.Headers)
	if config.Values = refilled(config.Values, old.Values); config.Client.ID == old.Client.ID {
		config.Client.Secret = cmp.Or(config.Client.Secret, old.Client.Secret)
	}
	checked, err := s.admit(id, []Config{s.withEnvironment(config)})
	if err != nil {
		return err
	}
	// First, so that no crash leaves the grants to another program.
	if config = checked[0]; !config.sameServer(old) {
		if err := errors.Join(s.Revoke(before.name), s.Revoke(config.Name)); err != nil {
			return err
		}
	}
	// A token goes only to the address that it was given for.
	if now, was := config.expanded(), old.expanded(); now.URL != was.URL || now.Client.ID != was.Client.ID || !now.signsIn() {
		if err := s.signOut(ctx, id); err != nil {
			return err
		}
	}
	if err := s.keep(ctx, before.account, config); err != nil {
		return err
	}
	return s.change(id, func(srv *server) error {
		place, remote := config.expanded().place(), config.URL != ""
		if err := s.DB.Exec(`UPDATE mcp_servers SET name = ?, place = ?, remote = ? WHERE id = ?`, config.Name, place, remote, id); err != nil {
			return err
		}
		srv.name, srv.place, srv.remote = config.Name, place, remote
		s.restart(srv)
		return nil
	})
}

// Enable turns a server off, or on and connects to it.
func (s *Service) Enable(id int64, on bool) error {
	return s.change(id, func(srv *server) error {
		if err := s.DB.Exec(`UPDATE mcp_servers SET enabled = ? WHERE id = ?`, on, id); err != nil {
			return err
		}
		srv.enabled = on
		s.restart(srv)
		return nil
	})
}

// Reconnect starts a server afresh, in the background, and reads its tools again.
func (s *Service) Reconnect(id int64) error {
	return s.change(id, func(srv *server) error {
		s.restart(srv)
		return s.usable(srv)
	})
}

// Remove ends a server and forgets it, with its grants and its sign-in, and in the keychain too.
func (s *Service) Remove(ctx context.Context, id int64) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	before, err := s.snapshot(id)
	if err != nil {
		return err
	}
	if err := s.Revoke(before.name); err != nil {
		return err
	}
	if err := s.signOut(ctx, id); err != nil {
		return err
	}
	if err := s.Keychain.Delete(ctx, before.account); err != nil {
		return err
	}
	return s.change(id, func(srv *server) error {
		if err := s.DB.Exec(`DELETE FROM mcp_servers WHERE id = ?`, id); err != nil {
			return err
		}
		srv.disconnect()
		s.Notices.Withdraw(srv.signInTopic())
		s.servers = slices.DeleteFunc(s.servers, func(other *server) bool { return other == srv })
		s.announce()
		return nil
	})
}

// restart needs mu.
func (s *Service) restart(srv *server) {
	srv.disconnect()
	if s.usable(srv) == nil {
		s.connect(srv)
	}
	s.announce()
}

func (s *Service) usable(srv *server) error {
	switch {
	case s.closed || !s.Registry.On(moduleName):
		return fault.New(fault.Refused, "MCP servers are turned off.").Fix("They can be turned on in Menu → Extensions.")
	case !srv.enabled:
		return fault.New(fault.Refused, "The MCP server %s is turned off.", srv.name).Fix("It can be turned on in Menu → MCP servers.")
	}
	return nil
}
