package media

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/message"
)

// filePrefix marks an attached file. It has no ending, so nothing serves or opens it.
const filePrefix = "file_"

// FileID names an attached file by its content.
func FileID(data []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(data)) }

// FilePath gives where a session's attached file is.
func (s Store) FilePath(session int64, id string) string {
	return filepath.Join(s.Dir, name(session, filePrefix+id))
}

// FileURL gives a part's file as a data URL that holds its name. It is "" for one that is gone.
func (s Store) FileURL(session int64, part message.Part) (string, error) {
	data, err := s.read(session, filePrefix+part.File.ID)
	if data == nil {
		return "", err
	}
	return "data:application/octet-stream;name=" + url.QueryEscape(part.Source) + ";base64," + base64.StdEncoding.EncodeToString(data), nil
}

// saveFiles stores a message's new files in a session, with those that it has in the session from, unless that is 0.
func (s Store) saveFiles(from, session int64, m message.Message) (_ message.Message, err error) {
	m.Parts = slices.Clone(m.Parts)
	for i, part := range m.Parts {
		if part.File == nil {
			continue
		}
		data := part.File.Data
		if from != 0 {
			if data, err = s.read(from, filePrefix+part.File.ID); err != nil {
				return m, err
			}
		}
		if data == nil {
			continue
		}
		m.Parts[i].File = &message.File{ID: FileID(data)}
		if err := s.write(name(session, filePrefix+m.Parts[i].File.ID), data); err != nil {
			return m, fault.New(fault.Storage, "%s cannot be stored in %s: %v.", part.Source, s.Dir, err).Fix("Check the folder's permissions and free space.")
		}
	}
	return m, nil
}

// ReadBrought gives the content of a file that work brought back.
func (s Store) ReadBrought(file message.Brought) ([]byte, error) {
	data, err := s.read(file.Session, filePrefix+filepath.Base(file.File))
	if err == nil && data == nil {
		err = fault.New(fault.NotFound, "That file went with its task's session, which was deleted.").Fix("Ask for it again.")
	}
	return data, err
}
