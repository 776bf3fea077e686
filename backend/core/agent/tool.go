package agent

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sidepocket/backend/core/message"
)

// Tool is something that a model can call.
type Tool struct {
	ToolSpec
	// Kinds lists the kinds of session that are offered the tool.
	Kinds []string
	// Offered narrows that down, once a run. It may be nil.
	Offered func(Session) bool
	// Respec gives the tool as a model is to see it in one run. It may be nil.
	Respec func(Session) ToolSpec
	// Brief is the tool as the compact set has it, or nil; BriefFor may narrow that to one kind of session.
	// The set also has the tools that are Added by the person.
	Brief    *ToolSpec
	BriefFor string
	Added    bool
	// Ahead gives the arguments of the calls to make for a model with the compact set, before it reads a message. It may be nil.
	Ahead func(Session, message.Message) []string
	// ReplaySafe lets an interrupted call run again. Any other call is never repeated.
	ReplaySafe bool
	// Parallel marks a replay-safe tool that only reads, so that its calls can run side by side.
	Parallel bool
	// Polls marks a tool that is rightly called again and again with the same result.
	Polls bool
	// Prepare gets validated arguments and must change nothing. An error becomes the call's result.
	Prepare func(ctx context.Context, call Invocation, arguments json.RawMessage) (Action, error)

	schema toolSchema
}

// Invocation is the setting of one call.
type Invocation struct {
	Session Session
	CallID  string
	// Policy is the run's policy, for tools that share state with it.
	Policy Policy
	// History is the transcript so far, which ends in the reply that made the call.
	History []message.Message
	// Budget is how many bytes of text the result may hold. It shrinks with the model's window.
	Budget int
	// Compact is true for the call of a model that gets the compact set.
	Compact bool
	// Output streams text to the people who watch. The model does not get it.
	Output func(chunk string)
}

// Key names the call within its session, and is the same when it runs again after a crash.
// Its arguments count too, since some providers number their calls afresh after a compaction.
func (i Invocation) Key() string {
	var arguments string
	for _, call := range message.Unanswered(i.History) {
		if call.ID == i.CallID {
			arguments = call.Arguments
		}
	}
	return fmt.Sprintf("%d:%s:%.8x", i.Session.Turn, i.CallID, sha256.Sum256([]byte(arguments)))
}

// Action is a prepared call. The gate judges Effect, and Run does exactly that.
type Action struct {
	Effect Effect
	// Handover is set by a call that gives words to other work.
	Handover *Handover
	// Hear gets the gate's admission just before Run, with the answer to an Inquiry or an Authorisation, whatever it is.
	Hear func(Admission)
	// Run must return soon after ctx ends. An error becomes an error result, unless it is Fatal.
	Run func(ctx context.Context) (Result, error)
}

// Handover is what a call tells a task, a session or a schedule to do. That work takes the words for the person's own.
type Handover struct {
	// Question asks for leave, as in "Start this task?"
	Question, Words string
}

// Result is what a call gives the model.
type Result struct {
	Parts   []message.Part
	IsError bool
	// Diff shows people what changed.
	Diff string
	Card *message.Card
	Seen []message.Seen
	// Admission is what the gate allowed the call. The loop fills it in, for the AfterTool hooks.
	Admission Admission
	// Admitted is true when Admission is that of an action which the call took through Act.
	Admitted bool
}

// Confirmed is a change that the owner must approve word for word, since those words outlast the run.
func Confirmed(question, words string, run func(context.Context) (Result, error)) Action {
	return Action{Effect: Effect{Kind: Arrange, Question: &Question{Kind: Confirmation, Text: question, Subject: words}}, Run: run}
}

// Textf makes a result of plain text.
func Textf(format string, args ...any) Result {
	return Result{Parts: []message.Part{message.Text(fmt.Sprintf(format, args...))}}
}

// Errorf makes an error result.
func Errorf(format string, args ...any) Result {
	result := Textf(format, args...)
	result.IsError = true
	return result
}

// Fatal marks a tool's error as one that the model cannot work around: it is the call's result, and it ends the run.
func Fatal(err error) error { return fatalError{err} }

type fatalError struct{ error }

func (f fatalError) Unwrap() error { return f.error }

// NewTool makes a tool whose schema comes from the struct Args: a field is required unless it is `omitempty`,
// and its `jsonschema` tag describes it.
func NewTool[Args any](name, description string, prepare func(context.Context, Invocation, Args) (Action, error)) Tool {
	schema := infer(reflect.TypeFor[Args]())
	return Tool{
		ToolSpec: ToolSpec{Name: name, Description: strings.TrimSpace(description), Schema: slices.Clone(schema.encoded)},
		schema:   schema,
		Prepare: func(ctx context.Context, call Invocation, arguments json.RawMessage) (Action, error) {
			var args Args
			if err := json.Unmarshal(arguments, &args); err != nil {
				return Action{}, fmt.Errorf("the arguments do not fit the schema: %w", err)
			}
			return prepare(ctx, call, args)
		},
	}
}

// For returns the tool, offered to those kinds of session.
func (t Tool) For(kinds ...string) Tool {
	t.Kinds = kinds
	return t
}

// Reading returns the tool, marked as one that only reads.
func (t Tool) Reading() Tool {
	t.ReplaySafe, t.Parallel = true, true
	return t
}

// Replayable returns the tool, marked as safe to run twice.
func (t Tool) Replayable() Tool {
	t.ReplaySafe = true
	return t
}
