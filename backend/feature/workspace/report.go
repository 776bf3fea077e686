package workspace

import (
	"context"
	"slices"

	"sidepocket/backend/core/agent"
)

// The sources of a report.
const (
	FromRun      = "run"
	FromEstimate = "estimate"
)

// Report is what a task's prompt holds, in characters. Scripts depend on its JSON.
type Report struct {
	Source             string       `json:"source"`
	PromptMode         string       `json:"promptMode"`
	MaxCharsPerFile    int          `json:"maxCharsPerFile"`
	MaxCharsTotal      int          `json:"maxCharsTotal"`
	TotalIncludedChars int          `json:"totalIncludedChars"`
	HookApplied        bool         `json:"hookApplied"`
	SystemPrompt       PromptSize   `json:"systemPrompt"`
	Files              []FileStatus `json:"files"`
	Skills             SkillSizes   `json:"skills"`
	Tools              ToolSizes    `json:"tools"`
}

// PromptSize is the whole system prompt, and the workspace's part with its headings and fences.
type PromptSize struct {
	Chars                 int `json:"chars"`
	WorkspaceContextChars int `json:"workspaceContextChars"`
}

// SkillSizes is the index of skills.
type SkillSizes struct {
	PromptChars int         `json:"promptChars"`
	Entries     []SkillSize `json:"entries"`
}

// SkillSize is one skill's entry in the index.
type SkillSize struct {
	Name       string `json:"name"`
	Path       string `json:"path"`
	BlockChars int    `json:"blockChars"`
}

// ToolSizes is the tools on offer.
type ToolSizes struct {
	SchemaChars int        `json:"schemaChars"`
	Entries     []ToolSize `json:"entries"`
}

// ToolSize counts a tool's name, description and schema.
type ToolSize struct {
	Name        string `json:"name"`
	SchemaChars int    `json:"schemaChars"`
}

// lastRun is the report on a task's prompt, with what sizes gave then.
type lastRun struct {
	Report
	Sizes []int `json:"sizes"`
}

// sizes is the budget, and the length of each file that may join a prompt.
func (s *Service) sizes() []int {
	space, sizes := s.Space(agent.Owner), []int{s.budget.Get()}
	for _, name := range append(Injected(), Hook) {
		text, _ := space.Read(name) // One that cannot be read gives nothing.
		sizes = append(sizes, chars(text))
	}
	return sizes
}

// Record keeps the report on a prompt that a run is about to use.
func (s *Service) Record(prompt Prompt) {
	if err := s.lastRun.Set(&lastRun{s.measure(FromRun, prompt), s.sizes()}); err != nil {
		s.options.Notices.Warn(0, "The /context report was not kept. "+err.Error())
	}
}

// Report is on the last task's prompt, or an estimate when there has been none since the files or their budget changed.
func (r Reporter) Report(ctx context.Context) Report {
	if last := r.Workspace.lastRun.Get(); last != nil && slices.Equal(last.Sizes, r.Workspace.sizes()) {
		return last.Report
	}
	return r.Estimate(ctx)
}

// Estimate reports on the prompt that a task would get now.
func (r Reporter) Estimate(ctx context.Context) Report {
	return r.Workspace.measure(FromEstimate, r.Prompt(ctx, r.Compact(ctx, "")))
}

func (s *Service) measure(source string, prompt Prompt) Report {
	injection := prompt.Injection
	report := Report{
		Source: source, PromptMode: prompt.Mode,
		MaxCharsPerFile: MaxCharsPerFile, MaxCharsTotal: injection.Budget, TotalIncludedChars: injection.IncludedChars, HookApplied: injection.HookApplied,
		SystemPrompt: PromptSize{Chars: chars(prompt.System), WorkspaceContextChars: chars(injection.Text)},
		Files:        append([]FileStatus{}, injection.Files...),
		Skills:       SkillSizes{PromptChars: chars(prompt.SkillsText), Entries: []SkillSize{}},
		Tools:        ToolSizes{Entries: []ToolSize{}},
	}
	if injection.Files == nil { // A mode that takes no files never learnt the budget.
		report.MaxCharsTotal = s.budget.Get()
	}
	for _, skill := range prompt.Skills {
		report.Skills.Entries = append(report.Skills.Entries, SkillSize{Name: skill.Name, Path: skill.Path, BlockChars: chars(skill.Text)})
	}
	for _, tool := range prompt.Tools {
		size := chars(tool.Name + tool.Description + string(tool.Schema))
		report.Tools.SchemaChars += size
		report.Tools.Entries = append(report.Tools.Entries, ToolSize{Name: tool.Name, SchemaChars: size})
	}
	return report
}
