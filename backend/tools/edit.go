package tools

import (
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

func (s *Service) prepareWrite(_ context.Context, call agent.Invocation, args writeArgs) (agent.Action, error) {
	var seen *string
	return s.rewrite(locate(call.Session.Folder, args.Path), "Wrote", func(text string, _ error) (string, error) {
		if seen != nil && *seen != text {
			return "", errors.New("the file changed while this call waited, so nothing was written; read it again")
		}
		seen = &text
		return args.Content, nil
	}), nil
}

func (s *Service) prepareEdit(_ context.Context, call agent.Invocation, args editArgs) (agent.Action, error) {
	if args.OldText == "" {
		return agent.Action{}, errors.New("oldText is empty; to create a file, use write")
	}
	if args.OldText == args.NewText {
		return agent.Action{}, errors.New("oldText and newText are the same")
	}
	return s.rewrite(locate(call.Session.Folder, args.Path), "Edited", func(text string, noText error) (string, error) {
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

// change gives a file's new text. noText is set when the file is missing or binary.
type change func(text string, noText error) (string, error)

// rewrite prepares a change that keeps the file's encoding and line ends. It is worked out twice:
// for the person to see, and again when it runs, so that what was saved in between is not lost.
func (s *Service) rewrite(target file, verb string, change change) agent.Action {
	// An error waits until after the gate, since it tells something about the file.
	_, preview, _ := plan(target, change)
	return agent.Action{
		Effect: agent.Effect{Kind: agent.Edit, Path: target.path, Named: target.named, Diff: preview},
		Run: func(context.Context) (agent.Result, error) {
			s.rewriting.Lock()
			defer s.rewriting.Unlock()
			data, diff, err := plan(target, change)
			if err != nil {
				return agent.Result{}, err
			}
			result := agent.Textf("%s %s.", verb, target)
			result.Diff = diff
			return result, target.write(data)
		},
	}
}

func plan(target file, change change) (data []byte, diff string, err error) {
	before, noText := target.read()
	if noText != nil && !errors.Is(noText, fs.ErrNotExist) {
		return nil, "", noText
	}
	text, form, err := textfile.Decode(before)
	if err != nil {
		noText, form = fmt.Errorf("%s is a binary file", target), textfile.Form{}
	}
	changed, err := change(text, noText)
	if err != nil {
		return nil, "", err
	}
	if data, err = form.Encode(changed); err != nil {
		return nil, "", fmt.Errorf("%s is saved in a legacy encoding that lacks some of the new characters; avoid them, or convert the file to UTF-8 first", target)
	}
	return data, textfile.Diff(target.String(), text, changed), nil
}
