package changes

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
)

// caughtUp gives whose records a session's are, once all that is over is in them.
func (s *Service) caughtUp(ctx context.Context, session int64) (author, error) {
	by, err := s.findAuthor(ctx, session)
	if err != nil {
		return by, err
	}
	return by, cmp.Or(s.awaitEnded(ctx, by.session), s.recover(ctx))
}

// List gives the turns that changed something or whose record is incomplete, newest first. A parent's include its subagents'.
func (s *Service) List(ctx context.Context, session int64) ([]Turn, error) {
	by, err := s.caughtUp(ctx, session)
	if err != nil {
		return nil, err
	}
	turns, err := store.All(ctx, s.DB, func(row store.Row) (turn Turn, err error) {
		err = row.Scan(&turn.ID, &turn.Subagent, &turn.CreatedAt, &turn.Incomplete)
		return turn, err
	}, `SELECT turn, agent, created_at, incomplete FROM change_turns WHERE session = ? AND ? IN (0, agent) ORDER BY turn DESC`, by.session, by.agent)
	if err != nil {
		return nil, err
	}
	counted := map[int64]lines{}
	for i := range turns {
		h, err := s.loadHistory(ctx, by.session, turns[i].ID)
		if err != nil {
			return nil, err
		}
		turns[i].Files = h.files(func(st step) lines {
			if st.lines != nil {
				return *st.lines
			}
			found, err := s.count(ctx, st)
			if err == nil { // Content and Undo report a damaged copy.
				counted[st.id] = found
			}
			return found
		})
		turns[i].Incomplete = strings.TrimSpace(turns[i].Incomplete + " " + h.losses())
	}
	return slices.DeleteFunc(turns, func(turn Turn) bool { return len(turn.Files) == 0 && turn.Incomplete == "" }), s.saveCounts(counted)
}

func (s *Service) saveCounts(counted map[int64]lines) error {
	if len(counted) == 0 {
		return nil
	}
	return s.DB.Write(func(tx *sql.Tx) error {
		for id, n := range counted {
			if _, err := tx.Exec(`UPDATE change_steps SET added = ?, removed = ?, is_binary = ? WHERE id = ?`, n.added, n.removed, n.binary, id); err != nil {
				return err
			}
		}
		return nil
	})
}

// files lists what the turn changed. An ordinary folder is listed only if nothing in it is.
func (h history) files(count func(step) lines) []File {
	files, stretches, undone := []File{}, h.stretches(), h.undone()
	holds := map[string]bool{}
	for name, own := range stretches {
		for dir := path.Dir(name); len(own) > 0 && dir != "." && !holds[dir]; dir = path.Dir(dir) {
			holds[dir] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(stretches)) {
		own := stretches[name]
		if len(own) == 0 {
			continue
		}
		net := step{before: own[0].before, after: own[len(own)-1].after}
		if !net.shown() && (holds[name] || net.before.content == rebuilt || net.after.content == rebuilt) {
			continue
		}
		file := File{Path: name, Status: "modified"}
		if !net.before.exists() || (net.before.mode.IsDir() && net.after.exists() && !net.after.mode.IsDir()) {
			file.Status = "added"
		} else if !net.after.exists() || (net.after.mode.IsDir() && !net.before.mode.IsDir()) {
			file.Status = "deleted"
		}
		if (net.before.mode.IsDir() || !net.before.exists()) && (net.after.mode.IsDir() || !net.after.exists()) {
			file.Path += "/"
		}
		_, file.Undone = undone[name]
		for _, st := range own {
			n := count(st)
			file.Added, file.Removed, file.Binary = file.Added+n.added, file.Removed+n.removed, file.Binary || n.binary
			file.Doubtful = file.Doubtful || st.origin == doubtful
		}
		files = append(files, file)
	}
	if len(files) > 0 {
		return files
	}
	// A save that the person made during a command may be among these, and Undo is the way to a copy of it.
	for _, st := range h {
		if st.origin != byEdit && st.after.saved() && !holds[st.path] {
			files, holds[st.path] = append(files, File{Path: st.path, Status: "temporary"}), true
		}
	}
	return files
}

// losses says what the turn deleted or overwrote that Undo cannot bring back.
func (h history) losses() string {
	byReason := map[string][]string{}
	stretches := h.stretches()
	for _, steps := range h.calls() {
		renamed := map[int]bool{}
		for _, p := range pairsIn(steps) {
			renamed[p.from] = renamed[p.from] || (p.renamed && (steps[p.to].after.mode.IsDir() || steps[p.from].before.identical(steps[p.to].after)))
		}
		for i, st := range steps {
			own := stretches[st.path]
			matters := st.isLoss() || (st.before.content == rebuilt && st.before.mode.IsDir() && path.Base(st.path) != "__pycache__")
			if matters && !renamed[i] && slices.ContainsFunc(own, func(net step) bool { return net.before == st.before }) {
				byReason[st.before.why()] = append(byReason[st.before.why()], st.path)
			}
		}
	}
	var sentences []string
	for _, why := range slices.Sorted(maps.Keys(byReason)) {
		which := map[bool]string{true: "which", false: "each of which"}[len(byReason[why]) == 1]
		sentences = append(sentences, fmt.Sprintf("Undo cannot bring back %s, %s %s.", someOf(byReason[why]), which, why))
	}
	return strings.Join(sentences, " ")
}

func someOf(names []string) string {
	const shown = 3
	slices.Sort(names)
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

func noChange(path string) error {
	return fault.New(fault.NotFound, "That turn has no recorded change to %s.", cmp.Or(path, "any file")).Fix("Choose from the session's changes.")
}
