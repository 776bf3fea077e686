package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"sidepocket/backend/base/folder"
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
	entries map[string]index.Entry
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

func (g *gitFacts) tracked(r repository) map[string]index.Entry {
	g.mu.Lock()
	defer g.mu.Unlock()
	path := filepath.Join(r.own, "index")
	if known := (trackedFiles{stampOf(path), map[string]index.Entry{}}); known.stamp != g.indexes[path].stamp {
		for _, entry := range folder.GitIndex(r.own) {
			known.entries[entry.Name] = *entry
		}
		if g.indexes == nil {
			g.indexes = map[string]trackedFiles{}
		}
		g.indexes[path] = known
	}
	return g.indexes[path].entries
}
