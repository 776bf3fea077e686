package model

import (
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/ollamalive"
)

func TestLiveOllama(t *testing.T) {
	host, name := ollamalive.Start(t)
	r := newRig(t, "OLLAMA_HOST="+host, "OLLAMA_CONTEXT_LENGTH=1024")
	ref := r.Default(t.Context()).Model
	testkit.Equal(t, ref, "ollama/"+name)
	model := testkit.Must(r.Resolve(t.Context(), ref))(t)
	testkit.Equal(t, model.Info().Tools, true)

	request := prompt("Write the word hello to the file a.txt.")
	reply := testkit.Must(model.Stream(t.Context(), request, nil))(t)
	calls := said(reply).Calls()
	if len(calls) != 1 || calls[0].Name != "write" || !strings.Contains(calls[0].Arguments, "a.txt") || reply.Usage.Input == 0 {
		t.Fatalf("got %s", encode(reply))
	}

	var streamed strings.Builder
	request = answered(t, request, ref, reply, message.Text("Wrote a.txt."))
	reply = testkit.Must(model.Stream(t.Context(), request, func(delta agent.Delta) { streamed.WriteString(delta.Text) }))(t)
	if streamed.Len() == 0 || streamed.String() != said(reply).Text() {
		t.Errorf("streamed %q, got %s", streamed.String(), encode(reply))
	}
	t.Logf("call %s, then %s", encode(calls), encode(reply))

	_, err := model.Stream(t.Context(), prompt(strings.Repeat("one two three ", 1000)), nil)
	testkit.Fault(t, err, fault.Overflow, "too long")
	t.Log(err)
}
