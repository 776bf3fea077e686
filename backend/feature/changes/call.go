package changes

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/store"
)

// heartbeat is how often a running command's marker is touched, so that a kill can be dated afterwards.
const heartbeat = 100 * time.Millisecond

// call is a tool call, an Undo or a Redo, from the look before it to the look after it.
type call struct {
	author
	claim
	id, turn int64
	index    map[string]bool
	// looked is when the look before a command began.
	looked time.Time
	// heard is set for a traced command, and holds what it has just written, as index does. Those paths then move to earlier.
	heard, earlier map[string]bool
	// over is set once it has stopped acting, and closed is closed when it is recorded or abandoned.
	over   atomic.Bool
	closed chan struct{}
	// orphan marks a call that was cut short, and lastSeen is then its last sign of life.
	orphan   bool
	lastSeen time.Time
}

// claim is what is stored of an open call.
type claim struct {
	Origin, Folder string
	Agent          int64
	Started        time.Time
	// Writes, Arrivals and Complete are as in agent.Reach. Words are the names in a command's text.
	Writes, Arrivals, Words []string
	Complete                bool
	// KnownOnly is true when the folder could not be listed before the call.
	KnownOnly bool
	// Background marks a command that goes on beside the person's own work.
	Background bool
}

func (c *call) scope() scope {
	if c.Origin == byCommand {
		return whole(c.Folder)
	}
	in := scope{root: c.Folder, paths: map[string]bool{}, edited: c.Origin == byEdit}
	for _, path := range c.Writes {
		in.paths[path] = true
	}
	return in
}

// open makes the call the maker of what changes from now on. The folder's lock is held.
func (s *Service) open(c *call, note string) error {
	c.Agent, c.Started = c.agent, time.Now()
	c.index, c.closed = indexWrites(c.Writes), make(chan struct{})
	data, err := json.Marshal(c.claim)
	if err != nil {
		return err
	}
	err = s.DB.Write(func(tx *sql.Tx) error {
		return cmp.Or(s.saveTurn(tx, c, note),
			tx.QueryRow(`INSERT INTO change_calls (session, turn, claim) VALUES (?, ?, ?) RETURNING id`, c.session, c.turn, data).Scan(&c.id))
	})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls = append(s.calls, c); c.Origin != byEdit && !c.Background {
		s.jobs.Go(func() { s.beat(c) })
	}
	return nil
}

func (s *Service) saveTurn(tx *sql.Tx, c *call, note string) error {
	_, err := tx.Exec(`INSERT INTO change_turns (session, turn, agent, folder, whole, incomplete, created_at) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET whole = max(whole, excluded.whole),
		incomplete = iif(instr(incomplete, excluded.incomplete), incomplete, trim(incomplete || ' ' || excluded.incomplete))`,
		c.session, c.turn, c.agent, c.Folder, c.Origin == byCommand, note, s.Clock.Now().UnixMilli())
	return err
}

func (s *Service) marker(c *call) string { return s.snapshot(fmt.Sprint("call-", c.id)) }

// beat keeps the marker's time. Without it, a kill leaves more of the call's changes in doubt.
func (s *Service) beat(c *call) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if !c.over.Load() {
				s.touch(c)
			}
		case <-c.closed:
			if !s.isOpen(c.id) {
				_ = os.Remove(s.marker(c))
			}
			return
		case <-s.life.Done():
			return
		}
	}
}

func (s *Service) touch(c *call) {
	_ = os.MkdirAll(s.snapshot(""), 0o700)
	_ = os.WriteFile(s.marker(c), []byte{0}, 0o600)
}

// close records what the call did, and calls looked as soon as the folder may change again. The folder's lock is held.
func (s *Service) close(ctx context.Context, c *call, looked func()) (*observation, error) {
	if c.over.Store(true); c.Origin == byCommand && !c.orphan && !c.Background {
		s.touch(c)
	}
	o, err := s.look(ctx, c.scope())
	if looked(); err == nil {
		err = s.commit(ctx, o, func(tx *sql.Tx) error {
			_, err := tx.Exec(`DELETE FROM change_calls WHERE id = ?`, c.id)
			return err
		})
	}
	if err != nil {
		if !c.orphan {
			s.abandon(c)
		}
		return nil, err
	}
	if s.forget(c); !c.orphan {
		close(c.closed)
	}
	return o, nil
}

func (s *Service) forget(c *call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = slices.DeleteFunc(s.calls, func(other *call) bool { return other == c })
}

// abandon leaves a call that could not be recorded to the next recovery.
func (s *Service) abandon(c *call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if index := slices.Index(s.calls, c); index >= 0 {
		s.calls[index] = &call{author: c.author, claim: c.claim, id: c.id, turn: c.turn, index: c.index, orphan: true, lastSeen: time.Now()}
	}
	close(c.closed)
}

func (s *Service) openCalls() []*call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (s *Service) isOpen(id int64) bool {
	return slices.ContainsFunc(s.openCalls(), func(c *call) bool { return c.id == id })
}

// awaitEnded waits until the calls that are over are recorded. Session 0 stands for all.
func (s *Service) awaitEnded(ctx context.Context, session int64) error {
	for _, c := range s.openCalls() {
		if !c.over.Load() || c.orphan || (session != 0 && c.session != session) {
			continue
		}
		if !event.Wait(ctx, c.closed) {
			return context.Cause(ctx)
		}
	}
	return nil
}

// recover records the calls that were cut short. All work on the records begins with it.
func (s *Service) recover(ctx context.Context) error {
	return s.recovery.with(ctx, everywhere, func() error {
		if !s.recovered {
			if err := cmp.Or(s.movePacks(ctx), s.checkIndex(ctx), s.loadOrphans(ctx)); err != nil {
				return err
			}
			s.recovered = true
		}
		for _, c := range s.openCalls() {
			if !c.orphan {
				continue
			}
			err := s.folders.with(ctx, c.Folder, func() error {
				c.mend()
				_, err := s.close(ctx, c, func() {})
				return err
			})
			if err != nil {
				return err
			}
			_ = os.Remove(s.marker(c))
		}
		return nil
	})
}

func (s *Service) loadOrphans(ctx context.Context) error {
	orphans, err := store.All(ctx, s.DB, func(row store.Row) (*call, error) {
		c := &call{orphan: true}
		var data []byte
		if err := row.Scan(&c.id, &c.session, &c.turn, &data); err != nil {
			return nil, err
		}
		err := json.Unmarshal(data, &c.claim)
		c.agent, c.index, c.lastSeen = c.Agent, indexWrites(c.Writes), c.Started
		if info, missing := os.Stat(s.marker(c)); missing == nil {
			c.lastSeen = info.ModTime()
		}
		return c, err
	}, `SELECT id, session, turn, claim FROM change_calls ORDER BY id`)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = orphans
	return err
}

// mend puts right the files that the call left half written.
func (c *call) mend() {
	root, err := os.OpenRoot(c.Folder)
	if err != nil {
		return
	}
	defer root.Close()
	for path := range c.scope().paths {
		_ = folder.Mend(root, nameIn(c.Folder, path)) // Its journal stays, and the next write tries again.
	}
}
