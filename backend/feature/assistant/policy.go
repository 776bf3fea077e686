package assistant

import (
	"context"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/conversation"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/assistant/onboarding"
	"sidepocket/backend/feature/workspace"
)

// allQuiet is the reply to a heartbeat that has nothing to say.
const allQuiet = "HEARTBEAT_OK"

var (
	//go:embed chat.md
	chatPrompt string
	//go:embed brief.md
	briefPrompt string
	//go:embed summarise.md
	summarisePrompt string
)

// meta is what the Assistant stores with a message.
type meta struct {
	// Command is what a slash command asks of the policy.
	Command command `json:"command,omitempty"`
	// Sent is when a person's message was sent.
	Sent string `json:"sent,omitempty"`
	// Routed marks the reply that starts a task in place of an answer.
	Routed bool   `json:"routed,omitempty"`
	Locale string `json:"locale,omitempty"`
	// Steered is the task that the message before was handed to.
	Steered int64 `json:"steered,omitempty"`
	// Onboarding is set on each reply of onboarding.
	Onboarding *onboarding.State `json:"onboarding,omitempty"`
	// Chat marks the Note that records the classifier's choice of conversation, so that going on later does not choose again.
	Chat bool `json:"chat,omitempty"`
	// Silent marks a heartbeat's reply that the window leaves out.
	Silent bool `json:"silent,omitempty"`
}

type command string

const (
	runCommand   command = "run"
	resetCommand command = "reset"
	helloCommand command = "hello"
	skipCommand  command = "skip"
)

func metaOf(m message.Message) (stored meta) {
	_ = json.Unmarshal(m.Meta, &stored) // Many messages have none.
	return stored
}

// attach adds to what the conversation has stored with a message.
func (m meta) attach(to *message.Message) {
	fields := map[string]json.RawMessage{}
	own, _ := json.Marshal(m) // Plain data, as is the rest.
	_ = json.Unmarshal(to.Meta, &fields)
	_ = json.Unmarshal(own, &fields)
	to.Meta, _ = json.Marshal(fields)
}

// policy routes the message that began its run, and leaves the rest to a conversation.
type policy struct {
	*Service
	session agent.Session
	setup   agent.Setup
	chat    agent.Policy
	// chatting is true once the message has been routed to the conversation.
	chatting bool
	// stepped is true once this run has taken a step.
	stepped bool
	// decided is the message for the step in progress, when routing has made it.
	decided *message.Message
}

func (s *Service) begin(_ context.Context, setup agent.Setup) (agent.Policy, error) {
	p := &policy{Service: s, session: setup.Session, setup: setup}
	p.readWorkspace()
	return p, nil
}

// readWorkspace makes the conversation, with the profile as it is now.
func (p *policy) readWorkspace() {
	rules, names := chatPrompt, []string{workspace.Agents, workspace.Soul, workspace.User, workspace.Identity, workspace.Tools, workspace.Memory}
	if p.setup.Model.Compact {
		rules, names = briefPrompt, p.space(p.session).Edited(names)
	}
	files := p.Workspace.Inject(p.session.Person(), names)
	system := rules + "\n## Workspace\nThe person keeps these files for you. Take your name and manner from them.\n" + files.Text + "\n\n" + p.setup.Sections
	p.chat = conversation.New(p.setup, conversation.Options{System: strings.TrimSpace(system), Pictures: p.Sessions.Media, GuardedSummary: summarisePrompt})
}

// trigger is the message that the next step answers. A Note on a failure or a stop does not count: Continue goes on from before it.
func trigger(history []message.Message) (m message.Message, index int) {
	for index, m = range slices.Backward(history) {
		if m.Role != message.Note || m.Meta != nil {
			return m, index
		}
	}
	return message.Message{}, -1
}

func (p *policy) Ended(history []message.Message) *agent.Outcome {
	last, index := trigger(history)
	if metaOf(last).Command != "" || conversation.IsFreshStart(last) {
		return nil
	}
	if caller, _ := trigger(history[:max(index, 0)]); last.Role == message.Tool && metaOf(caller).Routed {
		switch {
		case !last.Result.IsError:
			return &agent.Outcome{OK: true, Quiet: true, Text: caller.Text()}
		case p.stepped:
			return &agent.Outcome{Text: last.Text()}
		}
	}
	outcome := p.chat.Ended(history)
	if outcome != nil && outcome.OK && (metaOf(last).Silent || last.Role != message.Assistant) {
		outcome.Quiet = true
	}
	return outcome
}

func (p *policy) Request(ctx context.Context, history []message.Message) (agent.Request, error) {
	var err error
	if p.decided, p.stepped = nil, true; !p.chatting {
		if p.decided, err = p.route(ctx, history); err != nil || p.decided != nil {
			return agent.Request{Decided: &agent.Reply{}}, err
		}
		p.chatting = true
	}
	request, err := p.chat.Request(ctx, history)
	if p.setup.Model.Compact {
		request.Tools = withoutTasks(request.Tools, history)
	}
	for i, m := range request.Messages {
		if sent := metaOf(m).Sent; sent != "" {
			request.Messages[i].Parts = append([]message.Part{message.Text("[Sent " + sent + "]")}, m.Parts...)
		}
	}
	if p.session.Via == message.ViaHeartbeat && request.Auxiliary == "" {
		request.Auxiliary = "Going through the heartbeat's checklist"
		request.System += "\n\nThis turn is the periodic heartbeat, and nobody is waiting. If nothing needs the person's attention, reply with just " + allQuiet + "."
	}
	return request, err
}

func (p *policy) Read(reply agent.Reply) message.Message {
	if p.decided != nil {
		return *p.decided
	}
	answer := p.chat.Read(reply)
	if text := answer.Text(); p.session.Via == message.ViaHeartbeat && answer.Role == message.Assistant && len(answer.Calls()) == 0 &&
		!strings.ContainsFunc(strings.ReplaceAll(text, allQuiet, ""), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
		answer.Parts = []message.Part{message.Text(allQuiet)}
		meta{Silent: true}.attach(&answer)
	}
	return answer
}

func (p *policy) Close() {}
