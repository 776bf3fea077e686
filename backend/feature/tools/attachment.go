package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/message"
)

// attachedPath is how a model names a file that was attached to its session: by its id, then its name.
var attachedPath = regexp.MustCompile(`^attached:([0-9a-f]+)/[^/\n]+$`)

// source locates a file to read, which may be an attached one. effect is what the gate judges.
func (s *Service) source(session agent.Session, name string) (target file, effect agent.Effect) {
	match := attachedPath.FindStringSubmatch(name)
	if match == nil {
		target = locate(session.Folder, name)
		return target, agent.Effect{Kind: agent.Read, Path: target.path}
	}
	target = file{path: name, named: name}
	target.base, target.relative = filepath.Split(s.media.FilePath(session.ID, match[1]))
	return target, agent.Effect{Kind: agent.Read, Path: session.Folder} // The person has handed it over, like the folder.
}

// CheckFile says what a model would not get of a file that a person is about to attach, or "". An error means that it is not taken.
func (s *Service) CheckFile(ctx context.Context, name string, data []byte) (string, error) {
	if s.isKeyName(name) {
		return "", errKeyFile(name)
	}
	_, note := s.reader(nil).quote(ctx, file{path: name, named: name, data: append([]byte{}, data...)}, name)
	return note, nil
}

func (s *Service) isKeyName(name string) bool {
	return s.secrets.IsKeyFile(filepath.Join(string(filepath.Separator), name))
}

func errKeyFile(name string) error {
	return fault.New(fault.Refused, "%s may hold keys or passwords, so it is not attached.", name).Fix("Attach a copy without them, under another name.")
}

// readAttached puts the start of each attached file into its message.
func (s *Service) readAttached(ctx context.Context, r reader, session agent.Session, posted *message.Message) error {
	for i, part := range posted.Parts {
		if part.File == nil {
			continue
		} else if s.isKeyName(part.Source) {
			return errKeyFile(part.Source)
		}
		result, _ := r.quote(ctx, file{path: part.Source, named: part.Source, data: append([]byte{}, part.File.Data...)}, part.Source)
		if result.Parts[0].Kind == message.KindText {
			part.Text, result.Parts = result.Parts[0].Text, result.Parts[1:]
		} else {
			part.Text = "The file " + safetext.Quoted(part.Source, 400) + " is attached as a picture."
		}
		if session.Kind == kinds.Folder {
			part.Text += fmt.Sprintf("\nIt is not in the folder. read and search take the path %q; write, given that path as the content, saves a copy.",
				"attached:"+media.FileID(part.File.Data)+"/"+safetext.Line(part.Source, 400))
		}
		posted.Parts[i] = part
		posted.Parts = append(posted.Parts, result.Parts...)
	}
	return ctx.Err()
}

// quote gives the start of a file as parts of a message, or a part that says why not. note tells the person what is missing.
func (r reader) quote(ctx context.Context, target file, name string) (result agent.Result, note string) {
	result, cut, err := r.show(ctx, target, readArgs{}, mentionBytes)
	if err != nil {
		return notAttached(name, err)
	}
	if part := &result.Parts[0]; part.Kind == message.KindText {
		part.Source = name
		part.Text = "The file " + safetext.Quoted(name, 400) + ", as data:\n" + safetext.FenceExact("file", part.Text)
	}
	if cut {
		note = name + " is long, so only its start goes with the message. In a folder session the agent can read the rest."
	}
	return result, note
}

// notAttached tells the model why, and the person, for whom an error that advises the model is put plainly.
func notAttached(name string, err error) (result agent.Result, note string) {
	switch note = err.Error(); {
	case fault.KindOf(err) != fault.Failed:
	case errors.Is(err, fs.ErrPermission):
		note = name + " cannot be read: permission is denied."
	default:
		note = fmt.Sprintf("%s is not a picture, a document or UTF-8 text of up to %d MB, so its content does not go with the message.", name, maxFileBytes>>20)
	}
	return agent.Result{Parts: []message.Part{{Kind: message.KindText, Source: name + " (not attached)",
		Text: "The file " + safetext.Quoted(name, 400) + " was not attached: " + safetext.Quoted(err.Error(), 1000)}}}, note
}

// copyAttached is the change that saves an attached file under a new name.
func copyAttached(from, target file) change {
	return func(old []byte) (revision, error) {
		if old != nil {
			return revision{}, fmt.Errorf("%s exists, so nothing was written; choose a new name", target)
		}
		data, err := from.read()
		return revision{data: data}, err
	}
}
