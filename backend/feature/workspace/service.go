package workspace

import (
	"os"
	"path/filepath"
	"sync"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/core/agent"
)

const (
	defaultBudget = 150_000
	highestBudget = 2_000_000
)

// Options is what the service needs.
type Options struct {
	deps.Base
	// Dir is the owner's workspace.
	Dir string
	// Guests holds the other people's.
	Guests string
}

// Prompt is the fixed part of a task's requests.
type Prompt struct {
	Mode, System string
	Injection    Injection
	// SkillsText is the whole index of skills, and Skills is each one's part of it.
	SkillsText string
	Skills     []SkillBlock
	Tools      []agent.ToolSpec
}

// SkillBlock is one skill's entry in a prompt.
type SkillBlock struct{ Name, Path, Text string }

// Service is the owner's workspace.
type Service struct {
	// Unsaved is what has been typed in the window's editor, so that quitting loses none of it.
	Unsaved *setting.Value[string]

	options Options
	budget  *setting.Value[int]
	lastRun *setting.Value[*lastRun]
	seeding sync.Mutex
	saving  sync.Mutex // makes Save's check and its write one step
}

// New defines the setting agent.contextBudgetChars. It does no I/O.
func New(options Options) *Service {
	checkBudget := setting.Between(0, highestBudget, "The workspace cannot have a budget of %d characters.")
	return &Service{
		Unsaved: setting.Private(options.Settings, "workspace.unsaved", ""),
		options: options,
		budget:  setting.Define(options.Settings, "agent.contextBudgetChars", defaultBudget, checkBudget),
		lastRun: setting.Private[*lastRun](options.Settings, "workspace.lastRun", nil),
	}
}

// Spaces lists the owner's workspace and the guests', seeded.
func (s *Service) Spaces() []Space {
	spaces := []Space{s.Space(agent.Owner)}
	guests, _ := os.ReadDir(s.options.Guests) // It is made for the first guest.
	for _, guest := range guests {
		if guest.IsDir() {
			spaces = append(spaces, s.Space(guest.Name()))
		}
	}
	return spaces
}

// Space returns a person's workspace, seeded.
func (s *Service) Space(person string) Space {
	space := Space{Dir: s.options.Dir}
	if person != agent.Owner {
		space.Dir = filepath.Join(s.options.Guests, filepath.Base(person))
		space.bounds = folder.Resolve("", space.Dir)
	}
	s.seeding.Lock()
	defer s.seeding.Unlock()
	if err := space.Seed(); err != nil {
		s.options.Notices.Warn(0, err.Error())
	}
	space.events = s.options.Events
	return space
}

// Inject reads the named files of a person's workspace within the budget, and tells the owner of any that cannot be read.
func (s *Service) Inject(person string, names []string) Injection {
	injection := s.Space(person).Inject(s.budget.Get(), names)
	for _, file := range injection.Files {
		problem := ""
		if file.Problem != "" {
			problem = file.FileName + " was left out of the prompt. " + file.Problem
		}
		s.options.Notices.Track("workspace/"+person+"/"+file.FileName, problem)
	}
	return injection
}
