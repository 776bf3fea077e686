package model

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/event"
	"sidepocket/backend/fault"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func TestSignInAndOut(t *testing.T) {
	for _, api := range modelserver.APIs()[1:] {
		server := modelserver.Start(t, api)
		r, ctx := newRig(t, server.Env()...), t.Context()
		id, _, _ := strings.Cut(server.Model, "/")
		wantFault(t, r.SignIn(ctx, id, "wrong-key", false), fault.SignIn, "refused this key")
		r.secrets.missing = true
		wantFault(t, r.SignIn(ctx, id, server.Key, false), fault.Keychain, "")
		testkit.Check(t, r.SignIn(ctx, id, server.Key, true))
		equal(t, "key source", r.provider(id).KeySource, "memory")
		r.restart()
		equal(t, "ready after a restart", r.provider(id).Ready, false)

		r.secrets.missing = false
		testkit.Check(t, r.SignIn(ctx, id, " "+server.Key+"\r\n", false))
		testkit.Check(t, r.SetSubagentModels([]string{server.Model, server.Model}))
		r.restart()
		equal(t, "key source", r.provider(id).KeySource, "keychain")
		equal(t, "default", r.Default(ctx), Choice{r.Models(ctx)[0].Ref, "medium"})
		equal(t, "subagent models", fmt.Sprint(r.SubagentModels(ctx)), "[{"+server.Model+" }]")
		equal(t, "keychain reads for listing", r.secrets.reads, 0)
		equal(t, "fresh problem", r.Problem(ctx, server.Model, true), "")
		r.secrets.Hold(id, "revoked-key")
		equal(t, "refused", strings.Contains(r.Problem(ctx, server.Model, true), "refused") && r.provider(id).Problem != "", true)

		testkit.Check(t, r.SignOut(ctx, id))
		equal(t, "stored key", r.secrets.stored[id], "")
		equal(t, "remedy", strings.Contains(r.SubagentModels(ctx)[0].Problem, "`sidepocket signin "+id+"`"), true)
	}
}

func TestWhyAModelCannotBeUsed(t *testing.T) {
	r := newRig(t)
	for name, kind := range map[string]fault.Kind{
		"": fault.NoModel, "nonsense": fault.NoModel, "anthropic/nonsense": fault.NoModel, "gpt-5.4": fault.SignIn, "ollama/any": fault.Unreachable,
	} {
		_, err := r.Resolve(t.Context(), name)
		wantFault(t, err, kind, "`")
	}
	equal(t, "default", r.Default(t.Context()).Model, "")
	equal(t, "models", string(encode(r.Models(t.Context()))), "[]")
}

func TestLocalOnly(t *testing.T) {
	r, hosted := signedInTo(t, modelserver.Anthropic)
	ollama := modelserver.Start(t, modelserver.Ollama)
	ollama.Install(modelserver.OllamaModel{Name: "far:1t", Cloud: true}, modelserver.OllamaModel{Name: "near:1b"}, modelserver.OllamaModel{Name: "e:1b", Embedding: true})
	r.set(ollama.Env()...)
	running := testkit.Must(r.Resolve(t.Context(), hosted.Model))(t)
	testkit.Check(t, r.localOnly.Set(true))
	_, err := running.Stream(t.Context(), prompt("Go."), nil)
	wantFault(t, err, fault.NoModel, "Local only")
	_, err = r.Resolve(t.Context(), "far:1t")
	wantFault(t, err, fault.NoModel, "Local only")
	equal(t, "models", len(r.Models(t.Context())), 1)
	equal(t, "default", r.Default(t.Context()).Model, "ollama/near:1b")
}

func TestPull(t *testing.T) {
	r, server := signedInTo(t, modelserver.Ollama)
	var statuses []string
	flush := r.base.Events.Subscribe(func(e event.Event) {
		if progress, ok := e.(PullProgress); ok {
			statuses = append(statuses, progress.Status)
		}
	})
	testkit.Check(t, r.Pull(t.Context(), "ollama pull fresh"))
	flush()
	equal(t, "progress while the clock stands", strings.Join(statuses, ","), "pulling manifest,success")
	equal(t, "default", r.Default(t.Context()).Model, "ollama/fresh:latest")
	wantFault(t, r.Pull(t.Context(), "missing"), fault.NoModel, "library")
	equal(t, "chat requests", len(server.Requests()), 0)
}

func TestAddServer(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "the-library-must-not-send-this")
	r, ctx, server := newRig(t), t.Context(), modelserver.Start(t, modelserver.Completions)
	server.Key = ""
	for _, address := range []string{strings.TrimPrefix(server.URL, "http://"), server.URL + "/", " " + server.URL + "/v1/", server.URL + "/v1/chat/completions"} {
		added := testkit.Must(r.AddServer(ctx, "LM Studio", address, "", false))(t)
		equal(t, address, fmt.Sprint(added.ID, added.BaseURL, added.ModelCount, added.Ready), fmt.Sprint("lm-studio", server.URL+"/v1", 3, true))
	}
	server.Script(modelserver.Say("Hello."))
	equal(t, "answer", said(testkit.Must(r.ask(r.Default(ctx).Model, prompt("Go.")))(t)).Text(), "Hello.")
	equal(t, "window", r.Models(ctx)[0].Window, 65536)
	_, err := r.AddServer(ctx, "OpenAI", server.URL, "", false)
	wantFault(t, err, fault.Invalid, "already")
	testkit.Check(t, r.RemoveServer(ctx, "lm-studio"))
	equal(t, "default", r.Default(ctx).Model, "")

	gone := httptest.NewServer(nil)
	gone.Close()
	_, err = r.AddServer(ctx, "", gone.URL, "", false)
	wantFault(t, err, fault.Unreachable, "not running")
}

func TestPiFiles(t *testing.T) {
	r, ctx := newRig(t, "ANTHROPIC_BASE_URL="), t.Context()
	own, anthropic := modelserver.Start(t, modelserver.Completions), modelserver.Start(t, modelserver.Anthropic)
	write := func(name, format string, args ...any) {
		testkit.WriteFile(t, r.base.Dir, name, fmt.Sprintf(format, args...))
	}
	write("models.json", `{"providers": { // mine
		"anthropic": {"baseUrl": %q}, "bad": {"baseUrl": %[2]q, "api": "other", "models": [{"id": "m"}]},
		"own": {"baseUrl": %[2]q, "api": "openai-completions", "apiKey": "$OWN_KEY", "headers": {"X-Team": "a"}, "models": [{"id": "a/b:c"}]},}}`,
		anthropic.URL, own.URL+"/v1")
	write("settings.json", `{"defaultProvider": "own", "defaultModel": "a/b:c", "defaultThinkingLevel": "low", "skills": ["more", "!less"]}`)
	write("auth.json", `{"anthropic": {"type": "api_key", "key": %q}, "openai": {"type": "oauth", "access": "theirs"}}`, anthropic.Key)
	equal(t, "ready without its variable", r.provider("own").Ready, false)
	r.set("OWN_KEY=" + own.Key)
	own.Script(modelserver.Say("Hello."))
	testkit.Must(r.ask("a/b:c", prompt("Go.")))(t)
	equal(t, "header and limit", last(own).Header.Get("X-Team")+last(own).Field("max_tokens"), "a16384")
	equal(t, "secret variable", slices.Contains(r.SecretVariables(), "OWN_KEY"), true)
	equal(t, "bad entry", strings.Contains(r.provider("bad").Problem, "api must be"), true)
	equal(t, "skills", fmt.Sprint(testkit.Must(r.PiSkillPaths())(t)), "["+r.base.Dir+"/more]")
	equal(t, "imported", fmt.Sprint(testkit.Must(r.ImportPiKeys(ctx))(t), r.PiKeys(ctx)), "[anthropic] []")
	equal(t, "default", r.Default(ctx), Choice{"own/a/b:c", "low"})

	write("models.json", "{\n\"providers\": oops\n}")
	equal(t, "broken file", strings.Contains(r.provider("models.json").Problem, "models.json, line 2"), true)
	equal(t, "others still ready", r.provider("anthropic").Ready, true)
	notices := testkit.Must(r.base.Notices.List(ctx))(t)
	equal(t, "notices", [2]int{len(notices), notices[0].Count}, [2]int{2, 1})
}

func TestAGatewayGetsOnlyItsOwnKey(t *testing.T) {
	r, gateway := newRig(t, "ANTHROPIC_API_KEY=for-anthropic-alone"), modelserver.Start(t, modelserver.Anthropic)
	r.declare(object{"anthropic": object{"baseUrl": gateway.URL, "apiKey": "$GATEWAY_KEY"}})
	_, err := r.ask(gateway.Model, prompt("Go."))
	wantFault(t, err, fault.SignIn, "not signed in")
	r.set("GATEWAY_KEY=" + gateway.Key)
	gateway.Script(modelserver.Say("Hello."))
	testkit.Must(r.ask(gateway.Model, prompt("Go.")))(t)
	equal(t, "key", last(gateway).Header.Get("X-Api-Key"), gateway.Key)
}
