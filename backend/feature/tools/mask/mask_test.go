package mask

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/testkit"
)

type bench struct {
	testing.TB
	service *Service
	session agent.Session
}

func newBench(t testing.TB) *bench {
	service := &Service{IsKey: rules.Places{}.IsKey, SignIns: func() []string { return nil }}
	return &bench{t, service, agent.Session{Folder: folder.Resolve("", t.TempDir()), Turn: 1}}
}

// sh runs a script in which `key FILE NAME` writes a secret called so.
func (b *bench) sh(script string) {
	b.Helper()
	testkit.Need(b, "sh")
	cmd := exec.CommandContext(b.Context(), "sh", "-ec", `key() { mkdir -p "$(dirname "$1")"; echo "KEY=hunter2-hunter2-$2" >"$1"; }
		save() { git add -A; git commit -qm x; }; `+script)
	cmd.Dir, cmd.Env = b.session.Folder, []string{
		"PATH=" + os.Getenv("PATH"), "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@b", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@b",
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
}

// shown lists those of the named secrets that a call would not mask.
func (b *bench) shown(call Call, names string) string {
	secrets, left := b.service.For(b.Context(), b.session, call), []string{}
	for name := range strings.FieldsSeq(names) {
		if text := "hunter2-hunter2-" + name; secrets.Mask(text) == text {
			left = append(left, name)
		}
	}
	return strings.Join(left, " ")
}

func TestKeyFilesAreFollowed(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.sh("key .env top; key a/b/.env.local deep; key .env.example sample; key node_modules/x/.env theirs; key ../.ssh/x linked; ln -s ../.ssh/x link; mkfifo a/.env")
	testkit.Equal(t, b.shown(Call{}, "top deep sample theirs linked"), "sample theirs")
	b.sh("key .env new; key a/b/c/.env made")
	testkit.Equal(t, b.shown(Call{}, "top new made"), "")

	b.session.Env = []string{"A_TOKEN=hunter2-hunter2-new", "B_TOKEN=hunter2-hunter2-variable"}
	allowed := func(access agent.Access) string { return b.shown(Call{Access: access}, "new deep variable") }
	testkit.Equal(t, allowed(agent.Access{Read: []string{filepath.Join(b.session.Folder, ".env")}}), "new")
	testkit.Equal(t, allowed(agent.Access{Read: []string{b.session.Folder}}), "")
	testkit.Equal(t, allowed(agent.Access{Keys: true}), "new deep")
	testkit.Equal(t, allowed(agent.Access{Keys: true, Outside: true}), "")

	b.sh(fmt.Sprintf("mkdir $(seq %d)", fewDirs))
	b.shown(Call{}, "")
	b.sh("key 7/.env written; key 8/.env later")
	testkit.Equal(t, b.shown(Call{OpensNoKey: true, Writes: []string{filepath.Join(b.session.Folder, "7", ".env")}}, "written"), "")
	testkit.Equal(t, b.shown(Call{}, "later"), "")
}

func TestWhatKeyFilesHeldInGit(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "git")
	b := newBench(t)
	b.sh(`git init -q; key .env first; key .env.example sample; key "é d/.env" renamed; save; git mv "é d/.env" notes; key .env second; save
		git checkout -qb side; key .aws/credentials branch; save; git checkout -q -; key .env amended; save; git rm -q .env; git commit -q --amend -m y
		key .env stashed; git stash -qu; key .env staged; git add .env; rm .env
		git init -q inner; cd inner; key .env inner; save; rm .env; cd ..
		printf '#!/bin/sh\ntouch "%s/ran"' "$PWD" >.git/spy; chmod +x .git/spy; echo '* diff=x filter=x' >.git/info/attributes
		for name in core.fsmonitor core.pager diff.external diff.x.textconv filter.x.clean filter.x.smudge; do git config $name "$PWD/.git/spy"; done`)
	const all = "first second renamed branch amended stashed staged inner"
	testkit.Equal(t, b.shown(Command("ls", agent.Admission{ReadOnly: true}), all), all)
	testkit.Equal(t, b.shown(Command("make", agent.Admission{}), all+" sample"), "sample")
	b.sh("test ! -e ran; cd inner; key .env later; save; git rm -q .env; save")
	testkit.Equal(t, b.shown(Call{Git: true}, "later"), "")

	// From a folder within the work tree.
	b.session.Folder = filepath.Join(b.session.Folder, "sub")
	testkit.Check(t, os.Mkdir(b.session.Folder, 0o700))
	testkit.Equal(t, b.shown(Call{Git: true}, "first"), "")
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "git")
	b := newBench(t)
	b.sh(`git init -q from; cd from; git config uploadpack.allowFilter true; for n in 1 2 3; do key .env absent$n; save; done; key .env present; save; cd ..
		git clone -q --filter=blob:none "file://$PWD/from" clone; cd clone; rm .env
		git config protocol.file.allow always; git config remote.origin.uploadpack "touch '$PWD/ran'; git-upload-pack"`)
	b.session.Folder = filepath.Join(b.session.Folder, "clone")
	testkit.Equal(t, b.shown(Call{Git: true}, "absent1 present"), "absent1")
	b.sh("test ! -e ran")

	// The history counts as read, and a version that is fetched later is still found.
	testkit.Equal(t, len(b.service.folders[0].repos[0].tips), 1)
	b.sh("git show HEAD~3:.env")
	testkit.Equal(t, b.shown(Call{Git: true}, "absent1 absent2"), "absent2")
}

func TestEachRepositoryOfAFolderIsRead(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "git")
	b := newBench(t)
	b.sh(`for n in a b c d e f g h i j; do git init -q $n; done; cd j; key .env tenth; save; git rm -q .env; save`)
	testkit.Eventually(t, "the last", func() bool { return b.shown(Call{Git: true}, "tenth") == "" })
}

func TestAHistoryThatWasCutShortIsReadOn(t *testing.T) {
	testkit.Need(t, "git")
	b := newBench(t)
	b.sh(`git init -q; git config core.logAllRefUpdates false; for n in 1 2 3 4 5 6; do key $n.env v$n; save; rm $n.env; save; done`)
	// This git gets through five commits at a time.
	git := testkit.Must(exec.LookPath("git"))(t)
	slow := testkit.WriteFile(t, t.TempDir(), "git", fmt.Sprintf("#!/bin/sh\ncase $* in *diff-tree*) head -5 | %q \"$@\";; *) exec %[1]q \"$@\";; esac", git))
	testkit.Check(t, os.Chmod(slow, 0o700))
	t.Setenv("PATH", filepath.Dir(slow)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	for _, want := range []string{"v1 v2 v3", "v1", ""} {
		testkit.Equal(t, b.shown(Call{Git: true}, "v1 v2 v3 v4 v5 v6"), want)
	}
}

// BenchmarkLook is what one look costs when nothing has changed. A command takes two.
func BenchmarkLook(b *testing.B) {
	for _, dirs := range []int{50, 5000} {
		b.Run(fmt.Sprint(dirs, "-folders"), func(b *testing.B) {
			each := newBench(b)
			each.sh(fmt.Sprintf("git init -q; key .env one; save; mkdir $(seq %d)", dirs))
			each.shown(Call{Git: true}, "")
			for b.Loop() {
				testkit.Equal(b, each.shown(Call{Git: true}, "one"), "")
			}
		})
	}
}
