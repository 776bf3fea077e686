package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"sidepocket/backend/base/secret"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/tools/mask"
)

type writeArgs struct {
	Path     string `json:"path" jsonschema:"Relative to the working folder, or absolute"`
	Content  string `json:"content" jsonschema:"The whole new content"`
	Formulas bool   `json:"formulas,omitempty" jsonschema:"Cells that start with = are formulas"`
	Append   bool   `json:"append,omitempty" jsonschema:"Add content as new lines at the end"`
}

type editArgs struct {
	Path       string `json:"path" jsonschema:"Relative to the working folder, or absolute"`
	OldText    string `json:"oldText" jsonschema:"The exact text to replace"`
	NewText    string `json:"newText" jsonschema:"Its replacement"`
	ReplaceAll bool   `json:"replaceAll,omitempty" jsonschema:"Replace every match"`
	Encoding   string `json:"encoding,omitempty" jsonschema:"Only if the file needed one to be read"`
}

// revision is a file's new content.
type revision struct {
	data     []byte
	encoding string
	// known is true when the model knows all of it.
	known bool
	// note is told to the model.
	note string
}

// change works out a revision of a file's content, which is nil for a missing file.
// With an error it may still give the revision, for the person to see.
type change func(old []byte) (revision, error)

func (s *Service) prepareWrite(ctx context.Context, call agent.Invocation, args writeArgs) (agent.Action, error) {
	target := locateNew(call.Session.Folder, args.Path)
	seen := seenPartsOf(call.History, target)
	return s.rewrite(ctx, call.Session, target, "Wrote", s.shaped(call, target, args, func(old []byte, args writeArgs) (revision, error) {
		fresh := revision{data: []byte(args.Content), known: true}
		if old == nil || (len(old) == 0 && len(seen) == 0) || (bytes.Equal(old, fresh.data) && !args.Append) {
			return fresh, nil
		}
		encoding, unseen := seen.cover(target, old)
		if args.Append {
			data, err := appended(target, old, encoding, args.Content)
			return revision{data: data, encoding: encoding, known: unseen == nil}, err
		}
		text, err := textfile.Decode(old, encoding)
		switch {
		case err != nil:
			return fresh, fmt.Errorf("%s is a binary file, so nothing was written; if it should go, delete it first", target)
		case unseen != nil:
			return fresh, unseen
		case call.Compact && dropsMost(text.Text, args.Content) && !wasWarned(call.History, target):
			return fresh, fmt.Errorf("%s %s; to add to it, call write with append true; to replace all of it, make this call again", target, wouldBeLost)
		}
		data, err := text.Rewrite(args.Content)
		return revision{data: data, encoding: encoding, known: true}, unencodable(target, err)
	})), nil
}

func appended(target file, old []byte, encoding, lines string) ([]byte, error) {
	text, err := decode(target, old, encoding)
	if err != nil {
		return nil, err
	}
	before := text.Text
	if before != "" && !strings.HasSuffix(before, "\n") {
		before += "\n"
	}
	data, err := text.Rewrite(before + strings.TrimSuffix(textfile.LF(lines), "\n") + "\n")
	return data, unencodable(target, err)
}

func (s *Service) prepareEdit(ctx context.Context, call agent.Invocation, args editArgs) (agent.Action, error) {
	if args.OldText == "" {
		return agent.Action{}, errors.New("oldText is empty; to create a file, call write, and to add to its end, call write with append true")
	}
	if args.OldText == args.NewText {
		return agent.Action{}, errors.New("oldText and newText are the same; call edit again with the changed text as newText")
	}
	target := locate(call.Session.Folder, args.Path)
	seen := seenPartsOf(call.History, target)
	return s.rewrite(ctx, call.Session, target, "Edited", func(old []byte) (revision, error) {
		if old == nil {
			return revision{}, missingError{target}
		}
		data, err := editAny(target, old, args, func(text []byte) ([]byte, error) {
			return replace(target, text, args, target.inside && !s.secrets.IsKeyFile(target.path), call.Compact)
		})
		_, unseen := seen.cover(target, old)
		return revision{data: data, encoding: args.Encoding, known: unseen == nil}, err
	}), nil
}

// replace quotes the file in an error only if it is readable, as it is without asking. lenient is for a small model.
func replace(target file, old []byte, args editArgs, readable, lenient bool) ([]byte, error) {
	text, err := decode(target, old, args.Encoding)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(text.Text, args.OldText) { // Models rarely reproduce line ends.
		args.OldText, args.NewText = textfile.LF(args.OldText), textfile.LF(args.NewText)
	}
	if !strings.Contains(text.Text, args.OldText) && !args.ReplaceAll {
		args = mend(text.Text, args, lenient)
	}
	switch matches := strings.Count(text.Text, args.OldText); {
	case matches == 0 && secret.AddedMask(text.Text, args.OldText) != "":
		return nil, errors.New("oldText holds a mask where the file holds the secret itself; choose text before or after the mask")
	case matches == 0 && readable:
		return nil, errors.New(strings.TrimSpace("oldText is not in the file; copy the text exactly, or read the file again. " + closest(text.Text, args.OldText)))
	case matches == 0:
		return nil, errors.New("oldText is not in the file; read the file again and copy the text exactly")
	case matches > 1 && !args.ReplaceAll:
		return nil, fmt.Errorf("oldText matches %d places; add nearby lines to pick one, or set replaceAll", matches)
	}
	data, err := text.Replace(args.OldText, args.NewText)
	switch {
	case err != nil:
		return nil, unencodable(target, err)
	case bytes.Equal(data, old):
		return nil, errors.New("only line ends differ, and an edit keeps those; convert them with a command")
	case utf8.Valid(old) && utf8.RuneCount(old) < len(old) && !utf8.Valid(data):
		return nil, fmt.Errorf("%s is valid UTF-8, so that would mix two encodings; leave encoding out", target)
	}
	return data, nil
}

func unencodable(target file, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s was not changed: %w; check the encoding, or ask the person before converting the file to UTF-8", target, err)
}

// rewrite prepares a change. It is worked out twice: for the person to see, and again when it runs,
// so that what was saved in between is not lost.
func (s *Service) rewrite(ctx context.Context, session agent.Session, target file, verb string, change change) agent.Action {
	// An error waits until after the gate, since it tells something about the file.
	old, next, _ := plan(target, change)
	preview := s.masks.For(ctx, session, mask.Call{}).Mask(next.diff(target, old))
	return agent.Action{
		Effect: agent.Effect{Kind: agent.Edit, Path: target.path, Named: target.named, Diff: preview},
		Run: func(context.Context) (agent.Result, error) {
			s.rewriting.Lock()
			defer s.rewriting.Unlock()
			old, next, err := plan(target, change)
			if err != nil {
				return agent.Result{}, err
			}
			result := agent.Textf("%s %s.%s", verb, target, next.note)
			if result.Diff = next.diff(target, old); next.known {
				result.Seen = []message.Seen{whole(target, next.data, next.encoding)}
			}
			return result, target.write(old, next.data)
		},
	}
}

func plan(target file, change change) (old []byte, next revision, err error) {
	if old, err = target.read(); err == nil || errors.Is(err, fs.ErrNotExist) {
		next, err = change(old)
	}
	if err == nil {
		if added := secret.AddedMask(next.texts(target, old)); added != "" {
			err = fmt.Errorf("nothing was written to %s, since %s would be saved in place of the secret that it stands for; "+
				"use edit on the text before or after a secret, or have the code read it from its variable", target, added)
		}
	}
	return old, next, err
}

func (r revision) diff(target file, old []byte) string {
	if r.data == nil {
		return ""
	}
	before, after := r.texts(target, old)
	return textfile.Diff(target.String(), before, after)
}

func (r revision) texts(target file, old []byte) (before, after string) {
	return textOf(target, old, r.encoding), textOf(target, r.data, r.encoding)
}

// mendInterrupted puts right a file that the last reply's calls were writing when the app was killed.
func mendInterrupted(_ context.Context, run agent.Run) error {
	for _, m := range slices.Backward(run.History()) {
		for _, call := range m.Calls() {
			var args struct{ Path string }
			if (call.Name == "write" || call.Name == "edit") && json.Unmarshal([]byte(call.Arguments), &args) == nil {
				locate(run.Session().Folder, args.Path).mend()
			}
		}
		if m.Role == message.Assistant {
			break
		}
	}
	return nil
}
