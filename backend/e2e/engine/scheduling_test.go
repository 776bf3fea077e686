package engine_test

import (
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/schedule"
	"sidepocket/backend/feature/workspace"
	"sidepocket/backend/testkit"
)

func TestTheScheduleCommand(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	added := a.send(a.id, post("/schedule Mon, Thu 8:00 /mode plan"))
	testkit.Contains(t, added.Reply, "Every Monday and Thursday at 8:00; next run today at 8:00 (America/New_York)", "awake", "waits until you answer")
	testkit.Equal(t, added.Card, &message.Card{Kind: "schedule", Subject: "1"})
	testkit.Contains(t, a.send(a.id, post("/schedule list")).Reply, "1: “/mode plan”")

	// A schedule's message runs no command that changes the session.
	a.at("2027-01-04 08:00")
	testkit.Contains(t, a.lastRequest().Last().Text, "/mode plan")
	testkit.Equal(t, a.get(a.id).Settings.Mode, agent.Auto)

	for text, want := range map[string]string{
		"at 7 Call Sam": "`at 7am` or `at 7pm`", "7pm": "message is empty", "cancel it": "number", "7pm " + strings.Repeat("x", 4001): "4000",
	} {
		_, err := a.Runner.Send(t.Context(), a.id, post("/schedule "+text))
		testkit.Fault(t, err, fault.Invalid, want)
	}
	_, err := a.Runner.Start(t.Context(), a.settings(agent.Ask), post("/schedule 7pm Check"))
	testkit.Fault(t, err, fault.Invalid, "has started")

	testkit.Equal(t, a.send(a.id, post("/schedule Cancel #1")).Reply, "Cancelled schedule 1.")
	testkit.Equal(t, a.send(a.id, post("/schedule")).Reply, "Nothing is scheduled.")
}

func TestAModelsScheduleKeepsItsModeAndItsSession(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	a.add("9pm", "Private")
	other := a.wait(a.start(agent.Ask, "Remind me",
		call("schedule", args{"action": "add", "when": "at 8", "message": "Tidy"}).
			And("schedule", args{"action": "add", "when": "8am", "message": "Tidy"}).
			And("schedule", args{"action": "cancel", "id": 1}).
			And("schedule", args{"action": "list"})))
	told := a.told(other)
	testkit.Contains(t, told, "`at 8am` or `at 8pm`", "Added schedule 2", "It is now Mon 4 Jan 2027 07:00 EST", "no schedule 1 here", "<schedules>\n2: “Tidy”")
	testkit.Lacks(t, told, "Private")

	// The session's later rise to Auto does not reach it.
	a.send(other, post("/mode auto"))
	a.server.Script(bash("touch made"))
	a.jump(a.time("2027-01-04 08:00"))
	testkit.Equal(t, a.approval().Session, other)
	testkit.Check(t, a.Runner.Stop(other))
	a.wait(other)

	planning := a.wait(a.start(agent.Plan, "Remind me", call("schedule", args{"action": "add", "when": "9am", "message": "Tidy"})))
	testkit.Contains(t, a.told(planning), "Plan mode changes nothing")
	testkit.Equal(t, len(a.schedules()), 2)
}

func TestAScheduleCallThatIsRepeatedAddsOne(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	for _, tool := range a.Schedules.Module().Tools {
		testkit.Equal(t, tool.ReplaySafe, true)
		invocation := agent.Invocation{Session: agent.Session{ID: a.id, Mode: agent.Ask, Requester: "owner", Turn: 1}, CallID: "call_1"}
		// The second time, its hour has passed.
		for _, wall := range []string{"2027-01-04 07:00", "2027-01-04 08:30"} {
			a.at(wall)
			action := testkit.Must(tool.Prepare(t.Context(), invocation, []byte(`{"action":"add","when":"today 8:00","message":"Tidy"}`)))(t)
			testkit.Equal(t, testkit.Must(action.Run(t.Context()))(t).Card, &message.Card{Kind: "schedule", Subject: "1"})
		}
	}
	testkit.Equal(t, len(a.schedules()), 1)
}

func TestSchedulesAreLimitedAndFinishedOnesForgotten(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	for range 100 {
		a.add("8am", "Check")
	}
	_, err := a.Schedules.Add(t.Context(), schedule.ByOwner(a.id, "8am", "Check"))
	testkit.Fault(t, err, fault.Invalid, "already 100")
	testkit.Fault(t, a.Schedules.SetCutOff(1, 0), fault.Invalid, "cut-off")
	a.at("2027-01-05 07:00")
	a.add("8am", "Check")
	testkit.Equal(t, len(a.schedules()), 21)
}

func TestAScheduleIsEdited(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	a.add("7:30", "Check")
	a.at("2027-01-04 07:30")
	for _, row := range [][2]string{
		{"edit 1 every weekday 9:00 Check the mail", "Changed schedule 1: “Check the mail”. Every weekday at 9:00; next run today at 9:00"},
		{"Edit #1 daily 10:00", "“Check the mail”. Every day at 10:00"},
		{"edit 1: 5 things to read", "“5 things to read”. Every day at 10:00"},
	} {
		testkit.Contains(t, a.send(a.id, post("/schedule "+row[0])).Reply, row[1])
	}
	for text, want := range map[string]string{
		"edit": "number", "edit 1": "nothing to change", "edit 1 evry day Read": "`/schedule edit 1: MESSAGE`", "edit 1 friday midnight Read": "`friday 23:59`",
	} {
		_, err := a.Runner.Send(t.Context(), a.id, post("/schedule "+text))
		testkit.Fault(t, err, fault.Invalid, want)
	}
	_, err := a.Schedules.Edit(t.Context(), 1, schedule.Edit{When: "whenever", Message: "Half an edit", MaxMode: agent.Auto})
	testkit.Fault(t, err, fault.Invalid, "does not say when")
	a.at("2027-01-04 09:00")
	a.at("2027-01-04 10:00")
	a.expectRuns("Jan 4 07:30 EST", "Jan 4 10:00 EST")
	testkit.Contains(t, a.lastRequest().Last().Text, "5 things to read")

	// A model edits only its own session's, and lends the runs no more than its mode.
	edit := call("schedule", args{"action": "edit", "id": 1, "when": "11:00"})
	testkit.Contains(t, a.told(a.run("Move it", edit)), "no schedule 1 here")
	a.send(a.id, post("/mode ask"))
	a.turn(a.id, "Move it", edit)
	a.send(a.id, post("/mode auto"))
	edited := a.schedules()[0]
	testkit.Equal(t, []string{edited.Next, edited.Message}, []string{"today at 11:00", "5 things to read"})
	testkit.Contains(t, strings.Join(edited.Cautions, " "), "It runs in Ask mode")
}

func TestAZoneThatIsNotUnderstoodIsTold(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	write := func(zone string) {
		testkit.Check(t, a.Workspace.Space(agent.Owner).Write(workspace.User, "- Timezone: "+zone))
	}
	write("Asia/Tokyo (JST)")
	testkit.Contains(t, a.send(a.id, post("/schedule daily 8:00 Check")).Reply, "(Asia/Tokyo)")
	write("Asia/Tokio")
	testkit.Contains(t, a.send(a.id, post("/schedule daily 8:00 Check")).Reply, "“Asia/Tokio”", "not understood")
	testkit.Contains(t, a.Schedules.Zone().Problem, "Asia/Tokio")
	testkit.Equal(t, strings.Count(strings.Join(a.warnings(), ""), "Asia/Tokio"), 1)
	write("Tokyo")
	testkit.Equal(t, a.Schedules.Zone(), schedule.Zone{Name: "Asia/Tokyo"})
	testkit.Eventually(t, "the notice to go", func() bool { return len(a.warnings()) == 0 })
}
