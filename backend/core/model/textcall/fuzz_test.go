package textcall_test

import (
	"encoding/json"
	"strings"
	"testing"

	"sidepocket/backend/core/message"
	"sidepocket/backend/core/model/textcall"
	"sidepocket/backend/testkit"
)

func FuzzCalls(f *testing.F) {
	f.Add("Sure.\n```json\n[{\"name\": \"read\", \"arguments\": \"{}\"}]\n```")
	f.Add("`<tool_call>read(` ~~~ {\"tool\": \"read\", ")
	f.Fuzz(func(t *testing.T, text string) {
		reply, written := read(text), textcall.FindWritten(text, tools)
		calls := reply.Calls()
		if !strings.HasPrefix(text, reply.Text()) || (len(calls) == 0 && reply.Text() != text) || (len(calls) > 0 && (calls[0].Name != "read" || written == nil)) {
			t.Fatalf("got %q, %+v and %+v", reply.Text(), calls, written)
		}
		if written != nil {
			testkit.Contains(t, text, written.Start)
		}
		// Nothing in an argument passes for a call of its own.
		arguments := string(testkit.Must(json.Marshal(map[string]string{"path": text}))(t))
		testkit.Equal(t, read(`{"tool": "read", "arguments": `+arguments+"}"+text).Calls(), []message.Call{{Name: "read", Arguments: arguments}})
	})
}
