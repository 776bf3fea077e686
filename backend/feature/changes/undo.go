package changes

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/content"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/store"
)

// undoing is one Undo or Redo. A Redo takes back what Undo did, in the same way.
type undoing struct {
	Request
	call     *call
	calls    [][]step
	contents *content.Store
	plan
}

// Preview gives what Undo would do now.
func (s *Service) Preview(ctx context.Context, request Request) (outcome Outcome, err error) {
	err = s.planned(ctx, request, func(u *undoing) error {
		outcome = u.outcome(func(string) string { return "" })
		return nil
	})
	outcome.Turn = request.Turn
	return outcome, err
}

// Undo takes back what a turn did to some files or to all, or with Redo what Undo did. It leaves alone a file
// that has changed since, and keeps a copy of what it deletes or overwrites.
func (s *Service) Undo(ctx context.Context, request Request) (outcome Outcome, err error) {
	err = s.planned(ctx, request, func(u *undoing) error {
		outcome, err = s.carryOut(ctx, u)
		return err
	})
	outcome.Turn = request.Turn
	return outcome, err
}

// planned runs work on the plan for a request, with the folder's lock held.
func (s *Service) planned(ctx context.Context, request Request, work func(*undoing) error) error {
	by, err := s.caughtUp(ctx, request.Session)
	if err != nil {
		return err
	}
	c := &call{author: by, turn: request.Turn, claim: claim{Origin: byUndo, Complete: true}}
	err = s.DB.QueryRowContext(ctx, `SELECT folder, agent FROM change_turns WHERE session = ? AND turn = ?`, by.session, c.turn).Scan(&c.Folder, &c.agent)
	if err != nil {
		return store.IfMissing(err, noChange(""))
	}
	if _, err := os.Stat(c.Folder); errors.Is(err, os.ErrNotExist) {
		if c.Folder, err = s.findAgain(ctx, by.session, c.Folder); err != nil {
			return err
		}
	}
	if _, err := os.Stat(c.Folder); err != nil {
		return fault.New(fault.NotFound, "The folder %s cannot be opened: %v.", c.Folder, cause(err)).Fix("Put it back, or make an empty one there, then try again.")
	}
	return s.folders.with(ctx, c.Folder, func() error {
		if slices.ContainsFunc(s.openCalls(), func(other *call) bool { return other.session == c.session && other.turn == c.turn && !other.Background }) {
			return fault.New(fault.Invalid, "That turn is still changing the folder.").Fix("Wait for it or stop it, then try again.")
		}
		u := &undoing{Request: request, call: c}
		if err := s.choose(ctx, u); err != nil {
			return err
		}
		if err := s.survey(ctx, u); err != nil {
			return err
		}
		if u.takeBack(u.calls); ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return work(u)
	})
}

// choose finds the steps to take back.
func (s *Service) choose(ctx context.Context, u *undoing) error {
	h, err := s.loadHistory(ctx, u.call.session, u.Turn)
	if err != nil {
		return err
	}
	if u.calls = h.calls(); u.Redo {
		u.calls = [][]step{slices.SortedFunc(maps.Values(h.undone()), func(a, b step) int { return cmp.Compare(a.path, b.path) })}
	}
	names := map[string]bool{}
	for _, st := range slices.Concat(u.calls...) {
		names[st.path] = true
	}
	chosen := make([]string, len(u.Paths))
	for i, name := range u.Paths {
		if chosen[i] = path.Clean(name); !names[chosen[i]] && !slices.ContainsFunc(h, func(st step) bool { return strings.HasPrefix(st.path, chosen[i]+"/") }) {
			return u.nothing(name)
		}
	}
	if len(names) == 0 {
		return u.nothing("")
	}
	if len(chosen) > 0 {
		u.chosen = widen(chosen, u.calls)
	}
	for name := range names {
		if u.chosen == nil || u.chosen[name] {
			u.call.Writes = append(u.call.Writes, filepath.Join(u.call.Folder, name))
		}
	}
	return nil
}

func (u *undoing) nothing(name string) error {
	if u.Redo {
		return fault.New(fault.NotFound, "There is nothing to redo: %s is not undone.", cmp.Or(name, "that turn"))
	}
	return noChange(name)
}

// survey looks at the files, which also saves them.
func (s *Service) survey(ctx context.Context, u *undoing) error {
	o, err := s.observe(ctx, u.call.scope())
	if err != nil {
		return err
	}
	if u.contents, err = s.contents(ctx); err != nil {
		return err
	}
	u.now = map[string]version{}
	for file, v := range o.now {
		u.now[nameIn(o.root, file)] = v
	}
	intact := map[string]bool{}
	u.intact = func(hash string) bool {
		if _, checked := intact[hash]; !checked {
			intact[hash] = u.contents.Copy(ctx, io.Discard, hash) == nil
		}
		return intact[hash]
	}
	return nil
}

func (s *Service) carryOut(ctx context.Context, u *undoing) (Outcome, error) {
	root, err := os.OpenRoot(u.call.Folder)
	if err != nil {
		return Outcome{}, err
	}
	defer root.Close()
	kept, err := s.keep(ctx, u)
	if err == nil {
		err = s.open(u.call, "")
	}
	if err != nil {
		return Outcome{}, err
	}
	// From here the caller's ctx is not heeded: half an undo is worse than a late one.
	failures := (&applier{plan: &u.plan, ctx: s.life, root: root, contents: u.contents}).apply()
	u.pruneFolders(root)
	after, err := s.close(s.life, u.call, func() {})
	if err != nil {
		return Outcome{}, err
	}
	outcome := u.outcome(func(name string) string {
		switch failure := failures[name]; {
		case failure == nil, after.now[filepath.Join(after.root, name)].same(u.target[name].version):
			return ""
		case errors.Is(failure, folder.ErrChanged):
			return changedSince
		default:
			return cause(failure).Error()
		}
	})
	outcome.Kept = kept
	return outcome, s.addNews(u, outcome)
}

// pruneFolders removes the folders that are empty after a turn from schema 13, which recorded none.
func (u *undoing) pruneFolders(root *os.Root) {
	for _, st := range u.calls[0] {
		for dir := path.Dir(st.path); st.call == 0 && !st.before.exists() && u.target[st.path].at == "" && dir != "."; dir = path.Dir(dir) {
			if info, err := root.Lstat(dir); err != nil || !info.IsDir() || !u.now[dir].mode.IsDir() || root.Remove(dir) != nil {
				break
			}
		}
	}
}

// cause leaves out the operation and path that the os package puts before an error.
func cause(err error) error {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return failure.Err
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return failure.Err
	}
	return err
}
