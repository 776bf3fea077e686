package cli_test

import (
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/rig"
)

func TestAKillLeavesNoSandboxProcessAndNoPlaceholder(t *testing.T) {
	r := rig.New(t)
	r.UseWholeProgram()
	r.Confine()
	testkit.WriteFile(t, r.Folder, "stubborn.sh", "trap '' TERM HUP; setsid sleep 600 & echo up >up; sleep 600")
	r.UseModel(modelserver.Anthropic).Script(modelserver.Call("bash", object{"command": "bash stubborn.sh", "background": true}).And("bash", object{"command": "sleep 600"}))
	names := func() (names []string) {
		for _, entry := range testkit.Must(os.ReadDir(r.Folder))(t) {
			names = append(names, entry.Name())
		}
		return names
	}
	cmd, _ := begin(t, r, "run", "Go")
	testkit.Eventually(t, "the command", func() bool { return slices.Contains(names(), "up") })
	testkit.Equal(t, slices.Contains(names(), ".pi"), true)

	var pids []string
	for below := []*process.Process{{Pid: int32(r.OwnerPID())}}; len(below) > 0; below = below[1:] {
		children, _ := below[0].Children()
		below, pids = append(below, children...), append(pids, strconv.Itoa(int(below[0].Pid)))
	}
	testkit.Equal(t, len(pids) >= 7, true)
	testkit.Equal(t, r.KillOwner(), true)
	_ = cmd.Wait() // It has lost its owner.
	testkit.AwaitEnded(t, pids...)
	testkit.Equal(t, names(), []string{"stubborn.sh", "up"})
}
