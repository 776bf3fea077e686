//go:build installed

// Package installed_test uses a released build where it is installed, under SIDEPOCKET_PREFIX. It has no inspector, so only real keys reach it.
package installed_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"sidepocket/backend/base/store"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
	"sidepocket/backend/testkit/window"
)

func TestItOpensFromItsLauncherAndWorks(t *testing.T) {
	prefix := os.Getenv("SIDEPOCKET_PREFIX")
	if prefix == "" || os.Geteuid() == 0 {
		t.Fatal("set SIDEPOCKET_PREFIX, and run this as a user who is not root")
	}
	desk, adb := window.NewDesktop(t), testphone.StartServer(t)
	server, phone, inspector := desk.UseModel(modelserver.Anthropic), adb.Plug(t), desk.ListenForInspector()
	desk.UseAdb(adb.Env())
	run := func(program string, args ...string) string {
		cmd := exec.Command(program, args...)
		cmd.Env, cmd.Dir = desk.Env(), desk.Folder
		var problem strings.Builder
		cmd.Stderr = &problem
		output, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, &problem)
		}
		return string(output)
	}
	sidepocket := filepath.Join(prefix, "bin", "sidepocket")
	// A first session, so that the window offers its folder.
	server.Script(modelserver.Say("Hello."))
	testkit.Equal(t, run(sidepocket, "run", "Hello"), "Hello.\n")
	testkit.Eventually(t, "the command's owner to end", desk.Free)

	desk.Spawn(exec.Command("gio", "launch", filepath.Join(prefix, "share", "applications", "sidepocket.desktop")))
	t.Cleanup(func() { desk.Screenshot("installed") })
	// Wails shows the window for a moment and hides it again, and a hidden one takes no focus.
	run("timeout", "60", "sh", "-c", "until xdotool search --sync --onlyvisible --name '^Sidepocket$' windowfocus --sync; do sleep 0.2; done")
	server.Script(modelserver.Call("write", map[string]any{"path": "note.txt", "content": "Milk"}), modelserver.Say("The note is written."))
	// The stored draft is the only sign that the keys have reached the composer.
	db := testkit.Must(store.Open(t.Context(), filepath.Join(desk.Data, "sidepocket.db")))(t)
	defer db.Close()
	testkit.Eventually(t, "the composer", func() (typed bool) {
		run("xdotool", "key", "ctrl+a", "type", "Write a note")
		run("sleep", "1")
		return db.QueryRowContext(t.Context(), `SELECT 1 FROM drafts WHERE text = 'Write a note'`).Scan(&typed) == nil
	})
	run("xdotool", "key", "Return")
	testkit.Eventually(t, "the answer", func() bool {
		return len(server.Requests()) == 3 && !strings.Contains(run(sidepocket, "sessions"), "working")
	})
	testkit.Equal(t, string(testkit.Must(os.ReadFile(filepath.Join(desk.Folder, "note.txt")))(t)), "Milk")

	server.Script(modelserver.Call("launch_app", map[string]any{"packageName": testphone.SettingsApp}), modelserver.Call("finish", map[string]any{"message": "It is open."}))
	server.Answer(func(modelserver.Request) modelserver.Reply { return modelserver.Say("{}") })
	testkit.Contains(t, run(sidepocket, "run", "--phone", phone.Serial, "Open Settings"), "It is open.")
	testkit.Equal(t, phone.App(), testphone.SettingsApp)

	app := testkit.Must(process.NewProcess(int32(desk.OwnerPID())))(t)
	testkit.Equal(t, testkit.Must(app.Exe())(t), sidepocket)
	family := append(testkit.Must(app.Children())(t), app)
	for _, member := range family {
		for _, connection := range testkit.Must(member.Connections())(t) {
			if connection.Status == "LISTEN" {
				t.Errorf("process %d listens on %v", member.Pid, connection.Laddr)
			}
		}
	}
	if t.Logf("none of %d processes listens", len(family)); len(family) < 2 {
		t.Error("WebKit's processes were not found")
	}
	if conn, err := net.Dial("tcp", inspector); err == nil {
		_ = conn.Close()
		t.Error("the inspector is open")
	}
}
