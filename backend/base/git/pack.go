package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// Pack makes to a folder of objects that holds only some of those in a pack, which is named without its ending.
// It keeps their deltas and looks for no new ones, and reads no other objects, since alternates may lead anywhere.
func (g *Reader) Pack(ctx context.Context, ids []string, pack, to string, limit time.Duration) {
	dir := filepath.Join(to, "pack")
	source := filepath.Join(dir, "source")
	if errors.Join(os.Mkdir(dir, 0o700), os.Symlink(pack+".pack", source+".pack"), os.Symlink(pack+".idx", source+".idx")) != nil {
		g.Failed = true
		return
	}
	var name string
	packer := Reader{Top: g.Top, Untrusted: g.Untrusted, objects: to, limit: limit}
	packer.Records(ctx, ids, '\n', func(line string) { name = line }, "pack-objects", "-q", "--window=0", "--delta-base-offset", filepath.Join(dir, "pack"))
	err := errors.Join(os.Remove(source+".pack"), os.Remove(source+".idx"))
	if _, missing := os.Stat(pack + ".promisor"); missing == nil { // In a partial clone it excuses what the pack lacks.
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, "pack-"+name+".promisor"), nil, 0o600))
	}
	g.Failed = err != nil || packer.Failed || name == ""
}
