package workspace

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/core/agent"
)

// maxSavedBytes keeps a file readable in UTF-16 with CRLF, which can take four times the room.
const maxSavedBytes = textfile.MaxConfigBytes / 4

// Document is a file as the window's editor gets it.
type Document struct {
	Name     string `json:"name"`
	Text     string `json:"text"`
	Missing  bool   `json:"missing"`
	Template string `json:"template"`
}

// Editable lists the files that the editor may read and write.
func Editable() []string { return append([]string{Hook}, Seeded()...) }

// Open reads a file for the editor.
func (s *Service) Open(name string) (Document, error) {
	if !slices.Contains(Editable(), name) {
		return Document{}, fault.New(fault.Invalid, "%s is not a workspace file.", safetext.Quoted(name, safetext.DefaultMax)).
			Fix("Choose one of: %s.", strings.Join(Editable(), ", "))
	}
	text, err := s.Space(agent.Owner).Read(name)
	document := Document{Name: name, Text: text, Missing: errors.Is(err, fs.ErrNotExist), Template: Template(name)}
	if document.Missing {
		err = nil
	}
	return document, err
}

// Save replaces a file with text, provided that it still holds base, the text that the edit began with.
func (s *Service) Save(name, base, text string) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	_, err := s.Open(name)
	switch {
	case err != nil:
		return err
	case len(text) > maxSavedBytes:
		return fault.New(fault.Invalid, "The text is longer than %d MB.", maxSavedBytes>>20).Fix("Shorten it: a prompt takes at most %d characters of a file.", MaxCharsPerFile)
	case strings.ContainsRune(text, 0):
		return fault.New(fault.Invalid, "The text holds a NUL character.").Fix("Remove it, or paste plain text.")
	}
	if name == Identity || name == User {
		s.Space(agent.Owner).KeepIntroduced()
	}
	return s.Space(agent.Owner).Update(name, func(current string) (string, error) {
		if current = textfile.LF(current); current != base && current != text {
			return "", changedElsewhere(name)
		}
		return text, nil
	})
}

func changedElsewhere(name string) error {
	return fault.New(fault.Failed, "%s was changed elsewhere while you edited it, so nothing was saved.", name).Fix("Choose which text to keep.")
}
