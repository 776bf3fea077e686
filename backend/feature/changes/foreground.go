package changes

import (
	"os"
	"slices"
	"time"

	"sidepocket/backend/core/agent"
)

// BeforeWrite gives the agent.Recording function for a session's foreground command, or nil.
// The folder was saved just before that command, so this only saves what others have changed since.
func (s *Service) BeforeWrite(session agent.Session) func(path string, tree bool) bool {
	calls := s.openCalls()
	at := slices.IndexFunc(calls, func(c *call) bool {
		return c.author == authorOf(session) && c.Origin == byCommand && !c.Background && !c.orphan && !c.over.Load()
	})
	if at < 0 {
		return nil
	}
	c, written := calls[at], map[string]bool{}
	t := &trace{Service: s, call: c, walk: s.walker(c.Folder)}
	return func(path string, tree bool) bool {
		safe := holds(written, path, true) || !t.walk.covers(path) || (!tree && !newerThan(path, c.looked))
		if !safe {
			_ = s.folders.with(s.life, c.Folder, func() error { // A file that cannot be saved is not written.
				c.heard = written // So that this look takes no other change for the command's.
				v, err := t.saved(path, tree)
				c.heard, safe = nil, err == nil && (tree || v.restorable() || v.content == rebuilt)
				return err
			})
		}
		if name := fold(path); safe {
			written[name] = written[name] || tree
		}
		return safe
	}
}

func newerThan(path string, since time.Time) bool {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return false
	}
	stamp := stampOf(path, info)
	return time.Unix(0, stamp.changed).Add(stamp.tick()).After(since)
}
