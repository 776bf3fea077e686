package cli_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/rig"
)

// screen collects a running command's output.
type screen struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *screen) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(data)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func (s *screen) await(t *testing.T, text string, times int) {
	t.Helper()
	testkit.Eventually(t, text, func() bool { return strings.Count(s.String(), text) >= times })
}

func begin(t *testing.T, r *rig.Rig, args ...string) (*exec.Cmd, *screen) {
	cmd, output := r.Command(args...), &screen{}
	cmd.Stdout = output
	testkit.Check(t, cmd.Start())
	return cmd, output
}

func atTerminal(t *testing.T, r *rig.Rig, args ...string) (cmd *exec.Cmd, output *screen, press func(string)) {
	cmd, output = r.Command(args...), &screen{}
	terminal := testkit.Must(pty.Start(cmd))(t)
	t.Cleanup(func() { _ = terminal.Close() })
	go func() { _, _ = terminal.WriteTo(output) }()
	return cmd, output, func(keys string) { testkit.Must(terminal.WriteString(keys))(t) }
}

func TestWorkOutlivesTheFirstCommand(t *testing.T) {
	r := rig.New(t)
	server := r.UseModel(modelserver.Anthropic)
	holds := map[string]chan struct{}{"first": make(chan struct{}), "second": make(chan struct{})}
	server.Answer(func(request modelserver.Request) modelserver.Reply {
		return modelserver.Reply{Text: request.Last().Text + " done", Hold: holds[request.Last().Text]}
	})
	first, firstOutput := begin(t, r, "run", "--json", "first")
	firstOutput.await(t, "accepted", 1)
	second, secondOutput := begin(t, r, "run", "--json", "second")
	secondOutput.await(t, "accepted", 1)
	testkit.Equal(t, testkit.Must(os.Stat(filepath.Join(r.Data, "sidepocket.sock")))(t).Mode().Perm(), 0o600)

	close(holds["first"])
	testkit.Check(t, first.Wait())
	testkit.Contains(t, r.Must("sessions"), "working")
	close(holds["second"])
	testkit.Check(t, second.Wait())
	testkit.Contains(t, secondOutput.String(), "second done")
	testkit.Equal(t, len(server.Requests()), 2)
}

func TestAKilledRunLeavesNoBackgroundCommandOnceItsWorkIsDone(t *testing.T) {
	r := rig.New(t)
	served, other := make(chan struct{}), make(chan struct{})
	r.UseModel(modelserver.Anthropic).Answer(func(request modelserver.Request) modelserver.Reply {
		switch request.Last().Text {
		case "Other":
			return modelserver.Reply{Text: "Done.", Hold: other}
		case "Serve":
			return modelserver.Call("bash", object{"command": "echo $$ >pid; sleep 600", "background": true})
		}
		return modelserver.Reply{Text: "Serving.", Hold: served}
	})
	keeper, output := begin(t, r, "run", "--json", "Other")
	output.await(t, "accepted", 1)
	killed, _ := begin(t, r, "run", "--yes", "Serve")
	testkit.Eventually(t, "the server", func() bool { return file(r, "pid") != "" })
	testkit.Check(t, killed.Process.Kill())
	_ = killed.Wait() // It was killed.
	testkit.Equal(t, strings.Count(r.Must("sessions"), "working"), 2)
	close(served)
	testkit.AwaitEnded(t, strings.TrimSpace(file(r, "pid")))
	close(other)
	testkit.Check(t, keeper.Wait())
}

func TestCommandsThatStartTogetherAllSucceed(t *testing.T) {
	r := rig.New(t)
	var commands sync.WaitGroup
	for range 8 {
		commands.Go(func() { testkit.Equal(t, r.Run("config", "get", "theme"), rig.Result{Stdout: "\"system\"\n"}) })
	}
	commands.Wait()
}

func TestOnlyResumeRecovers(t *testing.T) {
	r := rig.New(t)
	server := r.UseModel(modelserver.Anthropic)
	server.Script(bash("timeout 600 sh -c 'echo $$ >> pids; exec sleep 600' | cat"), say("Checked."))
	run, output := begin(t, r, "run", "--yes", "--json", "Go")
	testkit.Eventually(t, "the command", func() bool { return file(r, "pids") != "" })
	r.KillOwner()
	testkit.Contains(t, run.Wait().Error(), "exit status 1")
	testkit.Contains(t, output.String(), `{"type":"result","ok":false`, "sidepocket resume")
	testkit.AwaitEnded(t, strings.Fields(file(r, "pids"))...)

	r.Must("config", "get")
	testkit.Contains(t, r.Must("sessions"), "interrupted")
	testkit.Equal(t, len(server.Requests()), 1)
	testkit.Equal(t, r.Must("resume", "--yes"), "Checked.\n")
	testkit.Contains(t, server.Requests()[1].Last().Text, "outcome is unknown")
	testkit.Equal(t, len(strings.Fields(file(r, "pids"))), 1)
	testkit.Equal(t, r.Must("resume"), "Nothing is unfinished.\n")
}

func TestATerminalIsAskedAndCanStop(t *testing.T) {
	r := rig.New(t)
	server := r.UseModel(modelserver.Anthropic)
	server.Script(bash("echo a >> ran # \x1b[2K"), bash("echo b >> ran"), modelserver.Reply{Text: "Streaming forever", Hold: make(chan struct{})})
	run, output, press := atTerminal(t, r, "run", "Go")
	output.await(t, "Allow?", 1)
	testkit.Contains(t, output.String(), `echo a >> ran # \u001b[2K`)
	press("Y\n")
	output.await(t, "Allow?", 2)
	press("not that one\n")
	output.await(t, "Streaming", 1)
	press("\x03")
	testkit.Contains(t, run.Wait().Error(), "exit status 1")
	testkit.Equal(t, file(r, "ran"), "a\n")
	testkit.Contains(t, r.Must("export", "1"), "not that one", "> Stopped.")
}

func TestEachCommandKeepsToItsOwnMessage(t *testing.T) {
	r := rig.New(t)
	server := r.UseModel(modelserver.Anthropic)
	server.Script(bash("echo $STAGE >> ran"), say("First answer."), bash("echo $STAGE >> ran"), say("Second answer."))
	r.Setenv("STAGE=production")
	first, firstOutput, press := atTerminal(t, r, "run", "First")
	firstOutput.await(t, "Allow?", 1)

	// Neither may answer the first command's approval.
	testkit.Equal(t, r.Must("resume", "--yes"), "Nothing is unfinished.\n")
	r.Setenv("STAGE=test")
	second, secondOutput := begin(t, r, "run", "--yes", "--json", "--session", "1", "Second")
	secondOutput.await(t, "accepted", 1)
	press("no\n")
	testkit.Check(t, first.Wait())
	testkit.Check(t, second.Wait())
	testkit.Equal(t, file(r, "ran"), "test\n")
	testkit.Contains(t, secondOutput.String(), `"text":"Second answer."`)
	firstOutput.await(t, "First answer.", 1)
	testkit.Lacks(t, firstOutput.String(), "Second answer.")

	fails(t, r.Run("run", "--session", "1", "--mode", "auto", ""), 2, "empty")
	testkit.Contains(t, r.Must("run", "--session", "1", "/mode"), "mode ask")
}

func TestALaterCommandIsNotSilentlyServedByTheFirstOnesEnvironment(t *testing.T) {
	r := rig.New(t)
	server, hold := r.UseModel(modelserver.Anthropic), make(chan struct{})
	server.Script(modelserver.Reply{Text: "First.", Hold: hold}, say("Second."), say("Third."))
	first, _ := begin(t, r, "run", "First")
	testkit.Eventually(t, "the first request", func() bool { return len(server.Requests()) == 1 })
	elsewhere := modelserver.Start(t, modelserver.Ollama).URL

	r.Setenv("ANTHROPIC_API_KEY=sk-another")
	for _, args := range [][]string{{"run", "Go"}, {"run", "--session", "1", "Go"}, {"run", "--assistant", "Go"}} {
		result := r.Run(args...)
		fails(t, result, 1, "not started with this command's ANTHROPIC_API_KEY", "--data")
		testkit.Lacks(t, result.Stderr, "sk-another", server.Key)
	}
	testkit.Contains(t, r.Run("models").Stderr, "goes by the ANTHROPIC_API_KEY")
	testkit.Equal(t, r.Run("config", "get", "theme").Stderr, "")

	// A command that has no key, or has one that it does not need, goes on.
	r.Setenv("ANTHROPIC_API_KEY=")
	result := r.Run("run", "Second")
	testkit.Contains(t, result.Stdout+result.Stderr, "Second.", "goes by the ANTHROPIC_API_KEY")
	r.Setenv(server.KeyEnv(), "OPENAI_API_KEY=sk-unused")
	result = r.Run("run", "--session", "3", "Third")
	testkit.Equal(t, result, rig.Result{Stdout: "Third.\n"})

	r.Setenv("OLLAMA_HOST="+elsewhere, "ANTHROPIC_BASE_URL="+elsewhere, "ADB_SERVER_SOCKET=localfilesystem:"+filepath.Join(r.Home, "other-adb"))
	fails(t, r.Run("run", "--model", "ollama/any", "Go"), 1, "this command's OLLAMA_HOST.")
	fails(t, r.Pipe("sk-another", "signin", "anthropic"), 1, "this command's ANTHROPIC_BASE_URL.")
	for _, args := range [][]string{{"devices"}, {"screen", "any"}, {"mcp"}} {
		fails(t, r.Run(args...), 1, "this command's ADB_SERVER_SOCKET.")
	}
	close(hold)
	testkit.Check(t, first.Wait())
	testkit.Equal(t, len(server.Requests()), 3)
}
