package android

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// The messages of scrcpy's control socket, to the phone and from it.
const (
	getClipboard, setClipboard  = 8, 9
	clipboardText, clipboardAck = 0, 1
	maxMessage                  = 256 << 10
)

// pasteTime lets an app that reads the clipboard after it has handled the key, as web pages do, find our text still there.
const pasteTime = 300 * time.Millisecond

// clipboardNote outlives a crash or a pulled cable. It holds a hash of each text that typing may have left on the clipboard.
const clipboardNote = "/data/local/tmp/sidepocket-clipboard"

func hashOf(text string) string { return fmt.Sprintf("%x ", sha256.Sum256([]byte(text))) }

func (p *Phone) clipboardAccount() string { return "clipboard:" + p.serial }

// saveClipboard reports whether RestoreClipboard could bring theirs back. Typing goes on without that.
func (p *Phone) saveClipboard(ctx context.Context, theirs, text string) bool {
	if theirs == "" || p.Keychain == nil || p.Keychain.Set(ctx, p.clipboardAccount(), theirs) != nil {
		return false
	}
	note := hashOf(text)
	for _, piece := range pieces(text) {
		note += hashOf(piece)
	}
	_ = p.put(ctx, clipboardNote, strings.NewReader(note)) // Typing fails likewise.
	return true
}

func (p *Phone) forgetClipboard(ctx context.Context) error {
	_, err := p.run(ctx, "rm -f "+clipboardNote)
	return errors.Join(err, p.Keychain.Delete(ctx, p.clipboardAccount()))
}

// RestoreClipboard puts the person's text back if typing was cut short, unless the clipboard has changed since.
// The phone must be unlocked, or its clipboard would seem empty. It reports whether it set the clipboard, which may show a preview.
func (p *Phone) RestoreClipboard(ctx context.Context) (bool, error) {
	jar := findScrcpy(p.adb.Getenv)
	if jar == "" || p.Keychain == nil {
		return false, nil
	}
	note, err := p.run(ctx, "cat "+clipboardNote)
	if err != nil || note.Status != 0 {
		return false, err
	}
	theirs, err := p.Keychain.Get(ctx, p.clipboardAccount())
	if err != nil {
		return false, nil //nolint:nilerr // Typing goes on without a keychain, and the note waits.
	}
	control, stop, err := p.startScrcpy(ctx, jar)
	if err != nil {
		return false, err
	}
	defer stop()
	defer time.AfterFunc(commandLimit, stop).Stop()
	held, err := swapClipboard(control, theirs)
	// Android empties the clipboard after a while, and a password must not come back then.
	if err == nil && !strings.Contains(string(note.Stdout), hashOf(held)) {
		_, err = swapClipboard(control, held)
	}
	if _ = p.clock.Sleep(ctx, pasteTime); err != nil { // The next look must find the preview of this already there.
		return true, err
	}
	return true, p.forgetClipboard(ctx)
}

// borrowClipboard types by pasting. It first proves that the clipboard takes text.
func (p *Phone) borrowClipboard(ctx context.Context, jar, text string) (route, error) {
	if _, err := p.RestoreClipboard(ctx); err != nil { // Or what an earlier text left would be saved as theirs.
		return route{}, err
	}
	control, stop, err := p.startScrcpy(ctx, jar)
	if err != nil {
		return route{}, err
	}
	swap := func(text string) (string, error) {
		limit := time.AfterFunc(commandLimit, stop)
		defer limit.Stop()
		return swapClipboard(control, text)
	}
	// Setting the same text twice reads it back.
	hold := func(text string) error {
		_, err := swap(text)
		if err != nil {
			return err
		}
		held, err := swap(text)
		if err == nil && held != text {
			return errors.New("the phone's clipboard did not take the text. Install ADBKeyboard on the phone")
		}
		return err
	}
	theirs, err := swap(text)
	saved := p.saveClipboard(ctx, theirs, text)
	restore := func(context.Context) error {
		defer stop()
		_, err := swap(theirs)
		if err == nil && saved {
			_ = p.forgetClipboard(context.WithoutCancel(ctx)) // The next task tries again.
		}
		_ = p.clock.Sleep(context.WithoutCancel(ctx), pasteTime) // The next look must find the preview of this already there.
		return err
	}
	if err != nil {
		stop()
		return route{}, err
	}
	if err := hold(text); err != nil {
		return route{}, errors.Join(err, restore(ctx))
	}
	return route{restore: restore, send: func(ctx context.Context, piece string) error {
		if err := hold(piece); err != nil {
			return err
		}
		err := p.Press(ctx, paste)
		_ = p.clock.Sleep(context.WithoutCancel(ctx), pasteTime) // Cut short, it could paste the person's own text.
		return err
	}}, nil
}

// swapClipboard sets the clipboard and returns what it held. An empty one gives no answer,
// so only the acknowledgement that follows tells that none is coming.
func swapClipboard(control io.ReadWriter, text string) (held string, err error) {
	const noCopyKey, sequence, noPaste = 0, 1, 0
	request := append(binary.BigEndian.AppendUint64([]byte{getClipboard, noCopyKey, setClipboard}, sequence), noPaste)
	if _, err := control.Write(append(binary.BigEndian.AppendUint32(request, uint32(len(text))), text...)); err != nil {
		return "", err
	}
	for {
		var header [5]byte // The kind, then a text's length or half of the sequence number.
		if _, err := io.ReadFull(control, header[:]); err != nil {
			return "", err
		}
		length := binary.BigEndian.Uint32(header[1:])
		if header[0] == clipboardAck {
			_, err := io.ReadFull(control, header[1:])
			return held, err
		}
		if header[0] != clipboardText || length > maxMessage {
			return "", errors.New("this version of scrcpy is not understood. Install ADBKeyboard on the phone")
		}
		content := make([]byte, length)
		if _, err := io.ReadFull(control, content); err != nil {
			return "", err
		}
		held = string(content)
	}
}
