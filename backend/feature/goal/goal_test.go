package goal

import (
	"context"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/tools/sandbox"
	"sidepocket/backend/feature/tools/shell"
	"sidepocket/backend/testkit"
)

// run is a session whose owner has just sent /until. It counts what it puts to the gate.
type run struct {
	agent.Run
	session agent.Session
	history []message.Message
	asked   int
}

func (r *run) Session() agent.Session     { return r.session }
func (r *run) History() []message.Message { return r.history }
func (r *run) Admit(context.Context, message.Call, agent.Effect) (agent.Admission, error) {
	r.asked++
	return agent.Admission{}, nil
}

func begin(t *testing.T) (*Service, *run) {
	base := testkit.NewBase(t)
	testkit.Check(t, base.DB.Exec(`INSERT INTO sessions (id, kind, title, folder, phone, model, thinking, mode, created_at, updated_at) VALUES (1, '', '', '', '', '', '', '', 0, 0)`))
	off := sandbox.New(sandbox.Options{Settings: base.Settings})
	testkit.Check(t, base.Settings.Set("sandbox", "false"))
	s := &Service{Base: base.Base, Shell: shell.New(nil, nil, nil, off, nil)}
	r := &run{session: agent.Session{ID: 1, Turn: 1, Kind: kinds.Folder, Mode: agent.Auto, Trusted: true}}
	r.history = []message.Message{*testkit.Must(s.commands(r.session)[0].Run(t.Context(), "make test"))(t).Post}
	testkit.Check(t, s.beforeStep(t.Context(), r))
	return s, r
}

func stored(t *testing.T, s *Service) Goal { return testkit.Must(s.Get(t.Context(), 1))(t) }

func TestTheGateIsAskedAgainOnlyForWorkWithFewerRights(t *testing.T) {
	s, r := begin(t)
	g := stored(t, s)
	admit := func() int {
		testkit.Must(s.admit(t.Context(), r, &g))(t)
		return r.asked
	}
	testkit.Equal(t, admit(), 1)
	r.session.Mode = agent.Ask
	testkit.Equal(t, [2]int{admit(), admit()}, [2]int{2, 2})
	r.session.Mode = agent.Auto
	testkit.Equal(t, admit(), 2)
	r.session.Trusted = false
	testkit.Equal(t, [2]int{admit(), admit()}, [2]int{3, 4})
}

func TestAnInterruptedCheckCountsOnceHoweverOftenItIsRecovered(t *testing.T) {
	s, r := begin(t)
	interrupt := func() {
		g := stored(t, s)
		g.State = Checking
		testkit.Check(t, s.save(g))
	}
	interrupt()
	for range 2 {
		testkit.Contains(t, testkit.Must(s.verify(t.Context(), r))(t).Text(), "Check 1 of 5", "outcome is unknown")
	}
	var err error
	for range MostChecks - 1 {
		testkit.Check(t, err)
		interrupt()
		_, err = s.verify(t.Context(), r)
	}
	testkit.Fault(t, err, fault.Failed, "still fails after 5 checks")
}

func TestACheckThatEndsLateDoesNotBringBackAClearedGoal(t *testing.T) {
	s, r := begin(t)
	g := stored(t, s)
	testkit.Check(t, s.Clear(1))
	testkit.Check(t, s.conclude(g, r.session, false, "It failed."))
	testkit.Check(t, s.beforeStep(t.Context(), r))
	testkit.Equal(t, stored(t, s).State, Cleared)
}
