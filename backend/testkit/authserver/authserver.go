// Package authserver runs an MCP server that signs people in through oidc-provider, from npm.
package authserver

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

//go:embed server.cjs
var script string

var form = regexp.MustCompile(`(?s)action="([^"]+)".*?name="prompt" value="(\w+)"`)

// Server is the two servers.
type Server struct {
	// URL is that of the MCP server. Its tool whoami gives the user and the token, and purge needs a further scope.
	URL string
	t   *testing.T
}

// State is what the authorisation server has done.
type State struct {
	// Live counts the tokens that still work, and Tokens lists all that were ever given.
	Refreshes, Live int
	Tokens          []string
}

// Start runs them for the length of a test, which must be in a package two folders below backend.
func Start(t *testing.T) *Server {
	testkit.Need(t, "node")
	cmd := exec.Command("node", testkit.WriteFile(t, t.TempDir(), "server.cjs", script))
	cmd.Env = append(os.Environ(), "NODE_PATH="+testkit.Must(filepath.Abs("../../../frontend/node_modules"))(t))
	var complaints strings.Builder
	cmd.Stderr = &complaints
	input, output := testkit.Must(cmd.StdinPipe())(t), bufio.NewScanner(testkit.Must(cmd.StdoutPipe())(t))
	testkit.Check(t, cmd.Start())
	t.Cleanup(func() {
		_ = input.Close() // That ends it.
		if err := cmd.Wait(); err != nil {
			t.Error(err, complaints.String())
		}
	})
	for output.Scan() {
		if origin, ready := strings.CutPrefix(output.Text(), "ready "); ready {
			return &Server{URL: origin + "/mcp", t: t}
		}
	}
	t.Fatal("the servers did not start")
	return nil
}

// Do has the authorisation server "expire" its access tokens, "revoke" all tokens, go "down" or come "up". Any other word only looks,
// but for "alias", which gives it a second name, and "steal-token" and "steal-revocation", which also move that endpoint.
func (s *Server) Do(act string) (state State) {
	response, err := http.Get(strings.TrimSuffix(s.URL, "mcp") + "test/" + act)
	testkit.Check(s.t, err)
	defer response.Body.Close()
	testkit.Check(s.t, json.NewDecoder(response.Body).Decode(&state))
	return state
}

// Approve does what a person and their browser would: it signs in as kim, consents, and follows the redirect.
func (s *Server) Approve(page string) error {
	jar, _ := cookiejar.New(nil) // It never fails.
	browser := &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := browser.Get(page)
	for err == nil {
		body, _ := io.ReadAll(response.Body) // Then it has no form.
		_ = response.Body.Close()
		fields := form.FindStringSubmatch(string(body))
		if fields == nil {
			testkit.Contains(s.t, string(body), "go back to Sidepocket")
			return nil
		}
		response, err = browser.PostForm(fields[1], url.Values{"prompt": {fields[2]}, "login": {"kim"}, "password": {"any"}})
	}
	return err
}
