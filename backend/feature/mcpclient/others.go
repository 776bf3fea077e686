package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/textfile"
)

// maxStateBytes is for Claude Code's file, which also holds its history.
const maxStateBytes = 64 << 20

// Found is what other apps on this computer have.
type Found struct {
	Servers []Candidate `json:"servers"`
	// Problems has a sentence for each of their files that cannot be read.
	Problems []string `json:"problems"`
}

// Discover reads the settings of Claude Desktop, Claude Code and Cursor, with those of the given projects and of Claude Code's own.
// It starts nothing.
func (s *Service) Discover(projects []string) Found {
	found, home := Found{Servers: []Candidate{}, Problems: []string{}}, folder.ExpandHome(s.Getenv, "~")
	add := func(app, path, project string, root object) {
		for _, each := range s.candidates(blockOf(root), Origin{Dir: project}) {
			if each.App, each.File, each.Project = app, path, project; !slices.ContainsFunc(found.Servers, func(seen Candidate) bool { return seen.Key == each.Key }) {
				found.Servers = append(found.Servers, each)
			}
		}
	}
	read := func(path string) object {
		root, err := readSettings(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			found.Problems = append(found.Problems, err.Error())
		}
		return root
	}
	// These files hold much else, so only the one key counts.
	only := func(root object) object { return object{"mcpServers": root["mcpServers"]} }
	for _, path := range s.claudeDesktopFiles(home) {
		add("Claude Desktop", path, "", only(read(path)))
	}
	statePath := filepath.Join(cmp.Or(s.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")
	state, cursor := read(statePath), filepath.Join(".cursor", "mcp.json")
	add("Claude Code", statePath, "", only(state))
	add("Cursor", filepath.Join(home, cursor), "", read(filepath.Join(home, cursor)))

	var known map[string]object
	_ = json.Unmarshal(state["projects"], &known) // What cannot be read has no servers.
	for _, project := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(projects), maps.Keys(known))))) {
		if info, err := os.Stat(project); err != nil || !info.IsDir() || !filepath.IsAbs(project) {
			continue
		}
		add("Claude Code", statePath, project, only(known[project]))
		add("Claude Code", filepath.Join(project, ".mcp.json"), project, read(filepath.Join(project, ".mcp.json")))
		if project != home {
			add("Cursor", filepath.Join(project, cursor), project, read(filepath.Join(project, cursor)))
		}
	}
	return found
}

// AdoptFound adds the servers with those keys, provided that they are still as Discover showed them.
func (s *Service) AdoptFound(ctx context.Context, projects, keys []string, answers map[string]string) error {
	chosen := slices.DeleteFunc(s.Discover(projects).Servers, func(each Candidate) bool { return !slices.Contains(keys, each.Key) })
	if len(chosen) != len(keys) {
		return fault.New(fault.Invalid, "A server has changed in its app since it was shown.").Fix("Look at the list again.")
	}
	return s.Adopt(ctx, chosen, answers)
}

func (s *Service) claudeDesktopFiles(home string) []string {
	const name = "claude_desktop_config.json"
	switch runtime.GOOS {
	case "darwin":
		return []string{filepath.Join(home, "Library", "Application Support", "Claude", name)}
	case "windows": // The packaged app has a roaming folder of its own.
		packaged, _ := filepath.Glob(filepath.Join(s.Getenv("LOCALAPPDATA"), "Packages", "Claude_*", "LocalCache", "Roaming", "Claude", name))
		return append(packaged, filepath.Join(s.Getenv("APPDATA"), "Claude", name))
	}
	return []string{filepath.Join(cmp.Or(s.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "Claude", name)}
}

func readSettings(path string) (root object, err error) {
	// What a program wrote is plain JSON, but may be larger than a person's file, with any brackets in its texts.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if data, err := textfile.ReadFirst(os.Open, path, maxStateBytes); err == nil && json.Unmarshal(data, &root) == nil {
			return root, nil
		}
	}
	return root, textfile.ReadJSON(path, &root)
}
