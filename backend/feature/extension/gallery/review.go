package gallery

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/feature/extension/usage"
)

// media is the only kind of file that may be installed without its text being shown.
var media = regexp.MustCompile(`(?i)\.(png|jpe?g|gif|webp|avif|ico|woff2?|ttf|otf|mp3|ogg|wav)$`)

// Review is what installing an entry would write, for the person to read first.
type Review struct {
	// ID names these very bytes to Install.
	ID    string `json:"id"`
	Entry Entry  `json:"entry"`
	// Replaces is where the installed version came from; its Repo is "" for a first install.
	Replaces Source   `json:"replaces"`
	Files    []Change `json:"files"`
	// Edited lists the files whose edits installing would discard.
	Edited []string `json:"edited"`
	// Usage is what its code declares, and uses that is not here.
	Usage usage.Report `json:"usage"`
}

// Change is one file of a review.
type Change struct {
	Name string `json:"name"`
	// Kind is added, changed, removed or same.
	Kind   string `json:"kind"`
	Size   int    `json:"size"`
	Binary bool   `json:"binary"`
	Text   string `json:"text"`
	// Diff is from the file as it is in the folder now.
	Diff string `json:"diff"`
}

// contents is files by name.
type contents map[string][]byte

// download is a review with its bytes, and the folder's bytes that it was compared with.
type download struct {
	Review
	before, after contents
}

// Review fetches and verifies an entry's files, and writes none. Only the latest review can be installed.
func (g *Gallery) Review(ctx context.Context, name string) (Review, error) {
	index, err := g.Browse(ctx)
	if err != nil {
		return Review{}, err
	}
	at := slices.IndexFunc(index.Entries, func(entry Entry) bool { return entry.Name == name })
	if at < 0 {
		return Review{}, fault.New(fault.NotFound, "The gallery does not offer %q.", name).Fix("See the entries that were left out.")
	}
	next := &download{Review: Review{ID: rand.Text(), Entry: index.Entries[at], Edited: []string{}}}
	if next.after, err = g.fetchFiles(ctx, next.Entry); err != nil {
		return Review{}, err
	}
	if next.Usage, err = inspect(ctx, next.Entry, next.after); err != nil {
		return Review{}, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	kept, err := g.read()
	if err != nil {
		return Review{}, err
	}
	if next.before, err = g.survey(name, kept.Installed[name], next.after); err != nil {
		return Review{}, err
	}
	next.compare(kept.Installed[name])
	g.lastReview = next
	return next.Review, nil
}

func (g *Gallery) fetchFiles(ctx context.Context, entry Entry) (contents, error) {
	source, err := g.Source()
	if err != nil {
		return nil, err
	}
	files := contents{}
	for _, file := range entry.Files {
		data, err := fetch(ctx, g.fileAddress(source, entry.Source, file.Name), maxFileBytes)
		switch {
		case err != nil:
			return nil, fault.New(fault.Unreachable, "%s cannot be fetched: %v.", file.Name, err).Fix("Nothing was installed. Try again later.")
		case Whole(len(data)) != file.Size:
			return nil, untrusted("%s has %d bytes, and the index says %d.", file.Name, len(data), file.Size)
		case hashOf(data) != file.SHA256:
			return nil, untrusted("%s does not have the SHA-256 that the index gives.", file.Name)
		case !utf8.Valid(data) && !media.MatchString(file.Name):
			return nil, untrusted("%s cannot be shown: it is not UTF-8 text, a picture, a font or a sound.", file.Name)
		}
		files[file.Name] = data
	}
	return files, nil
}

func untrusted(format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).Fix("Nothing was installed. Tell the gallery's keeper.")
}

// survey reads the installed files, and refuses when the next ones would land on anything that the gallery did not write.
func (g *Gallery) survey(name string, got receipt, next contents) (contents, error) {
	if g.modules.IsBuiltin(name) {
		return nil, untrusted("%q is the name of a built-in extension.", name)
	}
	dir, present := g.modules.Dir(), contents{}
	ours := got.names()
	// The module's other names count too: a person's name.js is a module of the same name.
	for _, file := range slices.Concat(topNames(name)[:3], slices.Sorted(maps.Keys(next)), ours) {
		if !belongsTo(name, file) {
			return nil, fault.New(fault.Invalid, "%s lists %q for %s.", recordFile, file, name).Fix("Remove that line.")
		}
		for part := file; part != "."; part = path.Dir(part) {
			siblings, _ := os.ReadDir(filepath.Join(dir, path.Dir(part))) // What is in the way of a folder is found a level up.
			for _, found := range siblings {
				fits := part == file && slices.Contains(ours, file) && found.Type().IsRegular() || part != file && found.IsDir() && len(ours) > 0
				if strings.EqualFold(found.Name(), path.Base(part)) && (!fits || found.Name() != path.Base(part)) {
					return nil, fault.New(fault.Invalid, "%s is in the way, and the gallery did not put it there.", filepath.Join(dir, path.Dir(part), found.Name())).
						Fix("Nothing was changed. Move or rename it first.")
				}
			}
		}
		if data, err := readFile(filepath.Join(dir, file), maxLocalBytes); err == nil {
			present[file] = data
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, fault.New(fault.Storage, "%s cannot be read: %v.", file, err).Fix("Nothing was changed. Move it first.")
		}
	}
	return present, nil
}

func (d *download) compare(got receipt) {
	if len(d.before) > 0 {
		d.Replaces = got.Source
	}
	for _, name := range union(d.Entry.Name, d.before, d.after) {
		before, was := d.before[name]
		after, stays := d.after[name]
		change := Change{Name: name, Kind: "changed", Size: len(after), Binary: !utf8.Valid(after)}
		switch {
		case !was:
			change.Kind = "added"
		case !stays:
			change.Kind = "removed"
		case slices.Equal(before, after):
			change.Kind = "same"
		}
		if !change.Binary {
			change.Text = string(after)
		}
		if was && !change.Binary && utf8.Valid(before) {
			change.Diff = textfile.Diff(name, string(before), string(after))
		}
		if was && change.Kind != "same" && !got.wrote(name, before) {
			d.Edited = append(d.Edited, name)
		}
		d.Files = append(d.Files, change)
	}
}

// union lists the names of both, the module's own file first.
func union(module string, a, b contents) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(names)
	return append([]string{module + ".ts"}, slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == module+".ts" })...)
}
