package proctree

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/testkit"
)

// TestMain lets the test's own program play the commands.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "print":
		_ = json.NewEncoder(os.Stdout).Encode(os.Args[1:])
	case "parent":
		child := exec.Command(os.Args[0], "child")
		child.Stdout = os.Stdout
		_ = child.Run()
	case "child":
		fmt.Println(os.Getpid())
		time.Sleep(time.Hour)
	default:
		m.Run()
	}
}

func TestArgumentsPassThroughABatchFile(t *testing.T) {
	batch := testkit.WriteFile(t, t.TempDir(), `Program Files\npx.cmd`, `@"`+testkit.Must(os.Executable())(t)+"\" %*\r\n")
	sent := []string{"-y", `C:\My Files\`, "https://example.com/?a=1&b=2", "", "print"}
	cmd := Command(strings.TrimSuffix(batch, ".cmd"), sent...)
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	defer testkit.Must(Start(cmd))(t).Destroy()
	_ = cmd.Wait() // The output says it all.
	testkit.Equal(t, strings.TrimSpace(output.String()), string(testkit.Must(json.Marshal(sent))(t)))
}

func startFamily(t *testing.T) (cmd *exec.Cmd, tree *Tree, output io.Reader, child int) {
	cmd = Command(testkit.Must(os.Executable())(t), "parent")
	output = bufio.NewReader(testkit.Must(cmd.StdoutPipe())(t))
	tree = testkit.Must(Start(cmd))(t)
	t.Cleanup(tree.Destroy)
	testkit.Must(fmt.Fscanln(output, &child))(t)
	return cmd, tree, output, child
}

func TestAJobHoldsItsCommandsChild(t *testing.T) {
	_, tree, _, child := startFamily(t)
	testkit.Equal(t, []bool{tree.Holds(child), tree.Holds(os.Getpid())}, []bool{true, false})
}

func TestDestroyEndsAChildTooAndIsNoSuccess(t *testing.T) {
	cmd, tree, output, _ := startFamily(t)
	tree.Destroy()
	testkit.Must(io.ReadAll(output))(t) // It ends only when the child has.
	testkit.Equal(t, cmd.Wait() != nil, true)
}
