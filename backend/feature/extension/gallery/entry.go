package gallery

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"sidepocket/backend/base/safetext"
)

// Entry is one module at one commit.
type Entry struct {
	Name        string   `json:"name"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Tags        []string `json:"tags"`
	Author      Author   `json:"author"`
	Version     string   `json:"version"`
	Source      Source   `json:"source"`
	Files       []File   `json:"files"`
	PocketAPI   Whole    `json:"pocketApi"`
	// declares is the entry's own word on what it adds, which covers the names that its code computes.
	declares map[string]json.RawMessage
}

// Author is who an entry says wrote it.
type Author struct {
	Name string `json:"name"`
}

// UnmarshalJSON also takes a bare name.
func (a *Author) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &a.Name) == nil {
		return nil
	}
	type fields Author
	return json.Unmarshal(data, (*fields)(a))
}

// Source is a folder of a GitHub repository at one commit.
type Source struct {
	Repo   string `json:"repo"`
	Commit string `json:"commit"`
	Path   string `json:"path"`
}

// File is one of an entry's files, named as in the drop-in folder.
type File struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	Size   Whole  `json:"size"`
}

// Whole is a whole number, which may also be written as 2.0 or "2".
type Whole int

// UnmarshalJSON gives -1 for any other value: an error here would keep the rest of the entry from being read.
func (w *Whole) UnmarshalJSON(data []byte) error {
	number, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) > math.MaxInt32 {
		number = -1
	}
	*w = Whole(number)
	return nil
}

// tidy makes what is only shown into plain lines, and what is hexadecimal into lower case.
func (e *Entry) tidy() {
	e.Title, e.Description = cmp.Or(safetext.Line(e.Title, 60), e.Name), safetext.Line(e.Description, 600)
	e.Author.Name, e.Version = safetext.Line(e.Author.Name, 60), safetext.Line(e.Version, 32)
	e.Tags = append([]string{}, e.Tags[:min(len(e.Tags), 10)]...)
	for i, tag := range e.Tags {
		e.Tags[i] = safetext.Line(tag, 24)
	}
	e.Tags = slices.DeleteFunc(e.Tags, func(tag string) bool { return tag == "" })
	e.Source.Commit = strings.ToLower(e.Source.Commit)
	for i, file := range e.Files {
		e.Files[i].SHA256 = strings.ToLower(file.SHA256)
	}
}
