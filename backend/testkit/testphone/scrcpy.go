package testphone

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

const jarPrefix = "scrcpy-server "

// InstallScrcpy lays out a stand-in for that version of scrcpy, as a package would, and returns the folder for PATH.
func InstallScrcpy(t testing.TB, version string) string {
	t.Helper()
	prefix := t.TempDir()
	testkit.WriteFile(t, prefix, "bin/scrcpy", "")
	testkit.WriteFile(t, prefix, "share/scrcpy/scrcpy-server", jarPrefix+version)
	return filepath.Join(prefix, "bin")
}

// SetClipboard holds text that a person copied a while ago.
func (p *Phone) SetClipboard(text string) { p.locked(func() { p.state.clipboard = text }) }

// Clipboard is the text that a paste would give.
func (p *Phone) Clipboard() string { return read(p, func() string { return p.state.clipboard }) }

// scrcpy is a running server that waits for its one connection.
type scrcpy struct {
	options []string
	closed  chan struct{}
}

// appProcess runs scrcpy's server until its client leaves. args is CLASSPATH, then the command's own.
func (p *Phone) appProcess(ctx context.Context, args []string) result {
	version, ok := strings.CutPrefix(p.Files()[args[0]], jarPrefix)
	switch {
	case !ok || len(args) < 4 || args[2] != "com.genymobile.scrcpy.Server":
		return failure(134, "Aborted")
	case args[3] != version:
		return failure(1, "[server] ERROR: The server version ("+version+") does not match the client ("+args[3]+")")
	}
	if slices.Contains(args, "list_apps=true") && !strings.HasPrefix(version, "2.") {
		return read(p, p.listApps)
	}
	// With other options the real one dials out, waits for more sockets, or sends a greeting.
	for _, wanted := range []string{"tunnel_forward=true", "video=false", "audio=false", "send_device_meta=false", "send_dummy_byte=false"} {
		if !slices.Contains(args, wanted) || read(p, func() bool { return p.strikes(ScrcpyCrashes) }) {
			return failure(1, "[server] ERROR: Connection refused")
		}
	}
	server := &scrcpy{options: args[4:], closed: make(chan struct{})}
	p.locked(func() { p.scrcpy = server })
	select {
	case <-server.closed:
	case <-ctx.Done():
	}
	p.locked(func() {
		if p.scrcpy == server {
			p.scrcpy = nil
		}
	})
	return result{}
}

// SetLabel renames an app, as another language would.
func (p *Phone) SetLabel(app, label string) { p.locked(func() { p.state.labels[app] = label }) }

// listApps pads each label to a column, and breaks the line after one that is longer.
func (p *Phone) listApps() result {
	text := "[server] INFO: Processing Android apps... (this may take some time)\n[server] INFO: List of apps:"
	for _, app := range p.state.installed() {
		label := cmp.Or(p.state.labels[app.pkg], app.name)
		if len([]rune(label)) >= 30 {
			label += "\n" + strings.Repeat(" ", 33)
		}
		text += fmt.Sprintf("\n - %-30s %s", label, app.pkg)
	}
	return printed("%s", text)
}

// acceptScrcpy gives the control socket of that name, or nil while nothing listens there.
func (p *Phone) acceptScrcpy(socket string) func(context.Context, io.ReadWriter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	server := p.scrcpy
	if server == nil || !slices.Contains(server.options, strings.Replace(socket, "scrcpy_", "scid=", 1)) {
		return nil
	}
	p.scrcpy = nil
	return func(_ context.Context, stream io.ReadWriter) {
		defer close(server.closed)
		// Answers go out together, which spares each a delayed TCP acknowledgement.
		buffered := bufio.NewReadWriter(bufio.NewReader(stream), bufio.NewWriter(stream))
		for p.control(buffered, server) == nil && (buffered.Reader.Buffered() > 0 || buffered.Flush() == nil) {
		}
	}
}

// control serves one message. It knows those of the clipboard.
func (p *Phone) control(stream io.ReadWriter, server *scrcpy) error {
	var kind [1]byte
	if _, err := io.ReadFull(stream, kind[:]); err != nil {
		return err
	}
	switch kind[0] {
	case 8:
		_, err := io.ReadFull(stream, kind[:]) // The copy key.
		if text := p.Clipboard(); err == nil && text != "" && slices.Contains(server.options, "clipboard_autosync=false") {
			_, err = stream.Write(append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(text))), text...))
		}
		return err
	case 9:
		var set struct {
			Sequence uint64
			Paste    bool
			Length   uint32
		}
		var text strings.Builder
		err := binary.Read(stream, binary.BigEndian, &set)
		if err == nil {
			_, err = io.CopyN(&text, stream, int64(set.Length))
		}
		p.locked(func() {
			// The server leaves a clipboard alone that has the text already.
			if err == nil && !p.strikes(ClipboardRefused) && p.state.clipboard != text.String() {
				p.copyText(text.String())
			}
		})
		if err == nil && set.Sequence != 0 {
			_, err = stream.Write(binary.BigEndian.AppendUint64([]byte{1}, set.Sequence))
		}
		return err
	}
	return io.ErrUnexpectedEOF
}
