package guard_test

import (
	"context"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
)

// asker puts effects to a gate, in one folder. Nothing is run.
type asker struct {
	*guard.Gate
	t   *testing.T
	dir string
}

func newAsker(t *testing.T) asker {
	t.Parallel()
	base := testkit.NewBase(t)
	return asker{&guard.Gate{DB: base.DB, Events: base.Events, Notices: base.Notices, Clock: base.Clock, Registry: &agent.Registry{}}, t, t.TempDir()}
}

func (a asker) session() agent.Session {
	return agent.Session{Folder: a.dir, Mode: agent.Ask, Requester: agent.Owner, Trusted: true}
}

func (a asker) asks(effect agent.Effect) bool {
	ctx, giveUp := context.WithCancel(a.t.Context())
	defer giveUp()
	_, err := a.Admit(ctx, a.session(), message.Call{}, effect, giveUp)
	return err != nil
}

func (a asker) raise(effect agent.Effect) (guard.Approval, <-chan agent.Admission) {
	before, admitted := len(a.Approvals()), make(chan agent.Admission, 1)
	go func() {
		admission, _ := a.Admit(a.t.Context(), a.session(), message.Call{}, effect, func() {})
		admitted <- admission
	}()
	testkit.Eventually(a.t, "the question", func() bool { return len(a.Approvals()) > before })
	return a.Approvals()[before], admitted
}

func (a asker) grant(approval guard.Approval) {
	testkit.Check(a.t, a.Answer(a.t.Context(), agent.Owner, approval.ID, guard.Answer{Allow: true, Scope: guard.ScopeFolder}))
}

func command(text string) agent.Effect { return agent.Effect{Kind: agent.Command, Command: text} }

func TestWhichLeadingWordsCanBeGranted(t *testing.T) {
	for want, commands := range map[string][]string{
		"python -m pytest":            {"python -m pytest", "python  -m pytest -k 'a or b' \"x y\" tests/*.py 2>&1", "python -m pytest >/dev/null # quiet"},
		".venv/bin/python3 -m pytest": {".venv/bin/python3 -m pytest -q"},
		"uv run ruff check":           {"uv run ruff check ."},
		"npm run test:unit":           {"npm run test:unit -- -u"},
		"go test":                     {"go test ./... -run 'A/b'"},
		"git commit":                  {"git commit -m 'Fix it'"},
		"": {
			"", "python", "python x.py", "python -c 'print(1)'", "python -m pip install x", "python -m pytest_x", "node -e 1", "bash t.sh", "env pytest", "xargs pytest",
			"npx cowsay", "uv run", "uv run python -c 1", "git", "git -c a=b commit", "git push", "go run .", "make test", "npm run", "npm run -s x", "sudo pytest",
			"pytest; rm x", "pytest && rm x", "pytest | sh", "pytest\nrm x", "pytest &", "(pytest)", "pytest $(rm x)", "pytest \"`rm x`\"", "pytest <(rm x)", "pytest $X",
			"A=1 pytest", "pytest > x", "pytest >> x", "pytest >&x", "pytest <> x", "pytest {PATH}>/dev/null", "pytest'x'", "'python -m' pytest", `python\ -m pytest`, "pytest 'x",
			"pytest --basetemp=/srv", "black ~", "gofmt -w ..", "go build -o a/../../b",
		},
	} {
		for _, text := range commands {
			if got := rules.Prefix(text); got != want {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}

func TestAGrantCoversItsLeadingWordsAndNoMore(t *testing.T) {
	a := newAsker(t)
	// An exact one, as earlier versions stored it.
	testkit.Check(t, a.DB.Exec(`INSERT INTO grants (command, folder, created_at) VALUES ('go test', ?, 1)`, a.dir))
	first, _ := a.raise(command("python -m pytest -q"))
	_, covered := a.raise(command("python -m pytest -x"))
	other, _ := a.raise(command("python -m mypy"))
	a.grant(first)
	testkit.Equal(t, (<-covered).Refusal, "")
	testkit.Equal(t, a.Approvals(), []guard.Approval{other})

	for text, asks := range map[string]bool{
		"python -m pytest -k name": false, "python -m pytest; rm x": true, "python -m pytest > x": true, "python -m pytest ../elsewhere": true,
		"go test": false, "go test ./...": true,
	} {
		if a.asks(command(text)) != asks {
			t.Errorf("%q: want asks to be %v", text, asks)
		}
	}
}

func TestAGrantIsBoundToItsAccess(t *testing.T) {
	a := newAsker(t)
	with := func(access agent.Access) agent.Effect {
		return agent.Effect{Kind: agent.Command, Command: "pytest", Confined: true, Access: access}
	}
	database := with(agent.Access{Ports: []int{5432}})
	approval, _ := a.raise(database)
	a.grant(approval)
	testkit.Equal(t, []bool{a.asks(database), a.asks(with(agent.Access{Ports: []int{22}})), a.asks(with(agent.Access{Outside: true})), a.asks(command("pytest"))},
		[]bool{false, true, true, true})
	testkit.Equal(t, testkit.Must(a.Grants(t.Context()))(t)[0].Access, "reach port 5432 of this computer")
}

func TestARequestIsANoticeOnlyWhileItWaits(t *testing.T) {
	a := newAsker(t)
	notices := func() int { return len(testkit.Must(a.Notices.List(t.Context()))(t)) }
	first, admitted := a.raise(command("make"))
	a.raise(command("make"))
	testkit.Equal(t, a.asks(command("make all")), true) // It is stopped while it waits.
	testkit.Equal(t, notices(), 2)
	testkit.Check(t, a.Answer(t.Context(), agent.Owner, first.ID, guard.Answer{}))
	<-admitted
	testkit.Equal(t, notices(), 1)
}
