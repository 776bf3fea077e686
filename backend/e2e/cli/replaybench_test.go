//go:build linux

package cli_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/rig"
	"sidepocket/backend/testkit/testphone"
)

// maxReplayRatio is the most that a replayed step onto a known screen may take, in floors.
const maxReplayRatio = 0.55

// pager is an app whose Next button turns its pages, which come round after pages of them.
type pager struct {
	page, pages int
	// aside stands where no step depends on it, and makes each picture a new one.
	aside string
	taps  []time.Time
}

func (*pager) Tick() {}

func (p *pager) Page(map[string]string) (string, []testphone.Row) {
	next := testphone.Row{ID: "next", Label: "Next", Tap: func() { p.page, p.taps = (p.page+1)%p.pages, append(p.taps, time.Now()) }}
	return fmt.Sprint("Page ", p.page), []testphone.Row{next, {}, {}, {Label: p.aside}}
}

// BenchmarkKnownScreens sets the time between two taps against the floor. Each run is a new process, as after a restart.
func BenchmarkKnownScreens(b *testing.B) {
	r, server, app := rig.New(b), testphone.StartServer(b), &pager{}
	phone, model := server.Plug(b), r.UseModel(modelserver.Anthropic)
	r.UseAdb(server.Env())
	phone.SetLatency(phoneLatency)
	phone.Play("com.example.pager", app)
	var requests atomic.Int32
	model.Answer(func(request modelserver.Request) modelserver.Reply {
		if len(request.Tools) == 0 {
			return say("{}")
		}
		requests.Add(1)
		var done bool
		if phone.Change(func() { done = len(app.taps) > benchSteps }); done {
			return modelserver.Call("finish", object{"message": "Turned."})
		}
		id, _ := testphone.ElementID(request.Last().Text, "Next") // A miss shows as a task that fails.
		return modelserver.Call("tap_element", object{"elementId": id})
	})
	steps := map[string][]time.Duration{}
	run := func(metric, task string, pages int, aside string, wantRequests int32) {
		phone.Change(func() { *app = pager{pages: pages, aside: aside} })
		requests.Store(0)
		testkit.Check(b, r.Command("run", "--phone", phone.Serial, task).Run())
		testkit.Equal(b, requests.Load(), wantRequests)
		phone.Change(func() {
			for i := range benchSteps {
				if pages > benchSteps || i >= pages-1 { // Or the page is not known yet.
					steps[metric] = append(steps[metric], app.taps[i+1].Sub(app.taps[i]))
				}
			}
		})
	}

	var floors []time.Duration
	for round := 0; b.Loop(); round++ {
		floors = append(floors, floor(b, adb.New(server.Getenv), phone.Serial)...)
		task := fmt.Sprint("Turn the pages, round ", round)
		run("new", task, 100, "Today", benchSteps+2)
		run("replayed-known", task, 100, "Today", 1)
		run("replayed-new", task, 100, "Tomorrow", 1)
		run("known", task+", and back", 2, "Today", benchSteps+2)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(meanMs(floors), "floor-ms")
	for metric, times := range steps {
		ratio, most := meanMs(times)/meanMs(floors), maxStepRatio
		if b.ReportMetric(ratio, metric+"/floor"); metric == "replayed-known" {
			most = maxReplayRatio
		}
		if ratio > most {
			b.Errorf("a step (%s) takes %.2f floors, and may take %v", metric, ratio, most)
		}
	}
}
