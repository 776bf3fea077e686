//go:build wine

package wine_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
)

var call, say = modelserver.Call, modelserver.Say

func TestTheInstalledProgram(t *testing.T) {
	const uninstallKey = `HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Sidepocket`
	if os.Getenv("WINEPREFIX") == "" {
		t.Fatal("run this with `make test-windows`")
	}
	testkit.Equal(t, wine("../../../build/cache/windows/sidepocket-"+backend.Version+"-windows-amd64-setup.exe", "/S"), "")
	find := func(pattern string) []string {
		return testkit.Must(filepath.Glob(filepath.Join(drive, "users/*/AppData", pattern)))(t)
	}
	const programs, shortcut = "Local/Programs/Sidepocket", "Roaming/Microsoft/Windows/Start Menu/Programs/Sidepocket.lnk"
	testkit.Equal(t, []int{len(find(programs + "/*")), len(find(shortcut))}, []int{4, 1})
	testkit.Contains(t, wine("reg", "query", uninstallKey), backend.Version)
	program := filepath.Join(find(programs)[0], "sidepocket.com")
	testkit.Contains(t, wine(program, "--version"), backend.Version)

	for name, use := range map[string]func(*testing.T, *computer){
		"files and Undo": filesAndUndo, "documents": documents, "the credential store": credentialStore,
		"a phone task": phoneTask, "a second command, a kill and a resume": killAndResume,
		"MCP": func(t *testing.T, c *computer) { mcpOverStdio(t, c, program) },
	} {
		t.Run(name, func(t *testing.T) { use(t, newComputer(t, program)) })
	}
	// By the window's program, which has no console and must start itself as the drop-in's process.
	t.Run("a drop-in", func(t *testing.T) { dropIn(t, newComputer(t, strings.TrimSuffix(program, ".com")+".exe")) })

	wine(filepath.Join(filepath.Dir(program), "uninstall.exe"), "/S")
	testkit.Eventually(t, "the removal", func() bool { return !strings.Contains(wine("reg", "query", uninstallKey), backend.Version) })
	testkit.Equal(t, append(find(programs+"/*"), find(shortcut)...), nil)
}

func filesAndUndo(t *testing.T, c *computer) {
	testkit.WriteFile(t, c.Folder, "Notes.md", "one\r\ntwo\r\n")
	testkit.WriteFile(t, c.Folder, ".env", "TOKEN=open-sesame-123456")
	testkit.WriteFile(t, c.Home, "outside.txt", "private")
	inBash, deep := "/c"+strings.TrimPrefix(c.Folder, drive), strings.Repeat("a-long-name/", 25)+"plan.md"
	told := c.results(
		call("read", object{"path": inBash + "/notes.MD"}),
		call("edit", object{"path": strings.ToLower(onDrive(c.Folder)) + `\NOTES.md`, "oldText": "one\ntwo", "newText": "one\nthree"}),
		call("write", object{"path": deep, "content": "Milk"}),
		call("search", object{"pattern": "Milk"}),
		call("read", object{"path": inBash + "/../outside.txt"}),
		call("read", object{"path": ".ENV::$DATA"}),
		call("bash", object{"command": "ls"}),
	)
	testkit.Contains(t, told[0], "two")
	testkit.Equal(t, []string{c.file("Notes.md"), c.file(deep)}, []string{"one\r\nthree\r\n", "Milk"})
	testkit.Contains(t, told[3], deep)
	testkit.Contains(t, told[4], "needs approval")
	testkit.Contains(t, told[5], "needs approval")
	testkit.Contains(t, told[6], "install Git for Windows")

	testkit.Contains(t, c.Must("changes", "1"), "modified  Notes.md", deep)
	c.Must("undo", "1")
	testkit.Equal(t, []string{c.file("Notes.md"), c.file(deep)}, []string{"one\r\ntwo\r\n", ""})
	c.Must("redo", "1")
	testkit.Equal(t, []string{c.file("Notes.md"), c.file(deep)}, []string{"one\r\nthree\r\n", "Milk"})
}

func documents(t *testing.T, c *computer) {
	for _, name := range []string{"libre-contract.pdf", "libre-contract.docx"} {
		testkit.WriteFile(t, c.Folder, name, string(testkit.Must(os.ReadFile("../../base/document/testdata/"+name))(t)))
	}
	told := c.results(
		call("write", object{"path": "stock.xlsx", "content": "| Jar | Count |\n|---|---|\n| marmalade | 7 |"}),
		call("read", object{"path": "stock.xlsx"}), call("read", object{"path": "libre-contract.docx"}), call("read", object{"path": "libre-contract.pdf"}),
	)
	for _, text := range told[1:] {
		testkit.Contains(t, text, "marmalade")
	}
}

func dropIn(t *testing.T, c *computer) {
	testkit.WriteFile(t, c.Data, "extensions/where/words.ts", `export const on: string = "on";`)
	testkit.WriteFile(t, c.Data, "extensions/where.ts", `import { execSync } from "node:child_process";
		import { existsSync } from "node:fs";
		import { join } from "node:path";
		import { on } from "./where/words.ts";
		export default (host) => ({ name: "where", tools: [{ name: "where", execute: () => ({ content: [{ type: "text",
			text: [String(execSync("echo runs")).trim(), on, process.platform, existsSync(join(host.dataDir, "sidepocket.db"))].join(" ") }] }) }] });`)
	c.Must("extensions", "enable", "where")
	testkit.Equal(t, c.results(call("where", object{})), []string{"runs on win32 true"})
}

func credentialStore(t *testing.T, c *computer) {
	variable, _, _ := strings.Cut(c.model.KeyEnv(), "=")
	c.Setenv(variable + "=")
	c.model.Key += strings.Repeat("k", 3000) // One credential holds 2,560 bytes.
	testkit.Equal(t, c.Pipe(c.model.Key+"\r\n", "signin", "anthropic").Stdout, "Signed in to anthropic.\n")
	testkit.Eventually(t, "the owner to end", func() bool { return c.owners() == nil })
	c.results()
	testkit.Equal(t, c.FilesHolding(c.model.Key[:40]), nil)
	c.Must("signout", "anthropic")
	testkit.Contains(t, c.Run("run", "Hello").Stderr, "sidepocket signin")
}

func phoneTask(t *testing.T, c *computer) {
	adb := testphone.StartServer(t)
	phone := adb.Plug(t)
	c.UseAdb(adb.Env())
	c.model.Script(call("launch_app", object{"packageName": testphone.SettingsApp}), call("finish", object{"message": "It is open."}))
	c.model.Answer(func(modelserver.Request) modelserver.Reply { return say("{}") })
	testkit.Contains(t, c.Must("run", "--phone", phone.Serial, "Open Settings"), "It is open.")
	testkit.Equal(t, phone.App(), testphone.SettingsApp)
}

func killAndResume(t *testing.T, c *computer) {
	c.model.Script(call("write", object{"path": "log.txt", "content": "once", "append": true}), modelserver.Reply{Text: "Never finished", Hold: make(chan struct{})})
	first := c.Command("run", "--mode", "auto", "Go")
	var complaint strings.Builder
	first.Stderr = &complaint
	testkit.Check(t, first.Start())
	testkit.Eventually(t, "the second request", func() bool { return len(c.model.Requests()) == 2 })
	// Only the process that runs a session calls it working.
	testkit.Contains(t, c.Must("sessions"), "working")
	owners := c.owners()
	testkit.Equal(t, len(owners), 1)

	testkit.Check(t, owners[0].Kill())
	testkit.Equal(t, first.Wait() != nil, true)
	testkit.Contains(t, complaint.String(), "sidepocket resume")
	testkit.Contains(t, c.Must("sessions"), "interrupted")
	c.model.Script(say("Finished."))
	testkit.Contains(t, c.Must("resume"), "Finished.")
	testkit.Equal(t, strings.TrimSpace(c.file("log.txt")), "once")
}

// mcpOverStdio has the program be its own server, started by a batch file in a folder with a space, as npx.cmd is.
func mcpOverStdio(t *testing.T, c *computer, program string) {
	adb := testphone.StartServer(t)
	phone := adb.Plug(t)
	c.UseAdb(adb.Env())
	batch := testkit.WriteFile(t, c.Home, "Program Files/serve.cmd", `@"`+onDrive(program)+"\" %*\r\n")
	other := c.Data + " of the server"
	block := testkit.Must(json.Marshal(object{"mcpServers": object{"pocket": object{"command": onDrive(batch), "args": []string{"mcp", "--data", onDrive(other)}}}}))(t)
	added := c.Pipe(string(block), "mcp", "add")
	testkit.Contains(t, added.Stdout+added.Stderr, "Added pocket.")
	testkit.Must(os.Stat(filepath.Join(other, "sidepocket.db")))(t)
	c.model.Script(call("pocket__devices", object{}), say("Done."))
	c.Must("run", "--yes", "Go")
	testkit.Contains(t, c.model.Requests()[1].Last().Text, phone.Serial)
}
