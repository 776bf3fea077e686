package engine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

// person runs a command as the person would, outside the sandbox.
func (b *boxed) person(command string) string {
	b.t.Helper()
	cmd := exec.Command("bash", "-ec", command)
	cmd.Dir, cmd.Env = b.dir, b.variables
	output, err := cmd.CombinedOutput()
	if err != nil {
		b.t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return strings.TrimSpace(string(output))
}

func TestPlainGitWritesTheRepositoryAndAScriptCannot(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	testkit.WriteFile(t, b.dir, "a.txt", "one\n")
	b.bash(`git init -q && git add -A && git commit -qm "$(cat <<'END'` + "\nFirst\nEND\n" + `)" && git switch -qc work`)
	testkit.WriteFile(t, b.dir, "a.txt", "two\n")
	b.bash("git stash -q && git stash pop -q && git commit -qam Second")
	testkit.Equal(t, b.person("git log --format='%s %an'; git branch --show-current; git status --short"), "Second Test\nFirst Test\nwork")
	before := b.names(".git")

	testkit.Equal(t, b.succeeds("git commit --allow-empty -m Third", "touch .git/x", "mv .git x", "git config user.name X"), "")
	testkit.Contains(t, b.script("git add try.sh"), "run git in a call of its own")

	// A hook runs, but can neither leave nor steer git.
	hook := "#!/bin/sh\ntouch ran\nfor f in ../out .git/config .git/hooks/post-commit .git/commondir .git/config.worktree .git/info/attributes .git/modules/x hooks/pre-commit; do (echo x >>$f) 2>&- && echo wrote $f; done\nmv .git x 2>&-; true"
	testkit.Check(t, os.Chmod(testkit.WriteFile(t, b.dir, "hooks/pre-commit", hook), 0o755))
	b.person("git config core.hooksPath hooks")
	testkit.Equal(t, b.bash("git commit -q --allow-empty -m Third"), "[Done, with no output.]")
	testkit.Equal(t, b.person("ls ran; git log -1 --format=%s"), "ran\nThird")
	testkit.Equal(t, b.names(".git"), before)
	testkit.Equal(t, b.succeeds("echo x >>hooks/pre-commit"), "")
	testkit.Equal(t, b.asked, nil)

	b.reply.Allow = true
	b.bash("git remote add origin https://example.com/x && git config user.name Other")
	testkit.Equal(t, []any{b.person("git remote; git config user.name"), len(b.asked)}, []any{"origin\nOther", 1})
}

func TestAProgramThatGitsSettingsNameIsConfinedOrAsks(t *testing.T) {
	b := newBoxed(t, agent.Plan)
	testkit.Check(t, os.Chmod(testkit.WriteFile(t, b.dir, "program", "#!/bin/sh\necho ran >&2; touch "+b.home+"/out inside 2>&-; true"), 0o755))
	b.person("git init -q; echo 'a diff=x' >.gitattributes; echo 1 >a; git add -A; git commit -qm First; echo 2 >a; for key in core.fsmonitor diff.external diff.x.textconv; do git config $key $PWD/program; done")
	commands := []string{"git status", "git diff", "git log -p"}
	for _, command := range commands {
		testkit.Contains(t, b.bash(command), "ran")
	}
	testkit.Check(t, b.Settings.Set("sandbox", "false"))
	for _, command := range commands {
		testkit.Contains(t, b.bash(command), "denied")
	}
	written, _ := filepath.Glob(b.home + "/out*")
	testkit.Equal(t, []any{len(written), len(b.asked), strings.Contains(b.person("ls"), "inside")}, []any{0, 3, false})
}

func TestAHiddenKeyFileNeverLooksChangedToGit(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	b.plantKeys()
	b.person("git init -q; echo 1 >a; git add a .env link; git commit -qm First; echo MORE=stoat >>.env; echo KEY=vole >'my [1].key'")
	testkit.Equal(t, b.bash("git status --short; git diff"), "[Done, with no output.]")
	testkit.Lacks(t, b.script("rev .env"), "retto")
	testkit.WriteFile(t, b.dir, "a", "2\n")
	testkit.Equal(t, b.bash("git stash -q && git stash pop -q && git add -A && git commit -qm Second && git show --name-only --format="), "a\ntry.sh")
	testkit.Equal(t, b.person("git status --short; git show HEAD:.env; cat .env"), "M .env\n?? config/\n?? \"my [1].key\"\nKEY=otter\nKEY=otter\nMORE=stoat")
	testkit.Equal(t, b.asked, nil)
}

func TestGitWorksInASubfolderAndInAWorktree(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	b.person("git init -q; mkdir sub; echo 1 >a; echo 1 >sub/b; git add -A; git commit -qm First; git worktree add -q ../other; echo 2 >sub/b; echo 3 >../other/a")
	main := b.dir
	for _, dir := range []string{main + "/sub", b.home + "/other"} {
		b.dir, b.id = dir, 0
		testkit.Equal(t, strings.Count(b.bash("git commit -qam Next && git show --name-status --format="), "M\t"), 1)
		testkit.Equal(t, b.succeeds("touch "+main+"/a", "touch "+main+"/.git/x"), "")
	}
	// A download may point anywhere.
	b.dir, b.id = filepath.Dir(testkit.WriteFile(t, b.home, "download/.git", "gitdir: "+main+"/.git\n")), 0
	testkit.Contains(t, b.bash("git log"), "not a git repository")
	testkit.Equal(t, b.asked, nil)
}

func TestGitNeverCommitsAStandInNorStopsHalfway(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	b.plantKeys()
	testkit.WriteFile(t, b.dir, "AGENTS.md", "First.")
	testkit.Equal(t, b.bash("git init -q && git add -A && git commit -qm First && git ls-files"), "AGENTS.md\nlink")
	b.person(`git add .env; git commit -qm Key; git switch -qc words; echo Second. >AGENTS.md; git commit -qam Words
		git switch -qc keys; echo KEY=stoat >.env; git commit -qam Keys; git switch -q main`)
	testkit.Contains(t, b.bash("git switch -q keys"), "a hidden key file differs")
	testkit.Equal(t, b.bash("git switch -q words && git status --short && cat AGENTS.md"), "Second.")
	b.person("git switch -qc more; echo KEY=vole >.env; echo x >more; git add more; git commit -qam More; git switch -q words")
	testkit.Contains(t, b.bash("git pull -q --ff-only . more"), "a hidden key file differs")
	testkit.Contains(t, b.bash("git fetch -q . more:fetched && git merge fetched"), "a hidden key file differs")
	testkit.Equal(t, b.person("git status --short"), "?? config/")
	testkit.Contains(t, b.script("cp .env /tmp; cat /tmp/.env; tar cf /tmp/a .env")+b.bash("tar cf /tmp/a ."), "the command saw a stand-in")
	b.bash("git reset -q HEAD~2 && git add -A && git commit -qm Again")
	testkit.Lacks(t, b.person("git log -p --all"), "# Hidden")
	testkit.Contains(t, b.bash("git clone -q . clone"), `Allow "keys"`)
	b.person("git clone -q . clone")
	testkit.Equal(t, b.bash("cd clone && git checkout -qb fix origin/words && git branch --show-current"), "fix")
	testkit.Contains(t, b.bash("cd clone && git switch -q main"), "a hidden key file differs")
	testkit.Equal(t, []any{b.person("git -C clone status --short"), b.asked}, []any{"", []string(nil)})
}

func TestWhatAHookOrALinkLeadsToIsProtectedToo(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	b.person("git init -q; mkdir -p .husky/_; touch .husky/pre-commit check CLAUDE.md; git config core.hooksPath .husky/_; ln -s ../../check .git/hooks/pre-push; ln -s CLAUDE.md AGENTS.md")
	testkit.Equal(t, b.succeeds("echo x >>.husky/pre-commit", "echo x >>check", "echo x >>CLAUDE.md"), "")
	b.script("rm AGENTS.md; echo planted >AGENTS.md")
	testkit.Equal(t, b.person("readlink AGENTS.md"), "CLAUDE.md")
	b.reply.Allow = true
	b.bash("rm -rf .git && git init -q && git add check && git commit -qm First")
	b.bash("git worktree add -q other")
	testkit.Equal(t, b.person("git -C other log --format=%s"), "First")
}

func TestASignInInAProjectsSettingsIsMasked(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	b.person(`git init -q; git remote add origin https://me:walrus-and-tusks@example.com/x; echo //example.com/:_authToken=narwhal-and-horn >.npmrc
		printf 'DB_PW=otter\nTOKEN_KEY=access_token\n' >prod.env; echo access_token >code.js`)
	shown := b.use("read", args{"path": ".git/config"}) + b.bash("grep -rh -e Token -e PW -e access .")
	testkit.Lacks(t, shown, "walrus", "narwhal", "otter")
	testkit.Contains(t, shown, "access_token", "example.com")
}

func TestACommittedKeyIsHiddenInGitsObjects(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	// Two versions lie in a pack, one of them as the base of an ordinary file's delta. One is loose, and one was only staged.
	b.person(`git init -q; (seq 400; echo API_KEY=otter) >.env; seq 399 >notes; git add .; git commit -qm One; git branch old
		sed -i s/otter/stoat/ .env; git commit -qam Two; git gc -q; git multi-pack-index write; git branch side
		echo DB_PASSWORD=heron >prod.env; echo PORT=1 >test.env; git add .; git commit -qm Three
		echo API_KEY=vole >local.env; git add local.env; git reset -q; echo MORE=1 >>prod.env`)
	const dump = `git cat-file --batch-all-objects --batch | grep -ae = | rev
		mkdir /tmp/$$; cp -r .git /tmp/$$; rm -r /tmp/$$/.git/objects/info; git -C /tmp/$$ cat-file --batch-all-objects --batch | grep -ae = | rev`
	shown := b.script(dump)
	testkit.Contains(t, shown, "1=TROP")
	testkit.Lacks(t, shown, "retto", "taots", "noreh", "elov")
	testkit.Equal(t, b.script("git status --short; git diff; git show old:notes | tail -1"), "?? try.sh\n399")

	testkit.WriteFile(t, b.dir, "notes", "new\n")
	testkit.Equal(t, b.bash("git stash -q && git stash pop -q && git add -A && git commit -qm Four && git show --name-only --format="), "notes\ntry.sh")
	testkit.Equal(t, b.person("git status --short"), "M prod.env\n?? local.env")
	for _, command := range []string{"git switch -q old", "git gc", "git reset -q old"} {
		testkit.Contains(t, b.bash(command), `Allow "keys"`)
	}
	b.person("git checkout -q prod.env; git switch -q side")
	testkit.Contains(t, b.bash("git switch -q main"), "a hidden key file differs")
	testkit.Equal(t, b.person("git fsck --no-dangling; git status --short; git show main:.env | tail -1"), "?? local.env\nAPI_KEY=stoat")
	testkit.Equal(t, b.asked, nil)
	b.reply.Allow = true
	testkit.Contains(t, b.script(dump, "keys"), "retto", "taots", "noreh", "elov")
}

func TestNoStandInGetsIntoAnyWorkTreeOrCommit(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	// A key has had three names. Each of two work trees tracks a key file that the other lacks.
	b.person(`git init -q --object-format=sha256; echo /w >>.git/info/exclude; echo API_KEY=otter >old; echo DB_PASSWORD=heron >.env; echo 1 >a; git add .; git commit -qm One
		git mv old a.env; cp a.env b.env; git add .; git commit -qm Two; git gc -q; git worktree add -q w
		echo PORT=1 >w/side.env; git -C w add .; git -C w commit -qm Side; echo 2 >w/a
		echo PORT=2 >main.env; echo API_KEY=vole >new.env; git add .; git commit -qm Main; echo 1 >b; git add b`)
	b.bash("git commit -qam A && git -C w commit -qam B")
	testkit.Equal(t, b.person("git status --short; git -C w status --short; git show --name-only --format= main w --"), "b\na")
	b.person("git switch -qc topic main~2; echo 3 >a; git commit -qam Topic; git switch -q main")
	testkit.Equal(t, b.bash("git merge -q --no-edit topic && cat a"), "3")
	b.person("rm a.env b.env")
	testkit.Equal(t, strings.Count(b.bash("git restore .; git restore -s topic~2 old"), "fatal"), 2)
	testkit.Equal(t, []any{b.person("git status --short"), b.asked}, []any{"D a.env\n D b.env", []string(nil)})

	// A yes for one key file covers its committed versions, and no other's.
	b.reply.Allow = true
	b.person("git restore .; echo MORE=1 >>.env")
	shown := b.bash("git commit -qm More .env && git checkout -q topic -- .env && git show HEAD~:.env topic~2")
	testkit.Contains(t, shown, "heron", "# Hidden")
	testkit.Lacks(t, shown, "otter")
	testkit.Equal(t, b.person("git fsck --no-dangling; git show HEAD:.env | tail -1; cat .env"), "MORE=1\nDB_PASSWORD=heron")
}

func TestALinkAmongGitsObjectsBringsInNothing(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	b.person(`git init -q; echo API_KEY=otter >.env; git add .; git commit -qm One; git gc -q; echo private >~/diary
		for name in objects/pack/x.idx objects/pack/x.pack objects/info/alternates info/attributes; do ln -s ~/diary .git/$name; done; mkfifo .git/objects/pack/y.idx
		echo 'mv .git/objects/pack .git/moved 2>&-; grep -rs -D skip private .git/objects .git/info' >.git/hooks/post-commit; chmod +x .git/hooks/post-commit`)
	testkit.Lacks(t, b.bash("git commit -q --allow-empty -m Two"), "private")
	b.person("test ! -e .git/moved; echo 'cat .git/objects/pack/x.* >part; mv part out' >try.sh")
	b.use("bash", args{"command": "bash try.sh", "background": true})
	testkit.Eventually(t, "the script", func() bool { return slices.Contains(b.names("."), "out") })
	testkit.Equal(t, []any{b.person("cat out"), b.asked}, []any{"", []string(nil)})
}
