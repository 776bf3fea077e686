// Package cli_test runs the real program's commands, as a script or a person at a terminal would.
package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/rig"
	"sidepocket/backend/testkit/testphone"
)

type object = map[string]any

var say = modelserver.Say

func bash(command string) modelserver.Reply {
	return modelserver.Call("bash", object{"command": command})
}

func jsonLines(t *testing.T, output string) (lines []object) {
	t.Helper()
	for text := range strings.Lines(output) {
		var line object
		testkit.Check(t, json.Unmarshal([]byte(text), &line))
		lines = append(lines, line)
	}
	return lines
}

func file(r *rig.Rig, name string) string {
	data, _ := os.ReadFile(filepath.Join(r.Folder, name))
	return string(data)
}

func fails(t *testing.T, result rig.Result, status int, parts ...string) {
	t.Helper()
	if result.Status != status {
		t.Errorf("got status %d, want %d: %s", result.Status, status, result.Stderr)
	}
	testkit.Contains(t, result.Stderr, parts...)
	testkit.Lacks(t, result.Stderr, "goroutine")
}

func TestRunThenListAndExport(t *testing.T) {
	r := rig.New(t)
	r.UseWholeProgram()
	server := r.UseModel(modelserver.Anthropic)
	server.Script(bash(`echo "made with [$ANTHROPIC_API_KEY]" > a.txt`), say("Made a.txt."), say("Still here."))
	testkit.Equal(t, r.Must("run", "--yes", "--model", server.Model, "Make", "a file"), "Made a.txt.\n")
	testkit.Equal(t, file(r, "a.txt"), "made with []\n")
	testkit.Equal(t, r.Free(), true)

	lines := jsonLines(t, r.Pipe("\xef\xbb\xbfFrom a pipe\r\n", "run", "--json", "--session", "1", "-").Stdout)
	testkit.Equal(t, server.Requests()[2].Last().Text, "From a pipe")
	// Three requests of 100 tokens in and 10 out, at $3 and $15 a million.
	testkit.Equal(t, lines[len(lines)-1], object{"type": "result", "ok": true, "session": 1.0, "text": "Still here.", "cost": 0.00135})
	testkit.Equal(t, rig.JSON[[]object](r, "sessions", "--json"), []object{{"id": 1.0, "title": "Make a file", "state": "idle", "parent": nil, "cost": 0.00135}})
	testkit.Contains(t, r.Must("export", "1"), "# Make a file", "From a pipe", "Still here.")
	testkit.Contains(t, r.Must("run", "--session", "1", "/mode plan"), "mode plan")
	testkit.Equal(t, testkit.Must(os.Stat(r.Data))(t).Mode().Perm(), 0o700)
	testkit.Equal(t, r.FilesHolding(server.Key), nil)
}

func TestWithNobodyToAskACallIsDenied(t *testing.T) {
	r := rig.New(t)
	server := r.UseModel(modelserver.Anthropic)
	server.Script(bash("touch made"), say("I could not."), bash("touch made"), say("Blocked."))
	testkit.Contains(t, r.Must("run", "--json", "Go"), `"type":"notice"`, "--yes", `"type":"progress"`)
	testkit.Contains(t, server.Requests()[1].Last().Text, "no terminal and no window")
	r.Must("run", "--yes", "--mode", "plan", "Go")
	testkit.Contains(t, server.Requests()[3].Last().Text, "Not run", "Plan")
	testkit.Equal(t, len(testkit.Must(os.ReadDir(r.Folder))(t)), 0)
}

func TestWrongCalls(t *testing.T) {
	r := rig.New(t)
	for args, want := range map[string]string{
		"runn": "Did you mean this? run", "run": "There is no message", "run --mode yolo x": "plan, ask, auto", "run --nope x": "unknown flag",
		"run --session abc x": "not a session id", "run --phone a --cwd b x": "only one", "export": "See `sidepocket export --help`",
		"config": "get or set", "config get nope": "agent.maxSteps", "config set agent.maxSteps many": "must be a whole number",
		"config set theme blue": "system, light, dark",
	} {
		fails(t, r.Run(strings.Fields(args)...), 2, want)
	}
	fails(t, r.Run("export", "7"), 1, "There is no session 7")
	r.UseWholeProgram()
	fails(t, r.Run(), 1, "The window cannot open", "--help")
}

func TestHelpAndVersionGoAnywhereAndTouchNothing(t *testing.T) {
	r := rig.New(t)
	for _, args := range []string{"--version", "run --version", "--version sessions", "config get --version"} {
		testkit.Equal(t, r.Must(strings.Fields(args)...), "sidepocket 0.2.0\n")
	}
	testkit.Contains(t, r.Must("run", "--help"), "--phone SERIAL")
	testkit.Contains(t, r.Must("--help", "run"), "--phone SERIAL")
	if _, err := os.Stat(r.Data); err == nil {
		t.Error("the data folder was made")
	}
}

func TestConfigInAnyDataFolder(t *testing.T) {
	r := rig.New(t)
	// Too long for a socket's address.
	deep := filepath.Join(strings.Repeat("a long name ", 10), "data")
	r.Must("--data", deep, "config", "set", "theme", "dark")
	r.Must("config", "set", "subagentModels", `["ollama/qwen3:8b"]`, "--data", deep)
	testkit.Equal(t, r.Must("config", "get", "theme"), "\"system\"\n")
	r.Setenv("PI_POCKET_DIR=" + filepath.Join(r.Folder, deep))
	all := rig.JSON[object](r, "config", "get")
	testkit.Equal(t, []any{all["theme"], all["subagentModels"]}, []any{"dark", []any{"ollama/qwen3:8b"}})
}

func TestSignInKeepsTheKeyInTheKeychainAlone(t *testing.T) {
	r := rig.New(t)
	server := modelserver.Start(t, modelserver.Responses)
	r.Setenv(server.Env()...)
	fails(t, r.Pipe(server.Key, "signin", "openai"), 1, "keychain")
	r.StartBus().StartKeychain()
	refused := r.Pipe("sk-wrong-key-123456", "signin", "openai")
	fails(t, refused, 1, "refused")
	testkit.Lacks(t, refused.Stderr, "sk-wrong-key-123456")

	testkit.Equal(t, r.Pipe(server.Key+"\r\n", "signin", "openai"), rig.Result{Stdout: "Signed in to openai.\n"})
	testkit.Contains(t, r.Must("models"), server.Model)
	server.Script(say("Hello."))
	testkit.Equal(t, r.Must("run", "Hi"), "Hello.\n")
	testkit.Contains(t, r.Must("doctor"), "ok    keychain", "ok    models", "note  adb", "ok    database")
	testkit.Equal(t, r.FilesHolding(server.Key), nil)

	r.Must("signout", "openai")
	testkit.Equal(t, r.Must("models", "--json"), "[]\n")
	fails(t, r.Run("run", "Hi"), 1, "sidepocket signin openai")
}

func TestWhatIsMissingComesWithItsRemedy(t *testing.T) {
	r := rig.New(t)
	noModel := r.Run("run", "--json", "Hi")
	fails(t, noModel, 1, "sidepocket signin")
	testkit.Equal(t, jsonLines(t, noModel.Stdout)[0]["ok"], any(false))
	fails(t, r.Run("run", "--model", "ollama/qwen3", "Hi"), 1, "Ollama is not running")
	fails(t, r.Run("doctor"), 1, "models")

	r.UseModel(modelserver.Anthropic)
	fails(t, r.Run("run", "--phone", "", "Hi"), 1, "adb", "Install")
	fails(t, r.Run("devices"), 1, "adb", "Install")
	r.UseAdb(testphone.StartServer(t).Env())
	fails(t, r.Run("run", "--phone", "", "Hi"), 1, "No phone", "USB debugging")
	testkit.Equal(t, r.Must("devices", "--json"), "[]\n")
	testkit.Equal(t, r.Must("sessions", "--json"), "[]\n")

	database := testkit.WriteFile(t, r.Data, "sidepocket.db", strings.Repeat("rubbish ", 1000))
	fails(t, r.Run("sessions"), 1, database+" is damaged", "backup")
}

func TestAPhoneTask(t *testing.T) {
	r := rig.New(t)
	adb, server := testphone.StartServer(t), r.UseModel(modelserver.Gemini)
	phone := adb.Plug(t)
	r.UseAdb(adb.Env())
	server.Answer(func(request modelserver.Request) modelserver.Reply {
		if phone.Switch("Wi-Fi") {
			return modelserver.Call("finish", object{"message": "Wi-Fi is on."})
		}
		id, found := testphone.ElementID(request.Last().Text, "Wi-Fi")
		if !found {
			id, _ = testphone.ElementID(request.Last().Text, "Settings")
		}
		return modelserver.Call("tap_element", object{"elementId": id})
	})
	testkit.Contains(t, r.Must("devices"), phone.Serial, "get-scrcpy")
	testkit.Contains(t, r.Run("doctor").Stdout, "note  adb       Test Phone is connected. Text with")
	checked := r.Run("devices", "check")
	fails(t, checked, 1, "Saved", "failed: Typing.")
	testkit.Contains(t, checked.Stdout, "ok    Touch", "FAIL  Typing")
	testkit.Equal(t, r.Must("run", "--phone", phone.Serial, "Turn on Wi-Fi"), "Wi-Fi is on.\n")
	testkit.Equal(t, phone.Switch("Wi-Fi"), true)
	testkit.Equal(t, len(phone.Inputs()), 2)
	steps := slices.DeleteFunc(server.Requests(), func(request modelserver.Request) bool { return len(request.Tools) == 0 })
	testkit.Equal(t, steps[2].Last().Images, 1)

	// A folder session has read the report of its task, so its own answer is the command's.
	server.Answer(func(request modelserver.Request) modelserver.Reply {
		switch {
		case slices.Contains(request.Tools, "finish"):
			return modelserver.Call("finish", object{"message": "It crashes.", "success": false})
		case strings.Contains(request.Last().Text, "The task failed"):
			return say("Fixed.")
		}
		return modelserver.Call("phone", object{"action": "task", "with": "Try the sign-up"})
	})
	testkit.Equal(t, r.Must("run", "--yes", "Fix the sign-up"), "Fixed.\n")
}
