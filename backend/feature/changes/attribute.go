package changes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"sidepocket/backend/base/folder"
)

// afterKill is how long a command may outlive the app, and still be trusted with the files that it names.
const afterKill = 2 * time.Second

// attribute decides which open calls made each change. One that no call can have made is the person's.
func attribute(o *observation, paths []string, calls []*call) map[*call][]step {
	steps := map[*call][]step{}
	for _, path := range paths {
		before, after := o.known[path], o.now[path]
		if len(calls) == 0 || before.same(after) || (before.content == unseen && before.stamp == stamp{}) {
			continue
		}
		var makers []*call
		best := unrelated
		for _, c := range calls {
			switch rank := c.rank(path); {
			case rank == unrelated, rank > best, !before.exists() && !c.knewAbsent(o, path):
			case rank < best:
				makers, best = []*call{c}, rank
			case rank != exact:
				makers = append(makers, c)
			}
		}
		for _, c := range makers {
			if origin := c.origin(o, path, len(makers) > 1); origin != "" {
				steps[c] = append(steps[c], step{path: nameIn(c.Folder, path), origin: origin, before: before, after: after})
			}
		}
	}
	return steps
}

// How likely a call is to have made a change, the likeliest first.
const (
	// exact is an edit or an Undo, which is alone in the folder but for commands that were running already.
	exact = iota
	named
	possible
	namedInBackground
	possibleInBackground
	unrelated
)

func (c *call) rank(path string) int {
	if !folder.Below(c.Folder, path) {
		return unrelated
	}
	switch names := c.names(path); {
	case !names && (c.Complete || (c.heard != nil && !holds(c.earlier, path, true))):
		return unrelated
	case c.Origin != byCommand:
		return exact
	case names && c.Background:
		return namedInBackground
	case names:
		return named
	case c.Background:
		return possibleInBackground
	}
	return possible
}

// knewAbsent reports whether the call saw that a path was free. In a folder that it could not list, it may have been there all along.
func (c *call) knewAbsent(o *observation, path string) bool {
	if c.Origin != byCommand {
		return true
	}
	for dir := filepath.Dir(path); dir != c.Folder; dir = filepath.Dir(dir) {
		if above := o.known[dir]; above.mode.IsDir() && above.content != listed {
			return false
		}
	}
	return !c.KnownOnly && (!c.Started.IsZero() || !o.now[path].mode.IsDir()) // A call from schema 13 knew no folders.
}

// names reports whether the call said that it would change a path.
func (c *call) names(path string) bool {
	return holds(c.index, path, c.Origin == byCommand) || holds(c.heard, path, true)
}

// holds reports whether an index has a path or, with trees, a folder above it that is marked true.
func holds(index map[string]bool, path string, trees bool) bool {
	if len(index) == 0 {
		return false
	}
	folded := fold(path)
	if _, onTheWay := index[folded]; onTheWay {
		return true
	}
	for dir := folded; trees && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if index[dir] {
			return true
		}
	}
	return false
}

// indexWrites maps each path to true, and the folders on the way to them to false.
func indexWrites(paths []string) map[string]bool {
	index := map[string]bool{}
	for _, path := range paths {
		for dir := filepath.Dir(fold(path)); !index[dir] && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			index[dir] = false
		}
		index[fold(path)] = true
	}
	return index
}

// fold gives the form in which some disks compare names.
func fold(path string) string { return strings.ToLower(norm.NFC.String(path)) }

// origin gives the kind of step for a change that the call may have made, or "" if it has not.
func (c *call) origin(o *observation, path string, shared bool) string {
	before, after := o.known[path], o.now[path]
	if !c.lastSeen.IsZero() {
		// The app was killed. What happened well after its last sign of life is likely the person's.
		mentioned := c.names(path) || (!c.Complete && slices.Contains(c.Words, filepath.Base(fold(path))))
		switch late := changedAt(path).Sub(c.lastSeen); {
		case late <= 0, mentioned && (late < afterKill || !after.exists()):
		case c.Origin == byUndo, late >= afterKill && !before.exists():
			return ""
		default:
			shared = true
		}
	}
	switch {
	case c.Origin == byUndo:
		return byUndo
	case shared, c.rank(path) == possibleInBackground:
		return doubtful
	case c.Origin == byCommand && after.exists() && after.content != listed && before.stamp.inode != after.stamp.inode && c.moved(path, after.stamp):
		return movedIn
	}
	return c.Origin
}

// moved reports whether a file that is new at a path is older than the call. From another disk it comes as a new one.
func (c *call) moved(path string, s stamp) bool {
	if slices.ContainsFunc(c.Arrivals, func(to string) bool { return to == path || folder.Below(to, path) }) {
		return true
	}
	if !bornAt(path, s).Before(c.Started.Add(-s.tick())) {
		return false
	}
	info, err := os.Lstat(path)
	return err != nil || info.IsDir() || !hasOtherNames(path, info)
}

// changedAt is when a path last changed. For one that is gone, the folder above it tells.
func changedAt(path string) time.Time {
	for ; ; path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil {
			return time.Unix(0, stampOf(path, info).changed)
		} else if path == filepath.Dir(path) {
			return time.Time{}
		}
	}
}
