package review

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/git"
)

// pointer is what git holds of a file that is in Git LFS.
var pointer = regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/v1\noid sha256:([0-9a-f]{64})\nsize \d+\n$`)

const shortestPointer, longestPointer = 120, 150

// lfsPath is from the repository's git folder.
func lfsPath(hash string) string { return filepath.Join("lfs", "objects", hash[:2], hash[2:4], hash) }

// followPointers has those of git's versions that are pointers stand for what they point at, as the file on the disk does.
func followPointers(ctx context.Context, repo *git.Repo, objects []*version) error {
	small := slices.DeleteFunc(slices.Clone(objects), func(v *version) bool { return v.size < shortestPointer || v.size > longestPointer })
	if len(small) == 0 {
		return nil
	}
	err := readObjects(ctx, repo, small, "--batch")
	for _, v := range small {
		match := pointer.FindSubmatch(v.data)
		if match == nil {
			continue
		}
		v.source, v.data, v.read = "", nil, false
		if info, err := os.Stat(filepath.Join(repo.Common, lfsPath(string(match[1])))); err == nil {
			v.source, v.size = "lfs:"+string(match[1]), info.Size()
		} else {
			v.missing = "is in Git LFS, and has not been downloaded"
		}
	}
	return err
}

// readLFS reads a version if it is in Git LFS, and reports whether it is.
func (v *version) readLFS(repo *git.Repo, limit int64) bool {
	hash, inLFS := strings.CutPrefix(v.source, "lfs:")
	if inLFS {
		v.take(readDisk(repo.Common, lfsPath(hash), limit))
	}
	return inLFS
}
