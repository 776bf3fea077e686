// Package gallery installs drop-ins from an index of other people's modules. It trusts neither the index nor the files' server.
package gallery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/textfile"
)

const (
	// DefaultSource is Pi Pocket's public index.
	DefaultSource = "https://raw.githubusercontent.com/TannerMidd/pi-pocket-extensions/HEAD/index.json"
	// GitHub serves a repository's files under owner/name/commit/path.
	GitHub = "https://raw.githubusercontent.com"

	recordFile = "gallery-installs.json"
)

// Modules is what runs the drop-ins.
type Modules interface {
	Dir() string
	IsBuiltin(name string) bool
	// Pause keeps a module's files from being loaded, also after a crash, and says whether it is on.
	Pause(ctx context.Context, name string) (wasOn bool, err error)
	// Resume reads the folder again, and loads the module afresh or turns it off.
	Resume(ctx context.Context, name string, on bool)
}

// Gallery is an index, and what has been installed from it.
type Gallery struct {
	dataDir    string
	filesURL   string
	modules    Modules
	mu         sync.Mutex
	lastReview *download
}

// New makes a gallery that keeps its record in dataDir. filesURL is GitHub, or a server laid out like it.
func New(dataDir, filesURL string, modules Modules) *Gallery {
	return &Gallery{dataDir: dataDir, filesURL: filesURL, modules: modules}
}

type record struct {
	Source    string             `json:"source,omitempty"`
	Installed map[string]receipt `json:"installed"`
}

// receipt tells the gallery's files from the person's, and an edited file from an untouched one.
type receipt struct {
	Version string `json:"version"`
	Source  Source `json:"source"`
	// Hashes is by file name.
	Hashes  map[string]string `json:"hashes"`
	Revoked string            `json:"revoked,omitempty"`
	Warned  bool              `json:"warned,omitempty"`
	// Unfinished lists the files of installs that began and did not end. They are the gallery's too, so the next one may replace them.
	Unfinished []File `json:"unfinished,omitempty"`
}

// names lists the files that the gallery may have written.
func (r receipt) names() []string {
	names := slices.Collect(maps.Keys(r.Hashes))
	for _, file := range r.Unfinished {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// wrote reports whether a file holds what the gallery put in it.
func (r receipt) wrote(name string, data []byte) bool {
	hash := hashOf(data)
	return r.Hashes[name] == hash || slices.ContainsFunc(r.Unfinished, func(file File) bool { return file.Name == name && file.SHA256 == hash })
}

// Installed is a module that came from the gallery.
type Installed struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Source  Source `json:"source"`
	// Edited lists the files that differ from what was installed.
	Edited []string `json:"edited"`
	// Revoked is why this version must not be used, as of the last reading of the index.
	Revoked string `json:"revoked"`
}

// Source is the index's address or folder.
func (g *Gallery) Source() (string, error) {
	kept, err := g.read()
	return cmp.Or(kept.Source, DefaultSource), err
}

// SetSource chooses the index. "" restores the default.
func (g *Gallery) SetSource(typed string) error {
	source, err := parseSource(typed)
	if err != nil {
		return err
	}
	return g.change(func(kept *record) { kept.Source = source })
}

// Installed lists by name what came from the gallery and is still there. It asks no server.
func (g *Gallery) Installed() ([]Installed, error) {
	kept, err := g.read()
	all := []Installed{}
	for name, got := range kept.Installed {
		if _, err := os.Lstat(filepath.Join(g.modules.Dir(), name+".ts")); err == nil {
			all = append(all, Installed{Name: name, Version: got.Version, Source: got.Source, Edited: g.edited(got), Revoked: got.Revoked})
		}
	}
	slices.SortFunc(all, func(a, b Installed) int { return strings.Compare(a.Name, b.Name) })
	return all, err
}

func (g *Gallery) edited(got receipt) []string {
	names := []string{}
	for _, name := range got.names() {
		data, err := readFile(filepath.Join(g.modules.Dir(), name), maxLocalBytes)
		if !errors.Is(err, fs.ErrNotExist) && !got.wrote(name, data) {
			names = append(names, name)
		}
	}
	return names
}

func (g *Gallery) read() (record, error) {
	var kept record
	err := textfile.ReadJSON(filepath.Join(g.dataDir, recordFile), &kept)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if kept.Installed == nil {
		kept.Installed = map[string]receipt{}
	}
	return kept, err
}

func (g *Gallery) write(kept record) error {
	data, _ := json.MarshalIndent(kept, "", "  ") // Only text.
	return unwritable(folder.ReplaceIn(g.dataDir, recordFile, data, 0o600))
}

func (g *Gallery) change(edit func(*record)) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	kept, err := g.read()
	if err != nil {
		return err
	}
	edit(&kept)
	return g.write(kept)
}

func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Storage, "The gallery could not write: %v.", err).Fix("Check the free space and the folder's permissions.")
}
