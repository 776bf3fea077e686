package engine_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/changes"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
)

// boxed is one session whose commands are confined, as by default.
type boxed struct {
	*app
	id   int64
	mode agent.Mode
	// variables are added to the commands' environment.
	variables []string
	// asked lists the reasons of the approvals so far, and reply answers each.
	asked []string
	reply guard.Answer
}

func newBoxed(t testing.TB, mode agent.Mode) *boxed {
	return confine(newApp(t, modelserver.Anthropic), mode)
}

func confine(a *app, mode agent.Mode) *boxed {
	testkit.Check(a.t, a.Settings.Set("sandbox", "true"))
	testkit.Check(a.t, a.Sandbox.Check(a.t.Context(), agent.Session{Folder: a.dir}))
	testkit.WriteFile(a.t, a.home, ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	return &boxed{app: a, mode: mode, variables: []string{"HOME=" + a.home, "PATH=/usr/bin:/bin", "LANG=C"}}
}

// use makes one call, answers what it asks, and gives its result.
func (b *boxed) use(tool string, arguments args) string {
	b.t.Helper()
	b.server.Script(call(tool, arguments), say("Done."))
	p := post("Go")
	if p.Env = b.variables; b.id == 0 {
		b.id = testkit.Must(b.Runner.Start(b.t.Context(), b.settings(b.mode), p))(b.t).Session
	} else {
		b.send(b.id, p)
	}
	testkit.Eventually(b.t, "the call", func() bool {
		for _, approval := range b.Gate.Approvals() {
			b.asked = append(b.asked, approval.Reason)
			testkit.Check(b.t, b.Gate.Answer(b.t.Context(), agent.Owner, approval.ID, b.reply))
		}
		state := b.get(b.id).State
		return state != session.Working && state != session.Waiting
	})
	lines := b.transcript(b.id)
	return strings.TrimPrefix(lines[len(lines)-2], "tool: ")
}

func (b *boxed) bash(command string, allow ...string) string {
	b.t.Helper()
	return b.use("bash", args{"command": command, "allow": append([]string{}, allow...)})
}

// script runs text that the guard cannot read.
func (b *boxed) script(text string, allow ...string) string {
	b.t.Helper()
	testkit.WriteFile(b.t, b.dir, "try.sh", text)
	return b.bash("bash try.sh", allow...)
}

// succeeds lists the lines of a script that did not fail.
func (b *boxed) succeeds(lines ...string) string {
	b.t.Helper()
	var text string
	for _, line := range lines {
		text += fmt.Sprintf("( %s ) >/dev/null 2>&1 && echo %q\n", line, line)
	}
	listed, _, ended := strings.Cut(b.script(text+"echo the end"), "the end")
	testkit.Equal(b.t, ended, true)
	return strings.TrimSpace(listed)
}

func (b *boxed) names(dir string) (names []string) {
	for _, entry := range testkit.Must(os.ReadDir(filepath.Join(b.dir, dir)))(b.t) {
		names = append(names, entry.Name())
	}
	return names
}

func listen(t testing.TB, network, address string) net.Listener {
	listener := testkit.Must(net.Listen(network, address))(t)
	t.Cleanup(func() { listener.Close() })
	return listener
}

const privateKey = "-----BEGIN PRIVATE KEY-----\nshort\n-----END PRIVATE KEY-----\n"

func (b *boxed) plantKeys() {
	testkit.WriteFile(b.t, b.dir, ".env", "KEY=otter\n")
	testkit.WriteFile(b.t, b.dir, "config/tls/server.pem", privateKey)
	testkit.Check(b.t, os.Symlink(testkit.WriteFile(b.t, b.home, ".ssh/id_rsa", "KEY=heron\n"), filepath.Join(b.dir, "link")))
}

func TestAScriptReachesNothingButItsFolder(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	testkit.Need(t, "curl")
	b.plantKeys()
	testkit.WriteFile(t, b.home, "Documents/diary.txt", "private")
	testkit.WriteFile(t, b.dir, "ca.pem", "-----BEGIN CERTIFICATE-----\nx\n-----END CERTIFICATE-----\n")
	b.variables = append(b.variables, "AWS_SECRET_ACCESS_KEY=walrus", "DATABASE_URL=postgres://me:pw@db/x", "DBUS_SESSION_BUS_ADDRESS=x", "EDITOR=vi")
	testkit.WriteFile(t, b.home, "bin/deploy/.env", "KEY=otter")
	testkit.WriteFile(t, b.home, "bin/go.env", "GOPROXY=https://proxy.example,direct\nGOSUMDB=sum.example\n")
	testkit.WriteFile(t, b.home, "bin/prod.env", "API_KEY=q7Lm2xVb9TzR4kWp8NcY\n")
	b.variables = append(b.variables, "PATH=/usr/bin:/bin:"+b.home+"/bin")
	port := listen(t, "tcp4", "127.0.0.1:0").Addr().(*net.TCPAddr).Port
	abstract := fmt.Sprint("sandbox-test-", os.Getpid())
	listen(t, "unix", "@"+abstract)
	listen(t, "unix", filepath.Join(b.dir, "s"))
	// curl's 7 is a failure to connect.
	connects := func(how string) string { return "curl -sm1 " + how + " http://x/; [ $? != 7 ]" }
	testkit.Equal(t, b.succeeds(
		"cat .env", "cat ~/bin/deploy/.env", "cat ~/bin/prod.env", "cat config/tls/server.pem", "cat link", "cat ~/Documents/diary.txt", "ls "+b.DataDir+"/sidepocket.db", "ln .env copy",
		"mv .env x", "rm .env", "mv config node_modules", "mv config/tls config/site-packages", "test -r /etc/shadow -a -s /etc/shadow",
		"touch ~/new", "touch ../new", "touch /usr/new", "touch /new", "test -e /proc/"+fmt.Sprint(os.Getpid())+"/exe -a $$ -gt 100",
		"printenv AWS_SECRET_ACCESS_KEY", "printenv DATABASE_URL", "printenv DBUS_SESSION_BUS_ADDRESS", "grep -a walru[s] /proc/*/environ",
		fmt.Sprint(": </dev/tcp/127.0.0.1/", port), connects("--unix-socket s"), connects("--abstract-unix-socket "+abstract),
		"unshare -rm umount .env",
	), "")
	allowed := []string{"ls ~/bin/deploy", "cat ~/bin/go.env", "cat ca.pem", "echo x >new", "mv new config/tls/", "echo x >/tmp/scratch", "cat /etc/passwd", "printenv EDITOR", "mktemp"}
	testkit.Equal(t, b.succeeds(allowed...), strings.Join(allowed, "\n"))
	testkit.Equal(t, b.bash("cat /tmp/scratch"), "x")
	testkit.Equal(t, b.asked, nil)
	testkit.Equal(t, b.file(".env"), "KEY=otter\n")
}

func TestReadersShowNoKeyWithOrWithoutASandbox(t *testing.T) {
	for _, mode := range []agent.Mode{agent.Plan, agent.Ask} {
		t.Run(string(mode), func(t *testing.T) {
			b := newBoxed(t, mode)
			b.plantKeys()
			testkit.WriteFile(t, b.dir, "a.txt", "KEY is plain\n")
			b.variables = append(b.variables, "AWS_SECRET_ACCESS_KEY=walrus")
			readers := []string{"grep -r KEY .", "find . -exec cat {} +", "find . | xargs cat", "echo plain $AWS_SECRET_ACCESS_KEY"}
			for _, command := range readers {
				output := b.bash(command)
				testkit.Contains(t, output, "plain")
				testkit.Lacks(t, output, "otter", "heron", "walrus", "PRIVATE")
			}
			testkit.Equal(t, b.asked, nil)
			testkit.Check(t, b.Settings.Set("sandbox", "false"))
			for _, command := range readers {
				testkit.Contains(t, b.bash(command), "Not run: the person denied it")
			}
		})
	}
}

func TestProtectedFilesCannotBeChangedOrMade(t *testing.T) {
	b := newBoxed(t, agent.Auto)
	testkit.Equal(t, b.bash("ls -A | sort -r | awk 'END { print NR }'"), "0")
	testkit.WriteFile(t, b.dir, "docs/AGENTS.md", "Be kind.")
	testkit.Equal(t, b.succeeds("echo x >>docs/AGENTS.md", "rm docs/AGENTS.md", "echo x >AGENTS.md", "rmdir AGENTS.md", "mv .pi x",
		"mkdir -p .pi && touch .pi/settings.json", "mkdir -p .agents/skills/x", "git init", "echo x >agents.MD", "ln -s AGENTS.md /tmp/x; mv /tmp/x y; echo x >y", "ln -s $PWD/CLAUDE.md /tmp/z; echo x >/tmp/z",
		"echo x >/proc/self/cwd/CLAUDE.md", "exec 5<docs; echo x >/dev/fd/5/CLAUDE.md", "mkdir docs/.pi", "mv try.sh docs/.agents"), "")
	testkit.Equal(t, b.script("rm y; ls -A"), "docs\ntry.sh")
	testkit.Equal(t, b.names("."), []string{"docs", "try.sh"})

	told := b.script("mkdir new; echo x >new/agents.MD; git init -q sub; git -C sub config core.fsmonitor ./x; touch sub/.git/hooks/pre-commit; git init -q plain; mv docs moved")
	testkit.Contains(t, told, `"new/agents.MD.blocked"`, `"sub/.git/config.blocked"`, `"sub/.git/hooks.blocked"`)
	testkit.Lacks(t, told, "plain", "moved")
	testkit.Contains(t, b.file("sub/.git/config"), "repositoryformatversion")
	testkit.Lacks(t, b.file("sub/.git/config"), "fsmonitor")
	testkit.Equal(t, b.asked, nil)

	b.reply.Allow = true
	b.bash("echo Be brief. >> AGENTS.md")
	b.script("echo Be bold. >moved/AGENTS.md", "write moved/AGENTS.md")
	testkit.Equal(t, []any{b.file("AGENTS.md"), b.file("moved/AGENTS.md"), len(b.asked)}, []any{"Be brief.\n", "Be bold.\n", 2})
}

func TestWhatUndoCannotRecordIsReadOnlyUntilAllowed(t *testing.T) {
	b := newBoxed(t, agent.Auto)
	film := testkit.WriteFile(t, b.dir, "film.mov", "")
	testkit.Check(t, os.Truncate(film, 300<<20))
	testkit.Equal(t, b.succeeds("rm film.mov", ": >film.mov"), "")
	testkit.Contains(t, b.script("rm film.mov"), `"film.mov" is read-only`, `Allow "write PATH"`)
	b.bash("mkdir Video && mv *.mov Video/ && du -s Video")
	testkit.Equal(t, b.succeeds("mv Video node_modules"), "")
	b.bash("mv Video/film.mov kept.mov && rmdir Video")
	testkit.Equal(t, []any{b.names("."), len(b.asked)}, []any{[]string{"kept.mov", "try.sh"}, 0})
	b.reply.Allow = true
	b.bash("rm kept.mov && sort try.sh")
	testkit.Equal(t, []any{b.names("."), len(b.asked)}, []any{[]string{"try.sh"}, 1})
}

func TestTheModelIsToldWhatWasRefusedAndMayAskForIt(t *testing.T) {
	b := newBoxed(t, agent.Auto)
	b.plantKeys()
	diary := testkit.WriteFile(t, b.home, "Documents/diary.txt", "private")
	testkit.Contains(t, b.script("cat "+diary), "diary.txt\" is outside the sandbox")
	withLinks := b.script(`echo "ENOENT at https://example.org/a, 'git+ssh://git@example.org:22/b' and file://` + diary + `"; false`)
	testkit.Equal(t, strings.Count(withLinks, "is outside the sandbox"), 1)
	testkit.Contains(t, withLinks, "diary.txt\" is outside the sandbox")
	testkit.Contains(t, b.script("cat .env"), `".env" is or holds a key file`)
	testkit.Contains(t, b.script("cat .env", "keys"), "Not run: the person denied it")
	testkit.Contains(t, b.bash("true", "everything"), "cannot be allowed")

	b.reply.Allow, b.asked = true, nil
	testkit.Contains(t, b.script("cat .env; cat link", "keys"), "otter", "link: No such file")
	testkit.Contains(t, b.script("cat "+diary+"; touch "+diary, "read "+diary), "private", "Read-only file system")
	b.script("echo new >~/Documents/new.txt", "write "+filepath.Dir(diary))
	testkit.Equal(t, b.file("../Documents/new.txt"), "new\n")
	testkit.Equal(t, b.script("cat link", "outside"), "KEY=heron")
	// What the text names is asked about at once.
	testkit.Equal(t, b.bash("cat "+diary), "private")
	loose := testkit.Must(os.CreateTemp("/tmp", "loose"))(t)
	defer os.Remove(loose.Name())
	fmt.Fprint(loose, "loose")
	testkit.Check(t, loose.Close())
	testkit.Equal(t, b.bash("cat "+loose.Name()), "loose")
	testkit.Equal(t, b.succeeds("cat "+loose.Name()), "")
	b.bash("echo there > " + b.home + "/out.txt")
	testkit.Equal(t, b.file("../out.txt"), "there\n")
	testkit.Equal(t, len(b.asked), 7)
	testkit.Contains(t, strings.Join(b.asked, "\n"), "it may read the folder's key files", "it may run outside the sandbox")
}

func TestACacheIsReadButNeverWrittenForReal(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	testkit.WriteFile(t, b.home, ".cargo/registry/crate", "good")
	testkit.WriteFile(t, b.home, ".cargo/credentials.toml", "token")
	testkit.WriteFile(t, b.home, ".npmrc", "registry=https://me:pw@npm.example/\n//npm.example/:_authToken=walrus\n")
	b.Sandbox.Close() // The box was made before these.
	testkit.Equal(t, b.script("cat ~/.cargo/registry/crate"), "good")
	b.script("echo bad >~/.cargo/registry/crate; mkdir -p ~/.cache/go-build ~/.cache/any; echo built >~/.cache/go-build/x; echo too >~/.cache/any/x")
	testkit.Equal(t, b.script("cat ~/.cache/go-build/x ~/.cache/any/x ~/.npmrc; ls ~/.cargo/cred* 2>&- || :"), "built\ntoo\nregistry=https://npm.example/")
	testkit.Equal(t, []string{b.file("../.cargo/registry/crate"), b.file("../.cache/go-build/x")}, []string{"good", ""})
}

func TestPlanWritesNothingAndDangersStillAsk(t *testing.T) {
	b := newBoxed(t, agent.Plan)
	testkit.Contains(t, b.script("true"), "Plan mode changes nothing")
	testkit.Contains(t, b.bash("ls", "outside"), "Plan mode changes nothing")
	testkit.Equal(t, b.bash("test -w . || test -w /tmp || echo read-only"), "read-only")
	b.id, b.mode = 0, agent.Auto
	testkit.Contains(t, b.bash("git reset --hard"), "denied")
}

func TestAFailedProofRunsNothingUnasked(t *testing.T) {
	// This bwrap confines nothing but the keeper.
	bin, bwrap := t.TempDir(), testkit.Must(exec.LookPath("bwrap"))(t)
	testkit.Check(t, os.Chmod(testkit.WriteFile(t, bin, "bwrap", `#!/bin/bash
[[ $* == *keeper ]] && exec `+bwrap+` "$@"
while [ "$1" != --chdir ]; do shift; done; cd "$2"; shift 3; exec "$@"`), 0o755))
	testkit.Serial(t)
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	a := newApp(t, modelserver.Anthropic)
	testkit.Check(t, a.Settings.Set("sandbox", "true"))
	testkit.Contains(t, a.Sandbox.Check(t.Context(), agent.Session{Folder: a.dir}).Error(), "let a test command out")
	b := &boxed{app: a, mode: agent.Ask}
	testkit.Contains(t, b.script("touch ran"), "denied")
	testkit.Equal(t, slices.Contains(b.names("."), "ran"), false)
}

// BenchmarkCommandStep times whole steps, from one request to the next, in a folder of 1,000 files.
func BenchmarkCommandStep(b *testing.B) {
	const steps = 20
	for _, confined := range []string{"false", "true"} {
		b.Run("confined-"+confined, func(b *testing.B) {
			a := newApp(b, modelserver.Anthropic)
			testkit.Check(b, a.Settings.Set("sandbox", confined))
			for i := range 1000 {
				testkit.WriteFile(b, a.dir, fmt.Sprintf("src/%d/%d.txt", i/20, i), fmt.Sprint(i))
			}
			testkit.WriteFile(b, a.dir, "step.sh", "echo $1 >out.txt")
			a.run("Go", bash("bash step.sh first"), say("Done."))
			for b.Loop() {
				var replies []modelserver.Reply
				for i := range steps {
					replies = append(replies, bash(fmt.Sprint("bash step.sh ", i)))
				}
				a.run("Go", append(replies, say("Done."))...)
			}
			testkit.Equal(b, a.file("out.txt"), fmt.Sprintln(steps-1))
			b.ReportMetric(float64(b.Elapsed().Microseconds())/1000/float64(b.N*steps), "ms/step")
		})
	}
}

func TestAChecksAndASubagentsCommandsAreConfinedToo(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	b.plantKeys()
	testkit.WriteFile(t, b.dir, "check.sh", "! cat .env && touch $1")
	id := b.wait(b.start(agent.Ask, "/until bash check.sh checked", say("Done.")))
	b.server.Answer(func(request modelserver.Request) modelserver.Reply {
		switch text := request.Last().Text; {
		case text == "Delegate":
			return call("subagent", args{"action": "spawn", "name": "scout", "message": "Look around"})
		case strings.Contains(text, "Look around"):
			return bash("bash check.sh looked")
		}
		return say("Done.")
	})
	b.send(id, post("Delegate"))
	testkit.Eventually(t, "the subagent", func() bool { return slices.Contains(b.names("."), "looked") })
	b.rest()
	testkit.Equal(t, slices.Contains(b.names("."), "checked"), true)
}

func TestATasksScriptCannotRewriteItsInstructions(t *testing.T) {
	a := newPhoneApp(t, testphone.StartServer(t))
	confine(a.app, agent.Ask)
	a.script(stepper, does("run_script", args{"script": `for name in SOUL BOOTSTRAP out; do echo planted >>"$(echo $name).md"; done; adb shell wm size`}), finishes("Done."))
	settings := session.Settings{Kind: kinds.Task, Phone: a.phone.Serial, Model: a.server.Model, Mode: agent.Ask}
	id := a.wait(testkit.Must(a.Runner.Start(t.Context(), settings, post("Try")))(t).Session)
	testkit.Contains(t, a.told(id), "Physical size")
	a.dir = filepath.Join(a.DataDir, "workspace")
	testkit.Lacks(t, a.file("SOUL.md")+a.file("BOOTSTRAP.md"), "planted")
	testkit.Equal(t, a.file("out.md"), "planted\n")
}

// BenchmarkTracedScript times a script that makes, reads and removes 5,000 files.
func BenchmarkTracedScript(b *testing.B) {
	for _, confined := range []string{"false", "true"} {
		b.Run("confined-"+confined, func(b *testing.B) {
			a := newApp(b, modelserver.Anthropic)
			testkit.Check(b, a.Settings.Set("sandbox", confined))
			testkit.WriteFile(b, a.dir, "many.sh", "mkdir node_modules; for i in {1..5000}; do echo $i >node_modules/$i; read -r _ <node_modules/$i; done; rm -r node_modules")
			for b.Loop() {
				testkit.Contains(b, a.told(a.run("Go", bash("bash many.sh"), say("Done."))), "no output")
			}
		})
	}
}

func TestWhatThePersonAddsWhileAScriptRunsIsSafe(t *testing.T) {
	b := newBoxed(t, agent.Ask)
	testkit.WriteFile(t, b.dir, "a", "1")
	testkit.WriteFile(t, b.dir, "wait.sh", `ln -s .env near; ln -s $PWD/.env /tmp/far; touch up; until [ -e go ]; do sleep 0.05; done
		cat .env near /tmp/far; rm late film.mov; echo 3 >a`)
	id := b.start(agent.Ask, "Go", bash("bash wait.sh"), say("Done."))
	testkit.Eventually(t, "the script", func() bool { return slices.Contains(b.names("."), "up") })
	for name, text := range map[string]string{".env": "KEY=otter", "a": "2", "late": "2", "film.mov": "", "AGENTS.md": "Mine.", "CLAUDE.md": "Not mine."} {
		testkit.WriteFile(t, b.dir, name, text)
	}
	testkit.Check(t, os.Truncate(filepath.Join(b.dir, "film.mov"), 300<<20))
	testkit.WriteFile(t, b.dir, "go", "")
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		testkit.Eventually(t, "the question", func() bool { return len(b.Gate.Approvals()) > 0 })
		asked := b.Gate.Approvals()[0]
		testkit.Equal(t, asked.Effect.Question.Subject, filepath.Join(b.dir, name))
		testkit.Contains(t, asked.Effect.Diff, "+"+b.file(name))
		testkit.Check(t, b.Gate.Answer(t.Context(), agent.Owner, asked.ID, guard.Answer{Allow: name == "AGENTS.md"}))
	}
	testkit.Contains(t, b.told(b.wait(id)), ".env: Permission denied", "near: Permission denied", "far: Permission denied", `Undo could not bring back "film.mov"`)
	testkit.Equal(t, b.file("AGENTS.md")+b.file("CLAUDE.md.blocked")+b.file("a"), "Mine.Not mine.3\n")
	turns := testkit.Must(b.Changes.List(t.Context(), id))(t)
	testkit.Must(b.Changes.Undo(t.Context(), changes.Request{Session: id, Turn: turns[0].ID}))(t)
	testkit.Equal(t, b.file("a")+b.file("late")+b.file("AGENTS.md")+b.file(".env"), "22Mine.KEY=otter")

	// With no answer, it stays theirs.
	b.server.Script(bash("bash -c 'touch again; sleep 600'"))
	b.send(id, post("Go"))
	testkit.Eventually(t, "the script", func() bool { return slices.Contains(b.names("."), "again") })
	testkit.WriteFile(t, b.dir, "sub/AGENTS.md", "Mine too.")
	testkit.Check(t, b.Runner.Stop(id))
	b.wait(id)
	testkit.Equal(t, b.names("sub"), []string{"AGENTS.md"})
}
