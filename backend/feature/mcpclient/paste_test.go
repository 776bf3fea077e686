package mcpclient

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/testkit"
)

func configsIn(block string) ([]Config, error) {
	candidates, err := (&Service{Options: Options{Base: deps.Base{Getenv: func(string) string { return "" }}}}).Review(block, Origin{})
	return lists.Map(candidates, func(each Candidate) Config { return each.config }), err
}

func TestEveryWayToWriteABlock(t *testing.T) {
	const server = `"notes": {"command": "npx", "args": ["-y", "notes", 8080], "env": {"DEBUG": true}}`
	want := []Config{{Name: "notes", Command: "npx", Args: []string{"-y", "notes", "8080"}, Env: []Pair{{Name: "DEBUG", Value: "true"}}}}
	for _, block := range []string{
		`{"globalShortcut": "", "preferences": {"a": 1}, "mcpServers": {` + server + `}}`,
		`{"inputs": [], "servers": {` + server + `}}`,
		`{"editor.fontSize": 12, "mcp": {"servers": {` + server + `}}}`,
		`"MCPServers": {` + server + `,},`,
		`{` + server + `}`,
		"// Mine\r\n" + server + " // The end",
		"\uFEFF```json\r\n{\r\n\u00a0\u00a0/* Notes */ " + server + "}\r\n```\r\n",
		"Add this to your settings:\n  ```json title=\"mcp.json\"\n  " + server + "\n  ```\nThen restart.",
		`{"notes": {"enabled": true, "type": "stdio", "Command": " npx -y notes 8080 ", "args": null, "env": {"DEBUG": "true"}}}`,
	} {
		testkit.Equal(t, testkit.Must(configsIn(block))(t), want)
	}
	testkit.Equal(t, testkit.Must(configsIn(`"a/b": {"serverUrl": "https://example.com/mcp", "headers": {"X-Key": "k\u00a0k\n"}, "disabled": true}, "servers": {"command": "/my tools/run", "enabled": false}`))(t),
		[]Config{{Name: "a-b", URL: "https://example.com/mcp", Headers: []Pair{{Name: "X-Key", Value: "k k"}}, Disabled: true}, {Name: "servers", Command: "/my tools/run", Disabled: true}})
}

func TestABadBlockIsExplainedWithoutItsSecrets(t *testing.T) {
	for block, want := range map[string]string{
		" ":                                             "holds no MCP server",
		`{"mcpServers": {}}`:                            "holds no MCP server",
		`{"command": "npx"}`:                            "has no name",
		`"a": {"command": "sesame`:                      "Copy the whole block",
		"{\n\"a\": sesame}":                             "line 2",
		`{"a": {“command”}}`:                            "invalid character '“'",
		"https://a/sesame":                              "a command or an address",
		"claude mcp add a -- sesame":                    "a command or an address",
		"Add:\n```\n{sesame}\n```":                      "line 3",
		`{"servers":{"a":1}}`:                           "not written as expected",
		`"a": {"command": "x", "args": "sesame"}`:       "args as a list",
		`"a": {"command": "x", "url": "http://sesame"}`: "either a command or a URL",
		`"a": {"url": "ftp://sesame"}`:                  "starting with https://",
		`"a": {"url": "http://a", "headers": {"Key: sesame": ""}}`:        "header number 1",
		`"a": {"url": "http://a", "headersHelper": "sesame"}`:             "is not run",
		`"a": {"command": "x", "env": {"KEY=sesame": ""}}`:                "variable number 1",
		`"a": {"url": "http://a", "oauth": {"callbackPort": "sesame"}}`:   "callback port",
		`"a": {"command": "x", "envFile": ".env"}`:                        "envFile",
		`"a": {"command": "KEY=sesame npx x"}`:                            "starts with a variable",
		`"a": {"command": "x 'sesame seed'"}`:                             "quotes",
		`"a": {"command": "` + strings.Repeat("x", maxConfigBytes) + `"}`: "32 KB",
		strings.Repeat("[", 1000):                                         "levels deep",
		strings.Repeat(" ", maxPasteBytes+1):                              "1 MB",
	} {
		_, err := configsIn(block)
		testkit.Fault(t, err, fault.Invalid, want)
		testkit.Lacks(t, err.Error(), "sesame")
	}
}

func TestPastedValuesArriveExactly(t *testing.T) {
	testkit.Property(t, func(r *rapid.T) {
		value := strings.ReplaceAll(rapid.String().Draw(r, "value"), "\x00", "")
		encoded, _ := json.MarshalIndent(node{"mcpServers": node{"a": node{"command": "x", "args": []string{value}, "env": node{"V": value}}}}, "", "\t")
		testkit.Equal(t, testkit.Must(configsIn(string(encoded)))(t), []Config{{Name: "a", Command: "x", Args: []string{value}, Env: []Pair{{Name: "V", Value: value}}}})

		if _, err := configsIn(string(encoded[:rapid.IntRange(0, len(encoded)-1).Draw(r, "cut")])); fault.KindOf(err) != fault.Invalid {
			r.Fatalf("a block that was cut short gave %v", err)
		}
	})
}

func TestWhatIsHidden(t *testing.T) {
	s := secretsOf(Config{
		URL:     "https://kim:in-the-url@example.com/s/a1b2c3d4e5f6a7b8c9d0e1/mcp?api_key=in%2Fthe+query&team=readers",
		Args:    []string{"--token", "after-a-flag", "--password=in-a-flag", "Authorization: Bearer in-a-header", "postgres://kim:in-a-dsn@db/x", "/home/kim/notes"},
		Env:     []Pair{{Name: "API_KEY", Value: `with"quote`}, {Name: "SITE", Value: "https://example.org"}, {Name: "DEBUG", Value: "1"}},
		Headers: []Pair{{Name: "Authorization", Value: "Bearer the-bearer"}},
	})
	for _, secret := range []string{
		"in-the-url", "a1b2c3d4e5f6a7b8c9d0e1", "in/the query", "in%2Fthe+query", "after-a-flag", "in-a-flag", "in-a-header", "in-a-dsn", `with"quote`, `with\"quote`, "the-bearer",
	} {
		testkit.Equal(t, s.hideLikely("<"+secret+">"), "<[hidden]>")
	}
	const harmless = "https://example.org readers /home/kim/notes 1"
	testkit.Equal(t, []string{s.hideLikely(harmless), s.hideAll(harmless)}, []string{harmless, "[hidden] [hidden] /home/kim/notes 1"})
}

func TestArgumentsTypedAfterAPathAreNeitherStoredNorShown(t *testing.T) {
	spaced := testkit.WriteFile(t, t.TempDir(), "my tools/run", "")
	for command, want := range map[string]string{
		"/bin/serve https://example.com/sesame": "serve",
		"/bin/serve postgres://kim:sesame@db":   "serve",
		"/bin/serve --token sesame":             "serve",
		spaced:                                  "run",
	} {
		testkit.Equal(t, Config{Command: command}.place(), want)
	}
	const command = "/bin/serve --token sesame"
	testkit.Equal(t, secretsOf(Config{Command: command}).hideAll(command+": not found"), "/bin/serve --token [hidden]: not found")
}
