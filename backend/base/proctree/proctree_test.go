//go:build unix

package proctree

import (
	"bufio"
	"os/exec"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

// start runs a script, and returns the process ids on the first line that it prints.
func start(t *testing.T, script string) (*exec.Cmd, *Tree, []string) {
	return startCommand(t, Command("bash", "-c", script))
}

func startCommand(t *testing.T, cmd *exec.Cmd) (*exec.Cmd, *Tree, []string) {
	t.Parallel()
	output := testkit.Must(cmd.StdoutPipe())(t)
	tree := testkit.Must(Start(cmd))(t)
	t.Cleanup(func() {
		tree.Destroy()
		_ = cmd.Wait() // It was killed, or has been waited for.
	})
	return cmd, tree, strings.Fields(testkit.Must(bufio.NewReader(output).ReadString('\n'))(t))
}

// stubborn has a child that ignores SIGTERM, in a process group of its own.
const stubborn = `set -m; trap '' TERM; sleep 600 & echo $$ $!; wait`

func TestDestroyEndsWhatLeftTheProcessGroup(t *testing.T) {
	_, tree, pids := start(t, stubborn)
	tree.Destroy()
	testkit.AwaitEnded(t, pids...)
}

func TestTheTreeEndsWithTheApp(t *testing.T) {
	_, tree, pids := start(t, stubborn)
	testkit.Check(t, tree.tether.Close()) // As the system does when the app is killed.
	testkit.AwaitEnded(t, pids...)
}

func TestTheTreeEndsWithTheAppWherePkillKnowsNoSessions(t *testing.T) {
	cmd := Command("bash", "-c", "bash -c \"$0\"; sleep 600", stubborn)
	before, after, found := strings.Cut(cmd.Args[2], "command -p pkill")
	testkit.Equal(t, found, true)
	cmd.Args[2] = before + "false" + after
	_, tree, pids := startCommand(t, cmd)
	testkit.Check(t, tree.tether.Close())
	testkit.AwaitEnded(t, pids...)
}

func TestAChildOutlivesItsCommandUntilItIsSignalled(t *testing.T) {
	cmd, tree, _ := start(t, `sleep 600 >/dev/null & echo $!`)
	testkit.Check(t, cmd.Wait())
	testkit.Equal(t, tree.Inhabited(), true)
	tree.Signal("SIGTERM")
	testkit.Eventually(t, "the tree to empty", func() bool { return !tree.Inhabited() })
}

func TestWithoutHidesWholeNamesInAnyCase(t *testing.T) {
	environment := []string{"Api_Key=a=b", "API_KEY_FILE=c", "NOTE=API_KEY"}
	testkit.Equal(t, Without(environment, []string{"API_KEY"}), []string{"API_KEY_FILE=c", "NOTE=API_KEY"})
	testkit.Equal(t, environment[0], "Api_Key=a=b")
	testkit.Equal(t, Without(nil, nil), []string{})
}
