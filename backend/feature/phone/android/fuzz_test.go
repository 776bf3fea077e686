package android

import (
	"encoding/binary"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"sidepocket/backend/testkit"
)

func FuzzScrcpy(f *testing.F) {
	f.Add("\x00\x00\x00\x00\x02hi\x01\x00\x00\x00\x00\x00\x00\x00\x01")
	f.Add("The server version (3.1-rc.2) does not match the client (0)")
	f.Fuzz(func(t *testing.T, said string) {
		swap := func(said string) (string, error) {
			return swapClipboard(struct {
				io.Reader
				io.Writer
			}{iotest.HalfReader(strings.NewReader(said)), io.Discard}, "ours")
		}
		if held, err := swap(said); err == nil {
			testkit.Contains(t, said, held, "\x01")
		}
		// Any text comes back whole, even one that looks like a message.
		if message := binary.BigEndian.AppendUint32([]byte{clipboardText}, uint32(len(said))); len(said) <= maxMessage {
			testkit.Equal(t, testkit.Must(swap(string(message)+said+"\x0112345678"))(t), said)
		}
		// The version goes into a command.
		if match := scrcpyVersion.FindStringSubmatch(said); match != nil && strings.ContainsAny(match[1], " \n;&|$`'\"<>()*\\") {
			t.Fatalf("the version is %q", match[1])
		}
	})
}

func FuzzLog(f *testing.F) {
	f.Add("01-02 03:04 1 1 I ActivityManager: Start proc 7:a.b/u0\n01-02 03:04 7 7 E AndroidRuntime: Process: a.b, PID: 7\n01-02 03:04 8 8 I Other: c\n")
	f.Fuzz(func(t *testing.T, log string) {
		kept := crashesOf(log, "a.b") + "\n" + linesOf(log, "a.b", nil)
		for line := range strings.SplitSeq(kept, "\n") {
			testkit.Contains(t, log, line)
		}
		// Another app's lines may hold anything of the person's.
		if other := strings.ReplaceAll(log, "a.b", "a.bc"); crashesOf(other, "a.b")+linesOf(other, "a.b", nil) != "" {
			t.Fatal("another app's log is shown")
		}
	})
}
