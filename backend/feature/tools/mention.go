package tools

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
)

const (
	maxMentions  = 20
	mentionBytes = 24 << 10
	// maxMissing is how many mentions of no file are remarked on, since pasted code may be full of them.
	maxMissing   = 3
	mostLookedAt = 20_000
)

func mentionedNames(text string) []string {
	return lists.Map(message.Mention.FindAllStringSubmatch(text, 50*maxMentions), message.MentionedName)
}

// attachMentions adds each file of the folder that a message names as @path.
// Any other mention, such as a person's handle or a file elsewhere, stays plain text.
func (s *Service) attachMentions(ctx context.Context, r reader, session agent.Session, posted *message.Message) {
	// It does not pass the gate, so it is for what the owner has typed.
	if session.Kind != kinds.Folder || posted.Role != message.User || posted.Via != "" || cmp.Or(posted.Sender, agent.Owner) != agent.Owner {
		return
	}
	found, _, _ := s.mentioned(ctx, r, session.Folder, posted.Text())
	posted.Parts, posted.Seen = append(posted.Parts, found.Parts...), append(posted.Seen, found.Seen...)
}

// CheckMentions gives a sentence for each mention in a text whose file would not go with it, or only in part.
func (s *Service) CheckMentions(ctx context.Context, dir, text string) []string {
	dir = folder.Resolve("", dir)
	_, notes, missing := s.mentioned(ctx, s.reader(nil), dir, text)
	for _, name := range missing[:min(len(missing), maxMissing)] {
		like := namesake(ctx, dir, name)
		note := fmt.Sprintf("@%s is not a file of this folder, so nothing is attached for it.", name)
		// A bare word is somebody's handle, unless it is nearly a file's name.
		if like != "" {
			notes = append(notes, fmt.Sprintf("%s Did you mean @%s?", note, like))
		} else if strings.ContainsAny(name, `./\ `) {
			notes = append(notes, note)
		}
	}
	return notes
}

// namesake gives a file whose name differs from a typed one by its folder, case or ending, or by a slip of the finger.
func namesake(ctx context.Context, dir, typed string) (like string) {
	typed, looked := strings.ToLower(filepath.Base(typed)), 0
	_, _ = folder.Walk(ctx, dir, func(path string, entry fs.DirEntry) error { // The note can do without.
		name := strings.ToLower(entry.Name())
		if looked++; strings.TrimSuffix(name, filepath.Ext(name)) == strings.TrimSuffix(typed, filepath.Ext(typed)) && name[0] != '.' || isSlip(name, typed) {
			like = path
		}
		if like != "" || looked == mostLookedAt {
			return fs.SkipAll
		}
		return nil
	})
	return like
}

// isSlip reports whether two names are the same but for two letters in one place.
func isSlip(a, b string) bool {
	long := len(b) > 5
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a)+len(b) == 0 || long && max(len(a), len(b)) <= 2
}

func (s *Service) mentioned(ctx context.Context, r reader, dir, text string) (found agent.Result, notes, missing []string) {
	notes, met, attached := []string{}, map[string]bool{}, 0
	for _, name := range mentionedNames(text) {
		target := locate(dir, name)
		if name == "" || met[target.path] {
			continue
		}
		met[target.path] = true
		switch info, err := os.Stat(target.path); {
		case !target.inside:
			notes = append(notes, fmt.Sprintf("@%s is outside this folder, so it is not attached. Drop the file here instead.", name))
		case err != nil:
			missing = append(missing, name)
		case info.IsDir():
			notes = append(notes, fmt.Sprintf("@%s is a folder, so only its name goes with the message.", name))
		case attached == maxMentions:
			return found, append(notes, fmt.Sprintf("Only %d files are attached, so @%s and those after it are not.", maxMentions, name)), missing
		default:
			var result agent.Result
			var note string
			if _, err = folder.FollowForPrompt(target.named, dir, s.secrets.IsKeyFile); err != nil {
				result, note = notAttached(filepath.Base(target.named), err)
			} else {
				result, note = r.quote(ctx, target, target.String())
			}
			found.Parts, found.Seen = append(found.Parts, result.Parts...), append(found.Seen, result.Seen...)
			if attached++; note != "" {
				notes = append(notes, note)
			}
		}
	}
	return found, notes, missing
}
