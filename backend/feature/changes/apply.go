package changes

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/content"
	"sidepocket/backend/base/folder"
)

var errInTheWay = errors.New("something else is in its place")

// applier carries out a plan. It checks each file at the last moment, since the person may be saving it.
type applier struct {
	*plan
	ctx      context.Context
	root     *os.Root
	contents *content.Store
	// leaving holds the names whose file has yet to be removed or renamed.
	leaving map[string]bool
}

type operation struct {
	name string
	run  func(name string) error
}

// apply does what it can, and returns what went wrong by name.
func (a *applier) apply() map[string]error {
	a.leaving = map[string]bool{}
	var removals, placings []operation
	moves := a.moves()
	for _, name := range a.changes() {
		now, to := a.now[name], a.target[name]
		if a.leaving[name] = now.exists() && (moves[name] != "" || !a.staysInPlace(name)); a.leaving[name] && moves[name] == "" {
			removals = append(removals, operation{name, a.remove})
		}
		if to.at != "" {
			placings = append(placings, operation{name, a.rename})
		} else if to.exists() {
			placings = append(placings, operation{name, a.restore})
		}
	}
	slices.Reverse(removals)
	// One operation may have to wait for another, as when a file and a folder have changed places.
	failures := map[string]error{}
	for pending, before := append(removals, placings...), -1; len(pending) != before; {
		before = len(pending)
		clear(failures)
		pending = slices.DeleteFunc(pending, func(op operation) bool {
			err := op.run(op.name)
			if err != nil && failures[op.name] == nil {
				failures[op.name] = err
			}
			return err == nil
		})
	}
	// Last, since a folder's own mode may forbid writing in it.
	for _, op := range slices.Backward(placings) {
		if to := a.target[op.name]; to.content == listed && failures[op.name] == nil {
			failures[op.name] = a.root.Chmod(op.name, to.mode)
		}
	}
	return failures
}

// staysInPlace reports whether a name keeps its file, and so its links, owner and attributes.
func (a *applier) staysInPlace(name string) bool {
	now, to := a.now[name], a.target[name]
	if !to.exists() || to.at != "" || to.isLink() || to.mode.Type() != now.mode.Type() {
		return false
	}
	// A file that was linked over this one belongs to its other names.
	info, err := a.root.Lstat(name)
	return err != nil || now.mode.IsDir() || now.stamp.inode == to.stamp.inode || !hasOtherNames(a.pathOf(name), info)
}

func (a *applier) pathOf(name string) string { return filepath.Join(a.root.Name(), name) }

// unchanged fails unless a name still has the file that the plan saw.
func (a *applier) unchanged(name string) error {
	info, err := a.root.Lstat(name)
	if err == nil && (!info.IsDir() || !a.now[name].mode.IsDir()) && !versionOf(a.pathOf(name), info).identical(a.now[name]) {
		return folder.ErrChanged
	}
	return err
}

func (a *applier) remove(name string) error {
	err := a.unchanged(name)
	if err == nil {
		err = folder.Patiently(func() error { return a.root.Remove(name) })
	}
	a.leaving[name] = err != nil
	return err
}

// makeWay makes the folders above a name, and follows no link on the way.
func (a *applier) makeWay(name string) error {
	if a.leaving[name] {
		return errInTheWay
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := a.root.Lstat(dir); err == nil && !info.IsDir() {
			return errInTheWay
		}
	}
	return a.root.MkdirAll(path.Dir(name), 0o755)
}

func (a *applier) rename(name string) error {
	to := a.target[name]
	if err := cmp.Or(a.unchanged(to.at), a.makeWay(name)); err != nil {
		return err
	}
	// On a disk that ignores case, the new name is taken by the file itself.
	if info, err := a.root.Lstat(name); err == nil && (!strings.EqualFold(name, to.at) || !versionOf(a.pathOf(name), info).identical(a.now[to.at])) {
		return errInTheWay
	}
	if err := folder.Patiently(func() error { return a.root.Rename(to.at, name) }); err != nil {
		return err
	}
	if a.leaving[to.at] = false; to.mode != a.now[to.at].mode {
		_ = a.root.Chmod(name, to.mode) // The look afterwards tells of a failure, and the rename must not be tried again.
	}
	return nil
}

func (a *applier) restore(name string) error {
	if err := a.makeWay(name); err != nil {
		return err
	}
	to := a.target[name]
	if to.content == listed {
		if info, err := a.root.Lstat(name); err == nil && info.IsDir() {
			return nil
		}
		return a.root.Mkdir(name, 0o700)
	}
	data, err := a.contents.Read(a.ctx, to.content)
	if err != nil {
		return err
	}
	if to.isLink() {
		return a.root.Symlink(string(data), name)
	}
	var old []byte
	if _, err := a.root.Lstat(name); err == nil && a.now[name].saved() {
		if old, err = a.contents.Read(a.ctx, a.now[name].content); err != nil {
			return err
		}
	}
	if old == nil || a.now[name].content != to.content {
		err = folder.WriteOver(a.root, name, old, data, to.mode&fs.ModePerm)
	}
	// Only a file that was gone gets its date back: with an older one, build tools would miss that its content has changed.
	if err == nil && !a.now[name].exists() && to.stamp.modified != 0 {
		err = a.root.Chtimes(name, time.Time{}, time.Unix(0, to.stamp.modified))
	}
	if info, missing := a.root.Lstat(name); err == nil && missing == nil && versionOf(a.pathOf(name), info).mode != to.mode {
		err = a.root.Chmod(name, to.mode)
	}
	return err
}
