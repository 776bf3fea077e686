// Package tools is what an agent does in a folder: read, write, edit, search, bash, process and run_script.
package tools

import (
	"context"
	"embed"
	"strings"
	"sync"

	"github.com/tidwall/sjson"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/tools/mask"
	"sidepocket/backend/feature/tools/sandbox"
	"sidepocket/backend/feature/tools/shell"
)

//go:embed descriptions/*.md
var descriptions embed.FS

// Secrets is what the tools keep from a model.
type Secrets struct {
	// Variables lists the environment variables that commands must not inherit.
	Variables func() []string
	// IsKeyFile marks the files that search does not open on its way through a folder.
	IsKeyFile func(path string) bool
	// DataDir is the app's own, whose key files are not those of a folder that holds it.
	DataDir string
	// Redact takes what a person supplied in confidence out of output that is kept in a file.
	Redact func(history []message.Message, text string) string
	// Hidden gives the values that modules hide in a session, and Lent the variables that they give one command. Either may be nil.
	Hidden func(agent.Session) secret.Set
	Lent   func(ctx context.Context, session agent.Session, command string) []string
}

// Follow begins to record a background command. traced promises a BeforeWrite for each of its changes.
type Follow func(ctx context.Context, session agent.Session, effect agent.Effect, traced bool) (agent.Recording, error)

// Service holds the tools and their background commands.
type Service struct {
	// media holds the files that are attached to sessions.
	media     media.Store
	secrets   Secrets
	follow    Follow
	masks     *mask.Service
	shell     *shell.Shell
	processes processes
	// rewriting keeps two sessions from each saving a file without the other's edit.
	rewriting sync.Mutex
}

// New makes the tools.
func New(base deps.Base, attached media.Store, secrets Secrets, confining *sandbox.Service, follow Follow) *Service {
	masks := &mask.Service{IsKey: secrets.IsKeyFile, SignIns: secrets.Variables, Getenv: base.Getenv, DataDir: secrets.DataDir, Hidden: secrets.Hidden}
	return &Service{
		media: attached, secrets: secrets, follow: follow, masks: masks,
		shell: shell.New(base.Getenv, secrets.Variables, secrets.Lent, confining, masks), processes: processes{events: base.Events, notices: base.Notices},
	}
}

// Module offers the tools to folder sessions, and to tasks, whose folder is the workspace.
func (s *Service) Module() agent.Module {
	process := agent.NewTool("process", describe("process"), s.prepareProcess)
	process.Polls = true
	read := agent.NewTool("read", describe("read"), s.prepareRead).Reading()
	read.Ahead, read.Brief = s.namedFiles, &agent.ToolSpec{Name: "read", Description: "Read a file, or list the files in a folder.", Schema: agent.Object(
		agent.Field{Name: "path", Type: "string", Description: "Relative path, such as notes.txt. Use . for the current folder."},
		agent.Field{Name: "offset", Type: "integer", Optional: true, Description: "Only to continue a long file"},
	)}
	search := agent.NewTool("search", describe("search"), s.prepareSearch).Reading()
	search.Brief = &agent.ToolSpec{
		Name: "search", Description: "Find where a file is by its name, or which files contain a word.", Schema: agent.Object(agent.Field{Name: "pattern", Type: "string"}),
	}
	write := agent.NewTool("write", describe("write"), s.prepareWrite).Briefly("Create a file with the given content, or append to one.", "append")
	tools := []agent.Tool{
		shorterInTasks(read, "picture", "page.description"),
		shorterInTasks(write, "formulas"),
		agent.NewTool("edit", describe("edit"), s.prepareEdit).Briefly("Change a file: replace oldText with newText."),
		search,
		agent.NewTool("bash", describe("bash"), s.prepareBash).Briefly("Run a shell command."),
		process,
	}
	for i, tool := range tools {
		tools[i] = tool.For(kinds.Folder, kinds.Task)
	}
	tools = append(tools, agent.NewTool("run_script", describe("run_script"), s.prepareScript).For(kinds.Task))
	return agent.Module{Name: "tools", Close: s.Close, Tools: tools, Hooks: agent.Hooks{
		BeforePost: s.attach, BeforeStep: mendInterrupted, BeforeRequest: s.concealPrompt, Conceal: s.conceal,
		Facts: s.processes.facts, AfterEnd: s.processes.endSession, AfterRevoke: s.processes.endRevoked,
	}}
}

// shorterInTasks leaves a tool's last sentence and some properties out of a phone task's requests, which seldom meet a document.
func shorterInTasks(tool agent.Tool, properties ...string) agent.Tool {
	full := tool.ToolSpec
	tool.Respec = func(session agent.Session) agent.ToolSpec {
		spec := full
		if session.Kind == kinds.Task {
			spec.Description = spec.Description[:strings.LastIndex(spec.Description, ". ")+1]
			for _, property := range properties {
				spec.Schema, _ = sjson.DeleteBytes(spec.Schema, "properties."+property) // Only a bad path fails.
			}
		}
		return spec
	}
	return tool
}

// Shell runs commands as the bash tool does.
func (s *Service) Shell() *shell.Shell { return s.shell }

// Close ends every background command.
func (s *Service) Close() {
	s.processes.endSession(0)
	s.processes.watching.Wait()
}

func describe(tool string) string {
	text, err := descriptions.ReadFile("descriptions/" + tool + ".md")
	if err != nil {
		panic(err) // The files are embedded.
	}
	return string(text)
}
