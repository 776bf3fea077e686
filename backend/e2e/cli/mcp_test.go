package cli_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/rig"
	"sidepocket/backend/testkit/testphone"
)

// mcpClient is the official SDK's client, on `sidepocket mcp`.
type mcpClient struct {
	*mcp.ClientSession
	t   *testing.T
	cmd *exec.Cmd
}

func connectMCP(t *testing.T, r *rig.Rig, version string, flags ...string) *mcpClient {
	c := &mcpClient{t: t, cmd: r.Command(append([]string{"mcp"}, flags...)...)}
	client := mcp.NewClient(&mcp.Implementation{Name: "Tester"}, nil)
	c.ClientSession = testkit.Must(client.Connect(t.Context(), &mcp.CommandTransport{Command: c.cmd}, &mcp.ClientSessionOptions{ProtocolVersion: version}))(t)
	t.Cleanup(func() { _ = c.Close() }) // Some tests kill it.
	return c
}

// try words a result: its text, after "failed: " for an error, then "[picture]" if it has one.
func (c *mcpClient) try(ctx context.Context, tool string, arguments object) string {
	result, err := c.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return "error: " + err.Error()
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		text = "failed: " + text
	}
	if picture, ok := result.Content[len(result.Content)-1].(*mcp.ImageContent); ok && strings.HasPrefix(string(picture.Data), "\xff\xd8") {
		text += "[picture]"
	}
	return text
}

func (c *mcpClient) call(tool string, arguments object) string {
	return c.try(c.t.Context(), tool, arguments)
}

func element(t *testing.T, screen, label string) object {
	t.Helper()
	id, found := testphone.ElementID(screen, label)
	if !found {
		t.Fatalf("no %q in:\n%s", label, screen)
	}
	return object{"elementId": id}
}

func awaitSessions(t *testing.T, r *rig.Rig, state string, count int) {
	t.Helper()
	testkit.Eventually(t, fmt.Sprint(count, " sessions to be ", state), func() bool {
		return strings.Count(r.Must("sessions", "--json"), `"state":"`+state+`"`) == count
	})
}

func TestAnMCPClientDrivesThePhone(t *testing.T) {
	r, server, phone := withSettingsOpen(t)
	c := connectMCP(t, r, "")
	var names []string
	for _, tool := range testkit.Must(c.ListTools(t.Context(), nil))(t).Tools {
		names = append(names, tool.Name)
	}
	testkit.Equal(t, strings.Join(names, " "), "apps devices drag fill keyevent launch_app long_press open read_list run_task screen scroll_to swipe tap tap_element type_text wait")
	testkit.Contains(t, c.call("devices", object{}), phone.Serial)
	testkit.Contains(t, c.call("apps", object{}), testphone.NotesApp)
	testkit.Contains(t, c.call("tap", object{"serial": "other", "x": 1, "y": 1}), "failed: The phone other is not connected")

	screen := c.call("screen", object{})
	testkit.Contains(t, screen, "<elements>\n"+r.Must("screen", phone.Serial), "[picture]")
	testkit.Contains(t, c.call("tap_element", element(t, screen, "Wi-Fi")), "Tapped “Wi-Fi”.", "<elements>", "[picture]")
	testkit.Equal(t, phone.Switch("Wi-Fi"), true)
	testkit.Contains(t, c.call("tap", object{"x": 9000, "y": 1}), "failed: Not done", "outside the screen")
	testkit.Contains(t, c.call("swipe", object{}), "failed: Not done")

	// Its numbers were for a screen that has gone.
	phone.Open(testphone.ShopApp)
	screen = c.call("tap_element", element(t, screen, "Bluetooth"))
	testkit.Contains(t, screen, "failed: Not done: the screen changed")
	testkit.Contains(t, c.call("tap_element", element(t, screen, "Place order")), "failed: Not run", "window is not open")
	testkit.Equal(t, []any{phone.Orders(), len(phone.Inputs())}, []any{0, 1})

	screen = c.call("launch_app", object{"packageName": testphone.NotesApp})
	c.call("tap_element", element(t, screen, "Title"))
	testkit.Contains(t, c.call("type_text", object{"text": "it's $5"}), "Typed")
	testkit.Equal(t, phone.Field("Title"), "it's $5")

	// On a real phone a permission is the person's to give.
	testkit.Contains(t, c.call("launch_app", object{"packageName": testphone.CameraApp}), "Opened “Camera”", "stopped at an authorisation")
	testkit.Equal(t, []any{phone.Permission(), len(server.Requests())}, []any{"", 0})

	phone.Open(testphone.SettingsApp)
	testkit.Contains(t, c.call("wait", object{"durationMs": 1}), "Waited")
	server.Answer(flipper("Hotspot"))
	testkit.Contains(t, c.call("run_task", object{"task": "Turn on the hotspot"}), "The task succeeded.", "<report>\nThey are all on.")
	testkit.Equal(t, phone.Switch("Hotspot"), true)

	testkit.Check(t, c.Close())
	testkit.Contains(t, r.Must("export", "1"), "Tester on the phone", "Tapped “Wi-Fi”.", "The agent has let go of the phone.")
	awaitSessions(t, r, "idle", 2)
	fails(t, r.Run("run", "--session", "1", "Go on"), 1, "Choose a model")
}

func TestAnMCPClientInPlanModeOnlyLooks(t *testing.T) {
	r, _, phone := withSettingsOpen(t)
	c := connectMCP(t, r, "2025-06-18", "--mode", "plan")
	testkit.Contains(t, c.call("tap_element", element(t, c.call("screen", object{}), "Wi-Fi")), "failed: Not run: Plan mode changes nothing")
	testkit.Equal(t, len(phone.Inputs()), 0)

	fails(t, r.Run("mcp", "--mode", "bold"), 2, "not a mode")
	garbled := r.Pipe("Hello\n", "mcp")
	fails(t, garbled, 1, "one JSON-RPC message a line")
	testkit.Equal(t, []any{garbled.Stdout, r.Run("mcp")}, []any{"", rig.Result{}})
}

func TestMCPClientsShareThePhonesQueue(t *testing.T) {
	r, server, phone := withSettingsOpen(t)
	first, second := connectMCP(t, r, ""), connectMCP(t, r, "")
	finish, thinking := modelserver.Call("finish", object{"message": "Done."}), make(chan struct{})
	finish.Hold = thinking
	server.Script(finish)
	r.Must("config", "set", "assistant.narrate", "false")
	task, _ := begin(t, r, "run", "--phone", "", "Think")
	testkit.Eventually(t, "the task to have the phone", func() bool { return len(server.Requests()) == 1 })

	// A call that is given up leaves the queue.
	ctx, giveUp := context.WithCancel(t.Context())
	results := make(chan string)
	go func() { results <- second.try(ctx, "launch_app", object{"packageName": testphone.BankApp}) }()
	awaitSessions(t, r, "working", 2)
	giveUp()
	<-results
	awaitSessions(t, r, "working", 1)

	go func() { results <- first.call("launch_app", object{"packageName": testphone.NotesApp}) }()
	awaitSessions(t, r, "working", 2)
	testkit.Contains(t, second.call("screen", object{}), "Wi-Fi")
	testkit.Equal(t, phone.App(), testphone.SettingsApp)
	close(thinking)
	testkit.Check(t, task.Wait())
	testkit.Contains(t, <-results, "Opened “Notes”")
	testkit.Lacks(t, fmt.Sprint(phone.Commands()), testphone.BankApp)

	// A client that is killed lets go, in the middle of a whole task too.
	server.Script(modelserver.Reply{Text: "Hm", Hold: make(chan struct{})})
	go func() { results <- second.call("run_task", object{"task": "Think for ever"}) }()
	third := connectMCP(t, r, "")
	testkit.Check(t, first.cmd.Process.Kill())
	testkit.Eventually(t, "the next task to have the phone", func() bool { return len(server.Requests()) == 2 })
	testkit.Check(t, second.cmd.Process.Kill())
	<-results
	testkit.Contains(t, third.call("keyevent", object{"keycode": "HOME"}), "Pressed Home.")
	testkit.Equal(t, phone.App(), testphone.LauncherApp)
}

func TestAnMCPClientsTapIsNotRepeatedAfterAKill(t *testing.T) {
	r, _, phone := withSettingsOpen(t)
	c := connectMCP(t, r, "")
	wifi := element(t, c.call("screen", object{}), "Wi-Fi")
	phone.SetLatency(testphone.Latency{Input: 2 * time.Second})
	taps := func() int { return strings.Count(fmt.Sprint(phone.Commands()), "input tap") }
	result := make(chan string)
	go func() { result <- c.call("tap_element", wifi) }()
	testkit.Eventually(t, "the tap to begin", func() bool { return taps() == 1 })
	r.KillOwner()
	testkit.Contains(t, <-result, "error: ", "may or may not have taken effect")
	fails(t, r.Run("resume"), 1, "came from another agent")
	// The client goes on with the next owner, which has shown it no screen.
	testkit.Contains(t, c.call("tap_element", wifi), "had not seen this screen")
	testkit.Equal(t, taps(), 1)
}

func TestMCPServersAreManagedFromTheCommandLine(t *testing.T) {
	r := rig.New(t)
	r.StartBus().StartKeychain()
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	server.AddTool(&mcp.Tool{Name: "list", InputSchema: object{"type": "object"}}, nil)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		testkit.Equal(t, request.Header.Get("Key"), "open-sesame/7")
		handler.ServeHTTP(w, request)
	}))
	defer site.Close()
	block := fmt.Sprintf(`"notes": {"url": %q, "headers": {"Key": "${KEY}/${input:team}"}}`, site.URL)

	// The variable is the command's own, which the owner that a client holds open has never had.
	holder := connectMCP(t, r, "")
	r.Setenv("KEY=open-sesame")
	fails(t, r.Pipe(block, "mcp", "add"), 2, "--set input:team=VALUE")
	testkit.Equal(t, r.Pipe(block, "mcp", "add", "--set", "input:team=7"), rig.Result{Stdout: "Added notes. Tools: 1, prompts: 0, resources: 0.\n"})
	testkit.Check(t, holder.Close())
	testkit.Contains(t, r.Must("mcp", "list"), "notes  ready  1")
	testkit.Equal(t, r.FilesHolding("open-sesame"), nil)
	testkit.Equal(t, r.Must("mcp", "remove", "Notes"), "Removed notes.\n")
	fails(t, r.Run("mcp", "remove", "notes"), 1, "mcp list")
}
