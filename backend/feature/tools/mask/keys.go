package mask

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/core/guard/rules"
)

const (
	// The shallowest come first, so these leave out what lies deep in a huge folder.
	mostDirs, mostFiles = 20_000, 1000
	mostSecrets         = 20_000
	mostBytes           = 256 << 10
	// fewDirs is how many folders are checked for new key files even for a call that opens none.
	fewDirs = 100
)

// keys is the key files of one folder. A secret that they once held stays known.
type keys struct {
	*Service
	dir   string
	known atomic.Pointer[known]

	// busy guards the rest. It is a channel so that Stop need not wait for another session's look.
	busy    chan struct{}
	dirs    map[string]*listing
	files   map[string]stamp
	repos   []*repository
	secrets secret.Set
	has     map[secret.Secret]bool
}

// known is what the last look found, and the latest turn in which the whole folder was checked.
type known struct {
	secrets secret.Set
	turn    int64
	// committed is what Committed gives.
	committed map[string]map[string][]string
}

// listing is a folder's subfolders, at one time.
type listing struct {
	stamp
	below []string
}

// stamp tells whether a file or a folder has changed. The zero value matches none.
type stamp struct{ size, modified int64 }

// stampOf gives the zero value for what is missing.
func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// renew reports whether path may have changed since the last call.
func (s *stamp) renew(path string) bool {
	now := stampOf(path)
	changed := now != *s || now == stamp{}
	tick := 20 * time.Millisecond
	if now.modified%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	// A second change within a tick of the disk's clock would leave the same time.
	if *s = now; time.Since(time.Unix(0, now.modified)).Abs() < tick {
		*s = stamp{}
	}
	return changed
}

func newKeys(s *Service, dir string) *keys {
	k := &keys{Service: s, dir: dir, busy: make(chan struct{}, 1), files: map[string]stamp{}, has: map[secret.Secret]bool{}}
	k.known.Store(&known{turn: -1})
	return k
}

// look brings the secrets up to date. When ctx ends, it gives those found so far.
func (k *keys) look(ctx context.Context, turn int64, call Call) secret.Set {
	if k.dir == "" {
		return nil
	}
	select {
	case k.busy <- struct{}{}:
		defer func() { <-k.busy }()
	case <-ctx.Done():
		return k.known.Load().secrets
	}
	checked := k.known.Load().turn
	if (!call.OpensNoKey || turn > checked || len(k.dirs) <= fewDirs) && k.sweep(ctx) {
		checked = max(checked, turn)
	}
	for _, path := range call.Writes {
		if k.IsKey(path) {
			k.watch(path)
		}
	}
	if call.Git {
		k.readGit(ctx, call.Text)
	}
	for path, last := range k.files {
		if last.renew(path) {
			k.add(secretsOf(path))
		}
		if k.files[path] = last; last == (stamp{}) && !folder.Exists(path) {
			delete(k.files, path)
		}
	}
	committed := map[string]map[string][]string{}
	for _, r := range k.repos {
		committed[r.top] = r.committed()
	}
	k.known.Store(&known{k.secrets, checked, committed})
	return k.secrets
}

// sweep lists each folder that has changed, and reports whether it came to the end.
func (k *keys) sweep(ctx context.Context) bool {
	if k.dirs == nil {
		k.dirs = map[string]*listing{}
		if top := folder.Lineage(k.dir)[0]; top != k.dir {
			k.addRepository(top)
		}
	}
	queue := []string{k.dir}
	for i := 0; i < len(queue) && i < mostDirs; i++ {
		if ctx.Err() != nil {
			return false
		}
		if k.dirs[queue[i]] == nil {
			k.dirs[queue[i]] = &listing{}
		}
		queue = append(queue, k.list(queue[i], k.dirs[queue[i]])...)
	}
	if len(k.dirs) > len(queue) || len(k.dirs) > 2*mostDirs { // Some have gone.
		kept := map[string]*listing{}
		for _, dir := range queue[:min(len(queue), mostDirs)] {
			kept[dir] = k.dirs[dir]
		}
		k.dirs = kept
	}
	return true
}

// list notes a folder's key files and its repository, and gives its subfolders. It follows no link to a folder.
func (k *keys) list(dir string, last *listing) []string {
	if !last.renew(dir) {
		return last.below
	}
	entries, _ := os.ReadDir(dir) // What cannot be listed here cannot be listed by a command.
	inKeys := k.IsKey(filepath.Join(dir, "any"))
	last.below = nil
	for _, entry := range entries {
		name, isLink := entry.Name(), entry.Type()&fs.ModeSymlink != 0
		if name != ".git" && !entry.IsDir() && !isLink && !inKeys && !rules.MayBeKey(name) {
			continue
		}
		switch path := filepath.Join(dir, name); {
		case name == ".git":
			k.addRepository(dir)
			k.watch(filepath.Join(path, "config")) // A remote's address may hold a token.
		case entry.IsDir():
			if path != k.DataDir && !rules.HoldsDependencies(path) {
				last.below = append(last.below, path)
			}
		case k.IsKey(path), name == ".npmrc", isLink && k.IsKey(folder.Resolve("", path)):
			k.watch(path)
		}
	}
	return last.below
}

func (k *keys) watch(path string) {
	if _, watched := k.files[path]; !watched && len(k.files) < mostFiles {
		k.files[path] = stamp{}
	}
}

func (k *keys) add(found secret.Set) {
	for _, each := range found {
		if !k.has[each] && len(k.secrets) < mostSecrets {
			k.has[each], k.secrets = true, append(k.secrets, each)
		}
	}
}

func secretsOf(path string) secret.Set {
	// Looked at before it is opened: opening a named pipe would block.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := textfile.ReadFirst(os.Open, path, mostBytes) // What cannot be read here cannot be read by a command.
	return secret.OfFile(path, data)
}
