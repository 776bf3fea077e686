// Package skills holds the skills that come with the program, for the apps that every phone has.
package skills

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/folder"
)

//go:embed *.md
var files embed.FS

var parts = regexp.MustCompile(`(?s)^---\r?\nname: (\S+)\r?\ndescription: ([^\r\n]+)\r?\n---\s+(.*)$`)

// Skill is one of them.
type Skill struct {
	// Description lists, between commas, the words of a task that the skill is for.
	Name, Description, Body string
	file                    string
}

// Set is the skills that a task is offered.
type Set []Skill

// All lists every skill.
func All() (all Set) {
	entries, _ := files.ReadDir(".") // They are embedded, and a test reads each.
	for _, entry := range entries {
		data, _ := files.ReadFile(entry.Name())
		found := parts.FindStringSubmatch(string(data))
		all = append(all, Skill{Name: found[1], Description: found[2], Body: found[3], file: found[0]})
	}
	return all
}

// Path is where Install puts the skill.
func (s Skill) Path(dir string) string { return filepath.Join(dir, s.Name+".md") }

// Line is the skill's entry in Index.
func (s Skill) Line() string { return "- " + s.Name + ": " + s.Description }

// Index names the folder once, since it is sent with every step.
func (set Set) Index(dir string) string {
	text := fmt.Sprintf("Built in, each as NAME.md in %q:", dir)
	for _, skill := range set {
		text += "\n" + skill.Line()
	}
	return text
}

// Install writes the files that are missing from dir, or are another version's.
func (set Set) Install(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	for _, skill := range set {
		if held, _ := root.ReadFile(skill.Path("")); string(held) != skill.file {
			err = errors.Join(err, folder.Replace(root, skill.Path(""), []byte(skill.file), 0o600))
		}
	}
	return errors.Join(err, root.Close())
}

// For gives the skill whose description shares the most words with a task. Sending it unasked spares the step that would read it.
func (set Set) For(task string) (best Skill, found bool) {
	words := func(text string) (all []string) {
		for word := range strings.FieldsFuncSeq(strings.ReplaceAll(strings.ToLower(text), "-", ""), func(r rune) bool { return r < 'a' || r > 'z' }) {
			all = append(all, strings.TrimSuffix(word, "s"))
		}
		return all
	}
	said, most := words(task), 0
	for _, skill := range set {
		if shared := len(slices.DeleteFunc(words(skill.Description), func(word string) bool { return !slices.Contains(said, word) })); shared > most {
			best, most = skill, shared
		}
	}
	return best, most > 0
}
