package model

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func eachAPI(t *testing.T, test func(t *testing.T, r *rig, server *modelserver.Server)) {
	for _, api := range modelserver.APIs() {
		t.Run(string(api), func(t *testing.T) {
			r, server := signedInTo(t, api)
			test(t, r, server)
		})
	}
}

func twoCalls() modelserver.Reply {
	return modelserver.Reply{Thinking: "Two files.", Text: "On it."}.And("write", object{"path": "a"}).And("write", nil)
}

func picture() message.Part { return message.Picture("image/png", []byte("picture")) }

func TestThinkingCallsAndPicturesGoBack(t *testing.T) {
	eachAPI(t, func(t *testing.T, r *rig, server *modelserver.Server) {
		first := twoCalls()
		first.Usage = modelserver.Usage{Input: 70, Output: 9, CacheRead: 30}
		server.Script(first, modelserver.Reply{Thinking: "Good.", Text: "Done."}, modelserver.Say("Welcome."))
		request := prompt("Go.")
		request.Thinking, request.RequireCall = "max", true
		streamed := map[message.Kind]string{}
		model := testkit.Must(r.Resolve(t.Context(), server.Model))(t)
		reply := testkit.Must(model.Stream(t.Context(), request, func(delta agent.Delta) { streamed[delta.Kind] += delta.Text }))(t)
		testkit.Equal(t, streamed[message.KindText], "On it.")
		testkit.Equal(t, strings.TrimSpace(streamed[message.KindThinking]), "Two files.")
		testkit.Equal(t, reply.Parts[0].Text, "Two files.")
		testkit.Equal(t, said(reply).Calls()[0].Arguments+said(reply).Calls()[1].Arguments, `{"path":"a"}{}`)
		testkit.Equal(t, [2]int64{reply.Usage.Total(), reply.Usage.Output}, [2]int64{109, 9})
		testkit.Equal(t, reply.Usage.CacheRead == 30, !model.Info().Local)

		request = answered(t, request, server.Model, reply, message.Text("ok"), picture())
		reply = testkit.Must(r.ask(server.Model, request))(t)
		sent := last(server)
		testkit.Equal(t, sent.System+strings.Join(sent.Tools, ","), "Be brief.write")
		testkit.Equal(t, sent.Messages[1].Thinking, true)
		testkit.Equal(t, sent.Last().Images, 2)

		request = answered(t, request, server.Model, reply)
		request.Messages = append(request.Messages, message.New(message.Note, "private"), message.New(message.User, "Thanks."))
		testkit.Must(r.ask(server.Model, request))(t)
		testkit.Equal(t, last(server).Messages[5].Thinking, true)
		testkit.Equal(t, strings.Contains(string(last(server).Raw), "private"), false)
	})
}

func TestChangeOfModelInMidTurn(t *testing.T) {
	r := newRig(t)
	servers := map[string]*modelserver.Server{}
	for _, api := range modelserver.APIs() {
		server := modelserver.Start(t, api)
		server.Answer(func(modelserver.Request) modelserver.Reply { return twoCalls() })
		r.set(append(server.Env(), server.KeyEnv())...)
		servers[server.Model] = server
		switch api {
		case modelserver.Anthropic:
			servers["anthropic/claude-haiku-4-5-20251001"] = server
		case modelserver.Gemini:
			servers["google/gemini-2.5-flash"] = server
		case modelserver.Completions:
			testkit.Must(r.AddServer(t.Context(), "own", server.URL, server.Key, false))(t)
			servers["own/deepseek-v4-pro"], servers["own/mistral-small"] = server, server
		default:
		}
	}
	for from := range servers {
		for to, server := range servers {
			request := prompt("Go.")
			request.Thinking, request.RequireCall = "high", true
			reply := testkit.Must(r.ask(from, request))(t)
			reply.Parts[len(reply.Parts)-1].Call.ID = "functions.write:0|" + strings.Repeat("x", 80)
			request = answered(t, request, from, reply, picture())
			request.Messages[3].Result.CallID = "orphan"
			if _, err := r.ask(to, request); err != nil {
				t.Fatalf("%s to %s: %v", from, to, err)
			}
			t.Log(from, "to", to)
			testkit.Equal(t, last(server).Messages[1].Thinking, from == to)
		}
	}
}

func TestFailures(t *testing.T) {
	eachAPI(t, func(t *testing.T, r *rig, server *modelserver.Server) {
		dropped := twoCalls()
		dropped.Drop = true
		for i, c := range []struct {
			reply modelserver.Reply
			kind  fault.Kind
		}{
			{modelserver.Fail(429, 7*time.Second), fault.Transient},
			{modelserver.Fail(500, 0), fault.Transient},
			{modelserver.Fail(529, 0), fault.Transient},
			{dropped, fault.Transient},
			{modelserver.Reply{Text: "Half", Drop: true}, fault.Transient},
			{modelserver.Reply{Text: "Half", Overloaded: true}, fault.Transient},
			{modelserver.Reply{Overflow: true}, fault.Overflow},
			{modelserver.Reply{Quota: true}, fault.Quota},
			{modelserver.Fail(401, 0), fault.SignIn},
			{modelserver.Reply{Status: 400, Error: "bad request with " + server.Key}, fault.Failed},
		} {
			server.Script(c.reply)
			reply, err := r.ask(server.Model, prompt("Go."))
			failure, _ := errors.AsType[*fault.Error](err)
			if failure == nil || failure.Kind != c.kind || failure.RetryAfter != c.reply.RetryAfter || failure.Remedy == "" || reply.Parts != nil {
				t.Fatalf("case %d: got %#v and %v", i, err, reply)
			}
			testkit.Equal(t, server.Key != "" && strings.Contains(err.Error(), server.Key), false)
			testkit.Equal(t, len(server.Requests()), i+1)
		}
	})
}

func TestCutOffAndForcedCall(t *testing.T) {
	eachAPI(t, func(t *testing.T, r *rig, server *modelserver.Server) {
		cut := modelserver.Call("write", object{"path": "a", "content": "long"})
		cut.CutOff = true
		server.Script(cut)
		request := prompt("Go.")
		request.RequireCall = true
		reply := testkit.Must(r.ask(server.Model, request))(t)
		testkit.Equal(t, reply.CutOff, true)
		testkit.Equal(t, last(server).Forced, !strings.HasPrefix(server.Model, "ollama/"))
		server.Script(modelserver.Say("Again."))
		testkit.Must(r.ask(server.Model, answered(t, request, server.Model, reply)))(t)
	})
}

func TestStopEndsAStream(t *testing.T) {
	eachAPI(t, func(t *testing.T, r *rig, server *modelserver.Server) {
		server.Script(modelserver.Reply{Text: "Never whole.", Hold: make(chan struct{})})
		ctx, stop := context.WithCancelCause(t.Context())
		defer stop(nil)
		_, err := testkit.Must(r.Resolve(ctx, server.Model))(t).Stream(ctx, prompt("Go."), func(agent.Delta) { stop(agent.ErrStopped) })
		testkit.Equal(t, err == agent.ErrStopped, true) //nolint:errorlint // The very error, not one that wraps it.
	})
}

func TestAwkwardSchemas(t *testing.T) {
	eachAPI(t, func(t *testing.T, r *rig, server *modelserver.Server) {
		server.Script(modelserver.Say("Fine."))
		request := prompt("Go.")
		request.Tools = []agent.ToolSpec{{Name: "none", Schema: json.RawMessage(`{"type":"object"}`)}, {Name: "odd", Schema: json.RawMessage(`{
			"$schema":"x","type":"object","additionalProperties":false,"required":["mode","gone"],"$defs":{"n":{"properties":{"next":{"$ref":"#/$defs/n"}}}},
			"properties":{"mode":{"enum":["fast","slow"]},"any":true,"n":{"type":["null","integer"],"enum":[1]},"list":{"type":"array"},
			"tree":{"$ref":"#/$defs/n"},"one":{"oneOf":[{"const":"a"},{"type":"null"}]}}}`)}}
		testkit.Must(r.ask(server.Model, request))(t)
		for _, kept := range []string{`"enum":["fast","slow"]`, `"required":["mode"`} {
			testkit.Contains(t, string(last(server).Raw), kept)
		}
	})
}

func TestThinkingLevelsAndCaching(t *testing.T) {
	for _, c := range []struct {
		api                     modelserver.API
		ref, level, field, want string
	}{
		{modelserver.Anthropic, "claude-sonnet-4-6", "xhigh", "output_config.effort", "high"},
		{modelserver.Anthropic, "claude-haiku-4-5-20251001", "low", "thinking.budget_tokens", "2048"},
		{modelserver.Anthropic, "claude-sonnet-4-6", "off", "system.0.cache_control.type", "ephemeral"},
		{modelserver.Anthropic, "claude-sonnet-4-6", "off", "messages.0.content.0.cache_control.type", "ephemeral"},
		{modelserver.Responses, "gpt-5.4", "max", "reasoning.effort", "xhigh"},
		{modelserver.Responses, "gpt-5.4", "off", "reasoning.effort", "low"},
		{modelserver.Responses, "gpt-4.1", "high", "reasoning", ""},
		{modelserver.Gemini, "gemini-3.7-flash", "minimal", "generationConfig.thinkingConfig.thinkingLevel", "LOW"},
		{modelserver.Gemini, "gemini-2.5-flash", "off", "generationConfig.thinkingConfig.thinkingBudget", "0"},
		{modelserver.Completions, "openrouter/anthropic/claude-sonnet-4.6", "low", "messages.1.content.0.cache_control.type", "ephemeral"},
		{modelserver.Completions, "openrouter/anthropic/claude-opus-5", "off", "reasoning.effort", "none"},
		{modelserver.Completions, "openrouter/deepseek/deepseek-r1-0528", "off", "reasoning", ""},
		{modelserver.Completions, "openrouter/openai/gpt-4.1", "off", "reasoning", ""},
		{modelserver.Ollama, "scripted", "off", "think", "false"},
	} {
		r, server := signedInTo(t, c.api)
		server.Script(modelserver.Say("Fine."))
		request := prompt("Go.")
		request.Thinking = c.level
		testkit.Must(r.ask(c.ref, request))(t)
		t.Log(c.ref, c.field)
		testkit.Equal(t, last(server).Field(c.field), c.want)
	}
}

func TestModelWithoutToolsOrVision(t *testing.T) {
	r, server := signedInTo(t, modelserver.Ollama)
	server.Install(modelserver.OllamaModel{Name: "plain:1b", Window: 2048})
	server.Script(modelserver.Say("Sure.\n```json\n{\"tool\": \"write\", \"arguments\": {\"path\": \"a\"}}\n```\nResult: made up"),
		modelserver.Say(`It holds {"name": "write"}.`), modelserver.Say(`{"tool": "write", "arguments": {"path": `))
	reply := testkit.Must(r.ask("plain:1b", prompt("Go.")))(t)
	testkit.Equal(t, said(reply).Text(), "Sure.")
	testkit.Equal(t, said(reply).Calls()[0], message.Call{Name: "write", Arguments: `{"path": "a"}`})
	testkit.Equal(t, last(server).Field("options.num_ctx"), "2048")

	reply = testkit.Must(r.ask("plain:1b", answered(t, prompt("Go."), "ollama/plain:1b", reply, picture())))(t)
	testkit.Equal(t, len(said(reply).Calls()), 0) // Plain data holds no call.
	testkit.Equal(t, strings.Contains(last(server).Last().Text, "cannot see pictures"), true)
	testkit.Equal(t, said(testkit.Must(r.ask("plain:1b", prompt("Go.")))(t)).Calls()[0].Rejected == "", false)
}

func TestOllamaSwallowsAGarbledCall(t *testing.T) {
	r, server := signedInTo(t, modelserver.Ollama)
	server.Script(modelserver.Reply{Calls: []modelserver.ToolCall{{Name: "write", Arguments: "{path"}}}, modelserver.Say(""))
	_, err := r.ask(server.Model, prompt("Go."))
	testkit.Fault(t, err, fault.Transient, "could not be read")
	testkit.Equal(t, len(testkit.Must(r.ask(server.Model, prompt("Go.")))(t).Parts), 0) // Parts of an answer that is really empty.
}

func TestASmallModelsCallOnOllamaIsCompleted(t *testing.T) {
	const partial, whole = `{"path":"a.txt"}`, `{"path":"a.txt","content":"hello"}`
	r, server := signedInTo(t, modelserver.Ollama)
	server.Install(modelserver.OllamaModel{Name: "small:latest", Tools: true, Parameters: 350e6})
	model := testkit.Must(r.Resolve(t.Context(), "ollama/small:latest"))(t)
	request := prompt("Write hello to a.txt")
	for second, want := range map[string]string{whole: whole, `{"path":"a.t`: partial} {
		server.Script(modelserver.Call("write", object{"path": "a.txt"}), modelserver.Say(second))
		testkit.Equal(t, said(testkit.Must(model.Stream(t.Context(), request, nil))(t)).Calls()[0].Arguments, want)
	}
	testkit.Equal(t, len(server.Requests()), 4)
	testkit.Contains(t, server.Requests()[3].Field("format"), `"required":["path","content"]`)
}
