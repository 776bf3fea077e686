package window_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/authserver"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
	"sidepocket/backend/testkit/window"
)

func TestMCPInTheWindow(t *testing.T) {
	const secret = "open-sesame-4711"
	desk := window.NewDesktop(t)
	server, adb := desk.UseModel(modelserver.Anthropic), testphone.StartServer(t)
	desk.UseAdb(adb.Env())
	desk.Bus.StartKeychain()
	phone := adb.Plug(t)
	phone.Open(testphone.ShopApp)
	everything := testkit.Must(filepath.Abs("../../../frontend/node_modules/@modelcontextprotocol/server-everything/dist/index.js"))(t)

	hosted, opener := authserver.Start(t), testkit.WriteFile(t, t.TempDir(), "xdg-open", "#!/bin/sh\nprintf '%s\\n' \"$1\" > ~/project/opened\n")
	testkit.Check(t, os.Chmod(opener, 0o755))
	desk.Setenv("PATH="+filepath.Dir(opener)+":"+os.Getenv("PATH"), "TEAM=readers")
	testkit.WriteFile(t, desk.Home, ".cursor/mcp.json", fmt.Sprintf(`{"mcpServers": {"hosted": {"url": %q, "headers": {"X-Team": "${env:TEAM}", "X-Key": "${KEY}"}},
		"files": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", "${userHome}/notes"]}}}`, hosted.URL))

	p := open(t, desk)
	p.Resize(900, 600)
	p.openMenu("MCP servers")
	p.WaitText("No servers yet")
	p.inspect("mcp-empty")
	p.Click("Add a server")
	p.Click("An mcpServers block")
	block := fmt.Sprintf(`"everything": {"command": "nod", "args": [%q, "stdio", "", " "], "env": {"API_KEY": "${KEY}"}`, everything)
	p.Type(block)
	p.Wait("document.activeElement.value === " + strconv.Quote(block))
	p.Click("Add and connect")
	p.awaitIn(".mcp-dialog [role=alert]", "Copy the whole block.")
	p.inspect("mcp-paste")
	p.Click("An mcpServers block")
	p.Press("ctrl+End")
	p.Type("}")
	p.WaitGone("Copy the whole block.")
	p.Click("Add and connect")
	p.Click("Value of ${KEY}")
	p.Screenshot("mcp-needs")
	p.enter(secret)
	p.awaitIn(".mcp-server", "The program nod, or one that it needs, was not found")
	p.inspect("mcp-failed")

	p.Click("Edit everything")
	p.Click("css=[aria-label=Command]")
	p.inspect("mcp-edit")
	p.Press("End")
	p.Type("e")
	p.Click("Name of variable 1")
	p.Press("End")
	p.enter("_2")
	p.awaitIn(".mcp-server .badge", "Connected")
	p.Click("Edit everything")
	p.Wait("document.querySelector('.mcp-dialog textarea')?.value === " + strconv.Quote(everything+"\nstdio\n\"\"\n\" \""))
	p.Click("Cancel")
	p.Click("css=.mcp-server summary")
	p.awaitIn(".mcp-tools", "get-sum")
	p.inspect("mcp-connected")
	p.Click("css=.mcp-server summary")

	p.Click("Import")
	p.Click("Import hosted from Cursor")
	p.awaitIn(".mcp-dialog", "hosted gets TEAM from your environment")
	p.inspectIn("dark", "mcp-import")
	p.Click("Value of ${KEY}")
	p.enter(secret)
	p.Click("Sign in to hosted")
	testkit.Eventually(t, "the browser", func() bool {
		opened, _ := os.ReadFile(filepath.Join(desk.Folder, "opened"))
		page, whole := strings.CutSuffix(string(opened), "\n")
		return whole && hosted.Approve(page) == nil
	})
	p.WaitText("2 tools")
	p.Screenshot("mcp-signed-in")
	hosted.Do("revoke")
	p.Click("Reconnect hosted")
	p.WaitText("Sign in to hosted again")
	p.inspectIn("light", "mcp-revoked")
	p.closeDialog()

	server.Script(modelserver.Call("everything__get-env", object{}), modelserver.Say("It has a key."))
	p.start("Look at its variables")
	p.awaitIn(".approval", "everything/get-env")
	p.inspect("mcp-approval")
	p.Click("Allow")
	p.WaitText("It has a key.")
	testkit.Contains(t, server.Requests()[1].Last().Text, `"API_KEY_2": "[hidden]"`)
	testkit.Equal(t, desk.FilesHolding(secret), nil)

	server.Script(modelserver.Call("everything__trigger-elicitation-request", object{}), modelserver.Say("You declined."))
	p.awaitIdle()
	p.write("@archit")
	p.WaitText("everything:demo://")
	p.Screenshot("mcp-mention")
	p.Press("Tab")
	p.submit()
	p.Click("Allow")
	p.awaitIn(".approval", "The MCP server “everything” asks")
	p.Screenshot("mcp-question")
	p.Click("Skip")
	p.WaitText("You declined.")
	testkit.Contains(t, server.Requests()[2].Last().Text, "[Resource demo://")

	// Another agent's tap that cannot be taken back is asked about here.
	client := mcp.NewClient(&mcp.Implementation{Name: "Tester"}, nil)
	other := testkit.Must(client.Connect(t.Context(), &mcp.CommandTransport{Command: desk.Command("mcp", "--mode", "auto")}, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"}))(t)
	defer other.Close()
	screen := testkit.Must(other.CallTool(t.Context(), &mcp.CallToolParams{Name: "screen"}))(t)
	id, _ := testphone.ElementID(screen.Content[0].(*mcp.TextContent).Text, "Place order")
	tapped := make(chan error, 1)
	go func() {
		_, err := other.CallTool(t.Context(), &mcp.CallToolParams{Name: "tap_element", Arguments: object{"elementId": id}})
		tapped <- err
	}()
	p.Click("Tester on the phone")
	p.awaitIn(".approval", "Place order")
	p.inspect("mcp-driven")
	testkit.Equal(t, phone.Orders(), 0)
	p.Click("Allow")
	testkit.Check(t, <-tapped)
	testkit.Equal(t, phone.Orders(), 1)

	// The client outlives the window, and starts nothing until it wants something.
	p.Quit()
	testkit.Check(t, other.Ping(t.Context(), nil))
	testkit.Equal(t, desk.Free(), true)
	testkit.Contains(t, testkit.Must(other.CallTool(t.Context(), &mcp.CallToolParams{Name: "devices"}))(t).Content[0].(*mcp.TextContent).Text, phone.Serial)
}
