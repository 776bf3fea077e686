package mcpclient

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/testkit"
)

func TestPlaceholdersAreExpandedOrAskedFor(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.env["TOKEN"], r.env["REGION"] = "from-the-shell", "north"
	const block = `{"inputs": [{"id": "pin", "description": "Your PIN", "password": true}, {"id": "port", "default": 80}], "servers": {"a": {
		"command": "${userHome}${/}run", "cwd": "${workspaceFolder}", "disabled": true,
		"args": ["${TOKEN}", "${env:REGION}", "${REGION:-south}", "${UNSET:-x y}${UNSET:-}", "${input:port}", "Key:${HEADER}", "${1} $TOKEN ${X%y}"],
		"env": {"TOKEN": "${TOKEN}", "HEADER": "Bearer ${input:pin}", "OTHER": "${env:MISSING}"}}}}`
	testkit.Equal(t, testkit.Must(r.Review(block, Origin{}))(t)[0].Needs, []Need{
		{Name: "TOKEN", Known: true}, {Name: "REGION", Known: true}, {Name: "input:port", Known: true},
		{Name: workspaceFolder}, {Name: "input:pin", About: "Your PIN", Secret: true}, {Name: "MISSING"},
	})
	answers := map[string]string{workspaceFolder: "~/work", "input:pin": " 471147 "}
	testkit.Fault(t, r.Import(ctx, block, answers), fault.Invalid, "${MISSING}")
	answers["MISSING"] = "${TOKEN}"
	testkit.Check(t, r.Import(ctx, block, answers))

	// The values outlast the environment, and an edit, whose form is not given them.
	clear(answers)
	delete(r.env, "TOKEN")
	form := testkit.Must(r.Config(ctx, 1))(t)
	testkit.Lacks(t, encode(form), "from-the-shell", "471147")
	testkit.Check(t, r.Edit(ctx, 1, form))
	running := testkit.Must(r.running(ctx, r.servers[0].account))(t)
	testkit.Equal(t, []string{running.Command, running.Dir}, []string{filepath.Join(r.env["HOME"], "run"), filepath.Join(r.env["HOME"], "work")})
	testkit.Equal(t, running.Args, []string{"from-the-shell", "north", "north", "x y", "80", "Key:${HEADER}", "${1} $TOKEN ${X%y}"})
	testkit.Equal(t, running.Env, []Pair{{Name: "HEADER", Value: "Bearer 471147"}, {Name: "OTHER", Value: "${TOKEN}"}, {Name: "TOKEN", Value: "from-the-shell"}})
	testkit.Equal(t, secretsOf(running).hideLikely("471147 from-the-shell "+running.Dir), "[hidden] [hidden] "+running.Dir)

	r.env["HOST"], r.env["BAD"] = "https://example.com", "a\nb"
	testkit.Check(t, r.Import(ctx, `"b": {"url": "${HOST}/mcp", "disabled": true, "auth": {"CLIENT_ID": "${REGION}", "scopes": ["x", "y"]}}`, nil))
	running = testkit.Must(r.running(ctx, r.servers[1].account))(t)
	testkit.Equal(t, []any{r.servers[1].place, running.Client}, []any{"example.com", Client{ID: "north", Scopes: "x y"}})
	testkit.Fault(t, r.Import(ctx, `"c": {"url": "${HOST}", "headers": {"Key": "${BAD}"}}`, nil), fault.Invalid, "header number 1")
}

func TestNoPlaceholderIsSentAsItIsOrFilledUnseen(t *testing.T) {
	r := newRig(t)
	r.env["TOKEN"] = "the-apps-own"
	candidates := testkit.Must(r.Review(`"a": {"command": "x", "disabled": true, "args": ["${TOKEN:-none}", "${input:API key}", "${user_config.key}", "${workspaceFolder:-.}"]}`,
		Origin{Getenv: func(string) string { return "" }}))(t)
	testkit.Check(t, r.Adopt(t.Context(), candidates, map[string]string{"input:API key": "1", "user_config.key": "2"}))
	testkit.Equal(t, testkit.Must(r.running(t.Context(), r.servers[0].account))(t).Args, []string{"none", "1", "2", "."})
}

func TestAValueArrivesExactly(t *testing.T) {
	testkit.Property(t, func(r *rapid.T) {
		value := rapid.OneOf(rapid.StringN(1, 40, -1), rapid.SampledFrom([]string{"${V}", "$1", `a b"c`})).Draw(r, "value")
		config, missing := Config{Args: []string{"<${V}|${env:V}|${V:-no}>"}}.filled(func(string) string { return value })
		testkit.Equal(t, []any{config.expanded().Args[0], len(missing)}, []any{"<" + value + "|" + value + "|" + value + ">", 0})
	})
}

func TestOtherAppsServersAreShownBeforeTheyRun(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	home, shop, blog := r.env["HOME"], testkit.Must(filepath.EvalSymlinks(t.TempDir()))(t), t.TempDir()
	const files = `"files": {"command": "npx", "args": ["mcp-server-files-v2-extra", "--token", "sesame-sesame", "a\nb"], "env": {"API_KEY": "sesame", "NODE_OPTIONS": "-r x"}}`
	desktop := r.claudeDesktopFiles(home)[0]
	testkit.WriteFile(t, filepath.Dir(desktop), filepath.Base(desktop), "\uFEFF{\"mcpServers\": {\r\n// Mine\r\n"+files+",}}")
	testkit.WriteFile(t, home, ".claude.json", fmt.Sprintf(`{"history": %q, "oauthAccount": {"url": "x"}, "mcpServers": {"web": {"type": "sse", "url": "https://example.com/sse?key=sesame-sesame"}},
		"projects": {%q: {"mcpServers": {"db": {"command": "./db", "disabled": true}}}, "/gone": {"mcpServers": {"old": {"command": "x"}}}}}`, strings.Repeat("[", 200), shop))
	testkit.WriteFile(t, home, ".cursor/mcp.json", `{"mcpServers": {`+files+`, "odd": {"args": 1}}}`)
	testkit.WriteFile(t, shop, ".mcp.json", `{"mcpServers": {`)
	const lint = `{"mcpServers": {"lint": {"command": "lint", "args": ["${workspaceFolder}", "${KEY}"]}}}`
	testkit.WriteFile(t, blog, ".cursor/mcp.json", lint)

	found := r.Discover([]string{blog})
	testkit.Equal(t, lists.Map(found.Servers, func(each Candidate) string { return each.App + ": " + each.Runs }), []string{
		"Claude Desktop: npx mcp-server-files-v2-extra --token [hidden] a\\nb\nAPI_KEY: [hidden]\nNODE_OPTIONS: -r x",
		"Claude Code: https://example.com/sse?key=[hidden]", "Cursor: ", "Claude Code: ./db", "Cursor: lint " + blog + " ${KEY}",
	})
	testkit.Contains(t, fmt.Sprint(found.Problems, found.Servers[2].Problem), ".mcp.json, line", "not written as expected")
	testkit.Lacks(t, encode(found), "sesame")
	testkit.Equal(t, len(r.List().Servers), 0)

	testkit.WriteFile(t, blog, ".cursor/mcp.json", strings.Replace(lint, `"command": "lint"`, `"command": "other"`, 1))
	testkit.Fault(t, r.AdoptFound(ctx, []string{blog}, []string{found.Servers[4].Key}, nil), fault.Invalid, "has changed")
	testkit.Check(t, r.AdoptFound(ctx, nil, []string{found.Servers[3].Key}, nil))
	testkit.Equal(t, testkit.Must(r.Config(ctx, 1))(t).Dir, shop)
	testkit.Contains(t, r.Discover(nil).Servers[3].Problem, "is here already")
}
