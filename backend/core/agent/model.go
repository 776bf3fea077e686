package agent

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/message"
)

// Model is a language model that is ready to use.
type Model interface {
	Info() ModelInfo
	// Stream makes one attempt, with no retries. Its errors are faults: Transient when another attempt may work,
	// which includes every stream that did not end properly. With an error, Reply holds at most the usage.
	Stream(ctx context.Context, request Request, onDelta func(Delta)) (Reply, error)
}

// ModelInfo describes a model.
type ModelInfo struct {
	// Ref is provider/modelId.
	Ref      string `json:"ref"`
	Provider string `json:"provider"`
	Name     string `json:"name"`
	// Window is the context size in tokens that requests really get.
	Window    int  `json:"window"`
	MaxOutput int  `json:"maxOutput"`
	Vision    bool `json:"vision"`
	// Tools is false for a model that is asked to write its calls as JSON in text.
	Tools bool `json:"tools"`
	// Thinking lists the levels that the model has, lowest first.
	Thinking []string `json:"thinking"`
	// Price is nil when it is not known.
	Price *Price `json:"price,omitempty"`
	// Local is true for a model that runs on this computer.
	Local bool `json:"local"`
	// Compact is true for a model that gets the compact set: few tools, short prompts and listed choices.
	Compact bool `json:"-"`
}

// Price is in dollars per million tokens.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead"`
	CacheWrite float64 `json:"cacheWrite"`
	// Tiers are the prices for long prompts. The one with the highest Above that a prompt's tokens pass holds for the whole request.
	Tiers []Price `json:"tiers,omitempty"`
	Above int64   `json:"inputTokensAbove,omitempty"`
}

// Cost returns the price of usage in billionths of a dollar.
func (p Price) Cost(usage Usage) int64 {
	for _, tier := range p.Tiers {
		if usage.Total()-usage.Output > tier.Above && tier.Above > p.Above {
			p = tier
		}
	}
	return int64(math.Round(1000 * (p.Input*float64(usage.Input) + p.Output*float64(usage.Output) +
		p.CacheRead*float64(usage.CacheRead) + p.CacheWrite*float64(usage.CacheWrite))))
}

// Usage counts one request's tokens. Input excludes the cached ones.
type Usage struct {
	Input, Output, CacheRead, CacheWrite int64
}

// Total is how much of the window the request and its reply took.
func (u Usage) Total() int64 { return u.Input + u.Output + u.CacheRead + u.CacheWrite }

// Request is what a model is asked. Its pictures carry their Data.
// The model repairs Messages for its provider, so a policy may pass the transcript as it is stored.
type Request struct {
	System   string
	Messages []message.Message
	Tools    []ToolSpec
	// Thinking is lowered to the highest level that the model has.
	Thinking string
	// RequireCall forces a tool call where the provider allows that.
	RequireCall bool
	// MaxOutput bounds the reply of Ollama or a Chat Completions server, in tokens, where it is not 0.
	MaxOutput int
	// JSON asks for one JSON object, of a server that can enforce that.
	JSON bool
	// Auxiliary marks a request whose reply is no answer. People see these words while it runs, not its stream.
	Auxiliary string
	// Shapes may change the JSON body that is made of the request, just before it is sent.
	Shapes []func(body map[string]any) `json:"-"`
	// Decided is the reply, for a step that its policy takes without a model. Nothing is sent.
	Decided *Reply
}

// ToolSpec is a tool as a model sees it.
type ToolSpec struct {
	Name        string
	Description string
	// Schema is the JSON Schema of the arguments, an object.
	Schema json.RawMessage
}

// Reply is a model's whole answer.
type Reply struct {
	Parts []message.Part
	Usage Usage
	// CutOff is true when the answer hit the output limit.
	CutOff bool
}

// Delta is a streamed piece of text, thinking or a call. A Watcher gets none of a call's.
type Delta struct {
	Kind message.Kind
	Text string
}

// ThinkingLevels lists the levels, lowest first.
func ThinkingLevels() []string {
	return []string{"off", "minimal", "low", "medium", "high", "xhigh", "max"}
}

// ParseThinking checks a level that a person typed.
func ParseThinking(text string) (string, error) {
	return oneOf("thinking level", text, ThinkingLevels())
}

func oneOf[T ~string](what, text string, choices []T) (T, error) {
	if choice := T(strings.ToLower(strings.TrimSpace(text))); slices.Contains(choices, choice) {
		return choice, nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return "", fault.New(fault.Invalid, "%q is not a %s.", text, what).Fix("Use one of: %s.", strings.Join(names, ", "))
}
