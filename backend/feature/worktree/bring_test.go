//go:build unix

package worktree

import (
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

func TestMergingAndResolving(t *testing.T) {
	r := newRig(t, "")
	first, _ := r.start(`sed -i.log s/1/one/ a; echo x >'new file'; echo SECRET=1 >prod.env`)
	second, dir := r.start(`sed -i.log s/1/uno/ a; git commit -qam Spanish; rm b; mkdir b; echo c >b/c`)

	r.sh(r.project, `sed -i.log s/7/mine/ a; echo mine >'new file'`)
	r.refused(first, Merge, "uncommitted changes to a, new file")
	r.sh(r.project, `git restore a; rm 'new file'; echo staged >s; git add s`)
	_, err := r.Bring(t.Context(), Request{Session: first, Way: Merge, Into: "other"})
	testkit.Fault(t, err, fault.Refused, "from other to main")
	testkit.Equal(t, r.bring(first, Merge), "Merged into main: 2 files changed. Left in the worktree, and not in git: a.log, prod.env.")
	testkit.Equal(t, r.sh(r.project, "git log --format='%an: %s'; git status --porcelain"), "Ada: Fix the bug! Ada: First A s")

	want := []Conflict{{"a", []Hunk{{"one\n", "uno\n"}}}}
	testkit.Equal(t, r.preview(second, Merge).Conflicts, want)
	r.refused(second, Merge, "conflicts with your checkout in a")
	testkit.Equal(t, r.sh(dir, "head -1 a"), "uno")
	testkit.Check(t, r.Resolve(t.Context(), Request{Session: second, Way: Merge}))
	r.folderOf(second)
	testkit.Equal(t, r.preview(second, Merge).Resolving, true)
	testkit.Equal(t, r.preview(second, Merge).Conflicts, want)
	r.sh(dir, "git commit -qam Careless")
	r.refused(second, Merge, "conflicts")
	r.sh(dir, `sed -i.log -e '/^[<=>]/d' a`)
	r.sh(r.project, `echo later >later; git add later; git commit -qm Later later`)
	r.bring(second, Merge)
	testkit.Equal(t, r.sh(r.project, "head -2 a; cat b/c later; git status --porcelain; git log -1 --format=%p | wc -w"), "uno one c later A s 2")
	testkit.Contains(t, r.bring(second, Merge), "already")
}

func TestApplyingLeavesTheIndexAndTheBranch(t *testing.T) {
	r := newRig(t, `git branch old; echo main >only-main; git add .; git commit -qm Second`)
	id, dir := r.start(`sed -i.log s/1/one/ a; echo n >n; echo d >dist; git add -f dist`)
	r.sh(r.project, `git switch -q old; sed -i.log s/7/mine/ a; echo staged >b; git add b; mkdir dist; echo precious >dist/p; git config --global --remove-section user; git config --global user.useConfigOnly true`)
	state := func() string { return r.sh(r.project, "cat a; git status --porcelain; git log --format=%s") }
	r.refused(id, Apply, "dist is in the way")
	r.sh(dir, "git rm -qf dist")
	r.refused(id, Keep, "does not know who you are")
	r.bring(id, Apply)
	testkit.Equal(t, state(), "one 2 3 4 5 6 mine M a M b ?? n First")

	// Again, over the same lines.
	r.sh(dir, "sed -i.log s/one/two/ a; rm n")
	r.bring(id, Apply)
	testkit.Equal(t, state(), "two 2 3 4 5 6 mine M a M b First")
	// And after the person has thrown it away.
	r.sh(r.project, "git restore a")
	r.bring(id, Apply)
	testkit.Equal(t, state(), "two 2 3 4 5 6 7 M a M b First")

	r.sh(r.project, "sed -i.log s/4/mine/ a")
	r.sh(dir, "sed -i.log s/4/four/ a")
	r.bring(id, "apply resolve")
	testkit.Equal(t, r.sh(dir, `grep -c '^<<<' a; sed -i.log -e '/^[<=>]/d' a`), "1")
	r.bring(id, Apply)
	testkit.Equal(t, state(), "two 2 3 four mine 5 6 7 M a M b First")
}

func TestHooksAndFiltersRunOnlyWhenTrusted(t *testing.T) {
	r := newRig(t, `printf '#!/bin/sh\necho tidied >>new; git add new' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
		echo 'secret filter=rot' >.git/info/attributes; git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'`)
	id, dir := r.start("echo new >new")
	testkit.Contains(t, r.bring(id, Merge), "Hooks not run: pre-commit.")
	r.sh(r.project, "echo 2 >b; git commit -qnam Mine")
	r.sh(dir, "echo plain >secret")
	r.refused(id, Merge, "filter rot")
	r.bring(id, "merge trusted")
	testkit.Equal(t, r.sh(r.project, "cat new secret; git cat-file blob HEAD:secret"), "new tidied plain cynva")
}

func TestAConflictThatGitCannotMarkIsNotTakenForResolved(t *testing.T) {
	r := newRig(t, `printf 'lock -merge\nwide conflict-marker-size=12\n' >.gitattributes; echo 0 | tee lock wide; printf '\xff\xfe0\0' >utf16; git add .; git commit -qm Kinds`)
	id, dir := r.start(`echo 1 | tee lock wide; printf '\xff\xfe1\0' >utf16`)
	r.sh(r.project, `echo 2 | tee lock wide; printf '\xff\xfe2\0' >utf16; git commit -qam Mine`)
	r.bring(id, "merge resolve")
	r.sh(dir, "echo >>wide")
	testkit.Equal(t, r.preview(id, Merge).Conflicts, []Conflict{{"lock", []Hunk{}}, {"utf16", []Hunk{}}, {"wide", []Hunk{{"2\n", "1\n"}}}})
	r.sh(dir, "echo 3 | tee lock wide; git add utf16")
	r.bring(id, Merge)
	testkit.Equal(t, r.sh(r.project, "cat lock wide"), "3 3")
}

func TestResolvingReplacesOnlyAnUntouchedCopy(t *testing.T) {
	r := newRig(t, "echo Rules >AGENTS.md")
	id, dir := r.start(`echo 1 >b; echo precious >run.log`)
	r.sh(r.project, `echo 2 >b; echo sample >run.log; git add -f .; git commit -qm Mine`)
	r.refused(id, "merge resolve", "run.log is in the way")
	testkit.Equal(t, r.sh(dir, "cat run.log; rm run.log"), "precious")
	r.bring(id, "merge resolve")
	testkit.Equal(t, r.sh(dir, "cat AGENTS.md run.log"), "Rules sample")
}

func TestApplyingKeepsEditsThatAreHardToSee(t *testing.T) {
	for name, each := range map[string]struct{ before, meanwhile, file string }{
		"skipped":   {"", "git update-index --skip-worktree a", "a"},
		"assumed":   {"", "git update-index --assume-unchanged a", "a"},
		"renamed":   {"", "git mv a c; git commit -qm Rename", "c"},
		"converted": {"git config core.autocrlf true; rm a; git restore a", "", "a"},
		"sparse":    {"mkdir far; echo f >far/f; git add far; git commit -qm Far; git sparse-checkout set --cone --sparse-index near", "", "a"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, each.before)
			id, _ := r.start(`sed -i.log s/1/one/ a`)
			index := r.sh(r.project, each.meanwhile+"\nsed -i.log s/7/mine/ "+each.file+"; git ls-files -vs")
			r.bring(id, Apply)
			testkit.Equal(t, r.sh(r.project, "cat "+each.file+"; git ls-files -vs"), "one 2 3 4 5 6 mine "+index)
		})
	}
}
