package phone

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"sidepocket/backend/base/event"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/skill"
	"sidepocket/backend/feature/workspace"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is the service under the real loop, with a real adb server.
type rig struct {
	*Service
	t    *testing.T
	base *testkit.Base
	loop *agent.Loop
	// answered is true when the test answers the service's own questions. Otherwise they are refused.
	answered atomic.Bool
}

func newRig(t *testing.T, getenv func(string) string) *rig {
	base := testkit.NewBase(t)
	r := &rig{t: t, base: base, loop: &agent.Loop{Registry: &agent.Registry{}, Gate: openGate{}, Clock: base.Clock}}
	spaces := workspace.New(workspace.Options{Base: base.Base, Dir: t.TempDir()})
	skills := &skill.Library{Home: base.Dir, PiDir: base.Dir, Workspace: base.Dir, ExtraPaths: func() ([]string, error) { return nil, nil }}
	base.Getenv = getenv
	r.Service = New(Options{Base: base.Base, Gate: &guard.Gate{DB: base.DB, Events: base.Events, Notices: base.Notices, Clock: base.Clock, Registry: r.loop.Registry}, Workspace: spaces, Skills: skills})
	testkit.Check(t, r.replays.Set(false)) // Every step is to come from the script.
	t.Cleanup(r.Close)
	t.Cleanup(base.Events.Subscribe(func(e event.Event) {
		if changed, ok := e.(guard.Changed); ok && len(changed.Approvals) > 0 && !r.answered.Load() {
			_ = r.options.Gate.Refuse(changed.Approvals[0].ID, "nobody is there.") // It may have gone.
		}
	}))
	testkit.Check(t, r.loop.Registry.Register(r.Module()))
	testkit.Check(t, r.loop.Registry.Register(agent.Module{Name: "extra", Sections: []agent.Section{{
		Kinds: []string{kinds.Task}, Render: func(context.Context, agent.Session) (string, error) { return "A registered section.", nil },
	}}}))
	return r
}

// openGate admits only the effects that a task may have.
type openGate struct{}

func (openGate) Admit(_ context.Context, _ agent.Session, _ message.Call, effect agent.Effect, _ func()) (agent.Admission, error) {
	if effect.Kind != agent.Gesture && effect.Kind != agent.Harmless {
		return agent.Admission{Refusal: "unexpected effect"}, nil
	}
	return agent.Admission{}, nil
}

// turn is one scripted reply to a step's prompt.
type turn func(prompt string) agent.Reply

func call(name, arguments string) turn {
	return func(string) agent.Reply {
		return agent.Reply{Parts: []message.Part{{Kind: message.KindCall, Call: &message.Call{Name: name, Arguments: arguments}}}}
	}
}

func tap(label string) turn {
	return func(prompt string) agent.Reply {
		id, _ := testphone.ElementID(prompt, label)
		return call("tap_element", fmt.Sprintf(`{"elementId":%d}`, id))(prompt)
	}
}

func typeText(text string) turn {
	arguments, _ := json.Marshal(map[string]string{"text": text})
	return call("type_text", string(arguments))
}

func finish(text string) turn { return call("finish", fmt.Sprintf(`{"message":%q}`, text)) }

// after does something while the model is thinking.
func after(work func(), reply turn) turn {
	return func(prompt string) agent.Reply {
		work()
		return reply(prompt)
	}
}

// session is a journal in memory, its watcher and its scripted model.
type session struct {
	rig    *rig
	phone  string
	blind  bool
	small  bool
	script []turn

	mu       sync.Mutex // guards the fields below
	history  []message.Message
	steers   []message.Message
	started  string
	status   string
	requests []agent.Request
}

func (r *rig) session(phone *testphone.Phone, task string, script ...turn) *session {
	return &session{rig: r, phone: phone.Serial, script: script, history: []message.Message{message.New(message.User, task)}}
}

func (s *session) run(ctx context.Context) (agent.Outcome, error) {
	return s.rig.loop.Run(ctx, s, s, s)
}

func (s *session) succeed(answer string) {
	s.rig.t.Helper()
	if outcome, err := s.run(s.rig.t.Context()); err != nil || outcome != (agent.Outcome{OK: true, Text: answer}) {
		s.rig.t.Errorf("ended with %+v (%v) after %q", outcome, err, s.results())
	}
}

// start runs the session beside the test, and returns the wait for its success.
func (s *session) start(answer string) (wait func()) {
	var group sync.WaitGroup
	group.Go(func() { s.succeed(answer) })
	s.rig.t.Cleanup(group.Wait)
	return group.Wait
}

func (s *session) awaitStatus(words string) {
	s.rig.t.Helper()
	testkit.Eventually(s.rig.t, "the status "+words, func() bool {
		defer s.lock()()
		return strings.Contains(s.status, words)
	})
}

func (s *session) prompt(step int) string { return s.requests[step-1].Messages[0].Text() }

func (s *session) wantInPrompt(step int, parts ...string) {
	s.rig.t.Helper()
	for _, part := range parts {
		if !strings.Contains(s.prompt(step), part) {
			s.rig.t.Errorf("step %d lacks %q:\n%s", step, part, s.prompt(step))
		}
	}
}

func (s *session) results() (texts []string) {
	for _, m := range s.History() {
		if m.Role == message.Tool {
			texts = append(texts, m.Text())
		}
	}
	return texts
}

func (s *session) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *session) Info() agent.ModelInfo {
	return agent.ModelInfo{Ref: "test/model", Window: 100_000, Vision: !s.blind, Compact: s.small, Tools: true}
}

func (s *session) Stream(_ context.Context, request agent.Request, _ func(agent.Delta)) (agent.Reply, error) {
	unlock := s.lock()
	s.requests = append(s.requests, request)
	step := len(s.requests)
	unlock()
	if step > len(s.script) {
		return agent.Reply{}, fmt.Errorf("the script has no step %d", step)
	}
	return s.script[step-1](request.Messages[0].Text()), nil
}

func (s *session) Session() agent.Session {
	return agent.Session{Kind: kinds.Task, Phone: s.phone, Mode: agent.Auto}
}

func (s *session) History() []message.Message {
	defer s.lock()()
	return slices.Clone(s.history)
}

func (s *session) Append(m message.Message) error {
	defer s.lock()()
	if s.history = append(s.history, m); m.Role == message.Tool {
		s.started = ""
	}
	return nil
}

func (s *session) StartCall(id string) error {
	defer s.lock()()
	s.started = id
	return nil
}

func (s *session) StartedCall() string {
	defer s.lock()()
	return s.started
}

func (s *session) TakeSteers() error {
	defer s.lock()()
	s.history, s.steers = append(s.history, s.steers...), nil
	return nil
}

func (s *session) Status(text string) {
	defer s.lock()()
	s.status = text
}

func (*session) Admit(context.Context, agent.ModelInfo, int64) error { return nil }
func (*session) Spend(agent.ModelInfo, agent.Usage) error            { return nil }
func (*session) Delta(agent.Delta)                                   {}
func (*session) Output(string, string)                               {}
func (*session) Retrying(string, time.Time)                          {}
