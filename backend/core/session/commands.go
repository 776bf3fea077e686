package session

import (
	"context"
	"fmt"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
)

// Commands lists the slash commands of a session, or of one about to start with these settings when id is 0.
func (s *Runner) Commands(ctx context.Context, id int64, settings Settings) ([]agent.SlashCommand, error) {
	session := Session{Settings: settings}
	if id != 0 {
		var err error
		if session, err = s.sessions.Get(ctx, id); err != nil {
			return nil, err
		}
	}
	return s.Registry.Commands(s.sessions.forAgent(session)), nil
}

// Module holds the slash commands that act on a session itself.
func (s *Runner) Module() agent.Module {
	return agent.Module{Name: "sessions", Commands: func(session agent.Session) []agent.SlashCommand {
		id := session.ID
		command := func(name, usage, description string, run func(context.Context, string) (string, error)) agent.SlashCommand {
			return agent.SlashCommand{Name: name, Usage: usage, Description: description, Guests: name == "help" || name == "stop",
				Run: func(ctx context.Context, arguments string) (agent.CommandResult, error) {
					if id == 0 && name != "help" {
						return agent.CommandResult{}, fault.New(fault.Invalid, "/%s works in a session that has started.", name).Fix("Send a message first.")
					}
					reply, err := run(ctx, arguments)
					return agent.CommandResult{Reply: reply}, err
				}}
		}
		configure := func(change func(value string) Settings) func(context.Context, string) (string, error) {
			return func(ctx context.Context, value string) (string, error) {
				return s.configureAndTell(ctx, id, change(value))
			}
		}
		commands := []agent.SlashCommand{
			command("help", "", "List the commands", func(context.Context, string) (string, error) { return s.help(session), nil }),
			command("model", "[provider/model]", "Show or change the model",
				configure(func(value string) Settings { return Settings{Model: value} })),
			command("thinking", "[level]", "Show or change the thinking level",
				configure(func(value string) Settings { return Settings{Thinking: value} })),
			command("mode", "[plan|ask|auto]", "Show or change what runs without asking",
				configure(func(value string) Settings { return Settings{Mode: agent.Mode(value)} })),
			command("rename", "title", "Rename this session",
				func(_ context.Context, title string) (string, error) { return "Renamed.", s.sessions.Rename(id, title) }),
			command("stop", "", "Stop the work in this session",
				func(context.Context, string) (string, error) { return "Stopped.", s.Stop(id) }),
		}
		if session.Kind == kinds.Folder && id != 0 {
			commands = append(commands, command("folder", "[path]", "Show or change the folder",
				func(ctx context.Context, dir string) (string, error) { return s.changeFolderAndTell(ctx, id, dir) }))
		}
		return commands
	}}
}

func (s *Runner) configureAndTell(ctx context.Context, id int64, change Settings) (string, error) {
	if err := s.Configure(ctx, id, change); err != nil {
		return "", err
	}
	session, err := s.sessions.Get(ctx, id)
	settings := session.Settings
	return fmt.Sprintf("Model %s, thinking %s, mode %s.", settings.Model, settings.Thinking, settings.Mode), err
}

func (s *Runner) help(session agent.Session) string {
	var lines []string
	for _, command := range s.Registry.Commands(session) {
		if command.Guests || session.Requester == agent.Owner {
			lines = append(lines, strings.TrimSpace("/"+command.Name+" "+command.Usage)+": "+command.Description)
		}
	}
	return strings.Join(lines, "\n")
}
