package engine_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"sidepocket/backend"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/schedule"
	"sidepocket/backend/feature/workspace"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

// timedApp is an app in New York whose scheduler runs, on a clock that the test moves. It has one session.
type timedApp struct {
	*app
	manual *testkit.ManualClock
	zone   *time.Location
	id     int64
}

func newTimedApp(t *testing.T, wall string, env ...string) *timedApp {
	a := &timedApp{app: newApp(t, modelserver.Anthropic), zone: testkit.Must(time.LoadLocation("America/New_York"))(t)}
	a.server.Answer(func(modelserver.Request) modelserver.Reply { return say("Done.") })
	a.id = a.run("Hello")
	a.moveTo(a.zone.String())
	a.manual = testkit.NewManualClock(a.time(wall))
	a.setenv(env...)
	a.reopenAt(wall)
	return a
}

func (a *timedApp) moveTo(zone string) {
	testkit.Check(a.t, a.Workspace.Space(agent.Owner).UpdateProfile(workspace.Profile{Timezone: zone}))
}

func (a *timedApp) time(wall string) time.Time {
	return testkit.Must(time.ParseInLocation("2006-01-02 15:04", wall, a.zone))(a.t)
}

// reopenAt quits the app, and opens it as the window does.
func (a *timedApp) reopenAt(wall string) {
	testkit.Check(a.t, a.Close())
	a.manual.Set(a.time(wall))
	options := backend.Options{DataDir: a.DataDir, Clock: a.manual, Getenv: func(name string) string { return a.env[name] }}
	a.App = testkit.Must(backend.Open(a.t.Context(), options))(a.t)
	a.recover()
	a.Schedules.Start()
}

// until lets the timers run, with the wall clock standing, until done.
func (a *timedApp) until(what string, done func() bool) {
	a.t.Helper()
	testkit.Eventually(a.t, what, func() bool {
		a.manual.RunTimers(30 * time.Second)
		return done()
	})
}

func (a *timedApp) awaitTimers(want int) {
	a.t.Helper()
	testkit.Eventually(a.t, "the timers", func() bool { return a.manual.Timers() == want })
}

// jump sets the wall clock, and returns when the scheduler has dealt with what is due.
func (a *timedApp) jump(now time.Time) {
	a.t.Helper()
	a.manual.Set(now)
	a.until("the due runs", func() bool {
		return !slices.ContainsFunc(a.schedules(), func(s schedule.Schedule) bool {
			tried := s.Outcome == schedule.Retrying && strings.HasSuffix(s.Last, now.Format(":04"))
			return s.NextAt != 0 && s.NextAt <= now.UnixMilli() && !s.Paused && !tried
		})
	})
}

// at is jump, and then waits for the session.
func (a *timedApp) at(wall string) {
	a.t.Helper()
	a.jump(a.time(wall))
	a.wait(a.id)
}

func (a *timedApp) add(phrase, text string) int64 {
	a.t.Helper()
	return testkit.Must(a.Schedules.Add(a.t.Context(), schedule.ByOwner(a.id, phrase, text)))(a.t).ID
}

func (a *timedApp) schedules() []schedule.Schedule {
	return testkit.Must(a.Schedules.List(a.t.Context(), 0))(a.t)
}

// posts says when a session got each message that came by way of via.
func (a *timedApp) posts(id int64, via string) (times []string) {
	for _, entry := range a.view(id).Page.Entries {
		if entry.Message.Via == via {
			times = append(times, time.UnixMilli(entry.CreatedAt).In(a.zone).Format("Jan 2 15:04 MST"))
		}
	}
	return times
}

func (a *timedApp) expectRuns(want ...string) {
	a.t.Helper()
	testkit.Equal(a.t, a.posts(a.wait(a.id), message.ViaSchedule), want)
}

// expectWarning waits for the first warning, and checks that it is the only one.
func (a *timedApp) expectWarning(parts ...string) {
	a.t.Helper()
	testkit.Eventually(a.t, "a warning", func() bool { return len(a.warnings()) > 0 })
	testkit.Equal(a.t, len(a.warnings()), 1)
	testkit.Contains(a.t, a.warnings()[0], parts...)
}

func (a *timedApp) warnings() (messages []string) {
	for _, n := range testkit.Must(a.Notices.List(a.t.Context()))(a.t) {
		if n.Level == "warning" {
			messages = append(messages, slices.Repeat([]string{n.Message}, n.Count)...)
		}
	}
	return messages
}

func TestAScheduleFiresOnceThroughEachChangeOfTheClocks(t *testing.T) {
	for _, c := range []struct{ phrase, night, nextNight, first, second string }{
		{"daily 2:30", "2027-03-14 00:00", "2027-03-15 02:30", "Mar 14 03:30 EDT", "Mar 15 02:30 EDT"},
		{"30 1 * * *", "2027-11-07 00:00", "2027-11-08 01:30", "Nov 7 01:30 EDT", "Nov 8 01:30 EST"},
	} {
		t.Run(c.phrase, func(t *testing.T) {
			a := newTimedApp(t, c.night)
			a.add(c.phrase, "Back up")
			for range 20 {
				a.jump(a.manual.Now().Add(15 * time.Minute))
				a.wait(a.id)
			}
			a.at(c.nextNight)
			a.expectRuns(c.first, c.second)
		})
	}
}

func TestRunsMissedInSleepFireOnce(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	a.add("every 30m", "Check")
	a.at("2027-01-04 10:10")
	testkit.Equal(t, a.schedules()[0].Next, "today at 10:30")
	a.at("2027-01-04 10:30")
	a.expectRuns("Jan 4 10:10 EST", "Jan 4 10:30 EST")
	testkit.Equal(t, a.warnings(), nil)
}

func TestARunPastItsCutOffIsToldInstead(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	testkit.Check(t, a.Schedules.SetCutOff(a.add("daily 8:00", "Read the news"), 60))
	a.reopenAt("2027-01-04 09:01")
	a.expectWarning("Read the news", "Mon 4 Jan 2027 08:00 EST", "was missed", "1 hour late")
	a.expectRuns()

	// The runs of the days away are too late, and today's is not.
	a.at("2027-01-08 08:20")
	a.expectRuns("Jan 8 08:20 EST")
	testkit.Equal(t, len(a.warnings()), 2)
}

func TestARestartAtTheDueMomentFiresOnce(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	a.add("daily 8:00", "Check")
	// Each quits at some point of the firing that the one before began.
	for range 5 {
		a.reopenAt("2027-01-04 08:00")
	}
	a.at("2027-01-04 08:00")
	a.expectRuns("Jan 4 08:00 EST")

	// The app dies between posting a run and moving the schedule on, and opens only after the cut-off.
	testkit.Check(t, a.DB.Exec(`CREATE TRIGGER dying BEFORE UPDATE ON schedules BEGIN SELECT raise(ABORT, 'dead'); END`))
	a.manual.Set(a.time("2027-01-05 08:00"))
	a.until("the run", func() bool { return len(a.posts(a.id, message.ViaSchedule)) == 2 })
	a.wait(a.id)
	a.Schedules.Close()
	testkit.Equal(t, a.schedules()[0].Next, "today at 8:00")
	testkit.Check(t, a.DB.Exec(`DROP TRIGGER dying`))
	a.reopenAt("2027-01-06 08:05")
	a.at("2027-01-06 08:05")
	a.expectRuns("Jan 4 08:00 EST", "Jan 5 08:00 EST", "Jan 6 08:05 EST")
	testkit.Equal(t, a.warnings(), nil)
}

func TestAChangeOfZoneMovesOnlyWallClockSchedules(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	a.add("daily 8:00", "Check")
	a.add("in 48h", "Later")
	a.at("2027-01-04 08:00")
	a.moveTo("America/Los_Angeles")
	for _, wall := range []string{"2027-01-04 11:00", "2027-01-05 08:00", "2027-01-05 11:00", "2027-01-06 07:00"} {
		a.at(wall)
	}
	a.expectRuns("Jan 4 08:00 EST", "Jan 5 11:00 EST", "Jan 6 07:00 EST")
}

func TestRunsDoNotPileUpBehindABusySession(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	id := a.add("every 10m", "Check")
	release := make(chan struct{})
	a.server.Script(modelserver.Reply{Text: "Busy.", Hold: release})
	a.send(a.id, post("Work for an hour"))
	for range 4 {
		a.jump(a.manual.Now().Add(10 * time.Minute))
	}
	testkit.Fault(t, a.Schedules.TryNow(t.Context(), id), fault.Invalid, "still waiting")
	a.expectWarning("was skipped")
	close(release)
	a.wait(a.id)
	a.at("2027-01-04 07:50")
	a.expectRuns("Jan 4 07:40 EST", "Jan 4 07:50 EST")
}

func TestAFailedSendIsTriedAgainAndThenTold(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	testkit.Check(t, a.Schedules.SetCutOff(a.add("daily 8:00", "Check"), 5))
	testkit.Check(t, os.Remove(a.dir))
	a.at("2027-01-04 08:00")
	testkit.Contains(t, a.schedules()[0].Problem, a.dir)
	testkit.Check(t, os.Mkdir(a.dir, 0o755))
	a.at("2027-01-04 08:01")
	testkit.Equal(t, a.warnings(), nil)

	testkit.Check(t, os.Remove(a.dir))
	for minute := range 6 {
		a.jump(a.time("2027-01-05 08:00").Add(time.Duration(minute) * time.Minute))
	}
	a.expectWarning("could not be sent", a.dir)
	a.expectRuns("Jan 4 08:01 EST")
	testkit.Equal(t, a.schedules()[0].Next, "tomorrow at 8:00")
}

func TestASlowSendHoldsUpNoOtherSchedule(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	abandoned := make(chan struct{})
	testkit.Check(t, a.Registry.Register(agent.Module{Name: "slow", Hooks: agent.Hooks{
		BeforePost: func(ctx context.Context, _ agent.Session, posted *message.Message) error {
			if posted.Text() == "Slow" {
				<-ctx.Done()
				close(abandoned)
			}
			return ctx.Err()
		},
	}}))
	slow := a.add("8:00", "Slow")
	a.add("8:00", "Quick")
	a.manual.Set(a.time("2027-01-04 08:00"))
	a.until("the quick run", func() bool { return len(a.posts(a.id, message.ViaSchedule)) > 0 })
	testkit.Check(t, a.Schedules.Delete(slow))
	<-abandoned
	a.expectRuns("Jan 4 08:00 EST")
}

func TestAPausedScheduleMakesUpNothingAndSetsNoTimer(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	id := a.add("daily 8:00", "Check")
	a.awaitTimers(1)
	testkit.Check(t, a.Schedules.Pause(t.Context(), id, true))
	a.awaitTimers(0)
	a.at("2027-01-04 08:30")
	testkit.Check(t, a.Schedules.Pause(t.Context(), id, false))
	testkit.Check(t, a.Schedules.TryNow(t.Context(), id))
	a.expectRuns("Jan 4 08:30 EST")
	testkit.Equal(t, a.schedules()[0].Next, "tomorrow at 8:00")

	a.awaitTimers(1)
	testkit.Check(t, a.Runner.Delete(t.Context(), a.id))
	a.awaitTimers(0)
	testkit.Equal(t, len(a.schedules()), 0)
}

// expectNext waits until the schedules, in the order in which they were made, have these next runs.
func (a *timedApp) expectNext(want ...string) {
	a.t.Helper()
	a.until("the next runs "+strings.Join(want, ", "), func() bool {
		next := make([]string, len(want))
		for _, each := range a.schedules() {
			next[each.ID-1] = each.Next
		}
		return slices.Equal(next, want)
	})
}

func TestSchedulesFollowAClockThatIsCorrected(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	a.add("every 1m", "Before")
	a.add("daily 8:00", "Daily")
	a.add("jan 20 9:00", "Seems missed")
	a.at("2027-02-03 08:00")
	a.add("every 1m", "Meanwhile")
	a.add("every 3 days 9:00", "Stepped")
	a.add("in 30m", "A wait")

	a.manual.Set(a.time("2027-01-04 07:05"))
	a.expectNext("today at 7:06", "today at 8:00", "Wed 20 Jan at 9:00", "today at 7:06", "today at 9:00", "today at 7:35")
	for _, id := range []int64{1, 3, 4, 5} {
		testkit.Check(t, a.Schedules.Delete(id))
	}
	// The run that came a month early comes on its day too.
	for _, wall := range []string{"2027-01-04 07:35", "2027-02-03 07:59", "2027-02-03 08:00"} {
		a.at(wall)
	}
	a.expectRuns("Feb 3 08:00 EST", "Feb 3 08:00 EST", "Jan 4 07:35 EST", "Feb 3 08:00 EST")
}

func TestAClockThatIsWronglyBehindBringsNoRunTwice(t *testing.T) {
	a := newTimedApp(t, "2027-01-04 07:00")
	a.add("daily 8:00", "Pay")
	a.add("in 5h", "Later")
	a.at("2027-01-04 08:00")
	a.reopenAt("2027-01-04 07:10")
	a.at("2027-01-04 08:00")
	a.reopenAt("2000-01-01 00:00")
	a.expectNext("today at 8:00", "today at 5:00")
	a.at("2027-01-04 09:00")
	a.expectNext("tomorrow at 8:00", "today at 12:00")
	a.expectRuns("Jan 4 08:00 EST")
}
