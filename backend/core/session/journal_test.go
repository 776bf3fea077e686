package session

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
)

func newRunner(t testing.TB) *Runner {
	base := testkit.NewBase(t)
	s := NewRunner(&Store{Options: Options{Base: base.Base, Gate: &guard.Gate{}, Registry: &agent.Registry{}}}, nil, nil, nil)
	t.Cleanup(s.Close)
	return s
}

func TestAnEnvironmentGoesWithAMessageThatBeginsNoRun(t *testing.T) {
	s := newRunner(t)
	testkit.Check(t, s.DB.Write(func(tx *sql.Tx) error {
		_, err := insertSession(tx, Session{}, 0)
		return err
	}))
	for _, key := range []string{"taken back", "steers", "waits"} {
		testkit.Check(t, s.DB.Write(func(tx *sql.Tx) error {
			return s.enqueue(tx, 1, Post{Key: key, Sender: agent.Owner, MaxMode: agent.Auto, Steer: key == "steers", Env: []string{"TOKEN=secret"}}, new(message.New(message.User, key)))
		}))
	}
	testkit.Check(t, s.Unqueue(1, 1))
	testkit.Check(t, testkit.Must(s.openJournal(1, &liveState{runner: s}))(t).TakeSteers())
	var kept []any
	for key := range s.environments.Range {
		kept = append(kept, key)
	}
	testkit.Equal(t, kept, []any{"waits"})
}

func TestAnEnvironmentGoesWhenStopHoldsItsMessage(t *testing.T) {
	s := newRunner(t)
	for _, key := range []string{"stopped", "waits"} {
		testkit.Check(t, s.DB.Write(func(tx *sql.Tx) error {
			id, err := insertSession(tx, Session{}, 0)
			return cmp.Or(err, s.enqueue(tx, id, Post{Key: key, Sender: agent.Owner, MaxMode: agent.Auto, Env: []string{"TOKEN=secret"}}, nil))
		}))
	}
	testkit.Check(t, errors.Join(s.Stop(1), s.Wait(t.Context(), 1)))
	var kept []any
	for key := range s.environments.Range {
		kept = append(kept, key)
	}
	testkit.Equal(t, kept, []any{"waits"})
}

// BenchmarkStoreStep makes every write of one step: spend, reply, the call's start and its result.
func BenchmarkStoreStep(b *testing.B) {
	text := strings.Repeat("some words of output ", 20)
	for _, messages := range []int{100, 10_000} {
		b.Run(fmt.Sprint(messages, "-messages"), func(b *testing.B) {
			s := newRunner(b)
			testkit.Check(b, s.DB.Write(func(tx *sql.Tx) error {
				id, err := insertSession(tx, Session{}, 0)
				for i := 0; i < messages && err == nil; i++ {
					_, err = addEntry(tx, id, message.New(message.User, text), 0)
				}
				return err
			}))
			j := testkit.Must(s.openJournal(1, &liveState{runner: s}))(b)
			result := message.New(message.Tool, text)
			result.Result = &message.Result{CallID: "call"}
			b.ReportAllocs()
			for b.Loop() {
				testkit.Check(b, j.TakeSteers())
				testkit.Check(b, j.Spend(agent.ModelInfo{}, agent.Usage{Input: 1}))
				testkit.Check(b, j.Append(message.New(message.Assistant, text)))
				testkit.Check(b, j.StartCall("call"))
				testkit.Check(b, j.Append(result))
			}
		})
	}
}

func TestARunThatEndsDuringAReadingIsNotInterrupted(t *testing.T) {
	s := newRunner(t)
	testkit.Check(t, s.DB.Write(func(tx *sql.Tx) error {
		_, err := insertSession(tx, Session{}, 0)
		return err
	}))
	testkit.Check(t, s.DB.Exec(`UPDATE sessions SET running = 1`))
	s.workers.of[1] = &worker{}
	scan := s.sessions.sessionScanner()
	row := s.DB.QueryRowContext(t.Context(), selectSession)
	delete(s.workers.of, 1)
	testkit.Equal(t, []State{testkit.Must(scan(row))(t).State, testkit.Must(s.sessions.Get(t.Context(), 1))(t).State}, []State{Working, Interrupted})
}
