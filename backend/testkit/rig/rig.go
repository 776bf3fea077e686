// Package rig runs the real program in a scratch home folder, cut off from every real provider, keychain and phone.
package rig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

// Rig is one person's computer.
type Rig struct {
	// Home holds Data, the default data folder, and Folder, an empty project.
	Home, Data, Folder string

	t       testing.TB
	env     []string
	program func() (string, error)
}

// New makes a rig with no model, no keychain, no adb and no bubblewrap, so its commands ask.
// A test's commands are run by a build without the window, and a benchmark's by the whole program.
// Rigs share nothing, so it makes the test a parallel one.
func New(t testing.TB) *Rig {
	t.Helper()
	testkit.Parallel(t)
	home := testkit.Must(filepath.EvalSymlinks(t.TempDir()))(t)
	r := &Rig{t: t, program: binary, Home: home, Data: filepath.Join(home, ".pi-pocket"), Folder: filepath.Join(home, "project")}
	if _, isTest := t.(*testing.T); isTest {
		r.program = windowless
	}
	testkit.Check(t, os.Mkdir(r.Folder, 0o755))
	r.Setenv("HOME="+home, "LANG=C.UTF-8", "GORACE=atexit_sleep_ms=0 halt_on_error=1", "PATH="+pathWithoutAdb(t), "ADB_SERVER_SOCKET=localfilesystem:"+filepath.Join(home, "no-adb"))
	r.Setenv(modelserver.Offline(t)...)
	// Before the folder is removed, since an owner in the background may still be writing to it.
	t.Cleanup(func() {
		r.KillOwner()
		// A program that found adb has started a server there, which would outlive it.
		if server, err := net.Dial("unix", filepath.Join(home, "no-adb")); err == nil {
			_, _ = io.WriteString(server, "0009host:kill")
			_, _ = io.Copy(io.Discard, server)
			_ = server.Close()
		}
	})
	return r
}

// UseWholeProgram makes later runs those of the program with its window.
func (r *Rig) UseWholeProgram() { r.program = binary }

// UseProgram makes later runs those of the program at a path.
func (r *Rig) UseProgram(path string) { r.program = func() (string, error) { return path, nil } }

// Setenv sets KEY=VALUE pairs for later runs.
func (r *Rig) Setenv(pairs ...string) { r.env = append(r.env, pairs...) }

// Env returns the whole environment of a run.
func (r *Rig) Env() []string { return r.env }

// UseModel starts a scripted provider that the program is signed in to, by its environment variable.
func (r *Rig) UseModel(api modelserver.API) *modelserver.Server {
	server := modelserver.Start(r.t, api)
	r.Setenv(append(server.Env(), server.KeyEnv())...)
	return server
}

// Confine gives the rig this machine's programs, and with them the sandbox.
func (r *Rig) Confine() { r.Setenv("PATH=" + os.Getenv("PATH")) }

// UseAdb points the program at a test's adb server, given that server's Env. It confines commands too.
func (r *Rig) UseAdb(env []string) {
	r.Confine()
	r.Setenv("ADB_SERVER_SOCKET=")
	r.Setenv(env...)
}

// Command makes a run of the program in Folder.
func (r *Rig) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(testkit.Must(r.program())(r.t), args...)
	cmd.Env, cmd.Dir = r.env, r.Folder
	return cmd
}

// EmptyApp makes a run of an empty Wails app, built as the program is.
func (r *Rig) EmptyApp() *exec.Cmd {
	cmd := exec.Command(testkit.Must(emptyBinary())(r.t))
	cmd.Env, cmd.Dir = r.env, r.Folder
	return cmd
}

// Result is a finished command.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a command with nothing on standard input.
func (r *Rig) Run(args ...string) Result { return r.Pipe("", args...) }

// Pipe runs a command with input on standard input.
func (r *Rig) Pipe(input string, args ...string) Result {
	r.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := r.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		r.t.Error(err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}

// Must runs a command that has to succeed, and returns its standard output.
func (r *Rig) Must(args ...string) string {
	r.t.Helper()
	result := r.Run(args...)
	if result.Status != 0 {
		r.t.Fatalf("sidepocket %q: status %d\n%s%s", args, result.Status, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// JSON runs a command that has to succeed, and decodes its output.
func JSON[T any](r *Rig, args ...string) (value T) {
	r.t.Helper()
	testkit.Check(r.t, json.Unmarshal([]byte(r.Must(args...)), &value))
	return value
}

// FilesHolding lists the files below Home that contain text.
func (r *Rig) FilesHolding(text string) (paths []string) {
	testkit.Check(r.t, filepath.WalkDir(r.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			// A file that has gone since it was listed holds nothing.
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
				paths = append(paths, path)
			}
		}
		return nil
	}))
	return paths
}

// pathWithoutAdb makes a folder of links to the everyday programs.
func pathWithoutAdb(t testing.TB) string {
	dir := t.TempDir()
	for name := range strings.FieldsSeq("bash sh env cat ls echo printf printenv sleep head tail wc grep sed tr seq sort find mkdir rm mv cp touch git timeout") {
		testkit.Check(t, os.Symlink(testkit.Must(exec.LookPath(name))(t), filepath.Join(dir, name)))
	}
	return dir
}

var (
	// binary embeds what `make frontend` built.
	binary      = sync.OnceValues(func() (string, error) { return compile(".", "sidepocket-test") })
	windowless  = sync.OnceValues(func() (string, error) { return compile("./backend/testkit/windowless", "sidepocket-windowless") })
	emptyBinary = sync.OnceValues(func() (string, error) { return compile("./backend/testkit/emptyapp", "emptyapp") })
)

// compile builds a package as the program is released, but with WebKit's inspector left on, and the GOFLAGS of the test.
func compile(pkg, name string) (string, error) {
	_, here, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(here), "..", "..", "..")
	path := filepath.Join(root, "build", "cache", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	// Several test packages may ask at once.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	build := exec.Command("go", "build", "-tags", "desktop,production,webkit2_41,sqlite_fts5,inspector", "-ldflags", "-s -w", "-o", path, pkg)
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the program: %w\n%s", err, output)
	}
	return path, nil
}
