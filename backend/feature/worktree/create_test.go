//go:build unix

package worktree

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
	"sidepocket/backend/testkit"
)

func TestAWorktreeGetsWhatItsProjectLists(t *testing.T) {
	r := newRig(t, `mkdir -p web/dist node_modules/x .claude/skills/s; echo w >web/w; git add web; git commit -qm Web; git switch -q --detach
		echo KEY=1 >.env; chmod 600 .env; echo no >other.log; echo dirty >b; echo untracked >loose; ln -s "$PWD/.env" web/dist/in; ln -s ../../../outside web/dist/out
		echo Rules | tee CLAUDE.md node_modules/x/AGENTS.md .claude/skills/s/SKILL.md .claude/settings.json; echo CLAUDE.md >.git/info/exclude
		printf '#!/bin/sh\ntouch ~/ran' >.git/hooks/post-checkout; chmod +x .git/hooks/post-checkout`)
	// As Notepad saves it.
	list := []byte{0xff, 0xfe}
	for _, letter := range []byte(".env\r\n# Built\r\ndist/\r\nloose\r\nb") {
		list = append(list, letter, 0)
	}
	testkit.WriteFile(t, r.project, includeFile, string(list))
	before := r.sh(r.project, "git status --porcelain; git rev-parse HEAD")

	id := testkit.Must(r.try(filepath.Join(r.project, "web"), "once"))(t).Session
	dir := r.folderOf(id)
	top := filepath.Dir(dir)
	testkit.Equal(t, r.sh(top, "find . ! -type d | LC_ALL=C sort; cat b .env; readlink web/dist/*"),
		"./.claude/skills/s/SKILL.md ./.env ./.git ./.gitignore ./CLAUDE.md ./a ./b ./web/dist/in ./web/dist/out ./web/w b KEY=1 ../../.env "+r.home+"/outside")
	testkit.Equal(t, testkit.Must(os.Stat(filepath.Join(top, ".env")))(t).Mode(), 0o600)
	testkit.Equal(t, testkit.Must(r.Sessions.Get(t.Context(), id))(t).Project, filepath.Join(r.project, "web"))
	testkit.Equal(t, r.Place(dir), Place{Repository: true, Branch: "sidepocket/fix-the-bug-" + filepath.Base(filepath.Dir(top))})
	testkit.Equal(t, r.sh(r.project, "git status --porcelain; git rev-parse HEAD"), before)
	testkit.Equal(t, folder.Exists(filepath.Join(r.home, "ran")), false)
	seen := r.preview(id, Apply)
	testkit.Equal(t, []any{seen.Commits, seen.Files, seen.Left}, []any{false, []string{}, []string{}})
	r.refused(id, Merge, "on no branch")

	// What starts no session leaves nothing.
	testkit.Equal(t, testkit.Must(r.try(r.project, "once"))(t).Session, id)
	_, err := r.Start(t.Context(), session.Settings{Folder: r.project, Model: "test/idle"}, session.Post{Sender: agent.Owner, MaxMode: agent.Auto})
	testkit.Fault(t, err, fault.Invalid, "empty")
	testkit.Equal(t, r.sh(r.project, "git worktree list | wc -l; git branch --list 'side*' | wc -l; ls ../worktrees | wc -l; mkdir ../new ../plain; git init -q ../new"), "2 1 1")
	r.sh(r.home, "git clone -q '"+r.project+"' namesake; git -C namesake branch sidepocket")
	for name, want := range map[string]string{"namesake": "in the way", "new": "no commit yet", "plain": "not in a git repository", "missing": "no folder"} {
		_, err := r.try(filepath.Join(r.home, name), "")
		testkit.Contains(t, err.Error(), want)
	}
}

func TestArchivingAndDeletingLoseNothing(t *testing.T) {
	r := newRig(t, `echo KEY=1 >.env; echo same >copied.log; printf '.env\ncopied.log' >.worktreeinclude`)
	id, dir := r.start(`echo new >new; echo KEY=2 >.env; mkdir -p dist node_modules; echo report >dist/report; touch node_modules/x`)
	archive := func(id int64, archived bool) { testkit.Check(t, r.Sessions.Archive(id, archived)) }
	archive(id, true)
	testkit.Equal(t, r.sh(dir, "cat new; git add new; git commit -qm New"), "new")

	fork := testkit.Must(r.Sessions.Fork(t.Context(), id, 0))(t)
	archive(id, true)
	testkit.Equal(t, folder.Exists(dir), true)
	archive(fork, true)
	testkit.Equal(t, r.sh(r.project, "git worktree list | wc -l; cd ../worktrees/*; find . -type f ! -name '*.json' | sort"), "1 ./.sidepocket-kept/.env ./.sidepocket-kept/dist/report")
	testkit.Equal(t, r.Place(dir).Closed, true)
	archive(id, false)
	testkit.Equal(t, r.sh(dir, "cat new .env dist/report copied.log; git status --porcelain"), "new KEY=2 report same")

	// One that nobody has used for a month is put away too, and a message brings it back.
	testkit.Check(t, r.clock.Sleep(t.Context(), idleFor+time.Hour))
	r.tidy(t.Context(), dir)
	testkit.Equal(t, folder.Exists(dir), false)
	testkit.Must(r.send(id, "More"))(t)
	testkit.Equal(t, r.sh(dir, "cat dist/report; echo unsaved >b"), "report")

	testkit.Fault(t, r.Discard(t.Context(), dir), fault.Refused, "still has")
	testkit.Check(t, r.Runner.Delete(t.Context(), id))
	testkit.Check(t, r.Runner.Delete(t.Context(), fork))
	branch := r.Place(dir).Branch
	testkit.Equal(t, testkit.Must(r.List(t.Context()))(t), []Worktree{{Path: dir, Project: r.project, Branch: branch}})
	testkit.Equal(t, r.sh(dir, "cat b; git switch -q --detach; git commit -q --allow-empty -m Adrift"), "unsaved")
	testkit.Check(t, r.Discard(t.Context(), dir))
	testkit.Equal(t, r.sh(r.project, "ls ../worktrees; git worktree list | wc -l; git log --format=%s --branches='"+branch+"*'"), "1 Adrift New First")
}

func TestAWorktreeOutlastsWhatIsDoneByHand(t *testing.T) {
	r := newRig(t, "")
	id, dir := r.start(`echo new >new; git add new; git commit -qm New; rm -rf "$(dirname "$PWD")"`)
	testkit.Must(r.send(id, "More"))(t)
	testkit.Equal(t, r.sh(dir, "cat new"), "new")

	for _, hidden := range [][2]string{
		{"git switch -q --detach", "git switch -q -"},
		{"git update-index --assume-unchanged b; echo mine >b", "git update-index --no-assume-unchanged b; git restore b"},
		{"git init -q inner", "rm -rf inner"},
		{"git init -q dist/inner", "git -C dist/inner status; rm -r dist"},
	} {
		r.sh(dir, hidden[0])
		testkit.Check(t, r.Sessions.Archive(id, true))
		r.sh(dir, hidden[1])
	}

	// As a hook in the sandbox could.
	r.sh(dir, `echo mine >~/notes; ln -sf ~/notes "$(git rev-parse --git-path COMMIT_EDITMSG)"; echo changed >b`)
	r.refused(id, Merge, "COMMIT_EDITMSG is a link")
	testkit.Equal(t, r.sh(dir, `rm "$(git rev-parse --git-dir)/COMMIT_EDITMSG"; cat ~/notes`), "mine")

	r.sh(dir, "git switch -q --ignore-other-worktrees main; echo mine >b")
	r.refused(id, Apply, "no branch of its own")
	r.sh(dir, "git switch -qf -")

	branch := r.Place(dir).Branch
	testkit.Contains(t, r.sh(r.project, "git reflog "+branch), "Created from refs/heads/main")
	testkit.Contains(t, r.bring(id, Keep), branch)
	r.sh(r.project, "git switch -q "+branch)
	_, err := r.send(id, "More")
	testkit.Fault(t, err, fault.Refused, "Your checkout is on the session's branch")
	r.sh(r.project, "git switch -q main; mv ../'my project' ../moved")
	r.refused(id, Merge, "is gone", "change the session's folder", branch)
	r.sh(r.home, "mv moved 'my project'")
	testkit.Must(r.send(id, "More"))(t)

	r.sh(r.home, "mv 'my project' moved")
	r.refused(id, Merge, "is gone", "git worktree repair")
	r.sh(r.home, "git -C moved worktree repair")
	r.bring(id, Merge)
	testkit.Check(t, r.Runner.Delete(t.Context(), id))
	testkit.Equal(t, r.sh(r.home, "cat moved/new; ls worktrees; git -C moved branch"), "new * main")
}

func TestSubmodulesComeFromTheCheckout(t *testing.T) {
	r := newRig(t, `git init -q ../lib; (cd ../lib; echo 1 >l; git add l; git commit -qm Lib); git submodule -q add ../lib deps/lib; git commit -qm Sub; rm -rf ../lib`)
	id, dir := r.start(`echo 2 >>deps/lib/l`)
	r.refused(id, Merge, "deps/lib has uncommitted changes")
	r.sh(dir, "git -C deps/lib commit -qam More")
	testkit.Contains(t, r.bring(id, Merge), "git submodule update")
	testkit.Check(t, r.Runner.Delete(t.Context(), id))
	testkit.Equal(t, r.sh(r.project, "cd deps/lib; git worktree list | wc -l; git log --format=%s --branches -1 --topo-order; cd ../..; git submodule -q update; cat deps/lib/l; ls ../worktrees"), "1 More 1 2")
}

func TestFilesInASubmoduleThatIsNotCheckedOutStay(t *testing.T) {
	r := newRig(t, `mkdir lib; git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),lib"; git commit -qm Sub`)
	id, dir := r.start(`echo mine >lib/l`)
	r.refused(id, Merge, "lib holds files")
	testkit.Check(t, r.Sessions.Archive(id, true))
	testkit.Equal(t, r.sh(dir, "cat lib/l"), "mine")
}
