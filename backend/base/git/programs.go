package git

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"sidepocket/backend/base/folder"
)

// searchPath is PATH without the folders in which a confined command could have put a program.
func searchPath(untrusted string) []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || folder.Holds(untrusted, folder.Resolve("", dir))
	})
}

func program(untrusted string) string {
	for _, dir := range searchPath(untrusted) {
		if found, err := exec.LookPath(filepath.Join(dir, "git")); err == nil && !folder.Holds(untrusted, folder.Resolve("", found)) && !isInstaller(found) {
			return found
		}
	}
	return ""
}

// isInstaller reports whether a program is macOS's stand-in for git, which without the developer tools opens a dialog at each run.
func isInstaller(program string) bool {
	return runtime.GOOS == "darwin" && program == "/usr/bin/git" && exec.Command("/usr/bin/xcode-select", "-p").Run() != nil
}

// personal matches the variables of git's that say who the person is, and where their settings and git's own parts are.
var personal = regexp.MustCompile(`^GIT_(AUTHOR_|COMMITTER_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)=|EXEC_PATH=)`)

func environment(env []string, top string) []string {
	if env == nil {
		env = os.Environ()
	}
	env = slices.DeleteFunc(slices.Clone(env), func(pair string) bool { return strings.HasPrefix(pair, "GIT_") && !personal.MatchString(pair) })
	return append(env, "PATH="+strings.Join(searchPath(top), string(filepath.ListSeparator)),
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=:")
}

var plainDiff = []string{"--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"}

// harmless holds the options without which a verb would run a diff program, or git in a submodule with that one's settings.
var harmless = map[string][]string{
	"diff": plainDiff, "diff-index": plainDiff, "diff-files": plainDiff, "diff-tree": plainDiff, "log": plainDiff, "show": plainDiff,
	"status": {"--ignore-submodules=dirty"}, "blame": {"--no-textconv"},
}

// storing lists the verbs that put files into the repository, where a missing filter could leave a secret unencrypted.
var storing = []string{"add", "commit", "stash", "update-index", "hash-object"}

type setting struct {
	key, value string
	// own is true for the person's, and false for the repository's.
	own bool
}

func (r *Repo) settings(ctx context.Context) (all []setting, err error) {
	listed, err := r.Output(ctx, "config", "--list", "--show-scope", "--null")
	for fields := Fields(listed); len(fields) > 1; fields = fields[2:] {
		if key, value, _ := strings.Cut(fields[1], "\n"); fields[0] != "command" {
			all = append(all, setting{key, value, fields[0] == "global" || fields[0] == "system"})
		}
	}
	return all, err
}

// Setting gives the value of a key, whose section and name must be in lower case.
func (r *Repo) Setting(key string) (value string) {
	for _, s := range r.config {
		if s.key == key {
			value = s.value
		}
	}
	return value
}

var (
	filterKey = regexp.MustCompile(`^filter\.(.+)\.(clean|smudge|process)$`)
	driverKey = regexp.MustCompile(`^merge\..+\.driver$`)
	// helperKey matches the other programs, which run if they are the person's own choice.
	helperKey = regexp.MustCompile(`^(gpg\.(.+\.)?(program|defaultkeycommand)|lfs\.(extension|customtransfer)\..+|hook\..+\.event)$`)
	// known matches the filters and drivers that run nothing from the work tree.
	known   = regexp.MustCompile(`^(git-lfs (clean|smudge|filter-process)( --skip)?( --)?( %f)?|cat|true|)$`)
	signers = map[string]string{"gpg.program": "gpg", "gpg.openpgp.program": "gpg", "gpg.ssh.program": "ssh-keygen", "gpg.x509.program": "gpgsm"}
)

// overrides gives the settings that hold back what must not run.
func (r *Repo) overrides(ctx context.Context, verb string, unfiltered bool) ([]setting, error) {
	var all []setting
	set := func(key, value string) { all = append(all, setting{key: key, value: value}) }
	// LFS takes what this computer has, and asks no server: the work tree can name one.
	// Git for Windows stops at 260 characters unless it is told otherwise, and a worktree lies deeper than its checkout.
	for _, pair := range []string{"core.fsmonitor=", "gc.auto=0", "maintenance.auto=false", "submodule.recurse=false", "diff.submodule=short", "status.submoduleSummary=false",
		"core.quotePath=false", "core.longpaths=true", "color.ui=false", "log.showSignature=false", "lfs.url=file:///offline", "lfs.skipDownloadErrors=true"} {
		key, value, _ := strings.Cut(pair, "=")
		set(key, value)
	}
	if r.Trusted {
		return all, nil
	}
	set("core.hooksPath", os.DevNull)
	config := r.config
	if slices.Contains([]string{"add", "commit", "stash", "merge"}, verb) { // These look into submodules whatever they are told.
		nested, err := r.nestedSettings(ctx)
		if err != nil {
			return nil, err
		}
		config = slices.Concat(config, nested)
	}
	chosen := map[string]string{}
	for _, s := range config {
		switch filter := filterKey.FindStringSubmatch(s.key); {
		case filter != nil && !known.MatchString(s.value):
			set(s.key, "")
			name := "filter." + filter[1]
			needed := !unfiltered && slices.Contains(storing, verb) && r.Setting(name+".clean")+r.Setting(name+".process") != ""
			set(name+".required", strconv.FormatBool(needed))
		case driverKey.MatchString(s.key) && !known.MatchString(s.value):
			set(s.key, "git merge-file --marker-size=%L %A %O %B")
		case !helperKey.MatchString(s.key):
		case s.own && !strings.HasPrefix(s.key, "hook."):
			chosen[s.key] = s.value
		default:
			set(s.key, cmp.Or(chosen[s.key], signers[s.key]))
		}
	}
	return all, nil
}

// nestedSettings gives the filters of the submodules that are checked out, at any depth.
func (r *Repo) nestedSettings(ctx context.Context) (all []setting, err error) {
	listed, err := r.Output(ctx, "ls-files", "--stage", "-z")
	for _, entry := range Fields(listed) {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000") && folder.Exists(filepath.Join(r.Top, name, ".git")) {
			inner, err := Open(ctx, filepath.Join(r.Top, name), r.env)
			if err != nil {
				return nil, err
			}
			if !folder.Below(r.Top, inner.Top) { // A link that leads back would never end.
				continue
			}
			deeper, err := inner.nestedSettings(ctx)
			if err != nil {
				return nil, err
			}
			all = append(all, slices.DeleteFunc(slices.Concat(inner.config, deeper), func(s setting) bool { return !filterKey.MatchString(s.key) })...)
		}
	}
	return all, err
}

// CommitHooks are the hooks of a commit.
var CommitHooks = []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"}

// Hooks lists those of the named hooks that would run if the repository were Trusted.
func (r *Repo) Hooks(names ...string) []string {
	dir := folder.Resolve(r.Top, cmp.Or(r.Setting("core.hookspath"), filepath.Join(r.Common, "hooks")))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		configured := slices.ContainsFunc(r.config, func(s setting) bool { return strings.HasPrefix(s.key, "hook.") && s.value == name })
		return !configured && (err != nil || (info.Mode()&0o100 == 0 && runtime.GOOS != "windows"))
	})
}

// Filters names the filters that are held back unless the repository is Trusted, and that one of the paths has.
func (r *Repo) Filters(ctx context.Context, paths []string) (names []string, err error) {
	var held []string
	for _, s := range r.config {
		if filter := filterKey.FindStringSubmatch(s.key); filter != nil && !known.MatchString(s.value) {
			held = append(held, filter[1])
		}
	}
	if held == nil || len(paths) == 0 {
		return nil, nil
	}
	listed, err := r.OutputOf(ctx, Call{Stdin: strings.NewReader(strings.Join(paths, "\x00"))}, "check-attr", "--stdin", "-z", "filter")
	for fields := strings.Split(listed, "\x00"); len(fields) > 2; fields = fields[3:] {
		if slices.Contains(held, fields[2]) && !slices.Contains(names, fields[2]) {
			names = append(names, fields[2])
		}
	}
	return names, err
}
