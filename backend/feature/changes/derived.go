package changes

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/folder"
)

// These names tell what tools make again. That git ignores something tells nothing: people's data is often ignored.
var (
	toolFolders = strings.Fields("node_modules bower_components __pycache__ .tox .nox .pytest_cache .mypy_cache .ruff_cache .hypothesis " +
		".gradle .next .nuxt .svelte-kit .turbo .parcel-cache .angular .cache .dart_tool .terraform DerivedData CMakeFiles")
	// outputFolders are ordinary words, so they count only where git ignores them and not the folder above.
	outputFolders = strings.Fields("build _build dist target obj bin vendor Pods coverage htmlcov")
	// toolMarks lie directly in a folder that a tool made, whatever its name.
	toolMarks   = strings.Fields("pyvenv.cfg conda-meta CACHEDIR.TAG CMakeCache.txt")
	venvParts   = strings.Fields("pyvenv.cfg cachedir.tag .gitignore .lock .ds_store bin scripts lib lib64 include share etc man")
	toolEndings = strings.Fields(".pyc .pyo .o .class .tsbuildinfo .DS_Store")
)

// opacity gives the reason not to look into a folder, or listed. entries may be nil before the folder is read.
func (w *walker) opacity(dir string, entries []os.DirEntry) string {
	switch name := filepath.Base(dir); {
	case strings.EqualFold(name, ".git"):
		return repository
	case slices.Contains(toolFolders, name), slices.Contains(outputFolders, name) && w.ignored(dir) && !w.ignored(filepath.Dir(dir)), isToolMade(entries):
		return rebuilt
	case filepath.Dir(dir) == w.home && (name[0] == '.' || name == "Library" || name == "AppData"):
		return key // Programs keep their sign-ins there.
	}
	return listed
}

// isToolMade is false for a project in which a tool has left its mark, as `cmake .` and `python -m venv .` do.
func isToolMade(entries []os.DirEntry) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return slices.Contains(names, entry.Name()) })
	}
	if has("pyvenv.cfg") {
		return !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !slices.Contains(venvParts, strings.ToLower(entry.Name())) })
	}
	return has(toolMarks...) && !has(".git", "CMakeLists.txt")
}

// Disposable reports whether a file or folder is a dependency or a cache. Build output is not: people's results lie there too.
func Disposable(path string, isDir bool) bool {
	if !isDir {
		return isToolFile(path)
	}
	entries, _ := os.ReadDir(path) // What cannot be read is not known to be.
	return slices.Contains(toolFolders, filepath.Base(path)) || isToolMade(entries)
}

// repositoryIn finds a checkout near the top of an output folder, where people keep their forks. It gives "" for none.
func repositoryIn(dir string) string {
	if slices.ContainsFunc(strings.Split(dir, separator), func(name string) bool { return slices.Contains(toolFolders, name) }) {
		return ""
	}
	for depth := range 4 {
		if found, _ := fs.Glob(os.DirFS(dir), strings.Repeat("*/", depth)+".git"); len(found) > 0 {
			return filepath.Join(dir, found[0])
		}
	}
	return ""
}

func isToolFile(path string) bool { return slices.Contains(toolEndings, filepath.Ext(path)) }

// isRebuilt reports whether a path is, or lies in, something that tools make again.
func (w *walker) isRebuilt(path string) bool {
	return folder.Below(w.root, path) && (w.look(path).content == rebuilt || w.isRebuilt(filepath.Dir(path)))
}
