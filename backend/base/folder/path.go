// Package folder is how the app finds, walks and writes files in a person's folders.
package folder

import (
	"os"
	"path/filepath"
	"strings"
)

// maxLinks bounds a chain of dangling links.
const maxLinks = 40

// ExpandHome replaces a leading ~ with the home folder of an environment.
func ExpandHome(getenv func(string) string, path string) string {
	home := getenv("HOME")
	if onWindows {
		home = getenv("USERPROFILE")
	}
	if home == "" || path != "~" && !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path
	}
	return filepath.Join(home, path[1:])
}

// Resolve gives the absolute path that path, taken from base, really names: ~ is this process's home, and links are followed.
// The file need not exist.
func Resolve(base, path string) string {
	if path = Native(ExpandHome(os.Getenv, path)); base != "" && IsRemote(base, path) {
		return filepath.Clean(path)
	} else if !filepath.IsAbs(path) {
		// Not Join: cleaning link/.. before following the link would name another file than the OS opens.
		path = base + string(filepath.Separator) + path
	}
	return followLinks(path, maxLinks)
}

func followLinks(path string, linksLeft int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil && !isJunction(resolved) {
		return resolved
	}
	parent, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if parent == "" || name == "" {
		return filepath.Clean(path)
	}
	parent = followLinks(parent, linksLeft)
	if path = filepath.Join(parent, name); onWindows {
		// Past a junction the name has yet to get its long form and its letter case.
		if resolved, err := filepath.EvalSymlinks(path); err == nil && !isJunction(resolved) {
			return resolved
		}
	}
	target, err := os.Readlink(path)
	if err != nil || linksLeft == 0 {
		return path
	}
	if !filepath.IsAbs(target) {
		target = parent + string(filepath.Separator) + target
	}
	return followLinks(target, linksLeft-1)
}

// Within gives path relative to dir, and whether it is dir or below it. Both must be resolved.
func Within(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// Below reports whether a clean path lies inside a folder that is spelt the same way.
func Below(dir, path string) bool {
	return dir != "" && len(path) > len(dir) && strings.HasPrefix(path, dir) && (os.IsPathSeparator(path[len(dir)]) || os.IsPathSeparator(dir[len(dir)-1]))
}

// Holds is Below, and true for the folder itself too.
func Holds(dir, path string) bool { return (dir != "" && path == dir) || Below(dir, path) }

// Lineage lists the folders from the git root down to dir, or dir alone when it is in no repository.
func Lineage(dir string) []string {
	lineage := []string{dir}
	for at := dir; ; {
		if Exists(filepath.Join(at, ".git")) {
			return lineage
		}
		parent := filepath.Dir(at)
		if parent == at {
			return []string{dir}
		}
		at, lineage = parent, append([]string{parent}, lineage...)
	}
}

// NamesIn gives the words of a command, any of which may name a file.
func NamesIn(command string) []string {
	return strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n'\"`;&|<>()=,", r) })
}
