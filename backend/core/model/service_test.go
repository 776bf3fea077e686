package model

import (
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func TestSignInAndOut(t *testing.T) {
	for _, api := range modelserver.APIs()[1:] {
		server := modelserver.Start(t, api)
		r, ctx := newRig(t, server.Env()...), t.Context()
		id, _, _ := strings.Cut(server.Model, "/")
		testkit.Fault(t, r.SignIn(ctx, id, "wrong-key", "", false), fault.SignIn, "refused this key")
		r.secrets.missing = true
		testkit.Fault(t, r.SignIn(ctx, id, server.Key, "", false), fault.Keychain)
		testkit.Check(t, r.SignIn(ctx, id, server.Key, "", true))
		testkit.Equal(t, r.provider(id).KeySource, "memory")
		r.restart()
		testkit.Equal(t, r.provider(id).Ready, false)

		r.secrets.missing = false
		testkit.Check(t, r.SignIn(ctx, id, " "+server.Key+"\r\n", "", false))
		testkit.Check(t, r.SetSubagentModels([]string{server.Model, server.Model}))
		r.restart()
		testkit.Equal(t, r.provider(id).KeySource, "keychain")
		testkit.Equal(t, r.Default(ctx), Choice{r.Models(ctx)[0].Ref, "medium"})
		testkit.Equal(t, fmt.Sprint(r.SubagentModels(ctx)), "[{"+server.Model+" }]")
		testkit.Equal(t, r.secrets.reads, 0) // Listing does not open the keychain.
		testkit.Equal(t, r.Problem(ctx, server.Model, true), "")
		r.secrets.Hold(id, "revoked-key")
		testkit.Equal(t, strings.Contains(r.Problem(ctx, server.Model, true), "refused") && r.provider(id).Problem != "", true)

		testkit.Check(t, r.SignOut(ctx, id))
		testkit.Equal(t, r.secrets.stored[id], "")
		testkit.Equal(t, strings.Contains(r.SubagentModels(ctx)[0].Problem, "`sidepocket signin "+id+"`"), true)
	}
}

func TestWhyAModelCannotBeUsed(t *testing.T) {
	r := newRig(t)
	for name, kind := range map[string]fault.Kind{
		"": fault.NoModel, "nonsense": fault.NoModel, "anthropic/nonsense": fault.NoModel, "gpt-5.4": fault.SignIn, "ollama/any": fault.Unreachable,
	} {
		_, err := r.Resolve(t.Context(), name)
		testkit.Fault(t, err, kind, "`")
	}
	testkit.Equal(t, r.Default(t.Context()).Model, "")
	testkit.Equal(t, string(encode(r.Models(t.Context()))), "[]")
}

func TestLocalOnly(t *testing.T) {
	r, hosted := signedInTo(t, modelserver.Anthropic)
	ollama := modelserver.Start(t, modelserver.Ollama)
	ollama.Install(modelserver.OllamaModel{Name: "far:1t", Cloud: true}, modelserver.OllamaModel{Name: "near:1b"}, modelserver.OllamaModel{Name: "e:1b", Embedding: true})
	r.set(ollama.Env()...)
	running := testkit.Must(r.Resolve(t.Context(), hosted.Model))(t)
	testkit.Check(t, r.localOnly.Set(true))
	_, err := running.Stream(t.Context(), prompt("Go."), nil)
	testkit.Fault(t, err, fault.NoModel, "Local only")
	_, err = r.Resolve(t.Context(), "far:1t")
	testkit.Fault(t, err, fault.NoModel, "Local only")
	testkit.Equal(t, len(r.Models(t.Context())), 1)
	testkit.Equal(t, r.Default(t.Context()).Model, "ollama/near:1b")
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
	testkit.Equal(t, strings.Join(statuses, ","), "pulling manifest,success") // Progress while the clock stands.
	testkit.Equal(t, r.Default(t.Context()).Model, "ollama/fresh:latest")
	testkit.Fault(t, r.Pull(t.Context(), "missing"), fault.NoModel, "library")
	testkit.Equal(t, len(server.Requests()), 0)
}

func TestAddServer(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "the-library-must-not-send-this")
	r, ctx, server := newRig(t), t.Context(), modelserver.Start(t, modelserver.Completions)
	server.Key = ""
	for _, address := range []string{strings.TrimPrefix(server.URL, "http://"), server.URL + "/", " " + server.URL + "/v1/", server.URL + "/v1/chat/completions"} {
		added := testkit.Must(r.AddServer(ctx, "LM Studio", address, "", false))(t)
		t.Log(address)
		testkit.Equal(t, fmt.Sprint(added.ID, added.BaseURL, added.ModelCount, added.Ready), fmt.Sprint("lm-studio", server.URL+"/v1", 3, true))
	}
	server.Script(modelserver.Say("Hello."))
	testkit.Equal(t, said(testkit.Must(r.ask(r.Default(ctx).Model, prompt("Go.")))(t)).Text(), "Hello.")
	testkit.Equal(t, r.Models(ctx)[0].Window, 65536)
	_, err := r.AddServer(ctx, "OpenAI", server.URL, "", false)
	testkit.Fault(t, err, fault.Invalid, "already")
	testkit.Check(t, r.RemoveServer(ctx, "lm-studio"))
	testkit.Equal(t, len(r.Models(ctx)), 0)

	gone := httptest.NewServer(nil)
	gone.Close()
	_, err = r.AddServer(ctx, "", gone.URL, "", false)
	testkit.Fault(t, err, fault.Unreachable, "not running")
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
	testkit.Equal(t, r.provider("own").Ready, false)
	r.set("OWN_KEY=" + own.Key)
	own.Script(modelserver.Say("Hello."))
	testkit.Must(r.ask("a/b:c", prompt("Go.")))(t)
	testkit.Equal(t, last(own).Header.Get("X-Team")+last(own).Field("max_tokens"), "a16384")
	testkit.Equal(t, slices.Contains(r.SecretVariables(), "OWN_KEY"), true)
	testkit.Equal(t, strings.Contains(r.provider("bad").Problem, "api must be"), true)
	testkit.Equal(t, fmt.Sprint(testkit.Must(r.PiSkillPaths())(t)), "["+filepath.Join(r.base.Dir, "more")+"]")
	testkit.Equal(t, fmt.Sprint(testkit.Must(r.ImportPiKeys(ctx))(t), r.PiKeys(ctx)), "[anthropic] []")
	testkit.Equal(t, r.Default(ctx), Choice{"own/a/b:c", "low"})

	write("models.json", "{\n\"providers\": oops\n}")
	testkit.Equal(t, strings.Contains(r.provider("models.json").Problem, "models.json, line 2"), true)
	r.set("OPENAI_API_KEY=a-key")
	// The key for Anthropic was given for the address in the file.
	testkit.Equal(t, []bool{r.provider("openai").Ready, r.provider("anthropic").Ready}, []bool{true, false})
	notices := testkit.Must(r.base.Notices.List(ctx))(t)
	testkit.Equal(t, [2]int{len(notices), notices[0].Count}, [2]int{1, 1}) // The earlier problem is over.
	write("models.json", "{}")
	r.provider("openai")
	testkit.Lacks(t, fmt.Sprint(testkit.Must(r.base.Notices.List(ctx))(t)), "line 2")
}

func TestAGatewayGetsOnlyItsOwnKey(t *testing.T) {
	r, gateway := newRig(t, "ANTHROPIC_API_KEY=for-anthropic-alone"), modelserver.Start(t, modelserver.Anthropic)
	r.declare(object{"anthropic": object{"baseUrl": gateway.URL, "apiKey": "$GATEWAY_KEY"}})
	_, err := r.ask(gateway.Model, prompt("Go."))
	testkit.Fault(t, err, fault.SignIn, "not signed in")
	r.set("GATEWAY_KEY=" + gateway.Key)
	gateway.Script(modelserver.Say("Hello."))
	testkit.Must(r.ask(gateway.Model, prompt("Go.")))(t)
	testkit.Equal(t, last(gateway).Header.Get("X-Api-Key"), gateway.Key)
}
