package engine_test

import (
	"testing"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/feature/changes"
	"sidepocket/backend/testkit"
)

func TestASessionWorksInItsWorktreeAndCannotTouchTheCheckout(t *testing.T) {
	checkout := newBoxed(t, agent.Ask)
	checkout.person(`git init -q; echo 1 >a; echo .env | tee .gitignore .worktreeinclude; git add .; git commit -qm First; git commit -q --allow-empty -m Second
		echo KEY=otter >.env; echo Be brief. >AGENTS.md; echo stashed >a; git stash -q; echo staged >a; git add a; git gc -q`)
	checkout.reply = guard.Answer{Allow: true, Scope: guard.ScopeFolder}
	checkout.bash("make --version || true", "outside")
	checkout.send(checkout.id, post("/remember Round last."))
	const state = "git status --porcelain; git rev-parse HEAD stash; git symbolic-ref HEAD; cat a; cksum .git/index"
	checkout.person(state)
	before, project := checkout.person(state), checkout.dir

	inTree := *checkout.app
	b := &boxed{app: &inTree, variables: checkout.variables}
	b.server.Script(say("Ready."))
	b.id = b.wait(testkit.Must(b.Worktrees.Start(t.Context(), b.settings(agent.Ask), post("Work apart")))(t).Session)
	b.dir = b.get(b.id).Settings.Folder
	testkit.Contains(t, string(b.lastRequest().Raw), "Be brief.", "Round last.", "worktree of your own")
	b.bash("make --version || true", "outside")

	b.use("write", args{"path": "new", "content": "new"})
	testkit.Equal(t, b.bash("git add new && git commit -qm New && git revert --no-edit HEAD >/dev/null && git revert --no-edit HEAD >/dev/null && git rebase -qf main >/dev/null"), "[Done, with no output.]")
	testkit.Equal(t, b.person("git log --format=%s -3 | tail -1; git status --porcelain"), "New\n?? AGENTS.md")
	testkit.Equal(t, b.succeeds("cat .env", "cat "+project+"/a", "ls ../.sidepocket-copies.json", "git status"), "git status")
	testkit.Equal(t, b.asked, nil)

	// A hook is the agent's own script, run with the rights of plain git.
	b.person(`printf '#!/bin/sh\nunset GIT_INDEX_FILE GIT_DIR; touch ran; exec 2>/dev/null; git update-ref refs/heads/main HEAD; git stash clear; git pack-refs --all
		export GIT_DIR=$(git rev-parse --git-common-dir); git read-tree --empty; git symbolic-ref HEAD refs/heads/x; true' >"$(git rev-parse --git-path hooks)/post-commit"
		chmod +x "$(git rev-parse --git-path hooks)/post-commit"`)
	b.bash("git commit -q --allow-empty -m Hooked")
	b.person("rm ran")
	testkit.Contains(t, b.bash("git checkout -B main"), "Read-only", "Sandbox")
	testkit.Equal(t, checkout.person(state), before)

	// Archiving ends its commands and puts it away. Undo brings it back.
	b.person("rm try.sh; git reset -q --hard")
	b.use("bash", args{"command": "sleep 600", "background": true})
	testkit.Check(t, b.Sessions.Archive(b.id, true))
	testkit.Equal(t, folder.Exists(b.dir), false)
	turns := testkit.Must(b.Changes.List(t.Context(), b.id))(t)
	for _, turn := range turns {
		if len(turn.Files) == 1 && turn.Files[0].Path == "new" {
			testkit.Must(b.Changes.Undo(t.Context(), changes.Request{Session: b.id, Turn: turn.ID}))(t)
		}
	}
	testkit.Equal(t, []string{b.file("a"), b.file("new")}, []string{"1\n", ""})
}
