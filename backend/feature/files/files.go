// Package files lets a person look through a session's folder. Nothing leads it out of that folder, and it runs nothing in it.
package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
)

// mostEntries is the most that one folder lists.
const mostEntries = 100_000

// Service reads files. Each method takes the person who asks. Paths are relative to the session's folder, with forward slashes.
type Service struct {
	// Folder is people.Sharing's, which checks that person's rights.
	Folder func(ctx context.Context, person string, session int64) (agent.Session, error)
	IsKey  func(path string) bool
	// Cache is document.Options'.
	Cache string
}

// place is a file or a folder that exists in a session's folder.
type place struct {
	dir string
	// name is relative to dir, with links followed.
	name string
	info fs.FileInfo
}

func (p place) absolute() string { return filepath.Join(p.dir, p.name) }

// open stays in the folder, should a link have been put on the way since.
func (p place) open() (*os.File, error) { return os.OpenInRoot(p.dir, p.name) }

func (s *Service) find(ctx context.Context, person string, id int64, name string) (place, error) {
	session, err := s.Folder(ctx, person, id)
	if err != nil {
		return place{}, err
	}
	return locate(session.Folder, "./"+name)
}

func locate(dir, name string) (place, error) {
	shown := cmp.Or(strings.TrimPrefix(name, "./"), "The session's folder")
	relative, inside := folder.Within(dir, folder.Resolve(dir, name))
	if !inside {
		return place{}, fault.New(fault.Refused, "%s leads out of the session's folder.", shown).Fix("Open it with your file manager, if you trust it.")
	}
	info, err := os.Lstat(filepath.Join(dir, relative))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fault.New(fault.NotFound, "%s is not there.", shown).Fix("It may have been moved or deleted.")
	case err != nil:
		err = unreadable(shown, err)
	case !info.IsDir() && !info.Mode().IsRegular():
		err = fault.New(fault.Invalid, "%s is neither a file nor a folder.", shown).Fix("There is nothing to show.")
	}
	return place{dir, relative, info}, err
}

func unreadable(name string, err error) error {
	return fault.New(fault.Failed, "%s cannot be read: %v.", name, cmp.Or(errors.Unwrap(err), err)).Fix("Check that you may read it.")
}

// Listing is one folder's entries: folders first, whose names end in a slash.
type Listing struct {
	Names []string `json:"names"`
	// More counts those past the most that are listed.
	More int `json:"more"`
	// Stamp is what Stamps gave just before.
	Stamp string `json:"stamp"`
}

// List gives a folder's entries, but for git's own folder.
func (s *Service) List(ctx context.Context, person string, id int64, name string) (Listing, error) {
	at, err := s.find(ctx, person, id, name)
	if err != nil {
		return Listing{}, err
	}
	dir, err := at.open()
	if err != nil {
		return Listing{}, unreadable(name, err)
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	if err != nil {
		return Listing{}, unreadable(name, err)
	}
	type sorted struct{ key, name string }
	var all []sorted
	for _, entry := range entries {
		isDir := entry.IsDir()
		if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // A junction is irregular.
			target, err := locate(at.dir, "./"+filepath.Join(at.name, entry.Name()))
			isDir = err == nil && target.info.IsDir()
		}
		switch {
		case entry.Name() == ".git":
		case isDir:
			all = append(all, sorted{"0" + sortKey(entry.Name()), entry.Name() + "/"})
		default:
			all = append(all, sorted{"1" + sortKey(entry.Name()), entry.Name()})
		}
	}
	slices.SortFunc(all, func(a, b sorted) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.name, b.name)) })
	listing := Listing{Names: []string{}, Stamp: stampOf(at.info), More: max(len(all)-mostEntries, 0)}
	for _, each := range all[:len(all)-listing.More] {
		listing.Names = append(listing.Names, each.name)
	}
	return listing, nil
}

// sortKey puts a number's length before it, so that 2 comes before 10.
func sortKey(name string) string {
	var key []byte
	for name = strings.ToLower(name); name != ""; {
		length := len(name) - len(strings.TrimLeft(name, "0123456789"))
		if length > 0 {
			key = append(key, '0', byte(length))
		}
		key, name = append(key, name[:max(length, 1)]...), name[max(length, 1):]
	}
	return string(key)
}

// Stamps gives for each file or folder a text that is different once it has changed.
func (s *Service) Stamps(ctx context.Context, person string, id int64, names []string) ([]string, error) {
	session, err := s.Folder(ctx, person, id)
	stamps := make([]string, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		if at, missing := locate(session.Folder, "./"+names[i]); missing == nil {
			stamps[i] = stampOf(at.info)
		}
	}
	return stamps, err
}

func stampOf(info fs.FileInfo) string {
	return fmt.Sprintf("%x-%x-%x", info.ModTime().UnixNano(), info.Size(), uint32(info.Mode()))
}

// Found is what a name in an answer stands for. Path is "" for nothing in the folder, and a folder's ends in a slash.
type Found struct {
	Path  string `json:"path"`
	Stamp string `json:"stamp"`
}

// Find looks up paths as a model writes them: relative, absolute, or from ~.
func (s *Service) Find(ctx context.Context, person string, id int64, names []string) ([]Found, error) {
	session, err := s.Folder(ctx, person, id)
	found := make([]Found, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		// On Windows, to look at such a path is to sign in to the host that it names.
		if slashed := strings.ReplaceAll(names[i], `\`, "/"); strings.HasPrefix(slashed, "//") || strings.HasPrefix(slashed, "/??/") {
			continue
		}
		if at, missing := locate(session.Folder, names[i]); missing == nil && at.name != "." {
			if found[i] = (Found{path.Clean(filepath.ToSlash(at.name)), stampOf(at.info)}); at.info.IsDir() {
				found[i].Path += "/"
			}
		}
	}
	return found, err
}

func hasEnding(name, endings string) bool {
	return slices.Contains(strings.Fields(endings), strings.ToLower(filepath.Ext(name)))
}
