package changes

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
)

// listedAfter is how soon a traced command's writes show among the changes.
const listedAfter = 3 * time.Second

// Follow records a background command until End. A traced one has a BeforeWrite for each change, so nobody else's is taken for its own.
func (s *Service) Follow(ctx context.Context, session agent.Session, effect agent.Effect, traced bool) (agent.Recording, error) {
	c := &call{author: authorOf(session), turn: session.Turn, claim: claim{Folder: s.rootFor(session, effect), Background: true}}
	if c.Folder == "" {
		return agent.Recording{End: func() {}}, nil
	}
	if traced {
		c.heard, c.earlier = map[string]bool{}, map[string]bool{}
	}
	done, err := s.beginCommand(ctx, c, effect)
	return agent.Recording{BeforeWrite: (&trace{Service: s, call: c, walk: s.walker(c.Folder), when: map[string]time.Time{}}).beforeWrite, End: func() { done(false) }}, err
}

// trace hears what a background command is about to write. The folder's lock guards it.
type trace struct {
	*Service
	call    *call
	listing bool
	// walk only says which paths are recorded.
	walk *walker
	// when holds the time of each of the call's heard paths.
	when map[string]time.Time
}

func (t *trace) beforeWrite(path string, tree bool) (safe bool) {
	c := t.call
	_ = t.folders.with(t.life, c.Folder, func() error { // A file that cannot be saved is not written.
		if safe = !t.walk.covers(path) || (!tree && c.names(path)); safe {
			return nil
		}
		v, err := t.saved(path, tree)
		if safe = err == nil && (v.restorable() || v.content == rebuilt); safe && v.content != rebuilt {
			name := fold(path)
			c.heard[name], t.when[name] = c.heard[name] || tree, time.Now()
			t.listLater()
		}
		return err
	})
	return safe
}

// saved gives a path's version, and first saves what the person has changed there since the last look.
func (t *trace) saved(path string, tree bool) (version, error) {
	v, err := t.indexed(path)
	info, missing := os.Lstat(path)
	in := scope{root: t.call.Folder, paths: map[string]bool{}}
	switch {
	case err != nil || v.content == rebuilt:
		return v, err
	case missing != nil || (info.IsDir() && !tree):
		return version{}, nil
	case tree:
		in.trees = map[string]bool{path: true}
	case stampOf(path, info) == v.stamp || (v.mode.IsDir() && v.content != listed):
		return v, nil
	default: // The look lists them anyway, and they have likely changed too.
		entries, _ := os.ReadDir(filepath.Dir(path)) // The look finds that too.
		for _, entry := range entries {
			if other := filepath.Join(filepath.Dir(path), entry.Name()); !entry.IsDir() && !t.walk.skips(other) {
				in.paths[other] = true
			}
		}
	}
	if _, err := t.observe(t.life, in); err != nil {
		return v, err
	}
	return t.indexed(path)
}

// indexed gives what the index has of a path, or of the folder above it that is not looked into.
func (t *trace) indexed(path string) (version, error) {
	known := view{}
	err := t.loadLineage(t.life, known, path)
	for dir := filepath.Dir(path); folder.Below(t.call.Folder, dir); dir = filepath.Dir(dir) {
		if above := known[dir]; above.mode.IsDir() && above.content != listed {
			path = dir
		}
	}
	return known[path], err
}

func (t *trace) listLater() {
	if t.listing {
		return
	}
	t.listing = true
	t.inBackground(t.call.session, func() error {
		select {
		case <-t.call.closed:
		case <-t.life.Done():
		case <-time.After(listedAfter):
			return t.folders.with(t.life, t.call.Folder, func() error { return t.list(time.Now().Add(-listedAfter / 2)) })
		}
		return nil
	})
}

// list records the writes so far. A later change to what was written before a time may be the person's, unless it is heard too.
func (t *trace) list(before time.Time) error {
	t.listing = false
	_, err := t.observe(t.life, whole(t.call.Folder))
	for name, when := range t.when {
		if c := t.call; err == nil && when.Before(before) {
			c.earlier[name] = c.earlier[name] || c.heard[name]
			delete(c.heard, name)
			delete(t.when, name)
		}
	}
	if err == nil && len(t.when) > 0 {
		t.listLater()
	}
	return err
}
