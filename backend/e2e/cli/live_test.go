package cli_test

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/ollamalive"
	"sidepocket/backend/testkit/rig"
)

// sideCallsOnly passes the requests that offer no tools to Ollama, and logs its replies. It answers the rest itself,
// since a task's prompt takes this model a minute on two cores.
func sideCallsOnly(t *testing.T, host string) string {
	ollama := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: host})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte(`"tools":[{`)) {
			_, _ = io.WriteString(w, `{"message":{"role":"assistant","content":"Fine."},"done":true}`+"\n")
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		recorded := httptest.NewRecorder()
		ollama.ServeHTTP(recorded, r)
		w.WriteHeader(recorded.Code)
		_, _ = w.Write(recorded.Body.Bytes())
		var said string
		for chunks := json.NewDecoder(recorded.Body); r.URL.Path == "/api/chat"; {
			var chunk struct{ Message struct{ Content string } }
			if chunks.Decode(&chunk) != nil {
				t.Logf("    the model said: %.400s", strings.Join(strings.Fields(said), " "))
				break
			}
			said += chunk.Message.Content
		}
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// TestLiveOnboardingAndRouting insists only that onboarding ends and that every message is dealt with. How well the model does is logged.
func TestLiveOnboardingAndRouting(t *testing.T) {
	host, _ := ollamalive.Start(t)
	r := rig.New(t)
	r.Setenv("OLLAMA_HOST="+sideCallsOnly(t, host), "OLLAMA_CONTEXT_LENGTH=8192")
	r.Must("config", "set", "agent.maxSteps", "1")
	r.Must("config", "set", "assistant.narrate", "false")
	read := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(r.Data, "workspace", name))
		return string(data)
	}

	for turn, text := 0, "Hello!"; turn == 0 || read("BOOTSTRAP.md") != ""; turn++ {
		if turn == 14 {
			t.Fatal("onboarding does not end")
		}
		reply := r.Must("run", "--assistant", text)
		t.Logf("%s → %s", text, strings.TrimSpace(reply))
		switch {
		case !strings.Contains(read("USER.md"), "address: "):
			text = "Sam"
		case !strings.Contains(read("IDENTITY.md"), "Name: "):
			text = "Juno"
		default:
			text = "Friendly"
		}
	}
	t.Log(read("USER.md"), read("IDENTITY.md"))
	profile := read("USER.md") + read("IDENTITY.md")
	testkit.Contains(t, profile, "address: Sam\n", "Name: Juno\n", "Persona: Friendly")

	right := 0
	messages := [][2]string{
		{"Turn on Bluetooth", "task"}, {"Open Notes and write down milk", "task"}, {"Order me a pizza", "task"}, {"Check my bank balance", "task"},
		{"Send Alex a text that I am late", "task"}, {"打开设置", "task"},
		{"How are you today?", "chat"}, {"What is the capital of France?", "chat"}, {"Thanks, that was helpful", "chat"},
		{"Every weekday at 8, read me the weather", "chat"}, {"What did we do yesterday?", "chat"}, {"你好吗", "chat"},
	}
	for _, each := range messages {
		result := r.Run("run", "--assistant", each[0])
		entries := rig.JSON[struct {
			Entries []struct{ Message message.Message }
		}](r, "export", "1", "--json").Entries
		route := ""
		for i, entry := range entries[:len(entries)-1] {
			if entry.Message.Role == message.User && entry.Message.Text() == each[0] {
				route = map[bool]string{true: "task", false: "chat"}[strings.Contains(string(entries[i+1].Message.Meta), `"routed"`)]
				t.Logf("%s: %s (want %s) %v", each[0], route, each[1], entries[i+1].Message.Calls())
			}
		}
		if route == "" {
			t.Errorf("%q got no reply: %s", each[0], result.Stderr)
		}
		if route == each[1] {
			right++
		}
	}
	t.Logf("%d of %d messages were routed as a person would", right, len(messages))
	// None of these messages asks for a change.
	testkit.Equal(t, read("USER.md")+read("IDENTITY.md"), profile)
}

func TestLiveUndoAndRedo(t *testing.T) {
	host, _ := ollamalive.Start(t)
	r := rig.New(t)
	r.Setenv("OLLAMA_HOST="+host, "OLLAMA_CONTEXT_LENGTH=4096")
	testkit.WriteFile(t, r.Folder, "draft.txt", "Dear Sam\n")
	contents := func() map[string]string {
		found := map[string]string{}
		for _, entry := range testkit.Must(os.ReadDir(r.Folder))(t) {
			found[entry.Name()] = file(r, entry.Name())
		}
		return found
	}
	for i, task := range []string{"Write the text 'hello world' to the file hello.txt", `Use the bash tool with the command "mv draft.txt letter.txt"`} {
		id, before := strconv.Itoa(i+1), contents()
		r.Must("run", "--yes", task)
		after := contents()
		if maps.Equal(before, after) {
			t.Fatalf("the model changed nothing:\n%s", r.Must("export", id))
		}
		t.Log(r.Must("changes", id), r.Must("undo", id))
		testkit.Equal(t, contents(), before)
		t.Log(r.Must("redo", id))
		testkit.Equal(t, contents(), after)
	}
}
