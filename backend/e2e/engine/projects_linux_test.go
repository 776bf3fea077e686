package engine_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/user"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

// project is a published one. Each field but file is a command, in which PORT stands for a port.
type project struct{ fetch, file, test, serve, install string }

var projects = map[string]project{
	"go": {
		fetch: `go mod download github.com/go-chi/chi/v5@v5.0.12; cp -r ~/go/pkg/mod/github.com/go-chi/chi/v5@v5.0.12/. .; chmod -R u+w .; mkdir serve
			echo 'package main; import ("net/http"; "os"; "github.com/go-chi/chi/v5"; "github.com/google/uuid")
			func main() { r := chi.NewRouter(); r.Get("/", func(w http.ResponseWriter, _ *http.Request) { w.Write([]byte(uuid.NewString())) }); http.ListenAndServe("localhost:"+os.Args[1], r) }' >serve/main.go
			go get github.com/google/uuid@v1.6.0; go test . ./serve`,
		file: "mux.go", test: "go test . ./serve", serve: "go run ./serve PORT", install: "go get github.com/rivo/uniseg@v0.4.7",
	},
	"node": {
		fetch: `npm pack minimist@1.2.8; tar xf *.tgz --strip-components 1 --no-same-owner; rm *.tgz; npm pkg delete devDependencies; npm install -D tape@5 vite@5; echo hello >index.html`,
		file:  "index.js", test: "npx tape 'test/*.js' >/tmp/out && tail -4 /tmp/out", serve: "npx vite --port PORT", install: "npm install is-number@7",
	},
	"python": {
		fetch: `python3 -m venv .venv; .venv/bin/pip install pytest flask; .venv/bin/pip download --no-deps --no-binary six six==1.16.0; tar xf *.gz --strip-components 1 --no-same-owner; rm *.gz
			printf 'import flask\napp = flask.Flask("a")\napp.get("/")(lambda: "hello")\n' >app.py`,
		file: "six.py", test: "source .venv/bin/activate && python -m pytest -q -k 'not move_items'", serve: ".venv/bin/flask run --port PORT", install: ".venv/bin/pip install tomli",
	},
	"rust": {
		fetch: `cargo new ../first; (cd ../first; cargo add tiny_http@=0.12.0; cargo fetch); cp -r ~/.cargo/registry/src/*/tiny_http-0.12.0/. .; rm -f Cargo.lock .cargo-ok; sed -i s/9975/PORT/ examples/hello-world.rs; cargo fetch`,
		file:  "src/lib.rs", test: "cargo test -q --lib", serve: "cargo run -q --example hello-world", install: "cargo add itoa@1 && cargo fetch",
	},
}

func TestLiveRealProjectsNeedNoApproval(t *testing.T) {
	testkit.Live(t)
	for name, p := range projects {
		t.Run(name, func(t *testing.T) {
			b, port := newBoxed(t, agent.Ask), testkit.FreePort(t)
			home := testkit.Must(user.Current())(t).HomeDir
			b.variables = slices.Concat([]string{"RUSTUP_HOME=" + home + "/.rustup", "PYENV_ROOT=" + home + "/.pyenv"}, os.Environ(), []string{"HOME=" + b.home, "GOFLAGS=-modcacherw"})
			b.person(strings.ReplaceAll(p.fetch, "PORT", port) + `
				printf '%s\n' node_modules .venv target __pycache__ .pytest_cache .env >>.gitignore; echo KEY=otter >.env; git init -q; git add -A; git commit -qm First`)
			b.Sandbox.Close() // The box was made before the caches.
			works := func(command string) {
				t.Helper()
				output := b.use("bash", args{"command": command, "timeout": 600})
				testkit.Lacks(t, output, "[Exit status", "[Ended", "Not run", "[Sandbox")
			}
			b.bash("echo >> " + p.file)
			works(p.test)
			b.use("bash", args{"command": strings.ReplaceAll(p.serve, "PORT", port), "background": true})
			if strings.Contains(b.bash(fmt.Sprintf("for i in $(seq 70); do curl -sfm 5 localhost:%s && exit; sleep 1; done; false", port)), "[Exit status") {
				t.Fatal(b.use("process", args{"action": "log", "id": 1}))
			}
			testkit.Eventually(t, "the server", func() bool {
				response, err := http.Get("http://localhost:" + port)
				if err != nil {
					return false
				}
				defer response.Body.Close()
				return len(testkit.Must(io.ReadAll(response.Body))(t)) > 0
			})
			works("git add -A && git commit -m Second")
			testkit.Contains(t, b.person("git show --stat; git status --short"), "Second", p.file)
			testkit.Equal(t, b.asked, nil)

			b.reply.Allow = true
			works(p.install)
			t.Log(strings.Join(b.asked, "\n"))
			testkit.Equal(t, len(b.asked) > 0 && len(slices.Compact(slices.Sorted(slices.Values(b.asked)))) == len(b.asked), true)
		})
	}
}
