package extension

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/extension/js"
)

// maxStreamed is how much of what a call streams is shown and kept.
const maxStreamed = 1 << 20

// sessionKinds lists the sessions that drop-ins take part in. A phone task is left out: its calls may hold what a person typed in secret.
var sessionKinds = []string{kinds.Folder, kinds.Assistant}

type tool struct {
	Name, Description string
	Parameters        json.RawMessage
	Replay, ReadOnly  bool

	checked agent.Tool
}

// work is the input of a tool or a hook.
type work struct {
	Conversation conversation `json:"conversation"`
	TaskID       int64        `json:"taskId"`
	CallID       string       `json:"callId,omitempty"`
	Call         piPart       `json:"call,omitzero"`
	Result       *piMessage   `json:"result,omitempty"`
	Messages     []piMessage  `json:"messages,omitempty"`
	// Scope names the call for what the module asks during it. Wrapped describes the tool that a wrapper stands for.
	Scope   int64  `json:"scope,omitempty"`
	Wrapped object `json:"wrapped,omitempty"`
	// Payload is the body of a request to a provider.
	Payload object `json:"payload,omitempty"`
}

func workIn(session agent.Session) work {
	return work{Conversation: conversationOf(session), TaskID: session.Turn}
}

func workOn(session agent.Session, call message.Call) work {
	w := workIn(session)
	w.CallID, w.Call = call.ID, piCall(call)
	return w
}

// agentTool belongs to no version: a run keeps its tools, and each of its calls goes to the version that is on by then.
func (s *Service) agentTool(module string, offered tool) (agent.Tool, error) {
	effect := agent.Effect{Kind: agent.Code}
	if offered.ReadOnly {
		effect.Kind = agent.Harmless
	}
	return agent.Tool{
		ToolSpec: agent.ToolSpec{Name: offered.Name, Description: offered.Description, Schema: withoutForeignPatterns(offered.Parameters)},
		Kinds:    sessionKinds, ReplaySafe: offered.Replay, Added: true,
		Offered: func(session agent.Session) bool { return s.serves(module, session) },
		Prepare: func(_ context.Context, call agent.Invocation, arguments json.RawMessage) (agent.Action, error) {
			if err := secret.RefuseMask(string(arguments)); err != nil && !offered.ReadOnly {
				return agent.Action{}, err
			}
			return agent.Action{Effect: effect, Run: func(ctx context.Context) (agent.Result, error) {
				return s.runTool(ctx, module, offered, call, string(arguments))
			}}, nil
		},
	}.Checked()
}

func (s *Service) runTool(ctx context.Context, module string, offered tool, call agent.Invocation, arguments string) (result agent.Result, err error) {
	if !s.serves(module, call.Session) {
		return result, fault.New(fault.Refused, "The owner no longer shares the extension %s.", module)
	}
	v, err := s.use(module)
	if err != nil {
		return result, err
	}
	defer v.calls.Done()
	// The gate judged the tool as it was offered.
	index := slices.IndexFunc(v.Tools, func(now tool) bool { return now.Name == offered.Name && (now.ReadOnly || !offered.ReadOnly) })
	if index < 0 {
		return result, fault.New(fault.NotFound, "The extension %s has changed, and no longer has this tool.", module)
	}
	if _, err := v.Tools[index].checked.Validate(arguments); err != nil {
		return result, err
	}
	if err := v.checkForeignPatterns(ctx, v.Tools[index], arguments); err != nil {
		return result, err
	}
	during, end := v.scopes.begin(call, nil)
	defer end()
	input := workOn(call.Session, message.Call{ID: call.CallID, Name: offered.Name, Arguments: arguments})
	input.Scope = during.id
	return v.execute(ctx, call, input)
}

// execute runs a tool of the module's, or its wrapper of another.
func (v *version) execute(ctx context.Context, call agent.Invocation, input work) (result agent.Result, err error) {
	var got piMessage
	output := &stream{show: call.Output, masked: secret.Stream{Set: v.service.Tools.Known(ctx, call.Session)}}
	err = v.enter(ctx, "runTool", input, output.write, &got)
	written := output.end()
	if thrown, ok := errors.AsType[*js.Error](err); ok && v.life.Err() == nil {
		// A throw is how a tool refuses. Its place is of use to the author, not to the model.
		v.log("warn", input.Call.Name+" threw at "+thrown.Error())
		return agent.Errorf("%s", safetext.Middle(thrown.Message, call.Budget)), nil
	}
	if err != nil {
		return result, err
	}
	if len(got.Content) == 0 {
		got.Content = []piPart{{Type: "text", Text: new(cmp.Or(written, "(no output)"))}}
	}
	parts, err := new(translator).inResult(got.Content)
	if input.Wrapped != nil { // The tool has fitted its result itself, and a wrapper's few words more must not cut it.
		call.Budget += maxToast
	}
	return agent.Result{Parts: withinBudget(parts, call.Budget), IsError: got.IsError}, err
}

// withinBudget cuts the middle of each text, in proportion, until together they fit.
func withinBudget(parts []message.Part, budget int) []message.Part {
	total := 0
	for _, part := range parts {
		total += len(part.Text)
	}
	for i, part := range parts {
		if total > budget {
			parts[i].Text = safetext.Middle(part.Text, int(int64(len(part.Text))*int64(budget)/int64(total)))
		}
	}
	return parts
}

// stream is what a call writes with api.output. A call that was stopped may go on writing, which is dropped.
type stream struct {
	mu     sync.Mutex
	show   func(chunk string)
	masked secret.Stream
	text   strings.Builder
}

func (s *stream) write(chunk string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.show == nil || s.text.Len() > maxStreamed {
		return
	}
	if s.text.Len()+len(chunk) > maxStreamed {
		chunk = strings.ToValidUTF8(chunk[:maxStreamed-s.text.Len()], "") + "\n[… the rest is left out …]"
	}
	s.text.WriteString(chunk)
	s.show(s.masked.Next(chunk))
}

func (s *stream) end() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if rest := s.masked.End(); rest != "" {
		s.show(rest)
	}
	s.show = nil
	return s.text.String()
}
