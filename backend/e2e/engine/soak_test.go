package engine_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"sidepocket/backend"
	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/schedule"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
)

// soak keeps one app busy in rounds, on the real clock. Every job leaves one mark, so a lost or a repeated one shows.
type soak struct {
	*phoneApp
	desk
	t *testing.T

	mu     sync.Mutex // guards random and faults
	random *rand.Rand
	faults int

	standing, scheduled, rescheduled int64
	everyMinute, edited              schedule.Schedule
	jobs                             []string
}

// confines is false where the app has no sandbox.
const confines = runtime.GOOS != "windows"

const routineTask = "Look at my notes"

var jobName = regexp.MustCompile(`job-\d+`)

func newSoak(t *testing.T) *soak {
	s := &soak{phoneApp: newPhoneApp(t, testphone.StartServer(t)), t: t, random: rand.New(rand.NewPCG(1, 2))}
	testkit.Check(t, s.Close())
	s.App = testkit.Must(backend.Open(t.Context(), backend.Options{DataDir: s.DataDir, Clock: clock.System{}, Getenv: func(name string) string { return s.env[name] }}))(t)
	s.MCP.Keychain = &testkit.Keychain{}
	testkit.Check(t, s.Start(t.Context()))
	s.set("sandbox", fmt.Sprint(confines))
	s.set("screenshotsMB", "10")
	s.server.Answer(s.answer)
	s.dropIn("soak", s.moduleFor(0))
	s.standing, s.scheduled, s.rescheduled = s.run("Hello"), s.run("Hello"), s.run("Hello")
	s.edited = testkit.Must(s.Schedules.Add(t.Context(), schedule.ByOwner(s.rescheduled, "every 12 hours", "tick")))(t)
	s.everyMinute = testkit.Must(s.Schedules.Add(t.Context(), schedule.ByOwner(s.scheduled, "every 1 minute", "tick")))(t)
	s.setUpDesk()
	s.task(routineTask, opens(testphone.NotesApp), presses("HOME"), finishes("Back."))
	s.phone.Forget()
	return s
}

func (s *soak) strikes(oneIn int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	struck := s.random.IntN(oneIn) == 0
	if struck {
		s.faults++
	}
	return struck
}

// answer fails one request in ten, in the ways that providers do.
func (s *soak) answer(request modelserver.Request) modelserver.Reply {
	last := request.Last()
	switch {
	case s.strikes(30):
		return modelserver.Fail(http.StatusInternalServerError, 0)
	case s.strikes(30):
		return modelserver.Reply{Text: "Half an ans", Drop: true}
	case s.strikes(30):
		return modelserver.Reply{Text: "Half an ans", Overloaded: true}
	case roleOf(request) != worker:
		return s.reply(request)
	case strings.Contains(last.Text, nextStep):
		return *s.next.Load()
	case last.Text == "hang":
		return bash("echo hanging; sleep 600")
	case last.Text == "version":
		return call("version", args{})
	case strings.HasSuffix(last.Text, "tick"):
		return bash("echo tick >> ticks")
	case jobName.MatchString(last.Text):
		return bash("echo " + jobName.FindString(last.Text) + " >> ledger")
	}
	return say("Done: " + last.Text)
}

func (s *soak) moduleFor(round int) string {
	return fmt.Sprintf(`setInterval(() => {}, 50); host.onLimitsChanged(() => {}); const ballast = new Array(20000).fill("x");
		return defineExtension({ name: "soak", tools: [tool("version", () => "round %d of " + ballast.length)] })`, round)
}

func (s *soak) job() string {
	s.jobs = append(s.jobs, fmt.Sprint("job-", len(s.jobs)))
	return s.jobs[len(s.jobs)-1]
}

func (s *soak) round(n int) {
	t := s.t
	s.send(s.standing, post(s.job()))
	s.send(s.standing, post(s.job()))
	kept, checked, stopped := s.start(agent.Auto, s.job()), s.start(agent.Auto, "/until test -s ledger # "+s.job()), s.start(agent.Auto, "hang")
	testkit.Check(t, s.Schedules.TryNow(t.Context(), s.everyMinute.ID))
	testkit.Must(s.Schedules.Edit(t.Context(), s.edited.ID, schedule.Edit{When: fmt.Sprintf("every %d hours", 10+n%2), Message: s.job(), MaxMode: agent.Auto}))(t)
	testkit.Check(t, s.Schedules.TryNow(t.Context(), s.edited.ID))

	for _, fault := range []testphone.Fault{testphone.DumpKilled, testphone.DumpNullRoot, testphone.DumpStackTrace, testphone.CaptureFails} {
		if s.strikes(6) {
			s.phone.FailTimes(fault, 1)
		}
	}
	if s.strikes(8) {
		s.phone.Unplug(t)
		s.phone.Replug(t)
	}
	// The price makes each round's screenshots new ones, and the number keeps the task from being replayed.
	s.phone.SetPrice(fmt.Sprint("$", n))
	before := s.phone.Switch("Wi-Fi")
	task := s.begin(fmt.Sprint("Flip Wi-Fi if it is round ", n), opens(testphone.ShopApp), opens(testphone.SettingsApp), taps("Wi-Fi"), finishes("Flipped."))

	if s.strikes(4) {
		s.saveModule("soak", "this is not TypeScript")
		testkit.Eventually(t, "the broken module to be reported", func() bool { return s.module("soak").Error != "" })
	}
	version := s.module("soak").Version
	s.saveModule("soak", s.moduleFor(n))
	testkit.Eventually(t, "the reload", func() bool { return s.module("soak").Version > version })
	asked := s.run("version")
	testkit.Contains(t, s.last(asked), fmt.Sprintf("round %d of", n))

	s.deskRound(n)

	s.awaitLive(stopped, "hanging")
	testkit.Check(t, s.Runner.Stop(stopped))
	for _, id := range []int64{s.standing, s.scheduled, s.rescheduled, kept, checked, task} {
		if state := s.get(s.wait(id)).State; state != session.Idle && id != s.scheduled {
			t.Fatalf("round %d: session %d is %s: %s", n, id, state, s.last(id))
		}
	}
	testkit.Equal(t, []any{s.phone.Switch("Wi-Fi"), len(s.phone.Inputs())}, []any{!before, 1})
	// The model only finishes, so the key press is the routine's.
	replayed, _ := s.task(routineTask, finishes("Back."))
	testkit.Equal(t, []any{s.last(replayed), len(s.phone.Inputs())}, []any{"tool: Back.", 2})
	for _, id := range []int64{stopped, asked, replayed} {
		testkit.Check(t, s.Runner.Delete(t.Context(), id))
	}
	s.phone.Forget()
	s.server.Forget()
}

// children counts the processes below this one, and any that has left it and still works in the soak's folders.
func (s *soak) children() (count int) {
	all, parents := testkit.Must(process.Processes())(s.t), map[int32]int32{}
	for _, each := range all {
		parents[each.Pid], _ = each.Ppid() // It may just have ended.
	}
	for _, each := range all {
		above := parents[each.Pid]
		for range all {
			if int(above) != os.Getpid() {
				above = parents[above]
			}
		}
		if dir, _ := each.Cwd(); int(above) == os.Getpid() || folder.Holds(s.home, dir) {
			count++
		}
	}
	return count
}

// holdings is what the process holds between rounds, the test's own servers included.
type holdings struct{ goroutines, children, files, heapKB, residentKB int }

func (s *soak) holdings() holdings {
	// A replaced drop-in takes a moment to end, and pooled buffers last for two collections.
	for range 3 {
		time.Sleep(200 * time.Millisecond)
		debug.FreeOSMemory()
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	self := testkit.Must(process.NewProcess(int32(os.Getpid())))(s.t)
	return holdings{runtime.NumGoroutine(), s.children(), int(testkit.Must(self.NumFDs())(s.t)), int(memory.HeapAlloc >> 10), int(testkit.Must(self.MemoryInfo())(s.t).RSS >> 10)}
}

// TestSoak runs for as long as SIDEPOCKET_SOAK says. Without it, two rounds keep the test itself in repair.
func TestSoak(t *testing.T) {
	testkit.Serial(t)
	length := testkit.Must(time.ParseDuration(cmp.Or(os.Getenv("SIDEPOCKET_SOAK"), "0")))(t)
	s, start := newSoak(t), time.Now()
	var samples []holdings
	rounds, children := 0, 0
	for ; rounds < 2 || time.Since(start) < length; rounds++ {
		s.round(rounds + 1)
		if rounds == 0 { // Each folder's sandbox has begun.
			children = s.holdings().children
		}
		testkit.Eventually(t, "the round's commands and the replaced drop-in to end", func() bool { return s.children() <= children })
		if length > 0 && time.Since(start) >= length*time.Duration(len(samples)+1)/10 {
			samples = append(samples, s.holdings())
			t.Logf("%v, round %d: %+v", time.Since(start).Round(time.Second), rounds+1, samples[len(samples)-1])
		}
	}
	testkit.Check(t, s.Schedules.Delete(s.everyMinute.ID))
	s.wait(s.scheduled)

	testkit.Equal(t, slices.Sorted(strings.FieldsSeq(s.file("ledger"))), slices.Sorted(slices.Values(s.jobs)))
	var posted int
	testkit.Check(t, s.DB.QueryRowContext(t.Context(), `SELECT count(*) - 1 FROM inbox WHERE session = ?`, s.scheduled).Scan(&posted))
	testkit.Equal(t, strings.Count(s.file("ticks"), "tick"), posted)
	var screenshotBytes int64
	for _, path := range testkit.Must(filepath.Glob(filepath.Join(s.Media.Dir, "*", "shot_*")))(t) {
		screenshotBytes += testkit.Must(os.Stat(path))(t).Size()
	}
	if posted == 0 || screenshotBytes == 0 || screenshotBytes > 10<<20 {
		t.Errorf("the schedule posted %d messages, and %d bytes of screenshots are kept", posted, screenshotBytes)
	}
	testkit.Check(t, s.DB.Check(t.Context()))
	t.Logf("%d rounds, %d jobs, %d scheduled messages, %d faults", rounds, len(s.jobs), posted, s.faults)

	if length == 0 {
		return
	}
	if len(samples) < 5 {
		t.Fatalf("%d samples cannot show growth: soak for longer", len(samples))
	}
	// The first fifth is warm-up. The slack is for pooled connections, which come and go.
	warm, last := samples[1], samples[len(samples)-1]
	if last.goroutines > warm.goroutines+15 || last.files > warm.files+15 || last.heapKB > warm.heapKB*11/10+1024 || last.residentKB > warm.residentKB*12/10 {
		t.Errorf("it grew from %+v to %+v", warm, last)
	}
}
