package model

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
)

func FuzzThinkingTags(f *testing.F) {
	f.Add(" <think>a</thin</think>\n\nb<think>", uint8(0), false)
	f.Add("<|channel|>analysis<|message|>a<|end|><|channel|>final<|message|>b", uint8(4), false)
	f.Add("[THINK] is a tag", uint8(6), true)
	f.Fuzz(func(t *testing.T, text string, size uint8, quoted bool) {
		sorted := func(size int) agent.Reply {
			tags := untagger{into: newCollector(func(agent.Delta) {}), speaksOf: func(string) bool { return quoted }}
			for piece := range slices.Chunk([]byte(text), size) {
				tags.write(string(piece))
			}
			tags.end()
			return tags.into.reply()
		}
		whole := sorted(len(text) + 1)
		testkit.Equal(t, sorted(int(size)+1), whole)
		if text != "" && strings.IndexAny(strings.TrimSpace(text), "<[◁") != 0 {
			testkit.Equal(t, whole.Parts, []message.Part{message.Text(text)})
		}
	})
}

func FuzzFragments(f *testing.F) {
	for habits := range uint8(16) {
		f.Add(`}{"\`, habits, habits)
	}
	f.Add(`{"index":0,"id":"a","function":{"name":"functions.read","arguments":{}}}`, uint8(0), uint8(0))
	f.Fuzz(func(t *testing.T, value string, size, habits uint8) {
		const noIndex, oneIndex, idAgain, nameAgain = 1, 2, 4, 8
		calls := assembler{into: newCollector(func(agent.Delta) {}), tools: []agent.ToolSpec{{Name: "read"}}, byIndex: map[string]*growingCall{}, byID: map[string]*growingCall{}}
		arguments := string(testkit.Must(json.Marshal(map[string]any{"a": map[string]string{"b": value}}))(t))
		var want []message.Call
		for index, id := range []string{"a", "b"} {
			want = append(want, message.Call{ID: id, Name: "read", Arguments: arguments})
			for i, piece := range slices.Collect(slices.Chunk([]rune(arguments), int(size)+1)) {
				delta := map[string]any{"index": index, "arguments": string(piece)}
				if habits&noIndex != 0 {
					delete(delta, "index")
				} else if habits&oneIndex != 0 {
					delta["index"] = 0
				}
				if i == 0 || habits&idAgain != 0 {
					delta["id"] = id
				}
				if i == 0 || habits&nameAgain != 0 {
					delta["name"] = "read"
				}
				calls.add(gjson.ParseBytes(testkit.Must(json.Marshal(delta))(t)))
			}
		}
		testkit.Equal(t, []any{calls.end(), message.Message{Parts: calls.into.reply().Parts}.Calls()}, []any{true, want})

		// Fragments of any other shape take no call away.
		for line := range strings.Lines(value) {
			calls.add(gjson.Parse(line))
		}
		calls.end()
		testkit.Equal(t, calls.into.reply().Parts[1].Call.ID, "b")
	})
}
