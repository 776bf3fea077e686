// Package testphone is a simulated Android phone behind a real, private adb server. It speaks adbd's wire protocol
// and runs each command line in mksh, Android's shell, so that a quoting mistake has its real effect.
package testphone

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"sidepocket/backend/testkit"
)

// Server is a real adb server on a loopback port of its own.
type Server struct {
	port, home string
	process    *exec.Cmd
	exited     chan struct{}
	stopped    bool
}

// key is adb's private key. Making one is most of the cost of a server, so a process makes it once.
var key = sync.OnceValues(func() (string, error) {
	dir, err := os.MkdirTemp("", "adbkey")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	keygen := exec.Command("adb", "keygen", "key")
	keygen.Dir, keygen.Env = dir, []string{"HOME=" + dir}
	if output, err := keygen.CombinedOutput(); err != nil {
		return "", fmt.Errorf("making adb's key: %w\n%s", err, output)
	}
	private, err := os.ReadFile(filepath.Join(dir, "key"))
	return string(private), err
})

// StartServer starts a server with no phone, for the length of the test.
func StartServer(t testing.TB) *Server {
	t.Helper()
	testkit.Need(t, "adb", "mksh")
	s := &Server{port: testkit.FreePort(t), home: t.TempDir(), exited: make(chan struct{})}
	testkit.WriteFile(t, s.home, ".android/adbkey", testkit.Must(key())(t))

	s.process = exec.CommandContext(context.WithoutCancel(t.Context()), "adb", "-L", "tcp:"+s.port, "server", "nodaemon")
	s.process.Env = s.ownEnv()
	testkit.Check(t, s.process.Start())
	go func() {
		defer close(s.exited)
		_ = s.process.Wait() // It ends by being killed.
	}()
	t.Cleanup(func() {
		if s.stopped {
			_, _ = s.ask("host:kill") // The app may have started another on this port.
		}
		s.Stop()
	})
	testkit.Eventually(t, "the adb server", func() bool {
		select {
		case <-s.exited:
			t.Fatalf("the adb server ended at once: %v", s.process.ProcessState)
		default:
		}
		_, err := s.ask("host:version")
		return err == nil
	})
	return s
}

// Stop ends the server, as a crash would.
func (s *Server) Stop() {
	s.stopped = true
	_ = s.process.Process.Kill() // It may have ended already.
	<-s.exited
}

// Env is the KEY=VALUE pairs that point the app at this server. They also keep this server, and any that the app
// starts in its place, away from USB, mDNS and the emulators' ports.
func (s *Server) Env() []string {
	return []string{
		"ANDROID_ADB_SERVER_PORT=" + s.port, "ADB_SERVER_SOCKET=tcp:localhost:" + s.port,
		"ADB_EMU=0", "ADB_MDNS=0", "ADB_USB=0",
	}
}

func (s *Server) ownEnv() []string {
	return append(s.Env(), "HOME="+s.home, "TMPDIR="+s.home, "PATH="+os.Getenv("PATH"))
}

// Getenv is Env, with PATH and a scratch HOME, for code that runs in the test's own process.
func (s *Server) Getenv(name string) string {
	for _, pair := range s.ownEnv() {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// ask makes one request of the server. It shares no code with the client under test.
func (s *Server) ask(service string) (string, error) {
	conn, err := (&net.Dialer{}).DialContext(context.Background(), "tcp", "127.0.0.1:"+s.port)
	if err != nil {
		return "", err
	}
	if _, err := fmt.Fprintf(conn, "%04x%s", len(service), service); err != nil {
		return "", errors.Join(err, conn.Close())
	}
	answer, err := io.ReadAll(conn)
	return string(answer[min(len(answer), len("OKAY0000")):]), errors.Join(err, conn.Close())
}

// await waits until the server lists serial in that state, or not at all for "".
func (s *Server) await(t testing.TB, serial, state string) {
	t.Helper()
	testkit.Eventually(t, fmt.Sprintf("adb to list %s as %q", serial, state), func() bool {
		list := testkit.Must(s.ask("host:devices"))(t)
		if state == "" {
			return !strings.Contains(list, serial+"\t")
		}
		return slices.Contains(strings.Split(list, "\n"), serial+"\t"+state)
	})
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	return testkit.Must((&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
}

// ElementID finds the number of an element in a step's prompt. label is its whole label, one of the parts
// of a row's label, or the id of an element without one. Something to tap is preferred to a plain text.
func ElementID(prompt, label string) (int, bool) {
	pattern := regexp.MustCompile(`(?m)^\[(\d+)\] (\w+) (?:id )?“(?:[^”]* · )?` + regexp.QuoteMeta(label) + `(?: · [^”]*)?”`)
	matches := pattern.FindAllStringSubmatch(prompt, -1)
	if matches == nil {
		return 0, false
	}
	best := max(slices.IndexFunc(matches, func(match []string) bool { return match[2] != "text" }), 0)
	id, err := strconv.Atoi(matches[best][1])
	return id, err == nil
}
