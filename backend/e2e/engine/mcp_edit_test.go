package engine_test

import (
	"encoding/json"
	"slices"
	"testing"

	"sidepocket/backend/feature/mcpclient"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

// keptConfig is the only server's entry in the keychain.
func (a *mcpApp) keptConfig() (config mcpclient.Config) {
	a.keys.Range(func(_, secret any) bool {
		testkit.Check(a.t, json.Unmarshal([]byte(secret.(string)), &config))
		return true
	})
	return config
}

func TestEditingAnMCPServerChangesOnlyWhatWasTouched(t *testing.T) {
	a := newMCPApp(t, modelserver.Anthropic)
	want := mcpclient.Config{
		Name: "notes", Command: "node", Args: []string{"", " ", " a\nb "},
		Env: []mcpclient.Pair{{Name: "A", Value: " two\nlines "}, {Name: "B", Value: mcpSecret}, {Name: "EMPTY"}},
	}
	added := want
	added.Disabled = true
	id := a.add(added).ID
	edit := func(change func(form *mcpclient.Config)) {
		t.Helper()
		form := testkit.Must(a.MCP.Config(t.Context(), id))(t)
		change(&form)
		testkit.Check(t, a.MCP.Edit(t.Context(), id, form))
		change(&want)
		want.Values = []mcpclient.Pair{} // Only a server from before placeholders has no list.
		testkit.Equal(t, a.keptConfig(), want)
	}
	edit(func(c *mcpclient.Config) { c.Name = "diary" })
	edit(func(c *mcpclient.Config) { c.Env[1].Name = "TOKEN" })
	edit(func(c *mcpclient.Config) { c.Env[0].Name, c.Env[1].Name = c.Env[1].Name, c.Env[0].Name })
	edit(func(c *mcpclient.Config) { c.Env = slices.Delete(c.Env, 0, 1) })
	edit(func(c *mcpclient.Config) { c.Env[1].Value = "full" })

	// Rows that were typed afresh.
	form := want
	form.Env = []mcpclient.Pair{{Name: "A"}, {}, {Name: "EMPTY "}}
	testkit.Check(t, a.MCP.Edit(t.Context(), id, form))
	testkit.Equal(t, a.keptConfig(), want)

	edit(func(c *mcpclient.Config) {
		*c = mcpclient.Config{Name: "diary", URL: "http://127.0.0.1:1/mcp", Headers: []mcpclient.Pair{{Name: "X-Key", Value: mcpSecret}}}
	})
	edit(func(c *mcpclient.Config) { c.Headers[0].Name = "X-Api-Key" })
	testkit.Equal(t, a.listed("diary").Enabled, false)
}
