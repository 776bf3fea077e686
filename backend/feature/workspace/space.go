// Package workspace is the folder of files that shape the Assistant and its tasks: their templates, the profile
// that two of them hold, their injection into prompts, and the report on what a prompt holds.
package workspace

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/core/guard/rules"
)

// The files that the app knows by name.
const (
	Agents        = "AGENTS.md"
	Bootstrap     = "BOOTSTRAP.md"
	Soul          = "SOUL.md"
	User          = "USER.md"
	Identity      = "IDENTITY.md"
	Tools         = "TOOLS.md"
	Heartbeat     = "HEARTBEAT.md"
	Memory        = "MEMORY.md"
	ProgressGuide = "TASK_PROGRESS_REPORTER.md"
	OutcomeGuide  = "TASK_OUTCOME_REPORTER.md"
	Onboarding    = "PROFILE_ONBOARDING.json"
	ResetGuide    = "BARE_SESSION_RESET_PROMPT.md"
	Hook          = ".openpocket/bootstrap-context-hook.md"

	// seededMark lets a file that was deleted stay deleted.
	seededMark = ".openpocket/seeded"
	// retired is where Bootstrap goes once onboarding is over.
	retired = ".openpocket/BOOTSTRAP.done.md"
)

//go:embed templates/*
var templates embed.FS

// Injected lists the files that join a task's system prompt after the hook, in order.
func Injected() []string {
	return []string{Agents, Bootstrap, Soul, User, Identity, Tools, Heartbeat, Memory, ProgressGuide, OutcomeGuide}
}

// Seeded lists the files that a new workspace gets.
func Seeded() []string { return append(Injected(), Onboarding, ResetGuide) }

// Template is a file as the app ships it, or "".
func Template(name string) string {
	text, _ := templates.ReadFile("templates/" + name) // The hook has none.
	return string(text)
}

// Space is one workspace folder. It keeps nothing in memory, so an edit in any editor counts at once.
type Space struct {
	Dir string
	// events hears of each change. It may be nil.
	events *event.Bus
	// bounds is the folder that a guest's links must stay in. It is "" for the owner.
	bounds string
}

// Changed is published when the app has changed a file.
type Changed struct {
	Name string `json:"name"`
}

// EventName implements event.Event.
func (Changed) EventName() string { return "workspace" }

func (s Space) announce(name string) {
	if s.events != nil {
		s.events.Publish(Changed{Name: name})
	}
}

// Seed gives a new workspace its files. It never replaces one.
func (s Space) Seed() error {
	if s.Has(seededMark) {
		return nil
	}
	for _, name := range Seeded() {
		if !s.Has(name) {
			if err := s.Write(name, Template(name)); err != nil {
				return err
			}
		}
	}
	return s.Write(seededMark, "")
}

// Path is where a file is, in whatever letter case it was saved, or else where it belongs.
func (s Space) Path(name string) string {
	path := filepath.Join(s.Dir, filepath.FromSlash(name))
	if _, err := os.Lstat(path); err == nil {
		return path
	}
	entries, _ := os.ReadDir(filepath.Dir(path)) // Without the folder there is no other spelling.
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), filepath.Base(path)) {
			return filepath.Join(filepath.Dir(path), entry.Name())
		}
	}
	return path
}

// Has reports whether a file is there.
func (s Space) Has(name string) bool { return folder.Exists(s.Path(name)) }

// Read returns a file's text with plain line ends. The error for a missing one is fs.ErrNotExist.
func (s Space) Read(name string) (string, error) {
	path, err := s.follow(name)
	if err != nil {
		return "", err
	}
	if !folder.Exists(path) {
		return "", fs.ErrNotExist
	}
	return textfile.Read(path)
}

func (s Space) follow(name string) (string, error) {
	return folder.FollowForPrompt(s.Path(name), s.bounds, rules.Places{}.IsKey)
}

// Guide is a file's text, or its template when it is missing or cannot be read.
func (s Space) Guide(name string) string {
	if text, err := s.Read(name); err == nil {
		return text
	}
	return Template(name)
}

// Edited leaves out of names the files that are as the app ships them.
func (s Space) Edited(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		text, _ := s.Read(name) // Inject tells of one that cannot be read.
		return strings.TrimSpace(text) == strings.TrimSpace(Template(name))
	})
}

// Write gives a file new text.
func (s Space) Write(name, text string) error {
	return s.Update(name, func(string) (string, error) { return text, nil })
}

// Update changes the text of a file, which is "" when that is missing. What stays keeps its bytes,
// and a save made meanwhile is not overwritten.
func (s Space) Update(name string, change func(text string) (string, error)) error {
	path, err := s.follow(name)
	if err != nil {
		return err
	}
	err = update(path, change)
	if _, explained := errors.AsType[*fault.Error](err); explained {
		return err
	} else if errors.Is(err, folder.ErrChanged) {
		return changedElsewhere(name)
	} else if err != nil {
		return fault.New(fault.Storage, "%s cannot be saved: %v.", path, err).Fix("Check the folder's permissions and free space.")
	}
	s.announce(name)
	return nil
}

func update(path string, change func(text string) (string, error)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer root.Close()
	name := filepath.Base(path)
	old, err := folder.ReadMended(root, name)
	if err != nil {
		return err
	}
	file, err := textfile.DecodeUTF8(path, old)
	if err != nil {
		return err
	}
	text, err := change(file.Text)
	if err != nil {
		return err
	}
	data, err := file.Rewrite(text)
	if err != nil || (old != nil && text == file.Text) {
		return err
	}
	return folder.WriteOver(root, name, old, data, 0o600)
}

// Introduced reports whether the profile is complete, or has been.
func (s Space) Introduced() bool { return s.Has(retired) || s.Profile().Complete() }

// RetireBootstrap takes BOOTSTRAP.md out of the prompts, and keeps it, since the person may have edited it.
// From then on the space is Introduced.
func (s Space) RetireBootstrap() error {
	if !s.Has(Bootstrap) {
		return s.Update(retired, func(kept string) (string, error) { return kept, nil })
	}
	if err := os.MkdirAll(filepath.Dir(s.Path(retired)), 0o700); err != nil {
		return err
	}
	defer s.announce(Bootstrap)
	return folder.Rename(s.Path(Bootstrap), s.Path(retired))
}

// KeepIntroduced retires the bootstrap once the profile is complete, wherever that was done.
func (s Space) KeepIntroduced() {
	if (s.Has(Bootstrap) || !s.Has(retired)) && s.Profile().Complete() {
		_ = s.RetireBootstrap() // It is tried again with the next message.
	}
}
