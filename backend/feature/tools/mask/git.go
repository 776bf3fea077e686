package mask

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/git"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/guard/rules"
)

const mostCommits, mostBlobs = 20_000, 2000

// repository is what has been read of one work tree's index and history.
type repository struct {
	top string
	// signs are files of which one changes when the index or the history does. The last is the folder of packs.
	signs  []string
	stamps []stamp
	// broken is how .git was when git could not open it.
	broken stamp
	// tips are commits whose history has been read, and blobs the versions of key files that have.
	tips  []string
	blobs map[string]bool
	// unread holds the commits for which there was no time, newest first.
	unread []string
	// absent holds the path of each version that could not be read, as in a partial clone. A new pack may bring it.
	absent map[string]string
	// secret holds every path of each of those that holds a secret, and plain the ones that the index also has as an ordinary file.
	secret map[string][]string
	plain  map[string]bool
}

// committed gives the blobs that only a key file holds.
func (r *repository) committed() map[string][]string {
	blobs := maps.Clone(r.secret)
	maps.DeleteFunc(blobs, func(id string, _ []string) bool { return r.plain[id] })
	return blobs
}

func (k *keys) addRepository(top string) {
	if !slices.ContainsFunc(k.repos, func(r *repository) bool { return r.top == top }) {
		k.repos = append(k.repos, &repository{top: top, blobs: map[string]bool{}, absent: map[string]string{}, secret: map[string][]string{}})
	}
}

// readGit leaves to the next call the repositories for which there is no time, unless this one names them.
func (k *keys) readGit(ctx context.Context, call string) {
	begun := time.Now()
	for _, r := range k.repos {
		if time.Since(begun) < git.Timeout || strings.Contains(call, filepath.Base(r.top)) {
			k.readRepository(ctx, r)
		}
	}
}

// readRepository adds the secrets of the key files that are new in a repository.
func (k *keys) readRepository(ctx context.Context, r *repository) {
	g := git.Reader{Top: r.top, Untrusted: k.dir}
	if r.signs == nil {
		dotGit := filepath.Join(r.top, ".git")
		if info, err := os.Stat(dotGit); err != nil || r.broken == stampOf(dotGit) || (info.IsDir() && !folder.Exists(filepath.Join(dotGit, "HEAD"))) {
			return // The sandbox's placeholder, for one.
		}
		arguments := []string{"rev-parse"}
		for name := range strings.FieldsSeq("index HEAD logs/HEAD FETCH_HEAD packed-refs refs/heads refs/tags refs/stash reftable objects/pack") {
			arguments = append(arguments, "--git-path", name)
		}
		for _, sign := range g.Lines(ctx, nil, arguments...) {
			r.signs = append(r.signs, folder.Resolve(r.top, sign))
		}
		if len(r.signs) == 0 && ctx.Err() == nil {
			r.broken = stampOf(dotGit)
			return
		}
	}
	var stamps []stamp
	for _, sign := range r.signs {
		stamps = append(stamps, stampOf(sign))
	}
	if slices.Equal(stamps, r.stamps) && len(r.unread) == 0 {
		return
	}
	tips := g.Lines(ctx, nil, "rev-list", "--no-walk", "--all", "--reflog", "--ignore-missing")
	unread := r.unread
	wanted, names := k.keyBlobs(ctx, &g, r, tips)
	if last := len(stamps) - 1; last < 0 || len(r.stamps) <= last || stamps[last] != r.stamps[last] {
		maps.Copy(wanted, r.absent)
	}
	maps.Copy(r.absent, wanted)
	// A reader of its own, since a blob that is absent is no reason to read the history again.
	readBlobs(ctx, &git.Reader{Top: r.top, Untrusted: k.dir}, slices.Collect(maps.Keys(wanted)), func(id string, data []byte) {
		delete(r.absent, id)
		found := append(secret.OfFile(wanted[id], data), secret.ShortOnes(wanted[id], data)...)
		if r.blobs[id] = true; len(found) > 0 || !utf8.Valid(data) { // A key store is binary.
			r.secret[id] = []string{wanted[id]}
		}
		k.add(found)
	})
	for id, paths := range r.secret {
		paths = slices.Clone(paths) // A command may be reading it.
		for _, name := range names[id] {
			paths = append(paths, filepath.Join(r.top, name))
		}
		slices.Sort(paths)
		r.secret[id] = slices.Compact(paths)
	}
	maps.DeleteFunc(r.plain, func(id string, _ bool) bool { return r.secret[id] == nil })
	if r.stamps = stamps; ctx.Err() != nil {
		r.stamps, r.unread = nil, unread
	} else if !g.Failed { // Else it starts over at the next change.
		r.tips = tips
	} else if r.unread = nil; len(unread) > 0 {
		r.tips = nil
	}
}

// keyBlobs gives the path of each unread version of a key file, in the index and in the commits that tips have brought.
// It also gives the names that any blob has there.
func (k *keys) keyBlobs(ctx context.Context, g *git.Reader, r *repository, tips []string) (map[string]string, map[string][]string) {
	wanted, names, keyDirs := map[string]string{}, map[string][]string{}, map[string]bool{}
	// Below .git there is no such file, so it is judged by its name and not by what it holds today.
	isKey := func(name string) bool { return k.IsKey(filepath.Join(r.top, ".git", name)) }
	note := func(name string, fields string) (key bool) {
		ids := slices.DeleteFunc(strings.Fields(fields), func(id string) bool { return len(id) < 40 || strings.Trim(id, "0") == "" })
		for _, id := range ids {
			names[id] = append(names[id], name)
		}
		dir, base := path.Split(name)
		if _, judged := keyDirs[dir]; !judged {
			keyDirs[dir] = isKey(dir + "any")
		}
		file := filepath.Join(r.top, name)
		if !keyDirs[dir] && (!rules.MayBeKey(base) || !isKey(name) && !k.IsKey(file)) {
			return false
		}
		k.watch(file) // It may lie above the folder, where git diff still shows it.
		for _, id := range ids {
			if !r.blobs[id] && len(wanted) < mostBlobs {
				wanted[id] = file
			}
		}
		return true
	}
	r.plain = map[string]bool{}
	g.Records(ctx, nil, 0, func(record string) {
		if fields, name, _ := strings.Cut(record, "\t"); !note(name, fields) {
			r.plain[strings.Fields(fields)[1]] = true
		}
	}, "ls-files", "--stage", "-z")
	// One that was staged and then taken back is still stored, under no name.
	files := slices.DeleteFunc(slices.Collect(maps.Keys(k.files)), func(file string) bool {
		info, err := os.Stat(file)
		return err != nil || !info.Mode().IsRegular() || info.Size() > mostBytes || !folder.Below(r.top, file) || !k.IsKey(file) || strings.Contains(file, "\n")
	})
	if len(files) > 0 {
		for i, id := range g.Lines(ctx, files, "hash-object", "--no-filters", "--stdin-paths") {
			if !r.blobs[id] && wanted[id] == "" {
				wanted[id] = files[i]
			}
		}
	}
	if slices.Equal(tips, r.tips) && len(r.unread) == 0 {
		return wanted, names
	}
	span := slices.Clone(tips)
	for _, tip := range r.tips {
		span = append(span, "^"+tip)
	}
	commits := g.Lines(ctx, span, "rev-list", "--ignore-missing", fmt.Sprint("--max-count=", mostCommits), "--stdin")
	commits = append(commits, r.unread...)
	var fields string
	begun := 0
	g.Records(ctx, commits, 0, func(record string) {
		if fields != "" {
			note(record, fields)
			fields = ""
		} else if strings.HasPrefix(record, ":") {
			fields = record
		} else {
			begun++
		}
	}, "diff-tree", "--stdin", "-r", "-c", "--root", "--raw", "-z", "--no-abbrev", "--always", "--no-renames", "--ignore-submodules")
	// The last may have been cut short. One that alone takes all the time is passed over.
	if r.unread = nil; begun < len(commits) {
		r.unread = commits[max(1, begun-1):]
	}
	return wanted, names
}

func readBlobs(ctx context.Context, g *git.Reader, ids []string, each func(id string, data []byte)) {
	ctx, cancel := context.WithTimeout(ctx, git.Timeout)
	defer cancel()
	for len(ids) > 0 && ctx.Err() == nil {
		left := ids
		g.Run(ctx, ids, func(output *bufio.Reader) {
			for header, err := output.ReadString('\n'); err == nil && len(left) > 0; header, err = output.ReadString('\n') {
				var id, kind string
				var size int
				left = left[1:]
				if _, err := fmt.Sscan(header, &id, &kind, &size); err != nil {
					continue // It is missing.
				}
				data, _ := io.ReadAll(io.LimitReader(output, int64(min(size, mostBytes)))) // The next read fails too.
				_, _ = output.Discard(size - len(data) + 1)
				each(id, data)
			}
		}, "cat-file", "--batch")
		// Some versions of git end at a blob that a partial clone lacks.
		ids = left[min(1, len(left)):]
	}
}
