package sandbox

import (
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/git"
)

// repackLimit bounds the copying of one pack.
const repackLimit = 10 * time.Minute

// hideObjects closes the files of a repository that hold a committed key. Git finds stand-ins, and the rest of those packs, among its alternates.
func (d *draft) hideObjects(ctx context.Context, s *shared) error {
	objects, ids := folder.Resolve(s.common, "objects"), slices.Sorted(maps.Keys(s.blobs))
	// A hook can make links here, which must not bring in what lies outside.
	if len(ids) == 0 || (!folder.Holds(s.common, objects) && !folder.Holds(d.dir, objects)) {
		return nil
	}
	isFile := func(path string) bool { return isRegular(path) && folder.Resolve("", path) == path }
	hide := func(path string) {
		if d.add(hidden, path); d.git() {
			d.pin([]string{path})
		}
	}
	copies := filepath.Join(filepath.Dir(d.box.dir), fmt.Sprintf("packs-%.8x", sha256.Sum256([]byte(objects))))
	forgetGonePacks(copies, objects)
	var alternates, stored []string
	for _, id := range ids {
		if loose := filepath.Join(objects, id[:2], id[2:]); isFile(loose) {
			hide(loose)
			stored = append(stored, id)
		}
	}
	// A pack that git's upkeep makes later would hold the keys again.
	frozen := canSubstitute && d.background && !d.git()
	if frozen {
		d.add(hidden, filepath.Join(objects, "pack"))
	}
	indexes, _ := fs.Glob(os.DirFS(objects), "pack/*.idx") // The pattern is valid.
	for _, index := range indexes {
		pack := filepath.Join(objects, strings.TrimSuffix(index, ".idx"))
		if !isFile(pack+".idx") || !isFile(pack+".pack") {
			continue
		}
		held := d.box.git.packed(pack, ids)
		if len(held) == 0 {
			if frozen {
				d.add(mayRead, pack+".idx", pack+".pack")
			}
			continue
		}
		if hide(pack + ".pack"); d.Reach.Known { // Plain file tools need no copy, and so also work on a full disk.
			continue
		}
		rest := filepath.Join(copies, fmt.Sprintf("%s.%.8x", filepath.Base(pack), sha256.Sum256(fmt.Append(nil, held))))
		if !exists(rest) {
			if err := d.repack(ctx, s.repository, pack, held, rest); err != nil {
				return err
			}
		}
		d.add(mayRead, rest, pack+".idx") // Or upkeep would remove the index of the pack that it cannot see.
		alternates, stored = append(alternates, rest), append(stored, held...)
	}

	own := d.visibleText(filepath.Join(objects, "info", "alternates"))
	// On Linux this folder takes the place of info, and so names itself.
	files := map[string]string{"alternates": strings.Join(append(alternates, "info", own), "\n"), "ids": strings.Join(ids, "\n")}
	for _, id := range stored {
		files[filepath.Join(id[:2], id[2:])] = standInObject(id)
	}
	dir, err := d.box.keep(files, 0o400)
	if err != nil {
		return err
	}
	d.add(mayRead, dir)
	if d.hiddenIDs = append(d.hiddenIDs, filepath.Join(dir, "ids")); canSubstitute {
		d.rules = append(d.rules, rule{filepath.Join(objects, "info"), mayRead, dir})
		return os.MkdirAll(filepath.Join(objects, "info"), 0o755)
	}
	// The variable holds for each repository, and a clone would not fetch what it finds there.
	if !d.git("clone", "submodule") {
		d.alternates = append(append(d.alternates, alternates...), dir)
	}
	return nil
}

// standInObject differs for each blob, so that two never merge.
func standInObject(id string) string {
	var object bytes.Buffer
	text, writer := fmt.Sprintf("%s (%.7s)\n", standInWords, id), zlib.NewWriter(&object)
	fmt.Fprintf(writer, "blob %d\x00%s", len(text), text)
	_ = writer.Close() // It writes to memory.
	return object.String()
}

// repack makes a folder of objects with all of a pack but some blobs.
func (d *draft) repack(ctx context.Context, r repository, pack string, omitted []string, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	fresh, err := os.MkdirTemp(filepath.Dir(to), filepath.Base(pack)+".new") // What a crash leaves goes with the pack.
	if err != nil {
		return err
	}
	defer os.RemoveAll(fresh)
	g := git.Reader{Top: r.top, Untrusted: d.dir}
	kept := slices.DeleteFunc(idsIn(pack, len(omitted[0])/2), func(id string) bool {
		_, found := slices.BinarySearch(omitted, id)
		return found
	})
	if len(kept) > 0 { // A partial clone may fetch a key alone.
		g.Pack(ctx, kept, pack, fresh, repackLimit)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !g.Failed {
		err = os.Rename(fresh, to)
	}
	if !exists(to) { // Another command may have been quicker.
		return fault.New(fault.Refused, "The history of %s holds a key file, and git could not copy it without that.", r.top).Wrap(err).
			Fix(`Check the free disk space and run git fsck, or allow "keys".`)
	}
	return nil
}

func forgetGonePacks(copies, objects string) {
	_ = os.Chtimes(copies, time.Time{}, time.Now()) // At worst they are swept early.
	entries, _ := os.ReadDir(copies)                // There may be none.
	for _, entry := range entries {
		if name := entry.Name(); !exists(filepath.Join(objects, "pack", strings.TrimSuffix(name, filepath.Ext(name))+".pack")) {
			_ = os.RemoveAll(filepath.Join(copies, name)) // The next command tries again.
		}
	}
}

// packed gives those of some sorted ids that a pack holds. A pack's name stands for its content, so the answer is kept.
func (g *gitFacts) packed(pack string, ids []string) []string {
	key := sha256.Sum256(fmt.Append(nil, pack, ids))
	if held, known := g.packs.Load(key); known {
		return held.([]string)
	}
	all := idsIn(pack, len(ids[0])/2)
	held := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, found := slices.BinarySearch(all, id)
		return !found
	})
	if all != nil {
		g.packs.Store(key, held)
	}
	return held
}

// idsIn reads a pack's index, in which the sorted ids follow a table that ends in their number.
func idsIn(pack string, size int) (ids []string) {
	const first = 8 + 256*4
	index, _ := os.ReadFile(pack + ".idx") // Git cannot use that pack either.
	if len(index) < first {
		return nil
	}
	for id := range slices.Chunk(index[first:min(len(index), first+size*int(binary.BigEndian.Uint32(index[first-4:])))], size) {
		ids = append(ids, hex.EncodeToString(id))
	}
	return ids
}
