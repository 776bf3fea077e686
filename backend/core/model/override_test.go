package model

import (
	"fmt"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/model/catalog"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func TestWindowVisionAndPriceCanBeSetForAnyModel(t *testing.T) {
	r, hosted := signedInTo(t, modelserver.Anthropic)
	ollama := modelserver.Start(t, modelserver.Ollama)
	r.set(ollama.Env()...)
	testkit.Must(r.AddServer(t.Context(), "own", serve(t, func() map[string]string {
		return map[string]string{"/v1/models": `{"data":[{"id":"m"}]}`, llamaCppPath: `{"default_generation_settings":{"n_ctx":8192},"modalities":{"vision":true}}`}
	}), "", false))(t)
	r.declare(object{"pi": object{"baseUrl": hosted.URL, "api": "anthropic-messages", "models": []object{{"id": "m", "input": []string{"image"}, "contextWindow": 50000, "maxTokens": 9000}}}})
	for _, ref := range []string{hosted.Model, ollama.Model, "own/m", "pi/m"} {
		before := r.info(ref)
		testkit.Check(t, r.SetOverride(ref, Override{Window: 6000, Vision: new(false), Price: &catalog.Cost{Input: new(2.0), Output: new(8.0), CacheRead: new(0.5)}}))
		r.restart()
		now := r.info(ref)
		testkit.Equal(t, fmt.Sprint(now.Window, now.Vision, now.MaxOutput <= 3000), "6000 false true")
		testkit.Equal(t, *now.Price, agent.Price{Input: 2, Output: 8, CacheRead: 0.5, CacheWrite: 2})

		testkit.Check(t, r.SetOverride(ref, Override{Vision: new(true)}))
		testkit.Equal(t, r.info(ref), before)
		testkit.Check(t, r.SetOverride(ref, Override{}))
	}
	testkit.Equal(t, len(r.Overrides()), 0)

	testkit.Check(t, r.SetOverride(ollama.Model, Override{Window: 6000}))
	r.works(ollama, ollama.Model)
	testkit.Equal(t, last(ollama).Field("options.num_ctx"), "6000")
}

func TestABadOverrideIsRefused(t *testing.T) {
	r := newRig(t)
	for value, words := range map[string]string{
		`{"a/b": {"window": 128}}`: "from 1024", `{"a/b": {"window": -1}}`: "from 1024", `{"a/b": {"contextWindow": 9000}}`: "Nothing is set",
		`{"a/b": {"price": {"input": -1, "output": 1}}}`: "negative", `{"a/b": {"price": {"input": 1e300, "output": 1}}}`: "too high",
		`{"a/b": {"price": {"in": 1, "out": 2}}}`: "incomplete",
		`{"b": {"vision": true}}`:                 "provider/modelId", `{"a/b ": {"vision": true}}`: "a space",
	} {
		testkit.Fault(t, r.base.Settings.Set("modelOverrides", value), fault.Invalid, words)
	}
}

func TestModelsJSONHoldsForAnAddedServer(t *testing.T) {
	r, server := newRig(t), modelserver.Start(t, modelserver.Completions)
	testkit.Must(r.AddServer(t.Context(), "Work", server.URL, server.Key, false))(t)
	models := []object{{"id": "scripted", "input": []string{"text", "image"}, "cost": object{"input": 3, "output": 9}}, {"id": "unlisted", "contextWindow": 9000}}
	for _, entry := range []object{{}, {"baseUrl": server.URL}, {"baseUrl": server.URL + "/v1/", "api": "openai-completions", "headers": object{"X-Team": "a"}}} {
		entry["models"] = models
		r.declare(object{"work": entry})
		testkit.Equal(t, facts(r.info("work/scripted")), "65536 true 3 9")
		testkit.Equal(t, r.info("work/scripted").Price.CacheRead, 3) // Cached input is not free for being left out.
		testkit.Equal(t, r.info("work/unlisted").Window, 9000)
		r.works(server, "work/scripted")
	}
	testkit.Equal(t, last(server).Header.Get("X-Team"), "a")

	r.declare(object{"work": object{"baseUrl": "http://localhost:9", "models": models}})
	testkit.Equal(t, facts(r.info("work/scripted")), "65536 false 0 0")
	testkit.Contains(t, testkit.Must(r.base.Notices.List(t.Context()))(t)[0].Message, "another address", "is not used")

	// Without its prices no limit would hold.
	testkit.WriteFile(t, r.base.Dir, "models.json", `{"providers": {"work": {"models": [oops]}}}`)
	_, err := r.Resolve(t.Context(), "work/scripted")
	testkit.Contains(t, sentence(err), "models.json, line 1")
}

func TestAnAnthropicKeyThatNeedsAWorkspace(t *testing.T) {
	server := modelserver.Start(t, modelserver.Anthropic)
	server.Workspace = "wrkspc_01Ab"
	r, ctx := newRig(t, server.Env()...), t.Context()
	testkit.Fault(t, r.SignIn(ctx, anthropicID, server.Key, "", false), fault.SignIn, "`--workspace ID`")
	testkit.Fault(t, r.SignIn(ctx, anthropicID, server.Key, "Default", false), fault.Invalid, "wrkspc_")
	testkit.Fault(t, r.SignIn(ctx, anthropicID, server.Key, "wrkspc_other", false), fault.SignIn, "may not use the workspace")
	testkit.Fault(t, r.SignIn(ctx, googleID, server.Key, server.Workspace, false), fault.Invalid, "no workspaces")
	testkit.Check(t, r.SignIn(ctx, anthropicID, server.Key, " wrkspc_01Ab\n", false))
	r.set("ANTHROPIC_WORKSPACE_ID=wrkspc_forAnotherKey")
	r.works(server, server.Model)
	testkit.Equal(t, r.provider(anthropicID).Workspace, server.Workspace)

	r = newRig(t, append(server.Env(), server.KeyEnv())...)
	_, err := r.ask(server.Model, prompt("Go."))
	testkit.Fault(t, err, fault.SignIn, "ANTHROPIC_WORKSPACE_ID")
	r.set("ANTHROPIC_WORKSPACE_ID=" + server.Workspace)
	r.works(server, server.Model)
}

func TestOnlyOllamasOwnModelsAreFreeOnTheNetwork(t *testing.T) {
	near, gateway := source{ID: ollamaID, Origin: fromOllama}, source{ID: "work", Origin: fromServer}
	near.BaseURL, gateway.BaseURL = "http://192.168.1.5:11434", "http://192.168.1.5:4000"
	installed := spec{id: "m", ModelInfo: agent.ModelInfo{Local: true}}
	testkit.Equal(t, []*agent.Price{near.own(installed).Price, near.own(spec{id: "m"}).Price, gateway.own(installed).Price}, []*agent.Price{{}, nil, nil})
}
