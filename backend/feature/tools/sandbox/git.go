package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/textfile"
)

// steering lists the parts of a git folder that run programs, or that send git to other settings.
var steering = []string{"config", "config.worktree", "commondir", "gitdir", "hooks", "info", "modules", "worktrees"}

// redirect finds the settings whose files are as good as the config and the hooks.
var redirect = regexp.MustCompile(`(?im)^\s*(hookspath|path|fsmonitor)\s*=\s*"?([^"\n]*[^"\s])`)

var excludesFile = regexp.MustCompile(`(?m)^excludesfile = "(.*)"$`)

// repository is a work tree with its git folder, and the folder that it shares with its other work trees.
type repository struct{ top, own, common string }

// openRepository trusts a pointer to another place only when that place points back, since a download could name any.
func openRepository(top string) (repository, bool) {
	dotGit := filepath.Join(top, ".git")
	r := repository{top, dotGit, dotGit}
	if isRegular(dotGit) {
		r.own = folder.Resolve(top, strings.TrimPrefix(firstLine(dotGit), "gitdir: "))
		if r.common = r.own; folder.Resolve(r.own, firstLine(filepath.Join(r.own, "gitdir"))) == dotGit {
			r.common = filepath.Dir(filepath.Dir(r.own))
			return r, filepath.Base(filepath.Dir(r.own)) == "worktrees" && isRegular(filepath.Join(r.common, "HEAD"))
		}
		above, _, isSubmodule := strings.Cut(r.own, filepath.FromSlash("/.git/modules/"))
		return r, isSubmodule && folder.Holds(above, top)
	}
	return r, folder.Resolve("", dotGit) == dotGit && isRegular(filepath.Join(dotGit, "HEAD"))
}

func firstLine(path string) string {
	text, _ := textfile.Read(path) // One that cannot be read points nowhere.
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// shared is what the work trees of one repository have to hide, since they share its objects and its attributes.
type shared struct {
	repository
	// blobs holds the paths of each committed key in them all, and names those paths as git has them.
	blobs, names map[string][]string
	// filters holds the filter for each name.
	filters map[string]string
}

// addRepositories lets plain git write each repository but for what steers it, and keeps git from seeing a change in a hidden file.
func (d *draft) addRepositories(ctx context.Context, committed map[string]map[string][]string) error {
	var repositories []repository
	all := map[string]*shared{}
	var excluded []string
	keys := slices.Clone(d.keys)
	// The deepest first, since a key file belongs to the nearest repository.
	for _, dotGit := range slices.Backward(slices.SortedFunc(slices.Values(d.protected), func(a, b string) int { return len(a) - len(b) })) {
		if filepath.Base(dotGit) != ".git" || (!folder.Holds(d.dir, dotGit) && !folder.Holds(filepath.Dir(dotGit), d.dir)) {
			continue
		}
		r, found := openRepository(filepath.Dir(dotGit))
		if !found {
			continue
		}
		if err := d.addRepository(r); err != nil {
			return err
		}
		if repositories = append(repositories, r); all[r.common] == nil {
			all[r.common] = &shared{r, map[string][]string{}, map[string][]string{}, map[string]string{}}
		}
		s := all[r.common]
		for id, paths := range committed[r.top] {
			for _, path := range paths {
				s.blobs[id], s.names[id] = append(s.blobs[id], path), append(s.names[id], r.name(path))
			}
		}
	}
	for _, r := range repositories {
		all[r.common].blobs = d.keyBlobs(r, all[r.common].blobs)
	}
	for _, r := range repositories {
		s := all[r.common]
		for _, key := range keys {
			if !folder.Holds(r.top, key) {
				continue
			}
			name := r.name(key)
			excluded = append(excluded, patternFor(name))
			// Plain file tools run no git, and should fail aloud rather than copy a stand-in.
			if !canSubstitute || d.Reach.Known {
				continue
			}
			if entry, tracked := d.box.git.tracked(r, d.dir)[name]; tracked {
				if s.blobs[entry.id] != nil || strings.HasPrefix(s.filters[name], "hidden") {
					s.filters[name] = "hidden -text -ident"
				} else {
					s.filters[name] = "sandbox -text -ident"
				}
				if err := d.standIn(r, key, entry, s.blobs[entry.id] != nil); err != nil {
					return err
				}
			}
		}
		keys = slices.DeleteFunc(keys, func(key string) bool { return folder.Holds(r.top, key) })
	}
	var allowed []string
	for _, r := range repositories {
		for _, key := range d.opened {
			if folder.Holds(r.top, key) && all[r.common].filters[r.name(key)] != "" {
				allowed = append(allowed, key)
			}
		}
	}
	for _, common := range slices.Sorted(maps.Keys(all)) {
		if err := cmp.Or(d.hideObjects(ctx, all[common]), d.addFilters(all[common])); err != nil {
			return err
		}
	}
	for _, key := range keys { // For a repository that the command makes.
		if folder.Holds(d.dir, key) {
			excluded = append(excluded, patternFor(filepath.ToSlash(key[len(d.dir)+1:])))
		}
	}
	return d.configureGit(excluded, allowed)
}

func (r repository) name(path string) string { return filepath.ToSlash(path[len(r.top)+1:]) }

// keyBlobs leaves a command the keys that it was allowed, and the whole history if it may rewrite the repository.
func (d *draft) keyBlobs(r repository, blobs map[string][]string) map[string][]string {
	if d.Access.Keys || withinAny(d.Access.Write, r.common) || slices.Contains(d.Access.Write, filepath.Join(r.top, ".git")) || d.destroys(r.common) {
		return nil
	}
	closed := maps.Clone(blobs)
	maps.DeleteFunc(closed, func(_ string, paths []string) bool { return slices.ContainsFunc(paths, d.opensKey) })
	if len(closed) > 0 && !d.git() && !d.ReadOnly {
		return blobs // A script wants the file, and that is not worth another copy of a pack.
	}
	return closed
}

func (d *draft) addFilters(s *shared) error {
	for id := range s.blobs {
		for _, name := range s.names[id] {
			s.filters[name] = cmp.Or(s.filters[name], "committed")
		}
	}
	if len(s.filters) == 0 || !canSubstitute {
		return nil
	}
	info := filepath.Join(s.common, "info")
	attributes := d.visibleText(filepath.Join(info, "attributes"))
	for _, name := range slices.Sorted(maps.Keys(s.filters)) {
		attributes += "\n" + strconv.Quote(patternFor(name)) + " filter=" + s.filters[name]
	}
	files := map[string]string{"attributes": attributes}
	for _, name := range []string{"exclude", "sparse-checkout"} {
		if path := filepath.Join(info, name); exists(path) {
			files[name] = d.visibleText(path)
		}
	}
	dir, err := d.box.keep(files, 0o600)
	if !exists(info) {
		d.reserved = append(d.reserved, info)
	}
	d.rules = append(d.rules, rule{info, mayRead, dir})
	return err
}

// visibleText reads a file that is to be copied for the command. A link counts only if the command could follow it.
func (d *draft) visibleText(path string) string {
	if target := folder.Resolve("", path); target != path {
		if r, shown := ruleFor(d.ordered(), target); !shown || r.right == hidden || cmp.Or(r.source, r.path) != r.path {
			return ""
		}
	}
	text, _ := textfile.Read(path) // It is seldom there.
	return text
}

func patternFor(name string) string {
	return "/" + strings.ReplaceAll(globCharacters.ReplaceAllString(name, `\$0`), "\n", "?")
}

// tracks reports whether the nearest repository holds a path, or something below it.
func (d *draft) tracks(path string) bool {
	r, _ := openRepository(folder.Lineage(filepath.Dir(path))[0]) // Without one there is no index.
	for name := range d.box.git.tracked(r, d.dir) {
		if folder.Holds(path, filepath.Join(r.top, name)) {
			return true
		}
	}
	return false
}

var globCharacters = regexp.MustCompile(`[][*?\\ ]`)

func (d *draft) addRepository(r repository) error {
	opened := func(path string) bool {
		return slices.ContainsFunc(d.Access.Write, func(allowed string) bool {
			return folder.Holds(path, allowed) || allowed == filepath.Join(r.top, ".git") || (filepath.Base(allowed) == ".git" && folder.Holds(allowed, path))
		})
	}
	if d.destroys(r.common) {
		return nil
	}
	config := filepath.Join(r.common, "config")
	text, _ := textfile.Read(config) // Git reports one that it cannot read.
	programs := []string{folder.Resolve(r.common, "hooks")}
	if folder.Holds(r.common, programs[0]) {
		programs = nil
	}
	for _, match := range redirect.FindAllStringSubmatch(text+"\n"+d.box.git.global(d.dir, d.env), -1) {
		base := r.top
		if strings.EqualFold(match[1], "path") {
			base = r.common
		}
		if !slices.Contains([]string{"true", "false"}, match[2]) {
			programs = append(programs, folder.Resolve(base, strings.TrimSuffix(match[2], "/_"))) // Husky's hooks run those in the folder above.
		}
	}
	hooks, _ := os.ReadDir(filepath.Join(r.common, "hooks")) // There may be none.
	for _, hook := range hooks {
		if hook.Type()&os.ModeSymlink != 0 {
			programs = append(programs, folder.Resolve(r.common, "hooks/"+hook.Name()))
		}
	}
	for _, path := range programs {
		if withinAny(d.writable, path) && path != d.dir && !opened(path) && !d.checkedOut(path) && !d.destroys(path) {
			d.keepReadOnly(path)
		}
	}
	if clean := withoutSecrets(text); clean != text && canSubstitute && isRegular(config) && !opened(config) {
		if err := d.substitute(config, clean); err != nil {
			return err
		}
	}
	if d.ReadOnly || (!d.git() && !opened(r.common) && !opened(r.own)) {
		d.add(mayRead, r.common)
		return nil
	}
	for _, dir := range slices.Compact([]string{r.common, r.own}) {
		// With a source it is a mount of its own, and so cannot be swapped for another.
		d.rules = append(d.rules, rule{dir, mayWrite, dir})
		for _, part := range steering {
			if path := filepath.Join(dir, part); !opened(path) && (exists(path) || part != "gitdir") {
				d.keepReadOnly(path)
			}
		}
	}
	if r.own != r.common && folder.Below(d.places.Worktrees, r.top) {
		return d.shieldCheckout(r, opened)
	}
	return nil
}

func (d *draft) keepReadOnly(path string) {
	for !exists(filepath.Dir(path)) {
		path = filepath.Dir(path)
	}
	if folder.Exists(path) {
		d.add(mayRead, path)
	} else {
		d.reserved = append(d.reserved, path)
	}
}

// configureGit lets allowed key files through a filter that their name has for the sake of another work tree.
func (d *draft) configureGit(excluded, allowed []string) error {
	global := d.box.git.global(d.dir, d.env)
	ignore := filepath.Join(d.places.Home, ".config", "git", "ignore")
	if match := excludesFile.FindStringSubmatch(global); match != nil {
		ignore = folder.ExpandHome(func(string) string { return d.places.Home }, match[1])
	}
	ignored, _ := textfile.Read(ignore) // Most people have none.
	dir, err := d.box.keep(map[string]string{"config": global, "ignore": ignored + "\n" + strings.Join(excluded, "\n")}, 0o600)
	d.add(mayRead, dir)
	var passes string
	for _, key := range allowed {
		passes += `[ "$(pwd -P)"/%f =` + strings.ReplaceAll(words(key), "%", "%%") + " ] && exec cat; "
	}
	// Upkeep goes on after git has returned, and would be ended halfway.
	// A branch's upstream goes into the config, and git would find that it cannot write there when it has half switched.
	settings := []string{"branch.autoSetupMerge=false", "gc.auto=0", "maintenance.auto=false", "core.excludesFile=" + filepath.Join(dir, "ignore"),
		"filter.sandbox.clean=" + passes + "cat >/dev/null; git cat-file blob :%f", "filter.sandbox.smudge=cat", "filter.sandbox.required=true"}
	if d.hiddenIDs != nil {
		// No stand-in gets into the work tree or a commit.
		refuse, clean := `echo %f '`+needsKeys+`' >&2; false`, "cat"
		if d.git() {
			clean = passes + refuse
		}
		smudge := `sed '1{/^.` + standInWords[1:] + ` (/q1;}' || { ` + refuse + `; }`
		settings = append(settings, "core.multiPackIndex=false", "filter.committed.clean=cat", "filter.committed.smudge="+smudge, "filter.committed.required=true",
			"filter.hidden.clean="+clean, "filter.hidden.smudge="+smudge, "filter.hidden.required=true", "filter.sandbox.smudge="+smudge)
	}
	if d.alternates != nil {
		d.env = append(d.env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strings.Join(d.alternates, ":"))
	}
	for i, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		d.env = append(d.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, value))
	}
	d.env = append(d.env, fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)), "GIT_CONFIG_GLOBAL="+filepath.Join(dir, "config"))
	for _, match := range redirect.FindAllStringSubmatch(global, -1) {
		if hooks := folder.ExpandHome(func(string) string { return d.places.Home }, match[2]); match[1] == "hookspath" && filepath.IsAbs(hooks) && isDir(hooks) {
			d.add(mayRead, hooks)
		}
	}
	return err
}
