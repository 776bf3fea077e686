package git

import (
	"bufio"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// Pack makes to a folder of objects that holds only some of those in from. It keeps their deltas, and looks for no new ones.
func (g *Reader) Pack(ctx context.Context, ids []string, from, to string, limit time.Duration) {
	alternates := filepath.Join(to, "info", "alternates")
	if errors.Join(os.MkdirAll(filepath.Dir(alternates), 0o700), os.Mkdir(filepath.Join(to, "pack"), 0o700), os.WriteFile(alternates, []byte(from), 0o600)) != nil {
		g.Failed = true
		return
	}
	packer := Reader{Top: g.Top, Untrusted: g.Untrusted, objects: to, limit: limit}
	packer.Run(ctx, ids, func(*bufio.Reader) {}, "pack-objects", "-q", "--window=0", "--delta-base-offset", filepath.Join(to, "pack", "pack"))
	made, _ := os.ReadDir(filepath.Join(to, "pack")) // Out of time, it has left only a temporary file.
	g.Failed = os.Remove(alternates) != nil || packer.Failed || len(made) < 2
}
