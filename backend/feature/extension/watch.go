package extension

import (
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/folder"
)

const (
	// settle is the quiet that ends a save. A folder that is never quiet is scanned after restless.
	settle, restless = 100 * time.Millisecond, 600 * time.Millisecond
	// absence outlasts the moment for which some editors remove a file.
	absence = 300 * time.Millisecond
)

// watch follows the folder while a module is on, or since the Extensions screen asked.
type watch struct {
	watcher *fsnotify.Watcher
	asked   bool
	// poked asks for a scan as a change would.
	poked chan struct{}
}

// Rescan reads the folder again, and watches it from now on. Modules that have changed load in the background.
func (s *Service) Rescan() {
	s.Start()
	s.mu.Lock()
	s.watch.asked = true
	s.mu.Unlock()
	s.scan()
}

// scan brings the modules in line with the folder, and returns the loads under way.
func (s *Service) scan() (attempts []*attempt) {
	if files, _ := s.readFolder(); len(s.missing(files)) > 0 {
		_ = clock.System{}.Sleep(s.life, absence) // An editor's time is real.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	files, err := s.readFolder()
	if err != nil || s.life.Err() != nil {
		return nil
	}
	changed := !slices.Equal(files, s.files)
	s.files = files
	for _, name := range s.missing(files) {
		s.turnOffRemoved(name)
	}
	s.rewatch() // Before the files are read, so that no later save is missed.
	for _, f := range files {
		m := s.modules[f.name]
		switch on := s.isOn(f.name); {
		case on && m != nil && s.updating.Get()[f.name]: // Resume loads it.
		case on && m != nil && m.current != nil && m.current.Client == f.path:
			// The module's file has gone, and what is left under its name is its browser code.
			s.turnOffRemoved(f.name)
		case on && (m == nil || m.edited(f) || (m.unbuilt && m.loading == nil)):
			s.load(f, false)
		case !on && m != nil && m.loading == nil && m.edited(f):
			s.forget(f.name) // Its error is about an earlier text.
			changed = true
		}
		// Also while the module's own file does not build, since its old version is still drawing.
		if m = s.modules[f.name]; m != nil && m.current != nil && !m.edited(f) {
			if state := clientState(s.Dir(), m.current.Client); state != m.client {
				s.loads++
				m.client, m.number, changed = state, s.loads, true
			}
		}
		if m != nil && m.loading != nil {
			attempts = append(attempts, m.loading)
		}
	}
	if changed {
		s.Events.Publish(Changed{})
	}
	return attempts
}

// missing lists the drop-ins that are on and have no file.
func (s *Service) missing(files []file) []string {
	return slices.DeleteFunc(s.dropInsOn(), func(name string) bool {
		return slices.ContainsFunc(files, func(f file) bool { return f.name == name })
	})
}

// turnOffRemoved is for a module whose file has gone. A file that gets its name later is another's code, so it starts off.
func (s *Service) turnOffRemoved(name string) {
	if err := s.choose(name, false); err != nil {
		s.Log.Error("turning off a removed extension", "error", err)
	}
	s.forget(name)
}

// rewatch starts, adjusts or ends the watch. Its caller holds s.mu.
func (s *Service) rewatch() {
	wanted := s.watchedFolders()
	if len(wanted) == 0 || s.life.Err() != nil {
		if watcher := s.watch.watcher; watcher != nil {
			s.watch.watcher = nil
			_ = watcher.Close() // There is nothing left to do about it.
		}
		return
	}
	if s.watch.watcher == nil {
		watcher, err := fsnotify.NewWatcher()
		if err != nil {
			s.Log.Warn("extensions will not reload when they are saved", "error", err)
			return
		}
		s.watch.watcher = watcher
		s.workers.start(func() { s.follow(watcher) })
	}
	watched := s.watch.watcher.WatchList()
	for _, dir := range watched {
		if !wanted[dir] {
			_ = s.watch.watcher.Remove(dir) // It may have gone already.
		}
	}
	for dir := range wanted {
		if !slices.Contains(watched, dir) && s.watch.watcher.Add(dir) == nil {
			// A save may have come between the build's read and this watch.
			event.Wake(s.watch.poked)
		}
	}
}

func (s *Service) watchedFolders() map[string]bool {
	if !s.watch.asked && len(s.dropInsOn()) == 0 {
		return nil
	}
	dirs := map[string]bool{folder.Resolve("", s.Dir()): true}
	for _, m := range s.modules {
		for path := range m.sources {
			dirs[filepath.Dir(folder.Resolve("", path))] = true
		}
		if m.current != nil {
			walkClient(s.Dir(), m.current.Client, func(path string, _ fs.FileInfo) { dirs[filepath.Dir(folder.Resolve("", path))] = true })
		}
	}
	return dirs
}

// follow scans a moment after each burst of changes, until the watcher is closed.
func (s *Service) follow(watcher *fsnotify.Watcher) {
	var due <-chan time.Time
	var latest time.Time
	for open := true; open; {
		select {
		case _, open = <-watcher.Events:
		case _, open = <-watcher.Errors: // Events were lost, which a scan makes up for.
		case <-s.watch.poked:
		case <-due:
			due = nil
			// Not on this goroutine: changing a watch can wait for its events to be taken.
			s.workers.start(func() { s.scan() })
			continue
		}
		if due == nil {
			latest = time.Now().Add(restless)
		}
		due = time.After(min(settle, time.Until(latest)))
	}
}
