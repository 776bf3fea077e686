// Package ollamalive runs a real Ollama server with a small real model that can call tools.
package ollamalive

import (
	"cmp"
	_ "embed"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"sidepocket/backend/testkit"
)

const (
	modelName = "granite-350m:latest"
	modelURL  = "https://huggingface.co/ibm-granite/granite-4.0-350m/resolve/main/"
)

//go:embed Modelfile
var modelfile string

// Start runs Ollama on a free loopback port for the length of the test, and returns the value for OLLAMA_HOST and
// the model's name. The program is SIDEPOCKET_OLLAMA, else ollama on the PATH. The first call downloads 700 MB,
// and keeps the imported model in the folder SIDEPOCKET_LIVE_CACHE.
func Start(t testing.TB) (host, model string) {
	t.Helper()
	cache := testkit.Live(t)
	program, err := exec.LookPath(cmp.Or(os.Getenv("SIDEPOCKET_OLLAMA"), "ollama"))
	if err != nil {
		t.Fatalf("Ollama is not installed; put it on the PATH or name it in SIDEPOCKET_OLLAMA: %v", err)
	}
	host = "127.0.0.1:" + testkit.FreePort(t)
	env := append(os.Environ(), "OLLAMA_HOST="+host, "OLLAMA_NO_CLOUD=1", "OLLAMA_MODELS="+filepath.Join(cache, "ollama"), "HOME="+t.TempDir())
	ollama := func(arguments ...string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), program, arguments...)
		command.Env = env
		return command
	}
	serve(t, ollama("serve"))
	testkit.Eventually(t, "Ollama to start", func() bool { return ollama("list").Run() == nil })
	if ollama("show", modelName).Run() != nil {
		create := ollama("create", modelName)
		create.Dir = fetchModel(t)
		if output, err := create.CombinedOutput(); err != nil {
			t.Fatalf("ollama create: %v\n%s", err, output)
		}
	}
	return host, modelName
}

func serve(t testing.TB, server *exec.Cmd) {
	log := testkit.Must(os.Create(filepath.Join(t.TempDir(), "ollama.log")))(t)
	server.Stdout, server.Stderr = log, log
	// An interrupt lets it end its model runners, which a kill would leave behind.
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) }
	testkit.Check(t, server.Start())
	t.Cleanup(func() {
		_ = server.Wait() // It reports the interrupt.
		testkit.Check(t, log.Close())
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the end of Ollama's log:\n%s", text[max(len(text)-2000, 0):])
		}
	})
}

// fetchModel returns a folder that `ollama create` can import.
func fetchModel(t testing.TB) string {
	dir := t.TempDir()
	for _, name := range []string{"tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"} {
		testkit.WriteFile(t, dir, name, string(download(t, name)))
	}
	testkit.WriteFile(t, dir, "Modelfile", modelfile)
	writeAsLlama(t, dir, download(t, "config.json"), download(t, "model.safetensors"))
	return dir
}

func download(t testing.TB, name string) []byte {
	request := testkit.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, modelURL+name, nil))(t)
	response, err := http.DefaultClient.Do(request)
	testkit.Check(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("downloading %s: %s", request.URL, response.Status)
	}
	return testkit.Must(io.ReadAll(response.Body))(t)
}
