package workspace

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
)

// ContextUsage is the arguments of /context.
const ContextUsage = "[list|detail [FILE]|json]"

// compactWord, before the arguments, asks about the compact set. It is that prompt's mode too.
const compactWord = "compact"

// ContextView is what /context was asked to show.
type ContextView struct {
	// Form is "list", "detail" or "json".
	Form   string `json:"form"`
	Report Report `json:"report"`
	// File is the one that `detail FILE` names, or "". Text is what a task would get of it now: no prompt's text is kept.
	File string `json:"file"`
	Text string `json:"text"`
}

// Reporter tells what fills a task's prompt.
type Reporter struct {
	Workspace *Service
	// Prompt builds the prompt that a task would get now, if its model got the compact set or if not.
	Prompt func(ctx context.Context, compact bool) Prompt
	// Compact reports whether a model gets the compact set; "" is the default model.
	Compact func(ctx context.Context, model string) bool
}

// Module adds /context, and upgrades the workspaces.
func (r Reporter) Module() agent.Module {
	return agent.Module{
		Name: "workspace", Open: func(context.Context) { r.Workspace.Migrate() },
		Commands: func(session agent.Session) []agent.SlashCommand { return []agent.SlashCommand{r.command(session)} },
	}
}

func (r Reporter) command(session agent.Session) agent.SlashCommand {
	return agent.SlashCommand{Name: "context", Usage: ContextUsage, Description: "Show what fills a task's prompt",
		Run: func(ctx context.Context, arguments string) (agent.CommandResult, error) {
			if !strings.HasPrefix(strings.ToLower(arguments), compactWord) && r.Compact(ctx, session.Model) {
				arguments = strings.TrimSpace(compactWord + " " + arguments)
			}
			view, err := r.Context(ctx, arguments)
			if err != nil {
				return agent.CommandResult{}, err
			}
			result := agent.CommandResult{Reply: view.String()}
			if view.Form != "json" {
				result.Card = &message.Card{Kind: "context", Subject: arguments}
			}
			return result, nil
		}}
}

// Context answers the arguments of /context.
func (r Reporter) Context(ctx context.Context, arguments string) (view ContextView, err error) {
	words := strings.Fields(arguments)
	compact := len(words) > 0 && strings.EqualFold(words[0], compactWord)
	if compact {
		words = words[1:]
	}
	if len(words) == 0 {
		words = []string{"list"}
	}
	switch view.Form = strings.ToLower(words[0]); {
	case view.Form == "detail" && len(words) == 2:
		if view.File, err = injectedName(words[1]); err != nil {
			return view, err
		}
		view.Text = r.Prompt(ctx, compact || r.Compact(ctx, "")).Injection.texts[view.File]
	case len(words) > 1 || !slices.Contains([]string{"list", "detail", "json"}, view.Form):
		return view, fault.New(fault.Invalid, "There is no context report called %s.", safetext.Quoted(arguments, safetext.DefaultMax)).
			Fix("Use list, detail, detail FILE or json.")
	}
	if view.Report = r.Report(ctx); compact && view.Report.PromptMode != compactWord {
		view.Report = r.Workspace.measure(FromEstimate, r.Prompt(ctx, true))
	}
	return view, nil
}

// injectedName finds a file by its name in any letter case, with or without its folder and .md.
func injectedName(typed string) (string, error) {
	stem := func(name string) string {
		return strings.TrimSuffix(path.Base(strings.ToLower(strings.ReplaceAll(name, `\`, "/"))), ".md")
	}
	names := append([]string{Hook}, Injected()...)
	if index := slices.IndexFunc(names, func(name string) bool { return stem(name) == stem(typed) }); index >= 0 {
		return names[index], nil
	}
	return "", fault.New(fault.Invalid, "%s is not a file that joins the prompt.", safetext.Quoted(typed, safetext.DefaultMax)).
		Fix("Name one of: %s.", strings.Join(names, ", "))
}

// String is the view as a terminal shows it.
func (v ContextView) String() string {
	switch {
	case v.Form == "json":
		encoded, _ := json.MarshalIndent(v.Report, "", "  ") // Plain data.
		return string(encoded)
	case v.File != "":
		return v.Report.heading() + "\n" + v.fileText()
	}
	return strings.Join(v.Report.lines(v.Form == "detail"), "\n")
}

func (v ContextView) fileText() string {
	text := v.File + ": not in this prompt"
	for _, file := range v.Report.Files {
		if file.FileName == v.File {
			text = file.describe()
		}
	}
	if v.Text == "" {
		return text + "\n\nA task would get nothing of it now."
	}
	return text + "\n\nWhat a task would get of it now:\n" + v.Text
}

func (r Report) heading() string {
	if r.Source == FromRun {
		return "The last task's prompt, in " + r.PromptMode + " mode"
	}
	return "An estimate of a task's prompt, in " + r.PromptMode + " mode"
}

func (r Report) lines(detailed bool) []string {
	lines := []string{
		r.heading(),
		fmt.Sprintf("System prompt: %d characters, %d of them from the workspace", r.SystemPrompt.Chars, r.SystemPrompt.WorkspaceContextChars),
		fmt.Sprintf("Workspace files: %d of %d characters, at most %d a file", r.TotalIncludedChars, r.MaxCharsTotal, r.MaxCharsPerFile),
	}
	for _, file := range r.Files {
		lines = append(lines, "- "+file.describe())
	}
	lines = append(lines, fmt.Sprintf("Skills: %d, in %d characters", len(r.Skills.Entries), r.Skills.PromptChars))
	if detailed {
		for _, skill := range r.Skills.Entries {
			lines = append(lines, fmt.Sprintf("- %s: %d characters (%s)", skill.Name, skill.BlockChars, skill.Path))
		}
	}
	lines = append(lines, fmt.Sprintf("Tools: %d, in %d characters", len(r.Tools.Entries), r.Tools.SchemaChars))
	if detailed {
		for _, tool := range r.Tools.Entries {
			lines = append(lines, fmt.Sprintf("- %s: %d characters", tool.Name, tool.SchemaChars))
		}
	}
	return lines
}

func (f FileStatus) describe() string {
	switch {
	case f.Missing:
		return f.FileName + ": not used"
	case f.Problem != "":
		return f.FileName + ": unreadable. " + f.Problem
	case f.BudgetExhausted:
		return fmt.Sprintf("%s: skipped, no budget left for its %d characters", f.FileName, f.OriginalChars)
	case f.Truncated:
		return fmt.Sprintf("%s: truncated, %d of %d characters", f.FileName, f.IncludedChars, f.OriginalChars)
	case f.Included:
		return fmt.Sprintf("%s: included, %d characters", f.FileName, f.IncludedChars)
	}
	return f.FileName + ": empty"
}
