// Package testkit holds what many tests share. Its folders hold the scripted model servers,
// the test phone and the window driver. Only tests import it.
package testkit

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"sidepocket/backend/base/deps"
)

// timeout bounds a wait that should end at once. It is no measure of speed: it only turns a hang into a failure.
const timeout = 90 * time.Second

// Base is the services at the bottom of the app, on a real database in a scratch folder.
type Base struct {
	deps.Base
	Dir string
	// Clock is the embedded one, as a test may move it.
	Clock *Clock
}

// NewBase opens a Base for the length of the test.
func NewBase(t testing.TB) *Base {
	t.Helper()
	dir, now := t.TempDir(), NewClock()
	WriteDatabase(t, dir)
	base := Must(deps.Open(t.Context(), dir, now, func(string) string { return "" }, slog.New(slog.DiscardHandler)))(t)
	t.Cleanup(func() { Check(t, base.DB.Close()) })
	return &Base{Base: base, Dir: dir, Clock: now}
}

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must unwraps a call's two results: Must(os.ReadFile(path))(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Eventually waits until done reports true.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	_, isTest := t.(*testing.T)
	for start, pause := time.Now(), 10*time.Millisecond; !done(); time.Sleep(pause) {
		if time.Since(start) > timeout {
			t.Fatalf("gave up waiting for %s", what)
		}
		if isTest { // Asking often takes the processor from what is waited for. A benchmark needs the precision.
			pause = min(pause+time.Millisecond, 50*time.Millisecond)
		}
	}
}

// WriteFile writes a file and the folders above it, and returns its path.
func WriteFile(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// SkipWindows skips a test there.
func SkipWindows(t testing.TB, reason string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("on Windows " + reason)
	}
}

// Symlink makes a link, or skips the test: Windows lets only some accounts make one, and Wine only says that it has.
func Symlink(t testing.TB, target, path string) {
	t.Helper()
	err := os.Symlink(target, path)
	if _, missing := os.Lstat(path); missing != nil && runtime.GOOS == "windows" {
		t.Skip("no link can be made here")
	}
	Check(t, err)
}

// Need fails the test when a program that `make test` installs is missing. On Windows, where nothing is installed, it skips it.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && runtime.GOOS == "windows" {
			t.Skipf("%s is not installed", program)
		} else if err != nil {
			t.Fatalf("%s is not installed; run `make test`, which sets it up", program)
		}
	}
}

// Live skips a test that downloads things, except in make test-live, and returns the folder that keeps them.
// With a build tag in its place, the linter would compile the test's package a second time.
func Live(t testing.TB) (cache string) {
	t.Helper()
	if cache = os.Getenv("SIDEPOCKET_LIVE_CACHE"); cache == "" {
		t.Skip("make test-live runs this")
	}
	return Must(filepath.Abs(cache))(t)
}

// Browser is the path of Chromium, or of Chrome where Chromium is a snap or missing.
func Browser(t testing.TB) string {
	t.Helper()
	if path, err := exec.LookPath("chromium"); err == nil && !strings.HasPrefix(path, "/snap/") {
		return path
	}
	Need(t, "google-chrome")
	return Must(exec.LookPath("google-chrome"))(t)
}

// Clock is a clock whose Sleep moves the time on and returns at once.
type Clock struct {
	mu  sync.Mutex
	now time.Time
}

// NewClock starts a Clock at a fixed time.
func NewClock() *Clock { return &Clock{now: time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)} }

// Now implements clock.Clock.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// Sleep implements clock.Clock.
func (c *Clock) Sleep(ctx context.Context, d time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(d)
	return context.Cause(ctx)
}
