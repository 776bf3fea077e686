package changes

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"sidepocket/backend/base/store"
)

// Version is a file, a link or a folder at one moment.
type Version struct {
	Exists bool
	Mode   fs.FileMode
	Size   int64
	// Hash is for Content. Where a file has none, Unsaved says why, as the end of a sentence.
	Hash, Unsaved string
}

// Compared is a changed file, without its counts. It has a pair of versions for each stretch in which nobody else changed it.
type Compared struct {
	File
	Stretches [][2]Version
}

// Compare gives what a turn did. For turn 0 it gives what is left of all the turns in the session's latest folder, after any Undo.
func (s *Service) Compare(ctx context.Context, session, turn int64) ([]Compared, error) {
	by, err := s.caughtUp(ctx, session)
	if err != nil {
		return nil, err
	}
	turns := []int64{turn}
	if turn == 0 {
		turns, err = store.All(ctx, s.DB, store.Column[int64], `WITH own AS (SELECT turn, folder FROM change_turns WHERE session = ? AND ? IN (0, agent))
			SELECT turn FROM own WHERE folder = (SELECT folder FROM own ORDER BY turn DESC LIMIT 1)`, by.session, by.agent)
	}
	var h history
	for i := 0; i < len(turns) && err == nil; i++ {
		var own history
		own, err = s.loadHistory(ctx, by.session, turns[i])
		h = append(h, own...)
	}
	slices.SortFunc(h, func(a, b step) int { return cmp.Compare(a.id, b.id) })
	for i := range h {
		if turn == 0 && h[i].origin != doubtful {
			h[i].origin = byEdit // An Undo is then one more change, and nothing is listed as temporary.
		}
	}
	var all []Compared
	stretches := h.stretches()
	for _, file := range h.files(func(step) lines { return lines{} }) {
		compared := Compared{File: file}
		for _, st := range stretches[strings.TrimSuffix(file.Path, "/")] {
			compared.Stretches = append(compared.Stretches, [2]Version{st.before.public(), st.after.public()})
		}
		all = append(all, compared)
	}
	return all, err
}

func (v version) public() Version {
	public := Version{Exists: v.exists(), Mode: v.mode, Size: v.stamp.size, Unsaved: v.why()}
	if v.saved() {
		public.Hash = v.content
	}
	return public
}

// Content gives the bytes of a version.
func (s *Service) Content(ctx context.Context, hash string) ([]byte, error) {
	contents, err := s.contents(ctx)
	if err != nil {
		return nil, err
	}
	data, err := contents.Read(ctx, hash)
	return data, explainDamage("this file", err)
}
