package cli_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	_ "github.com/mattn/go-sqlite3"

	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/rig"
)

const (
	stepsPerJob = 3
	killSpan    = 200 * time.Millisecond
)

// work plays a model that needs no memory: each job is three steps of three calls, and each command or edit leaves its own mark.
func work(request modelserver.Request) modelserver.Reply {
	job, step := "", 0
	for _, m := range request.Messages {
		switch m.Role {
		case "user":
			job, step = m.Text, 0
		case "assistant":
			step++
		}
	}
	if step == stepsPerJob {
		return say(job + " done")
	}
	mark := fmt.Sprint(job, ".", step)
	return bash("echo bash."+mark+" >> commands; sleep 0.02").
		And("edit", object{"path": "edits", "oldText": "END", "newText": "edit." + mark + " END"}).
		And("read", object{"path": "small"})
}

// killOnce runs a command, and kills the data folder's owner at a random moment within span of its opening.
func killOnce(t *testing.T, r *rig.Rig, random *rand.Rand, span time.Duration, args ...string) (output string, killed bool) {
	cmd, screen := begin(t, r, args...)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait()
	}()
	for r.OwnerPID() == 0 {
		select {
		case <-ended:
			return screen.String(), false
		case <-time.After(time.Millisecond):
		}
	}
	// The delay only picks the moment; every moment must be safe.
	select {
	case <-ended:
	case <-time.After(time.Duration(random.Int64N(int64(span)))):
		killed = r.KillOwner()
		<-ended
	}
	return screen.String(), killed
}

// TestKillAtRandom sends SIGKILL 8 times, or SIDEPOCKET_KILLS times, to runs and to their recovery.
func TestKillAtRandom(t *testing.T) {
	wanted := testkit.Must(strconv.Atoi(cmp.Or(os.Getenv("SIDEPOCKET_KILLS"), "8")))(t)
	r := rig.New(t)
	r.Confine() // With no --yes, a command that lost its sandbox would be denied.
	r.UseModel(modelserver.Anthropic).Answer(work)
	testkit.WriteFile(t, r.Folder, "edits", "END")
	testkit.WriteFile(t, r.Folder, "small", "text")

	random := rand.New(rand.NewPCG(1, 2))
	var acknowledged []string
	kills, duringRecovery, interrupted, session := 0, 0, false, ""
	for job := 0; kills < wanted; job++ {
		if job > 20*wanted {
			t.Fatalf("only %d of %d commands were cut short", kills, job)
		}
		name := fmt.Sprint("job", job)
		args := []string{"run", "--json", name}
		if recovering := interrupted && random.IntN(4) > 0; recovering {
			args, name = []string{"resume", "--json"}, ""
		} else if session != "" && job%5 != 0 {
			args = append(args, "--session", session)
		}
		output, killed := killOnce(t, r, random, killSpan, args...)
		if lines := jsonLines(t, output); name != "" && len(lines) > 0 && lines[0]["type"] == "accepted" {
			acknowledged, session = append(acknowledged, name), fmt.Sprint(lines[0]["session"])
		}
		// A kill counts only when it cut work short.
		if interrupted = killed && strings.Contains(output, "ended in the middle of this command"); interrupted {
			if kills++; name == "" {
				duringRecovery++
			}
			checkIntegrity(t, r)
		}
	}
	r.Must("resume")
	checkIntegrity(t, r)

	marks := strings.Fields(file(r, "commands") + " " + file(r, "edits"))
	var asked, answered []string
	calls, unknown := 0, 0
	for _, row := range rig.JSON[[]object](r, "sessions", "--json") {
		testkit.Equal(t, row["state"], any("idle"))
		var open []message.Call
		for _, entry := range rig.JSON[struct {
			Entries []struct{ Message message.Message }
		}](r, "export", fmt.Sprint(row["id"]), "--json").Entries {
			m := entry.Message
			if m.Role == message.Tool {
				if len(open) == 0 || open[0].ID != m.Result.CallID {
					t.Fatalf("a result with no open call: %+v", m.Result)
				}
				unknown += checkEffect(t, open[0], m, marks)
				open, calls = open[1:], calls+1
				continue
			}
			testkit.Equal(t, len(open), 0)
			if open = m.Calls(); m.Role == message.User {
				asked = append(asked, m.Text())
			} else if job, done := strings.CutSuffix(m.Text(), " done"); done {
				answered = append(answered, job)
			}
		}
		testkit.Equal(t, len(open), 0)
	}
	testkit.Equal(t, answered, asked)
	testkit.Equal(t, calls, len(asked)*stepsPerJob*3)
	testkit.Equal(t, len(slices.Compact(slices.Sorted(slices.Values(asked)))), len(asked))
	for _, job := range acknowledged {
		if !slices.Contains(asked, job) {
			t.Errorf("%s was acknowledged and is lost", job)
		}
	}
	t.Logf("%d kills (%d during recovery), %d acknowledged messages, %d calls, %d with an unknown outcome", kills, duringRecovery, len(acknowledged), calls, unknown)
}

// checkEffect wants a call's mark exactly once, or at most once when its outcome is unknown, which it then counts.
func checkEffect(t *testing.T, call message.Call, result message.Message, marks []string) (unknown int) {
	times := 0
	for _, mark := range marks {
		if strings.Contains(call.Arguments, mark+" ") && mark != "END" {
			times++
		}
	}
	switch {
	case call.Name == "read":
		testkit.Equal(t, result.Text(), "text")
	case strings.Contains(result.Text(), "outcome is unknown") && times <= 1:
		return 1
	case result.Result.IsError || times != 1:
		t.Errorf("%s had its effect %d times, and the result %q", call.Arguments, times, result.Text())
	}
	return 0
}

// checkIntegrity looks at a copy, so that the next owner finds the files as the kill left them.
func checkIntegrity(t *testing.T, r *rig.Rig) {
	testkit.Eventually(t, "the owner's lock to be freed", r.Free)
	copied := t.TempDir()
	for _, name := range []string{"sidepocket.db", "sidepocket.db-wal", "sidepocket.db-journal"} {
		if data, err := os.ReadFile(filepath.Join(r.Data, name)); err == nil {
			testkit.WriteFile(t, copied, name, string(data))
		}
	}
	db := testkit.Must(sql.Open("sqlite3", filepath.Join(copied, "sidepocket.db")))(t)
	defer db.Close()
	var verdict string
	testkit.Check(t, db.QueryRow(`PRAGMA integrity_check`).Scan(&verdict))
	testkit.Equal(t, verdict, "ok")
	testkit.Check(t, os.RemoveAll(copied))
}
