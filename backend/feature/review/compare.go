package review

import (
	"bytes"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
)

const (
	mostFiles = 5000
	// largestCompared is the largest file whose lines are compared, and mostRead bounds all that one comparison reads unasked.
	largestCompared, mostRead = 8 << 20, 96 << 20
	// longestPatch and mostShown bound what is sent unasked, for one file and for all.
	longestPatch, mostShown = 256 << 10, 3 << 20
)

// version is a file at one moment. The zero value is no file.
type version struct {
	// source is "saved:HASH", "git:OBJECT", "lfs:HASH" or "disk:PATH". Where a file has none, missing says why, as the end of a sentence.
	source, missing string
	exists          bool
	mode            fs.FileMode
	size            int64
	data            []byte
	read            bool
}

func (v *version) readable(limit int64) bool { return v.source != "" && v.size <= limit }

func (v *version) same(other *version) bool {
	return v.exists == other.exists && v.mode == other.mode && (!v.exists || (v.read && other.read && bytes.Equal(v.data, other.data)))
}

// change is a file with its versions, a pair for each stretch in which nobody else changed it.
type change struct {
	File
	pairs [][2]*version
	// converted is true where git changes line ends as it stores the file, and reencoded where it changes the encoding.
	converted, reencoded bool
	// conflicted is true where a merge has left it undecided.
	conflicted bool
}

func (c *change) first() *version { return c.pairs[0][0] }
func (c *change) last() *version  { return c.pairs[len(c.pairs)-1][1] }

// Compare gives the changes of a scope.
func (s *Service) Compare(ctx context.Context, person string, query Query) (Comparison, error) {
	session, err := s.Folder(ctx, person, query.Session)
	if err != nil {
		return Comparison{}, err
	}
	result := Comparison{Files: []File{}}
	var all []*change
	switch query.Scope {
	case OfTurn:
		all, err = s.recorded(ctx, session.ID, max(query.Turn, 1))
	case OfSession:
		all, err = s.recorded(ctx, session.ID, 0)
	case OfBranch, Uncommitted:
		all, err = inRepository(ctx, session.Folder, query.Scope, &result)
	default:
		err = fault.New(fault.Invalid, "There is no scope %q.", query.Scope).Fix("Choose the turn, the session, the branch or what is uncommitted.")
	}
	if err != nil {
		return result, err
	}
	all, result.More = all[:min(len(all), mostFiles)], max(len(all)-mostFiles, 0)
	if err := s.load(ctx, session, all, query.Asked); err != nil {
		return result, err
	}
	all = slices.DeleteFunc(all, func(c *change) bool {
		return (query.Scope == OfBranch || query.Scope == Uncommitted) && !c.conflicted && c.first().same(c.last())
	})
	room := mostShown
	for _, c := range joinRenames(all) {
		c.describe()
		switch {
		case slices.Contains(query.Asked, c.Path) || c.Held != "":
		case c.Key && c.Added+c.Removed > 0:
			c.Held = "This file may hold keys or passwords."
		case len(c.Patch) > longestPatch:
			c.Held = "This diff is long."
		case len(c.Patch) > room:
			c.Held = tooMuch
		}
		if c.Held != "" {
			c.Patch = ""
		}
		result.Files, room = append(result.Files, c.File), max(room-len(c.Patch), 0)
	}
	return result, context.Cause(ctx)
}

const tooMuch = "There is too much to show at once."

func (s *Service) recorded(ctx context.Context, session, turn int64) ([]*change, error) {
	compared, err := s.Changes.Compare(ctx, session, turn)
	var all []*change
	for _, file := range compared {
		c := &change{File: File{Path: file.Path, Status: file.Status, Undone: file.Undone, Doubtful: file.Doubtful}}
		for _, stretch := range file.Stretches {
			var pair [2]*version
			for i, v := range stretch {
				if pair[i] = (&version{exists: v.Exists, mode: v.Mode, size: v.Size}); v.Hash != "" {
					pair[i].source = "saved:" + v.Hash
				} else if v.Unsaved != "" {
					pair[i].missing = v.Unsaved + ", so no copy was saved"
				}
			}
			c.pairs = append(c.pairs, pair)
		}
		if c.pairs == nil {
			c.pairs = [][2]*version{{{}, {}}}
		}
		all = append(all, c)
	}
	return all, err
}

// load reads the versions that there is room for, and marks the other files as held.
func (s *Service) load(ctx context.Context, session agent.Session, all []*change, asked []string) error {
	var wanted []*version
	room := int64(mostRead)
	for _, c := range all {
		c.Key = !strings.HasSuffix(c.Path, "/") && s.IsKey(filepath.Join(session.Folder, c.Path))
		var own []*version
		var size int64
		for _, pair := range c.pairs {
			for _, v := range pair {
				if v.readable(largestCompared) {
					own, size = append(own, v), size+v.size
				}
			}
		}
		if size > room && !slices.Contains(asked, c.Path) {
			c.Held = tooMuch
			continue
		}
		wanted, room = append(wanted, own...), max(room-size, 0)
	}
	return s.read(ctx, session.Folder, wanted, largestCompared)
}
