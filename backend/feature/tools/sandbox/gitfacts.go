package sandbox

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/git"
)

// gitFacts keeps what is slow to find out, while the files that it came from are unchanged.
type gitFacts struct {
	// packs holds what packed has found.
	packs               sync.Map
	mu                  sync.Mutex // guards the rest
	config, configStamp string
	indexes             map[string]trackedFiles
}

type trackedFiles struct {
	stamp   string
	entries map[string]indexEntry
}

// indexEntry is a tracked file: its blob, and the mode and the size that git expects.
type indexEntry struct {
	id         string
	mode, size uint32
}

func stampOf(paths ...string) (stamp string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamp += fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

// global gives the person's own git settings as one file, without their sign-ins. Listing them runs nothing.
func (g *gitFacts) global(dir string, env []string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	files := stampOf(expand("$GIT_CONFIG_GLOBAL ~/.gitconfig $XDG_CONFIG_HOME/git/config|~/.config/git/config", valueOf(env, "HOME"), env)...)
	if files == "" {
		return ""
	}
	if stamp := fmt.Sprint(files, folder.Exists(filepath.Join(dir, ".git"))); stamp != g.configStamp {
		list := exec.CommandContext(context.Background(), "git", "config", "--list", "--show-scope", "--null")
		list.Dir, list.Env = dir, env
		listed, _ := list.Output() // Without git there are no settings.
		var config bytes.Buffer
		for fields := strings.Split(string(listed), "\x00"); len(fields) > 1; fields = fields[2:] {
			key, value, hasValue := strings.Cut(fields[1], "\n")
			if !hasValue {
				value = "true"
			}
			section, rest, _ := strings.Cut(key, ".")
			if fields[0] != "global" || strings.HasPrefix(section, "include") || section == "credential" || withoutSecrets(key+" = "+value) != key+" = "+value {
				continue
			}
			if last := strings.LastIndex(rest, "."); last >= 0 {
				section, rest = section+` "`+quoting.Replace(rest[:last])+`"`, rest[last+1:]
			}
			fmt.Fprintf(&config, "[%s]\n%s = \"%s\"\n", section, rest, quoting.Replace(value))
		}
		g.config, g.configStamp = config.String(), stamp
	}
	return g.config
}

var quoting = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// tracked asks git, which alone reads every kind of index.
func (g *gitFacts) tracked(r repository, untrusted string) map[string]indexEntry {
	g.mu.Lock()
	defer g.mu.Unlock()
	path := filepath.Join(r.own, "index")
	known := trackedFiles{stampOf(path), map[string]indexEntry{}}
	if !isRegular(path) {
		return nil
	} else if known.stamp == g.indexes[path].stamp {
		return g.indexes[path].entries
	}
	reader := git.Reader{Top: r.top, Untrusted: untrusted}
	reader.Run(context.Background(), nil, func(output *bufio.Reader) {
		for record, err := output.ReadString(0); err == nil; record, err = output.ReadString(0) {
			fields, name, _ := strings.Cut(record[:len(record)-1], "\t")
			var entry indexEntry
			_, err = fmt.Sscanf(fields, "%o %s", &entry.mode, &entry.id)
			// Lines about the file follow, with the size in the last.
			for found := false; err == nil && !found; {
				if record, err = output.ReadString('\n'); strings.HasPrefix(record, "  size:") {
					_, err = fmt.Sscanf(record, "  size: %d", &entry.size)
					known.entries[name], found = entry, true
				}
			}
		}
	}, "ls-files", "--stage", "--debug", "-z")
	if g.indexes == nil {
		g.indexes = map[string]trackedFiles{}
	}
	if !reader.Failed {
		g.indexes[path] = known
	}
	return known.entries
}
