package gallery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/textfile"
)

const (
	maxIndexBytes = 4 << 20
	maxEntries    = 2000
	newestAPI     = 2
	// maxLenientBrackets bounds the recursion of the parser that forgives comments and trailing commas.
	maxLenientBrackets = 50_000
)

// Index is what a gallery offers.
type Index struct {
	Entries []Entry `json:"entries"`
	// LeftOut says, for each entry that cannot be installed, why.
	LeftOut []string `json:"leftOut"`
	// revoked is the reasons by name and commit. An entry that is left out can still revoke.
	revoked map[[2]string]string
}

// Browse reads the index, and notes which installed versions it revokes.
func (g *Gallery) Browse(ctx context.Context) (Index, error) {
	source, err := g.Source()
	if err != nil {
		return Index{}, err
	}
	address := indexAddress(source)
	data, err := fetch(ctx, address, maxIndexBytes)
	if err != nil {
		return Index{}, fault.New(fault.Unreachable, "The gallery at %s cannot be read: %v.", address, err).
			Fix("Check the connection, or the gallery's address or folder.")
	}
	index, err := parseIndex(data)
	if err != nil {
		return Index{}, fault.New(fault.Invalid, "%s is not a gallery's index: %v.", address, err).Fix("Correct it, or choose another gallery.")
	}
	return index, g.change(index.markRevoked)
}

func parseIndex(data []byte) (Index, error) {
	decoded, err := textfile.Decode(data, "")
	if err != nil {
		return Index{}, err
	}
	text := decoded.Text
	standard := []byte(text)
	if !json.Valid(standard) {
		if strings.Count(text, "[")+strings.Count(text, "{") > maxLenientBrackets {
			return Index{}, errors.New("it is not valid JSON")
		}
		if standard, err = hujson.Standardize([]byte(text + "\n")); err != nil {
			return Index{}, errors.New(safetext.Line(strings.TrimPrefix(err.Error(), "hujson: "), 120))
		}
	}
	var file struct {
		Format     json.Number
		Extensions []json.RawMessage
	}
	err = json.Unmarshal(standard, &file)
	switch format, _ := file.Format.Float64(); {
	case format > 1:
		return Index{}, fmt.Errorf("its format is %s, and this version of Sidepocket reads format 1", file.Format)
	case err != nil || format != 1 || file.Extensions == nil:
		return Index{}, errors.New(`it needs "format": 1 and a list called "extensions"`)
	case len(file.Extensions) > maxEntries:
		return Index{}, fmt.Errorf("it has more than %d entries", maxEntries)
	}
	index := Index{Entries: []Entry{}, LeftOut: []string{}, revoked: map[[2]string]string{}}
	taken := map[string]bool{}
	for position, raw := range file.Extensions {
		entry, err := index.readEntry(raw)
		if err == nil && taken[entry.Name] {
			err = errors.New("an earlier entry has its name")
		}
		if err != nil {
			name := cmp.Or(safetext.Line(entry.Name, 64), fmt.Sprint("Entry ", position+1))
			index.LeftOut = append(index.LeftOut, name+": "+safetext.Line(err.Error(), 300))
			continue
		}
		taken[entry.Name] = true
		index.Entries = append(index.Entries, entry)
	}
	return index, nil
}

func (index Index) readEntry(raw json.RawMessage) (Entry, error) {
	var entry struct {
		Entry
		Kind     string
		Revoked  []struct{ Commit, Reason string }
		Declares json.RawMessage
	}
	// After a value of the wrong type, the other fields are still read.
	err := json.Unmarshal(raw, &entry)
	_ = json.Unmarshal(entry.Declares, &entry.declares) // An entry can do without.
	for _, revoked := range entry.Revoked {
		index.revoked[[2]string{entry.Name, strings.ToLower(revoked.Commit)}] = cmp.Or(safetext.Line(revoked.Reason, 300), "No reason was given.")
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := cmp.Or(strings.TrimPrefix(mismatch.Field, "Entry."), "it")
		return entry.Entry, fmt.Errorf("%s must be %s", field, textfile.Expected(mismatch.Type))
	}
	entry.tidy()
	reason, revoked := index.revoked[[2]string{entry.Name, entry.Source.Commit}]
	switch {
	case err != nil:
	case entry.Kind != "" && entry.Kind != "extension":
		err = fmt.Errorf("it is a %s, not an extension", entry.Kind)
	case entry.PocketAPI > newestAPI:
		err = fmt.Errorf("it needs version %d of the extension API, and Sidepocket has version %d", entry.PocketAPI, newestAPI)
	case revoked:
		err = fmt.Errorf("this version was revoked: %s", reason)
	default:
		err = entry.check()
	}
	return entry.Entry, err
}
