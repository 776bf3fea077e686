package review

import (
	"bytes"
	"hash/maphash"
	"slices"
)

// mostLikened bounds the lines that are looked up to find files that were renamed and changed too.
const mostLikened = 5_000_000

// joinRenames makes one file of a deleted one and an added one that has its content, or at least half of its lines.
func joinRenames(all []*change) []*change {
	var gone, added []*change
	for _, c := range all {
		if c.Status == "deleted" && len(c.pairs) == 1 && len(c.first().data) > 0 {
			gone = append(gone, c)
		} else if c.Status == "added" && len(c.pairs) == 1 && len(c.last().data) > 0 {
			added = append(added, c)
		}
	}
	if gone == nil {
		return all
	}
	joined := map[*change]bool{}
	// One row has one tick and one Undo, so its halves must agree.
	fit := func(from, to *change) bool {
		return !joined[from] && to.From == "" && from.Undone == to.Undone && from.Doubtful == to.Doubtful && from.Key == to.Key && !from.conflicted
	}
	join := func(from, to *change) {
		joined[from], to.From, to.Status, to.pairs[0][0] = true, from.Path, "renamed", from.first()
	}
	seed, byContent := maphash.MakeSeed(), map[uint64][]*change{}
	for _, from := range gone {
		hash := maphash.Bytes(seed, from.first().data)
		byContent[hash] = append(byContent[hash], from)
	}
	for _, to := range added {
		for _, from := range byContent[maphash.Bytes(seed, to.last().data)] {
			if fit(from, to) {
				join(from, to)
			}
		}
	}
	work := 0
	for _, to := range added {
		if to.From != "" || work > mostLikened {
			continue
		}
		has := map[string]bool{}
		for line := range bytes.Lines(to.last().data) {
			has[string(line)] = true
		}
		var best *change
		most := 0
		for _, from := range gone {
			if !fit(from, to) {
				continue
			}
			shared := 0
			for line := range bytes.Lines(from.first().data) {
				if work++; has[string(line)] {
					shared += len(line)
				}
			}
			if shared > most && 2*shared >= max(len(from.first().data), len(to.last().data)) {
				best, most = from, shared
			}
		}
		if best != nil {
			join(best, to)
		}
	}
	return slices.DeleteFunc(all, func(c *change) bool { return joined[c] })
}
