//go:build unix

package tools

import (
	"path/filepath"
	"syscall"
	"testing"

	"sidepocket/backend/testkit"
)

func TestReadDoesNotWaitOnAPipe(t *testing.T) {
	b := newBench(t)
	testkit.Check(t, syscall.Mkfifo(filepath.Join(b.dir, "pipe"), 0o600))
	testkit.Contains(t, b.call("read", args{"path": "pipe"}), "error: ", "not an ordinary file")
}

func TestAListingKeepsANameOnOneLine(t *testing.T) {
	b := newBench(t)
	testkit.WriteFile(t, b.dir, "two\nlines", "")
	testkit.Equal(t, b.call("read", args{"path": "."}), "two\\nlines\n")
}
