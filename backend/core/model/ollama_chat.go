package model

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/model/schema"
)

func (a *attempt) chatWithOllama(ctx context.Context) (agent.Reply, error) {
	var last api.ChatResponse
	content := untagger{into: a.got, speaksOf: a.speaksOf}
	request := a.ollamaRequest()
	err := ollamaClient(a.exchange).Chat(ctx, request, func(chunk api.ChatResponse) error {
		a.got.say(message.KindThinking, chunk.Message.Thinking)
		content.write(chunk.Message.Content)
		for _, call := range chunk.Message.ToolCalls {
			a.got.write(a.got.beginCall(call.ID, call.Function.Name), call.Function.Arguments.String())
		}
		last = chunk
		return nil
	})
	if err == nil && !last.Done {
		err = io.ErrUnexpectedEOF // The client takes a stream that just stops for a finished one.
	}
	content.end()
	reply := a.got.reply()
	a.splitAtLoneClose(&reply)
	reply.Usage, reply.CutOff = agent.Usage{Input: int64(last.PromptEvalCount), Output: int64(last.EvalCount)}, last.DoneReason == "length"
	// Ollama swallows a call that it cannot parse. All that shows is tokens spent on nothing; an empty answer takes one.
	if err == nil && len(a.Tools) > 0 && len(reply.Parts) == 0 && last.EvalCount > 1 && !reply.CutOff {
		err = errGarbled
	}
	calls := slices.DeleteFunc(slices.Clone(reply.Parts), func(part message.Part) bool { return part.Call == nil })
	if err == nil && a.model.Compact && len(calls) == 1 && !reply.CutOff {
		reply.Usage.Output += a.completeCall(ctx, request, calls[0].Call)
	}
	return reply, a.exchange.Explain(ctx, err)
}

// completeCall asks again for a call that lacks a required argument, and returns the tokens that this took.
// Ollama holds no call to its schema, but it does an answer; a small model does not mend a call when it is told to.
func (a *attempt) completeCall(ctx context.Context, request *api.ChatRequest, call *message.Call) (tokens int64) {
	at := slices.IndexFunc(request.Tools, func(tool api.Tool) bool { return tool.Function.Name == call.Name })
	if at < 0 {
		return 0
	}
	parameters := request.Tools[at].Function.Parameters
	if !lacksAny(call.Arguments, parameters.Required) {
		return 0
	}
	var answer strings.Builder
	request.Format = encode(parameters)
	err := ollamaClient(a.exchange).Chat(ctx, request, func(chunk api.ChatResponse) error {
		answer.WriteString(chunk.Message.Content)
		tokens = int64(chunk.EvalCount)
		return nil
	})
	if err == nil && !lacksAny(answer.String(), parameters.Required) {
		call.Arguments = strings.TrimSpace(answer.String())
	}
	return tokens
}

func lacksAny(arguments string, names []string) bool {
	var given object
	_ = json.Unmarshal([]byte(arguments), &given) // What is no object lacks them all.
	return slices.ContainsFunc(names, func(name string) bool { return given[name] == nil })
}

func (a *attempt) ollamaRequest() *api.ChatRequest {
	// Left to itself, Ollama uses a small window and silently drops what does not fit.
	request := &api.ChatRequest{
		Model: a.model.id, Truncate: new(false), Shift: new(false),
		Options: object{"num_ctx": a.model.Window, "num_predict": a.outputLimit()},
	}
	if a.JSON {
		request.Format = json.RawMessage(`"json"`)
	}
	if a.model.budgeted {
		request.Think = &api.ThinkValue{Value: a.Thinking != off}
	} else if a.Thinking != off {
		request.Think = &api.ThinkValue{Value: a.Thinking}
	}
	for _, tool := range a.Tools {
		function := api.ToolFunction{Name: tool.Name, Description: tool.Description}
		// Ollama's types keep the order of the properties, but do not hold every schema.
		if json.Unmarshal(tool.Schema, &function.Parameters) != nil {
			function.Parameters = api.ToolFunctionParameters{}
			_ = json.Unmarshal(encode(schema.Simplify(tool.Schema)), &function.Parameters) // They hold every simplified one.
		}
		request.Tools = append(request.Tools, api.Tool{Type: "function", Function: function})
	}
	if a.System != "" {
		request.Messages = append(request.Messages, api.Message{Role: "system", Content: a.System})
	}
	for _, m := range a.Messages {
		request.Messages = append(request.Messages, ollamaMessage(m))
	}
	return request
}

func ollamaMessage(m message.Message) api.Message {
	converted := api.Message{Role: string(m.Role), Content: m.Text()}
	if m.Result != nil {
		converted.ToolCallID, converted.ToolName = m.Result.CallID, m.Result.Name
	}
	for _, part := range m.Parts {
		switch part.Kind {
		case message.KindThinking:
			converted.Thinking += part.Text
		case message.KindImage:
			converted.Images = append(converted.Images, part.Image.Data)
		case message.KindCall:
			function := api.ToolCallFunction{Index: len(converted.ToolCalls), Name: part.Call.Name}
			_ = json.Unmarshal([]byte(part.Call.Arguments), &function.Arguments) // Repair has made them an object.
			converted.ToolCalls = append(converted.ToolCalls, api.ToolCall{ID: part.Call.ID, Function: function})
		case message.KindText:
		}
	}
	return converted
}
