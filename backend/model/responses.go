package model

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/openai"
	"github.com/tidwall/gjson"

	"sidepocket/backend/agent"
	"sidepocket/backend/message"
)

// planNamespace groups the tools for a ChatGPT plan, which takes none at the top level.
const planNamespace = "sidepocket"

// responsesDialect is OpenAI's Responses API, with nothing stored there. A thinking part's opaque data is its reasoning item.
type responsesDialect struct {
	*attempt
	reasoning []json.RawMessage
	end       ending
}

func (d *responsesDialect) provider() (fantasy.Provider, error) {
	return openai.New(openai.WithBaseURL(d.exchange.URL), openai.WithAPIKey(noKey), openai.WithHTTPClient(d.exchange.Client()),
		openai.WithUseResponsesAPI(), openai.WithResponsesAPIFunc(func(string) bool { return true }))
}

func (d *responsesDialect) amend(body object) {
	body["input"] = d.input(objects(body["input"], ""))
	if d.System != "" {
		body["instructions"] = d.System
	}
	if !d.plan {
		body["max_output_tokens"] = d.model.MaxOutput // A plan rejects it.
	}
	if d.source.ID == openAIID {
		// Requests with one key go to the machine that has their prefix cached.
		sum := sha256.Sum256([]byte(d.System))
		body["prompt_cache_key"] = hex.EncodeToString(sum[:16])
	}
	if d.Thinking != off {
		body["reasoning"] = object{"effort": d.Thinking, "summary": "auto"}
		body["include"] = []string{"reasoning.encrypted_content"}
	} else if len(d.model.Thinking) > 1 && d.source.ID == openAIID {
		body["reasoning"] = object{"effort": "none"}
	}
	var tools []object
	for _, tool := range d.Tools {
		tools = append(tools, object{"type": "function", "name": tool.Name, "description": tool.Description, "parameters": tool.Schema, "strict": false})
	}
	if tools != nil && d.plan {
		tools = []object{{"type": "namespace", "name": planNamespace, "description": "The tools of this session.", "tools": tools}}
	}
	if tools != nil {
		body["tools"] = tools
	}
	if d.RequireCall {
		body["tool_choice"] = "required"
	}
}

// input leaves out the system prompt, and puts each reasoning item back before the item that followed it.
func (d *responsesDialect) input(items []object) []any {
	var parts []message.Part
	for _, m := range d.said() {
		parts = append(parts, m.Parts...)
	}
	var input []any
	for _, item := range items {
		isCall := item["type"] == "function_call"
		if isCall || item["role"] == "assistant" {
			own := slices.IndexFunc(parts, func(part message.Part) bool { return part.Kind != message.KindThinking })
			for _, thinking := range parts[:own] {
				if thinking.Opaque != nil {
					input = append(input, thinking.Opaque)
				}
			}
			parts = parts[own+1:]
		}
		if isCall && d.plan {
			item["namespace"] = planNamespace
		}
		if item["role"] != "system" && item["role"] != "developer" {
			input = append(input, item)
		}
	}
	return input
}

func (d *responsesDialect) watch(event gjson.Result) {
	switch item := event.Get("item"); event.Get("type").Str {
	case "response.output_item.done":
		if item.Get("type").Str != "reasoning" {
			return
		}
		// Without its encrypted content an item cannot go back, as OpenAI has not stored it.
		var data json.RawMessage
		if encrypted := item.Get("encrypted_content").Str; encrypted != "" {
			summary := append([]any{}, list(item.Get("summary"))...)
			data = encode(object{"type": "reasoning", "id": item.Get("id").Str, "summary": summary, "encrypted_content": encrypted})
		}
		d.reasoning = append(d.reasoning, data)
	case "response.completed":
		d.end = complete
	case "response.incomplete":
		if d.end = cutOff; event.Get("response.incomplete_details.reason").Str == "content_filter" {
			d.end = filtered
		}
	}
}

func list(value gjson.Result) []any {
	values, _ := value.Value().([]any)
	return values
}

func (d *responsesDialect) finish(reply *agent.Reply) ending {
	attach(reply, message.KindThinking, d.reasoning)
	for i, part := range reply.Parts {
		if part.Kind == message.KindThinking {
			reply.Parts[i].Text = strings.TrimSpace(part.Text)
		}
	}
	return d.end
}
