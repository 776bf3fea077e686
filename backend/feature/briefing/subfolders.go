package briefing

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/conversation"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/core/message"
)

const instructionBytes, mostWords = 24 << 10, 200

// instructions gives those of each subfolder that the latest step or message has named.
func (s Service) instructions(ctx context.Context, session agent.Session, history []message.Message, told map[string]string) (facts []agent.Fact) {
	dirs := map[string]bool{}
	for _, name := range named(history) {
		var lineage []string
		for dir := folder.Resolve(session.Folder, name); folder.Below(session.Folder, dir) && !dirs[dir]; dir = filepath.Dir(dir) {
			dirs[dir], lineage = true, append(lineage, dir)
		}
		for _, dir := range slices.Backward(lineage) {
			if isBorrowed(session.Folder, dir) {
				break
			}
			paths, _ := conversation.InstructionsIn(dir, folder.Lineage(session.Folder)[0]) // A link that is left out instructs nobody.
			for _, path := range paths {
				if text, _ := textfile.Read(path); told[path] == "" && strings.TrimSpace(text) != "" { // The agent can read why not.
					text = safetext.Middle(s.Secrets(ctx, session).Mask(strings.TrimSpace(text)), instructionBytes)
					facts = append(facts, agent.Fact{Name: path,
						Text: fmt.Sprintf("For work in %q, also follow the project's instructions in %q:\n%s", dir, path, safetext.FenceExact("instructions", text))})
				}
			}
		}
	}
	return facts
}

// isBorrowed is true for a folder of other people's code, whose instructions are not the person's.
func isBorrowed(top, dir string) bool {
	info, err := os.Stat(dir)
	return err != nil || !info.IsDir() || rules.HoldsDependencies(dir) || filepath.Base(dir) == "vendor" || folder.Ignores(top)(dir)
}

// named lists the paths in the latest reply's calls, and those attached to a message since. Any word of a command may be one.
func named(history []message.Message) (names []string) {
	for _, m := range slices.Backward(history) {
		for _, seen := range m.Seen {
			names = append(names, seen.Path)
		}
		for _, call := range m.Calls() {
			var args struct{ Path, Command string }
			_ = json.Unmarshal([]byte(call.Arguments), &args) // Then it names none.
			words := folder.NamesIn(args.Command)
			names = append(append(names, args.Path), words[:min(len(words), mostWords)]...)
		}
		if m.Role == message.Assistant {
			break
		}
	}
	return names
}
