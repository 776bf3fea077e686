package cli_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/rig"
)

var address = regexp.MustCompile(`session-[0-9a-f-]{36}`)

// teamwork plays every agent of a job. The lead spawns a subagent, starts a peer and sends it a second message; the peer replies once.
func teamwork(request modelserver.Request) modelserver.Reply {
	var heard, did string
	for _, m := range request.Messages {
		heard += m.Text
		for _, call := range m.Calls {
			did += call.Arguments
		}
	}
	peer := address.FindString(heard)
	switch lead := strings.HasPrefix(heard, "job"); {
	case lead && did == "":
		return modelserver.Call("subagent", object{"action": "spawn", "name": "scout", "message": "SPAWNED"}).And("team", object{"action": "start", "message": "STARTED"})
	case lead && !strings.Contains(did, "SENT"):
		return modelserver.Call("team", object{"action": "send", "to": peer, "message": "SENT"})
	case lead:
		return say("Lead rests.")
	case strings.Contains(heard, "SPAWNED"):
		return say("REPORTED")
	case strings.Contains(heard, "SENT") && did == "":
		return modelserver.Call("team", object{"action": "send", "to": peer, "message": "REPLIED"})
	}
	return say("Peer rests.")
}

func newTeamRig(t *testing.T) *rig.Rig {
	r := rig.New(t)
	r.UseModel(modelserver.Anthropic).Answer(teamwork)
	r.Must("config", "set", "team.enabled", "true")
	return r
}

// checkTeams wants three idle sessions for each job, and each of its five messages once. It returns the number of jobs.
func checkTeams(t *testing.T, r *rig.Rig) int {
	t.Helper()
	r.Must("resume")
	checkIntegrity(t, r)
	received := map[any]string{}
	rows := rig.JSON[[]object](r, "sessions", "--json")
	for _, row := range rows {
		testkit.Equal(t, row["state"], any("idle"))
		lead := row["parent"]
		if lead == nil || lead == 0.0 {
			lead = row["id"]
		}
		for _, entry := range rig.JSON[struct {
			Entries []struct{ Message message.Message }
		}](r, "export", fmt.Sprint(row["id"]), "--json").Entries {
			if m := entry.Message; m.Role == message.User {
				received[lead] += m.Text()
			} else if m.Result != nil && m.Result.IsError {
				t.Errorf("a call failed: %s", m.Text())
			}
		}
	}
	for lead, texts := range received {
		for _, word := range []string{"SPAWNED", "REPORTED", "STARTED", "SENT", "REPLIED"} {
			if count := strings.Count(texts, word); count != 1 {
				t.Errorf("the team of session %v got %s %d times", lead, word, count)
			}
		}
	}
	testkit.Equal(t, len(rows), 3*len(received))
	return len(received)
}

func TestRunWaitsForTheWholeTeam(t *testing.T) {
	r := newTeamRig(t)
	testkit.Equal(t, r.Must("run", "job"), "Lead rests.\n")
	testkit.Contains(t, r.Must("resume"), "Nothing is unfinished")
	testkit.Equal(t, checkTeams(t, r), 1)

	fails(t, r.Run("run", "--limit", "0.001", "job"), 1, "spend limit of $0.001")
	testkit.Contains(t, r.Must("sessions"), "held")
	fails(t, r.Run("run", "--limit", "lots", "job"), 2, "not a limit")
	testkit.Equal(t, r.Must("run", "--session", "4", "--limit", "none"), "Lead rests.\n")
	testkit.Lacks(t, r.Must("sessions"), "held")
}

func TestContinuingASessionGoesOnWithItsHeldSubagent(t *testing.T) {
	r := rig.New(t)
	r.UseModel(modelserver.Anthropic).Answer(func(request modelserver.Request) modelserver.Reply {
		switch lead := request.Messages[0].Text == "job"; {
		case len(request.Messages) > 1:
			return say("Finished.")
		case lead:
			return modelserver.Call("subagent", object{"action": "spawn", "name": "scout", "message": "Look around"})
		}
		costly := modelserver.Call("search", object{"pattern": "x"})
		costly.Usage = modelserver.Usage{Input: 500_000}
		return costly
	})
	fails(t, r.Run("run", "--limit", "1", "job"), 1, "spend limit of $1")
	testkit.Equal(t, r.Must("run", "--session", "1", "--limit", "none"), "Finished.\n")
	testkit.Lacks(t, r.Must("sessions"), "held")
}

// TestKillAtEachWriteOfStartAndSend has a trigger spin inside the app's own transaction, and sends SIGKILL there.
func TestKillAtEachWriteOfStartAndSend(t *testing.T) {
	r := newTeamRig(t)
	points := []string{
		"UPDATE OF started_call ON sessions WHEN new.started_call != ''",
		"INSERT ON sessions WHEN new.relation = 'linked'", "INSERT ON link_addresses", "INSERT ON link_receipts WHEN new.operation = 'start'",
		"INSERT ON inbox WHEN new.key GLOB 'link-start:*'", "INSERT ON entries WHEN new.message GLOB '*Its address is*'",
		"UPDATE ON link_addresses", "INSERT ON link_receipts WHEN new.operation = 'send'", "INSERT ON inbox WHEN new.key GLOB 'link-send:*'",
		`INSERT ON entries WHEN new.message GLOB '*"Sent."*'`,
		"INSERT ON inbox WHEN new.key GLOB 'spawn:*'", "INSERT ON entries WHEN new.message GLOB '*report will come*'",
		"INSERT ON inbox WHEN new.key GLOB 'report:*'", "UPDATE ON inbox WHEN new.key GLOB 'report:*'",
	}
	exec := func(statement string) error {
		db := testkit.Must(sql.Open("sqlite3", filepath.Join(r.Data, "sidepocket.db")+"?_busy_timeout=300"))(t)
		defer db.Close()
		_, err := db.Exec(statement)
		return err
	}
	for _, point := range points {
		testkit.Eventually(t, "the owner to end", r.Free)
		testkit.Check(t, exec(`CREATE TRIGGER spin AFTER `+point+` BEGIN SELECT count(*) FROM (WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n); END`))
		cmd, screen := begin(t, r, "run", "--json", "job")
		testkit.Eventually(t, "the write lock to be held at "+point, func() bool {
			return strings.Contains(screen.String(), "accepted") && exec(`BEGIN IMMEDIATE; COMMIT`) != nil
		})
		testkit.Equal(t, r.KillOwner(), true)
		_ = cmd.Wait() // It has lost its owner.
		testkit.Eventually(t, "the owner's lock to be freed", r.Free)
		testkit.Check(t, exec(`DROP TRIGGER spin`))
		r.Must("resume")
	}
	testkit.Equal(t, checkTeams(t, r), len(points))
}

// TestKillTeamsAtRandom is TestKillAtRandom for subagents and linked sessions.
func TestKillTeamsAtRandom(t *testing.T) {
	wanted := testkit.Must(strconv.Atoi(cmp.Or(os.Getenv("SIDEPOCKET_KILLS"), "8")))(t)
	r, random := newTeamRig(t), rand.New(rand.NewPCG(3, 4))
	// A team's job has no pause in it, so on a fast machine few kills of the whole span would come in time.
	began := time.Now()
	r.Must("run", "job")
	span := min(time.Since(began), killSpan)
	kills, acknowledged, interrupted := 0, 1, false
	for command := 0; kills < wanted; command++ {
		if command > 20*wanted {
			t.Fatalf("only %d of %d commands were cut short", kills, command)
		}
		args := []string{"run", "--json", "job"}
		if interrupted && random.IntN(4) > 0 {
			args = []string{"resume"}
		}
		output, killed := killOnce(t, r, random, span, args...)
		acknowledged += strings.Count(output, `"accepted"`)
		if interrupted = killed && strings.Contains(output, "ended in the middle of this command"); interrupted {
			kills++
			checkIntegrity(t, r)
		}
	}
	jobs := checkTeams(t, r)
	if jobs < acknowledged {
		t.Errorf("%d jobs were acknowledged, and %d are there", acknowledged, jobs)
	}
	t.Logf("%d kills, %d teams, each with its 3 sessions and 5 messages", kills, jobs)
}
