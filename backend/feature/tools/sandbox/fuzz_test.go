//go:build unix

package sandbox

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

func FuzzIndex(f *testing.F) {
	const id = "0123456789abcdefghij"
	f.Add([]byte("DIRC" + strings.Repeat("\x00", 40) + id + "a" + id))
	entry, fields := indexEntry{id: hex.EncodeToString([]byte(id))}, bytes.Repeat([]byte{0xff}, 40)
	f.Fuzz(func(t *testing.T, index []byte) {
		// It is the person's own index, in which only the fields before that id may change.
		changed := withStat(index, entry, fields)
		testkit.Equal(t, len(changed), len(index))
		for at := range index {
			if changed[at] != index[at] && !bytes.Contains(index[at+1:min(at+len(fields)+len(id), len(index))], []byte(id)) {
				t.Fatalf("byte %d has changed", at)
			}
		}
	})
}

func FuzzPackIndex(f *testing.F) {
	f.Add(uint32(1), strings.Repeat("a", 45))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, count uint32, rest string) {
		testkit.WriteFile(t, dir, "a.idx", string(binary.BigEndian.AppendUint32(make([]byte, 8+255*4), count))+rest)
		ids := idsIn(filepath.Join(dir, "a"), 20)
		testkit.Equal(t, strings.Join(ids, ""), hex.EncodeToString([]byte(rest[:min(len(rest), 20*int(count))])))
	})
}

func FuzzTracked(f *testing.F) {
	f.Add("a\tb\n  size: 7\n")
	f.Fuzz(func(t *testing.T, name string) {
		top := t.TempDir()
		if name += ".txt"; strings.ContainsAny(name, "/\\:") || os.WriteFile(filepath.Join(top, name), []byte("abc"), 0o644) != nil {
			return
		}
		testkit.WriteFile(t, top, "~last", "a")
		add := exec.Command("sh", "-c", "git init -q --template= && git add .")
		add.Dir, add.Env = top, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		testkit.Check(t, add.Run())
		entries := new(gitFacts).tracked(repository{top: top, own: filepath.Join(top, ".git")}, top)
		testkit.Equal(t, []any{len(entries), entries[name].size, entries[name].mode, entries["~last"].size}, []any{2, uint32(3), uint32(0o100644), uint32(1)})
	})
}

// buffered is a connection in memory.
type buffered struct {
	net.Conn
	data *bytes.Buffer
}

func (b buffered) Read(into []byte) (int, error)  { return b.data.Read(into) }
func (b buffered) Write(data []byte) (int, error) { return b.data.Write(data) }

func FuzzFileTransfer(f *testing.F) {
	f.Add("STAT\x01\x00\x00\x00aRCV2\x01\x00\x00\x00aRCV2\x00\x00\x00\x00SEND\x01\x00\x00\x00a")
	f.Fuzz(func(t *testing.T, sent string) {
		var passed bytes.Buffer
		testkit.Equal(t, relayReads(buffered{data: bytes.NewBufferString(sent)}, buffered{data: &passed}, func(string) bool { return false }), false)
		testkit.Equal(t, strings.HasPrefix(sent, passed.String()), true)
		for passed.Len() > 0 {
			id, size := string(passed.Next(4)), int(binary.LittleEndian.Uint32(passed.Next(4)))
			if passed.Next(size); id == "RCV2" {
				passed.Next(8)
			}
			testkit.Lacks(t, id, "SEND", "SND2", "DATA", "DONE")
		}
	})
}

func FuzzWithoutSecrets(f *testing.F) {
	f.Add("[core]\r\n\tbare = false", "pw")
	f.Add("# a comment", "p@ss==")
	f.Add(`[\`, "]")
	f.Fuzz(func(t *testing.T, before, password string) {
		const mark, plain = "walrus", "[branch \"auth\"]\nurl = ssh://git@example.com/a\nsigningkey = ABC\n"
		if strings.Contains(before, mark) || strings.Contains(before+password, `"""`) ||
			strings.ContainsAny(password, "/ \t\r\n\f") || strings.Contains(strings.ToLower(password), "signingkey") {
			return
		}
		for _, setting := range []string{
			"registry=https://me:%@example.com/", "url = HTTPS://%@example.com", "proxy = socks5://me:%@example.com", `[url "https://%@example.com"]`,
			"//example.com/:_authToken=%", `"//example.com:4873/:_authToken" "%"`, "  npmAuthToken: %", "npmAuthIdent: me:%",
			`own = { index = "a", token = "%" }`, "own: {npmAuthToken: %}", "\textraHeader = %", "[http] extraHeader = %",
			"token = \"\"\"\n%\"\"\"", "npmAuthToken: >-\r\n  %", "npmAuthIdent:\n  me:%", "\textraHeader = Basic \\\n%",
		} {
			clean := withoutSecrets(before + "\n" + strings.Replace(setting, "%", mark+password+mark, 1) + "\n" + plain)
			testkit.Lacks(t, clean, mark)
			testkit.Contains(t, clean, plain)
		}
	})
}
