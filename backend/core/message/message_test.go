package message_test

import (
	"encoding/json"
	"testing"

	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
)

func TestStoredMessagesAreWrittenAsTheyWereRead(t *testing.T) {
	for _, stored := range []string{
		`{"role":"user","parts":[{"kind":"text","text":"a","source":"a.md"},{"kind":"image","image":{"mime":"image/png","file":"f.png"}}],"sender":"owner","front":"telegram","via":"schedule"}`,
		`{"role":"assistant","parts":[{"kind":"thinking","opaque":{"z":1,"a":2}},{"kind":"call","call":{"id":"1","name":"read","arguments":"{","rejected":"cut"}}],"model":"a/b","meta":{"tokens":9}}`,
		`{"role":"tool","parts":[],"result":{"callId":"1","name":"read","isError":true,"diff":"+a","card":{"kind":"task","subject":"7"}},"seen":[{"path":"a","hash":"h","encoding":"e","after":1,"until":2}]}`,
		`{"role":"note","parts":[],"report":{"session":7,"title":"T","stage":"failed","subagent":true,"reason":"R"},"fault":"quota"}`,
		`{"role":"summary","parts":[],"keep":3}`,
	} {
		var m message.Message
		testkit.Check(t, json.Unmarshal([]byte(stored), &m))
		testkit.Equal(t, string(testkit.Must(json.Marshal(m))(t)), stored)
	}
	testkit.Equal(t, string(testkit.Must(json.Marshal(message.Picture("image/png", []byte("pixels"))))(t)), `{"kind":"image","image":{"mime":"image/png"}}`)
}

func TestTextIsWhatTheAuthorWrote(t *testing.T) {
	testkit.Equal(t, message.Message{Parts: []message.Part{
		{Kind: message.KindThinking, Text: "Hm."}, message.Text("One."), message.Text(""), {Kind: message.KindText, Text: "attached", Source: "a.md"}, message.Text("Two."),
	}}.Text(), "One.\nTwo.")
}

func TestOnlyTheLastReplysCallsCanBeUnanswered(t *testing.T) {
	calls := message.Message{Role: message.Assistant, Parts: []message.Part{
		{Kind: message.KindCall, Call: &message.Call{ID: "a"}}, {Kind: message.KindCall, Call: &message.Call{ID: "b"}},
	}}
	result := func(id string) message.Message {
		return message.Message{Role: message.Tool, Result: &message.Result{CallID: id}}
	}
	// Some providers use the same ids in every reply.
	history := []message.Message{calls, result("a"), result("b"), calls, result("b"), message.New(message.Note, "Stopped.")}
	testkit.Equal(t, message.Unanswered(history), []message.Call{{ID: "a"}})
	testkit.Equal(t, message.Unanswered(history[:3]), nil)
	testkit.Equal(t, message.Unanswered(append(history, message.New(message.Assistant, "Done."))), nil)
}

func TestACallsSummaryIsOneLineWithItsMostTellingArgument(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"path":"src","pattern":"TODO"}`: "tool TODO",
		`{"command":"","path":"src"}`:     "tool src",
		`{"command":"ls\nmake"}`:          "tool ls make",
		`{"command":7}`:                   "tool",
		`{"command":`:                     "tool",
	} {
		testkit.Equal(t, message.Call{Name: "tool", Arguments: arguments}.Summary(), want)
	}
}

func TestACallThatWasCutShortDidNotFail(t *testing.T) {
	for text, want := range map[string]string{
		"busy\n[Stopped before it finished.]\n[Kept as scripts/a.sh]": "Stopped",
		"[Interrupted before it finished.]":                           "Interrupted",
		"This call was interrupted, so its outcome is unknown.":       "Interrupted",
		"[Stopped before it finished.]\n[Exit status 1.]":             "",
	} {
		m := message.New(message.Tool, text)
		m.Result = &message.Result{IsError: true}
		testkit.Equal(t, m.CutShort(), want)
	}
}
