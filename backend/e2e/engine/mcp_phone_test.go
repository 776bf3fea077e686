package engine_test

import (
	"context"
	"io"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
	"sidepocket/backend/front/mcpserver"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

// driving is an SDK client on `sidepocket mcp`. It is also that server's clock, whose waits end when the test says.
type driving struct {
	*phoneApp
	clock.System
	client *sdk.ClientSession
	lapses chan chan time.Duration
}

func (a *phoneApp) drive(t *testing.T) *driving {
	d := &driving{phoneApp: a, lapses: make(chan chan time.Duration)}
	a.Clock = d
	requests, request := io.Pipe()
	answers, answer := io.Pipe()
	served := make(chan error)
	options := mcpserver.Options{Mode: agent.Ask, Model: a.server.Model, HasWindow: func() bool { return true }}
	options.CheckModel = func(context.Context, ...string) error { return nil }
	go func() { served <- mcpserver.Serve(context.Background(), a.App, options, requests, answer) }()
	d.client = testkit.Must(sdk.NewClient(&sdk.Implementation{Name: "Tester"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: answers, Writer: request}, nil))(t)
	t.Cleanup(func() {
		testkit.Check(t, d.client.Close())
		testkit.Check(t, <-served)
	})
	return d
}

func (d *driving) Sleep(ctx context.Context, wait time.Duration) error {
	select {
	case told := <-d.lapses:
		if ctx.Err() != nil {
			wait = 0
		}
		told <- wait
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// lapse ends the wait that is under way, and tells how long it was to be.
func (d *driving) lapse() (wait time.Duration) {
	for told := make(chan time.Duration); wait == 0; wait = <-told {
		d.lapses <- told
	}
	return wait
}

func (d *driving) call(tool string, arguments args) string {
	result, err := d.client.CallTool(d.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*sdk.TextContent).Text
}

func (d *driving) launch(app string) string { return d.call("launch_app", args{"packageName": app}) }

func (d *driving) holder() int64 { return d.Phones.UseOf(d.phone.Serial).Session }

func TestAnMCPClientsHoldOnThePhone(t *testing.T) {
	withPhone(t, map[string]func(*testing.T, *phoneApp){
		"lasts until 30 seconds after its last gesture": func(t *testing.T, a *phoneApp) {
			d := a.drive(t)
			testkit.Contains(t, d.launch(testphone.NotesApp), "Opened")
			held, task := d.holder(), a.begin("Go", finishes("Done."))
			testkit.Eventually(t, "the task to queue", func() bool { return a.view(task).Live.Status != "" })
			testkit.Contains(t, d.launch(testphone.SettingsApp), "Opened")
			testkit.Equal(t, []any{d.holder(), len(a.requests(stepper))}, []any{held, 0})

			testkit.Equal(t, d.lapse(), 30*time.Second)
			testkit.Contains(t, a.told(a.wait(task)), "Done.")
			testkit.Contains(t, a.told(a.wait(held)), "let go of the phone")
			testkit.Contains(t, d.launch(testphone.NotesApp), "Opened")
			testkit.Equal(t, d.holder(), held)
		},
		"does not run out while the person has the phone": func(t *testing.T, a *phoneApp) {
			d := a.drive(t)
			d.launch(testphone.NotesApp)
			held := d.holder()
			testkit.Check(t, a.Phones.Pause(a.phone.Serial, true))
			d.lapse()
			testkit.Eventually(t, "the hold to wait or end", func() bool { return a.view(held).Live.Status != "" || a.get(held).State != session.Working })
			testkit.Equal(t, a.Phones.UseOf(a.phone.Serial).Paused, true)

			testkit.Check(t, a.Phones.Pause(a.phone.Serial, false))
			testkit.Contains(t, d.launch(testphone.SettingsApp), "Opened")
		},
		"fails the next call once it is stopped": func(t *testing.T, a *phoneApp) {
			d := a.drive(t)
			for tool, arguments := range map[string]args{"keyevent": {"keycode": "HOME"}, "run_task": {"task": "Go"}} {
				testkit.Contains(t, d.launch(testphone.NotesApp), "Opened")
				testkit.Check(t, a.Runner.Stop(d.holder()))
				testkit.Contains(t, d.call(tool, arguments), "stopped in Sidepocket")
			}
			testkit.Equal(t, []any{a.phone.App(), len(a.requests(stepper))}, []any{testphone.NotesApp, 0})
		},
	})
}
