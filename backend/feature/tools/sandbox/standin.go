package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/folder"
)

const (
	standInWords = "# Hidden by the sandbox, as a key file."
	needsKeys    = `needs a committed key file, which is hidden. Allow "keys".`
)

// standIn shows a tracked key file as a comment of the size that git expects, since git looks no further at another size.
// The filter then gives git the content that it already has, unless that is hidden too.
func (d *draft) standIn(r repository, key string, entry indexEntry, committed bool) error {
	size := min(int(entry.size), 16<<20)
	if info, err := os.Stat(key); err == nil && committed && size == 0 { // To git that size means unknown.
		size = int(min(max(info.Size(), 1), 16<<20))
	}
	dir, err := d.box.keep(map[string]string{"file": (standInWords + strings.Repeat(" ", size))[:size]}, os.FileMode(entry.mode)&0o700)
	d.rules, d.standIns = append(d.rules, rule{key, hidden, filepath.Join(dir, "file")}), append(d.standIns, key)
	if err == nil && committed {
		_ = vouchFor(r, entry, filepath.Join(dir, "file")) // Or the filter keeps git from adding it.
	}
	return err
}

// words quotes for a shell, with a space before each.
func words(list ...string) (text string) {
	for _, word := range list {
		text += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return text
}

// gitPrelude comes before plain git where there are stand-ins. Git would take them for stale and try to replace them,
// and would stop halfway to a commit in which one differs.
func (d *draft) gitPrelude() string {
	if (d.standIns == nil && d.hiddenIDs == nil) || !d.git() {
		return ""
	}
	differs := func(from, to string) string {
		compare := func(options string) string {
			return "command git -c core.quotePath=false diff-tree -r" + options + " --end-of-options" + from + words(to) + " 2>/dev/null | "
		}
		var tests []string
		if d.standIns != nil {
			tests = append(tests, compare(` --name-only --line-prefix="$(command git rev-parse --show-toplevel)/"`)+"grep -qFxe"+words(strings.Join(d.standIns, "\n")))
		}
		for _, ids := range d.hiddenIDs { // The fourth word is the blob that would be written.
			tests = append(tests, compare("")+"cut -d' ' -f4 | grep -qFf"+words(ids))
		}
		return "{ " + strings.Join(tests, " || ") + "; }"
	}
	// Checked at each call, since an earlier one may fetch the commit.
	prelude := "git update-index -q --refresh &>/dev/null; git() { "
	for _, call := range d.Reach.Git {
		checks := ":; "
		if call[0] == "pull" {
			checks = "command git fetch -q" + words(call[1:]...) + " &>/dev/null; "
		}
		if d.hiddenIDs != nil && (call[0] == "gc" || (call[0] == "clone" && slices.ContainsFunc(call[1:], d.isRepository))) {
			checks = "echo 'Not run: it " + needsKeys + "'; exit 1; "
		}
		for _, pair := range d.comparisons(call[0], call[1:]) {
			check := differs(words(pair[0]), pair[1])
			if call[0] == "merge" { // It brings only what the other side has changed.
				check += " && " + differs(` "$(command git merge-base --end-of-options`+words(pair[:]...)+` || echo HEAD)"`, pair[1])
			}
			checks += check + ` && { echo 'Not run: a hidden key file differs in that commit. Allow "keys".'; exit 1; }; `
		}
		prelude += fmt.Sprintf(`if [[ " $* " == *%s* && ! " $* " =~ \ --(abort|quit|continue|skip)\  ]]; then %sfi; `, words(" " + call[0] + " ")[1:], checks)
	}
	return prelude + `command git "$@"; }; `
}

func (d *draft) isRepository(name string) bool {
	path := folder.Resolve(d.dir, strings.TrimPrefix(name, "file://"))
	return exists(filepath.Join(path, ".git")) || filepath.Base(path) == ".git"
}

// comparisons lists the pairs of commits whose differences a git command may bring into the work tree.
func (d *draft) comparisons(verb string, operands []string) (pairs [][2]string) {
	switch {
	case !slices.Contains(checkingOut, verb) && (verb != "reset" || !d.Approved):
	case verb == "checkout" && len(operands) > 1 && exists(filepath.Join(d.dir, operands[len(operands)-1])): // Only those files.
	case verb == "pull":
		pairs = [][2]string{{"HEAD", "FETCH_HEAD"}}
	default:
		if len(operands) == 0 && (verb == "merge" || verb == "rebase") {
			operands = []string{"@{upstream}"}
		}
		for _, commit := range operands {
			switch {
			case verb == "revert" || verb == "cherry-pick":
				pairs = append(pairs, [2]string{commit + "^", commit})
			case commit == "-":
				pairs = append(pairs, [2]string{"HEAD", "@{-1}"})
			default:
				pairs = append(pairs, [2]string{"HEAD", commit}, [2]string{"HEAD", "origin/" + commit})
			}
		}
	}
	return pairs
}
