package window

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"

	"sidepocket/backend/testkit"
)

const (
	bytesPerPixel = 4
	// caretPixels is how much two pictures of one screen may differ: a caret blinks.
	caretPixels = 60
)

// Pixels is the whole screen.
type Pixels []byte

// WatchScreen gives a benchmark Xvfb's own memory, which changes as windows are drawn. Reading it costs the app nothing.
func (d *Desktop) WatchScreen() Pixels {
	file := testkit.Must(os.Open(filepath.Join(d.frames, "Xvfb_screen0")))(d.t)
	defer file.Close()
	size := testkit.Must(file.Stat())(d.t).Size()
	mapped := testkit.Must(syscall.Mmap(int(file.Fd()), 0, int(size), syscall.PROT_READ, syscall.MAP_SHARED))(d.t)
	d.t.Cleanup(func() { _ = syscall.Munmap(mapped) })
	return mapped[len(mapped)-screenWidth*screenHeight*bytesPerPixel:]
}

// Matches reports whether two screens look the same.
func (p Pixels) Matches(other Pixels) bool {
	const line = screenWidth * bytesPerPixel
	differing := 0
	for start := 0; start < len(p) && differing <= caretPixels; start += line {
		if bytes.Equal(p[start:start+line], other[start:start+line]) {
			continue
		}
		for at := start; at < start+line; at += bytesPerPixel {
			// The last byte is padding.
			if !bytes.Equal(p[at:at+3], other[at:at+3]) {
				differing++
			}
		}
	}
	return differing <= caretPixels
}

// ParkPointer moves the pointer to a corner that no new window covers.
func (d *Desktop) ParkPointer() { d.xdotool("mousemove", "0", "0") }
