package tools

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/message"
)

const (
	defaultLines = 2000
	// notesRoom is for the notes that follow the lines.
	notesRoom = 300
)

type readArgs struct {
	Path     string `json:"path" jsonschema:"Relative to the working folder, or absolute"`
	Offset   int    `json:"offset,omitempty" jsonschema:"First line, counted from 1"`
	Limit    int    `json:"limit,omitempty" jsonschema:"Most lines to return"`
	Encoding string `json:"encoding,omitempty" jsonschema:"Only for a file that is not UTF-8: a standard name, such as shift_jis"`
	Page     int    `json:"page,omitempty" jsonschema:"First page, slide, sheet or cell"`
	Picture  bool   `json:"picture,omitempty" jsonschema:"See that page as a picture"`
}

func (s *Service) prepareRead(_ context.Context, call agent.Invocation, args readArgs) (agent.Action, error) {
	target, effect := s.source(call.Session, args.Path)
	if call.Session.Kind == kinds.Task && filepath.Base(target.named) != "SKILL.md" { // A skill has more room.
		call.Budget = min(call.Budget, kinds.TaskOutputBudget-notesRoom)
	}
	var allowed agent.Access
	return agent.Action{
		Effect: effect,
		Hear:   func(admission agent.Admission) { allowed = admission.Access },
		Run: func(ctx context.Context) (agent.Result, error) {
			r := s.reader(s.masker(ctx, call.Session, allowed))
			r.Hurry = true
			result, _, err := r.show(ctx, target, args, call.Budget)
			if _, isFolder := errors.AsType[folderError](err); isFolder {
				return showFolder(target, args, call.Budget)
			}
			return result, err
		},
	}, nil
}

func showFolder(target file, args readArgs, budget int) (agent.Result, error) {
	names, err := target.list()
	if err != nil || names == "" {
		return agent.Textf("[The folder is empty.]"), err
	}
	lines, err := excerpt(names, max(args.Offset, 1), args.Limit, budget, &message.Seen{})
	return agent.Textf("%s", lines), err
}

// show gives a file in one part: a picture, or lines of text.
func show(target file, data []byte, args readArgs, budget int) (agent.Result, error) {
	text, err := decode(target, data, args.Encoding)
	if (err != nil || args.Encoding != "") && media.IsPicture(data) {
		picture, err := media.Shrink(data)
		return agent.Result{Parts: []message.Part{picture}}, err
	} else if err != nil {
		return agent.Result{}, err
	}
	seen := whole(target, data, args.Encoding)
	lines, err := excerpt(text.Text, max(args.Offset, 1), args.Limit, budget, &seen)
	if err != nil {
		return agent.Result{}, err
	}
	if text.BadLine > 0 {
		lines += fmt.Sprintf("\n[Line %d is the first with bytes that could not be decoded, shown as \uFFFD. The file may have another encoding.]", text.BadLine)
	}
	return agent.Result{Parts: []message.Part{message.Text(lines)}, Seen: []message.Seen{seen}}, nil
}

// decode accepts bytes that are not UTF-8 only from a caller that names an encoding.
func decode(target file, data []byte, encoding string) (textfile.File, error) {
	text, err := textfile.Decode(data, encoding)
	switch {
	case errors.Is(err, textfile.ErrBinary):
		err = fmt.Errorf("%s holds a NUL byte, so it counts as a binary file (%d bytes); use a command that understands its format, "+
			"or for UTF-16 with no byte order mark give the encoding utf-16le or utf-16be", target, len(data))
	case text.BadLine > 0 && text.IsUTF8() && encoding == "":
		err = fmt.Errorf("%s is not UTF-8, first on line %d; give its encoding, such as windows-1252, shift_jis or gbk, "+
			"or utf-8 if only stray bytes are wrong", target, text.BadLine)
	}
	return text, err
}

// excerpt gives whole lines from first on, and says when there are more. It notes in seen which ones it gave.
func excerpt(text string, first, limit, budget int, seen *message.Seen) (string, error) {
	if text == "" {
		return "[The file is empty.]", nil
	}
	if limit <= 0 {
		limit = defaultLines
	}
	var shown strings.Builder
	total, last, full := 0, first-1, false
	seen.After = last
	for line := range strings.Lines(text) {
		if total++; total < first || full {
			continue
		}
		if full = total-first == limit || (total > first && shown.Len()+len(line) > budget); !full {
			shown.WriteString(safetext.Middle(line, budget))
			if last = total; len(line) > budget { // Such a line is given alone.
				seen.After, seen.Until = last, last
			}
		}
	}
	switch {
	case first > total:
		return "", fmt.Errorf("the offset %d is past the end: the file has %d lines; call read with no offset", first, total)
	case last < total:
		fmt.Fprintf(&shown, "\n[Lines %d to %d of %d. Continue with offset %d.]", first, last, total, last+1)
		seen.Until = last
	}
	return shown.String(), nil
}
