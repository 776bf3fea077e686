//go:build linux

package cli_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/rig"
	"sidepocket/backend/testkit/testphone"
)

// thinkingTime is what the model takes for a step.
const thinkingTime = 3 * time.Second

// cost is what tasks took.
type cost struct {
	requests int
	time     time.Duration
}

func (c cost) plus(other cost) cost { return cost{c.requests + other.requests, c.time + other.time} }

func (c cost) String() string { return fmt.Sprintf("%2d, %5.1f s", c.requests, c.time.Seconds()) }

// BenchmarkErrands does everyday tasks three ways: one touch a step; with open, fill and scroll_to; and from a routine, with new values.
// The first way has a phone and a data folder of its own, and runs beside the others, so a busy machine slows both.
func BenchmarkErrands(b *testing.B) {
	all := errands()
	for b.Loop() {
		before, now := newErrandRunner(b), newErrandRunner(b)
		costs := make([][3]cost, len(all))
		var group sync.WaitGroup
		group.Go(func() {
			for i, e := range all {
				costs[i][0] = before.do(e, e.task, e.values, e.byTouch(e.values))
			}
		})
		for i, e := range all {
			costs[i][1] = now.do(e, e.task, e.values, e.direct(e.values))
		}
		for i, e := range all {
			costs[i][2] = now.do(e, e.reworded, e.others, append([]move{runsRoutine(e)}, e.left...))
		}
		group.Wait()

		var sums [3]cost
		for i, row := range costs {
			fmt.Printf("%-14s by touch %v   first run %v   new value %v\n", all[i].name, row[0], row[1], row[2]) // A benchmark's log is cut at ten lines.
			sums = [3]cost{sums[0].plus(row[0]), sums[1].plus(row[1]), sums[2].plus(row[2])}
		}
		fmt.Printf("%-14s by touch %v   first run %v   new value %v\n", "all", sums[0], sums[1], sums[2])
		if largest := now.largest.Load(); largest >= 20_000 {
			b.Errorf("a request has %d bytes", largest)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(now.largest.Load()), "largest-request-bytes")
		b.ReportMetric(float64(sums[1].requests)/float64(sums[0].requests), "first-requests/before")
		b.ReportMetric(sums[1].time.Seconds()/sums[0].time.Seconds(), "first-time/before")
		b.ReportMetric(float64(sums[2].requests)/float64(len(all)), "new-value-requests")
		b.ReportMetric(sums[2].time.Seconds()/sums[0].time.Seconds(), "new-value-time/before")
	}
}

type errandRunner struct {
	b     *testing.B
	rig   *rig.Rig
	phone *testphone.Phone
	model *modelserver.Server
	// largest is the most bytes of a step request, without its picture.
	largest atomic.Int64
}

func newErrandRunner(b *testing.B) *errandRunner {
	const ms = time.Millisecond
	r, server := rig.New(b), testphone.StartServer(b)
	runner := &errandRunner{b: b, rig: r, phone: server.Plug(b), model: r.UseModel(modelserver.Anthropic)}
	r.UseAdb(server.Env())
	runner.phone.InstallEverydayApps()
	runner.phone.SetLatency(testphone.Latency{Dump: 2000 * ms, Screenshot: 450 * ms, Dumpsys: 80 * ms, Input: 60 * ms})
	r.Must("sessions") // Making the data folder is no part of a task.
	return runner
}

// do times a task from the program's start to its end, on a phone at its home screen, and checks what it left there.
func (r *errandRunner) do(e errand, wording string, values []string, script []move) cost {
	var requests atomic.Int32
	var answer atomic.Value
	r.phone.Reset()
	r.model.Answer(func(request modelserver.Request) modelserver.Reply {
		if len(request.Tools) == 0 {
			return say("{}")
		}
		requests.Add(1)
		r.largest.Store(max(r.largest.Load(), int64(len(request.Raw)-len(request.Field(`messages.0.content.#(type=="image").source.data`)))))
		time.Sleep(thinkingTime)
		for prompt := request.Last().Text; len(script) > 0; {
			reply, ok := script[0].reply(prompt)
			if !script[0].repeats || !ok {
				script = script[1:]
			}
			if ok {
				return reply
			}
		}
		answer.Store(request.Last().Text)
		return modelserver.Call("finish", object{"message": "Done."})
	})
	began := time.Now()
	output, err := r.rig.Command("run", "--phone", r.phone.Serial, spell(wording, values)).CombinedOutput()
	took := time.Since(began)
	last, _ := answer.Load().(string)
	if want, got := spell(e.want, values), e.state(r.phone, last); err != nil || got != want {
		r.b.Errorf("%s left %q, not %q (%v):\n%s", spell(wording, values), got, want, err, output)
	}
	return cost{int(requests.Load()), took}
}

// spell puts values in the place of $1, $2 and so on.
func spell(text string, values []string) string {
	return os.Expand(text, func(number string) string {
		i, _ := strconv.Atoi(number)
		return values[i-1]
	})
}

// move is a step of a script. One that repeats does so until it has no reply.
type move struct {
	reply   func(prompt string) (modelserver.Reply, bool)
	repeats bool
}

func calls(tool string, arguments func(prompt string) object) move {
	return move{reply: func(prompt string) (modelserver.Reply, bool) { return modelserver.Call(tool, arguments(prompt)), true }}
}

func fixed(tool string, arguments object) move {
	return calls(tool, func(string) object { return arguments })
}

func launches(app string) move { return fixed("launch_app", object{"packageName": app}) }

func opensAt(kind, target, text string) move {
	return fixed("open", object{"kind": kind, "target": target, "text": text})
}

func touches(label string) move {
	return calls("tap_element", func(prompt string) object {
		id, _ := testphone.ElementID(prompt, label) // A miss shows in the phone's state.
		return object{"elementId": id}
	})
}

// fills takes labels and values in turn, and so does enters, which taps each field and then types.
func fills(pairs ...string) move {
	return calls("fill", func(prompt string) object {
		var fields []object
		for pair := range slices.Chunk(pairs, 2) {
			id, _ := testphone.ElementID(prompt, pair[0])
			fields = append(fields, object{"elementId": id, "value": pair[1]})
		}
		return object{"fields": fields}
	})
}

func enters(pairs ...string) (moves []move) {
	for pair := range slices.Chunk(pairs, 2) {
		moves = append(moves, touches(pair[0]), fixed("type_text", object{"text": pair[1]}))
	}
	return moves
}

// swipesTo moves a list by all but one of its rows at a time.
func swipesTo(label string) move {
	return move{repeats: true, reply: func(prompt string) (modelserver.Reply, bool) {
		_, showing := testphone.ElementID(prompt, label)
		return modelserver.Call("swipe", object{"x1": 320, "y1": 1160, "x2": 320, "y2": 220}), !showing
	}}
}

func runsRoutine(e errand) move {
	listed := regexp.MustCompile(`(?m)^(\d)\. “` + regexp.QuoteMeta(spell(e.task, e.values)))
	return calls("run_routine", func(prompt string) object {
		number := 0
		if found := listed.FindStringSubmatch(prompt); found != nil {
			number, _ = strconv.Atoi(found[1])
		}
		blanks := []string{}
		for _, blank := range e.blanks {
			blanks = append(blanks, spell(blank, e.others))
		}
		return object{"routine": number, "values": blanks}
	})
}

// errand is a task with the shortest scripts that do it.
type errand struct {
	name, task, reworded string
	// others are the values of reworded, and blanks what its routine takes of them.
	values, others, blanks []string
	byTouch, direct        func(values []string) []move
	// left is what a routine leaves to the model, before it finishes.
	left []move
	// state is what the phone holds in the end, given the last step's prompt.
	state func(phone *testphone.Phone, prompt string) string
	want  string
}

func errands() []errand {
	saved := func(phone *testphone.Phone, _ string) string { return strings.Join(phone.Saved(), "; ") }
	switchedOn := func(phone *testphone.Phone, _ string) string { return strings.Join(phone.SwitchesOn(), ", ") }
	form := func(app, opener, button string, pairs ...string) []move {
		return slices.Concat([]move{launches(app), touches(opener)}, enters(pairs...), []move{touches(button)})
	}
	searches := func(app, field, text string) []move {
		return []move{launches(app), touches(field), fixed("type_text", object{"text": text, "submit": true})}
	}
	both, words := []string{"$1", "$2"}, func(text string) []string { return strings.Split(text, "|") }
	return []errand{{
		name: "note", task: "Write a note called $1 that says $2", reworded: "Note down $2 under $1",
		values: words("Shopping|buy milk"), others: words("Garden|order bulbs"), blanks: both, want: "[{$1 $2}]",
		state: func(phone *testphone.Phone, _ string) string { return fmt.Sprint(phone.Notes()) },
		byTouch: func(v []string) []move {
			return slices.Concat([]move{launches(testphone.NotesApp)}, enters("Title", v[0], "Body", v[1]), []move{touches("Save")})
		},
		direct: func(v []string) []move {
			return []move{launches(testphone.NotesApp), fills("Title", v[0], "Body", v[1]), touches("Save")}
		},
	}, {
		name: "address", task: "Set my address in Shop to $1, $2, $3, $4", reworded: "Shop should deliver to $1, $2, $3 $4",
		values: words("Ann Lee|1 Main Street|Leeds|LS1 4AP"), others: words("Bo Berg|7 Mill Lane|York|YO1 7HH"), blanks: words("$1|$2|$3|$4"),
		state: saved, want: "Address: $1, $2, $3, $4",
		byTouch: func(v []string) []move {
			return form(testphone.ShopApp, "Address", "Save", "Full name", v[0], "Street", v[1], "City", v[2], "Postcode", v[3])
		},
		direct: func(v []string) []move {
			return []move{launches(testphone.ShopApp), touches("Address"), fills("Full name", v[0], "Street", v[1], "City", v[2], "Postcode", v[3]), touches("Save")}
		},
	}, {
		name: "contact", task: "Save $1 as the contact $2", reworded: "New contact: $2, $1",
		values: words("5550101|Ann Lee"), others: words("5550177|Bo Berg"), blanks: both, state: saved, want: "Contact: $2, $1",
		byTouch: func(v []string) []move {
			return form(testphone.ContactsApp, "Create", "Save", "Name", v[1], "Phone", v[0])
		},
		direct: func(v []string) []move { return []move{opensAt("contact", v[0], v[1]), touches("Save")} },
	}, {
		name: "message", task: "Text $1: $2", reworded: "Tell $1 by text: $2",
		values: words("5550101|running late"), others: words("5550177|see you at six"), blanks: both, state: saved, want: "Message: $1, $2",
		byTouch: func(v []string) []move {
			return form(testphone.MessagesApp, "Start chat", "Send", "To", v[0], "Text", v[1])
		},
		direct: func(v []string) []move { return []move{opensAt("message", v[0], v[1]), touches("Send")} },
		left:   []move{touches("Send")},
	}, {
		name: "event", task: "Put $1 in my calendar on $2 $3", reworded: "Calendar: $1, $2 at $3",
		values: words("Dentist|2027-03-02|14:00"), others: words("Haircut|2027-04-09|10:30"), blanks: words("$2 $3|$1"), state: saved, want: "Event: $1, $2, $3",
		byTouch: func(v []string) []move {
			return form(testphone.CalendarApp, "New event", "Save", "Event title", v[0], "Date", v[1], "Time", v[2])
		},
		direct: func(v []string) []move { return []move{opensAt("event", v[1]+" "+v[2], v[0]), touches("Save")} },
	}, {
		name: "alarm", task: "Set an alarm for $1:$2", reworded: "I need an alarm at $1:$2",
		values: words("7|30"), others: words("6|15"), blanks: words("$1:$2"), state: saved, want: "Alarm: $1, $2",
		byTouch: func(v []string) []move {
			return form(testphone.ClockApp, "Add alarm", "OK", "Hour", v[0], "Minute", v[1])
		},
		direct: func(v []string) []move { return []move{opensAt("alarm", v[0]+":"+v[1], "")} },
	}, {
		name: "timer", task: "Start a timer for $1 minutes", reworded: "Give me a timer of $1 minutes",
		values: words("10"), others: words("25"), blanks: words("$1 minutes"), state: saved, want: "Timer: $1",
		byTouch: func(v []string) []move { return form(testphone.ClockApp, "Add timer", "Start", "Minutes", v[0]) },
		direct:  func(v []string) []move { return []move{opensAt("timer", v[0]+" minutes", "")} },
	}, {
		name: "map", task: "Show $1 on the map", reworded: "Where on the map is $1?",
		values: words("Central Station"), others: words("the old harbour"), blanks: words("$1"), state: saved, want: "Place: $1",
		byTouch: func(v []string) []move { return searches(testphone.MapsApp, "Search here", v[0]) },
		direct:  func(v []string) []move { return []move{opensAt("map", v[0], "")} },
	}, {
		name: "web page", task: "Open the page $1", reworded: "Bring up the page $1",
		values: words("https://example.com/news"), others: words("https://example.org/rain"), blanks: words("$1"), state: saved, want: "Page: $1",
		byTouch: func(v []string) []move { return searches(testphone.ChromeApp, "Address", v[0]) },
		direct:  func(v []string) []move { return []move{opensAt("link", v[0], "")} },
	}, {
		name: "find a number", task: "What is the number of Contact $1?", reworded: "Look up Contact $1's number",
		values: words("31"), others: words("27"), blanks: words("Contact $1"), want: "555 01$1",
		state: func(_ *testphone.Phone, prompt string) string {
			return regexp.MustCompile(`555 01\d\d`).FindString(prompt[strings.LastIndex(prompt, "<elements>")+1:])
		},
		byTouch: func(v []string) []move {
			return []move{launches(testphone.ContactsApp), swipesTo("Contact " + v[0]), touches("Contact " + v[0])}
		},
		direct: func(v []string) []move {
			return []move{launches(testphone.ContactsApp), fixed("scroll_to", object{"text": "Contact " + v[0]}), touches("Contact " + v[0])}
		},
	}, {
		name: "one switch", task: "Turn on Battery saver", reworded: "Put the battery saver on", state: switchedOn, want: "Battery saver",
		byTouch: func([]string) []move {
			return []move{launches(testphone.SettingsApp), swipesTo("Battery saver"), touches("Battery saver")}
		},
		direct: func([]string) []move { return []move{opensAt("settings", "battery", ""), touches("Battery saver")} },
	}, {
		name: "two switches", task: "Turn on Wi-Fi and Bluetooth", reworded: "I want Bluetooth and Wi-Fi on", state: switchedOn, want: "Wi-Fi, Bluetooth",
		byTouch: func([]string) []move {
			return []move{launches(testphone.SettingsApp), touches("Wi-Fi"), touches("Bluetooth")}
		},
		direct: func([]string) []move {
			return []move{launches(testphone.SettingsApp), fills("Wi-Fi", "on", "Bluetooth", "on")}
		},
	}}
}
