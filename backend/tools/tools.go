// Package tools is what an agent does in a folder: read, write, edit, search, bash and process.
package tools

import (
	"embed"
	"sync"

	"sidepocket/backend/agent"
	"sidepocket/backend/tools/shell"
)

//go:embed descriptions/*.md
var descriptions embed.FS

// Service holds the tools and their background commands.
type Service struct {
	shell     *shell.Shell
	processes processes
	// rewriting keeps two sessions from each saving a file without the other's edit.
	rewriting sync.Mutex
}

// New makes the tools. hidden lists the environment variables that commands must not inherit.
func New(hidden func() []string) *Service {
	return &Service{shell: shell.New(hidden)}
}

// Module offers the tools to folder sessions.
func (s *Service) Module() agent.Module {
	process := agent.NewTool("process", describe("process"), s.prepareProcess)
	process.Polls = true
	tools := []agent.Tool{
		agent.NewTool("read", describe("read"), prepareRead).Replayable(),
		agent.NewTool("write", describe("write"), s.prepareWrite),
		agent.NewTool("edit", describe("edit"), s.prepareEdit),
		agent.NewTool("search", describe("search"), prepareSearch).Replayable(),
		agent.NewTool("bash", describe("bash"), s.prepareBash),
		process,
	}
	for i, tool := range tools {
		tools[i] = tool.For(agent.FolderKind)
	}
	return agent.Module{Name: "tools", Tools: tools, Hooks: agent.Hooks{BeforePost: attachMentions, AfterStop: s.processes.endSession}}
}

// Close ends every background command.
func (s *Service) Close() { s.processes.endAll() }

func describe(tool string) string {
	text, err := descriptions.ReadFile("descriptions/" + tool + ".md")
	if err != nil {
		panic(err) // The files are embedded.
	}
	return string(text)
}
