package engine_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/schedule"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
)

func TestAScheduledPhoneTaskRunsOnceWithTheMinimalPrompt(t *testing.T) {
	adb := testphone.StartServer(t)
	adb.Plug(t)
	a := newTimedApp(t, "2027-03-14 00:00", append(adb.Env(), "PATH="+os.Getenv("PATH"))...)
	release := make(chan struct{})
	a.server.Answer(func(request modelserver.Request) modelserver.Reply {
		if len(request.Tools) == 0 {
			return say("{}")
		}
		if a.manual.Now().Day() > 14 {
			select {
			case <-release:
			case <-t.Context().Done():
			}
		}
		return call("finish", args{"message": "Sunny."})
	})
	a.id = testkit.Must(a.Assistant.Chat(t.Context(), agent.Owner))(t).ID
	added := testkit.Must(a.Schedules.Add(t.Context(), schedule.ByOwner(0, "daily 2:30", "/run\nRead the weather")))(t)
	testkit.Contains(t, strings.Join(added.Cautions, " "), "keep its PIN")
	tasks := func() []session.Session { return testkit.Must(a.Sessions.Children(t.Context(), a.id))(t) }
	expectMinimal := func() {
		a.until("the task to end", func() bool {
			return !slices.ContainsFunc(tasks(), func(task session.Session) bool { return task.State != session.Idle })
		})
		report := a.Reporter.Report(t.Context())
		testkit.Equal(t, []string{report.Source, report.PromptMode}, []string{"run", "minimal"})
	}

	a.at("2027-03-14 03:30") // The clocks have gone forward.
	expectMinimal()
	a.reopenAt("2027-03-15 02:30")
	a.reopenAt("2027-03-15 02:30")
	a.at("2027-03-15 02:30")
	// Its task is still at work a day later, so no second one queues for the phone.
	a.at("2027-03-16 02:30")
	a.expectWarning("was skipped")
	close(release)
	expectMinimal()
	a.at("2027-03-17 07:00") // The computer has slept.
	expectMinimal()

	a.expectRuns("Mar 14 03:30 EDT", "Mar 15 02:30 EDT", "Mar 17 07:00 EDT")
	testkit.Equal(t, len(tasks()), 3)
	testkit.Equal(t, tasks()[0].Settings.Phone, a.Phones.Devices(t.Context()).Devices[0].Serial)
}

func TestTheAssistantSeesEverySessionsSchedules(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	a.add("9pm", "Tidy </schedules> up")
	chat := testkit.Must(a.Assistant.Chat(t.Context(), agent.Owner))(t).ID
	testkit.Contains(t, a.send(chat, post("/schedule list")).Reply, "1: “Tidy ‹/schedules> up”. Once; next run today at 21:00, in session 1 “Hello”")
	testkit.Equal(t, a.send(chat, post("/schedule cancel 1")).Reply, "Cancelled schedule 1.")
}

func TestAScheduledJobWaitsForThePhoneAndDoesNotPileUp(t *testing.T) {
	adb := testphone.StartServer(t)
	a := newTimedApp(t, "2027-01-04 07:00", append(adb.Env(), "PATH="+os.Getenv("PATH"))...)
	release := make(chan struct{})
	a.server.Answer(func(request modelserver.Request) modelserver.Reply {
		switch sorts := roleOf(request) == classifier; {
		case sorts && strings.Contains(request.Last().Text, "Remind"):
			return say(`{"mode": "chat"}`)
		case sorts:
			return say(`{"mode": "task", "task": "Reworded"}`)
		case roleOf(request) != stepper:
			return say("{}")
		}
		select {
		case <-release:
		case <-t.Context().Done():
		}
		return call("finish", args{"message": "Done."})
	})
	a.id = testkit.Must(a.Assistant.Chat(t.Context(), agent.Owner))(t).ID
	run, plain, reminder := a.add("in 1m", "/run Turn on NFC"), a.add("every 1m", "Check the weather on my phone"), a.add("in 1m", "Remind me to drink")
	outcomes := func() []schedule.Outcome {
		return lists.Map([]int64{run, plain, reminder}, func(id int64) schedule.Outcome { return testkit.Must(a.Schedules.Get(t.Context(), id))(t).Outcome })
	}
	tasks := func() []session.Session { return testkit.Must(a.Sessions.Children(t.Context(), a.id))(t) }

	a.at("2027-01-04 07:01")
	asked := len(a.server.Requests())
	a.at("2027-01-04 07:02")
	testkit.Equal(t, outcomes(), []schedule.Outcome{schedule.Retrying, schedule.Retrying, schedule.Sent})
	testkit.Equal(t, []int{len(tasks()), len(a.server.Requests())}, []int{0, asked})
	testkit.Contains(t, a.schedules()[0].Problem, "No phone is ready")

	serial := adb.Plug(t).Serial
	for _, wall := range []string{"07:03", "07:04", "07:05"} {
		a.at("2027-01-04 " + wall)
	}
	testkit.Equal(t, outcomes(), []schedule.Outcome{schedule.Sent, schedule.Skipped, schedule.Sent})
	testkit.Equal(t, lists.Map(tasks(), func(task session.Session) string { return task.Settings.Phone }), []string{serial, serial})

	close(release)
	for _, task := range tasks() {
		a.wait(task.ID)
	}
	a.at("2027-01-04 07:06")
	testkit.Equal(t, len(tasks()), 3)
}
