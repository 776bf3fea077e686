package changes

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"sidepocket/backend/base/content"
)

const (
	maxEntries    = 100_000
	maxFileBytes  = 256 << 20
	maxTotalBytes = 2 << 30
)

type limits struct {
	entries               int
	fileBytes, totalBytes int64
}

// save gives each unread file its hash, or the reason why it has none. Only the end of ctx is an error.
func (s *Service) save(ctx context.Context, o *observation) error {
	var files []sighting
	var total int64
	for path, v := range o.now {
		switch known := o.known[path]; {
		case v.content != unread:
			continue
		case known.stamp == v.stamp && known.mode == v.mode && known.saved():
			v.content, total = known.content, total+v.stamp.size
		case v.stamp.size > s.limits.fileBytes:
			v.content = large
		case !v.isLink() && ((known.content == key && known.stamp == v.stamp) || s.IsKey(path)):
			v.content = key
		default:
			files = append(files, sighting{path, v})
		}
		o.now[path] = v
	}
	if len(files) == 0 {
		return nil
	}
	// The small first, which saves the most files when there is no room for all.
	slices.SortFunc(files, func(a, b sighting) int {
		return cmp.Or(cmp.Compare(a.stamp.size, b.stamp.size), cmp.Compare(a.path, b.path))
	})
	contents, err := s.contents(ctx)
	var batch *content.Batch
	if err == nil {
		batch = contents.Batch()
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	hashes := make([]string, len(files))
	for i := range files {
		file := &files[i]
		if total += file.stamp.size; batch != nil && i > 0 && files[i-1].stamp.size <= smallFile && file.stamp.size > smallFile {
			_, _ = group.Wait(), batch.Flush() // So that the small ones do not go down with a large one.
		}
		known := o.known[file.path]
		switch file.content = noRoom; {
		case total > s.limits.totalBytes && file.stamp.size > smallFile && (!known.saved() || !known.identical(file.version)):
			file.content = crowded
		case batch != nil && ctx.Err() == nil:
			group.Go(func() error {
				put(ctx, batch, file, &hashes[i])
				return nil
			})
		}
	}
	if _ = group.Wait(); batch != nil {
		_ = batch.Flush() // What it has not stored stays marked, and the work goes on.
	}
	for i, file := range files {
		if file.content == noRoom {
			file.content = cmp.Or(hashes[i], noRoom)
		}
		o.now[file.path] = file.version
	}
	return context.Cause(ctx)
}

// smallFile is the size up to which a file is saved even past the limit on all files, so that source and notes always are.
const smallFile = 16 << 10

// put saves a file, and marks one that cannot be read or is no longer as it was seen.
func put(ctx context.Context, batch *content.Batch, file *sighting, hash *string) {
	settled := file.stamp.settled(time.Now())
	from, err := open(file.path, file.version)
	if err == nil {
		err = errors.Join(batch.Put(ctx, io.LimitReader(from, maxFileBytes), func(stored string) { *hash = stored }), from.Close())
	}
	switch info, gone := os.Lstat(file.path); {
	case gone != nil || !versionOf(file.path, info).identical(file.version):
		file.content = changing
	case err != nil:
		file.content = unseen
	case !settled:
		file.stamp.changed = 0
	}
}

func open(path string, v version) (io.ReadCloser, error) {
	if v.isLink() {
		target, err := os.Readlink(path)
		return io.NopCloser(strings.NewReader(target)), err
	}
	// Opening must not hang if a pipe has just taken the file's place.
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
