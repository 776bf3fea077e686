package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard/rules"
)

// draft is a command's policy in the making.
type draft struct {
	policy
	survey
	agent.Admission
	box    *box
	system *system
	// writable lists the folder, unless the command only reads, and what else it was allowed to change.
	writable []string
	// before holds the protected entries as the command found them.
	before map[string]os.FileInfo
	// links holds where those lead that are links, which no rule can keep in place.
	links      map[string]string
	background bool
	// traced is true where the tracer works, and made holds the paths at which it saw the command make something: true for a folder moved there.
	traced bool
	made   map[string]bool
	// logs holds the files that it has added to.
	logs map[string]bool
	// opened lists the key files that it may have.
	opened []string
	// standIns lists the tracked key files for which git is shown a stand-in.
	standIns []string
	// hiddenIDs names a list of the committed keys of each repository that has any, and alternates is where macOS has git look for their stand-ins.
	hiddenIDs, alternates []string
}

// addFolders works out what a command sees of its folder, and of what it was allowed.
func (s *Service) addFolders(ctx context.Context, d *draft, request Request) error {
	session := request.Session
	readable := slices.Concat([]string{d.dir}, d.Access.Read)
	if session.Person() == agent.Owner {
		readable = append(readable, d.places.Skills...)
		// Git would take all that it cannot see of its repository for deleted.
		if top := folder.Lineage(d.dir)[0]; !d.places.IsEverything(top) && !folder.Holds(d.places.Data, d.dir) {
			readable = append(readable, top)
		}
	}
	if !d.ReadOnly {
		d.writable = []string{d.dir}
		for _, path := range d.Access.Write {
			if !folder.Holds(d.dir, path) {
				d.writable = append(d.writable, path)
			}
		}
	}
	// What lies in the folder is shown with it.
	readable = slices.DeleteFunc(readable, func(path string) bool { return !exists(path) || withinAny(d.writable, path) })
	d.add(mayRead, readable...)
	d.add(mayWrite, d.writable...)
	var surveyed []string
	for _, root := range slices.Sorted(slices.Values(slices.Concat(readable, d.writable))) {
		if !withinAny(surveyed, root) {
			if err := d.look(ctx, root, d.places.IsKey(filepath.Join(root, "any"))); err != nil {
				return err
			}
			surveyed = append(surveyed, root)
		}
	}
	for _, path := range d.protected {
		if info, err := os.Lstat(path); err == nil {
			d.before[path] = info
		}
		if target, err := os.Readlink(path); err == nil {
			d.links[path] = target
		}
	}
	d.hide()
	if err := d.addRepositories(ctx, request.Committed); err != nil || d.ReadOnly {
		return err
	}
	d.protect()
	if d.foreseen() {
		return nil
	}
	unrecorded := fewer(slices.DeleteFunc(s.Unrecorded(d.dir), func(path string) bool {
		return withinAny(d.Access.Write, path) || d.destroys(path) || withinAny(d.closed, path) || (!isRegular(path) && !isDir(path)) || d.opens(path)
	}), d.dir)
	d.add(mayRead, unrecorded...)
	d.pin(slices.Concat(unrecorded, d.keys, d.closed))
	return nil
}

// foreseen reports whether the gate has seen each file that the command changes, and none goes where no survey looks.
func (d *draft) foreseen() bool {
	return d.Reach.Known && !slices.ContainsFunc(d.Reach.Writes, func(path string) bool {
		return slices.ContainsFunc(strings.Split(strings.TrimPrefix(path, d.dir), string(filepath.Separator)), rules.MayHoldDependencies)
	})
}

// git reports whether the command is plain git with one of the verbs, or with any.
func (d *draft) git(verbs ...string) bool {
	return slices.ContainsFunc(d.Reach.Git, func(call []string) bool { return verbs == nil || slices.Contains(verbs, call[0]) })
}

// checkedOut reports whether git has to replace a path as it goes to another commit. Halfway, it would leave the work tree broken.
func (d *draft) checkedOut(path string) bool {
	return (d.git(checkingOut...) || d.git("stash", "reset")) && d.tracks(path)
}

var checkingOut = []string{"switch", "checkout", "merge", "rebase", "cherry-pick", "revert", "pull", "bisect"}

// opens reports whether a person has allowed a change to a path, or to something in it.
func (d *draft) opens(path string) bool {
	return slices.ContainsFunc(d.Access.Write, func(allowed string) bool { return folder.Holds(path, allowed) })
}

// destroys reports whether a person has agreed to the loss of a path.
func (d *draft) destroys(path string) bool {
	return d.Approved && slices.ContainsFunc(d.Reach.Destroys, func(target agent.Target) bool {
		return folder.Holds(target.Path, path) && (target.Names == nil || slices.ContainsFunc(target.Names, func(pattern string) bool {
			matches, _ := filepath.Match(pattern, filepath.Base(path)) // A bad pattern matches nothing.
			return matches
		}))
	})
}

// opensKey reports whether a person has let the command have a key file.
func (d *draft) opensKey(key string) bool {
	opens := func(path string) bool { return path == key || (folder.Holds(path, key) && d.places.IsKey(path)) }
	return slices.ContainsFunc(slices.Concat(d.Access.Read, d.Access.Write), opens) || (d.Access.Keys && folder.Holds(d.dir, key)) || (d.Reach.Known && d.destroys(key))
}

// hide closes the key files, and the sockets through which the computer's programs listen.
func (d *draft) hide() {
	d.opened = slices.DeleteFunc(slices.Clone(d.keys), func(key string) bool { return !d.opensKey(key) })
	d.keys = slices.DeleteFunc(d.keys, d.opensKey)
	if len(d.sockets) > 0 {
		d.sockets = slices.DeleteFunc(d.sockets, d.system.listensAt)
	}
	d.add(hidden, slices.Concat(d.keys, d.closed, d.sockets)...)
}

func (d *draft) pin(paths []string) {
	for _, path := range paths {
		for dir := filepath.Dir(path); withinAny(d.writable, filepath.Dir(dir)) && !slices.Contains(d.pinned, dir); dir = filepath.Dir(dir) {
			d.pinned = append(d.pinned, dir)
		}
	}
}

// protect keeps read-only what would outlast the run: see rules.Places.
func (d *draft) protect() {
	paths := slices.Concat(d.protected, d.places.Instructions, d.places.Skills, []string{d.places.Pi})
	for _, name := range d.places.ProtectedNames() {
		paths = append(paths, filepath.Join(d.dir, name))
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		target := folder.Resolve("", path)
		switch isGit := filepath.Base(path) == ".git"; {
		case d.opens(path) || d.opens(target) || d.destroys(path) || !withinAny(d.writable, target) || target == d.dir || d.checkedOut(target):
		case isGit && isDir(path) && d.git() && folder.Exists(path):
		case folder.Exists(target):
			d.add(mayRead, target)
		// A placeholder would show in listings. But no sweep backs the tracer up in the background, and these folders can hold programs.
		case d.traced && target == path && rules.IsProtectedName(filepath.Base(path)) && (!d.background || filepath.Base(path)[0] != '.'):
		// What sets up a project wants an empty folder to stay empty. The sweep covers that.
		case filepath.Dir(target) == d.dir && !d.Reach.Known && !d.git() && (!d.empty || d.background):
			d.reserved = append(d.reserved, target)
		}
	}
}
