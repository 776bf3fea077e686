package phone

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

var (
	replayRounds = flag.Int("replay.rounds", 5, "how many tasks the property test of replays runs")
	replaySeed   = flag.Uint64("replay.seed", 1, "its seed")
)

// courier is an app that sends messages for a fee. Its pages come late, and may bring a dialog with them.
type courier struct {
	random *rand.Rand
	names  []string
	fee    string
	// thread is whose page is open, or "" for the list.
	thread string
	dialog bool
	// coming holds what each of the next screenshots changes. surprise follows the next page.
	coming   []func()
	surprise func()
	// taps lists what was tapped, and sent each message after its receiver.
	taps, sent []string
}

func (c *courier) Tick() {
	if len(c.coming) > 0 {
		change := c.coming[0]
		c.coming = c.coming[1:]
		change()
	}
}

func (c *courier) Page(fields map[string]string) (string, []testphone.Row) {
	button := func(id, label string, then func()) testphone.Row {
		return testphone.Row{ID: id, Label: label, Tap: func() { c.taps = append(c.taps, label); then() }}
	}
	switch {
	case c.dialog: // Its buttons lie where the page has its own.
		return "", []testphone.Row{button("block", "Block", func() {}), {Label: "Is this spam?"}, button("report", "Report", func() {}), button("no", "No", func() { c.dialog = false })}
	case c.thread != "":
		rows := []testphone.Row{{Label: "Message", Field: true}, {Label: "Plain text"}, button("send", "Send", func() {
			c.sent, fields["Message"], c.thread = append(c.sent, c.thread+": "+fields["Message"]), "", ""
		})}
		return c.thread, append(rows, testphone.Row{Label: "Encrypted"}, testphone.Row{ID: "fee", Label: "Fee: " + c.fee})
	}
	var rows []testphone.Row
	for _, name := range c.names {
		rows = append(rows, button("chat", name, func() {
			c.coming = append(slices.Repeat([]func(){func() {}}, c.random.IntN(4)), func() { c.thread = name })
			if surprise := c.surprise; c.random.IntN(2) == 0 {
				c.coming = append(c.coming, surprise)
			} else {
				c.coming[len(c.coming)-1] = func() { c.thread = name; surprise() }
			}
		}))
	}
	return "Chats", rows
}

// Each round changes the app at random, and sends a message with a model that goes by the screen.
func TestNothingThatHasChangedIsReplayedOver(t *testing.T) {
	server := testphone.StartServer(t)
	phone, r := server.Plug(t), newRig(t, server.Getenv)
	testkit.Check(t, r.replays.Set(true))
	random := rand.New(rand.NewPCG(*replaySeed, 0))
	app := &courier{random: random, names: []string{"Ann", "Bob", "Cy", "Ann Lee"}, fee: "$1.00"}
	phone.Fail(testphone.OverrideSize) // Smaller pictures are quicker.
	phone.Play("com.example.courier", app)
	name, text, replayed := "Ann", "see you", 0
	changes, dismissed := []int{0}, false
	for round := range *replayRounds {
		var task string
		var newFee, newValues bool
		if round%4 == 1 { // Each kind comes once in four rounds, and none in the first.
			changes = random.Perm(4)
		}
		phone.Open(testphone.LauncherApp) // No field has the focus.
		phone.Change(func() {
			app.taps, app.sent, app.surprise = nil, nil, func() {}
			if round > 0 && random.IntN(2) == 0 {
				newValues = true
				name, text = app.names[random.IntN(len(app.names))], fmt.Sprintf([]string{"at %d", "Send %d", "Bob owes me %d"}[random.IntN(3)], round)
			}
			switch task = fmt.Sprintf("Text %s: %s", name, text); changes[round%len(changes)] {
			case 1:
				random.Shuffle(len(app.names), func(i, j int) { app.names[i], app.names[j] = app.names[j], app.names[i] })
			case 2:
				newFee, app.surprise = true, func() { app.fee = fmt.Sprintf("$%d.50", round) }
			case 3:
				app.surprise = func() { app.dialog = true }
			}
		})

		var chose []string
		began := false
		model := func(prompt string) agent.Reply {
			var next turn
			phone.Change(func() {
				choice := "finish"
				switch next = finish("Sent."); {
				case len(app.coming) > 0:
					choice, next = "wait", call("wait", "")
				case !began && strings.Contains(prompt, "Blanks: "):
					choice, next = "run", runRoutine(1, name, text)
				case app.dialog:
					choice, next = "No", tap("No")
				case app.sent != nil:
				case app.thread == "":
					choice, next = name, tap(name)
				case strings.Contains(prompt, "holds “"):
					choice, next = "Send", tap("Send")
				case strings.Contains(prompt, "“Message” focused"):
					choice, next = "type", typeText(text)
				default:
					choice, next = "focus", tap("Message")
				}
				chose, began = append(chose, choice), true
			})
			return next(prompt)
		}
		s := r.session(phone, task, slices.Repeat([]turn{model}, 15)...)
		outcome := testkit.Must(s.run(t.Context()))(t)
		r.learn(t.Context(), s.Session(), s.History(), &outcome)
		phone.Change(func() {
			byModel := func(choices ...string) bool {
				return !slices.ContainsFunc(choices, func(choice string) bool { return !slices.Contains(chose, choice) })
			}
			dismissed = dismissed || byModel("No") // From then on a routine may have the dialog as a step.
			taps := slices.DeleteFunc(slices.Clone(app.taps), func(label string) bool { return label == "No" && dismissed })
			if outcome != (agent.Outcome{OK: true, Text: "Sent."}) || !slices.Equal(app.sent, []string{name + ": " + text}) || !slices.Equal(taps, []string{name, "Send"}) ||
				(newValues && !byModel("Send")) || (newFee && !byModel("focus", "type", "Send")) {
				t.Fatalf("round %d, %q: tapped %q and sent %q. The model chose %q. %q", round, task, app.taps, app.sent, chose, s.results())
			}
		})
		replayed += len(s.results()) - len(chose)
	}
	t.Logf("%d steps were replayed in %d rounds", replayed, *replayRounds)
	if replayed < *replayRounds {
		t.Error("so few replayed steps show nothing")
	}
}
