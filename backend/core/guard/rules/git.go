package rules

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/folder"
)

const (
	gitShowing = "status diff log show blame shortlog rev-parse rev-list ls-files ls-tree cat-file describe merge-base show-ref " +
		"for-each-ref diff-tree check-ignore count-objects version grep"
	gitLong = "short branch porcelain long untracked-files ignored show-stash verbose cached staged stat numstat shortstat dirstat summary compact-summary " +
		"name-only name-status patch no-patch raw unified color no-color color-words color-moved word-diff check exit-code quiet no-ext-diff no-textconv " +
		"no-index merge-base diff-filter relative find-renames no-renames minimal patience histogram function-context ignore-all-space ignore-space-change " +
		"ignore-blank-lines ignore-submodules oneline graph decorate no-decorate all branches tags remotes pretty format abbrev abbrev-commit abbrev-ref date reverse follow " +
		"first-parent merges no-merges left-right cherry-pick topo-order date-order parents max-count skip since until after before author= committer= grep= " +
		"count verify show-toplevel show-prefix git-dir git-common-dir is-inside-work-tree symbolic-full-name others modified deleted stage exclude-standard " +
		"full-name always dirty is-ancestor heads sort no-commit-id line-porcelain numbered email line-number ignore-case files-with-matches untracked"
	gitPlain = "init clone add rm mv restore commit switch checkout branch tag stash reset clean merge rebase cherry-pick revert " +
		"fetch pull push notes config remote reflog submodule worktree bisect gc update-index"
	gitListing = "list all remotes verbose show-current contains no-contains merged no-merged points-at= sort= format= color no-color"
)

// gitUpstreams lists the options with which a verb writes a branch's settings.
var gitUpstreams = map[string]string{
	"branch": "-m -M --move -u --set-upstream-to --unset-upstream -t --track", "push": "-u --set-upstream", "switch": "-t --track", "checkout": "-t --track",
}

func (j *judge) git(args []word) {
	global := parse(args, usage{short: "PC:c:", long: "no-pager no-optional-locks version git-dir= work-tree=", ordered: true})
	j.vetted("`git`", arguments{stray: global.stray})
	for _, each := range global.options {
		switch each.name {
		case "-C":
			j.cd([]word{each.value})
			j.dir = j.dirs[len(j.dirs)-1]
		case "-c":
			j.gitSetting(each.value)
		case "--git-dir", "--work-tree":
			j.note(acts, "`git %s` uses another repository's settings.", each.name)
			j.reads("`git`", []word{each.value})
		}
	}
	if len(global.operands) == 0 {
		return
	}
	if !global.operands[0].known {
		j.note(unknown, "What `git` would do is not known in advance.")
		return
	}
	verb, args := global.operands[0].text, global.after(1)
	who := quote("git " + verb)
	if j.readsHere(who, nil); !j.confined && !j.plainRepository() {
		j.note(exposes, "%s would use settings of the repository that can run programs.", who)
	}
	if j.gitReads(verb, args) {
		return
	}
	if call, _ := texts(parse(args, usage{open: true, short: "m:"}).operands); isPlainGit(verb, args) {
		j.reach.Git = append(j.reach.Git, append([]string{verb}, call...))
	} else {
		j.note(acts, "%s is not known to be read-only.", who)
	}
	j.gitDanger(strings.ToLower(verb), args)
}

// isPlainGit is true for the everyday commands, unless an option names a program to run or other settings.
func isPlainGit(verb string, args []word) bool {
	return among(gitPlain, verb) && !slices.ContainsFunc(args, func(w word) bool {
		name, _, _ := strings.Cut(w.text, "=")
		// Git accepts any unambiguous start of a long option.
		return len(name) > 3 && strings.Contains(" --exec --template --separate-git-dir --upload-pack --receive-pack --config --unsafe-paths", " "+name) ||
			among("clone:-c clone:-u rebase:-x", verb+":"+name[:min(len(name), 2)]) || among("bisect:run submodule:foreach", verb+":"+name)
	})
}

func (j *judge) gitSetting(setting word) {
	key, value, _ := strings.Cut(setting.text, "=")
	if key = strings.ToLower(key); !among("user.name user.email init.defaultbranch core.quotepath color.ui commit.gpgsign", key) &&
		(!among("core.editor sequence.editor", key) || !among("true :", value)) {
		j.note(acts, "`git -c` changes settings, which can run programs.")
	}
	switch {
	case !setting.known || strings.HasPrefix(key, "alias."):
		j.note(unknown, "`git -c` hides which command would run.")
		j.subshell(strings.TrimPrefix(value, "!"))
	case mentionsAny(key, "pager editor command fsmonitor external helper textconv"):
		j.subshell(strings.TrimPrefix(value, "!"))
	}
}

// GitSettingRuns matches what lets a repository's settings run a program, or take settings from elsewhere.
var GitSettingRuns = regexp.MustCompile(`(?i)\[\s*(?:include|filter|alias|gpg|credential|pager|merge\s|diff\s|submodule|extensions|difftool|mergetool|hook)|` +
	`(?:^|[\]\n])\s*(?:fsmonitor|hookspath|external|pager|editor|askpass|gitproxy|worktree|\w*command|\w*filter|\w*pack|promisor|vcs)\b|ext::`)

// plainRepository reports whether git would find a repository whose settings name no program. A bare one could be any folder that edits write to.
func (j *judge) plainRepository() bool {
	for dir, _ := j.resolve(literal(".")); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, missing := os.Lstat(filepath.Join(dir, ".git")); missing == nil || isFile(filepath.Join(dir, "HEAD")) {
			config, err := os.ReadFile(filepath.Join(folder.CommonGitDir(dir), "config"))
			return err == nil && !GitSettingRuns.Match(config)
		}
	}
	return true
}

// writesGit judges a change to a part of the repository that git would find here.
func (j *judge) writesGit(who, part string) {
	if dir, ok := j.resolve(literal(".")); ok {
		top := folder.Lineage(dir)[0]
		if name, inside := strings.CutPrefix(part, ".git/"); inside {
			top, part = folder.CommonGitDir(top), name
		}
		j.write(filepath.Join(top, part), who)
	}
}

// makes judges the folders that git fills, and leaves the command plain.
func (j *judge) makes(who string, folders []word) {
	before := j.found[acts]
	j.writes(who, folders)
	j.found[acts] = before
}

// gitReads judges the forms of git that only show something, and reports whether this is one.
func (j *judge) gitReads(verb string, args []word) bool {
	first := ""
	if len(args) > 0 {
		first = args[0].text
	}
	who := quote("git " + verb)
	switch {
	case among("stash:list stash:show reflog:show worktree:list remote:get-url", verb+":"+first):
		args = args[1:]
	case verb == "branch" || verb == "tag":
		a := parse(args, usage{short: map[string]string{"branch": "alrv", "tag": "ln"}[verb], long: gitListing})
		return a.stray == "" && !a.vague && (len(a.operands) == 0 || a.has("-l --list --contains --no-contains --merged --no-merged --points-at"))
	case verb == "remote" || verb == "reflog":
		a := parse(args, usage{short: "vn", long: "verbose oneline"})
		return a.stray == "" && len(a.operands) == 0
	case verb == "config":
		a := parse(args, usage{short: "l", long: "get get-all get-regexp list local show-origin", ordered: true})
		return a.stray == "" && !a.vague && (a.has("-l --list --get --get-all --get-regexp") || (len(a.operands) == 1 && strings.Contains(first, ".")))
	case !among(gitShowing, verb):
		return false
	}

	u := usage{short: "abcdeEFhHiIlmMCnopPqrRstuUvwWz", long: gitLong}
	switch verb {
	case "log", "show", "diff":
		u.short += "S:G:L:"
	case "blame":
		u.short += "L:"
	case "grep":
		u.short += "ABLe:"
	}
	a := parse(args, u)
	j.vetted(who, a)
	if summary := a.has("--stat --numstat --shortstat --name-only --name-status --quiet --no-patch -s"); among("grep blame cat-file", verb) ||
		(among("show diff", verb) && !summary) || (verb != "status" && a.has("-p -u -U -L -W -c --patch --unified --word-diff --color-words --function-context --check")) ||
		(verb == "status" && a.has("-v --verbose")) {
		j.note(exposes, "%s shows the contents of files, which may be key files.", who)
	}
	j.overwrites(who, a.values("--output"))
	if slices.ContainsFunc(a.operands, func(w word) bool { return strings.HasPrefix(w.text, "-") }) {
		j.note(acts, "%s may take a name after `--` for an option.", who) // When the option before takes the -- as its value.
	}
	files := a.operands
	if verb == "grep" && !a.has("-e") {
		files = a.after(1)
	}
	for _, operand := range files {
		if _, file, found := strings.Cut(operand.text, ":"); found && j.places.IsKey(file) {
			j.note(peeks, "%s reads %s, which may hold keys or passwords.", who, quote(file))
			if path, ok := j.resolve(literal(file)); ok {
				j.open(&j.access.Read, path)
			}
		}
	}
	j.reads(who, files)
	return true
}

func (j *judge) gitDanger(verb string, args []word) {
	who := quote("git " + verb)
	a := parse(args, usage{open: true, short: "m:"})
	// Git accepts any unambiguous start of a long option.
	has := func(names string) bool {
		return slices.ContainsFunc(a.options, func(o option) bool {
			return among(names, o.name) || (len(o.name) > 3 && strings.Contains(" "+names, " "+o.name))
		})
	}
	switch {
	case verb == "push" && (has("-f -d --force-with-lease --mirror --delete --prune") ||
		slices.ContainsFunc(a.operands, func(w word) bool { return strings.HasPrefix(w.text, "+") || strings.HasPrefix(w.text, ":") })):
		j.leaves("This `git push` overwrites or deletes history on the remote.")
	case verb == "reset" && has("--hard"), verb == "clean" && !has("-n --dry-run"), verb == "stash" && hasWord(args, "clear drop"),
		verb == "branch" && has("-D"), verb == "reflog" && hasWord(args, "expire delete"), among("filter-branch filter-repo", verb):
		j.note(risky, "This %s discards work that Undo may not bring back.", who)
	case verb == "config" && has("--global --system"):
		j.leaves("`git config` changes settings that outlast the run.")
	case verb == "config", j.confined && (verb == "remote" || (among("submodule worktree", verb) && hasWord(args, "add update init deinit sync remove move prune"))):
		j.note(risky, "%s changes settings that outlast the run.", who)
		if among("config remote", verb) {
			j.writesGit(who, ".git/config")
		} else {
			j.writesGit(who, ".git")
		}
		if verb == "worktree" {
			j.makes(who, a.after(1))
		}
	case strings.HasPrefix(verb, "credential"):
		j.leaves("%s reads the keychain.", who)
	case j.confined && !slices.ContainsFunc(j.reach.Git, func(call []string) bool { return call[0] == "init" }) && has(gitUpstreams[verb]):
		j.writesGit(who, ".git/config")
	case among("rm mv restore checkout", verb):
		for _, operand := range a.operands {
			if file, ok := j.resolve(operand); ok && j.confined && file != j.places.Folder && j.places.protected(file) != "" {
				j.write(file, who)
			}
		}
		if j.mentions(who, a.operands, true); verb == "mv" {
			j.replaces(a.after(max(len(a.operands)-1, 0)))
		} else if !has("--cached --staged") || has("--worktree") {
			j.replaces(a.operands)
		}
	case verb == "clone":
		j.makes(who, a.after(1))
	case verb == "rebase":
		rebase := parse(args, usage{open: true, short: "x:", long: "exec="})
		for _, command := range rebase.values("-x --exec") {
			j.code(who, []word{command}, j.subshell)
		}
	case verb == "bisect" && hasWord(args, "run"), verb == "submodule" && hasWord(args, "foreach"):
		j.code(who, a.after(1), j.subshell)
	}
	j.mentions(who, a.operands, false)
}
