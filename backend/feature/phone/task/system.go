package task

import (
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/core/agent"
)

// The modes of the system prompt.
const (
	// AutoPrompt is the setting's default: CompactPrompt for a model that gets the compact set, and else FullPrompt.
	AutoPrompt = "auto"
	// CompactPrompt is the safety shell and what the person has written. It comes with the compact set's tools.
	CompactPrompt = "compact"
	// FullPrompt has all eight layers.
	FullPrompt = "full"
	// MinimalPrompt has the rules in short, for runs that a schedule starts.
	MinimalPrompt = "minimal"
	// NoPrompt is the safety shell alone.
	NoPrompt = "none"
)

var (
	//go:embed prompts/safety.md
	safetyShell string
	//go:embed prompts/full.md
	fullRules string
	//go:embed prompts/minimal.md
	minimalRules string
	//go:embed prompts/compact.md
	compactRules string
)

// System is what a system prompt is made from. Nothing in it changes during a run.
type System struct {
	Mode  string
	Tools []agent.Tool
	// Skills is the index of skills, Workspace the injected files, and Sections what other modules add.
	Skills, Workspace, Sections string
}

// String builds the prompt.
func (s System) String() string {
	if s.Mode == NoPrompt {
		return strings.TrimSpace(safetyShell)
	}
	rules := minimalRules
	if s.Mode == CompactPrompt {
		if rules = compactRules; s.Skills != "" {
			rules += "If a listed skill fits, `read` it first."
		}
	} else if s.Mode != MinimalPrompt {
		rules = strings.Replace(fullRules, "{tools}", catalog(s.Tools), 1)
	}
	parts := []string{strings.TrimSpace(safetyShell), strings.TrimSpace(rules)}
	for _, part := range [][2]string{
		{"## Skills on offer\n", s.Skills},
		{"## Workspace\nThe person keeps these files for you, in your working folder.\n", s.Workspace},
		{"", s.Sections},
	} {
		if part[1] != "" {
			parts = append(parts, part[0]+part[1])
		}
	}
	return strings.Join(parts, "\n\n")
}

type schema struct {
	Type       string                     `json:"type"`
	Properties map[string]json.RawMessage `json:"properties"`
	Required   []string                   `json:"required,omitempty"`
}

// catalog only names the tools, since their descriptions and arguments are sent beside the prompt.
func catalog(tools []agent.Tool) string {
	return strings.Join(lists.Map(tools, func(tool agent.Tool) string { return tool.Name }), ", ") + "."
}

// fileTools are seldom used in a task, and their arguments' names say enough there.
var fileTools = []string{readTool, "write", "edit", "search"}

func withoutDescription(property json.RawMessage) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(property, &fields) != nil {
		return property
	}
	delete(fields, "description")
	bare, _ := json.Marshal(fields) // It was just decoded.
	return bare
}

// Specs lists the tools as a task's model sees them: each takes a note, whichever module it comes from.
func Specs(tools []agent.Tool) []agent.ToolSpec {
	specs := agent.Setup{Tools: tools}.Specs()
	for i, spec := range specs {
		var whole map[string]json.RawMessage
		var arguments schema
		if json.Unmarshal(spec.Schema, &whole) != nil || json.Unmarshal(spec.Schema, &arguments) != nil || arguments.Properties["note"] != nil {
			continue
		}
		properties := map[string]json.RawMessage{"note": json.RawMessage(`{"type":"string"}`)}
		maps.Copy(properties, arguments.Properties)
		if slices.Contains(fileTools, spec.Name) {
			for name, property := range properties {
				properties[name] = withoutDescription(property)
			}
		}
		// Both were just decoded.
		whole["properties"], _ = json.Marshal(properties)
		specs[i].Schema, _ = json.Marshal(whole)
	}
	return slices.Clip(specs)
}
