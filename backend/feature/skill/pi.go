package skill

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/textfile"
)

var (
	npmSource = regexp.MustCompile(`^npm:\s*((?:@[\w.-]+/)?\w[\w.-]*)`)
	// gitSource finds the host and the repository, without a user, a port or a ref.
	gitSource = regexp.MustCompile(`^(?:(?:git:\s*)?(?:https?|ssh|git)://|git:\s*)(?:[^@/]+@)?([\w.-]+)(?::\d+/|[:/])([^@#]+?)(?:\.git)?/?(?:[@#].*)?$`)
)

// piSettings is what a settings.json of Pi's says of skills.
type piSettings struct {
	Skills   []string    `json:"skills"`
	Packages []piPackage `json:"packages"`
}

// piPackage is an installed package. Skills narrows its skills down, to none when it is an empty list.
type piPackage struct {
	Source string   `json:"source"`
	Skills []string `json:"skills"`
}

// UnmarshalJSON also takes the source alone.
func (p *piPackage) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &p.Source) == nil {
		return nil
	}
	type fields piPackage
	return json.Unmarshal(data, (*fields)(p))
}

func (l *Library) settingsIn(base string) (settings piSettings) {
	l.readJSON(filepath.Join(base, "settings.json"), &settings)
	return settings
}

func (l *Library) readJSON(path string, into any) {
	if err := textfile.ReadJSON(path, into); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		l.report(err)
	}
}

func (l *Library) from(base, path string) string {
	if path = folder.ExpandHome(func(string) string { return l.Home }, strings.TrimSpace(path)); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// usual is a folder that is searched without being named. Settings can only take skills out of it.
func usual(base string, own bool, settings piSettings) place {
	return place{path: filepath.Join(base, "skills"), own: own, filters: []filter{{base, only(settings.Skills, isMarked)}}}
}

// packagePlaces finds the packages of the settings in base. It installs none, and skips those in seen, which it adds to.
func (l *Library) packagePlaces(base string, own bool, settings piSettings, seen map[string]bool) (places []place) {
	for _, each := range settings.Packages {
		name, root := l.locate(base, own, strings.TrimSpace(each.Source))
		repeated := seen[name]
		if seen[name] = true; repeated || each.Source == "" || (each.Skills != nil && len(each.Skills) == 0) {
			continue
		}
		var manifest struct {
			Pi *struct {
				Skills []string `json:"skills"`
			} `json:"pi"`
		}
		entries := []string{"skills"}
		if l.readJSON(filepath.Join(root, "package.json"), &manifest); manifest.Pi != nil {
			entries = manifest.Pi.Skills
		}
		filters := []filter{{root, only(entries, isMarked)}, {root, each.Skills}}
		for _, entry := range slices.DeleteFunc(slices.Clone(entries), isMarked) {
			// A manifest cannot lead out of its package.
			found, _ := doublestar.Glob(os.DirFS(root), filepath.ToSlash(filepath.Clean(entry)), doublestar.WithNoFollow())
			for _, path := range found {
				places = append(places, place{path: filepath.Join(root, path), own: own, filters: filters})
			}
		}
	}
	return places
}

// locate gives what identifies a package at any version, and where Pi puts it.
func (l *Library) locate(base string, own bool, source string) (name, root string) {
	if found := gitSource.FindStringSubmatch(source); found != nil {
		return "git:" + found[1] + "/" + found[2], filepath.Join(base, "git", found[1], filepath.Clean("/"+found[2]))
	}
	found := npmSource.FindStringSubmatch(source)
	if found == nil {
		return l.from(base, source), l.from(base, source)
	}
	prefixes := []string{filepath.Join(base, "npm")}
	if own {
		prefixes = append(prefixes, l.npmPrefixes()...)
	}
	for _, prefix := range prefixes {
		for _, modules := range []string{"node_modules", "lib/node_modules"} {
			root = filepath.Join(prefix, modules, found[1])
			if _, err := os.Stat(root); err == nil && filepath.IsAbs(root) {
				return "npm:" + found[1], root
			}
		}
	}
	return "npm:" + found[1], filepath.Join(prefixes[0], "node_modules", found[1])
}

// npmPrefixes lists where `npm install -g` may have put a package. Asking npm would add half a second to each message.
func (l *Library) npmPrefixes() []string {
	prefixes := []string{os.Getenv("NPM_CONFIG_PREFIX"), os.Getenv("npm_config_prefix")}
	config, _ := textfile.Read(filepath.Join(l.Home, ".npmrc")) // Most people have none.
	for line := range strings.Lines(config) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "prefix" {
			prefixes = append(prefixes, l.from(l.Home, strings.Replace(value, "${HOME}", "~", 1)))
		}
	}
	if node, err := exec.LookPath("node"); err == nil {
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(node)))
	}
	managed, _ := filepath.Glob(filepath.Join(l.Home, ".nvm", "versions", "node", "*")) // A home that is no pattern has none.
	return append(append(prefixes, managed...), filepath.Join(os.Getenv("APPDATA"), "npm"), "/opt/homebrew", "/usr/local")
}

func isMarked(entry string) bool { return strings.IndexAny(strings.TrimSpace(entry), "!+-") == 0 }

func isPattern(entry string) bool { return isMarked(entry) || strings.ContainsAny(entry, "*?") }

func only(entries []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return !keep(entry) })
}

func patternEntries(entries []string) []string { return only(entries, isPattern) }

func plainEntries(entries []string) []string {
	return only(entries, func(entry string) bool { return !isPattern(entry) && strings.TrimSpace(entry) != "" })
}

// filter is Pi's list of patterns. A plain one selects, ! leaves out, +PATH takes back in, and -PATH has the last word.
type filter struct {
	base     string
	patterns []string
}

func (f filter) keeps(file string) bool {
	var paths, names []string
	for _, path := range []string{file, filepath.Dir(file)} {
		if relative, _ := filepath.Rel(f.base, path); path == file || isSkillFile(file) {
			paths, names = append(paths, filepath.ToSlash(path), filepath.ToSlash(relative)), append(names, filepath.Base(path))
		}
	}
	selects, matched := false, map[string]bool{}
	for _, pattern := range f.patterns {
		mark := ""
		if pattern = strings.TrimSpace(pattern); isMarked(pattern) {
			mark, pattern = pattern[:1], pattern[1:]
		}
		pattern, selects = filepath.ToSlash(filepath.Clean(folder.ExpandHome(os.Getenv, pattern))), selects || mark == ""
		if mark == "+" || mark == "-" {
			matched[mark] = matched[mark] || slices.Contains(paths, pattern)
		} else {
			matched[mark] = matched[mark] || slices.ContainsFunc(slices.Concat(paths, names), func(path string) bool { return doublestar.MatchUnvalidated(pattern, path) })
		}
	}
	return !matched["-"] && (matched["+"] || ((!selects || matched[""]) && !matched["!"]))
}
