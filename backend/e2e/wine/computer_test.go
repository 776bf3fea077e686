//go:build wine

// Package wine_test installs the Windows build under Wine and uses its command line. `make test-windows` runs it.
// The scripted model and the test phone run on Linux, and are reached over loopback.
package wine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/rig"
)

type object = map[string]any

var drive = filepath.Join(os.Getenv("WINEPREFIX"), "drive_c")

// onDrive spells a path below drive as Windows does.
func onDrive(path string) string {
	return "C:" + strings.ReplaceAll(strings.TrimPrefix(path, drive), "/", `\`)
}

// wine runs a Windows program, and returns what it printed, whether or not it succeeded.
func wine(args ...string) string {
	output, _ := exec.Command("wine", args...).CombinedOutput()
	return strings.TrimSpace(string(output))
}

// computer is a rig whose program is the installed one, and whose folders are on C: and awkwardly named.
type computer struct {
	*rig.Rig
	t     *testing.T
	model *modelserver.Server
}

func newComputer(t *testing.T, program string) *computer {
	testkit.Serial(t) // They share the credential store.
	c := &computer{Rig: rig.New(t), t: t}
	launcher := testkit.WriteFile(t, c.Home, "sidepocket", "#!/bin/sh\nexec wine \"$PROGRAM\" \"$@\"\n")
	testkit.Check(t, os.Chmod(launcher, 0o755))
	c.UseProgram(launcher)
	c.Home = testkit.Must(os.MkdirTemp(drive, "Zoë's files #"))(t)
	c.Data, c.Folder = filepath.Join(c.Home, "data"), filepath.Join(c.Home, "project")
	testkit.Check(t, os.Mkdir(c.Folder, 0o755))
	c.Setenv("PROGRAM="+program, "PATH="+os.Getenv("PATH"), "PI_POCKET_DIR="+onDrive(c.Data))
	c.Setenv(slices.DeleteFunc(os.Environ(), func(pair string) bool { return !strings.HasPrefix(pair, "WINE") })...)
	c.model = c.UseModel(modelserver.Anthropic)
	t.Cleanup(func() {
		testkit.Eventually(t, "the owner to end", func() bool { return c.owners() == nil })
		testkit.Check(t, os.RemoveAll(c.Home))
	})
	return c
}

// owners finds the processes that were started to serve this computer's data folder.
func (c *computer) owners() (found []*process.Process) {
	for _, each := range testkit.Must(process.Processes())(c.t) {
		if line, _ := each.Cmdline(); strings.Contains(line, onDrive(c.Data)) { // One that has ended has none.
			found = append(found, each)
		}
	}
	return found
}

// results has the model make these calls in turn in a new session, and returns what it was told of each.
func (c *computer) results(calls ...modelserver.Reply) (told []string) {
	c.t.Helper()
	c.model.Forget()
	c.model.Script(append(calls, modelserver.Say("Done."))...)
	testkit.Equal(c.t, c.Must("run", "--mode", "auto", "Go"), "Done.\n")
	for _, request := range c.model.Requests()[1:] {
		told = append(told, request.Last().Text)
	}
	return told
}

func (c *computer) file(name string) string {
	data, _ := os.ReadFile(filepath.Join(c.Folder, name)) // A missing one is empty.
	return string(data)
}
