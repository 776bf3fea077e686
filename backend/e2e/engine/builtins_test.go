package engine_test

import (
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

var lateBuiltins = []string{"goals", "browsers", "watches", "repoWatches", "mcp"}

func TestUnusedBuiltInsAddAtMostTwoKilobytesToARequest(t *testing.T) {
	eachAPI(t, func(t *testing.T, a *app) {
		size := func() int {
			a.run("Hello", say("Hello."))
			return len(a.lastRequest().Raw)
		}
		with := size()
		for _, name := range lateBuiltins {
			testkit.Check(t, a.Extensions.Enable(t.Context(), name, false))
		}
		added := with - size()
		if t.Log(added, "bytes"); added <= 0 || added > 2000 {
			t.Errorf("they add %d bytes", added)
		}
	})
}

func TestADropInKeepsNamesThatABuiltInAlsoHas(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	a.dropIn("goals", `return defineExtension({ name: "mine", tools: [tool("browser", () => "my tool")] })`)
	a.restart()
	testkit.Equal(t, a.useTool("browser", args{}), "my tool")
	testkit.Equal(t, []bool{a.module("goals").Builtin, a.module("builtin:goals").Enabled}, []bool{false, true})

	testkit.Check(t, a.Extensions.Enable(t.Context(), "goals", false))
	a.turn(1, "/until true", say("Done."))
	testkit.Contains(t, a.noticeLines(), "has met its goal")
}
