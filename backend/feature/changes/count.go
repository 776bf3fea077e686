package changes

import (
	"context"
	"errors"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"sidepocket/backend/base/content"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/textfile"
)

const (
	// maxAligned is the most text whose lines are aligned to count a change. Past it, a moved line counts as unchanged.
	maxAligned = 1 << 20
	// maxCompared is the largest file whose lines are counted.
	maxCompared = 8 << 20
)

var errNoLines = errors.New("it has no lines to count")

func (s *Service) texts(ctx context.Context, st step) (before, after string, err error) {
	if before, err = s.text(ctx, st.before); err == nil {
		after, err = s.text(ctx, st.after)
	}
	return before, after, err
}

func (s *Service) text(ctx context.Context, v version) (string, error) {
	switch {
	case !v.restorable(), v.saved() && v.stamp.size > maxCompared:
		return "", errNoLines
	case !v.saved():
		return "", nil
	}
	contents, err := s.contents(ctx)
	if err != nil {
		return "", err
	}
	data, err := contents.Read(ctx, v.content)
	if err != nil {
		return "", err
	}
	if v.isLink() {
		return "link to " + string(data) + "\n", nil
	}
	decoded, err := textfile.Decode(data, "")
	if errors.Is(err, textfile.ErrBinary) {
		return "", errNoLines
	}
	return decoded.Text, err
}

func (s *Service) count(ctx context.Context, st step) (n lines, err error) {
	before, after, err := s.texts(ctx, st)
	if n.binary = errors.Is(err, errNoLines); n.binary {
		return n, nil
	}
	if before == "" || after == "" || len(before)+len(after) > maxAligned {
		n.added, n.removed = countUnmatched(before, after)
		return n, err
	}
	_, hunks, _ := strings.Cut(udiff.Unified("a", "b", before, after), "@@")
	return lines{added: strings.Count(hunks, "\n+"), removed: strings.Count(hunks, "\n-")}, nil
}

func countUnmatched(before, after string) (added, removed int) {
	spare := map[string]int{}
	for line := range strings.Lines(before) {
		spare[line]++
		removed++
	}
	for line := range strings.Lines(after) {
		if spare[line] == 0 {
			added++
			continue
		}
		spare[line]--
		removed--
	}
	return added, removed
}

func explainDamage(path string, err error) error {
	if !errors.Is(err, content.ErrDamaged) {
		return err
	}
	return fault.New(fault.Storage, "The saved copy of %s is missing or damaged.", path).
		Fix("Get the file from version control or a backup.").Wrap(err)
}
