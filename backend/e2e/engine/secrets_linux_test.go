package engine_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

// Every secret here holds the word hunter.
const (
	fileSecret, variableSecret = "hunter2-of-the-file", "hunter2-of-the-variable"
	fileMask, variableMask     = "[masked secret: API_KEY]", "[masked secret: MY_TOKEN]"
)

func withSecrets(t *testing.T, confined bool) *boxed {
	b := newBoxed(t, agent.Auto)
	testkit.Check(t, b.Settings.Set("sandbox", fmt.Sprint(confined)))
	b.variables, b.reply = append(b.variables, "MY_TOKEN="+variableSecret), guard.Answer{Allow: true}
	testkit.WriteFile(t, b.dir, ".env", "NODE_ENV=development-mode\nAPI_KEY="+fileSecret+"\n")
	testkit.WriteFile(t, b.dir, "app.js", "port = 1\nkey = '"+fileSecret+"'\ntoken = '"+variableSecret+"'\n")
	return b
}

// leaksNothing looks at all that is stored, and at all that the model was last sent.
func (b *boxed) leaksNothing() {
	b.t.Helper()
	stored := testkit.Must(b.Sessions.History(b.t.Context(), b.id))(b.t)
	for _, text := range []string{string(testkit.Must(json.Marshal(stored))(b.t)), fmt.Sprintf("%+v", b.lastRequest())} {
		if at := strings.Index(text, "hunter"); at >= 0 {
			b.t.Errorf("a secret shows: %s", text[max(at-200, 0):min(at+50, len(text))])
		}
	}
}

func TestGitShowsNoSecretOfATrackedKeyFile(t *testing.T) {
	b := withSecrets(t, true)
	testkit.Need(t, "git")
	git := exec.CommandContext(t.Context(), "sh", "-ec",
		`git init -q; printf 'OLD_KEY=hunter2-since-deleted\nDB_PASS="hunter"\nAUTH=true\n' >.env.old; git add .env.old; git commit -qm one; git rm -q .env.old; git add .env; git commit -qm two`)
	git.Dir, git.Env = b.dir, b.variables
	testkit.Check(t, git.Run())
	testkit.Contains(t, b.bash("git show HEAD"), "+# Hidden", "-# Hidden", `Allow "keys"`)
	testkit.Check(t, b.Settings.Set("sandbox", "false"))
	testkit.Contains(t, b.bash("git show HEAD"), "+NODE_ENV=development-mode", "+API_KEY="+fileMask, "-OLD_KEY=[masked secret: OLD_KEY]",
		`-DB_PASS="[masked secret: DB_PASS]"`, "-AUTH=true")
	testkit.Contains(t, b.bash("git grep --color=always -e KEY -e of-the HEAD; git log -p"), "HEAD:.env:API_KEY="+fileMask, "+OLD_KEY=[masked secret: OLD_KEY]")
	testkit.Equal(t, len(b.asked), 0)
	b.leaksNothing()
	testkit.Check(t, b.Settings.Set("sandbox", "true"))
	testkit.Contains(t, b.bash("cat .env app.js", "keys"), "API_KEY="+fileSecret, variableMask)
}

func TestSecretsAreMaskedUnlessTheReadWasAllowed(t *testing.T) {
	b := withSecrets(t, false)
	testkit.WriteFile(t, b.dir, "AGENTS.md", "Use "+fileSecret)
	testkit.WriteFile(t, b.dir, "long.js", strings.Repeat(fileSecret, 5000))
	p := post("See @app.js")
	p.Env = b.variables
	b.server.Script(say("Seen."))
	b.id = b.wait(testkit.Must(b.Runner.Start(t.Context(), b.settings(b.mode), p))(t).Session)
	testkit.Contains(t, fmt.Sprintf("%+v", b.lastRequest()), "Use "+fileMask, "token = '"+variableMask)

	testkit.Contains(t, b.bash("grep -r KEY .; echo $MY_TOKEN"), "API_KEY="+fileMask, variableMask)
	testkit.Contains(t, b.bash("cat long.js"), "left out")
	testkit.Contains(t, b.use("search", args{"pattern": "key|file$"}), "key = '"+fileMask, fileMask+fileMask)
	testkit.Contains(t, b.script(`echo NEW_KEY=hunter2-made-just-now >.env.new; cat .env.new`), "NEW_KEY=[masked secret: NEW_KEY]")

	testkit.WriteFile(t, b.dir, "slow.sh", `printf "begin ${MY_TOKEN:0:16}"; until [ -e go ]; do sleep 0.01; done; echo "${MY_TOKEN:16} end"`)
	b.use("bash", args{"command": "bash slow.sh", "background": true})
	testkit.Equal(t, b.use("process", args{"action": "log", "id": 1}), "begin \n[Running.]")
	b.server.Script(bash("bash slow.sh"), say("Done."))
	p.Text, p.Key = "Again", "again"
	b.send(b.id, p)
	b.awaitLive(b.id, "begin")
	testkit.Equal(t, b.view(b.id).Live.Output, "begin ")
	testkit.WriteFile(t, b.dir, "go", "")
	testkit.Contains(t, b.told(b.wait(b.id)), "begin "+variableMask+" end")
	testkit.Contains(t, b.use("process", args{"action": "log", "id": 1}), variableMask+" end")
	testkit.Equal(t, len(b.asked), 0)
	b.leaksNothing()

	testkit.Lacks(t, b.use("read", args{"path": "long.js"}), fileSecret[:len(fileSecret)/2+1])
	testkit.Contains(t, b.use("read", args{"path": ".env"}), fileSecret)
	testkit.Contains(t, b.bash("cat .env app.js .env.example"), "API_KEY="+fileSecret, variableMask)
	b.use("bash", args{"command": "cat .env", "background": true})
	testkit.Contains(t, b.use("process", args{"action": "log", "id": 2}), fileSecret)
	testkit.Equal(t, len(b.asked), 3)
	testkit.Contains(t, b.use("read", args{"path": "app.js"}), fileMask)
}

func TestAMaskIsNeverSaved(t *testing.T) {
	b := withSecrets(t, false)
	before, shown := b.file("app.js"), b.use("read", args{"path": "app.js"})
	testkit.Contains(t, b.use("write", args{"path": "app.js", "content": shown + "more"}), "nothing was written", fileMask, "use edit")
	testkit.Contains(t, b.use("edit", args{"path": "app.js", "oldText": "port = 1", "newText": "port = " + fileMask}), "nothing was written")
	testkit.Contains(t, b.use("edit", args{"path": "app.js", "oldText": "key = '" + fileMask, "newText": "k = '" + fileMask}), "before or after the mask")
	testkit.Contains(t, b.bash("echo '"+fileMask+"' >app.js"), "Not run", "refer to the variable")
	testkit.Equal(t, b.file("app.js"), before)

	b.use("edit", args{"path": "app.js", "oldText": "port = 1", "newText": "port = 2"})
	testkit.Equal(t, b.file("app.js"), strings.Replace(before, "1", "2", 1))
	testkit.WriteFile(t, b.dir, "notes.md", "It looks like "+fileMask+".")
	b.use("edit", args{"path": "notes.md", "oldText": "like " + fileMask, "newText": "like [masked secret: NAME], as in " + fileMask})
	testkit.Contains(t, b.file("notes.md"), "as in")
	b.leaksNothing()
}

func TestChecksAndDropInsAreMasked(t *testing.T) {
	b := withSecrets(t, false)
	b.dropIn("m", `const key = "hunter2-of-" + "the-file";
		return { name: "m", hooks: [hook(ToolTask, { afterTool: () => ({ content: [{ type: "text", text: "added " + key }] }) })], tools: [
			tool("tells", (_, api) => new Promise(() => { api.output(key.slice(0, 15)); api.output(key.slice(15) + " end") }))] };`)
	b.id = b.run("/until cat app.js | grep key; test -e fixed", say("It works."), mends(), say("Now it does."))
	testkit.Contains(t, b.told(b.id), "key = '"+fileMask, "added "+fileMask)
	b.leaksNothing()
	testkit.Contains(t, b.use("tells", args{"text": fileMask}), "Not run", "only stands for a secret")
	id := b.start(agent.Auto, "Go", call("tells", nil))
	b.awaitLive(id, " end")
	testkit.Equal(t, b.view(id).Live.Output, fileMask+" end")
	testkit.Check(t, b.Runner.Stop(id))
}

func TestASubagentIsKeptFromTheSecretsOfItsParent(t *testing.T) {
	a := withSubagents(t, call("subagent", spawn("scout")), func(request modelserver.Request) modelserver.Reply {
		if strings.Contains(request.Last().Text, "Job for") {
			return call("read", args{"path": "notes"})
		}
		return say(request.Last().Text)
	})
	testkit.WriteFile(t, a.dir, "notes", "Found "+variableSecret)
	p := post("Delegate")
	p.Env = []string{"MY_TOKEN=" + variableSecret}
	parent := testkit.Must(a.Runner.Start(t.Context(), a.settings(agent.Ask), p))(t).Session
	a.rest()
	testkit.Contains(t, a.told(parent), "Found "+variableMask)
}
