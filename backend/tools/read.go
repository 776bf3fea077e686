package tools

import (
	"context"
	"fmt"
	"strings"

	"sidepocket/backend/agent"
	"sidepocket/backend/media"
	"sidepocket/backend/message"
	"sidepocket/backend/safetext"
	"sidepocket/backend/textfile"
)

const defaultLines = 2000

type readArgs struct {
	Path   string `json:"path" jsonschema:"Relative to the working folder, or absolute"`
	Offset int    `json:"offset,omitempty" jsonschema:"First line, counted from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"Most lines to return"`
}

func prepareRead(_ context.Context, call agent.Invocation, args readArgs) (agent.Action, error) {
	target := locate(call.Session.Folder, args.Path)
	return agent.Action{
		Effect: agent.Effect{Kind: agent.Read, Path: target.path},
		Run: func(context.Context) (agent.Result, error) {
			part, err := readPart(target, args.Offset, args.Limit, call.Budget)
			return agent.Result{Parts: []message.Part{part}}, err
		},
	}, nil
}

// readPart gives a file as a picture, or as lines of text.
func readPart(target file, offset, limit, budget int) (message.Part, error) {
	data, err := target.read()
	if err != nil {
		return message.Part{}, err
	}
	text, _, err := textfile.Decode(data)
	switch {
	case err == nil:
		text, err = excerpt(text, max(offset, 1), limit, budget)
		return message.Text(text), err
	case media.IsPicture(data):
		return media.Shrink(data)
	}
	return message.Part{}, fmt.Errorf("%s is a binary file of %d bytes; use a command that understands its format", target, len(data))
}

// excerpt gives whole lines from first on, and says when there are more.
func excerpt(text string, first, limit, budget int) (string, error) {
	if text == "" {
		return "[The file is empty.]", nil
	}
	if limit <= 0 {
		limit = defaultLines
	}
	var shown strings.Builder
	total, last, full := 0, first-1, false
	for line := range strings.Lines(text) {
		if total++; total < first || full {
			continue
		}
		if full = total-first == limit || (total > first && shown.Len()+len(line) > budget); !full {
			shown.WriteString(safetext.Middle(line, budget))
			last = total
		}
	}
	switch {
	case first > total:
		return "", fmt.Errorf("the offset %d is past the end: the file has %d lines", first, total)
	case last < total:
		fmt.Fprintf(&shown, "\n[Lines %d to %d of %d. Continue with offset %d.]", first, last, total, last+1)
	}
	return shown.String(), nil
}
