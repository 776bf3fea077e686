//go:build unix

package tools

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/base/notice"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

// stubborn starts children that ignore SIGTERM or leave the process group, and lists their ids in the file pids.
const stubborn = `sh -c 'trap "" TERM; echo $$ >> ids; exec sleep 600' &
perl -e 'setpgrp; exec @ARGV' sh -c 'echo $$ >> ids; exec sleep 600' &
until [ "$(grep -c . ids)" = 2 ]; do sleep 0.01; done 2>/dev/null; echo started; mv ids pids; wait`

func (b bench) awaitTree() []string {
	var pids []byte
	testkit.Eventually(b, "the command to start", func() bool {
		pids, _ = os.ReadFile(filepath.Join(b.dir, "pids"))
		return len(pids) > 0
	})
	return strings.Fields(string(pids))
}

func TestBash(t *testing.T) {
	b := newBench(t)
	t.Setenv("SECRET_KEY", "sk-123")
	for command, want := range map[string]string{
		"pwd":                                   b.dir,
		"echo out; echo err >&2; exit 3":        "out\nerr\n[Exit status 3.]",
		"true":                                  "[Done, with no output.]",
		`cat; echo "key=$SECRET_KEY"`:           "key=",
		`printf '\e[31mred\e[0m \xff'`:          "red \uFFFD",
		"sleep 600 & echo left one; kill -9 $$": "left one\n[Ended by a signal.]",
	} {
		testkit.Equal(t, b.call("bash", args{"command": command}), want)
	}
	testkit.Contains(t, b.call("bash", args{"command": "sleep 600", "timeout": 0.05}), "[Ended after 50ms.")

	long := b.call("bash", args{"command": "seq 100000"})
	testkit.Contains(t, long, "1\n2\n3\n", "[… 586895 bytes left out …]", "99999\n100000")
}

func TestCommandsGetTheLoginPath(t *testing.T) {
	b, home := newBench(t), t.TempDir()
	testkit.Check(t, os.Chmod(testkit.WriteFile(t, home, "tools/mine", "#!/bin/sh\necho found"), 0o755))
	testkit.WriteFile(t, home, ".bash_profile", "echo Welcome; PATH=$HOME/tools:$PATH")
	t.Setenv("HOME", home)
	t.Setenv("SHELL", "bash")
	testkit.Equal(t, b.call("bash", args{"command": "mine"}), "found")
}

func TestStopEndsTheWholeTree(t *testing.T) {
	b := newBench(t)
	ctx, stop := context.WithCancelCause(t.Context())
	result := make(chan string)
	go func() { result <- b.callIn(ctx, "bash", args{"command": stubborn}) }()
	pids := b.awaitTree()
	stop(agent.ErrStopped)
	testkit.Contains(t, <-result, "started", "[Stopped before it finished.]")
	testkit.AwaitEnded(t, pids...)
}

func TestBackgroundCommands(t *testing.T) {
	b := newBench(t)
	testkit.Equal(t, b.call("bash", args{"command": `read -r name; echo "hello $name"; exit 4`, "background": true}), "Started in the background as process 1.")
	testkit.Contains(t, b.call("process", args{"action": "list"}), "1  Running  read -r name")
	testkit.Equal(t, b.call("process", args{"action": "write", "id": 1, "input": "Sam\n"}), "Written.")
	var log string
	testkit.Eventually(t, "its end", func() bool {
		log += b.call("process", args{"action": "log", "id": 1})
		return strings.Contains(log, "[Exit status 4.]")
	})
	testkit.Equal(t, strings.Count(log, "hello Sam"), 1)

	b.call("bash", args{"command": "sleep 600", "background": true})
	testkit.Contains(t, b.call("process", args{"action": "kill", "id": 2}), "Ended by a signal")
	b.call("bash", args{"command": stubborn, "background": true})
	pids := b.awaitTree()
	b.Module().Hooks.AfterEnd(b.session().ID)
	testkit.AwaitEnded(t, pids...)
	testkit.Contains(t, b.call("process", args{"action": "log", "id": 3}), "there is no process 3")
}

func TestThePersonAndTheModelFollowBackgroundCommands(t *testing.T) {
	b := newBench(t)
	t.Setenv("MY_TOKEN", "hunter2-hunter2")
	testkit.Check(t, b.processes.notices.DB.Exec(`INSERT INTO sessions (id, title, kind, folder, phone, model, thinking, mode, created_at, updated_at)
		VALUES (1, '', 'folder', '', '', '', '', 'ask', 0, 0)`))
	states := func() (states []string) {
		for _, each := range b.ListBackground(t.Context(), 1) {
			states = append(states, strings.TrimSpace(each.State+" "+each.Ending))
		}
		return states
	}
	told := map[string]string{}
	tell := func() string {
		for _, fact := range b.Module().Hooks.Facts(t.Context(), b.session(), agent.Moment{Told: told}) {
			told[fact.Name] = fact.Text
		}
		return told["background"]
	}
	testkit.Equal(t, tell(), "")
	for _, command := range []string{"seq 50000; echo $MY_TOKEN; exit 3", "sleep 600", "sleep 601", "sleep 602"} {
		b.call("bash", args{"command": command, "background": true})
	}
	b.StopBackground(2)
	b.call("process", args{"action": "kill", "id": 3})
	notices := func() []notice.Notice { return testkit.Must(b.processes.notices.List(t.Context()))(t) }
	testkit.Eventually(t, "a notice", func() bool { return len(notices()) > 0 })
	testkit.Equal(t, states(), []string{"running", "stopped", "failed Exit status 3"})
	testkit.Contains(t, tell(), "1  Exit status 3", "2  Stopped by the person", "4  Running")

	b.call("process", args{"action": "log", "id": 1})
	log := testkit.Must(b.BackgroundLog(1))(t)
	testkit.Contains(t, log, "[Earlier output is left out.]", "\n50000\n[masked secret: MY_TOKEN]\n")
	testkit.Equal(t, len(log) < logBytes+100, true)
	b.DismissBackground(1)
	b.DismissBackground(4)
	b.EndTerminalsCommands([]int64{1})
	testkit.Equal(t, states(), []string{"running", "stopped"})

	b.Close()
	testkit.Equal(t, []any{len(states()), tell(), len(notices())}, []any{0, "All of your background commands have ended.", 1})
	testkit.Contains(t, notices()[0].Message, "seq 50000", "has ended. Exit status 3.")
}

// BenchmarkStopCommand times Stop on a tree that has to be forced.
func BenchmarkStopCommand(b *testing.B) {
	var slowest time.Duration
	for b.Loop() {
		bench := newBench(b)
		ctx, stop := context.WithCancel(b.Context())
		result := make(chan string)
		go func() { result <- bench.callIn(ctx, "bash", args{"command": "trap '' TERM; " + stubborn}) }()
		bench.awaitTree()
		began := time.Now()
		stop()
		<-result
		slowest = max(slowest, time.Since(began))
	}
	b.ReportMetric(float64(slowest.Milliseconds()), "slowest-stop-ms")
}

func TestOutputIsNotKept(t *testing.T) {
	b := newBench(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	text := b.call("bash", args{"command": fmt.Sprintf("yes | head -c %d", 256<<20)})
	runtime.ReadMemStats(&after)
	testkit.Contains(t, text, "[… 268433456 bytes left out …]")
	if grown := int64(after.HeapSys) - int64(before.HeapSys); grown > 64<<20 {
		t.Errorf("the heap grew by %d MB for 256 MB of output", grown>>20)
	}
}

func TestAKeptLogAndAPreviewHoldNoSecret(t *testing.T) {
	b := newBench(t)
	t.Setenv("MY_TOKEN", "hunter2-hunter2")
	b.call("run_script", args{"script": "echo $MY_TOKEN | tee copy; echo other >>copy"})
	logs := testkit.Must(fs.Glob(os.DirFS(b.dir), "scripts/*.log"))(t)
	testkit.Equal(t, b.content(logs[0]), "[masked secret: MY_TOKEN]\n")
	edit := testkit.Must(b.prepare("edit", args{"path": "copy", "oldText": "other", "newText": "new"}))(t)
	testkit.Contains(t, edit.Effect.Diff, " [masked secret: MY_TOKEN]\n-other")
}

func TestOnlyTheLatestScriptsAreKept(t *testing.T) {
	b := newBench(t)
	named := testkit.WriteFile(t, b.dir, "scripts/task-1-backup.sh", "")
	for i := range keptScripts + 10 {
		testkit.WriteFile(t, b.dir, fmt.Sprintf("scripts/task-2-%08x.sh", i), "")
	}
	b.call("run_script", args{"script": "echo new"})
	kept := testkit.Must(fs.Glob(os.DirFS(b.dir), "scripts/*"))(t)
	testkit.Equal(t, []any{len(kept), kept[3]}, []any{keptScripts + 1, "scripts/task-2-0000000c.sh"})
	testkit.Must(os.Stat(named))(t)
}
