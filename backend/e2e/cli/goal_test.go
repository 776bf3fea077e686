package cli_test

import (
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/rig"
)

func TestUntilDecidesTheExitStatusAndTellsOfEachFailedCheck(t *testing.T) {
	r := rig.New(t)
	server := r.UseModel(modelserver.Anthropic)
	const until = "/until touch checked; echo Broken; test -e fixed"
	fails(t, r.Run("run", until), 1, "was not allowed", "--yes")
	testkit.Equal(t, len(server.Requests()), 0)

	server.Script(say("1"), say("2"), say("3"), say("4"), say("5"))
	fails(t, r.Run("run", "--yes", until), 1, "Check 4 of 5 failed", "Exit status 1", "still fails after 5 checks")

	server.Script(say("Done?"), bash("touch fixed"), say("Done."))
	output := r.Must("run", "--yes", "--json", until)
	lines := jsonLines(t, output)
	last := lines[len(lines)-1]
	testkit.Equal(t, []any{last["type"], last["ok"], last["text"], strings.Count(output, "Check 1 of 5 failed")}, []any{"result", true, "Done.", 1})
}
