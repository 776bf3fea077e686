package shell

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"sidepocket/backend/base/proctree"
	"sidepocket/backend/testkit"
)

func needBash(t *testing.T) string {
	bash, err := findBash()
	if err != nil && runtime.GOOS == "windows" {
		t.Skip(err)
	}
	return testkit.Must(bash, err)(t)
}

func TestACommandInAFileArrivesWholeAndLeavesNothing(t *testing.T) {
	command := Command{Keep: 1000}
	command.Session.Folder = t.TempDir()
	command.Effect.Command = "long='" + strings.Repeat("x", 200_000) + `'; printf '%s\n' 'a\\b "é"' ${#long} "$SIDEPOCKET_SCRIPT"; exit 3`
	p := testkit.Must(startUnconfined(needBash(t), command, os.Environ(), true))(t)
	<-p.Done()
	lines := strings.Split(p.TakeOutput(), "\n")
	testkit.Equal(t, lines[:2], []string{`a\\b "é"`, "200000"})
	testkit.Equal(t, p.ExitCode(), 3)
	_, err := os.Stat(lines[2])
	testkit.Equal(t, os.IsNotExist(err), true)
}

func TestOutputIsWholeWhenItIsReadLate(t *testing.T) {
	dir := t.TempDir()
	stall := sync.OnceFunc(func() {
		testkit.WriteFile(t, dir, "heard", "")
		time.Sleep(5 * drain)
	})
	cmd := proctree.Command(needBash(t), "-c", "echo first; until [ -e heard ]; do sleep 0.01; done; echo last")
	cmd.Dir = dir
	p := testkit.Must(start(cmd, Command{Keep: 100, OnOutput: func(string) { stall() }}, nil))(t)
	<-p.Done()
	testkit.Equal(t, p.TakeOutput(), "first\nlast\n")
}

func TestADaemonThatHoldsTheOutputOpenIsNotWaitedFor(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs setsid")
	}
	dir := t.TempDir()
	// It ends when the test's folder is removed.
	cmd := proctree.Command("bash", "-c", `setsid bash -c 'touch up; while [ -e up ]; do sleep 0.05; done' & until [ -e up ]; do sleep 0.01; done; echo started`)
	cmd.Dir = dir
	p := testkit.Must(start(cmd, Command{Keep: 100}, nil))(t)
	testkit.Eventually(t, "the command's end", func() bool { return !p.Running() })
	testkit.Equal(t, p.TakeOutput(), "started\n")
}
