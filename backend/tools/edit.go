package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"sidepocket/backend/agent"
	"sidepocket/backend/textfile"
)

type writeArgs struct {
	Path    string `json:"path" jsonschema:"Relative to the working folder, or absolute"`
	Content string `json:"content" jsonschema:"The whole new content"`
}

type editArgs struct {
	Path       string `json:"path" jsonschema:"Relative to the working folder, or absolute"`
	OldText    string `json:"oldText" jsonschema:"The exact text to replace"`
	NewText    string `json:"newText" jsonschema:"Its replacement"`
	ReplaceAll bool   `json:"replaceAll,omitempty" jsonschema:"Replace every match"`
}

func prepareWrite(_ context.Context, call agent.Invocation, args writeArgs) (agent.Action, error) {
	return rewrite(locate(call.Session.Folder, args.Path), "Wrote", func(string, error) (string, error) { return args.Content, nil }), nil
}

func prepareEdit(_ context.Context, call agent.Invocation, args editArgs) (agent.Action, error) {
	if args.OldText == "" {
		return agent.Action{}, errors.New("oldText is empty; to create a file, use write")
	}
	if args.OldText == args.NewText {
		return agent.Action{}, errors.New("oldText and newText are the same")
	}
	return rewrite(locate(call.Session.Folder, args.Path), "Edited", func(text string, noText error) (string, error) {
		if noText != nil {
			return "", noText
		}
		return replace(text, args)
	}), nil
}

func replace(text string, args editArgs) (string, error) {
	// Models rarely reproduce line ends, so the text is also tried with each kind.
	toLF, toCRLF := strings.NewReplacer("\r\n", "\n"), strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
	for _, lineEnds := range []*strings.Replacer{strings.NewReplacer(), toLF, toCRLF} {
		old := lineEnds.Replace(args.OldText)
		switch matches := strings.Count(text, old); {
		case matches > 1 && !args.ReplaceAll:
			return "", fmt.Errorf("oldText matches %d places; add nearby lines to pick one, or set replaceAll", matches)
		case matches > 0:
			return strings.ReplaceAll(text, old, lineEnds.Replace(args.NewText)), nil
		}
	}
	return "", errors.New("oldText is not in the file; read the file again and copy the text exactly")
}

// rewrite prepares a change to a file's text, keeping its encoding and line ends.
// change is told when the file is missing or binary.
func rewrite(target file, verb string, change func(text string, noText error) (string, error)) agent.Action {
	before, after, diff, err := plan(target, change)
	return agent.Action{
		Effect: agent.Effect{Kind: agent.Edit, Path: target.path, Diff: diff},
		Run: func(context.Context) (agent.Result, error) {
			// Reported only after the gate, since the error tells something about the file.
			if err != nil {
				return agent.Result{}, err
			}
			if now, _ := target.read(); !bytes.Equal(now, before) {
				return agent.Result{}, fmt.Errorf("%s changed while this call waited, so nothing was written; read it again", target)
			}
			result := agent.Textf("%s %s.", verb, target)
			result.Diff = diff
			return result, target.write(after)
		},
	}
}

func plan(target file, change func(string, error) (string, error)) (before, after []byte, diff string, err error) {
	before, noText := target.read()
	if noText != nil && !errors.Is(noText, fs.ErrNotExist) {
		return nil, nil, "", noText
	}
	text, form, err := textfile.Decode(before)
	if err != nil {
		noText, form = fmt.Errorf("%s is a binary file", target), textfile.Form{}
	}
	changed, err := change(text, noText)
	if err != nil {
		return nil, nil, "", err
	}
	if after, err = form.Encode(changed); err != nil {
		return nil, nil, "", fmt.Errorf("%s is saved in a legacy encoding that lacks some of the new characters; avoid them, or convert the file to UTF-8 first", target)
	}
	return before, after, textfile.Diff(target.String(), text, changed), nil
}
