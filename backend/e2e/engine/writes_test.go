package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

// addFuse lets failWrite reach every table.
func (a *app) addFuse() {
	tables := testkit.Must(store.All(a.t.Context(), a.DB, func(row store.Row) (name string, err error) {
		err = row.Scan(&name)
		return name, err
	}, `SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%' AND name != 'notices'`))(a.t)
	statements := `CREATE TABLE fuse (writes INTEGER);`
	for _, table := range tables {
		for _, change := range []string{"INSERT", "UPDATE", "DELETE"} {
			statements += fmt.Sprintf(`CREATE TRIGGER fuse_%[1]s_%[2]s BEFORE %[2]s ON %[1]s BEGIN
				SELECT RAISE(ABORT, 'no space') FROM fuse WHERE total_changes() >= writes; END;`, table, change)
		}
	}
	testkit.Check(a.t, a.DB.Exec(statements))
}

// failWrite makes SQLite itself refuse every change from the one after the given number on, as a full disk does.
// The connection's count is used, since a rollback would turn back one in a table.
func (a *app) failWrite(after int) {
	testkit.Check(a.t, a.DB.Exec(`INSERT INTO fuse VALUES (total_changes() + 1 + ?)`, after))
}

func TestAFailedWriteStartsNoUnrecordedTool(t *testing.T) {
	steps := []string{"one", "two", "three"}
	effect := func(step string) args { return args{"command": "echo " + step + " >> ran"} }
	shared := newApp(t, modelserver.Anthropic)
	shared.server.Answer(func(r modelserver.Request) modelserver.Reply {
		switch strings.Count(string(r.Raw), `"tool_result"`) {
		case 0:
			return call("bash", effect(steps[0])).And("bash", effect(steps[1]))
		case 2:
			return call("bash", effect(steps[2]))
		}
		return say("Done.")
	})
	shared.addFuse()
	finished := false
	for writes := 0; !finished && !t.Failed(); writes++ {
		t.Run(fmt.Sprint(writes), func(t *testing.T) {
			a := *shared
			a.t, a.dir = t, filepath.Join(a.home, fmt.Sprint(writes))
			testkit.Check(t, os.Mkdir(a.dir, 0o755))
			testkit.Check(t, a.DB.Exec(`DELETE FROM fuse; DELETE FROM notices`))
			asked := len(a.server.Requests())
			a.failWrite(writes)
			receipt, err := a.Runner.Start(t.Context(), a.settings(agent.Auto), post("Go"))
			if err != nil {
				testkit.Contains(t, err.Error(), "cannot be used")
				testkit.Equal(t, len(a.server.Requests()), asked)
				return
			}
			id := a.wait(receipt.Session)
			if finished = a.get(id).State == session.Idle; !finished {
				testkit.Contains(t, testkit.Must(a.Notices.List(t.Context()))(t)[0].Message, "cannot be used")
			}
			testkit.Equal(t, strings.Fields(a.file("ran")), steps[:a.begunCalls(id)])

			testkit.Check(t, a.DB.Exec(`DELETE FROM fuse`))
			testkit.Check(t, a.Runner.Continue(t.Context(), id))
			testkit.Equal(t, a.last(a.wait(id)), "assistant: Done.")
			testkit.Equal(t, strings.Fields(a.file("ran")), steps)
			testkit.Equal(t, a.begunCalls(id), len(steps))
		})
	}
}

// begunCalls counts the calls that the database knows to have begun.
func (a *app) begunCalls(id int64) (begun int) {
	testkit.Check(a.t, a.DB.QueryRowContext(a.t.Context(), `SELECT started_call != '' FROM sessions WHERE id = ?`, id).Scan(&begun))
	for _, entry := range a.view(id).Page.Entries {
		if entry.Message.Role == message.Tool {
			begun++
		}
	}
	return begun
}

func TestOnlyAReplaySafeCallRunsAgain(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	testkit.WriteFile(t, a.dir, "a.txt", "content")
	for _, c := range []struct {
		step modelserver.Reply
		want string
	}{{call("read", args{"path": "a.txt"}), "tool: content"}, {bash("echo x >> ran"), "its outcome is unknown"}} {
		// The result cannot be stored, which leaves the database as a crash in mid-call does.
		testkit.Check(t, a.DB.Exec(`CREATE TRIGGER crash BEFORE INSERT ON entries WHEN new.message ->> 'role' = 'tool' BEGIN SELECT RAISE(ABORT, 'crash'); END`))
		id := a.run("Go", c.step, say("Done."))
		testkit.Check(t, a.DB.Exec(`DROP TRIGGER crash`))
		a.restart()
		testkit.Equal(t, a.recover(), []int64{id})
		testkit.Contains(t, a.transcript(a.wait(id))[2], c.want)
	}
	testkit.Equal(t, a.file("ran"), "x\n")
}
